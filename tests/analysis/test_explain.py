"""Your own DAG: its runs, its traps, and its upgrade."""

import json

import pytest
from helpers import CONFORMANCE, LOAD, MARKUP, ROOT, dag, running

import airtime
from airtime import cli

NOW = "2024-01-10 08:30"
BERLIN = 'pendulum.datetime(2024, 1, 1, tz="Europe/Berlin")'
WINDOW = LOAD.replace("{{ ds }}", "{{ data_interval_start }} {{ data_interval_end }}")
SAMPLES = ROOT / "tests" / "dag_files" / "reading"
OLD_SPELLINGS = CONFORMANCE / "loading" / "dags" / "old_spellings.py"


def explained(source, airflow="2.11", **options):
    return airtime.explain(source, airflow, NOW, **options).data()["dags"][0]


def traps(source, airflow):
    findings = airtime.explain(source, airflow, NOW).findings
    return [found for found in findings if not found.code.startswith("upgrade-")]


@pytest.mark.parametrize("catchup", [True, False])
@pytest.mark.parametrize(
    "schedule", ['"0 6 * * 1-5"', '"30 2 * * *"', "timedelta(hours=7)", '"@monthly"', '"@once"']
)
def test_the_forecast_is_what_a_whole_simulation_gives(airflow, schedule, catchup):
    source = dag(f"schedule={schedule}, catchup={catchup}", start=BERLIN.replace("2024", "2023"))
    sim = running(airflow, source, "2023-02-03 10:00", "2023-02-03 10:30")
    at_once = len(sim.dag_runs)
    sim.run_until("2024-06-30")
    coming = sim.dag_runs[sim.dag_runs.start_date > "2024-01-10 08:30Z"].head(5)
    report = explained(source, airflow, unpaused="2023-02-03 10:00")
    assert report["on_unpause"] == {"runs": at_once, "exact": True}
    assert [(it["start"], it["ds"]) for it in report["next_runs"]] == [
        (run.start_date.isoformat(), f"{run.logical_date:%Y-%m-%d}") for run in coming.itertuples()
    ]


def test_what_a_file_prints_goes_nowhere(capsys):
    report = airtime.explain(dag("schedule=None", top="print('hel' + 'lo')"), now=NOW, at=NOW)
    assert "hello" not in "".join([*capsys.readouterr(), str(report)])


def test_a_dag_with_no_start_date_and_no_schedule_has_no_dates_to_keep():
    said = " ".join(str(airtime.explain(dag("", start="None"), "2.11", NOW)).split())
    assert "gives no run. It has no start_date." in said
    assert "every day on Airflow 2.11, and only when triggered on Airflow 3.3" in said
    assert "no dates to keep" in said


def test_a_flood_is_counted_and_not_played():
    report = explained(dag('schedule="* * * * *"', start="datetime(2020, 1, 1)"))
    assert report["on_unpause"] == {"runs": pytest.approx(2_117_310, rel=0.01), "exact": False}
    assert report["next_runs"][0]["start"] == "2024-01-10T08:31:00+00:00"


@pytest.mark.parametrize(
    ("at", "started", "said"),
    [
        (
            "2024-01-08 06:00",
            ["scheduled__2024-01-05T06:00:00+00:00"],
            "when its data interval ended",
        ),
        ("2024-01-06 06:00", [], "Monday through Friday"),
        ("2019-01-07 06:00", [], "before its start_date"),
        ("2031-01-07 06:00", ["scheduled__2031-01-06T06:00:00+00:00"], "was due"),
    ],
)
def test_why_at_a_time(at, started, said):
    why = explained(
        dag('schedule="0 6 * * 1-5", catchup=False', start="datetime(2020, 1, 1)"), at=at
    )["at"]
    assert why["started"] == started
    assert said in why["why"]


