"""The repairs of lesson 10."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import facts, shop
from airtime.course.shop import HOUR, MINUTE, runs
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.rows import Run
from airtime.model.states import State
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


def _ran(run: Run, task_id: str) -> bool:
    return task_id in run.tasks and run.tasks[task_id].state is State.SUCCESS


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


def _work_of_new_runs(sim: Simulation, until: datetime, case: str) -> Iterator[str]:
    before = len(runs(sim))
    shop.switch_on(sim, until)
    for run in runs(sim)[before:]:
        order = [name for name in ("choose", "full", "quick", "report", "mail") if _ran(run, name)]
        work, free_at = "", run.created_at
        for name in order:
            task = run.tasks[name]
            is_early = task.start_date and task.start_date < free_at
            work += f", {name}" + (" (too early)" if is_early else "")
            free_at = task.end_date or free_at
        yield (
            f"{case}, the run dated {stamp(shop.dated(run))} does "
            f"{work.removeprefix(', ') or 'nothing'}"
        )


def _other_days(sim: Simulation) -> Iterator[str]:
    for path in ("full", "quick"):
        sim.behave("stock", "choose", follows=path)
        sim.behave("stock", path, fails=1000)
        yield from _work_of_new_runs(sim, sim.now + DAY, f"when {path} fails")
        sim.behave("stock", path, takes=3 * HOUR)
        yield from _work_of_new_runs(sim, sim.now + DAY, f"when {path} is slow")
    sim.behave("stock", "report", fails=1000)
    yield from _work_of_new_runs(sim, sim.now + DAY, "when report fails")
    sim.behave("stock", "report")
    sim.behave("stock", "choose", follows=[])
    yield from _work_of_new_runs(sim, sim.now + DAY, "when neither count is chosen")
    sim.behave("stock", "choose", follows="quick")
    yield from _work_of_new_runs(sim, sim.now + facts.LONG, "when quick is chosen")


@repair(
    LESSON,
    brief="This DAG is unpaused on 5 January, on Airflow 2.11 and on 3.3. Every run, old or new, "
    "is to make its report once the chosen count has succeeded. If that count fails, or neither "
    "is chosen, there is no report. mail follows a report that succeeded, but not in the old runs "
    "that catchup makes. Keep the schedule, the DAG's id and the five task ids.",
    starter=_daily("stock", datetime(2024, 1, 1), STOCK, catchup=True),
    solution=_daily("stock", datetime(2024, 1, 1), MENDED, catchup=True),
    hints=[
        "Which trigger rule lets a skipped parent pass, but not two of them, and no failure?",
        "LatestOnlyOperator is in airflow.operators.latest_only. It skips what is below it.",
    ],
    now="2024-01-05 09:00",
    airflow=VERSIONS,
    picture=Simulation.grid,
    later=_other_days,
)
def every_report_one_mail(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    for path, wait in (("quick", 3 * HOUR), ("full", DAY)):
        sim.behave("stock", "choose", follows=path)
        sim.behave("stock", path, takes=10 * MINUTE)
        yield from _work_of_new_runs(sim, sim.now + wait, f"when {path} is chosen")
