"""The repairs of lesson 14."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common.times import DAY
from airtime.course import shop
from airtime.course.shop import dag
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free, Scene
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("14_changing_a_live_dag")
JANUARY = datetime(2024, 1, 1)
LIVE = dag("sales", JANUARY, "0 2 * * *")
EDITED, PAUSED, UPGRADED = "2024-01-10 12:00", "2024-01-12 22:00", "2024-01-15 12:00"


@repair(
    LESSON,
    brief="On Airflow 2.11, sales has run at 02:00 each day and loaded the day before. Your file "
    "replaces it at noon on Wednesday 10 January 2024. From Thursday on, its runs must be "
    "due at 06:00. On Friday night the DAG is paused. On Monday at noon it is unpaused on "
    "Airflow 3.3, which has the default settings. Keep the dag_id, and load every day "
    "exactly once, in the run that is due on the next morning.",
    starter=dag("sales", JANUARY, "0 6 * * *"),
    solution=dag(
        "sales",
        datetime(2024, 1, 10),
        'CronDataIntervalTimetable("0 6 * * *", timezone="UTC")',
        catchup=True,
    ),
    hints=[
        "Tuesday has already been loaded. No task runs for a date before start_date.",
        "Name the timetable in the file, so that the upgrade cannot change it.",
        "Three runs become due during the pause. What is catchup on 3.3 if the file does not "
        "set it?",
    ],
    now="2024-01-01",
    airflow=["2.11"],
    picture=lambda sim: sim.timeline("sales", start="2024-01-08"),
    free=Free(task_ids=True, retries=True, manual_runs=True, late=None),
)
def through_both_changes(sim: Simulation, file: DagFile) -> Iterator[Scene]:
    sim.deploy(LIVE, "sales.py")
    shop.switch_on(sim, EDITED)
    yield Scene("After your file is deployed")
    sim.deploy(file, "sales.py")
    shop.switch_on(sim, PAUSED)
    for dag_id in sim.db.dags:
        sim.pause(dag_id)
    sim.run_until(UPGRADED)
    yield Scene("After the upgrade")
    sim.upgrade()
    shop.switch_on(sim, sim.now + 3 * DAY)
