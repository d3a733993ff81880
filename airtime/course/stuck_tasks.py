"""The questions of lesson 12."""

from datetime import datetime

from airtime.common.times import SECOND, whole
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.sensors import in_one_file, runs_of
from airtime.course.shop import HOUR, dag, deployed
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.states import State
from airtime.simulation.door import Simulation

LESSON = Lesson("12_stuck_tasks")
POOL = "shop_db"
PHOTOS = """
    for number in range(20):
        BashOperator(task_id=f"resize_{number}", bash_command="resize", pool="shop_db")
"""
PRICES = """
    fetch = BashOperator(task_id="fetch", bash_command="fetch")
    fetch >> BashOperator(task_id="save", bash_command="save", pool="shop_db")
"""
SENSORS = """
    for name, hours in [("shelf", {shelf}), ("web", {web})]:
        ExternalTaskSensor(
            task_id=name,
            external_dag_id="prices",
            external_task_id="save",
            timeout=timedelta(hours=hours),
            pool="shop_db",
        )
"""


def _with_pool(now: datetime, file: DagFile, slots: int, **config: object) -> Simulation:
    sim = deployed("3.3", now, file, **config)
    sim.set_pool(POOL, slots)
    return sim


def _running(sim: Simulation) -> int:
    return sum(ti.state is State.RUNNING for ti in sim.db.all_tasks())


@question(
    LESSON,
    [
        "There are three limits here: the pool, parallelism and max_active_tasks.",
        "A task starts only if every limit has room for it. Which limit is reached first?",
    ],
)
def a_bigger_pool(dice: Dice) -> Variant:
    day, slots = dice.day(), dice.between(12, 18)
    workers, tasks = dice.shuffled([dice.between(4, 7), dice.between(8, 11)])
    file, unlimited = (
        dag("photos", day, "@daily", PHOTOS, max_active_tasks=limit) for limit in (tasks, 99)
    )
    sim, only_the_pool = (
        shop.switch_on(
            _with_pool(day, dag_file, slots, **{"core.parallelism": limit}), day + 30 * SECOND
        )
        for dag_file, limit in ((file, workers), (unlimited, 99))
    )
    return Variant(
        f"On Airflow 3.3, parallelism is set to {workers}. This DAG was slow, so someone has "
        f"raised the pool {POOL} from 3 slots to {slots}. One run starts, and nothing else is "
        "running. How many of its 20 tasks run at once?",
        file,
        _running(sim),
        {"more_slots_always_help": _running(only_the_pool)},
        f"A task starts only when every limit has room for it. The pool allows {slots} tasks, "
        f"parallelism allows {workers}, and max_active_tasks allows {tasks}. The smallest of "
        "these decides, so the other slots of the pool stay empty.",
        sim.slots(POOL),
        typed=True,
    )


def _save_starts(sim: Simulation) -> datetime:
    start = runs_of(sim, "prices")[0].tasks["save"].start_date
    assert start
    return whole(start)


@question(
    LESSON,
    [
        "Which tasks take the slots while fetch is running?",
        "A poking sensor is a running task. When does the first of them end?",
    ],
)
def sensors_in_the_pool(dice: Dice) -> Variant:
    day, hour = dice.day(), dice.between(7, 11)
    short, long = dice.between(2, 4), dice.between(7, 9)
    due, cron = day + hour * HOUR, f"0 {hour} * * *"

    def both(shelf: int, web: int) -> DagFile:
        sensors = SENSORS.format(shelf=shelf, web=web)
        return in_one_file(dag("prices", day, cron, PRICES), dag("labels", day, cron, sensors))

    file = both(*dice.shuffled([short, long]))
    rescheduling = file.replace("task_id=name,", 'task_id=name, mode="reschedule",')
    sim, free, last = (
        shop.switch_on(_with_pool(day, dag_file, 2), due + (long + 1) * HOUR)
        for dag_file in (file, rescheduling, both(long, long))
    )
    return Variant(
        f"On Airflow 3.3, the pool {POOL} has 2 slots. Both DAGs start a run at {stamp(due)}, and "
        "fetch takes one minute. When does save start?",
        file,
        _save_starts(sim),
        {"waiting_sensor_is_free": _save_starts(free), "waits_for_every_slot": _save_starts(last)},
        "By default, a sensor holds its slot for the whole wait. The two sensors take both slots "
        "while fetch runs, and then wait for save, which needs a slot too. It gets one when the "
        f"first sensor times out, after {short} hours.",
        sim.slots(POOL, start=due),
        typed=True,
    )


@question(
    LESSON,
    [
        "Nothing fails. Does save ever get a slot, and does its run ever end?",
        "A run that has not ended counts against max_active_runs.",
    ],
)
def misspelt_pool(dice: Dice) -> Variant:
    day, limit, hours = dice.day(), dice.pick([2, 3, 5]), dice.between(6, 9)
    file = dag("prices", day, "@hourly", PRICES, max_active_runs=limit)
    sim, failing = deployed("3.3", day, file), _with_pool(day, file, 2)
    failing.behave("prices", "save", fails=1)

    def fetches(played: Simulation) -> int:
        shop.switch_on(played, day + hours * HOUR + HOUR / 2)
        return sum(run.tasks["fetch"].state is State.SUCCESS for run in shop.runs(played))

    return Variant(
        "This file works on your test server. You copy it to a new Airflow 3.3, whose only pool "
        f"is default_pool, and unpause it at {stamp(day)}. How many times has fetch run by "
        f"{hours:02}:30?",
        file,
        fetches(sim),
        {"missing_pool_is_an_error": fetches(failing)},
        f"Copying the file does not create the pool {POOL}. Nothing fails, and fetch runs, because "
        "it uses default_pool. But save never gets a slot, so it stays scheduled and its run never "
        f"ends. After {limit} such runs, the DAG has reached max_active_runs, and no more start.",
        sim.grid(),
        typed=True,
    )
