"""The questions of lesson 01."""

from datetime import datetime

from airtime.common.times import DAY
from airtime.common.words import moment, stamp
from airtime.course import shop
from airtime.course.shop import HOUR, dag3, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson

LESSON = Lesson("01_data_intervals")


def _with_intervals(cron: str) -> str:
    return f'CronDataIntervalTimetable("{cron}", timezone="UTC")'


@question(
    LESSON,
    [
        "A task can only process data that already exists.",
        "An interval goes from one tick to the next. Which two ticks can this run use?",
    ],
)
def hours_covered(dice: Dice) -> Variant:
    day, every = dice.day(), dice.pick([4, 6, 8])
    file = dag3("sales", day, _with_intervals(f"0 */{every} * * *"))
    sim = played("3.3", file, day, day + every * HOUR * dice.between(1, 2) + HOUR)
    run = runs(sim)[-1]

    def span(first: datetime, last: datetime) -> str:
        return f"{moment(first)} to {moment(last)}"

    began = shop.start(run)
    return Variant(
        f"This cron expression means “every {every} hours”. On Airflow 3.3, one of the runs starts "
        f"at {stamp(began)}. What is its data interval?",
        file,
        span(*run.interval or (began, began)),
        {
            "runs_on_its_date": span(began, began + every * HOUR),
            "covers_the_day": span(day, day + DAY),
        },
        "A data interval goes from one tick to the next. Its data is complete only when it ends, "
        f"so that is when the run starts. This run covers the {every} hours before its start.",
        sim.timeline(),
    )


@question(
    LESSON,
    [
        "The logical date is the start of the interval, and the run starts at its end.",
        "The interval ends at the next tick. On which day is that?",
    ],
)
def last_working_day(dice: Dice) -> Variant:
    monday, hour = dice.monday(), dice.between(7, 11)
    first, last = dice.between(2, 3), dice.pick([4, 6])
    file = dag3("deliveries", monday, _with_intervals(f"0 {hour} * * {first}-{last}"))
    sim = played("3.3", file, monday, monday + (first + 6.5) * DAY)
    run = runs(sim)[last - first]
    date, began = shop.dated(run), shop.start(run)
    return Variant(
        f"This DAG has a tick at {hour:02}:00 on each day from {began:%A} to {date:%A}. On Airflow "
        f"3.3, when does the run with the logical date {stamp(date)} start?",
        file,
        began,
        {"runs_on_its_date": date, "always_a_day_later": date + DAY},
        "A run starts when its interval ends, and the interval lasts until the next tick, however "
        f"far away that is. After {date:%A}, the next tick is on {began:%A}.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    [
        "Does the command use any of the run's dates?",
        "How many whole days has the shop been open when this run starts?",
    ],
)
def unfiltered_query(dice: Dice) -> Variant:
    day, orders = dice.day(), dice.pick([20, 30, 40, 50])
    task = 'BashOperator(task_id="count", bash_command="sql \'select count(*) from orders\'")'
    file = dag3("count_orders", day, _with_intervals("0 0 * * *"), task)
    sim = played("3.3", file, day, day + DAY * dice.between(3, 6) + HOUR)
    run = runs(sim)[-1]
    covered, so_far = ((shop.start(run) - since).days for since in (shop.dated(run), day))
    return Variant(
        f"A shop opened at {stamp(day)}. During each day, {orders} new orders go into its database "
        f"table. On Airflow 3.3, a run of this DAG starts at {stamp(shop.start(run))}. Its task "
        "counts orders with an SQL query. How many does it count?",
        file,
        orders * so_far,
        {"interval_filters_data": orders * covered},
        "A data interval does nothing unless the task uses its dates. The command "
        f"“{shop.commands(run)[0]}” has no date in it, so it counts the whole table: {so_far} "
        f"days with {orders} orders each.",
        sim.timeline(),
        typed=True,
    )
