"""The repairs of lesson 05."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import facts, shop
from airtime.course.shop import HOUR, dag
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation
from airtime.timetables.base import Interval

LESSON = Lesson("05_renames")


HOURLY = dag("sync", datetime(2024, 1, 1), "@hourly", shop.LOAD.replace("ds", "ts"))
RENAMED = HOURLY.replace('"sync"', '"warehouse_sync"')


def _every_hour(sim: Simulation) -> Iterator[str]:
    """A year has too many hours to play, so the timetable is asked about one in each day."""
    yield from facts.loads(shop.switch_on(sim, sim.now + 2 * DAY), before=sim.now - HOUR)
    for row in sim.db.dags.values():
        if row.listed and (last := row.last_automated()):
            for shift in (DAY * number for number in range(facts.LONG.days)):
                before = Interval(last.start + shift, last.end + shift)
                run = next(row.dag.timetable.runs(before, row.dag.restriction, sim.now), None)
                if not run or run.interval.start != before.start + HOUR:
                    yield f"no run for {stamp(before.start + HOUR)}"
                    return


@repair(
    LESSON,
    brief="On Airflow 2.11, sync has run every hour of 1 January 2024, and it is 06:30. This file "
    "replaces it under a new dag_id, and is unpaused at 08:30. No hour may be loaded twice, and "
    "none may be lost.",
    starter=RENAMED,
    solution=RENAMED.replace("2024, 1, 1", "2024, 1, 1, 6"),
    hints=[
        "The last run of the old DAG started at 06:00. Which interval did it cover?",
        "catchup=False would lose an hour. Tell the new DAG where to begin.",
    ],
    now="2024-01-01",
    airflow=["2.11"],
    later=_every_hour,
)
def rename_without_a_flood(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(HOURLY)
    shop.switch_on(sim, "2024-01-01 06:30").deploy(file)
    sim.run_until("2024-01-01 08:30")
    yield from facts.loads(shop.switch_on(sim, "2024-01-01 10:30"), before=sim.now - HOUR)
    yield "a new dag_id" if not sim.db.dags["sync"].listed else "the old dag_id"
