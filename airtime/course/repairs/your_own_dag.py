"""The repairs of lesson 09."""

from collections.abc import Iterator
from datetime import datetime

from airtime.course import facts, shop
from airtime.course.shop import dag, dag3
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("09_your_own_dag")


REPORT = dag("report", datetime(2024, 1, 1), "0 6 * * 1-5", shop.LOAD.replace("load", "report"))


def _reports(sim: Simulation) -> Iterator[str]:
    return facts.timed(sim, "report", since="2024-01-05 12:00")


@repair(
    LESSON,
    brief="Incident: on Airflow 2.11, Friday's report comes only on Monday. The report for each "
    "day from Monday to Friday is to start at 06:00 the next morning, and none for the weekend. "
    "Use only the schedule and the template, since task code is not run here.",
    starter=REPORT,
    solution=dag(
        "report",
        datetime(2024, 1, 1),
        'CronTriggerTimetable("0 6 * * 2-6", timezone="UTC", interval=timedelta(days=1))',
        shop.LOAD.replace("load", "report"),
    ),
    hints=[
        "The runs must start from Tuesday to Saturday.",
        "With a plain cron string, Tuesday's ds is then Saturday. Count back from the "
        "interval's end.",
        "Or use CronTriggerTimetable, from airflow.timetables.trigger, with "
        'timezone="UTC" and interval=timedelta(days=1).',
    ],
    now="2024-01-01",
    airflow=["2.11"],
    later=facts.in_the_long_run(_reports),
)
def fridays_report(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    return _reports(shop.switch_on(sim, "2024-01-14"))


STOCKTAKE = dag3("stocktake", datetime(2024, 1, 1), "0 9 1-7 * 1", catchup=False)


def _stocktakes(sim: Simulation) -> Iterator[str]:
    return facts.starts(sim, since="2024-01-02")


@repair(
    LESSON,
    brief="Incident: on Airflow 3.3, the stocktake is meant for 09:00 UTC on the first Monday of "
    "each month, and it ran eleven times in January. Mend its schedule.",
    starter=STOCKTAKE,
    solution=STOCKTAKE.replace("1-7 * 1", "* * 1#1"),
    hints=[
        "airtime.explain(your_file) names the trap.",
        "In the last field, 5#2 means the second Friday.",
    ],
    now="2024-01-01",
    later=facts.in_the_long_run(_stocktakes),
)
def first_monday(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    return _stocktakes(shop.switch_on(sim, "2024-06-30"))


HOLLOW = dag3(
    "sales",
    datetime(2024, 1, 1),
    "@daily",
    default_args='{"start_date": datetime(2024, 1, 8), "catchup": True}',
)


@repair(
    LESSON,
    brief="Incident: this DAG was to load every day from 1 January 2024 on, with ds as the day to "
    "load. It was unpaused on 6 January, on Airflow 3.3. It shows one green run, and has loaded "
    "nothing. Write the file that should have been deployed.",
    starter=HOLLOW,
    solution=dag3("sales", datetime(2024, 1, 1), "@daily", catchup=True),
    hints=["There are two faults, and both are in default_args."],
    now="2024-01-06 09:00",
    later=facts.in_the_long_run(facts.daily_loads),
)
def green_and_empty(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    return facts.daily_loads(shop.switch_on(sim, "2024-01-09 09:00"))
