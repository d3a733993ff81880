"""What recordings of waiting cannot show: limits, unknowns, and that shortcuts change nothing."""

import tomllib
from datetime import timedelta
from pathlib import Path

import pytest
from conformance.check import perform

import airtime
from airtime.scheduler import watches

pytestmark = pytest.mark.parametrize("airflow", ["2.11", "3.3"])
SCENARIOS = sorted((Path(__file__).parents[1] / "conformance" / "waiting").glob("[sp]*.toml"))
HEAD = """
from datetime import datetime, timedelta
from dateutil.relativedelta import relativedelta
from airflow import DAG, Dataset
from airflow.decorators import task
from airflow.models import DagRun, Variable
from airflow.operators.bash import BashOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.external_task import ExternalTaskSensor
from airflow.utils.state import State

def dag(name, schedule=None):
    return DAG(name, start_date=datetime(2024, 1, 1), schedule=schedule, catchup=False,
               is_paused_upon_creation=False)
"""


def deployed(airflow, body):
    sim = airtime.Simulation(airflow, "2024-01-10 08:30", say=lambda _: None)
    head = (
        HEAD
        if airflow == "2.11"
        else HEAD.replace("DAG, Dataset", "DAG\nfrom airflow.sdk import Asset as Dataset")
    )
    sim.deploy(head + body, "dags.py")
    return sim


def sensor(airflow, arguments, kind="ExternalTaskSensor", before=""):
    call = f"{kind}(task_id='wait', external_dag_id='load', {arguments})"
    sim = deployed(airflow, f"{before}\nwith dag('report'):\n    {call}\n")
    if not sim.import_errors.empty:
        return sim.import_errors.message[0]
    sim.trigger("report", "2024-01-09 03:00")
    return next(sim.db.all_tasks())


def rows(sim):
    return [table.to_dict("records") for table in (sim.dag_runs, sim.task_instances)]


def played(airflow, path):
    scenario = tomllib.loads(path.read_text(encoding="utf-8"))
    sim = airtime.Simulation(airflow, scenario["now"], scenario.get("config"), say=lambda _: None)
    for step in scenario["steps"]:
        perform(sim, step)
    return sim


def test_leaving_out_fruitless_looks_changes_no_row(airflow, monkeypatch):
    def every_poke(installation):
        return [ti.next_poke for ti, _ in watches._watching(installation)]

    chosen = [path for path in SCENARIOS if f'"{airflow}"' in path.read_text(encoding="utf-8")]
    quick = [str(rows(played(airflow, path))) for path in chosen]
    monkeypatch.setattr(watches, "deadlines", every_poke)
    assert [str(rows(played(airflow, path))) for path in chosen] == quick


def test_undo_takes_back_a_wait(airflow):
    path = SCENARIOS[0].with_name("sensor-external-three-modes.toml")
    sim = played(airflow, path)
    steps, expected = tomllib.loads(path.read_text(encoding="utf-8"))["steps"], str(rows(sim))
    for back in range(1, len(steps)):
        sim.go_back_to(len(sim.steps) - back)
        for step in steps[-back:]:
            perform(sim, step)
        assert str(rows(sim)) == expected


@pytest.mark.parametrize(
    ("arguments", "dates"),
    [
        ("execution_delta=relativedelta(months=1)", ["2023-12-09 03:00"]),
        ("execution_date_fn=lambda date: date.replace(hour=2)", ["2024-01-09 02:00"]),
        ("execution_date_fn=lambda date, **_: date.subtract(days=1)", ["2024-01-08 03:00"]),
        ("execution_date_fn=lambda _, ds: [datetime.fromisoformat(ds)]", ["2024-01-09 00:00"]),
        ("allowed_states=[State.SUCCESS], failed_states=[State.FAILED]", ["2024-01-09 03:00"]),
    ],
)
def test_the_dates_that_a_sensor_seeks(airflow, arguments, dates):
    ti = sensor(airflow, arguments)
    assert [f"{date:%Y-%m-%d %H:%M}" for date in ti.sought.dates] == dates
    assert (ti.state, ti.assumption) == ("running", None)


