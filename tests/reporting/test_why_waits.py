"""`why` follows a wait to its root."""

import re
import tomllib
from contextlib import suppress
from datetime import timedelta

import pytest
from conformance.check import perform
from helpers import CONFORMANCE, IMPORTS, rows

import airtime
from airtime.reporting.deltas import as_code

TOP = """\
from airflow.operators.latest_only import LatestOnlyOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.external_task import ExternalTaskSensor
from airflow.sensors.python import PythonSensor
from airflow.sensors.time_delta import TimeDeltaSensor
try:
    from airflow.sdk import Asset
except ImportError:
    from airflow.datasets import Dataset as Asset
A, B = Asset("file:///a"), Asset("file:///b")
"""
DAILY = 'schedule="0 3 * * *"'


def work(more="", name="load"):
    return f'BashOperator(task_id="{name}", bash_command="x", {more})'


def sensor(more="", dag_id="orders"):
    target = f'external_dag_id="{dag_id}", external_task_id="load"'
    return f'ExternalTaskSensor(task_id="wait", {target}, {more})'


def deployed(airflow, **dags):
    """Each DAG is its arguments and its tasks."""
    sim = airtime.Simulation(airflow, "2024-01-10 03:00", say=lambda _: None)
    for name, (arguments, tasks) in dags.items():
        catchup = "" if "catchup" in arguments else "catchup=False, "
        head = f'with DAG("{name}", start_date=datetime(2024, 1, 9, 1), {catchup}{arguments}):'
        sim.deploy(f"{IMPORTS}{TOP}{head}\n    {tasks}\n", f"{name}.py")
    return sim


def play(sim, until="2024-01-10 04:00", paused=()):
    for name in sim.db.dags:
        if name not in paused:
            sim.unpause(name)
    sim.run_until(until)
    return sim


def why_wait(sim):
    return str(sim.why("report", task_id="wait"))


@pytest.mark.parametrize("timeout", [600, 86400])
@pytest.mark.parametrize("mode", ['mode="poke"', 'mode="reschedule"', "deferrable=True"])
def test_the_delta_that_it_names_finds_the_run(airflow, mode, timeout):
    orders = ('schedule="0 2 * * *"', work())
    options = f"{mode}, timeout={timeout}"
    text = why_wait(play(deployed(airflow, orders=orders, report=(DAILY, sensor(options)))))
    day = "Tue 2024-01-09" if airflow == "2.11" else "Wed 2024-01-10"
    assert f"orders has no run dated {day} 03:00 UTC, and its schedule will never create" in text
    assert f"execution_delta=timedelta(hours=1) finds the run dated {day} 02:00 UTC." in text
    assert text.endswith("wait succeeded, here and in 3 later runs.")
    fixed = sensor(f"{options}, {re.search(r'execution_delta=.*?[)]', text)[0]}")
    sim = play(deployed(airflow, orders=orders, report=(DAILY, fixed)))
    assert why_wait(sim).endswith("wait ended as success.")


@pytest.mark.parametrize("minutes", [90, -90, 1500, -1440])
def test_a_delta_is_written_as_code(minutes):
    assert eval(as_code(timedelta(minutes=minutes))) == timedelta(minutes=minutes)


def test_a_delta_that_holds_only_on_some_days_says_so(airflow):
    orders = ('schedule="0 2 * * 1-5"', work())
    text = why_wait(play(deployed(airflow, orders=orders, report=(DAILY, sensor()))))
    assert "do not line up" in text
    assert "execution_delta=" not in text


@pytest.mark.parametrize(
    ("load", "report"),
    [
        ("0 2 * * *", "0 */6 * * *"),
        ("0 2 * * *", "0 0 * * *"),
        ("0 6 * * *", "0 3 * * *"),
        ("0 */12 * * *", "0 3 * * *"),
        ("0 2 * * *", "0 6 * * 3"),
        ("0 2 * * 3", "0 6 * * 3"),
    ],
)
def test_a_delta_is_offered_only_if_the_edited_file_then_works(airflow, load, report):
    def played(options, until):
        dags = {"orders": (load, work()), "report": (report, sensor(f"timeout=3600, {options}"))}
        files = {name: (f'schedule="{cron}"', tasks) for name, (cron, tasks) in dags.items()}
        return play(deployed(airflow, **files), until)

    sim = played("", "2024-01-24 12:00")
    before = rows(sim), sim.log.to_csv(), sim.steps
    delta = re.search(r"execution_delta=.*?[)]", why_wait(sim))
    assert (rows(sim), sim.log.to_csv(), sim.steps) == before
    assert bool(delta) == (report != "0 */6 * * *")
    if delta:
        states = played(delta[0], "2024-02-24 12:00").rows("dag_runs", "dag_id", "state")
        assert [state for name, state in states if name == "report"][-3:] == ["success"] * 3


