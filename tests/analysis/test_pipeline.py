"""From what was given to a project: which files are read, on which version, and what is assumed."""

import zipfile

import pytest
from helpers import ROOT, dag, project_of

import airtime
from airtime.analysis import pipeline
from airtime.analysis.answers import answer, file_assumptions, project_assumptions
from airtime.loading.loader import Loader
from airtime.loading.source import DagFile

NOW = "2024-03-01"
SAMPLES = ROOT / "tests" / "dag_files"
NEUTRAL = """from airflow import DAG
from datetime import datetime
with DAG("sales", start_date=datetime(2024, 1, 1), schedule="@daily"): pass
"""
OLD = NEUTRAL.replace("schedule=", "schedule_interval=")
NEW = NEUTRAL.replace("from airflow ", "from airflow.sdk ")


@pytest.fixture
def folder(tmp_path):
    def write(**files):
        for name, text in files.items():
            path = tmp_path / (name if "." in name else f"{name}.py")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path

    return write


def names(source, airflow=None, **options):
    return [file.name for file in project_of(source, airflow, NOW, **options).files]


@pytest.mark.parametrize(
    ("patterns", "by_regexp", "by_glob"),
    [
        ("old", "a_test", "a_test bold"),
        ("*_test.py  # a comment", "a_test bold old/c", "bold old/c"),
        ("*.py\n!bold.py", "a_test bold old/c", "bold"),
        ("_test\\.py$\nold/", "bold", "a_test bold"),
    ],
)
def test_airflowignore_has_each_versions_syntax(folder, patterns, by_regexp, by_glob):
    root = folder(**dict.fromkeys(("a_test", "bold", "old/c"), NEUTRAL))
    (root / ".airflowignore").write_text(patterns)
    for usual, other, syntax, expected in (
        ("2.11", "3.3", "regexp", by_regexp),
        ("3.3", "2.11", "glob", by_glob),
    ):
        expected = [f"{name}.py" for name in expected.split()]
        assert names(root, usual) == expected
        assert names(root, other, config={"core.dag_ignore_file_syntax": syntax}) == expected


def test_a_part_of_the_dags_folder_keeps_its_root(folder):
    files = {"dags/team/a": "import shared\n" + NEUTRAL.replace('"@daily"', "shared.WHEN")}
    files |= {"dags/shared": "WHEN = '0 6 * * *'", "dags/team/old": NEUTRAL, "dags/b": NEUTRAL}
    root = folder(**files, **{"dags/.airflowignore": "old"}) / "dags"
    for given in (root / "team", root / "team" / "a.py", [root / "team" / "a.py"]):
        project = project_of(given, "2.11", NOW)
        (file,) = project.files
        assert (project.root, project.is_whole, file.name) == (root, False, "team/a.py")
        assert "06:00" in answer(file.dags[0]).schedule
        assert str(root) in project_assumptions(project)[0]
    assert project_of(root, "2.11", NOW).doubt is None
    (ignored,) = project_of(root / "team" / "old.py", "2.11", NOW).files
    assert ".airflowignore excludes team/old.py" in " ".join(file_assumptions(ignored))


def test_only_the_top_of_a_zip_file_is_read(folder):
    root = folder(**{"not.zip": NEUTRAL})
    with zipfile.ZipFile(root / "jobs.zip", "w") as archive:
        archive.writestr("a.py", NEUTRAL)
        archive.writestr("inner/b.py", NEUTRAL)
    assert names(root) == names(root / "jobs.zip") == ["jobs.zip/a.py"]


@pytest.mark.parametrize(
    ("files", "versions"),
    [
        ((NEUTRAL, NEUTRAL), "3.3 3.3"),
        ((NEUTRAL, OLD), "2.11 2.11"),
        ((NEUTRAL, OLD, NEW), "3.3 2.11 3.3"),
        ((NEUTRAL, OLD, OLD, NEW), "2.11 2.11 2.11 3.3"),
    ],
)
def test_a_file_that_suits_both_versions_goes_with_the_others(files, versions):
    cells = [DagFile(text, f"f{number}.py") for number, text in enumerate(files)]
    assert [file.version.name for file in project_of(cells, now=NOW).files] == versions.split()


