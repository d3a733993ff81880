"""Why is a run or a task instance in the state that it is in?"""

from collections.abc import Iterator

from airtime.model.reasons import Why
from airtime.model.rows import Run, TaskInstance
from airtime.model.states import State
from airtime.reporting.causes import ran_nothing
from airtime.reporting.chains import chain_from, told
from airtime.reporting.doubts import first_doubt
from airtime.reporting.experiments import Part
from airtime.scheduler.installation import Installation

__all__ = ["ran_nothing", "run_status", "task_status", "unknown_state"]


def unknown_state(airflow: Installation, run: Run, task_id: str | None = None) -> list[str]:
    """What to say first of a run, or of one of its tasks, that depends on what is not simulated."""
    subject = run.tasks[task_id] if task_id else run
    reason = subject.reason
    if run.state is State.QUEUED or (reason and reason.why in (Why.RUN_MARKED, Why.TASK_MARKED)):
        return []
    if not (cause := first_doubt(airflow, subject, chain_from(airflow, subject))):
        return []
    return [
        f"The state of {task_id or run} is unknown: {cause.removesuffix('.')}.",
        "The rest of this answer is true only in the simulation.",
    ]


def run_status(airflow: Installation, run: Run) -> Iterator[Part]:
    yield from unknown_state(airflow, run)
    yield from told(chain_from(airflow, run))


def task_status(airflow: Installation, ti: TaskInstance) -> Iterator[Part]:
    yield from unknown_state(airflow, ti.run, ti.task_id)
    yield from told(chain_from(airflow, ti))
