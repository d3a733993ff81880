"""Which scheduled tasks get a worker slot, and which limit holds the others back."""

import heapq
from collections import defaultdict
from collections.abc import Iterator

from airtime.model.reasons import Reason, Why
from airtime.model.rows import Run, TaskInstance
from airtime.scheduler import executor, runs
from airtime.scheduler.installation import Installation

DEFAULT_POOL_SLOTS = 128


def hand_out(airflow: Installation) -> bool:
    """Scheduled tasks start in their turn, as far as the slots and their own limits allow."""
    waiting = [
        run
        for row in airflow.agenda.dags
        for run in row.running
        if run.agenda.scheduled and not row.is_paused and runs.is_run_by_the_scheduler(airflow, run)
    ]
    if not waiting:
        return False
    room = min(free_slots(airflow), airflow.version.settings.max_tis_per_query)
    running, started = _running(airflow), 0
    queues = [_in_turn(airflow, run, running) for run in waiting]
    for ti in heapq.merge(*queues, key=TaskInstance.turn) if len(queues) > 1 else queues[0]:
        if started >= room:
            break
        if not _own_limit(airflow, ti, running):
            running[_shares_limit_with(airflow, ti.run)] += 1
            started += 1
            executor.start_try(airflow, ti)
    return bool(started)


def free_slots(airflow: Installation, started_by: object = None) -> int:
    """The scheduler and each backfill command have their own `parallelism`, and share the pool."""
    tries = airflow.executor.tries
    own = sum(attempt.started_by is started_by for attempt in tries.values())
    return min(airflow.version.settings.parallelism - own, DEFAULT_POOL_SLOTS - len(tries))


def limit_reached(airflow: Installation, ti: TaskInstance) -> Reason | None:
    """Why a scheduled task has no slot."""
    reason = _own_limit(airflow, ti, _running(airflow))
    if not reason and free_slots(airflow) <= 0:
        return Reason(Why.NO_SLOT, (airflow.version.settings.parallelism,))
    return reason


def _shares_limit_with(airflow: Installation, run: Run) -> object:
    """max_active_tasks counts either within a run, or across all the runs of a DAG."""
    return run if airflow.version.max_active_tasks_is_per_run else run.owner


def _running(airflow: Installation) -> dict[object, int]:
    running: dict[object, int] = defaultdict(int)
    for ti in airflow.executor.tries:
        running[_shares_limit_with(airflow, ti.run)] += 1
    return running


def _in_turn(airflow: Installation, run: Run, running: dict[object, int]) -> Iterator[TaskInstance]:
    """A run's scheduled tasks, for as long as max_active_tasks leaves room for one."""
    for turn in run.agenda.scheduled.copy():
        if running[_shares_limit_with(airflow, run)] >= run.owner.dag.max_active_tasks:
            return
        yield run.tasks[turn.task_id]


def _own_limit(
    airflow: Installation, ti: TaskInstance, running: dict[object, int]
) -> Reason | None:
    row = ti.run.owner
    if running[_shares_limit_with(airflow, ti.run)] >= row.dag.max_active_tasks:
        return Reason(Why.MAX_ACTIVE_TASKS, (row.dag.max_active_tasks,))
    limit = row.dag.tasks.get(ti.task_id, ti.task).max_active_tis_per_dag
    if limit is not None:
        others = (*airflow.executor.tries, *airflow.executor.waits)
        if sum(other.run.owner is row and other.task_id == ti.task_id for other in others) >= limit:
            return Reason(Why.MAX_ACTIVE_TIS, (limit,))
    return None
