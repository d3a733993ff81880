"""DAG files as people write them, with none of their imports installed."""

import sys
from datetime import UTC, datetime

import pytest
from helpers import IMPORTS, LOAD, dag, problem, running

import airtime
from airtime.loading.finding import Modules
from airtime.loading.loader import Loader
from airtime.loading.source import DagFile
from airtime.versions import version_named

THIRD_PARTY = """
import boto3
import pandas as pd
from airflow.providers.amazon.aws.sensors.s3 import S3KeySensor
from airflow.providers.google.cloud.hooks.gcs import GCSHook
from company.lib import Settings, alert, retrying
from company.operators import CopyOperator
client = boto3.client("s3", region_name=os.environ["REGION"])
frame = pd.read_csv("no-such-file.csv")
class Mine(CopyOperator):
    pass
@retrying(times=3)
def work():
    return GCSHook().list("bucket")
"""
PATH = "from pathlib import Path"
INI = "import configparser; ini = configparser.ConfigParser(); ini.read('no-such.ini')"


def test_unknown_imports_are_inert_and_unknown_operators_are_tasks(airflow):
    tasks = """
        wait = S3KeySensor(task_id="wait", bucket_key=Settings.bucket, on_failure_callback=alert)
        wait >> CopyOperator(task_id="copy", name=client) >> Mine(task_id="mine", cls=work)
    """
    sim = running(airflow, dag(tasks=tasks, top=THIRD_PARTY))
    assert sim.dags.task_ids[0] == ["copy", "mine", "wait"]
    assert set(sim.task_instances.state) == {"success"}
    assert "sensor's code is not run" in str(sim.timeline())


def test_an_installed_package_is_not_called(tmp_path):
    target = tmp_path / "written.csv"
    running(source=dag(top=f"import pandas\npandas.DataFrame().to_csv({str(target)!r})"))
    assert not target.exists()
    assert "airflow" not in sys.modules


def test_task_code_and_callbacks_never_run(tmp_path):
    top = (
        "from airflow.operators.python import PythonOperator\nwork = lambda *_: "
        f"open({str(tmp_path / 'ran')!r}, 'w')"
    )
    running(
        source=dag(
            tasks='PythonOperator(task_id="t", python_callable=work, on_success_callback=work)',
            top=top,
        )
    )
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (dag('schedule=Variable.get("cron")'), 8),
        (dag("schedule=f\"0 {os.getenv('HOUR')} * * *\""), 8),
        (dag('schedule="@daily" if ENV == "prod" else None', top='ENV = Variable.get("env")'), 7),
        (dag('schedule="@daily", catchup=bool(Variable.get("on"))'), 8),
        (dag("schedule=config.CRON", top="import config"), 8),
        (dag('schedule=timedelta(hours=int(Variable.get("n")))'), 8),
        (dag(start='datetime.strptime(Variable.get("start"), "%Y-%m-%d")'), 8),
        (dag(start='pendulum.parse(Variable.get("start"))'), 8),
        (dag(start='pendulum.datetime(2024, 1, 1, tz=Variable.get("zone"))'), 8),
        (dag(start="dates.first()", top="from company import dates"), 8),
        (dag("schedule=None, default_args=shared.ARGS", top="import shared"), 8),
        (dag("**shared.ARGS", top="import shared"), 8),
        (dag('schedule=None if c.get("off") is True else "@daily"', top="import c"), 8),
        (dag('schedule="@daily" if isinstance(c.X, dict) else None', top="import c"), 8),
        (dag('schedule="@daily" if os.environ["ENV"] in "prod stage" else None'), 8),
        (dag('schedule="@daily" if os.path.isdir(os.environ["DATA"]) else None'), 8),
        (dag('schedule="@daily" if os.path.exists("/only/on/the/server") else None'), 8),
        (dag('schedule=open(os.environ["FILE"]).read()'), 8),
        (dag('schedule=Path("/only/on/the/server").read_text()', top=PATH), 8),
        (dag('schedule=ini.get("a", "cron", fallback=None)', top=INI), 7),
        (dag('schedule=f"{random.randrange(60)} * * * *"', top="import random"), 8),
        (dag("schedule=f\"{hash('sales') % 60} * * * *\""), 8),
        (dag() + 'late = DAG("late")\nlate.schedule = "@daily"', 11),
        (IMPORTS + 'from cosmos import DbtDag\nmade = DbtDag(dag_id="dbt", schedule="@daily")', 8),
    ],
)
def test_what_depends_on_a_stand_in_is_unknown(source, line):
    assert f"unknown, because of line {line}" in problem(source)


