"""What a person can do to history: trigger, clear, mark and delete.

Each action checks all that it needs before it changes a row, so a refusal changes nothing.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import SupportsIndex

from airtime import words
from airtime.dagfile.loaded import Loaded
from airtime.errors import Refused, suggest
from airtime.scheduler import runs, tasks
from airtime.scheduler.reasons import Why
from airtime.scheduler.rows import (
    BAD,
    FINISHED,
    DagRow,
    Database,
    Run,
    RunType,
    State,
    TaskInstance,
)
from airtime.timetables.base import NoAnswer

AT_WORK = {State.RUNNING, State.AWAITING_INPUT, State.UP_FOR_RESCHEDULE}


def find_dag(db: Database, dag_id: object) -> DagRow:
    if isinstance(dag_id, str) and dag_id in db.dags:
        return db.dags[dag_id]
    broken = [f" {name} did not load: {it.problem}" for name, it in db.parsed.items() if it.problem]
    shown = repr(dag_id) if isinstance(dag_id, str) else "by that name: give its dag_id, in quotes"
    raise Refused(f"There is no DAG {shown}. {suggest(dag_id, db.dags)}{''.join(broken)}")


def find_run(row: DagRow, run: object) -> Run:
    """By its id, or by its position in order of creation."""
    if isinstance(run, str) and run in row.runs:
        return row.runs[run]
    if isinstance(run, SupportsIndex) and -len(row.runs) <= int(run) < len(row.runs):
        return list(row.runs.values())[run]
    raise Refused(
        f"{row.dag_id} has no run {run!r}. It has {words.count(len(row.runs), 'run')}: give a "
        "run_id, or a position (0 for the first, -1 for the newest)."
    )


def find_task(run: Run, task_id: object) -> TaskInstance:
    if isinstance(task_id, str) and task_id in run.tasks:
        return run.tasks[task_id]
    if isinstance(task_id, str) and task_id in run.owner.dag.tasks:
        raise Refused(f"{run} has no instance of {task_id!r}: the run has not seen that task.")
    raise Refused(f"{run} has no task {task_id!r}. {suggest(task_id, run.tasks)}")


def need_file(row: DagRow) -> None:
    if not row.listed:
        raise Refused(f"No file defines the DAG {row.dag_id!r} any more.")


def need_definition(db: Database, row: DagRow) -> None:
    if not db.version.has_dag_versions:
        need_file(row)


def trigger(db: Database, row: DagRow, logical_date: datetime | None) -> Run:
    """The timetable infers the interval from the logical date."""
    need_file(row)
    if logical_date is None and db.version.manual_runs_need_a_date:
        logical_date = db.now
    if logical_date and (other := row.run_on(logical_date)):
        raise Refused(f"{other} already has that logical date. Clear it to run it again.")
    try:
        interval = row.dag.timetable.manual_interval(logical_date) if logical_date else None
    except NoAnswer as failure:
        raise Refused(str(failure)) from None
    run = runs.new_run(db, row, RunType.MANUAL, logical_date, interval, db.now)
    db.move_run(run, State.QUEUED)
    return run


def clear(db: Database, run: Run, task_id: str | None, downstream: bool, latest: bool) -> None:
    need_definition(db, run.owner)
    dag = run.owner.dag
    chosen = clearable(db, run)
    if task_id is not None:
        names = {task_id, *(dag.below(task_id) if downstream else ())}
        chosen = [ti for ti in chosen if ti.task_id in names]
        if not chosen and find_task(run, task_id):
            raise Refused(f"The DAG no longer has the task {task_id!r}, so it cannot be cleared.")
    if not chosen:
        raise Refused(f"{run} has no instance of any task that the DAG has now: nothing to clear.")
    reset(db, run, chosen, latest)


def clearable(db: Database, run: Run) -> list[TaskInstance]:
    known = run.tasks if db.version.has_dag_versions else run.owner.dag.tasks
    return [ti for name, ti in run.tasks.items() if name in known]


def reset(db: Database, run: Run, chosen: Iterable[TaskInstance], latest: bool = False) -> None:
    """Clearing keeps try_number and the old dates, grants fresh retries, and wakes the run."""
    row, chosen = run.owner, list(chosen)
    latest = latest and db.version.has_dag_versions
    for ti in chosen:
        if ti.state not in FINISHED and ti.archived_try != ti.try_number:
            ti.end_date = db.now
        ti.archived_try = ti.try_number
        if ti.state is State.RUNNING:
            ti.become(State.RESTARTING, db.now)
            continue
        ti.become(None, db.now)
        ti.task = row.dag.tasks.get(ti.task_id, ti.task)
        ti.max_tries, ti.resuming = ti.try_number + ti.task.retries, False
        ti.version = row.versions[-1] if latest else ti.version
    if chosen and latest:
        run.version = row.versions[-1]
        run.version.runs.append(run)
    if chosen and run.state in FINISHED:
        run.examined_at = None
        db.move_run(run, State.QUEUED)
        if latest:
            tasks.verify_integrity(db, run, row.dag)
            tasks.mark_removed(db, run, row.dag)
    run.dag_seen = None


def mark_run(db: Database, run: Run, state: State) -> None:
    """Tasks at work get the run's state, and those still to come are skipped."""
    dag = run.owner.dag
    if state is State.RUNNING and not db.version.can_set_a_run_running:
        raise Refused(f"{db.version} cannot set a run to running. Mark it queued, or clear it.")
    if state is not State.RUNNING:
        need_definition(db, run.owner)
    covers_all = state is State.SUCCESS and db.version.marking_success_covers_all_tasks
    if covers_all or (state is State.FAILED and any(ti.run is run for ti in db.tries)):
        _update_before_marking(db, run)
    for name, ti in run.tasks.items() if state in FINISHED else ():
        if name in dag.tasks and ti.state is not state:
            if covers_all or ti.state in AT_WORK:
                _mark(db, ti, state)
            elif ti.state not in FINISHED:
                _mark(db, ti, State.SKIPPED)
    db.move_run(run, state)
    if state is State.RUNNING:
        run.start_date = db.now
    run.reason = db.record(dag.dag_id, Why.RUN_MARKED, run.run_id, state)


