"""The repairs of lesson 02."""

from datetime import datetime

from airtime.course import shop
from airtime.course.shop import dag
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("02_catchup")
MOVING = dag(
    "sales",
    "datetime.now() - timedelta(days=3)",
    "@daily",
    default_args='{"catchup": True, "max_active_runs": 2}',
)


@repair(
    LESSON,
    brief="It is 10 January 2024, on Airflow 2.11. Load every day from 1 January on, each exactly "
    "once, and then each new day. This must also work if the DAG is unpaused some days "
    "later. The warehouse can handle at most two loads at a time.",
    starter=MOVING,
    solution=dag("sales", datetime(2024, 1, 1), "@daily", catchup=True, max_active_runs=2),
    hints=[
        "start_date must be the first day to load, and it must not move.",
        "default_args are passed to the tasks. Is max_active_runs an argument of a task, or of "
        "the DAG?",
    ],
    now="2024-01-10 09:00",
    airflow=["2.11"],
    free=Free(dag_ids=True, task_ids=True, retries=True, when=True, at_once=2),
)
def gentle_catchup(sim: Simulation, file: DagFile) -> None:
    sim.deploy(file)
    shop.switch_on(sim, "2024-01-12 09:00")
