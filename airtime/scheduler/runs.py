"""The rules for runs: when one is created, when it starts, and how it ends."""

import hashlib
from datetime import datetime
from heapq import nlargest

from airtime.dagfile.definitions import Dag
from airtime.scheduler import limits, processor, tasks
from airtime.scheduler.agenda import RunAgenda
from airtime.scheduler.reasons import Why
from airtime.scheduler.rows import (
    BAD,
    FINISHED,
    Backfill,
    DagRow,
    Database,
    Run,
    RunType,
    State,
    TaskInstance,
)
from airtime.times import whole
from airtime.timetables.base import Interval


def new_run(
    db: Database,
    row: DagRow,
    run_type: RunType,
    logical_date: datetime | None,
    interval: Interval | None,
    run_after: datetime,
) -> Run:
    """Add a run, with its task instances. It has no state yet."""
    named_for = run_after if db.version.has_run_after else logical_date or run_after
    run_id = f"{run_type}__{whole(named_for).isoformat()}"
    if logical_date is None:  # Airflow adds eight random characters
        run_id += "_" + hashlib.sha256(b"%d" % db.runs_made).hexdigest()[:8]
    if run_id in row.runs:  # a second run in one second shows its fraction
        run_id = f"{run_type}__{named_for.replace(microsecond=db.now.microsecond).isoformat()}"
    run = Run(
        *(db.journal, row, db.runs_made + 1, run_id, run_type, logical_date, interval, run_after),
        *(db.now, row.dag, row.versions[-1], row.dag, RunAgenda(db.journal)),
    )
    db.add_run(run)
    tasks.verify_integrity(db, run, row.dag)
    limits.check_counts(db)
    return run


def create_due_run(db: Database, row: DagRow) -> bool:
    """One run for each DAG in each pass, once it is due and max_active_runs leaves room.

    If some run already has its logical date, that run silently takes its place.
    """
    info = row.next_run
    if info is None or info.run_after > db.now or row.held:
        return False
    if not db.version.plans_only_with_room and row.is_full():
        return False
    run = taken = row.run_on(info.interval.start)
    if run is None:
        run = new_run(db, row, RunType.SCHEDULED, info.interval.start, *info)
        db.move_run(run, State.QUEUED)
        db.record(row.dag_id, Why.RUN_CREATED, run.run_id, info.run_after)
    elif run.run_type is RunType.MANUAL and not run.took_a_turn:
        run.took_a_turn = True
        db.record(row.dag_id, Why.DATE_TAKEN, info.interval.start, run.run_id)
    processor.plan_if_room(db, row, run.interval if db.version.has_run_after else info.interval)
    return not taken or row.next_run != info


def is_the_schedulers(db: Database, run: Run) -> bool:
    """Where backfill is a command, the scheduler leaves its runs alone for ever."""
    return run.run_type is not RunType.BACKFILL or not db.version.backfill_is_a_command


def is_early(db: Database, run: Run) -> bool:
    """No task runs before its logical date."""
    return run.logical_date is not None and run.logical_date > db.now


def start_queued_runs(db: Database, row: DagRow) -> bool:
    started = []
    for backfill, queue in row.queues.items():
        if queue:
            limit = (backfill or row.dag).max_active_runs
            room = limit - sum(run.backfill is backfill for run in row.running)
            for run in queue:
                if room <= 0:
                    break
                if is_the_schedulers(db, run) and (
                    db.version.has_run_after or not is_early(db, run)
                ):
                    started.append(run)
                    room -= 1
    for run in started:
        db.move_run(run, State.RUNNING)
        db.record(row.dag_id, Why.RUN_STARTED, run.run_id)
    return bool(started)


def examine(db: Database, run: Run) -> None:
    """Time a running run out, or else schedule its tasks and see whether it is over."""
    row, dag = run.owner, run.owner.dag
    deadline = dag.dagrun_timeout and run.start_date and run.start_date + dag.dagrun_timeout
    if deadline and deadline <= db.now:
        _time_out(db, run)
    elif is_early(db, run):
        run.agenda.wait_until(run.logical_date)
    else:
        tasks.follow_edits(db, run)
        for ti in update_state(db, run, dag):
            tasks.schedule(db, ti, dag.tasks[ti.task_id])
    if run.state is State.RUNNING:
        if deadline:
            run.agenda.wake_by(deadline)
    elif db.version.rewinds_when_a_run_ends and run.run_type is not RunType.MANUAL:
        processor.plan_if_room(db, row, run.interval)


