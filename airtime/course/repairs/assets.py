"""The repairs of lesson 13."""

from collections.abc import Iterator

from airtime.common import words
from airtime.common.words import stamp
from airtime.course import facts, shop
from airtime.course.shop import MINUTE, runs
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.rows import Run
from airtime.model.states import State
from airtime.simulation.door import Simulation

LESSON = Lesson("13_assets")
ORDERS, PRICES = "s3://shop/orders", "s3://shop/prices"


def _reports(sim: Simulation) -> list[Run]:
    return [run for run in runs(sim) if run.owner.dag_id == "report"]


STALE = DagFile("""\
from datetime import datetime
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset

orders = Asset("s3://shop/orders")
prices = Asset("s3://shop/prices")

with DAG("orders", start_date=datetime(2024, 1, 1), schedule="0 2 * * *"):
    fetch = BashOperator(task_id="fetch", bash_command="fetch", outlets=[orders])
    load = BashOperator(task_id="load", bash_command="load")
    fetch >> load

with DAG("report", start_date=datetime(2024, 1, 1), schedule=[orders, prices]):
    BashOperator(task_id="build", bash_command="build {{ ds }}")
""")


def _builds(sim: Simulation, wait: int, case: str) -> str:
    """What report does in the next `wait` minutes."""
    since = sim.now
    sim.run_until(since + wait * MINUTE)
    calls = [
        f"“{call}”"
        for run in _reports(sim)
        for task in run.tasks.values()
        if task.state is State.SUCCESS and task.end_date and task.end_date > since
        for call in facts.calls("build", task.rendered)
    ]
    return f"{case}, report runs {words.listing(calls) if calls else 'nothing'}"


def _other_nights(sim: Simulation) -> Iterator[str]:
    for name in ("load", "fetch"):
        sim.behave("orders", name, fails=1000)
        yield _builds(sim, 24 * 60, f"on a day when {name} fails")
        sim.behave("orders", name)
    since = sim.now
    sim.run_until(since + facts.LONG)
    for run in facts.due(sim, since):
        for name, task in run.tasks.items():
            if name == "load" and task.state is State.SUCCESS:
                yield f"a load in the run due at {stamp(run.run_after)}"
        yield from (f"the command “{call}”" for call in facts.calls_in(run, "build"))


@repair(
    LESSON,
    brief="On Airflow 3.3, report is to run once each time that load has succeeded, and once each "
    "time that the supplier updates s3://shop/prices, and at no other time. Its command is build "
    "and the day of that update, as in “build 2024-01-11”. Keep the ids of the DAGs and tasks, "
    "and the schedule of orders.",
    starter=STALE,
    solution=STALE.replace(", outlets=[orders]", "")
    .replace('"load")', '"load", outlets=[orders])')
    .replace("[orders, prices]", "orders | prices")
    .replace("{{ ds }}", "{{ dag_run.run_after | ds }}"),
    hints=[
        "There are three faults. Which task's success means that the orders are there?",
        "A list waits for all its assets.",
        "Such a run has no ds, but it has dag_run.run_after.",
    ],
    now="2024-01-10 12:00",
    picture=lambda sim: sim.grid("report"),
    later=_other_nights,
)
def always_a_fresh_report(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    sim.behave("orders", "load", takes=30 * MINUTE)
    shop.switch_on(sim)
    yield _builds(sim, 13 * 60 + 29, "until load has ended on 11 January")
    yield _builds(sim, 30, "once load has succeeded")
    for ordinal in ("first", "second"):
        yield _builds(sim, 4 * 60, "while nothing is updated")
        sim.update_asset(PRICES)
        yield _builds(sim, 30, f"after the day's {ordinal} update of prices")
    yield _builds(sim, 24 * 60, "in the next 24 hours, with one load")