@pytest.mark.parametrize(
    "top",
    [
        'if (token := os.getenv("TOKEN")) is None:\n    raise ValueError("set TOKEN")',
        'SQL = open(os.path.join(os.environ["AIRFLOW_HOME"], "query.sql")).read()',
        f'{PATH}\nDBT = Path(os.getenv("AIRFLOW_HOME", "/opt/airflow")) / "dbt"',
        "import vault\nuser, password = vault.login()",
    ],
)
def test_a_stand_in_that_decides_nothing_leaves_the_answer(top):
    assert len(running("2.11", dag(top=top)).dag_runs) == 3


@pytest.mark.parametrize(
    ("folder", "top"),
    [("dags", ""), ("work", "import sys; sys.path.append(os.path.dirname(__file__) + '/..')")],
)
def test_a_file_in_a_subfolder_imports_from_the_dags_folder(tmp_path, folder, top):
    (team := tmp_path / folder / "team").mkdir(parents=True)
    (team.parent / "common.py").write_text('CRON = "@daily"')
    (team / "a.py").write_text(dag("schedule=CRON", top=f"{top}\nfrom common import CRON"))
    before = list(sys.path)
    assert len(running("2.11", team / "a.py").dag_runs) == 3
    assert sys.path == before


@pytest.mark.parametrize(
    ("name", "works_on"), [("dag_run.run_after", "3.3"), ("ti.execution_date", "2.11")]
)
def test_an_attribute_that_a_version_lacks_fails_the_task(name, works_on, airflow):
    sim = running(airflow, dag(tasks=LOAD.replace("ds", name)))
    assert set(sim.dag_runs.state) == {"success" if airflow == works_on else "failed"}


def test_variables_can_be_supplied(airflow):
    source = dag('schedule=Variable.get("cron"), catchup=os.getenv("CATCHUP") == "yes"')
    sim = running(airflow, source, variables={"cron": "0 6 * * *", "CATCHUP": "yes"})
    assert set(sim.dag_runs.start_date.dt.hour) == {6}


def test_this_machines_environment_is_not_read(monkeypatch):
    monkeypatch.setenv("CRON", "@daily")
    assert "unknown" in problem(dag('schedule=os.environ["CRON"]'))


@pytest.mark.parametrize(
    ("arguments", "tasks", "named"),
    [
        ("schedule=[Dataset(Variable.get('uri'))]", LOAD, "An asset that"),
        ("schedule=None", LOAD.replace("bash_", 'pool=Variable.get("p"), bash_'), "Its pool"),
        ('schedule=None, max_active_runs=int(Variable.get("n"))', LOAD, "max_active_runs"),
    ],
)
def test_what_is_not_simulated_is_named_beside_the_result(arguments, tasks, named):
    sim = running("2.11", dag(arguments, tasks, top="from airflow.datasets import Dataset"))
    for result in (sim.why(), sim.timeline(), sim.grid(), sim.graph()):
        assert named in str(result)


@pytest.mark.parametrize(
    ("version", "source", "said"),
    [
        (
            "3.3",
            dag('schedule_interval="@daily"'),
            "line 8: On Airflow 3.3, DAG has no argument schedule_interval. Write schedule=",
        ),
        ("3.3", dag(top="from airflow.operators.dummy import DummyOperator"), "Use EmptyOperator"),
        ("3.3", dag(top="from airflow.utils.dates import days_ago"), "fixed start_date"),
        ("2.11", dag(top="from airflow.sdk import task"), "needs Airflow 3"),
        (
            "2.11",
            dag(top="from airflow.providers.standard.operators.hitl import HITLOperator"),
            "needs Airflow 3.1 or later",
        ),
        ("2.11", dag("schedule=timedelta(0)"), "longer than zero"),
        ("3.3", dag("schedule=timedelta(days=-1)"), "longer than zero"),
        ("3.3", dag('schedule="0 6 * *"'), "it has 4 fields"),
        ("3.3", dag('schedule="6 30 * * *"'), "its hour is 30"),
        ("3.3", dag('schedule=["@daily", "@weekly"]'), "only assets"),
        ("3.3", dag('shedule="@daily"'), "Did you mean 'schedule'"),
        ("3.3", dag(tasks=f"{LOAD}\n{LOAD}"), "line 10: 'sales' already has a task 'load'"),
        ("3.3", dag(tasks=f"a = {LOAD}\nb = {LOAD.replace('load', 'b')}\na >> b >> a"), "cycle"),
        (
            "3.3",
            dag(start='pendulum.datetime(2024, 1, 1, tz="Europe/Berlni")'),
            "Did you mean 'Europe/Berlin'",
        ),
        ("3.3", dag(top="if True"), "line 7: SyntaxError"),
        ("3.3", dag(top="raise SystemExit"), "line 7: SystemExit"),
    ],
)
def test_a_broken_file_is_an_import_error_with_the_fix(version, source, said, capsys):
    assert said in problem(source, version)
    assert said in capsys.readouterr().out


