"""The repairs of lesson 12."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common import words
from airtime.common.times import DAY, SECOND
from airtime.course import shop
from airtime.course.repairs import sensors
from airtime.course.repairs.sensors import JANUARY, VERSIONS
from airtime.course.shop import HOUR, MINUTE, dag
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free, Scene
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("12_stuck_tasks")
POOL = "warehouse"
SALES = """
    fetch = BashOperator(task_id="fetch", bash_command="fetch")
    fetch >> BashOperator(task_id="load", bash_command="load", pool="warehouse")
"""


def _reports(start: datetime, branches: list[str], hours: int, *options: str) -> DagFile:
    arguments = [
        'task_id=f"wait_{branch}"',
        'external_dag_id="sales"',
        'external_task_id="load"',
        f"timeout=timedelta(hours={hours})",
        'pool="warehouse"',
        *options,
    ]
    lines = [
        f"for branch in {branches}:".replace("'", '"'),
        "    wait = ExternalTaskSensor(",
        *(f"        {argument}," for argument in arguments),
        "    )",
        "    wait >> BashOperator(",
        '        task_id=f"send_{branch}", bash_command=f"send {branch}", pool="warehouse"',
        "    )",
    ]
    return sensors.with_sensor_import(
        dag("report", start, "@daily", "\n".join(lines), catchup=False)
    )


def _misspelt(file: DagFile) -> DagFile:
    return file.replace('{branch}", pool="warehouse"', '{branch}", pool="wharehouse"')


@repair(
    LESSON,
    brief="The pool warehouse has two slots. The DAG sales, which is in another file, starts at "
    "midnight. Its task load needs one of those slots, and it can end as late as 05:45. "
    "Both reports must be sent within ten minutes after load succeeds, and never without "
    "it. Each send must run in that pool, and no sensor may hold a slot of any pool while "
    "it waits. The file must work on Airflow 2.11 and 3.3.",
    starter=_misspelt(_reports(JANUARY, ["north", "south"], 6)),
    solution=_reports(JANUARY, ["north", "south"], 6, 'mode="reschedule"'),
    hints=[
        "Which sensor modes give the slot back between two pokes?",
        "If a task stays scheduled although the pool is free, check how the name of its pool is "
        "spelled.",
    ],
    now="2024-01-09 23:00",
    airflow=VERSIONS,
    picture=lambda sim: sim.slots(POOL),
    free=Free(
        dag_ids=True,
        task_ids=True,
        retries=True,
        catchup=True,
        hour=True,
        manual_runs=True,
        failures=True,
        before="2024-01-10",
        late=10 * MINUTE,
    ),
)
def room_for_the_load(sim: Simulation, file: DagFile) -> Iterator[Scene]:
    sim.set_pool(POOL, 2)
    sim.deploy(file)
    sim.deploy(dag("sales", JANUARY, "@daily", SALES, catchup=False), "the_shops_sales.py")
    shop.switch_on(sim, "2024-01-09 23:59:59")
    sim.behave("sales", "fetch", takes=SECOND)
    # A load that ends just after the first poke makes a sensor wait for a whole poke_interval.
    for ends in (HOUR + MINUTE, 2 * SECOND, 5 * HOUR + 45 * MINUTE):
        yield Scene(f"When load succeeds at {words.clock(sim.now + SECOND + ends)}")
        sim.behave("sales", "load", takes=ends - SECOND)
        sim.run_until(sim.now + DAY)
    sim.behave("sales", "fetch")
    sim.behave("sales", "load")
