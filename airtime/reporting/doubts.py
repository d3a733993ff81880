"""What an answer has to assume: the parts of a DAG that are not simulated."""

from collections.abc import Iterable, Iterator

from airtime.model.rows import DagRow, Run, TaskInstance
from airtime.reporting.links import Waiter, name_of
from airtime.reporting.sensors import sought_rows
from airtime.reporting.skips import parents
from airtime.scheduler import xcoms
from airtime.scheduler.installation import Installation


def first_doubt(airflow: Installation, subject: Waiter, causes: Iterable[Waiter]) -> str | None:
    """As a clause. It may come from anything that led to the subject, in any DAG."""
    seen: list[Waiter] = list(dict.fromkeys([subject, *causes]))
    known = set(seen)
    for waiter in seen:
        if doubt := next(_doubts(airflow, subject, waiter), None):
            return doubt
        more = [other for other in _rests_on(airflow, waiter) if other not in known]
        known.update(more)
        seen += more
    return None


def has_known_xcoms(airflow: Installation, ti: TaskInstance) -> bool:
    return not ti.count_unknown and xcoms.is_known(airflow, ti)


def _doubts(airflow: Installation, subject: Waiter, waiter: Waiter) -> Iterator[str]:
    """Only a task that has been tried counts. A branch affects only its downstream tasks."""
    if isinstance(waiter, DagRow):
        return
    run = _run_of(waiter)
    is_own = not isinstance(subject, DagRow) and run is _run_of(subject)
    whose = "the DAG's tasks" if is_own else f"the tasks of {run.owner.dag_id}"
    yield from (f"{whose} are unknown. {note}" for note in run.made_from.unknown_tasks)
    if isinstance(waiter, Run):
        return
    name = waiter.name if is_own else name_of(waiter)
    if waiter.count_unknown:
        yield f"airtime does not know the list that {name} is mapped over"
    if not waiter.try_number:
        return
    if cause := waiter.task.unsimulated or waiter.assumption:
        yield cause if waiter is subject else f"it depends on {name}, and {cause}"
    script = airflow.executor.scripts.get((run.owner.dag_id, waiter.task_id))
    steered = script and script.follows is not None
    has_run = airflow.run_tasks and waiter.task.call
    chooses = waiter.task.is_branch and "LatestOnlyOperator" not in waiter.task.classes
    if chooses and waiter is not subject and not steered and not has_run:
        yield f"it depends on {name}, and airtime does not run a branch's code"
    other = airflow.db.dags.get(waiter.sought.dag_id) if waiter.sought else None
    if other and other.dag.unsimulated:
        yield f"it depends on the runs of {other.dag_id}, and {other.dag.unsimulated}"


def _rests_on(airflow: Installation, waiter: Waiter) -> Iterator[Waiter]:
    if isinstance(waiter, DagRow):
        latest = {event.uri: event.source for event in airflow.db.asset_events}
        yield from filter(
            None, (latest.get(uri) for uri in airflow.db.uris_awaited_by(waiter) if uri)
        )
        return
    run = _run_of(waiter)
    yield from filter(None, [run.triggered_by, *(event.source for event in run.consumed)])
    if isinstance(waiter, Run):
        yield from run.tasks.values()
        return
    task = run.owner.dag.tasks.get(waiter.task_id, waiter.task)
    yield from parents(waiter, task)
    if waiter.sought and (row := airflow.db.dags.get(waiter.sought.dag_id)):
        yield from sought_rows(row, waiter.sought)
    if waiter.triggered and waiter.task.arguments.get("wait_for_completion"):
        yield waiter.triggered


def _run_of(waiter: Run | TaskInstance) -> Run:
    return waiter if isinstance(waiter, Run) else waiter.run
