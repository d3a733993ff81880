"""Dates are given wherever they can be known, and a real error is never hidden."""

import json
import sys

import pytest
from helpers import IMPORTS, LOAD, dag, problem, running

import airtime
from airtime import cli

NOW = "2024-01-10 08:30"
TOP = """
import json, typing, dataclasses
from airflow.models.param import Param
from airflow.utils.task_group import TaskGroup
from airflow.decorators import task
import shop
from shop import *
ENV = Variable.get("env")
"""


def loaded(source, airflow="2.11"):
    sim = airtime.Simulation(airflow, NOW, say=lambda _: None)
    sim.deploy(source)
    assert list(sim.import_errors.message) == []
    assert str(sim.dags.next_logical_date[0]) == "2024-01-01 00:00:00+00:00"
    return next(iter(sim.db.dags.values())).dag


def with_argument(argument):
    return LOAD.replace("bash_command", f"{argument}, bash_command")


@pytest.mark.parametrize(
    "tasks",
    [
        f"def blobs() -> typing.List[shop.Blob]: ...\n{LOAD}",
        f"def blob(a: typing.Union[shop.Blob, None], b: int | shop.Blob): ...\n{LOAD}",
        f"@dataclasses.dataclass\nclass Job:\n    blob: typing.Optional[shop.Blob] = None\n{LOAD}",
        with_argument('execution_timeout=timedelta(seconds=Variable.get("limits")["load"])'),
        with_argument("retries=int(ENV), retry_delay=timedelta(minutes=float(ENV) * 2)"),
        with_argument('owner={"prod": "a", "test": "b"}[ENV]'),
        with_argument("doc_md=json.dumps({ENV: {ENV}}), **shop.ARGUMENTS"),
        with_argument("on_failure_callback=from_the_star, retries=2.0"),
        f"try: 1 / 0\nexcept shop.Error: pass\nexcept ZeroDivisionError: pass\n{LOAD}",
        f'if ENV == "": raise ValueError\nif not Variable.get("b", None): raise ValueError\n{LOAD}',
        'shop.FetchOperator(task_id="load", start_date="{{ ds }}", retries="many", kind=1)',
        'shop.AskOperator(task_id="load", question="What sold best?")',
        'shop.BranchOfficeReportOperator(task_id="load")',
        'shop.LoadSensorReadingsOperator(task_id="load")',
    ],
)
def test_what_has_no_bearing_leaves_the_dates_and_the_tasks_known(tasks, airflow):
    found = loaded(dag(tasks=tasks, top=TOP), airflow)
    assert (list(found.tasks), found.unknown_tasks) == (["load"], ())
    assert (found.tasks["load"].is_branch, found.tasks["load"].unsimulated) == (False, None)


@pytest.mark.parametrize(
    "tasks",
    [
        f'{LOAD} >> shop.DbtTaskGroup(group_id="models")',
        f"{LOAD} >> [shop.first(), shop.second()]",
        "shop.add_tasks()",
        f'shop.JobBuilder(task_id="load").build()\n{LOAD}',
        'for t in json.loads(ENV): BashOperator(task_id=f"load_{t}", bash_command="x")',
        'for n in range(int(ENV)): BashOperator(task_id="load_%s" % n, bash_command="x")',
        'for n in "ab": BashOperator(task_id=shop.Names(n).load.lower()[:9], bash_command="x")',
        f"for name, sql in Variable.get('t').items(): {LOAD}",
        f"if os.environ['EXTRA']: {LOAD}",
        f"if ENV == 'a' and not Variable.get('b'): {LOAD}",
        f"with TaskGroup(ENV): {LOAD}",
        "@shop.as_task\ndef load(): ...\nload() >> load()",
    ],
)
def test_tasks_that_hang_on_a_stand_in_are_unknown_and_the_dates_are_not(tasks, airflow):
    source = dag(tasks=tasks, top=TOP)
    assert loaded(source, airflow).unknown_tasks
    assert "unknown" in str(airtime.explain(source, airflow, NOW))
    assert "Which tasks it has depends on" in str(running(airflow, source).graph())


