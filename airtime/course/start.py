"""The exercises of lesson 00."""

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, dag, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson

LESSON = Lesson("00_start")


@question(LESSON, ["The second field of a cron expression is the hour.", "When is the first tick?"])
def first_start(dice: Dice) -> Variant:
    day, hour, minute = dice.day(), dice.between(2, 11), dice.pick([15, 30, 45])
    file = dag("stock", day, f"{minute} {hour} * * *", catchup=False)
    new, old = (played(version, file, day - HOUR, day + 2.5 * DAY) for version in ("3.3", "2.11"))
    return Variant(
        "You switch on this DAG one day before its start_date. On Airflow 3.3, when does its "
        "first run start?",
        file,
        shop.start(runs(new)[0]),
        {"starts_at_start_date": day, "airflow_3_keeps_intervals": shop.start(runs(old)[0])},
        f"The schedule ticks every day at {hour:02}:{minute}. The first run starts at the first "
        "tick that is not before start_date. Nothing starts at start_date itself, unless a tick "
        "is at the same time.",
        new.timeline(),
    )


@question(
    LESSON,
    [
        "With catchup=True, every missed tick gets a run.",
        "Count the midnights, from start_date to the moment of unpausing.",
    ],
)
def late_switch(dice: Dice) -> Variant:
    day = dice.day()
    file, on = dag("stock", day, "@daily", catchup=True), day + DAY * dice.between(4, 7) + 9 * HOUR
    sim = played("3.3", file, on)
    return Variant(
        f"This DAG has catchup=True. Nobody unpauses it until {stamp(on)}. How many runs does "
        "Airflow 3.3 start then?",
        file,
        len(runs(sim)),
        {"nothing_before_unpause": 0},
        "With catchup=True, Airflow starts a run for every tick since start_date. That includes "
        "the midnight of start_date itself, and the midnight at the start of today.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    ["Look at the first picture of this lesson. Which date does a run have on Airflow 3.3?"],
)
def same_file_on_3(dice: Dice) -> Variant:
    day, hour = dice.day(), dice.between(3, 9)
    file = dag("stock", day, f"0 {hour} * * *", catchup=True)
    old, new = (played(version, file, day, day + 2.5 * DAY) for version in ("2.11", "3.3"))
    before, after = runs(old)[-1], runs(new)[-1]
    return Variant(
        f"Another shop has this file on Airflow 2.11. There, the run that starts at "
        f"{stamp(shop.start(before))} has the command “{shop.commands(before)[0]}”. You put the "
        "same file on Airflow 3.3. Which command does it run at that time?",
        file,
        shop.commands(after)[0],
        {"airflow_3_keeps_intervals": shop.commands(before)[0]},
        "On Airflow 3, a run's logical date is the tick at which it starts. On Airflow 2, it is "
        "the tick before that. So the same file loads a different day on each.",
        old.timeline() + new.timeline(),
    )