@pytest.mark.parametrize(
    "arguments",
    [
        "execution_date_fn=lambda _: DagRun.find(dag_id='load')[-1].execution_date",
        "execution_date_fn=lambda _: datetime.now()",
        "execution_date_fn=lambda date: date - timedelta(hours=int(Variable.get('hours')))",
        "execution_date_fn=lambda date, ti: date - timedelta(hours=ti.xcom_pull())",
        "execution_date_fn=lambda _, **context: datetime.fromisoformat(str(context['conn']))",
        "execution_date_fn=lambda _, var: var['value'].day",
        "execution_date_fn=lambda _, var: var['json']",
        "execution_date_fn=lambda date, params: date - timedelta(hours=params['lag']), "
        "params={'lag': Variable.get('lag')}",
        "execution_date_fn=(lambda day: lambda _: datetime.fromisoformat(day))(Variable.get('a'))",
        "external_task_id='{{ var.value.task }}'",
        "external_task_id='{{ 1 if var.value.task else 2 }}'",
        "external_task_id='{{ params.task }}', params={'task': Variable.get('task')}",
        "external_task_id='{{ params.env == 1 }}', params={'env': Variable.get('env')}",
        "external_task_id='{{ dag_run }}'",
    ],
)
def test_a_date_or_a_task_that_only_airflow_knows_is_unknown(airflow, arguments):
    assert sensor(airflow, arguments).assumption


def test_a_date_function_that_raises_fails_the_try(airflow):
    ti = sensor(airflow, "execution_date_fn=lambda date: date.nope")
    assert ti.state == "failed"
    assert "execution_date_fn raised AttributeError" in str(ti.reason)


@pytest.mark.parametrize("parameters", ["_", "_, **context"])
@pytest.mark.parametrize("text", ["⟨today⟩", "Placeholder"])
def test_an_error_that_only_reads_like_a_placeholder_fails_the_try(airflow, parameters, text):
    ti = sensor(airflow, f"execution_date_fn=lambda {parameters}: {{}}[{text!r}]")
    assert (ti.state, ti.assumption) == ("failed", None)


@pytest.mark.parametrize(
    ("arguments", "task_id"),
    [
        (r"""external_task_id=r'{{ "\u27e8" }}a'""", "⟨a"),
        ("external_task_id='{{ params.a }}', params={'a': 'copy', 'b': Variable.get('b')}", "copy"),
    ],
)
def test_a_template_that_meets_no_placeholder_is_known(airflow, arguments, task_id):
    ti = sensor(airflow, arguments)
    assert (ti.sought.task_ids, ti.assumption) == ((task_id,), None)


@pytest.mark.parametrize("template", ["{{ name }}", "{{ 'load' | mine }}"])
def test_what_a_dags_own_macro_or_filter_hides_is_unknown(airflow, template):
    sim = deployed(
        airflow,
        "with DAG('d', schedule=None, is_paused_upon_creation=False,\n"
        "         user_defined_macros={'name': f'load_{Variable.get(\"env\")}'},\n"
        "         user_defined_filters={'mine': lambda text: text}):\n"
        f"    TriggerDagRunOperator(task_id='go', trigger_dag_id={template!r})",
    )
    for day in ("2024-01-08", "2024-01-09"):  # the second finds the template compiled
        sim.trigger("d", day)
    assert ["only the real system" in ti.assumption for ti in sim.db.all_tasks()] == [True, True]


def test_a_date_function_changes_nothing_outside(airflow, tmp_path):
    sensor(airflow, f"execution_date_fn=lambda d: open({str(tmp_path / 'x')!r}, 'w') and d")
    assert not list(tmp_path.iterdir())


