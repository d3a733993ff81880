"""The exercises of lesson 03."""

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, dag, dag3, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.model.rows import Run
from airtime.model.states import State
from airtime.simulation.door import Simulation

LESSON = Lesson("03_airflow_2_and_3")


@question(
    LESSON,
    [
        "On Airflow 3, a cron string says when to start, and no more.",
        "A run carries the time of its own tick.",
    ],
)
def ds_after_upgrade(dice: Dice) -> Variant:
    monday, weekday = dice.monday(), dice.between(1, 5)
    file = dag("weekly_report", monday, f"0 {dice.between(5, 9)} * * {weekday}", catchup=True)
    old, new = (played(version, file, monday, monday + 20 * DAY) for version in ("2.11", "3.3"))
    began = shop.start(runs(new)[-1])
    return Variant(
        "This weekly DAG has moved to Airflow 3.3, with its default settings. What is ds in the "
        f"run that starts at {stamp(began)}?",
        file,
        shop.dated(runs(new)[-1]).date(),
        {
            "airflow_3_keeps_intervals": shop.dated(runs(old)[-1]).date(),
            "always_a_day_later": (began - DAY).date(),
        },
        "Both versions start a run at that time. Airflow 2 dates it a week back, and Airflow 3 "
        "dates it then.",
        old.timeline() + new.timeline(),
        typed=True,
    )


@question(
    LESSON, ["A trigger has one tick, not two.", "Where do the two ends of its interval lie?"]
)
def interval_after_upgrade(dice: Dice) -> Variant:
    day, every = dice.day(), dice.pick([3, 4, 6, 8, 12])
    task = (
        'BashOperator(\n    task_id="export",\n    bash_command="export {{ data_interval_start }} '
        '{{ data_interval_end }}",\n)'
    )
    file = dag("export", day, f"0 */{every} * * *", task, catchup=True)
    old, new = (
        played(version, file, day, day + (2 * every + 1) * HOUR) for version in ("2.11", "3.3")
    )

    def hours(sim: Simulation) -> int:
        first, last = runs(sim)[-1].interval or (day, day)
        return (last - first) // HOUR

    return Variant(
        "The command exports the orders between two times. On Airflow 3.3, how many hours of "
        "orders does one run export?",
        file,
        hours(new),
        {"airflow_3_keeps_intervals": hours(old), "covers_the_day": 24},
        "On Airflow 3 this schedule is a trigger, so the interval starts and ends at one instant. "
        f"The run succeeds, and its command is “{shop.commands(runs(new)[-1])[0]}”.",
        old.timeline() + new.timeline(),
        typed=True,
    )


@question(
    LESSON, ["The file does not mention catchup.", "With catchup off, the latest tick still runs."]
)
def catchup_after_upgrade(dice: Dice) -> Variant:
    day = dice.day()
    file, on = dag3("sales", day, "@daily"), day + DAY * dice.between(3, 8) + 9 * HOUR
    sim, caught_up = (
        played("3.3", dag_file, on)
        for dag_file in (file, dag3("sales", day, "@daily", catchup=True))
    )
    return Variant(
        f"This DAG is unpaused at {stamp(on)}, on Airflow 3.3. How many runs start?",
        file,
        len(runs(sim)),
        {"same_defaults": len(runs(caught_up)), "catchup_off_runs_nothing": 0},
        "On Airflow 3, catchup is off unless the DAG asks for it.",
        sim.timeline(),
    )


@question(
    LESSON,
    ["Nobody gave this run a date.", "What can a template do with a name that does not exist?"],
)
def manual_without_a_date(dice: Dice) -> Variant:
    day = dice.day()
    file, when = dag("sales", day, "@daily", catchup=False), day + DAY + dice.between(9, 17) * HOUR
    old, new = (played(version, file, day, when) for version in ("2.11", "3.3"))
    for sim in (old, new):
        sim.trigger("sales")
        sim.run_until(when + HOUR)

    def outcome(run: Run) -> str:
        return f"It runs “{shop.commands(run)[0]}”" if run.state is State.SUCCESS else "It fails"

    return Variant(
        f"At {stamp(when)}, a script triggers this DAG on Airflow 3.3, and gives no logical date. "
        "What does load do?",
        file,
        outcome(runs(new)[-1]),
        {
            "airflow_3_keeps_intervals": outcome(runs(old)[-1]),
            "manual_is_like_scheduled": outcome(runs(old)[0]),
        },
        "Such a run has no logical date and no interval, so there is no ds to put into "
        "the command.",
        new.timeline(),
    )
