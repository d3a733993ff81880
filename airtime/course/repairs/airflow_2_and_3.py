"""The repairs of lesson 03."""

from datetime import datetime

from airtime.course import shop
from airtime.course.shop import dag
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("03_airflow_2_and_3")
OLD = dag(
    "sales",
    datetime(2024, 1, 1),
    "0 6 * * *",
    shop.LOAD.replace("{{ ds }}", "{{ execution_date | ds }}"),
)


@repair(
    LESSON,
    brief="This file works on Airflow 2.11: each morning it loads the day before, and it catches "
    "up on days that it has missed. Make it do the same on both 2.11 and 3.3, and keep its "
    "dag_id. Your file is deployed before the upgrade, because changing the timetable after "
    "3.3 has made a run can lose a day.",
    starter=OLD.replace("schedule=", "schedule_interval="),
    solution=dag(
        "sales",
        datetime(2024, 1, 1),
        'CronDataIntervalTimetable("0 6 * * *", timezone="UTC")',
        catchup=True,
    ),
    hints=[
        "Fix the import error first. Then replace the template name that Airflow 3 no longer has.",
        "Two defaults are different on Airflow 3: catchup, and the timetable that a cron string "
        "gets.",
        "CronDataIntervalTimetable is in airflow.timetables.interval, and it needs a timezone.",
        "In real life, name the timetable before the upgrade. If 3.3 has already made a run "
        "from a plain cron string, naming it skips one interval. You then have to delete the "
        "runs whose interval has no length, and backfill each date that has no run.",
    ],
    now="2024-01-04 09:00",
    airflow=["2.11", "3.3"],
    free=Free(task_ids=True, retries=True, manual_runs=True, late=None),
)
def same_on_both(sim: Simulation, file: DagFile) -> None:
    sim.deploy(file)
    shop.switch_on(sim, "2024-01-06 09:00")
