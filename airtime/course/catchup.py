"""The exercises of lesson 02."""

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, MINUTE, dag, deployed, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson

LESSON = Lesson("02_catchup")


@question(LESSON, ["catchup=False is about the older runs.", "Which interval was the last to end?"])
def catchup_off(dice: Dice) -> Variant:
    day, late = dice.day(), dice.between(3, 5)
    file, on = (
        dag("sales", day, "@daily", catchup=False),
        day + late * DAY + dice.between(8, 16) * HOUR,
    )
    sim, with_catchup = (
        played("2.11", dag_file, on) for dag_file in (file, file.replace("False", "True"))
    )
    return Variant(
        f"This DAG is unpaused at {stamp(on)}, on Airflow 2.11. Which logical dates get a "
        "run at once?",
        file,
        shop.days(sim),
        {
            "catchup_off_runs_nothing": set(),
            "always_catches_up": shop.days(with_catchup),
            "runs_on_its_date": {on.date()},
        },
        "Airflow jumps to the latest interval that has ended, and runs it.",
        sim.timeline(),
        among=shop.week(day, late + 1),
    )


@question(
    LESSON,
    ["max_active_runs counts the runs that are going at one time.", "What happens when one ends?"],
)
def tamed_flood(dice: Dice) -> Variant:
    day, limit = dice.day(), dice.between(2, 3)
    file = dag("sales", day, "@daily", catchup=True, max_active_runs=limit)
    on = day + DAY * dice.between(6, 11) + 9 * HOUR
    sim = played("2.11", file, on)
    return Variant(
        f"This DAG is unpaused at {stamp(on)}, on Airflow 2.11. A run takes a minute. How many "
        "runs has it had an hour later?",
        file,
        len(runs(sim)),
        {
            "limit_drops_runs": limit,
            "runs_on_its_date": len(runs(sim)) + 1,
            "nothing_before_unpause": 0,
        },
        f"Every interval that has ended gets its run, {limit} at a time.",
        sim.timeline(),
        typed=True,
    )


@question(LESSON, ["Airflow reads the file about twice a minute.", "What is start_date each time?"])
def moving_start(dice: Dice) -> Variant:
    on, wait = dice.day() + dice.between(8, 16) * HOUR, dice.between(3, 6)
    file = dag("sales", "datetime.now()", "@daily")
    sim, fixed = (
        played("2.11", dag_file, on, on + wait * DAY)
        for dag_file in (file, dag("sales", on, "@daily"))
    )
    return Variant(
        f"This DAG is deployed and unpaused at {stamp(on)}, on Airflow 2.11. How many runs has it "
        f"had {wait} days later?",
        file,
        len(runs(sim)),
        {"moving_start_is_harmless": len(runs(fixed))},
        "Each time that the file is read, start_date is the present, so the first interval is "
        "always still to come.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    ["Who gets the values in default_args?", "What is catchup when the DAG does not set it?"],
)
def misplaced_catchup(dice: Dice) -> Variant:
    day = dice.day()
    file = dag("sales", day, "@daily", default_args='{"retries": 2, "catchup": False}')
    on = day + DAY * dice.between(4, 9) + 9 * HOUR
    sim, meant = (
        played("2.11", dag_file, on)
        for dag_file in (file, dag("sales", day, "@daily", catchup=False))
    )
    return Variant(
        f"This DAG is unpaused at {stamp(on)}, on Airflow 2.11. How many runs start?",
        file,
        len(runs(sim)),
        {"default_args_take_all": len(runs(meant)), "catchup_off_runs_nothing": 0},
        "The DAG never sees that catchup, so it has Airflow 2's default, which is True.",
        sim.timeline(),
    )


@question(
    LESSON,
    [
        "A worker runs a task. The scheduler starts the next one.",
        "Which of the two heeds the pause?",
    ],
)
def pause_mid_run(dice: Dice) -> Variant:
    day, takes = dice.day(), dice.pick([20, 30, 40])
    file = dag("sales", day - DAY, "@daily", shop.chain("extract", "load"))
    sim = deployed("2.11", day - DAY, file)
    sim.behave("sales", "extract", takes=takes * MINUTE)
    left_on = shop.switch_on(sim, day + 10 * MINUTE).copy()
    sim.pause("sales")
    for each in (sim, left_on):
        each.run_until(day + 3 * HOUR)
    return Variant(
        f"The >> makes load wait for extract, which takes {takes} minutes. On Airflow 2.11, a run "
        f"starts at {stamp(day)}, and ten minutes later you pause the DAG. How do its tasks "
        "stand three hours later?",
        file,
        shop.states(runs(sim)[0]),
        {
            "pause_only_stops_new_runs": shop.states(runs(left_on)[0]),
            "pause_kills_tasks": "extract: failed, load: not started",
        },
        "extract was already with a worker, and finishes. load gets as far as scheduled, but "
        "nothing starts it until the DAG is unpaused.",
        sim.gantt(),
    )
