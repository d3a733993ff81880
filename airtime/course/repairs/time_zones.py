"""The repairs of lesson 04."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common.times import zone_named
from airtime.course import facts, shop
from airtime.course.shop import dag3
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("04_time_zones")


WINTER = dag3("report", datetime(2024, 1, 1), "0 6 * * *", catchup=True)


def _reports(sim: Simulation) -> Iterator[str]:
    yield facts.flood(sim)
    yield from facts.starts(sim, since=sim.began, zone=zone_named("Europe/Berlin"))


@repair(
    LESSON,
    brief="Each weekday's report is to start at 07:00 Berlin time, in winter and in summer. It is "
    "deployed on Wednesday 27 March 2024 at 09:00 UTC, on Airflow 3.3. Wednesday's report may "
    "start at once, but there must be no flood of older ones.",
    starter=WINTER,
    solution=dag3(
        "report", shop.spelt(datetime(2024, 1, 1), "Europe/Berlin"), "0 7 * * 1-5", catchup=False
    ),
    hints=[
        'A DAG has the zone of its start_date: pendulum.datetime(..., tz="Europe/Berlin").',
        "The cron is then in Berlin time. Its last field is the day of the week, with Monday as 1.",
        "The flood is lesson 02: look at catchup.",
    ],
    now="2024-03-27 09:00",
    picture=lambda sim: sim.timeline(start="2024-03-25"),
    later=facts.in_the_long_run(_reports),
)
def berlin_report(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    return _reports(shop.switch_on(sim, "2024-04-03 12:00"))
