"""The exercises of lesson 09."""

from airtime.common.times import DAY
from airtime.course import shop
from airtime.course.shop import HOUR, dag, dag3, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson

LESSON = Lesson("09_your_own_dag")


@question(
    LESSON,
    ["The DAG and its task have different start dates.", "What is a run with no task to fail?"],
)
def green_but_empty(dice: Dice) -> Variant:
    day, late = dice.day(), dice.between(2, 4)
    file = dag(
        "sales", day, "@daily", default_args=f'{{"start_date": {shop.spelt(day + late * DAY)}}}'
    )
    sim = played("2.11", file, day + (late + dice.between(2, 4)) * DAY + 9 * HOUR)
    return Variant(
        f"On Airflow 2.11, this DAG has caught up, and all its {shop.succeeded(sim)} runs are "
        "green. In how many did load run?",
        file,
        sum(bool(shop.commands(run)) for run in runs(sim)),
        {"green_means_it_ran": shop.succeeded(sim)},
        "Runs dated before the task's start_date get no task instance, and turn green at once.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    ["Both the third field and the fifth are set.", "Cron treats that case in a way of its own."],
)
def both_day_fields(dice: Dice) -> Variant:
    first, weekday = dice.day().replace(day=1), dice.between(1, 5)
    file = dag3("stocktake", first, f"0 9 1-7 * {weekday}", catchup=True)
    sim = played("3.3", file, first, first + 28 * DAY)
    both = [day for day in shop.days(sim) if day.day <= 7 and day.isoweekday() == weekday]
    return Variant(
        f"This is meant to run on the first {both[0]:%A} of each month. On Airflow 3.3, how many "
        f"runs start from {first:%B} 1 to 28?",
        file,
        len(runs(sim)),
        {"both_days_must_match": len(both)},
        f"It runs on each of the first seven days, and also on each later {both[0]:%A}.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    ["The scheduler asks for the run after the latest one.", "Does it ever look behind that?"],
)
def earlier_start_date(dice: Dice) -> Variant:
    day, back = dice.day(), dice.between(2, 5)
    file, edited = (
        dag3("sales", start, "@daily", catchup=True) for start in (day, day - back * DAY)
    )
    sim = played("3.3", file, day, day + 2.4 * DAY)
    before = len(runs(sim))
    sim.deploy(edited)
    sim.run_until(sim.now + HOUR)
    return Variant(
        f"On Airflow 3.3, this DAG has had {before} runs. You move its start_date {back} days "
        "earlier. How many new runs does that start?",
        file,
        len(runs(sim)) - before,
        {"edits_work_backwards": len(runs(played("3.3", edited, sim.now - HOUR))) - before},
        "Catchup fills the time after the latest run. The days before the first need a backfill.",
        sim.timeline(),
        typed=True,
    )
