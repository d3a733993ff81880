"""The repairs of lesson 01."""

import re
from collections.abc import Iterator
from datetime import datetime

from airtime.common.times import DAY
from airtime.common.words import count
from airtime.course import facts, shop
from airtime.course.shop import dag, runs
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("01_data_intervals")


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
