"""The exercises of lesson 09."""

from airtime.common.times import DAY
from airtime.course import shop
from airtime.course.shop import HOUR, dag3, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson

LESSON = Lesson("09_your_own_dag")


@question(
    LESSON,
    [
        "default_args go to the task. So the DAG and its task have different start dates.",
        "What state does a run get if it has no task that could fail?",
    ],
)
def green_but_empty(dice: Dice) -> Variant:
    day, late = dice.day(), dice.between(2, 4)
    for_tasks = f'{{"start_date": {shop.spelt(day + late * DAY)}}}'
    file = dag3("sales", day, "@daily", catchup=True, default_args=for_tasks)
    sim = played("3.3", file, day + (late + dice.between(3, 5)) * DAY + 9 * HOUR)
    return Variant(
        f"On Airflow 3.3, this DAG has had {shop.succeeded(sim)} runs, and all of them are green. "
        "In how many of them did load run?",
        file,
        sum(bool(shop.commands(run)) for run in runs(sim)),
        {"green_means_it_ran": shop.succeeded(sim)},
        f"default_args gives load a start_date of its own, {late} days after the DAG's. So load is "
        f"left out of the first {late} runs. Nothing in those runs can fail, and they turn green "
        "at once.",
        sim.grid(),
        typed=True,
    )


@question(
    LESSON,
    [
        "The third field is the day of the month, and the fifth is the day of the week.",
        "When both are set, a day does not have to match both.",
    ],
)
def both_day_fields(dice: Dice) -> Variant:
    first, weekday = dice.day().replace(day=1), dice.between(1, 5)
    file = dag3("stocktake", first, f"0 9 1-7 * {weekday}", catchup=True)
    sim = played("3.3", file, first, first + 28 * DAY)
    both = [day for day in shop.days(sim) if day.day <= 7 and day.isoweekday() == weekday]
    return Variant(
        f"This DAG is meant to run on the first {both[0]:%A} of each month. On Airflow 3.3, how "
        f"many runs start from 1 to 28 {first:%B}?",
        file,
        len(runs(sim)),
        {"both_days_must_match": len(both)},
        "When both day fields are set, a day that matches either one gets a run. So it runs on "
        f"each of the first seven days, and also on the three later {both[0]:%A}s.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    [
        "The scheduler always asks which run comes after the latest one.",
        "Does an earlier start_date change the answer to that question?",
    ],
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
        f"On Airflow 3.3, this DAG has had {before} runs, including today's. You move its "
        f"start_date {back} days earlier. How many new runs does that start?",
        file,
        len(runs(sim)) - before,
        {"edits_work_backwards": len(runs(played("3.3", edited, sim.now - HOUR))) - before},
        "The scheduler only plans forward from its latest run, even with catchup on. An earlier "
        "start_date allows runs on the earlier days, but you need a backfill to create them.",
        sim.timeline(),
        typed=True,
    )
