"""The rules for runs: when one is created, when it starts, and how it ends."""

import hashlib
from bisect import insort
from datetime import datetime
from functools import partial
from heapq import nlargest
from itertools import islice

from airtime.common.times import DAWN, whole
from airtime.model.definitions import Dag
from airtime.model.reasons import Why
from airtime.model.rows import DagRow, Run, RunType, TaskInstance
from airtime.model.run_agenda import RunAgenda
from airtime.model.states import BAD, FINISHED, State
from airtime.scheduler import limits, processor, tasks
from airtime.scheduler.airflow2 import accidents
from airtime.scheduler.installation import Installation
from airtime.timetables.base import Interval
from airtime.timetables.simple import Continuous

# Creating a run


def create_due_run(airflow: Installation, row: DagRow) -> bool:
    """One run for each DAG in each pass, once it is due and max_active_runs leaves room.

    If a manual run already has its logical date, that run silently takes its place.
    """
    due = row.next_run
    if due is None or due.run_after > airflow.now or row.waits_for_room:
        return False
    if not airflow.version.plans_only_with_room and row.is_full() and not row.has_uncounted_run:
        return False
    run = existing = row.run_on(due.interval.start)
    if run is None:
        run = new_run(airflow, row, RunType.SCHEDULED, due.interval.start, *due)
        set_state(airflow, run, State.QUEUED)
        airflow.log.record(row.dag_id, Why.RUN_CREATED, run.run_id, due.run_after)
    elif not run.run_type.is_of_the_schedule and not run.replaced_a_scheduled_run:
        run.replaced_a_scheduled_run = True
        airflow.log.record(row.dag_id, Why.DATE_TAKEN, due.interval.start, run.run_id)
    last = run.interval if airflow.version.plans_from_the_run_it_finds else due.interval
    if last and last.end == airflow.now and isinstance(row.dag.timetable, Continuous):
        airflow.clock.nudge()  # or its next run would begin and end in one instant
    processor.plan_if_room(airflow, row, last)
    return not existing or row.next_run != due


def new_run(
    airflow: Installation,
    row: DagRow,
    run_type: RunType,
    logical_date: datetime | None,
    interval: Interval | None,
    run_after: datetime,
    run_id: str | None = None,
) -> Run:
    """Add a run, with its task instances. It has no state yet."""
    named_by = run_after if airflow.version.names_runs_by_run_after else logical_date or run_after
    run = Run(
        airflow.journal,
        owner=row,
        number=airflow.db.runs_made + 1,
        run_id=run_id or free_id(airflow, row, run_type, named_by, bool(logical_date)),
        run_type=run_type,
        logical_date=logical_date,
        interval=interval,
        run_after=run_after,
        created_at=airflow.now,
        made_from=row.dag,
        version=row.versions[-1],
        dag_seen=row.dag,
        agenda=RunAgenda(airflow.journal),
    )
    airflow.db.runs_made += 1
    row.add_run(run)
    tasks.add_missing(airflow, run, row.dag)
    limits.check_counts(airflow)
    return run


def free_id(
    airflow: Installation, row: DagRow, run_type: RunType, date: datetime, has_logical_date: bool
) -> str:
    run_id = f"{run_type}__{whole(date).isoformat()}"
    if not has_logical_date:  # Airflow adds eight random characters
        run_id += "_" + hashlib.sha256(b"%d" % airflow.db.runs_made).hexdigest()[:8]
    if run_id in row.runs:  # a second run in one second shows its fraction
        return f"{run_type}__{date.replace(microsecond=airflow.now.microsecond).isoformat()}"
    return run_id


# Starting it


def start_queued_runs(airflow: Installation, row: DagRow) -> bool:
    """As many as max_active_runs allows. A backfill has a queue and a limit of its own."""
    if not any(row.queues.values()):
        return False
    starting: list[Run] = []
    for backfill, queue in row.queues.items():
        running = sum(run.backfill is backfill for run in row.running)
        room = (backfill or row.dag).max_active_runs - running
        starting += islice((run for run in queue if _may_start(airflow, run)), max(room, 0))
    for run in starting:
        set_state(airflow, run, State.RUNNING)
        airflow.log.record(row.dag_id, Why.RUN_STARTED, run.run_id)
    return bool(starting)