@pytest.mark.parametrize(
    ("version", "source", "line", "effect"),
    [
        ("2.11", dag(start="datetime.now()"), 8, "No run ever starts"),
        ("3.3", dag(start="datetime.now()"), 8, "which dates get a run"),
        (
            "2.11",
            dag('schedule="@daily", default_args=ARGS', top='ARGS = {"catchup": False}'),
            7,
            "catchup is True, and unpausing starts 9 runs",
        ),
        (
            "3.3",
            dag(
                "default_args=ARGS",
                'BashOperator(task_id="a", bash_command="a")',
                top='ARGS = dict(schedule="@daily")',
            ),
            7,
            "only when triggered",
        ),
        ("2.11", dag('schedule="@daily"'), 8, "Unpausing starts 9 runs"),
        ("3.3", dag('schedule="0 9 1-7 * 1"'), 8, "of which 12 match both"),
        ("2.11", dag('schedule="0 6 * * 1-5", catchup=False'), 9, "ds 2024-01-12 covers 3 days"),
        (
            "3.3",
            dag('schedule="@daily"', start=BERLIN),
            9,
            "Thu 2024-01-11 00:00 CET has ds 2024-01-10",
        ),
        (
            "3.3",
            dag(
                "schedule=timedelta(days=1), catchup=True",
                start=BERLIN.replace("1, tz", "1, 7, tz"),
            ),
            8,
            "08:00 CEST",
        ),
        (
            "2.11",
            dag('schedule="30 2 * * *", catchup=False', start=BERLIN),
            8,
            "2024-03-31, and no run starts at 02:30",
        ),
        (
            "2.11",
            dag(
                'schedule="@daily", catchup=True, default_args=ARGS',
                top='ARGS = {"start_date": datetime(2024, 1, 5)}',
            ),
            7,
            "runs nothing",
        ),
        ("3.3", dag(tasks=WINDOW), 9, "covers no time"),
        ("3.3", dag(tasks=LOAD.replace("ds", "execution_date")), 9, "fails in every run"),
        ("3.3", dag("schedule=None"), 9, "without a logical date"),
        ("3.3", dag(tasks=LOAD.replace("ds", "macros.datetime.now()")), 9, "wrong day"),
    ],
)
def test_each_trap_has_its_line_and_its_effect(version, source, line, effect):
    (trap,) = traps(source, version)
    assert trap.line == line
    assert effect in trap.text


@pytest.mark.parametrize(
    "source",
    [
        dag(),
        dag('schedule="@monthly", catchup=False'),
        dag('schedule="0 7 * * *", catchup=False', start=BERLIN),
        dag('schedule="@hourly", catchup=False', start=BERLIN),
        dag('schedule="0 9 * * 1#1", catchup=False, default_args={"catchup": False}'),
        dag('schedule="@daily"', start="datetime(2025, 1, 1)"),
        dag("schedule=None", LOAD.replace("ds", "dag_run.run_id"), start="datetime.now()"),
        dag("schedule=None", LOAD.replace("ds", "ds | default('today')")),
        dag(tasks=LOAD.replace("{{ ds }}", "{% set next_ds = 1 %}{{ next_ds }}")),
        dag('schedule="@daily", catchup=False', top="STAMP = datetime.now()"),
        dag(
            'schedule=T("0 6 * * 1-5", "UTC"), catchup=True',
            WINDOW,
            top="from airflow.timetables.interval import CronDataIntervalTimetable as T",
        ),
    ],
)
def test_a_correct_dag_gets_no_warnings(source, airflow):
    assert traps(source, airflow) == []


@pytest.mark.parametrize(
    "source",
    [
        dag('schedule_interval="0 6 * * 1-5"', start=BERLIN),
        dag("schedule=timedelta(hours=7), catchup=False"),
        dag("catchup=True", LOAD.replace("ds", "next_ds")),
        dag("catchup=True", LOAD.replace("ds", "{'execution_date': execution_date} | string")),
        OLD_SPELLINGS,
    ],
)
def test_the_upgrade_edit_keeps_the_dates_and_the_commands(source):
    edited = explained(source)["upgrade"]["edited"]
    outcomes = []
    for version, file in (("2.11", source), ("3.3", edited)):
        sim = airtime.Simulation(version, NOW)
        sim.deploy(file)
        sim.unpause(sim.dags.dag_id[0])
        sim.run_until("2024-01-16")
        dates = sim.dag_runs[["logical_date", "data_interval_end", "start_date"]]
        outcomes.append((dates.to_csv(), sim.task_instances.rendered.tolist()))
    assert outcomes[0] == outcomes[1]


