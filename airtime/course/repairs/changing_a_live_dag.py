"""The repairs of lesson 14."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common import words
from airtime.common.times import DAY
from airtime.course import facts, shop
from airtime.course.shop import dag
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("14_changing_a_live_dag")
JANUARY = datetime(2024, 1, 1)


LIVE = dag("sales", JANUARY, "0 2 * * *")
EDITED, PAUSED, UPGRADED = "2024-01-10 12:00", "2024-01-12 22:00", "2024-01-15 12:00"


@repair(
    LESSON,
    brief="On Airflow 2.11, sales has run at 02:00 each day, and loaded the day before. Your file "
    "replaces it at noon on Wednesday 10 January 2024. From Thursday on, its runs are to be due "
    "at 06:00. On Friday night it is paused, and on Monday at noon it is unpaused on Airflow 3.3, "
    "with the default settings. Keep the DAG's id, and load every day exactly once, in the run "
    "that is due the morning after it.",
    starter=dag("sales", JANUARY, "0 6 * * *"),
    solution=dag(
        "sales",
        datetime(2024, 1, 10),
        'CronDataIntervalTimetable("0 6 * * *", timezone="UTC")',
        catchup=True,
    ),
    hints=[
        "Tuesday has been loaded. No task runs for a date before start_date.",
        "Name the timetable, so that the upgrade has nothing to pick.",
        "Three runs fall due during the pause. What is catchup on 3.3, if the file does not say?",
    ],
    now="2024-01-01",
    airflow=["2.11"],
    picture=lambda sim: sim.timeline("sales", start="2024-01-08"),
    later=facts.in_the_long_run(lambda sim: facts.timed(sim, "load", UPGRADED)),
)
def through_both_changes(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(LIVE, "sales.py")
    shop.switch_on(sim, EDITED)
    sim.deploy(file, "sales.py")
    listed = sorted(dag_id for dag_id, row in sim.db.dags.items() if row.listed)
    yield f"a file that makes {words.listing(listed) if listed else 'no DAG'}"
    shop.switch_on(sim, PAUSED)
    yield from facts.timed(sim, "load", JANUARY)
    for dag_id in listed:
        sim.pause(dag_id)
    sim.run_until(UPGRADED)
    sim.upgrade()
    shop.switch_on(sim, sim.now + 2 * DAY)
    for load in facts.timed(sim, "load", PAUSED):
        yield f"{load}, after the upgrade to 3.3"