def test_a_cron_that_never_fires_says_so(airflow):
    sim = running(airflow, dag('schedule="0 0 31 2 *"'))
    assert sim.dag_runs.empty
    assert "No date matches" in str(sim.why())


def test_behave_picks_a_branch(airflow):
    tasks = f"""
        pick = BranchPythonOperator(task_id="pick", python_callable=str)
        pick >> [{LOAD}, {LOAD.replace("load", "skip")}]
    """
    sim = running(
        airflow,
        dag(
            "schedule=None", tasks, top="from airflow.operators.python import BranchPythonOperator"
        ),
    )
    sim.behave("sales", "pick", follows="load")
    sim.trigger("sales", "2024-01-02")
    sim.run_until("2024-01-05")
    assert sim.task_instances.set_index("task_id").state.to_dict() == {
        "pick": "success",
        "load": "success",
        "skip": "skipped",
    }


def test_a_template_cannot_leave_the_sandbox():
    sim = running(source=dag(tasks=LOAD.replace("ds", "ds.__class__.__mro__")))
    assert set(sim.task_instances.state) == {"failed"}
    assert "unsafe" in str(sim.why(run=0))


def test_a_replay_does_not_read_the_disk_again(tmp_path):
    (tmp_path / "settings.py").write_text('CRON = "@daily"')
    (tmp_path / "sales.py").write_text(dag("schedule=CRON", top="from settings import CRON"))
    sim = running("2.11", tmp_path / "sales.py")
    sim.pause("sales")
    (tmp_path / "settings.py").write_text('CRON = "@hourly"')
    sim.undo()
    assert len(sim.dag_runs) == 3
    sim.deploy(tmp_path / "sales.py")
    assert len(sim.dag_runs) > 3


def test_the_magic_binds_a_file():
    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell.instance()
    airtime.magic.register()
    shell.run_cell_magic("dag", "sales", dag())
    assert (shell.user_ns["sales"].name, shell.user_ns["sales"].text) == ("sales.py", dag())
    with pytest.raises(airtime.AirtimeError, match="Python name"):
        shell.run_cell_magic("dag", "", dag())


@pytest.mark.parametrize(
    "name", ["place", "prompt", "entered", "doubted_by", "link_to", "_airflows", "_classes"]
)
def test_an_argument_may_have_any_name(airflow, name):
    top = f"""
from airflow.models import BaseOperator
from company.operators import AskOperator
class Mine(BaseOperator):
    def __init__(self, {name}, **kwargs):
        super().__init__(**kwargs)
        self.{name} = {name}
"""
    tasks = f"""
        first = AskOperator(task_id="ask", {name}="Paris", retries=1)
        first >> Mine(task_id="mine", {name}=["Oslo"]).as_teardown()
    """
    ask, mine = loaded_tasks(airflow, dag(tasks=tasks, top=top))
    assert (ask.arguments, mine.arguments) == ({name: "Paris"}, {name: ["Oslo"]})
    assert (ask.prompt, ask.downstream) == (None, ("mine",))
    assert ask.code.place.startswith("line ")


def test_a_subclass_of_dag_or_task_group_may_set_any_attribute(airflow):
    text = """
from datetime import datetime
from airflow import DAG
from airflow.models import BaseOperator
from airflow.utils.task_group import TaskGroup
class Shop(DAG):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.place = self.doubted_by = self.group_ids = 7
class Upload(TaskGroup):
    def __init__(self):
        super().__init__("upload")
        self.prefix = self.parent = self.members = "s3://bucket/"
with Shop(dag_id="shop", schedule=None, start_date=datetime(2024, 1, 1)), Upload():
    BaseOperator(task_id="copy")
"""
    assert [task.task_id for task in loaded_tasks(airflow, text)] == ["upload.copy"]


def loaded_tasks(airflow, text):
    loader = Loader(Modules(DagFile(text)), version_named(airflow), {})
    loaded = loader.load(datetime(2024, 1, 1, tzinfo=UTC))
    assert loaded.problem is None
    return list(loaded.dags[0].tasks.values())
