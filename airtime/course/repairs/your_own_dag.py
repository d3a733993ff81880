"""The repairs of lesson 09."""

from datetime import datetime

from airtime.course import shop
from airtime.course.shop import dag, dag3
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("09_your_own_dag")
REPORT = dag("report", datetime(2024, 1, 1), "0 6 * * 1-5", shop.LOAD.replace("load", "report"))


@repair(
    LESSON,
    brief="Incident: on Airflow 2.11, Friday's report arrives only on Monday. The report for each "
    "day from Monday to Friday must start at 06:00 the next morning. Saturday and Sunday "
    "get no report. Change only the schedule and the template, because airtime does not run "
    "a task's code.",
    starter=REPORT,
    solution=dag(
        "report",
        datetime(2024, 1, 1),
        'CronTriggerTimetable("0 6 * * 2-6", timezone="UTC", interval=timedelta(days=1))',
        shop.LOAD.replace("load", "report"),
    ),
    hints=[
        "The runs must start on the days from Tuesday to Saturday.",
        "With a plain cron string, the ds of Tuesday's run is then Saturday. Count back one day "
        "from data_interval_end instead.",
        'Or use CronTriggerTimetable, from airflow.timetables.trigger, with timezone="UTC" and '
        "interval=timedelta(days=1).",
    ],
    now="2024-01-01",
    airflow=["2.11"],
    free=Free(
        dag_ids=True,
        task_ids=True,
        retries=True,
        manual_runs=True,
        catchup=True,
        before="2024-01-05 12:00",
        flood=True,
    ),
)
def fridays_report(sim: Simulation, file: DagFile) -> None:
    sim.deploy(file)
    shop.switch_on(sim, "2024-01-14")


STOCKTAKE = dag3("stocktake", datetime(2024, 1, 1), "0 9 1-7 * 1", catchup=False)


@repair(
    LESSON,
    brief="Incident: on Airflow 3.3, the stocktake (a count of the stock) should run at 09:00 UTC "
    "on the first Monday of each month. It ran eleven times in January. Fix its schedule.",
    starter=STOCKTAKE,
    solution=STOCKTAKE.replace("1-7 * 1", "* * 1#1"),
    hints=[
        "If a cron expression names both days of the month and days of the week, a day that "
        "matches either one gets a run.",
        "In the last field, 5#2 means the second Friday of the month.",
    ],
    now="2024-01-01",
    free=Free(
        dag_ids=True,
        task_ids=True,
        retries=True,
        logical_date=True,
        python=True,
        catchup=True,
        before="2024-01-02",
        flood=True,
    ),
)
def first_monday(sim: Simulation, file: DagFile) -> None:
    sim.deploy(file)
    shop.switch_on(sim, "2024-06-30")


HOLLOW = dag3(
    "sales",
    datetime(2024, 1, 1),
    "@daily",
    default_args='{"start_date": datetime(2024, 1, 8), "catchup": True}',
)


@repair(
    LESSON,
    brief="Incident: this DAG should load every day from 1 January 2024 on, with ds as the day to "
    "load. It was unpaused on 6 January, on Airflow 3.3. It shows one green run, but it "
    "has loaded nothing. Write the file that should have been deployed.",
    starter=HOLLOW,
    solution=dag3("sales", datetime(2024, 1, 1), "@daily", catchup=True),
    hints=[
        "There are two mistakes, and both are in default_args.",
    ],
    now="2024-01-06 09:00",
    free=Free(dag_ids=True, task_ids=True, retries=True, when=True),
)
def green_and_empty(sim: Simulation, file: DagFile) -> None:
    sim.deploy(file)
    shop.switch_on(sim, "2024-01-09 09:00")
