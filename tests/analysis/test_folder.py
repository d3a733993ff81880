"""`explain` on a folder: what it finds between their DAGs."""

import json
import subprocess

import pytest
from helpers import ROOT, dag

import airtime
from airtime.cli import main

NOW = "2024-06-10 12:00"
TOP = """from airflow.sensors.external_task import ExternalTaskSensor
from airflow.operators.trigger_dagrun import TriggerDagRunOperator"""
SAMPLES = ROOT / "tests" / "dag_files" / "folders"
BROKEN = "from airflow import DAG\ndef ("


def named(name, schedule='"@daily"', task='BashOperator(task_id="load", bash_command="true")'):
    top = TOP + "\nfrom airflow.datasets import Dataset" * ("Dataset" in schedule + task)
    return dag(f"schedule={schedule}, catchup=False", task, top=top).replace("sales", name)


def waiting(arguments="", schedule='"0 6 * * *"', other="up"):
    sensor = f'ExternalTaskSensor(task_id="wait", external_dag_id="{other}", {arguments})'
    return named("down", schedule, sensor)


@pytest.fixture
def folder(tmp_path):
    def write(**files):
        for name, text in files.items():
            path = tmp_path / f"{name}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path

    return write


def between(source, airflow="2.11", **options):
    findings = airtime.explain(source, airflow, NOW, **options).findings
    kinds = ("sensor", "trigger", "asset", "dag-id")
    return [(found.code, found.severity) for found in findings if found.code.startswith(kinds)]


NEVER, UNKNOWN = ("sensor-date-never", "error"), ("sensor-unknown", "note")
SIX_HOURS = "execution_delta=timedelta(hours=6)"


@pytest.mark.parametrize(
    ("schedule", "arguments", "expected"),
    [
        ('"@daily"', "", [NEVER]),
        ('"@daily"', SIX_HOURS, []),
        ('"@daily"', "execution_date_fn=lambda date: date.replace(hour=0)", []),
        ('"@daily"', "execution_date_fn=lambda date: date.replace(hour=1)", [NEVER]),
        ('"@daily"', "execution_date_fn=lambda date, **context: date", [UNKNOWN]),
        ('"@daily"', f'{SIX_HOURS}, external_task_id="lode"', [("sensor-missing-task", "error")]),
        ('"0 6 * * 1-5"', "", [("sensor-date-never", "warning")]),
        ('"@hourly"', "", [("sensor-after-upgrade", "warning")]),
        ("timedelta(days=1)", "", [NEVER]),
        ("timedelta(hours=7)", "", [UNKNOWN]),
        ("None", "", [("sensor-date-never", "warning")]),
    ],
)
def test_a_sensor_against_its_upstream(folder, schedule, arguments, expected):
    assert between(folder(up=named("up", schedule), down=waiting(arguments))) == expected


@pytest.mark.parametrize("airflow", ["2.11", "3.3"])
@pytest.mark.parametrize("arguments", ["", SIX_HOURS])
def test_the_verdict_is_what_a_simulation_shows(folder, airflow, arguments):
    files = {"up": named("up"), "down": waiting(f"timeout=600, {arguments}")}
    sim = airtime.Simulation(airflow, NOW, say=lambda _: None)
    for name, text in files.items():
        sim.deploy(text, f"{name}.py")
        sim.unpause(name)
    sim.run_until("2024-06-13 12:00")
    failed = {run.state == "failed" for run in sim.db.dags["down"].runs.values()}
    assert failed == {NEVER in between(folder(**files), airflow)}


@pytest.mark.parametrize(
    ("source", "kind", "finding"),
    [
        (waiting(), "sensor", ("sensor-missing-dag", "warning")),
        (
            named("a", task='TriggerDagRunOperator(task_id="go", trigger_dag_id="up")'),
            "trigger",
            ("trigger-missing-dag", "warning"),
        ),
        (named("a", '[Dataset("s3://a/b")]'), "asset", ("asset-never-updated", "warning")),
    ],
)
def test_what_is_absent_is_unknown_once_a_file_does_not_load(folder, source, kind, finding):
    root = folder(a=source)
    assert between(root) == [finding]
    assert between(root, ignore=[finding[0]]) == []
    assert between([root / "a.py"]) == [(f"{kind}-unknown", "note")]
    assert between(folder(b=BROKEN)) == [(f"{kind}-unknown", "note")]


@pytest.mark.parametrize(
    ("written", "there", "is_misspelt"),
    [
        ("laod", "load", True),
        ("olad", "load", True),
        ("loda", "load", True),
        ("load_sale", "load_sales", True),
        ("lead", "load", False),
        ("eu12", "eu21", False),
    ],
)
def test_a_misspelt_dag_id_is_an_error_with_a_suggestion(folder, written, there, is_misspelt):
    trigger = f'TriggerDagRunOperator(task_id="go", trigger_dag_id="{written}")'
    root = folder(a=named(there), b=waiting(other=written), c=named("c", task=trigger))
    severity = "error" if is_misspelt else "warning"
    assert between(root) == [("sensor-missing-dag", severity), ("trigger-missing-dag", severity)]
    said = " ".join(str(airtime.explain(root, "2.11", NOW)).split())
    assert (f"Did you mean {there}?" in said) == is_misspelt


