"""The repairs of lesson 12."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common import words
from airtime.common.times import DAY, SECOND
from airtime.course import facts, shop
from airtime.course.repairs import sensors
from airtime.course.repairs.sensors import JANUARY, VERSIONS
from airtime.course.shop import HOUR, MINUTE, dag
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.states import State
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


def _pools_used(sim: Simulation) -> str:
    pools = {ti.task.pool for ti in sim.db.all_tasks() if facts.calls("send", ti.rendered)}
    return f"every send in the pool {words.listing(sorted(pools), 'or')}"


@repair(
    LESSON,
    brief="The pool warehouse has two slots. The DAG sales, which is in another file, starts at "
    "midnight. Its task load needs one of those slots, and can end as late as 05:45. Both reports "
    "are to be sent within ten minutes of its success, and never without it. Each send must run in "
    "that pool, and no sensor may hold a slot of any pool while it waits. It must work on Airflow "
    "2.11 and 3.3.",
    starter=_misspelt(_reports(JANUARY, ["north", "south"], 6)),
    solution=_reports(JANUARY, ["north", "south"], 6, 'mode="reschedule"'),
    hints=[
        "Which modes give the slot back between two pokes?",
        "If a task stays scheduled beside an idle pool, read the name of its pool.",
    ],
    now="2024-01-09 23:00",
    airflow=VERSIONS,
    picture=lambda sim: sim.slots(POOL),
    later=sensors.on_ordinary_days,
)
def room_for_the_load(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.set_pool(POOL, 2)
    sim.deploy(file)
    sim.deploy(dag("sales", JANUARY, "@daily", SALES, catchup=False), "the_shops_sales.py")
    midnight = sim.now + HOUR
    shop.switch_on(sim, midnight - SECOND)
    yield sensors.flood(sim)
    for ends, fails in ((HOUR + MINUTE, 0), (5 * HOUR + 45 * MINUTE, 0), (HOUR, 1)):
        sim.behave("sales", "load", takes=ends - MINUTE, fails=fails)
        case = f"when load is to {'fail' if fails else 'succeed'} at {words.clock(midnight + ends)}"
        sim.run_until(midnight + ends - SECOND)
        holding = sum(
            ti.state is State.RUNNING and ti.run.owner.dag_id != "sales"
            for ti in sim.db.all_tasks()
        )
        yield f"{case}, {words.count(holding, 'task')} of report holding a slot before then"
        yield f"{case}, {sensors.sent_today(sim)}"
        sim.run_until(midnight + ends + 10 * MINUTE)
        yield f"{case}, {sensors.sent_today(sim)}"
        yield _pools_used(sim)
        midnight += DAY
        sim.run_until(midnight - SECOND)
        yield f"{case}, {sensors.sent_today(sim)}"
