"""The exercises of lesson 01."""

import re
from collections.abc import Iterator
from datetime import datetime

from airtime.common.times import DAY
from airtime.common.words import count, moment, stamp
from airtime.course import facts, shop
from airtime.course.shop import HOUR, dag, played, runs
from airtime.exercises import Dice, Variant, question, repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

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


EXPORT = (
    'BashOperator(\n    task_id="export",\n    bash_command="export --from {{ ds }} --to '
    '{{ ds }}",\n)'
)
EVERY_THIRD = dag("export", datetime(2024, 1, 1), "0 0 * * 1,4", EXPORT)


def _exports(sim: Simulation) -> Iterator[str]:
    yield from facts.starts(sim, since=sim.began)
    spans = [
        [_option(name, call) for name in ("from", "to")]
        for run in runs(sim)
        for call in facts.calls_in(run, "export")
    ]
    for day in map(
        str,
        shop.week(sim.began - DAY, (sim.now - sim.began).days + 1),
    ):
        times = sum(bool(start) and start <= day < end for start, end in spans)
        yield f"{day} is exported {count(times, 'time')}"


def _option(name: str, command: str) -> str:
    found = re.search(rf"--{name}[ =](\d{{4}}-\d\d-\d\d)", command)
    return found[1] if found else ""


@repair(
    LESSON,
    brief="The export runs on Mondays and Thursdays, on Airflow 2.11. It takes the orders from the "
    "day --from up to, but not including, the day --to, so at present it exports nothing. Make "
    "the same runs export every day exactly once.",
    starter=EVERY_THIRD,
    solution=EVERY_THIRD.replace("--to {{ ds }}", "--to {{ data_interval_end | ds }}"),
    hints=[
        "The intervals are three and four days long, so adding a fixed number of days will not do.",
        "data_interval_end is a name that templates know, and `| ds` turns it into a date.",
    ],
    now="2024-01-01",
    airflow=["2.11"],
    later=facts.in_the_long_run(_exports),
)
def every_day_once(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    return _exports(shop.switch_on(sim, "2024-01-16"))
