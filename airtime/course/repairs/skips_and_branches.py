"""The repairs of lesson 10."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common.times import DAY
from airtime.course import shop
from airtime.course.shop import HOUR, MINUTE
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free, Scene
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("10_skips_and_branches")
VERSIONS = ("2.11", "3.3")
MODULES = {
    "LatestOnlyOperator": "latest_only",
    "BranchPythonOperator": "python",
    "ShortCircuitOperator": "python",
}


def _daily(dag_id: str, day: datetime, tasks: str, catchup: bool = False) -> DagFile:
    imports, body = shop.dag(dag_id, day, "@daily", tasks, catchup=catchup).text.split("\n\n", 1)
    for name, module in MODULES.items():
        if name in tasks:
            imports += f"\nfrom airflow.operators.{module} import {name}"
    return DagFile(f"{imports}\n\n{body}")


STOCK = """
    choose = BranchPythonOperator(task_id="choose", python_callable=lambda: "quick")
    full = BashOperator(task_id="full", bash_command="full")
    quick = BashOperator(task_id="quick", bash_command="quick")
    report = BashOperator(task_id="report", bash_command="report")
    mail = BashOperator(task_id="mail", bash_command="mail")
    choose >> [full, quick] >> report >> mail
"""
MENDED = STOCK.replace(
    '"report")', '"report", trigger_rule="none_failed_min_one_success")'
).replace("report >> mail", 'report >> LatestOnlyOperator(task_id="latest") >> mail')


@repair(
    LESSON,
    brief="This DAG is unpaused on 5 January, on Airflow 2.11 and on 3.3. The task choose picks "
    "one way to count the stock: full or quick. Every run, old or new, must make its report "
    "after the chosen count has succeeded. If that count fails, or if neither is chosen, "
    "there must be no report. mail must run after a report has succeeded, but not in the "
    "old runs that catchup makes. Keep the schedule, the dag_id, the five task ids and "
    "their commands.",
    starter=_daily("stock", datetime(2024, 1, 1), STOCK, catchup=True),
    solution=_daily("stock", datetime(2024, 1, 1), MENDED, catchup=True),
    hints=[
        "report needs a trigger rule that allows one skipped parent, but not two, and no failed "
        "parent.",
        "LatestOnlyOperator is in airflow.operators.latest_only. In an old run, it skips the "
        "tasks after it.",
    ],
    now="2024-01-05 09:00",
    airflow=VERSIONS,
    picture=Simulation.grid,
    free=Free(retries=True, python=True, late=None),
)
def every_report_one_mail(sim: Simulation, file: DagFile) -> Iterator[Scene]:
    sim.deploy(file)
    for scene, path, takes, fails in (
        ("When quick is chosen", "quick", 10 * MINUTE, 0),
        ("When full is chosen", "full", 10 * MINUTE, 0),
        ("When full fails", "full", MINUTE, 1000),
        ("When full is slow", "full", 3 * HOUR, 0),
        ("When neither count is chosen", None, None, 0),
        ("When quick fails", "quick", MINUTE, 1000),
        ("When quick is slow", "quick", 3 * HOUR, 0),
        ("When quick is chosen", "quick", MINUTE, 0),
    ):
        yield Scene(scene)
        sim.behave("stock", "choose", follows=path or [])
        if path:
            sim.behave("stock", path, takes=takes, fails=fails)
        shop.switch_on(sim, sim.now.replace(hour=23) + DAY * bool(shop.runs(sim)))
