"""The exercises of lesson 12."""

from datetime import datetime

from airtime.common.times import SECOND, whole
from airtime.common.words import stamp
from airtime.course import sensors, shop
from airtime.course.sensors import runs_of
from airtime.course.shop import HOUR, dag, deployed
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.states import State
from airtime.simulation.door import Simulation

LESSON = Lesson("12_stuck_tasks")
POOL = "warehouse"
EXPORTS = """
    for number in range(20):
        BashOperator(task_id=f"export_{number}", bash_command="export", pool="warehouse")
"""
SALES = """
    fetch = BashOperator(task_id="fetch", bash_command="fetch")
    fetch >> BashOperator(task_id="load", bash_command="load", pool="warehouse")
"""


def _with_pool(
    airflow: str, now: datetime, file: DagFile, slots: int, **config: object
) -> Simulation:
    sim = deployed(airflow, now, file, **config)
    sim.set_pool(POOL, slots)
    return sim


def _running(sim: Simulation) -> int:
    return sum(ti.state is State.RUNNING for ti in sim.db.all_tasks())


@question(
    LESSON,
    ["A task starts only if every limit has room for it.", "Which limit is reached first?"],
)
def a_bigger_pool(dice: Dice) -> Variant:
    day, slots = dice.day(), dice.between(12, 18)
    workers, tasks = dice.shuffled([dice.between(4, 7), dice.between(8, 11)])
    file, unlimited = (
        dag("exports", day, "@daily", EXPORTS, max_active_tasks=limit) for limit in (tasks, 99)
    )
    sim, only_the_pool = (
        shop.switch_on(
            _with_pool("3.3", day, dag_file, slots, **{"core.parallelism": limit}),
            day + 30 * SECOND,
        )
        for dag_file, limit in ((file, workers), (unlimited, 99))
    )
    return Variant(
        f"This Airflow 3.3 has parallelism = {workers}. The exports were slow, so the pool "
        f"warehouse has been raised from 3 slots to {slots}. One run starts, and nothing else is "
        "running. How many of its 20 tasks run at once?",
        file,
        _running(sim),
        {"more_slots_always_help": _running(only_the_pool)},
        f"The tightest limit decides, and that is now "
        f"{'parallelism' if workers < tasks else 'max_active_tasks'}.",
        sim.slots(POOL),
        typed=True,
    )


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


def _load_starts(sim: Simulation) -> datetime:
    start = runs_of(sim, "sales")[0].tasks["load"].start_date
    assert start
    return whole(start)


@question(
    LESSON,
    ["Which tasks are ready at midnight, while fetch runs?", "What state is a poking sensor in?"],
)
def sensors_in_the_pool(dice: Dice) -> Variant:
    day, slots, hours = dice.day(), dice.between(2, 4), dice.between(2, 9)
    branches = ["north", "south", "east", "west"][:slots]
    file, resting = (
        sensors.in_one_file(
            dag("sales", day, "@daily", SALES), _reports(day, branches, hours, *options)
        )
        for options in ([], ['mode="reschedule"'])
    )
    sim, free = (
        shop.switch_on(_with_pool("3.3", day, dag_file, slots), day + (hours + 1) * HOUR)
        for dag_file in (file, resting)
    )
    return Variant(
        f"On Airflow 3.3, the pool warehouse has {slots} slots. Both DAGs start a run at "
        f"{stamp(day)}, and fetch takes one minute. When does load start?",
        file,
        _load_starts(sim),
        {"waiting_sensor_is_free": _load_starts(free)},
        "The sensors hold every slot while they wait for load, which needs one. It gets one only "
        "when they time out.",
        sim.slots(POOL),
        typed=True,
    )


@question(
    LESSON,
    ["Pools are in the database. Does reading a file look there?", "Can the task get a slot?"],
)
def misspelt_pool(dice: Dice) -> Variant:
    day, hours = dice.day(), dice.between(2, 9)
    name = dice.pick(["wharehouse", "warehose", "ware_house"])
    file = dag("sales", day, "@daily", SALES.replace(POOL, name))
    sim, failing = (_with_pool("3.3", day, file, 2) for _ in range(2))
    failing.set_pool(name, 2)
    failing.behave("sales", "load", fails=1)
    right, mistaken = (
        str(shop.runs(shop.switch_on(played, day + hours * HOUR))[0].tasks["load"].state)
        for played in (sim, failing)
    )
    return Variant(
        "This Airflow 3.3 has two pools, default_pool and warehouse, and both are idle. Which "
        f"state is load in, {hours} hours after the first run of sales was due?",
        file,
        right,
        {"missing_pool_is_an_error": mistaken},
        f"There is no pool called {name}, so load never gets a slot. Nothing fails.",
        sim.gantt(),
        typed=True,
    )