def test_an_asset_that_another_file_updates(folder):
    task = 'BashOperator(task_id="t", bash_command="true", outlets=[Dataset("s3://a/b")])'
    assert between(folder(a=named("a", '[Dataset("s3://a/b")]'), b=named("b", task=task))) == []


def test_a_comment_ignores_a_finding_between_dags(folder):
    down = waiting().rstrip() + "  # airtime: ignore[sensor-date-never]\n"
    assert between(folder(up=named("up"), down=down)) == []


def test_shared_modules_and_bad_files_stop_nothing(folder):
    files = {"team/a": "import shared, helper\n" + named("a", "shared.WHEN")}
    files |= {"shared": 'WHEN = "@daily"  # for airflow dags', "plugins/helper": named("no")}
    root = folder(**files, broken=BROKEN, binary=b"\xff\xfe airflow dag")
    (root / "team" / "loop").symlink_to(root)
    data = airtime.explain(root, "2.11", NOW).data()
    assert data["dags"][0] | {"codes": []} == {
        "dag_id": None,
        "file": "broken.py",
        "worst": "error",
        "codes": [],
    }
    assert {row["file"] for row in data["dags"]} == {"broken.py", "binary.py", "team/a.py"}
    assert data["without_dags"] == ["plugins/helper.py", "shared.py"]
    assert data["files"][-1]["dags"][0]["next_runs"][0]["ds"] == "2024-06-10"


def test_a_folder_has_been_running_unless_it_is_new(folder):
    root = folder(a=dag('schedule="@daily"'))
    for new in (None, True):
        codes = [found.code for found in airtime.explain(root, "2.11", NOW, new=new).findings]
        assert ("unasked-catchup" in codes) == bool(new)


def test_cells_are_checked_against_each_other():
    assert between([named("up"), waiting()]) == [NEVER]


def test_a_folder_without_dags_is_refused(tmp_path):
    with pytest.raises(airtime.AirtimeError, match="finds no DAG"):
        airtime.explain(tmp_path)


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("", 0),
        ("--fail-on error", 1),
        ("--fail-on error --ignore sensor-date-never", 0),
        ("--fail-on warning --ignore sensor-date-never", 1),
    ],
)
def test_the_exit_code(folder, capsys, options, status):
    root = folder(up=named("up"), down=waiting())
    assert main(["explain", str(root), "--airflow", "2.11", "--json", *options.split()]) == status
    assert len(json.loads(capsys.readouterr().out)["files"]) == 2


def test_git_takes_the_patch_and_the_dates_are_kept(folder, capsysbinary, monkeypatch):
    files = {
        "plain": named("a"),
        "team/with space": named("b").rstrip(),
        "windows": b"\xef\xbb\xbf" + named("c").replace("\n", "\r\n").encode(),
        "latin": ("# coding: latin-1\n" + named("d").replace("true", "é")).encode("latin-1"),
    }
    root = folder(**{f"dags/{name}": text for name, text in files.items()})
    monkeypatch.chdir(root)

    def next_runs(airflow):
        data = airtime.explain("dags", airflow, NOW).data()
        return [file["dags"][0]["next_runs"] for file in data["files"]]

    before, contents = next_runs("2.11"), {path: path.read_bytes() for path in root.rglob("*.py")}
    assert next_runs("3.3") != before
    assert main(["explain", "dags", "--airflow", "2.11", "--now", NOW, "--patch"]) == 0
    assert contents == {path: path.read_bytes() for path in contents}
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "apply"], input=capsysbinary.readouterr().out, check=True)
    assert next_runs("3.3") == before
    assert b"\n" not in (root / "dags/windows.py").read_bytes().replace(b"\r\n", b"")


@pytest.mark.parametrize(
    ("top", "said"),
    [("", "except for up"), ("import airflow.operators.dummy", "up on Airflow 3.3 could not be")],
)
def test_an_upstream_that_loses_its_default_schedule(folder, top, said):
    up = dag("catchup=False", top=top).replace("sales", "up")
    root = folder(up=up, down=waiting(SIX_HOURS))
    assert between(root) == [("sensor-after-upgrade", "warning")]
    assert said in " ".join(airtime.explain(root, "2.11", NOW).data()["for_all"])


def test_the_worst_dag_comes_first_and_the_setting_is_named_once(folder):
    data = airtime.explain(folder(a=named("up"), b=waiting()), "2.11", NOW).data()
    assert [row["dag_id"] for row in data["dags"]] == ["down", "up"]
    assert "One setting keeps them all" in data["for_all"][0]


def test_an_asset_function_and_a_zip_file_make_dags():
    report = airtime.explain(SAMPLES / "assets" / "dags", now="2024-03-01")
    assert set(report.project.dags) == {"orders", "report", "zipped"}
    assert report.findings == []


def test_what_is_unknown_about_one_dag_leaves_the_check_of_another():
    root = SAMPLES / "sensor"
    together, without = (
        [it for it in airtime.explain(given, now="2024-03-01").findings if it.dag_id == "check"]
        for given in (root, [root / "check.py", root / "pull.py"])
    )
    assert together == without
    (never,) = (found for found in together if found.code == "sensor-date-never")
    assert "The run dated Mon 2024-03-04" in never.text


def test_nothing_is_called_missing_from_a_part_of_the_dags_folder(folder):
    root = folder(**{"dags/team/down": waiting()}) / "dags"
    assert between(root / "team") == [UNKNOWN]
    assert between(root) == [("sensor-missing-dag", "warning")]