def mark_task(db: Database, run: Run, task_id: str, state: State) -> None:
    """Failed tasks downstream of it are cleared, and only that wakes a finished run."""
    need_definition(db, run.owner)
    dag, ti = run.owner.dag, find_task(run, task_id)
    if task_id not in dag.tasks:
        raise Refused(f"The DAG no longer has the task {task_id!r}, so it cannot be marked.")
    if ti.state is state and db.version.refuses_a_mark_that_changes_nothing:
        raise Refused(f"{task_id} is already {state}.")
    _update_before_marking(db, run)
    if ti.state is not state:
        _mark(db, ti, state)
    below = dag.below(task_id)
    if len(below) + 1 == len(dag.tasks):  # for the whole DAG, Airflow does not filter by task
        below = run.tasks.keys() - {task_id}
    reset(db, run, (ti for ti in clearable(db, run) if ti.task_id in below and ti.state in BAD))


def _update_before_marking(db: Database, run: Run) -> None:
    if db.version.marking_updates_the_run:
        verified = run.verified
        tasks.verify_integrity(db, run, run.owner.dag)
        tasks.mark_removed(db, run, run.owner.dag)
        run.verified = verified


def _mark(db: Database, ti: TaskInstance, state: State) -> None:
    ti.decide(state, db.now)
    db.explain(ti, Why.TASK_MARKED, state)


def delete_run(db: Database, run: Run) -> None:
    if run.state is State.RUNNING and not db.version.can_delete_a_running_run:
        raise Refused(f"{db.version} does not delete a running run. Mark it failed first.")
    row = run.owner
    db.move_run(run, None)
    del row.runs[run.run_id]
    if run.logical_date:
        row.by_date.remove(run)
        row.deleted_dates.add(run.logical_date)


def delete_dag(db: Database, row: DagRow) -> None:
    """If its file is still there, the next parse finds a new DAG, paused and with no history."""
    if any(ti.run.owner is row for ti in db.tries):
        raise Refused(f"{row.dag_id} has tasks running. Wait for them, or mark them first.")
    for run in row.runs.values():
        db.move_run(run, None)
    del db.dags[row.dag_id]
    db.holds = [hold for hold in db.holds if hold.dag_id != row.dag_id]
    db.open_holds = {key: hold for key, hold in db.open_holds.items() if hold.dag_id != row.dag_id}
    db.agenda.forget(row)
    unread = {row.dag.file: Loaded()} if row.dag.file in db.parsed else {}
    db.parsed = {**db.parsed, **unread}
