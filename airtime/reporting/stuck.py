"""Why is a run or a task instance in the state that it is in?"""

from collections.abc import Iterator

from airtime.common import words
from airtime.model.reasons import Why
from airtime.model.rows import Run, TaskInstance
from airtime.model.states import State
from airtime.reporting import copies
from airtime.reporting.causes import ran_nothing
from airtime.reporting.chains import chain_from, told
from airtime.reporting.doubts import first_doubt
from airtime.reporting.experiments import Part
from airtime.reporting.links import first_few
from airtime.scheduler.actions import find_task
from airtime.scheduler.installation import Installation

__all__ = ["ran_nothing", "run_status", "status_of_task", "unknown_state"]


def unknown_state(
    airflow: Installation, subject: Run | TaskInstance, others: copies.Copies = ()
) -> list[str]:
    """What to say first of a run, or of one of its tasks, that depends on what is not simulated.

    `others` are all the copies of a mapped task, if the answer is about them all.
    """
    run, name = (
        (subject, subject.run_id) if isinstance(subject, Run) else (subject.run, subject.name)
    )
    name = others[0].task_id if others else name
    reason = subject.reason
    if run.state is State.QUEUED or (reason and reason.why in (Why.RUN_MARKED, Why.TASK_MARKED)):
        return []
    if not (cause := first_doubt(airflow, subject, [*chain_from(airflow, subject), *others])):
        return []
    return [
        f"The state of {name} is unknown: {cause.removesuffix('.')}.",
        "The rest of this answer is true only in the simulation.",
    ]


def run_status(airflow: Installation, run: Run) -> Iterator[Part]:
    yield from unknown_state(airflow, run)
    yield from told(chain_from(airflow, run))


def status_of_task(
    airflow: Installation, run: Run, task_id: str, map_index: int | None = None
) -> Iterator[Part]:
    """Of a mapped task: how its copies stand, and then the story of the one that matters most."""
    ti, instances = find_task(run, task_id, map_index), run.instances_of(task_id)
    if map_index is not None or not copies.are_expanded(instances):
        yield from task_status(airflow, ti)
        return
    worst = copies.overall(instances)
    alike = [ti for ti in instances if copies.state_of(ti) == worst]
    yield from unknown_state(airflow, alike[0], instances)
    count = "1 copy" if len(instances) == 1 else f"{len(instances):,} copies"
    yield f"{task_id} is mapped, and has {count}: {copies.summary(instances)}."
    if 1 < len(alike) < len(instances):
        names = words.listing(first_few(ti.name for ti in alike))
        yield f"The copies with {f'the state {worst}' if worst else 'no state'} are {names}."
    if worst is not State.SUCCESS:
        yield from told(chain_from(airflow, alike[0]))


def task_status(airflow: Installation, ti: TaskInstance) -> Iterator[Part]:
    yield from unknown_state(airflow, ti)
    yield from told(chain_from(airflow, ti))