def test_unknown_tasks_get_their_start_date_from_default_args():
    shared = 'schedule="@daily", default_args={"start_date": datetime(2024, 1, 1)}'
    for tasks in ("shop.add_tasks()", f"for table in ENV.split(): {LOAD}"):
        assert loaded(dag(shared, tasks, start="None", top=TOP)).unknown_tasks


def test_an_unknown_id_leaves_the_dates_known():
    assert loaded(dag(top=TOP).replace('"sales"', 'f"sales_{ENV}"')).dag_id == "sales_?"


@pytest.mark.parametrize(
    "arguments",
    [
        'schedule={"prod": "@daily"}.get(ENV, None)',
        'schedule={"prod": "@daily"}[ENV]',
        'schedule="@daily" if f"x{ENV}".startswith("xp") else None',
        'schedule="@daily" if shop.on["a"] and not shop.on["b"] else None',
        'schedule="@daily", end_date=datetime(2025, 1, 1).replace(day=len(ENV))',
        'schedule=json.loads(json.dumps({"a": ENV}))["a"]',
    ],
)
def test_a_date_that_hangs_on_a_stand_in_stays_unknown(arguments):
    assert "is unknown, because of line" in problem(dag(arguments, top=TOP))


def test_the_longest_timedelta(airflow):
    source = dag(
        "schedule='@daily', dagrun_timeout=timedelta.max",
        with_argument("execution_timeout=timedelta.max"),
    )
    assert set(running(airflow, source).dag_runs.state) == {"success"}
    assert "Overflow" not in str(airtime.explain(dag("schedule=timedelta.max"), airflow, NOW))


def test_a_package_that_may_be_missing_is_tried_both_ways():
    top = "try:\n    import local\n    CRON = '@daily'\nexcept ImportError:\n    CRON = '@hourly'"
    assert "does not know the package local" in problem(dag("schedule=CRON", top=top))
    assert loaded(dag(top=top))


def test_usual_idioms(airflow):
    tasks = """
        with TaskGroup("loads") as loads:
            BashOperator(task_id=f"load_{dag.params['n']}", bash_command="load")
        done = BashOperator(task_id="done", bash_command="done")
        for each in loads:
            done.set_upstream(task_or_task_list=each)
    """
    source = dag('schedule="@daily", catchup=True, params={"n": Param(1)}', tasks, top=TOP)
    found = loaded(source.replace("}):", "}) as dag:"), airflow)
    assert found.tasks["done"].upstream == ("loads.load_1",)


def test_the_processors_parsing_context_has_no_dag_id():
    top = "from airflow.utils.dag_parsing_context import get_parsing_context as context"
    assert loaded(dag('schedule=None if context().dag_id else "@daily"', top=top))


def test_yaml_is_read(tmp_path):
    (tmp_path / "a.yaml").write_text('schedule: "0 0 * * *"')
    top = (
        "import pathlib, yaml\nc = yaml.safe_load(pathlib.Path(__file__[:-2] + 'yaml').read_text())"
    )
    (tmp_path / "a.py").write_text(dag('schedule=c["schedule"]', top=top))
    assert loaded(tmp_path / "a.py")


def test_a_broken_plugin_stops_no_other():
    sim = airtime.Simulation("3.3", NOW)
    head = "from airflow.plugins_manager import AirflowPlugin\n"
    sim.deploy(f"{head}import airflow.operators.subdag  # not Never", "plugins/a.py")
    timetable = "from airflow.timetables.base import Timetable\nclass Never(Timetable):\n"
    timetable += "    def next_dagrun_info(self, **_): ...\n"
    plugin = "class P(AirflowPlugin):\n    name, timetables = 'p', [Never]"
    sim.deploy(head + timetable + plugin, "plugins/never.py")
    sim.deploy(dag("schedule=Never()", top="from never import Never"))
    assert list(sim.dags.dag_id) == ["sales"]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (dag(start="datetime(2024, 13, 1)", top=TOP + "shop.connect()"), "ValueError: month"),
        (dag("shedule=None", top=TOP + "assert ENV"), "has no argument shedule"),
        (dag(top=TOP + "if ENV: pass\n{}['key']"), "KeyError: 'key'"),
        (dag(top=TOP, tasks=f"with TaskGroup('load'): pass\n{LOAD}"), "already has a task group"),
        (dag(top=TOP, tasks="@task\ndef load(table): ...\nload()"), "without its argument table"),
    ],
)
def test_a_real_error_is_not_blamed_on_a_stand_in(source, said):
    assert said in problem(source)
    assert "unknown" not in problem(source)


