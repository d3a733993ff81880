"""The exercises of lesson 06."""

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, dag3, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.rows import RunType
from airtime.simulation.door import Simulation

LESSON = Lesson("06_rerunning_history")


@question(
    LESSON,
    [
        "The scheduler plans forward from the latest run that exists.",
        "After you delete the two runs, which run is the latest?",
    ],
)
def deleted_newest_run(dice: Dice) -> Variant:
    day, before = dice.day(), dice.between(5, 8)
    file = dag3("sales", day, "@daily", catchup=True)
    sim = played("3.3", file, day, day + (before - 1) * DAY + 9 * HOUR)
    sim.delete_run("sales", -1)
    sim.delete_run("sales", 1)
    sim.run_until(sim.now + HOUR)
    return Variant(
        f"On Airflow 3.3, this DAG has {before} runs, including today's. At 09:00 you delete two "
        "of them: the second run and the newest run. How many runs does it have an hour later?",
        file,
        len(runs(sim)),
        {"deleted_runs_stay_deleted": before - 2, "catchup_fills_gaps": before},
        "The scheduler plans forward from the latest run that exists, which is now yesterday's. "
        "So today's run is created again, and its task runs again. The gap at the second run is "
        "further back, so it stays.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    [
        "A DAG can have only one run for each logical date.",
        "A logical date includes the time of day. At what time are this DAG's logical dates?",
    ],
)
def manual_takes_a_turn(dice: Dice) -> Variant:
    day, count = dice.day(), 5
    file, days = dag3("sales", day, "@daily", catchup=True), shop.week(day, count)
    first, second = dice.shuffled([day + DAY * number for number in range(1, count)])[:2]
    at_noon = second + 12 * HOUR
    sim = played("3.3", file, day, day + 10 * HOUR)
    for logical_date in (first, at_noon):
        sim.trigger("sales", logical_date)
    sim.run_until(day + count * DAY - HOUR)
    return Variant(
        f"On Airflow 3.3, at {stamp(day + 10 * HOUR)}, you trigger two manual runs of this DAG. "
        f"You give them the logical dates {stamp(first)} and {stamp(at_noon)}. Which of these "
        "days get a scheduled run?",
        file,
        {shop.dated(run).date() for run in runs(sim) if run.run_type is RunType.SCHEDULED},
        {
            "manual_run_is_always_extra": set(days),
            "logical_date_is_a_day": set(days) - {first.date(), second.date()},
        },
        f"A logical date can have only one run. The manual run of {stamp(first)} has exactly the "
        "date of a scheduled run, so the scheduler leaves that one out, with no warning. The "
        "manual run at 12:00 is between two ticks, so it is just an extra run.",
        sim.timeline(),
        among=days,
    )


@question(
    LESSON,
    [
        "On the command line, a date without a time means 00:00.",
        "Count the ticks from the first moment to the last, and include both.",
    ],
)
def backfill_range(dice: Dice) -> Variant:
    day, whole_days, hours = dice.day(), dice.between(1, 2), dice.pick([6, 8, 12])
    file = dag3("sales", day, f"0 */{hours} * * *", catchup=False)
    first, last, each_day = day + DAY, day + (1 + whole_days) * DAY, 24 // hours
    sim = played("3.3", file, last + DAY + HOUR)
    sim.backfill("sales", first, last)
    sim.run_until(sim.now + HOUR)
    return Variant(
        f"This DAG has a tick every {hours} hours, from midnight. On Airflow 3.3, you backfill "
        f"some past days that have no runs. On the command line, you give --from-date "
        f"{first:%Y-%m-%d} --to-date {last:%Y-%m-%d}. How many runs does the backfill create?",
        file,
        sum(run.run_type is RunType.BACKFILL for run in runs(sim)),
        {"backfill_covers_typed_days": (whole_days + 1) * each_day},
        f"On the command line, a date without a time means 00:00. So the range ends at "
        f"{stamp(last)}. Both ends are included, so the last day gets its midnight run, but none "
        "of its later runs.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    [
        "On Airflow 3, the scheduler starts the runs of a backfill.",
        "What does the scheduler do for a DAG that is paused?",
    ],
)
def backfill_while_paused(dice: Dice) -> Variant:
    day, count = dice.day(), dice.between(2, 4)
    asked = day + 6 * DAY + dice.between(8, 11) * HOUR
    unpaused = asked + dice.between(3, 7) * HOUR
    file = dag3("sales", day, "@daily", catchup=False)
    sim = played("3.3", file, asked - 2 * HOUR)
    sim.pause("sales")
    sim.run_until(asked)
    sim.backfill("sales", day, day + (count - 1) * DAY)
    sim.run_until(unpaused)
    shop.switch_on(sim)
    return Variant(
        f"On Airflow 3.3, a colleague has paused this DAG. At {stamp(asked)}, you create a "
        f"backfill for its first {count} days. At {unpaused:%H:%M}, your colleague unpauses the "
        "DAG. When does the first run of the backfill start?",
        file,
        min(shop.start(run) for run in runs(sim) if run.run_type is RunType.BACKFILL),
        {"backfill_works_while_paused": asked},
        "On Airflow 3, the scheduler runs backfills, and it starts nothing for a paused DAG. The "
        "runs are created at once, but they stay queued until the DAG is unpaused.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    [
        "With depends_on_past, a task looks at the same task in the run before.",
        "What state must it find there, before it can start?",
    ],
)
def after_a_failure(dice: Dice) -> Variant:
    day, good, later = dice.day(), dice.between(2, 4), dice.between(2, 4)
    file = dag3("sales", day, "@daily", default_args='{"depends_on_past": True}')

    def story(file: DagFile) -> Simulation:
        sim = played("3.3", file, day, day + good * DAY - HOUR)
        for fails, wait in ((1, 2 * HOUR), (0, later * DAY)):
            sim.behave("sales", "load", fails=fails)
            sim.run_until(sim.now + wait)
        return sim

    sim = story(file)
    return Variant(
        f"On Airflow 3.3, this DAG has had {len(runs(sim))} runs so far. In the run of "
        f"{stamp(day + good * DAY)}, load failed because the database was down for a few minutes. "
        "There was no other problem, and nobody has cleared anything. How many runs have "
        "succeeded?",
        file,
        shop.succeeded(sim),
        {"past_only_prevents_overlap": shop.succeeded(story(file.replace("True", "False")))},
        f"Only the {good} runs before the failure. With depends_on_past, load waits until it has "
        "succeeded in the run before. So all the later runs wait, until somebody clears the "
        "failed task or marks it as a success.",
        sim.grid(),
        typed=True,
    )
