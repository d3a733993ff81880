"""The repairs of lesson 05."""

from datetime import datetime

from airtime.common.errors import AirtimeError
from airtime.course import shop
from airtime.course.shop import dag
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("05_renames")
HOURLY = dag("sync", datetime(2024, 1, 1), "@hourly", shop.LOAD.replace("ds", "ts"))
RENAMED = HOURLY.replace('"sync"', '"warehouse_sync"')


@repair(
    LESSON,
    brief="It is 06:30 on 1 January 2024, on Airflow 2.11. The DAG sync has run every hour since "
    "midnight. This file replaces it with a DAG that has a new dag_id, and that DAG is "
    "unpaused at 08:30. Make sure that no hour is loaded twice, and that no hour is lost.",
    starter=RENAMED,
    solution=RENAMED.replace("2024, 1, 1", "2024, 1, 1, 6"),
    hints=[
        "The last run of the old DAG started at 06:00. Which interval did it cover?",
        "catchup=False would lose an hour. Use start_date to tell the new DAG where to begin.",
    ],
    now="2024-01-01",
    airflow=["2.11"],
    free=Free(dag_ids=True, task_ids=True, retries=True, when=True),
)
def rename_without_a_flood(sim: Simulation, file: DagFile) -> None:
    sim.deploy(HOURLY)
    shop.switch_on(sim, "2024-01-01 06:30").deploy(file)
    if sim.db.dags["sync"].listed:
        raise AirtimeError("The file still makes the DAG sync. It must have a new dag_id.")
    sim.run_until("2024-01-01 08:30")
    shop.switch_on(sim, "2024-01-01 10:30")