def _may_start(airflow: Installation, run: Run) -> bool:
    must_wait = run.is_early(airflow.now) and not airflow.version.starts_runs_before_their_date
    return is_run_by_the_scheduler(airflow, run) and not must_wait


def is_run_by_the_scheduler(airflow: Installation, run: Run) -> bool:
    """Where backfill is a command, the scheduler leaves its runs alone forever."""
    return run.run_type is not RunType.BACKFILL or not airflow.version.backfill_is_a_command


def set_state(airflow: Installation, run: Run, state: State | None) -> None:
    """Change a run's state, and its dates with it. None is for a run that is deleted."""
    row, old, now = run.owner, run.state, airflow.now
    if state is old:
        return
    if old is State.RUNNING:
        row.running.remove(run)
    elif old is State.QUEUED:
        row.queues[run.backfill].remove(run)
    run.state, run.reason = state, None
    airflow.agenda.run_moved(run)
    airflow.db.run_changes += 1
    if state is State.QUEUED:
        run.start_date = run.end_date = None
        insort(row.queues.setdefault(run.backfill, []), run, key=partial(place_in_queue, airflow))
    elif state is State.RUNNING:
        run.start_date, run.end_date = now, None
        run.first_start = run.first_start or now
        row.running.append(run)
    elif old not in FINISHED:
        run.end_date = now


def by_date(airflow: Installation, run: Run) -> tuple[datetime, int]:
    by_run_after = airflow.version.orders_runs_by_run_after
    return run.run_after if by_run_after else run.logical_date or DAWN, run.number


def place_in_queue(airflow: Installation, run: Run) -> tuple[int, datetime, tuple[datetime, int]]:
    """A run that the scheduler has never examined goes before one that it has."""
    return run.place_in_backfill, run.examined_at or DAWN, by_date(airflow, run)


# Running it, and ending it


def examine_running_runs(airflow: Installation, row: DagRow) -> bool:
    now, moves_before, tasks_changed = airflow.now, airflow.db.run_changes, False
    due = [run for run in row.running if run.agenda.needs_examining(now)]
    if len(due) > 1:
        due.sort(key=lambda run: (run.examined_at is not None, by_date(airflow, run)))
    for run in due:
        if is_run_by_the_scheduler(airflow, run):
            _examine(airflow, run)
            tasks_changed |= run.agenda.changed and not run.is_early(now)
    return tasks_changed or airflow.db.run_changes != moves_before


def _examine(airflow: Installation, run: Run) -> None:
    """Time a run out, or else schedule its tasks and see whether it is over."""
    dag = run.owner.dag
    deadline = dag.dagrun_timeout and run.start_date and run.start_date + dag.dagrun_timeout
    if deadline and deadline <= airflow.now:
        _time_out(airflow, run)
    elif run.is_early(airflow.now):
        run.agenda.wake_at = run.logical_date
    else:
        tasks.follow_edits(airflow, run)
        ready = update_state(airflow, run, dag)
        if ready and run.agenda.under_way:
            run.agenda.changed = True  # the check for a deadlock is still to come
        for ti in ready:
            tasks.schedule(airflow, ti, dag.tasks[ti.task_id])
    if run.state is not State.RUNNING:
        accidents.rewind_the_schedule(airflow, run)
    elif deadline:
        run.agenda.wake_by(deadline)


def _time_out(airflow: Installation, run: Run) -> None:
    """Not even a teardown is spared."""
    limit = run.owner.dag.dagrun_timeout
    for ti in run.instances():
        if ti.state not in FINISHED and (ti.state or airflow.version.timeout_skips_unstarted_tasks):
            ti.become(State.SKIPPED, airflow.now)
            airflow.log.record_for(ti, Why.TASK_OUT_OF_TIME, limit)
    _end(airflow, run, State.FAILED, Why.RUN_TIMED_OUT, limit)


