"""The repairs of lesson 03."""

from collections.abc import Iterator
from datetime import datetime

from airtime.course import facts, shop
from airtime.course.shop import dag
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("03_airflow_2_and_3")


OLD = dag(
    "sales",
    datetime(2024, 1, 1),
    "0 6 * * *",
    shop.LOAD.replace("{{ ds }}", "{{ execution_date | ds }}"),
)


def _mornings(sim: Simulation) -> Iterator[str]:
    return facts.timed(sim, "load", since="2023-01-01")


@repair(
    LESSON,
    brief="This file does its job on Airflow 2.11: each morning it loads the day before, and it "
    "makes up days that it has missed. Make it do just the same on both 2.11 and 3.3. Your "
    "file goes in before the upgrade: a change of timetable after 3.3 has made a run can cost "
    "a day.",
    starter=OLD.replace("schedule=", "schedule_interval="),
    solution=dag(
        "sales",
        datetime(2024, 1, 1),
        'CronDataIntervalTimetable("0 6 * * *", timezone="UTC")',
        catchup=True,
    ),
    hints=[
        "Mend the import error first, and then the name that templates no longer have.",
        "Two defaults differ: catchup, and what a cron string means.",
        "CronDataIntervalTimetable is in airflow.timetables.interval, and needs a timezone.",
        "Name it before the upgrade. Once 3.3 has made a run from a bare cron string, naming it "
        "skips an interval. Then delete the runs whose interval is an instant, and "
        "backfill each date that has no run.",
    ],
    now="2024-01-04 09:00",
    airflow=["2.11", "3.3"],
    later=facts.in_the_long_run(_mornings),
)
def same_on_both(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    return _mornings(shop.switch_on(sim, "2024-01-06 09:00"))
