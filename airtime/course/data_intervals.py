"""The exercises of lesson 01."""

from datetime import datetime

from airtime.common.times import DAY
from airtime.common.words import moment, stamp
from airtime.course import shop
from airtime.course.shop import HOUR, dag, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson

LESSON = Lesson("01_data_intervals")


@question(LESSON, ["A run waits until its interval is over.", "When did the run before it start?"])
def hours_covered(dice: Dice) -> Variant:
    day, every = dice.day(), dice.pick([4, 6, 8])
    file = dag("sales", day, f"0 */{every} * * *")
    sim = played("2.11", file, day, day + every * HOUR * dice.between(1, 2) + HOUR)
    run = runs(sim)[-1]

    def span(first: datetime, last: datetime) -> str:
        return f"{moment(first)} to {moment(last)}"

    began = shop.start(run)
    return Variant(
        f"This schedule means “every {every} hours”. On Airflow 2.11, a run starts at "
        f"{stamp(began)}. What is its data interval?",
        file,
        span(*run.interval or (began, began)),
        {
            "runs_on_its_date": span(began, began + every * HOUR),
            "covers_the_day": span(day, day + DAY),
        },
        "The data of an interval is complete only at its end, and that is when the run starts.",
        sim.timeline(),
    )


@question(
    LESSON, ["An interval goes from one tick to the next.", "Which tick comes after that one?"]
)
def last_working_day(dice: Dice) -> Variant:
    monday, hour, last = dice.monday(), dice.between(5, 9), dice.between(4, 5)
    file = dag("report", monday, f"0 {hour} * * 1-{last}")
    sim = played("2.11", file, monday, monday + 7.5 * DAY)
    run = runs(sim)[last - 1]
    date = shop.dated(run)
    return Variant(
        f"This DAG runs from Monday to {date:%A}, on Airflow 2.11. When does the run with the "
        f"logical date {stamp(date)} start?",
        file,
        shop.start(run),
        {"runs_on_its_date": date, "always_a_day_later": date + DAY},
        f"{date:%A}'s interval lasts until the next tick, and that is on Monday.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON, ["Look for the run's dates in the command.", "Only what is in {{ }} is filled in."]
)
def unfiltered_query(dice: Dice) -> Variant:
    day, orders = dice.day(), dice.pick([20, 30, 40, 50])
    task = 'BashOperator(task_id="count", bash_command="sql \'select count(*) from orders\'")'
    file = dag("count_orders", day, "@daily", task)
    sim = played("2.11", file, day, day + DAY * dice.between(3, 6) + HOUR)
    run = runs(sim)[-1]
    covered, so_far = ((shop.start(run) - since).days for since in (shop.dated(run), day))
    return Variant(
        f"The shop opened at start_date, and takes {orders} orders every day. On Airflow 2.11, "
        f"what does the run that starts at {stamp(shop.start(run))} count?",
        file,
        orders * so_far,
        {"interval_filters_data": orders * covered},
        f"It runs “{shop.commands(run)[0]}”, with no date in it: that counts all {so_far} days.",
        sim.timeline(),
        typed=True,
    )
