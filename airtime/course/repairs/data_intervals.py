"""The repairs of lesson 01."""

from datetime import datetime

from airtime.course import shop
from airtime.course.shop import dag
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("01_data_intervals")
EXPORT = (
    'BashOperator(\n    task_id="export",\n    bash_command="export --from {{ ds }} --to '
    '{{ ds }}",\n)'
)
EVERY_THIRD = dag("export", datetime(2024, 1, 1), "0 0 * * 1,4", EXPORT)


@repair(
    LESSON,
    brief="The export runs on Mondays and Thursdays, on Airflow 2.11. It exports the orders from "
    "the --from date up to, but not including, the --to date. The two dates are the same "
    "now, so it exports nothing. Keep the schedule, and change the command so that every "
    "day is exported exactly once.",
    starter=EVERY_THIRD,
    solution=EVERY_THIRD.replace("--to {{ ds }}", "--to {{ data_interval_end | ds }}"),
    hints=[
        "The intervals are three and four days long, so adding a fixed number of days does not "
        "work.",
        "A template can use data_interval_end. Write `| ds` after it to turn it into a date.",
    ],
    now="2024-01-01",
    airflow=["2.11"],
    free=Free(dag_ids=True, task_ids=True, retries=True, manual_runs=True, text=r"[ T]00:00:00\S*"),
)
def every_day_once(sim: Simulation, file: DagFile) -> None:
    sim.deploy(file)
    shop.switch_on(sim, "2024-01-16")
