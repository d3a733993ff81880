"""The repairs of lesson 07."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.common.times import DAY, SECOND
from airtime.common.words import stamp
from airtime.course import facts, shop
from airtime.course.shop import HOUR, dag3, runs
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.rows import Request, Run
from airtime.model.states import State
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


def _unanswered(sim: Simulation) -> Iterator[str]:
    shop.switch_on(sim, sim.now + facts.LONG)
    done = Counter(
        (shop.start(run).astimezone(run.owner.dag.schedule_zone).date(), name)
        for run in runs(sim)
        for name, ti in run.tasks.items()
        if ti.state is State.SUCCESS
    )
    for day in shop.week(datetime(2024, 1, 20), facts.LONG.days - 20):
        for name in ("publish", "notify"):
            yield f"with no answer on {day}, {name} runs {words.count(done[day, name], 'time')}"


@repair(
    LESSON,
    brief="On Airflow 3.3, prices are to be published if somebody approves within four hours, and "
    "not otherwise. notify is to run every day, whatever the answer, and no task may fail. Keep "
    "the three task ids.",
    starter=TRUSTING,
    solution=TRUSTING.replace('"Approve"', '"Reject"').replace(
        '"notify")', '"notify", trigger_rule="none_failed")'
    ),
    hints=[
        "What should silence mean?",
        "A skip spreads downstream, unless a trigger_rule stops it.",
    ],
    now="2024-01-01",
    picture=Simulation.grid,
    later=_unanswered,
)
def silence_means_no(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    shop.switch_on(sim, sim.now + SECOND)
    for case, option, wait in (
        ("Approve in the last second", "Approve", 4 * HOUR - SECOND),
        ("Reject", "Reject", HOUR),
        ("Approve just after the four hours", "Approve", 4 * HOUR + SECOND),
    ):
        run, request = _next_request(sim)
        sim.run_until(request.created_at + wait)
        if not request.responded_at:
            user = next(iter(request.prompt.assigned_users), "admin")
            sim.respond(run.owner.dag_id, run.run_id, "review", option, user)
        sim.run_until(sim.now + HOUR)
        for name in ("publish", "notify"):
            ran = name in run.tasks and run.tasks[name].state is State.SUCCESS
            yield f"after {case}, {name} {'runs' if ran else 'does not run'}"


def _next_request(sim: Simulation) -> tuple[Run, Request]:
    """Wait for the next request, at whatever time of day it comes."""
    since = sim.now - SECOND
    while sim.now < since + 3 * DAY:
        for ti in sim.awaiting_input:
            if ti.task_id == "review" and ti.request and ti.request.created_at >= since:
                return ti.run, ti.request
        sim.run_until(sim.now + HOUR / 2)
    raise AirtimeError(f"No task called review waits for an answer in 3 days from {stamp(since)}.")