def test_a_delta_whose_run_comes_after_the_timeout_is_not_offered(airflow):
    orders = ('schedule="0 2 * * *"', work())
    sim = deployed(airflow, orders=orders, report=(DAILY, sensor("timeout=600")))
    sim.behave("orders", "load", takes=timedelta(hours=3))
    text = why_wait(play(sim, "2024-01-10 12:00"))
    assert "execution_delta=" not in text
    assert text.endswith("failed: it found nothing before its timeout of 10 minutes.")


def test_clearing_is_offered_only_if_it_helps(airflow):
    sim = deployed(airflow, orders=(DAILY, work()), report=(DAILY, sensor("timeout=600")))
    sim.behave("orders", "load", takes=timedelta(minutes=30))
    assert "Clear wait to make it poke again." in why_wait(play(sim))
    sim.pause("report")
    assert "Clear wait" not in why_wait(sim)
    assert why_wait(sim).endswith("wait waits, because its run is queued.")


@pytest.mark.parametrize("fails", [0, 9])
def test_another_backfill_is_offered_only_if_it_helps(fails):
    sim = deployed("2.11", report=(DAILY, work()))
    sim.backfill("report", "2024-01-09 03:00", "2024-01-09 03:00")
    sim.run_until("2024-01-10 04:00")
    sim.clear("report", 0)
    sim.behave("report", "load", fails=fails)
    text = str(sim.why(run=0))
    assert "ignores backfill runs" in text
    assert ("Run the backfill again" in text) == (not fails)


@pytest.mark.parametrize("catchup", [True, False])
@pytest.mark.parametrize("is_freed", [True, False])
@pytest.mark.parametrize("at", ["2024-01-11 03:00", "2024-01-13 03:00"])
def test_max_active_runs_is_followed_to_what_holds_the_active_run(airflow, catchup, is_freed, at):
    limited = (f"{DAILY}, max_active_runs=1, catchup={catchup}", sensor())
    sim = deployed(airflow, orders=(f"{DAILY}, catchup=True", work('pool="few"')), report=limited)
    play(sim, "2024-01-13 12:00")
    if is_freed:
        sim.set_pool("few", 1)
        sim.run_until("2024-01-13 13:00")
    text = str(sim.why("report", at=at))
    assert re.search(r"max_active_runs(?s:.*)load waits, because there is no pool called few", text)
    assert ("This was the situation at" in text) == is_freed


def test_a_run_that_is_still_to_come_is_not_never(airflow):
    ahead = sensor("execution_delta=timedelta(days=-2), timeout=7200")
    text = why_wait(play(deployed(airflow, orders=(DAILY, work()), report=(DAILY, ahead))))
    assert "It is due at Fri 2024-01-12 03:00 UTC.\nThat is after the timeout of wait." in text
    assert "never" not in text


def test_a_date_that_depends_on_the_clock_or_a_trigger_is_unknown(airflow):
    ahead = (DAILY, sensor("execution_delta=timedelta(days=-9)"))
    drifting = deployed(airflow, orders=("schedule=timedelta(days=1)", work()), report=ahead)
    start = (DAILY, 'TriggerDagRunOperator(task_id="go", trigger_dag_id="orders")')
    triggered = deployed(airflow, orders=("schedule=None", work()), report=ahead, start=start)
    for text in map(why_wait, map(play, (drifting, triggered))):
        assert "is unknown" in text
        assert "never" not in text


def test_a_wait_is_followed_into_the_other_dag(airflow):
    sim = deployed(airflow, orders=(DAILY, work('pool="few"')), report=(DAILY, sensor()))
    text = why_wait(play(sim))
    assert re.search(r"In orders, in \S+: load waits, because there is no pool called few", text)
    assert "deadlock" not in text


def test_a_paused_dag_is_the_root(airflow):
    sim = deployed(airflow, orders=(DAILY, work()), report=(DAILY, sensor()))
    assert why_wait(play(sim, paused=["orders"])).endswith("because the DAG is paused.")


def test_dags_that_wait_for_each_other_are_a_deadlock(airflow):
    orders = (DAILY, f"{sensor(dag_id='report')} >> {work()}")
    sim = deployed(airflow, orders=orders, report=(DAILY, f"{sensor()} >> {work()}"))
    assert (
        "This is a deadlock: report.wait waits for orders.load, which waits for orders.wait, "
        "which waits for report.load, which waits for report.wait."
    ) in why_wait(play(sim))


@pytest.mark.parametrize("slots", [1, 2])
def test_a_full_pool_is_a_deadlock_only_if_no_holder_can_end(airflow, slots):
    holders = sensor('pool="p", priority_weight=9') + "; " + work('pool="p"', "slow")
    sim = deployed(airflow, orders=(DAILY, work('pool="p"')), report=(DAILY, holders))
    sim.set_pool("p", slots)
    sim.behave("report", "slow", takes=timedelta(hours=9))
    play(sim, paused=["orders"]).unpause("orders")
    text = str(sim.why("orders", task_id="load"))
    assert "The slots of p are held by report.wait" in text
    assert ("This is a deadlock" in text) == (slots == 1)
    sim.run_until("2024-01-10 13:00")
    assert ("ended as success" in str(sim.why("orders", task_id="load"))) == (slots == 2)


