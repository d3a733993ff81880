"""The exercises of lesson 06."""

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, dag, dag3, deployed, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.rows import RunType
from airtime.simulation.door import Simulation

LESSON = Lesson("06_rerunning_history")


@question(
    LESSON,
    ["The scheduler plans from its latest run.", "After the delete, which run is the latest?"],
)
def deleted_newest_run(dice: Dice) -> Variant:
    day = dice.day()
    file = dag3("sales", day, "@daily", catchup=True)
    sim = played("3.3", file, day, day + dice.between(3, 7) * DAY + 9 * HOUR)
    before = len(runs(sim))
    sim.delete_run("sales", -1)
    sim.run_until(sim.now + HOUR)
    return Variant(
        f"On Airflow 3.3, this DAG has {before} runs. At 09:00 you delete the newest. How many "
        "has it an hour later?",
        file,
        len(runs(sim)),
        {"only_what_i_touched": before - 1},
        "That date is due and has no run, so the scheduler makes it again, and its "
        "task runs again.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON, ["A DAG can have only one run for each logical date.", "Which run gets there first?"]
)
def manual_takes_a_turn(dice: Dice) -> Variant:
    day, count = dice.day(), dice.between(3, 5)
    file, taken = dag("sales", day, "@daily"), day + DAY * dice.between(1, count - 1)
    sim = played("2.11", file, day, taken + 10 * HOUR)
    left_alone = sim.copy()
    sim.trigger("sales", taken)
    for each in (sim, left_alone):
        each.run_until(day + count * DAY + HOUR)
    return Variant(
        f"On Airflow 2.11, at {stamp(taken + 10 * HOUR)}, you trigger this DAG with the logical "
        f"date {taken:%Y-%m-%d} 00:00. By {stamp(sim.now)}, which dates have a scheduled run?",
        file,
        {shop.dated(run).date() for run in runs(sim) if run.run_type is RunType.SCHEDULED},
        {"manual_is_like_scheduled": shop.days(left_alone)},
        "The manual run has that date, so the scheduler silently leaves its own run out.",
        sim.timeline(),
        among=shop.week(day, count),
    )


@question(
    LESSON,
    [
        "On the command line, a date without a time means 00:00.",
        "At what time of day are this DAG's logical dates?",
    ],
)
def backfill_range(dice: Dice) -> Variant:
    day, count = dice.day(), dice.between(2, 4)
    file = dag3("sales", day, f"0 {dice.between(3, 9)} * * *", catchup=False)
    first, last = day + DAY, day + count * DAY
    sim = played("3.3", file, day + 7.5 * DAY)
    sim.backfill("sales", first, last)
    sim.run_until(sim.now + HOUR)
    return Variant(
        f"On Airflow 3.3, you backfill this DAG on the command line, with --from-date "
        f"{first:%Y-%m-%d} --to-date {last:%Y-%m-%d}. Which days get a backfill run?",
        file,
        {shop.dated(run).date() for run in runs(sim) if run.run_type is RunType.BACKFILL},
        {"backfill_covers_typed_days": set(shop.week(first, count))},
        f"The range ends at {stamp(last)}, some hours before that day's logical date.",
        sim.timeline(),
        among=shop.week(day, count + 2),
    )


@question(LESSON, ["On Airflow 3, a backfill has no process of its own.", "Who starts its runs?"])
def backfill_while_paused(dice: Dice) -> Variant:
    day, count = dice.day(), dice.between(3, 6)
    file = dag3("sales", day, "@daily", catchup=False)
    old = deployed("2.11", day + 7.5 * DAY, dag("sales", day, "@daily", catchup=False))
    new = deployed("3.3", day + 7.5 * DAY, file)
    for sim in (old, new):
        sim.backfill("sales", day, day + (count - 1) * DAY)
        sim.run_until(sim.now + HOUR)
    return Variant(
        f"This DAG is paused, on Airflow 3.3. You backfill its first {count} days. How many runs "
        "have succeeded an hour later?",
        file,
        shop.succeeded(new),
        {"backfill_works_while_paused": shop.succeeded(old)},
        "The runs are created, and stay queued until the DAG is unpaused.",
        new.timeline(),
        typed=True,
    )


@question(LESSON, ["The task looks at itself in the run before.", "What state must it find there?"])
def after_a_failure(dice: Dice) -> Variant:
    day, later = dice.day(), dice.between(3, 6)
    file = dag3("ledger", day, "@daily", default_args='{"depends_on_past": True}')

    def story(file: DagFile) -> Simulation:
        sim = deployed("3.3", day, file)
        sim.behave("ledger", "load", fails=1)
        shop.switch_on(sim).behave("ledger", "load")
        sim.run_until(day + later * DAY + HOUR)
        return sim

    sim = story(file)
    return Variant(
        f"On Airflow 3.3, load fails in the first run. The fault is mended at once, but nobody "
        f"clears the task. How many of the next {later} runs succeed?",
        file,
        shop.succeeded(sim),
        {"past_only_prevents_overlap": shop.succeeded(story(file.replace("True", "False")))},
        "Each waits for a success in the run before it, until somebody clears or marks the "
        "failed task.",
        sim.grid(),
        typed=True,
    )