def update_state(airflow: Installation, run: Run, dag: Dag) -> list[TaskInstance]:
    """End a run that is over. Returns the task instances that are ready."""
    run.examined_at, run.agenda.changed = airflow.now, False
    if run.dag_seen is not dag:
        tasks.mark_removed(airflow, run, dag)
    if not run.agenda.unfinished:
        _judge_by_last_tasks(airflow, run, dag)
        return []
    ready, ruled_out = tasks.find_ready(airflow, run, dag)
    if not ready and not ruled_out and _is_deadlocked(airflow, run, dag):
        _end(airflow, run, State.FAILED, Why.RUN_DEADLOCKED)
    return ready


def _judge_by_last_tasks(airflow: Installation, run: Run, dag: Dag) -> None:
    """Only the leaf tasks decide, with teardowns left out. A run with no tasks succeeds."""
    bad = [(ti, dag.tasks[ti.task_id]) for ti in run.tasks.values() if ti.state in BAD]
    only_teardowns = bad and not any(task.decides_run for task in dag.tasks.values())
    for ti, task in bad:
        if task.decides_run or (only_teardowns and not task.downstream):
            why = Why.RUN_FAILED_BEFORE_TEARDOWN if task.downstream else Why.RUN_FAILED
            _end(airflow, run, State.FAILED, why, ti.name, ti.state)
            _pause_after_failures(airflow, run.owner)
            return
    if failed := [(ti, task) for ti, task in bad if ti.state is State.FAILED]:
        ti, task = min(failed, key=lambda pair: pair[1].is_teardown)
        why = Why.RUN_IGNORED_TEARDOWN if task.is_teardown else Why.RUN_SUCCEEDED_ANYWAY
        _end(airflow, run, State.SUCCESS, why, ti.name)
    else:
        _end(airflow, run, State.SUCCESS, Why.RUN_SUCCEEDED if run.tasks else Why.RUN_EMPTY)


def _is_deadlocked(airflow: Installation, run: Run, dag: Dag) -> bool:
    """No unfinished task has its dependencies met, and none waits on anything outside the run.

    This check applies the trigger rules again, even to a task that is already running.
    """
    for name in run.agenda.under_way.copy():
        ti = run.tasks[name]
        verdict = tasks.readiness(airflow, run, dag, dag.tasks[ti.task_id], ti.map_index)
        if isinstance(verdict, State) and not _waits_outside(run, dag):
            tasks.rule_out(airflow, ti, dag.tasks[ti.task_id], verdict)
        elif verdict:
            return False
    return bool(run.agenda.unfinished) and not _waits_outside(run, dag)


def _waits_outside(run: Run, dag: Dag) -> bool:
    return any(
        ti.state in (State.AWAITING_INPUT, State.DEFERRED)
        or (task := dag.tasks[ti.task_id]).depends_on_past
        or task.max_active_tis_per_dag is not None
        or task.max_active_tis_per_dagrun is not None
        for ti in run.instances()
        if ti.state not in FINISHED
    )


def _end(airflow: Installation, run: Run, state: State, why: Why, *facts: object) -> None:
    set_state(airflow, run, state)
    run.reason = airflow.log.record(run.owner.dag_id, why, run.run_id, *facts)


def _pause_after_failures(airflow: Installation, row: DagRow) -> None:
    if limit := row.dag.max_consecutive_failed_dag_runs:
        newest = nlargest(limit, row.runs.values(), key=partial(by_date, airflow))
        if len(newest) == limit and all(run.state is State.FAILED for run in newest):
            airflow.set_paused(row, True)
            airflow.log.record(row.dag_id, Why.AUTO_PAUSED, limit)


def close_finished_backfill(row: DagRow) -> None:
    """It is over once none of its runs is queued or running, even if one is cleared later."""
    if (backfill := row.backfill) and backfill.open:
        is_running = any(run.backfill is backfill for run in row.running)
        backfill.open = is_running or bool(row.queues.get(backfill))


def finish_paused_runs(airflow: Installation, row: DagRow) -> bool:
    """A paused DAG schedules nothing, yet a run whose last tasks have finished still ends."""
    if not row.listed and not airflow.version.remembers_unlisted_dags:
        return False
    begun = (
        run for run in row.running if run.examined_at and is_run_by_the_scheduler(airflow, run)
    )
    due = [run for run in begun if run.agenda.changed]
    for run in due:
        update_state(airflow, run, row.dag)
        run.agenda.wake()
    return bool(due)
