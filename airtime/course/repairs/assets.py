"""The repairs of lesson 13."""

from collections.abc import Iterator

from airtime.common.times import DAY
from airtime.course import shop
from airtime.course.shop import HOUR, MINUTE
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free, Scene
from airtime.judge.play import update_asset
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("13_assets")
PRICES = "s3://shop/prices"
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


@repair(
    LESSON,
    brief="On Airflow 3.3, report must run once each time that load has succeeded, and once each "
    "time that the supplier updates s3://shop/prices. It must not run at any other time. "
    "Its command must be build and the day of that update, such as “build 2024-01-11”, even "
    "if the run is cleared later. Keep the ids of the DAGs and tasks, and the schedule of "
    "orders. You may add tasks.",
    starter=STALE,
    solution=STALE.replace(", outlets=[orders]", "")
    .replace('"load")', '"load", outlets=[orders])')
    .replace("[orders, prices]", "orders | prices")
    .replace("{{ ds }}", "{{ dag_run.run_after | ds }}"),
    hints=[
        "There are three mistakes. First, which task's success means that the orders are ready?",
        "A list waits for all of its assets, and a | b waits for either one. Python's `a or b` "
        "is just a.",
        "A run that an asset starts has no ds, but it has dag_run.run_after.",
    ],
    now="2024-01-10 12:00",
    picture=lambda sim: sim.grid("report"),
    free=Free(retries=True, python=True, new_tasks=True, catchup=True, before="2024-01-11"),
)
def always_a_fresh_report(sim: Simulation, file: DagFile) -> Iterator[Scene]:
    sim.deploy(file)
    sim.behave("orders", "load", takes=30 * MINUTE)
    yield Scene("When load succeeds")
    shop.switch_on(sim, "2024-01-11 07:00")
    for ordinal in ("first", "second"):
        yield Scene(f"When the prices are updated for the {ordinal} time in a day")
        update_asset(sim, PRICES)
        sim.run_until(sim.now + 4 * HOUR)
    yield Scene("When load succeeds")
    sim.run_until(sim.now + DAY)
