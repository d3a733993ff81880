"""The questions of lesson 03."""

from datetime import datetime

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, dag, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.model.rows import Run
from airtime.model.states import State
from airtime.simulation.door import Simulation

LESSON = Lesson("03_airflow_2_and_3")
VERSIONS = ("2.11", "3.3")


@question(
    LESSON,
    [
        "On Airflow 3, a plain cron expression only says when to start.",
        "The logical date of such a run is its own tick.",
    ],
)
def ds_after_upgrade(dice: Dice) -> Variant:
    monday, weekday = dice.monday(), dice.between(1, 5)
    file = dag("weekly_report", monday, f"0 {dice.between(5, 9)} * * {weekday}", catchup=True)
    old, new = (played(version, file, monday, monday + 20 * DAY) for version in VERSIONS)
    began = shop.start(runs(new)[-1])
    return Variant(
        "This weekly DAG was written for Airflow 2. It now runs on Airflow 3.3, with the default "
        f"settings. What is {{{{ ds }}}} in the run that starts at {stamp(began)}?",
        file,
        shop.dated(runs(new)[-1]).date(),
        {
            "airflow_3_keeps_intervals": shop.dated(runs(old)[-1]).date(),
            "always_a_day_later": (began - DAY).date(),
        },
        "Both versions start a run at that time. On Airflow 2, its logical date is the previous "
        "tick, a week earlier, where its data interval starts. On Airflow 3, a plain cron "
        "expression gives each run its own tick as the logical date.",
        old.timeline() + new.timeline(),
        typed=True,
    )


@question(
    LESSON,
    [
        "A data interval timetable uses two ticks for each run. A trigger timetable uses only one.",
        "With only one tick, where can the interval start, and where can it end?",
    ],
)
def interval_after_upgrade(dice: Dice) -> Variant:
    day, every = dice.day(), dice.pick([3, 4, 6, 8])
    task = 'BashOperator(task_id="copy", bash_command="copy --since {{ data_interval_start }}")'
    file = dag("copy_orders", day, f"0 */{every} * * *", task, catchup=True)
    old, new = (played(version, file, day, day + (2 * every + 1) * HOUR) for version in VERSIONS)

    def since(sim: Simulation) -> datetime:
        first, _ = runs(sim)[-1].interval or (day, day)
        return first

    return Variant(
        f"This DAG runs every {every} hours, on Airflow 3.3 with the default settings. What is "
        f"data_interval_start in the run that starts at {stamp(shop.start(runs(new)[-1]))}?",
        file,
        since(new),
        {"airflow_3_keeps_intervals": since(old), "covers_the_day": day},
        "On Airflow 3, a plain cron expression gives a trigger timetable, so the interval starts "
        f"and ends at the run's own tick. The task succeeds, but it misses the {every} hours of "
        "orders that it would copy on Airflow 2.",
        old.timeline() + new.timeline(),
    )


@question(
    LESSON,
    [
        "The file does not mention catchup. Is it on or off by default on Airflow 3?",
        "With catchup off, the latest tick still gets a run.",
    ],
)
def catchup_after_upgrade(dice: Dice) -> Variant:
    day = dice.day()
    file, on = dag("sales", day, "@daily"), day + DAY * dice.between(3, 8) + 9 * HOUR
    sim, caught_up = (
        played("3.3", dag_file, on)
        for dag_file in (file, dag("sales", day, "@daily", catchup=True))
    )
    return Variant(
        "This file was written for Airflow 2. You copy it to a new Airflow 3.3 with the default "
        f"settings, and unpause the DAG at {stamp(on)}. How many runs start immediately?",
        file,
        len(runs(sim)),
        {"same_defaults": len(runs(caught_up)), "catchup_off_runs_nothing": 0},
        "The file does not mention catchup, so the default decides. That is on in Airflow 2, but "
        "off in Airflow 3. So only the latest tick gets a run, and the earlier days are skipped.",
        sim.timeline(),
    )


@question(
    LESSON,
    [
        "{{ ds }} is made from the logical date, and nobody gave this run one.",
        "A template is filled in just before its own task starts. What if a name in it is missing?",
    ],
)
def manual_without_a_date(dice: Dice) -> Variant:
    day = dice.day()
    tasks = f'unzip = BashOperator(task_id="unzip", bash_command="unzip")\nload = {shop.LOAD}\n'
    file = dag("sales", day, f"0 {dice.between(19, 22)} * * *", f"{tasks}unzip >> load")
    when = day + DAY + dice.between(9, 17) * HOUR
    undated, dated_now = (played("3.3", file, day, when) for _ in range(2))
    undated.trigger("sales")
    dated_now.trigger("sales", logical_date=when)
    for sim in (undated, dated_now):
        sim.run_until(when + HOUR)
    scheduled, manual = runs(undated)

    def outcome(run: Run) -> str:
        unzip, load = (
            f"runs “{ti.rendered}”" if ti.state is State.SUCCESS else "fails"
            for ti in (run.tasks["unzip"], run.tasks["load"])
        )
        return f"The first task {unzip}, and the second {load}"

    return Variant(
        f"At {stamp(when)}, a script triggers this DAG on Airflow 3.3, and gives no logical date. "
        "What happens in that run?",
        file,
        outcome(manual),
        {
            "manual_run_is_dated_now": outcome(runs(dated_now)[-1]),
            "manual_is_like_scheduled": outcome(scheduled),
        },
        "On Airflow 3, a manual run that is given no logical date has none, so {{ ds }} does not "
        "exist in it. The run still starts, and unzip succeeds because it needs no date. Then "
        "load fails, because its template cannot be filled in.",
        undated.grid(),
    )
