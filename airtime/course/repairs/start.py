"""The repairs of lesson 00."""

from datetime import datetime

from airtime.course import shop
from airtime.course.shop import dag3
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("00_start")
MIDNIGHT = dag3("sales", datetime(2024, 1, 1), "0 0 * * *", catchup=False)


@repair(
    LESSON,
    brief="The shop uploads its sales during the night, so midnight is too early to load them. "
    "Make the runs start at 06:30 UTC every day, on Airflow 3.3.",
    starter=MIDNIGHT,
    solution=MIDNIGHT.replace("0 0 * * *", "30 6 * * *"),
    hints=[
        "A cron expression has five fields. The first is the minute, and the second is the hour.",
    ],
    now="2024-01-01 00:00",
    free=Free(
        dag_ids=True,
        task_ids=True,
        retries=True,
        logical_date=True,
        python=True,
        catchup=True,
        before="2024-01-02",
    ),
)
def half_past_six(sim: Simulation, file: DagFile) -> None:
    sim.deploy(file)
    shop.switch_on(sim, "2024-01-08 12:00")