def _time_out(db: Database, run: Run) -> None:
    for ti in run.tasks.values():
        if ti.state not in FINISHED and (ti.state or db.version.timeout_skips_unstarted_tasks):
            ti.become(State.SKIPPED, db.now)
    _end(db, run, State.FAILED, Why.RUN_TIMED_OUT, run.owner.dag.dagrun_timeout)


def update_state(db: Database, run: Run, dag: Dag) -> list[TaskInstance]:
    """End a run that is over. Returns the task instances that are ready."""
    run.examined_at = db.now
    run.agenda.examined()
    if run.dag_seen is not dag:
        tasks.mark_removed(db, run, dag)
    if not run.agenda.unfinished:
        _judge_by_leaves(db, run, dag)
        return []
    ready, changed = tasks.find_ready(db, run, dag)
    if not ready and not changed and _is_deadlocked(db, run, dag):
        _end(db, run, State.FAILED, Why.RUN_DEADLOCKED)
    return ready


def _judge_by_leaves(db: Database, run: Run, dag: Dag) -> None:
    """Only the tasks with nothing after them decide, so a run with none at all succeeds."""
    for name, ti in run.tasks.items():
        if ti.state in BAD and dag.tasks[name].decides_run:
            _end(db, run, State.FAILED, Why.RUN_FAILED, name, ti.state)
            _pause_after_failures(db, run.owner)
            return
    _end(db, run, State.SUCCESS, Why.RUN_SUCCEEDED if run.tasks else Why.RUN_EMPTY)


def _is_deadlocked(db: Database, run: Run, dag: Dag) -> bool:
    """No unfinished task has its dependencies met, and none waits on anything outside the run.

    Looking for one applies the trigger rules again, even to a task that is already running.
    """
    for name in run.agenda.under_way.copy():
        met = tasks.is_met(db, run, dag, dag.tasks[name])
        if met is True or (met and _waits_outside(run, dag)):
            return False
        if met:
            tasks.rule_out(db, run.tasks[name], dag.tasks[name], met)
    return bool(run.agenda.unfinished) and not _waits_outside(run, dag)


def _waits_outside(run: Run, dag: Dag) -> bool:
    return any(
        ti.state is State.AWAITING_INPUT
        or dag.tasks[name].depends_on_past
        or dag.tasks[name].max_active_tis_per_dag is not None
        for name, ti in run.tasks.items()
        if ti.state not in FINISHED
    )


def _end(db: Database, run: Run, state: State, why: Why, *facts: object) -> None:
    db.move_run(run, state)
    run.reason = db.record(run.owner.dag_id, why, run.run_id, *facts)


def _pause_after_failures(db: Database, row: DagRow) -> None:
    if limit := row.dag.max_consecutive_failed_dag_runs:
        newest = nlargest(limit, row.runs.values(), key=lambda run: db.turn(run)[2:])
        if len(newest) == limit and all(run.state is State.FAILED for run in newest):
            db.set_paused(row, True)
            db.record(row.dag_id, Why.AUTO_PAUSED, limit)


def close_backfill(row: DagRow, backfill: Backfill) -> None:
    """It is over once none of its runs is queued or running, even if one is cleared later."""
    backfill.open = bool(row.queues.get(backfill)) or any(
        r.backfill is backfill for r in row.running
    )


def finish_paused_runs(db: Database, row: DagRow) -> bool:
    """A paused DAG schedules nothing, yet a run whose last tasks have finished still ends."""
    if not row.listed and not db.version.has_dag_versions:
        return False
    touched = (run for run in row.running if run.agenda.touched)
    due = [run for run in touched if run.examined_at and is_the_schedulers(db, run)]
    for run in due:
        update_state(db, run, row.dag)
        run.agenda.wake()
    return bool(due)