def test_a_time_sensor_names_its_moment(airflow):
    wait = 'TimeDeltaSensor(task_id="wait", delta=timedelta(hours=2))'
    text = why_wait(play(deployed(airflow, report=(DAILY, wait))))
    assert "wait waits for the clock to reach Wed 2024-01-10 05:00 UTC." in text


def test_a_trigger_that_waits_is_followed_to_its_run(airflow):
    go = 'TriggerDagRunOperator(task_id="wait", trigger_dag_id="orders", wait_for_completion=True)'
    sim = deployed(airflow, orders=("schedule=None", work()), report=(DAILY, go))
    text = why_wait(play(sim, paused=["orders"]))
    assert "is queued and cannot continue, because the DAG is paused" in text
    sim.unpause("orders")
    text = str(sim.why("orders", at=sim.now))
    assert "was triggered by report.wait" in text
    assert "by hand" not in text


def with_assets(airflow, first=""):
    return deployed(
        airflow,
        orders=(DAILY, first + work("outlets=[A]")),
        stock=('schedule="0 3 * * *"', work("outlets=[B]")),
        report=("schedule=[A, B]", work()),
    )


def test_an_asset_dag_says_which_update_is_missing_and_why(airflow):
    sim = play(with_assets(airflow), paused=["stock"])
    text = str(sim.why("report"))
    assert "file:///a was updated at Wed 2024-01-10 03:01 UTC, and that is queued" in text
    assert "report waits for an update of file:///b." in text
    assert "stock gets no new runs, because the DAG is paused." in text
    sim.unpause("stock")
    answer = sim.why("report", at="2024-01-10 04:01")
    assert len(answer.runs) == 1
    assert "was started by its assets" in answer.sentences[1]
    assert "not due until" not in str(answer)


def test_a_paused_consumer_misses_its_updates(airflow):
    sim = play(with_assets(airflow), paused=["report"])
    sim.unpause("report")
    assert "started nothing, because report was paused then" in str(sim.why("report"))


def test_an_assumption_in_another_dag_makes_the_answer_unknown(airflow):
    gate = 'PythonSensor(task_id="gate", python_callable=bool) >> '
    sim = play(deployed(airflow, orders=(DAILY, gate + work()), report=(DAILY, sensor())))
    assert "unknown: it depends on orders.gate" in sim.why("report", run=-1).sentences[0]
    sim = play(with_assets(airflow, gate))
    assert "unknown: it depends on orders.gate" in sim.why("report", run=-1).sentences[0]
    assert "unknown: it depends on orders.gate" in str(sim.why("report"))


def test_a_skip_is_followed_to_the_task_that_chose(airflow):
    tasks = f'LatestOnlyOperator(task_id="latest") >> {work()} >> {work(name="mail")}'
    sim = deployed(airflow, report=(f"{DAILY}, catchup=True", tasks))
    sim.run_until("2024-01-13 01:00")
    text = str(play(sim, "2024-01-13 02:00").why(run=0, task_id="mail"))
    assert text.endswith("this run was not the latest one at the time when it ran.")
    assert "unknown" not in text


def test_explain_is_not_held_up_by_a_sensor_or_a_pool(airflow):
    sim = deployed(airflow, report=(f"{DAILY}, max_active_runs=1", sensor('pool="few"')))
    report = airtime.explain(sim.files["report.py"], airflow, sim.now)
    assert len(report.data()["dags"][0]["next_runs"]) == 5
    assert "No sensor has to wait, and every pool exists and has free slots." in str(report)


def answers(sim):
    for dag_id, row in sim.db.dags.items():
        yield sim.why(dag_id)
        for run in list(row.runs.values())[-3:]:
            yield sim.why(dag_id, at=run.created_at)
            yield sim.why(dag_id, run=run.run_id)
            yield from (sim.why(dag_id, run=run.run_id, task_id=name) for name in run.tasks)


@pytest.mark.parametrize("file", sorted(CONFORMANCE.glob("waiting/*.toml")), ids=lambda f: f.stem)
def test_every_recorded_wait_has_an_answer(file):
    scenario = tomllib.loads(file.read_text(encoding="utf-8"))
    for version in scenario["airflow"]:
        sim = airtime.Simulation(version, scenario["now"], scenario.get("config"))
        for step in scenario["steps"]:
            with suppress(airtime.Refused):
                perform(sim, step)
            for text in map(str, answers(sim)):
                assert not re.search(
                    r"lost track|9999|\bNone\b|dated (.*) is not due until \1", text
                )