def test_an_import_error_in_a_branch_is_told():
    top = 'if os.environ["ENV"] == "prod":\n    from airflow.utils.dates import days_ago'
    assert "has no days_ago" in " ".join(str(airtime.explain(dag(top=top), 3, NOW)).split())


def test_a_misspelt_import_is_questioned():
    assert "Was pendulum meant?" in str(airtime.explain(dag(top="import pendulm"), now=NOW))


@pytest.mark.parametrize("top", ['name = f"{os.sep.join(["a"])}"', "type Row = dict"])
def test_syntax_that_this_python_lacks_is_not_airflows_error(top):
    sim = airtime.Simulation("3.3", NOW)
    sim.deploy(dag(top=top))
    found = sim.db.parsed["dag.py"]
    if sys.version_info >= (3, 12):
        assert found.dags
        assert "line 7 needs Python 3.12 or later" in found.assumptions[0].sentence
    else:
        assert "may need a newer Python" in found.problem.message
        assert not found.problem.certain


def test_a_dateutil_zone_is_frozen_on_airflow_2(airflow):
    start = 'datetime(2024, 3, 30, tzinfo=tz.gettz("Europe/Berlin"))'
    source = dag('schedule="0 6 * * *", catchup=True', start=start, top="from dateutil import tz")
    sim = running(airflow, source, "2024-03-30", "2024-04-03")
    assert sim.dag_runs.start_date.iloc[-1].hour == {"2.11": 5, "3.3": 4}[airflow]


def test_the_files_that_airflow_writes_can_be_given(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exported = {"hours": {"sales": 6}, "minute": {"value": "30", "description": "past the hour"}}
    files = {
        "variables.json": json.dumps(exported),
        "airflow.cfg": "[core]\nparallelism = 0\nsecret = 100%\n[scheduler]\n# on\n"
        "create_cron_data_intervals = True\n",
        "packages/shop.py": 'DAYS = "1-5"',
        "C#/a.py": f"{IMPORTS}import shop\nhours = Variable.get('hours', deserialize_json=True)\n"
        "cron = f\"{Variable.get('minute')} {hours['sales']} * * {shop.DAYS}\"\n"
        "dag = DAG('sales', schedule=cron, start_date=datetime(2024, 1, 1))",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8-sig")
    options = "--variables variables.json --config airflow.cfg --path packages --json"
    assert cli.main(["explain", "C#/a.py", "--now", NOW, *options.split()]) == 0
    run = json.loads(capsys.readouterr().out)["dags"][0]["next_runs"][0]
    assert (run["ds"], run["start"]) == ("2024-01-10", "2024-01-11T06:30:00+00:00")
    assert airtime.explain("C#/a.py").data()["file"] == "a.py"
    for wrong, said in [
        ("--variables airflow.cfg", "is not the JSON"),
        ("--config variables.json", "is not an airflow.cfg"),
        ("--path nowhere", "There is no folder"),
    ]:
        assert cli.main(["explain", "C#/a.py", *wrong.split()]) == 2
        assert said in capsys.readouterr().err


@pytest.mark.parametrize("top", ["def f(n): return n and f(n - 1)\nf(100_000)", "[0] * 2**60"])
def test_running_out_of_room_is_not_blamed_on_airflow(top):
    report = airtime.explain(dag(top=top))
    assert [found.code for found in report.findings] == ["unknown-dates"]
    assert "ran out of memory" in str(report)
