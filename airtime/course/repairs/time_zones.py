"""The repairs of lesson 04."""

from datetime import datetime

from airtime.course import shop
from airtime.course.shop import dag3
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("04_time_zones")
WINTER = dag3("report", datetime(2024, 1, 1), "0 6 * * *", catchup=True)


@repair(
    LESSON,
    brief="The report must start at 07:00 Berlin time from Monday to Friday, in winter and in "
    "summer. It is deployed on Wednesday 27 March 2024 at 09:00 UTC, on Airflow 3.3. "
    "Wednesday's report may start at once, but no older ones may run.",
    starter=WINTER,
    solution=dag3(
        "report", shop.spelt(datetime(2024, 1, 1), "Europe/Berlin"), "0 7 * * 1-5", catchup=False
    ),
    hints=[
        'A DAG has the time zone of its start_date: pendulum.datetime(..., tz="Europe/Berlin").',
        "The cron expression is then in Berlin time. Its last field is the day of the week, and "
        "Monday is 1.",
        "To stop the older reports, look at catchup (lesson 02).",
    ],
    now="2024-03-27 09:00",
    picture=lambda sim: sim.timeline(start="2024-03-25"),
    free=Free(
        dag_ids=True,
        task_ids=True,
        retries=True,
        logical_date=True,
        python=True,
        catchup=True,
        before="2024-03-27 09:00",
    ),
)
def berlin_report(sim: Simulation, file: DagFile) -> None:
    sim.deploy(file)
    shop.switch_on(sim, "2024-04-03 12:00")