def test_a_module_without_dags_gets_no_row_and_a_bad_file_stops_nothing(folder):
    root = folder(
        good=NEUTRAL,
        helper="import airflow  # for dags",
        junk=b"\xff\xfe",
        binary=b"\xff\xfe airflow dag",
        broken="from airflow import DAG\ndef (",
    )
    (root / "loop").symlink_to(root)
    project = project_of(root, now=NOW)
    rows = {file.name: len(file.dags) for file in project.files}
    assert rows == {"binary.py": 0, "broken.py": 0, "good.py": 1}
    assert project.without_dags == ["helper.py", "junk.py"]
    assert "binary.py and broken.py" in project.doubt


def test_a_dag_that_cannot_be_simulated_stops_no_other(monkeypatch):
    def simulate(case, real=pipeline._simulate):
        if case.dag.dag_id == "shop_03":
            raise ValueError("no luck")
        real(case)

    twelve = SAMPLES / "reading" / "twelve_dags.py"
    monkeypatch.setattr(pipeline, "_simulate", simulate)
    (file,) = project_of(twelve, now=NOW).files
    assert len(file.dags) == 11
    assert file.failures == ["airtime cannot simulate shop_03: no luck"]


def test_a_dag_id_narrows_the_report_but_not_what_is_known(folder):
    root = folder(a=NEUTRAL, b=NEUTRAL.replace("sales", "stock"))
    project = project_of(root, now=NOW, dag_id="stock")
    assert [file.name for file in project.files] == ["b.py"]
    assert set(project.dags) == {"sales", "stock"}
    with pytest.raises(airtime.AirtimeError, match="stock"):
        project_of(root, now=NOW, dag_id="stok")


def test_progress_is_told_of_each_file(folder):
    seen = []

    def progress(files, doing):
        for file in files:
            seen.append((doing, file.name))
            yield file

    project_of(folder(a=NEUTRAL), "3.3", NOW, progress=progress)
    assert seen == [("Reading", "a.py"), ("Simulating", "a.py"), ("Checking", "a.py")]


def test_an_assumption_is_in_the_answer_and_is_named():
    source = dag('schedule=Variable.get("cron", default_var="0 6 * * *")')
    (file,) = project_of(source, "2.11", NOW).files
    said = answer(file.dags[0]).schedule
    assert said.startswith("With `cron` unset (line 8), it runs at 06:00 every day")
    assert "cron" in file_assumptions(file)[0]
    (file,) = project_of(source, "2.11", NOW, variables={"cron": "0 7 * * *"}).files
    assert answer(file.dags[0]).schedule.startswith("It runs at 07:00")


@pytest.mark.parametrize(
    ("arguments", "hours", "is_assumed"),
    [
        ('schedule="0 6 * * *", description=str(datetime.now())', (6, 6), True),
        ('schedule="0 6 * * *", end_date=datetime.now() + timedelta(days=2)', (6, 6), False),
        ('schedule="0 6 * * *" if datetime.now().day < 3 else "0 9 * * *"', (6, 9), False),
    ],
)
def test_a_file_is_read_for_each_run_only_if_the_clock_decides(
    arguments, hours, is_assumed, monkeypatch
):
    readings, read = [], Loader.load_again
    monkeypatch.setattr(Loader, "load_again", lambda *given: readings.append(1) or read(*given))
    (file,) = project_of(dag(arguments), "3.3", "2024-03-01 01:00").files
    assert not is_assumed or len(readings) == 1
    first, *_, last = answer(file.dags[0]).next_runs
    assert (first.start.hour, last.start.hour) == hours
    assert ("reads the clock" in " ".join(file_assumptions(file))) == is_assumed


def test_a_continuous_dag_has_no_flood_and_no_forecast(airflow):
    report = airtime.explain(dag('schedule="@continuous", max_active_runs=1'), airflow, NOW)
    (found,) = report.data()["dags"]
    assert "unasked-catchup" not in str(report)
    assert (found["on_unpause"]["runs"], found["next_runs"]) == (1, [])
    assert "how long its tasks take" in found["no_more_runs"]