def test_a_subclass_with_its_own_poke_is_not_taken_for_airflows(airflow):
    own = "class Mine(ExternalTaskSensor):\n    def poke(self, context): return True"
    ti = sensor(airflow, "", "Mine", own)
    assert (ti.sought, ti.assumption) == (None, "airtime does not run a sensor's code")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mode='deferred'", "sensor mode"),
        ("timeout='60'", "timeout is a number of seconds"),
        ("execution_delta=timedelta(1), execution_date_fn=lambda d: d", "not both"),
        ("failed_states=['skipped']", "no state"),
        ("failed_states=['success']", "only one"),
    ],
)
def test_a_sensor_that_airflow_turns_down_is_an_import_error(airflow, arguments, message):
    assert message in sensor(airflow, arguments)


def test_a_task_that_is_mapped_over_nothing_is_skipped(airflow):
    body = "with dag('d'):\n    task(lambda n: n, task_id='each').expand(n=[])"
    sim = deployed(airflow, body + " >> BashOperator(task_id='next', bash_command='x')")
    sim.trigger("d")
    assert list(sim.task_instances.state) == ["skipped", "skipped"]


def test_dags_that_trigger_each_other_are_refused_with_the_loop_named(airflow):
    sim = deployed(
        airflow,
        "for one, other in ('ab', 'ba'):\n    with dag(one):\n"
        "        TriggerDagRunOperator(task_id='go', trigger_dag_id=other)",
    )
    with pytest.raises(airtime.AirtimeError, match=r"without end: (a → b → a|b → a → b)\."):
        sim.trigger("a")
    assert sim.dag_runs.empty


def test_a_loop_that_takes_time_is_played_as_far_as_it_fits(airflow):
    sim = deployed(
        airflow,
        "with dag('a', [Dataset('x')]):\n"
        "    BashOperator(task_id='t', bash_command='x', outlets=[Dataset('x')])",
    )
    sim.update_asset("x")
    sim.run_until(sim.now + timedelta(hours=5))
    assert len(sim.dag_runs) == 301
    with pytest.raises(airtime.AirtimeError, match="without end: a → a"):
        sim.run_until("2025-01-01")


def test_bad_pools_and_assets_are_refused(airflow):
    sim = deployed(airflow, "with dag('a', [Dataset('s3://shop/sales')]): pass")
    with pytest.raises(airtime.Refused, match="s3://shop/sales"):
        sim.update_asset("s3://shop/sale")
    with pytest.raises(airtime.AirtimeError, match="slots"):
        sim.set_pool("database", 1.5)


def test_the_asset_decorator_makes_a_dag_that_updates_its_asset(airflow):
    sim = deployed(
        airflow,
        "from airflow.sdk import asset\n@asset(schedule=None)\ndef sales(): pass\n"
        "with dag('report', sales): pass",
    )
    if airflow == "2.11":
        assert "needs Airflow 3" in sim.import_errors.message[0]
        return
    sim.unpause("sales")
    sim.trigger("sales")
    sim.run_until("2024-01-10 09:00")
    assert list(sim.asset_events.source_task_id) == ["sales"]
    assert list(sim.dag_runs.run_type) == ["asset_triggered", "manual"]


@pytest.mark.parametrize("mode", ["poke", "reschedule"])
def test_an_endless_wait_outlasts_the_longest_simulation(airflow, mode):
    sim = airtime.Simulation(airflow, "1900-01-02", say=lambda _: None)
    sim.deploy(
        "from airflow import DAG\nfrom airflow.sensors.external_task import ExternalTaskSensor\n"
        "with DAG('d', schedule=None, is_paused_upon_creation=False):\n"
        "    ExternalTaskSensor(task_id='wait', external_dag_id='load', timeout=1e30,\n"
        f"                       poke_interval=1e30, mode={mode!r})"
    )
    sim.trigger("d")
    sim.run_until("2999-12-31")
    assert list(sim.dag_runs.state) == ["running"]
