"""The repairs of lesson 07."""

from collections.abc import Iterator
from datetime import date, datetime

from airtime.common.errors import AirtimeError
from airtime.common.times import DAY, SECOND
from airtime.course import shop
from airtime.course.shop import HOUR, dag3
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free, Scene
from airtime.loading.source import DagFile
from airtime.model.rows import Request, Run
from airtime.model.states import BAD
from airtime.simulation.door import Simulation

LESSON = Lesson("07_human_in_the_loop")
REVIEW = """
    review = ApprovalOperator(
        task_id="review",
        subject="Publish the prices of {{ ds }}?",
        response_timeout=timedelta(hours=4),
        defaults="Approve",
    )
    publish = BashOperator(task_id="publish", bash_command="publish")
    notify = BashOperator(task_id="notify", bash_command="notify")
    review >> publish >> notify
"""
TRUSTING = dag3("prices", datetime(2024, 1, 1), "@daily", REVIEW)


@repair(
    LESSON,
    brief="On Airflow 3.3, the prices must be published only if somebody approves them within "
    "four hours. notify must run every day, whatever the answer is, and no task may fail. "
    "Keep the three task ids and their commands.",
    starter=TRUSTING,
    solution=TRUSTING.replace('"Approve"', '"Reject"').replace(
        '"notify")', '"notify", trigger_rule="none_failed")'
    ),
    hints=[
        "If nobody answers in time, the task uses its defaults. What should the answer be then?",
        "When a task is skipped, the tasks after it are skipped too, unless their trigger_rule "
        "says otherwise.",
    ],
    now="2024-01-01",
    picture=Simulation.grid,
    free=Free(
        dag_ids=True,
        retries=True,
        python=True,
        hour=True,
        late=None,
        catchup=True,
        before="2024-01-03",
        flood=True,
    ),
)
def silence_means_no(sim: Simulation, file: DagFile) -> Iterator[Scene]:
    sim.deploy(file)
    shop.switch_on(sim, "2024-01-02")
    for day, scene, option, wait in (
        (3, "When the reviewer approves in the last second", "Approve", 4 * HOUR - SECOND),
        (4, "When the reviewer rejects", "Reject", HOUR),
        (5, "When nobody answers within four hours", "Approve", 4 * HOUR + SECOND),
        (6, "When publish fails, and is cleared", "Approve", HOUR),
    ):
        run, request = _request_of(sim, date(2024, 1, day))
        yield Scene(scene, since=request.created_at)
        sim.behave(run.owner.dag_id, "publish", fails=1000 * (day == 6))
        sim.run_until(request.created_at + wait)
        if not request.responded_at:
            user = next(iter(request.prompt.assigned_users), "admin")
            sim.respond(run.owner.dag_id, run.run_id, "review", option, user)
    sim.run_until(sim.now + 3 * HOUR)
    sim.behave(run.owner.dag_id, "publish")
    for task_id in [task_id for task_id, ti in run.tasks.items() if ti.state in BAD]:
        sim.clear(run.owner.dag_id, run.run_id, task_id)
    sim.run_until("2024-01-09")


def _request_of(sim: Simulation, day: date) -> tuple[Run, Request]:
    """Wait for the request of that day's run, at whatever time of day it comes."""
    while sim.now.date() <= day + DAY:
        for run in sim.db.all_runs():
            is_of_the_day = run.run_after.astimezone(run.owner.dag.schedule_zone).date() == day
            if is_of_the_day and "review" in run.tasks and (asked := run.tasks["review"].request):
                return run, asked
        sim.run_until(sim.now + HOUR / 2)
    raise AirtimeError(f"No task called review asks for an answer on {day}.")
