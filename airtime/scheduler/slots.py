"""Which scheduled tasks get a worker slot, and which limit holds the others back."""

import heapq
from collections import defaultdict
from collections.abc import Iterator

from airtime.model.reasons import Reason, Why
from airtime.model.rows import Run, TaskInstance
from airtime.model.states import State
from airtime.scheduler import executor, runs
from airtime.scheduler.installation import Installation

Usage = dict[object, int]  # tasks that run, by run or DAG; and slots that are taken, by pool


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
    room = min(_free_workers(airflow), airflow.version.settings.max_tis_per_query)
    running, started = _running(airflow), 0
    queues = [_in_turn(airflow, run, running) for run in waiting]
    for ti in heapq.merge(*queues, key=TaskInstance.turn) if len(queues) > 1 else queues[0]:
        if started >= room:
            break
        if not _own_limit(airflow, ti, running):
            _count_in(airflow, running, ti)
            started += 1
            executor.start_try(airflow, ti)
    return bool(started)


def _free_workers(airflow: Installation, started_by: object = None) -> int:
    """The scheduler and each backfill command have their own `parallelism`."""
    tries = airflow.executor.tries.values()
    own = sum(attempt.started_by is started_by for attempt in tries)
    return airflow.version.settings.parallelism - own


def has_room(airflow: Installation, command: object, ti: TaskInstance) -> bool:
    """For a task of a backfill command, which shares the pools with the scheduler."""
    in_pool = not _pool_limit(airflow, ti, _running(airflow))
    return in_pool and _free_workers(airflow, command) > 0


def limit_reached(airflow: Installation, ti: TaskInstance) -> Reason | None:
    """Why a scheduled task has no slot."""
    reason = _own_limit(airflow, ti, _running(airflow))
    if not reason and _free_workers(airflow) <= 0:
        return Reason(Why.NO_SLOT, (airflow.version.settings.parallelism,))
    return reason


def holders(airflow: Installation) -> list[TaskInstance]:
    """Those that take up slots of their pool: running tasks, and in some pools deferred ones."""
    held = [ti for ti in airflow.executor.tries if ti.state is State.RUNNING]
    for ti in airflow.executor.waiting() if airflow.executor.waits else ():
        pool = airflow.db.pools.get(ti.task.pool)
        if ti.state is State.DEFERRED and pool and pool.include_deferred:
            held.append(ti)
    return held


def _shares_limit_with(airflow: Installation, run: Run) -> object:
    """max_active_tasks counts either within a run, or across all the runs of a DAG."""
    return run if airflow.version.max_active_tasks_is_per_run else run.owner


def _running(airflow: Installation) -> Usage:
    running: Usage = defaultdict(int)
    for ti in holders(airflow) if airflow.executor.tries or airflow.executor.waits else ():
        _count_in(airflow, running, ti)
    return running


def _count_in(airflow: Installation, running: Usage, ti: TaskInstance) -> None:
    running[_shares_limit_with(airflow, ti.run)] += ti.state is not State.DEFERRED
    running[ti.task.pool] += ti.task.pool_slots


def _in_turn(airflow: Installation, run: Run, running: Usage) -> Iterator[TaskInstance]:
    """A run's scheduled tasks, for as long as max_active_tasks leaves room for one."""
    agenda, held, held_back = run.agenda, set(), 0
    for turn in agenda.scheduled.copy():
        if running[_shares_limit_with(airflow, run)] >= run.owner.dag.max_active_tasks:
            return
        ti = run.tasks[turn.name]
        if turn.map_index < 0:
            yield ti
        elif ti.task_id not in held:
            yield ti
            if ti.state is State.SCHEDULED:  # what holds back one copy holds back the others
                held.add(ti.task_id)
                held_back += agenda.scheduled_copies[ti.task_id]
        elif held_back == len(agenda.scheduled):
            return


def _own_limit(airflow: Installation, ti: TaskInstance, running: Usage) -> Reason | None:
    row = ti.run.owner
    if reason := _pool_limit(airflow, ti, running):
        return reason
    if running[_shares_limit_with(airflow, ti.run)] >= row.dag.max_active_tasks:
        return Reason(Why.MAX_ACTIVE_TASKS, (row.dag.max_active_tasks,))
    task = row.dag.tasks.get(ti.task_id, ti.task)
    if (limit := task.max_active_tis_per_dag) is not None and len(_active(airflow, ti)) >= limit:
        return Reason(Why.MAX_ACTIVE_TIS, (limit,))
    limit = task.max_active_tis_per_dagrun
    if limit is not None and sum(other.run is ti.run for other in _active(airflow, ti)) >= limit:
        return Reason(Why.MAX_ACTIVE_TIS_PER_RUN, (limit,))
    return None


def _active(airflow: Installation, ti: TaskInstance) -> list[TaskInstance]:
    """The active instances of the same task, in any run."""
    active = list(airflow.executor.tries)
    if airflow.version.deferred_tasks_count_as_active:
        waiting = airflow.executor.waiting()
        active += (other for other in waiting if other.state is not State.UP_FOR_RESCHEDULE)
    return [
        each for each in active if each.run.owner is ti.run.owner and each.task_id == ti.task_id
    ]


def _pool_limit(airflow: Installation, ti: TaskInstance, running: Usage) -> Reason | None:
    """A task whose pool does not exist waits forever, and nothing fails."""
    name, needed = ti.task.pool, ti.task.pool_slots
    if not (pool := airflow.db.pools.get(name)):
        return Reason(Why.NO_POOL, (name,))
    if pool.slots < 0 or running[name] + needed <= pool.slots:
        return None
    if needed > pool.slots:
        return Reason(Why.POOL_TOO_SMALL, (name, needed, pool.slots))
    return Reason(Why.POOL_FULL, (name, max(pool.slots - running[name], 0), pool.slots, needed))
