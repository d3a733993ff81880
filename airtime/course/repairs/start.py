"""The repairs of lesson 00."""

from collections.abc import Iterator
from datetime import datetime

from airtime.course import facts, shop
from airtime.course.shop import dag3
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("00_start")


MIDNIGHT = dag3("sales", datetime(2024, 1, 1), "0 0 * * *", catchup=False)


def _mornings(sim: Simulation) -> Iterator[str]:
    yield facts.flood(sim)
    yield from facts.starts(sim, since="2024-01-02")


@repair(
    LESSON,
    brief="The tills upload their sales overnight, and midnight is too early. On Airflow 3.3, "
    "make the runs start at 06:30 UTC every day.",
    starter=MIDNIGHT,
    solution=MIDNIGHT.replace("0 0 * * *", "30 6 * * *"),
    hints=["A cron expression has five fields. The first is the minute, the second the hour."],
    now="2024-01-01 00:00",
    later=facts.in_the_long_run(_mornings),
)
def half_past_six(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    return _mornings(shop.switch_on(sim, "2024-01-08 12:00"))