def test_the_upgrade_edit_is_the_smallest():
    top = "from airflow.timetables.trigger import CronTriggerTimetable"
    source = dag('schedule=CronTriggerTimetable("0 6 * * *", timezone="UTC")', top=top)
    assert explained(source)["upgrade"]["edited"] == source.replace(
        '"UTC")', '"UTC"), catchup=True'
    )
    assert explained(source.replace('"UTC")', '"UTC"), catchup=False'))["upgrade"]["edit"] is None


def test_no_edit_is_offered_that_would_move_another_dag_of_the_same_loop():
    loop = """
from airflow import DAG
import pendulum
for name, zone in [("eu", "Europe/Berlin"), ("us", "America/New_York")]:
    with DAG(name, start_date=pendulum.datetime(2024, 1, 1, tz=zone), schedule="@daily"):
        pass
"""
    assert explained(loop)["upgrade"]["edit"] is None
    assert explained(loop.replace("America/New_York", "Europe/Berlin"))["upgrade"]["edit"]


NOON = """
from airflow.timetables.base import DagRunInfo, Timetable
class Noon(Timetable):
    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        last = last_automated_data_interval
        return DagRunInfo.exact(last.end.add(days=1) if last else restriction.earliest.at(12))
"""


def test_an_unregistered_timetable_is_named_and_its_runs_are_still_shown():
    report = airtime.explain(dag("schedule=Noon()", top=NOON), now=NOW).data()
    assert "Noon is not registered" in report["problem"]
    assert report["dags"][0]["next_runs"][0]["start"] == "2024-01-10T12:00:00+00:00"


@pytest.mark.parametrize(
    ("new", "said"),
    [("last.finish", "raised AttributeError at line 12"), ("last.end", "does not advance")],
)
def test_a_faulty_timetable_gets_a_clear_message(new, said):
    assert (
        said
        in explained(dag("schedule=Noon()", top=NOON.replace("last.end.add(days=1)", new)))[
            "no_more_runs"
        ]
    )


def test_a_plugin_on_disk_registers_a_timetable(tmp_path):
    plugin = (
        "from airflow.plugins_manager import AirflowPlugin\nclass P(AirflowPlugin):\n    name, "
        "timetables = 'p', [Noon]"
    )
    for name, text in (
        ("plugins/noon.py", NOON + plugin),
        ("dags/a.py", dag("schedule=Noon()", top="from noon import Noon")),
    ):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    assert airtime.explain(tmp_path / name, now=NOW).problem is None


def test_markup_in_a_message_stays_text():
    page = airtime.explain(dag(top=f"raise ValueError({MARKUP!r})"))._repr_html_()
    assert "&lt;img" in page
    assert "<img" not in page


def test_the_command(tmp_path, capsys):
    (path := tmp_path / "a.py").write_text(
        dag('schedule=Variable.get("cron")', start=BERLIN, top="print('hello')")
    )
    assert cli.main(["explain", str(path), "--now", NOW]) == 1
    assert "unknown, because of line 8" in capsys.readouterr().out
    assert (
        cli.main(
            [
                "explain",
                str(path),
                "--now",
                NOW,
                "--airflow",
                "3",
                "--var",
                "cron=0 7 * * *",
                "--json",
            ]
        )
        == 0
    )
    first = json.loads(capsys.readouterr().out)["dags"][0]["next_runs"][0]
    assert (first["start"], first["local"]["start"]) == (
        "2024-01-11T06:00:00+00:00",
        "2024-01-11T07:00:00+01:00",
    )
    assert cli.main(["explain", str(path), "--at", "01/02/2024"]) == 2
    assert "day or the month" in capsys.readouterr().err


def test_every_dag_of_a_file_is_checked():
    report = airtime.explain(SAMPLES / "twelve_dags.py", now="2024-03-01")
    assert len(report.data()["dags"]) == 12
    errors = [(found.code, found.dag_id) for found in report.findings if found.severity == "error"]
    assert errors == [("broken-template", "shop_11")]


def test_a_file_is_a_folder_of_one():
    path = SAMPLES / "two_dags.py"
    alone, in_a_list = (airtime.explain(it, now="2024-03-01").findings for it in (path, [path]))
    assert alone == in_a_list
    assert (alone[0].code, alone[0].severity) == ("sensor-date-never", "error")
