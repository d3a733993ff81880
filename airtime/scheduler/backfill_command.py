"""`airflow dags backfill` on Airflow 2: a process of its own, which schedules its own tasks.

It ignores pause and outage, keeps the DAG as it was at launch, and works in whole batches.
"""

from dataclasses import dataclass, field
from datetime import datetime

from airtime import words
from airtime.checkpoint import Row
from airtime.dagfile.definitions import Dag
from airtime.errors import Refused
from airtime.scheduler import actions, dependencies, runs, tasks, workers
from airtime.scheduler.reasons import Why
from airtime.scheduler.rows import (
    BAD,
    FINISHED,
    GOOD,
    SCHEDULABLE,
    DagRow,
    Database,
    Run,
    RunType,
    State,
    TaskInstance,
)
from airtime.timetables.base import Restriction, RunInfo


@dataclass(slots=True, eq=False)
class Command(Row):
    row: DagRow
    dag: Dag
    start: datetime | None
    reruns_failed: bool
    left: dict[datetime, RunInfo]
    batch: list[Run] = field(default_factory=list)
    to_run: dict[TaskInstance, None] = field(default_factory=dict)
    sent: dict[TaskInstance, bool] = field(default_factory=dict)  # and whether a worker has it
    failed: bool = False
    wake_at: datetime | None = None


def launch(
    db: Database, row: DagRow, infos: list[RunInfo], dates: Restriction, reprocess: str
) -> None:
    first, last = dates.earliest or db.now, dates.latest or db.now
    in_range = [r for r in row.by_date if r.logical_date and first <= r.logical_date <= last]
    busy = [r for r in in_range if r.state is State.RUNNING and r.run_type is not RunType.BACKFILL]
    if busy and reprocess != "completed":
        raise Refused(f"{busy[0]} is in that range and still running. Wait for it to end.")
    dag = db.folder.find_dag(row.dag, db.now) if db.outage else row.dag
    if dag is None:
        raise Refused(f"No file defines the DAG {row.dag_id!r} any more.")
    for run in in_range if reprocess == "completed" else ():
        actions.reset(db, run, actions.clearable(db, run))
    if not busy:  # the command clears first, and only then notices a running run and gives up
        left = {info.interval.start: info for info in infos}
        command = Command(db.journal, row, dag, first, reprocess == "failed", left)
        db.commands.append(command)
        take_turn(db, command)


def take_turn(db: Database, command: Command) -> bool:
    """Returns whether it changed anything."""
    before = _summary(db, command)
    _collect(db, command)
    if not command.to_run and not command.sent:
        was_busy = bool(command.batch)
        _end_batch(db, command)
        if command.failed or not command.left or db.dags.get(command.row.dag_id) is not command.row:
            if command.left:
                undone = words.count(len(command.left), "date")
                db.record(command.dag.dag_id, Why.BACKFILL_STOPPED, undone)
            db.commands.remove(command)
            return True
        if was_busy and not command.batch:
            return True  # it sleeps between batches, and another command may take the room
        _begin_batch(db, command)
    _send(db, command)
    _end_batch(db, command)
    return before != _summary(db, command)


def _summary(db: Database, command: Command) -> object:
    instances = (ti for run in command.batch for ti in run.tasks.values())
    return db.run_changes, len(command.to_run), dict(command.sent), [t.state for t in instances]


def _begin_batch(db: Database, command: Command) -> None:
    """As many runs as max_active_runs leaves room for. One that exists is taken over."""
    row, dag = command.row, command.dag
    for date, info in command.left.items():
        run = row.run_on(date)
        active = sum(r.run_type is not RunType.MANUAL for r in row.running)
        if active >= dag.max_active_runs and not (run and run.state is State.RUNNING):
            if date > (row.by_date[-1].logical_date or date):
                break
            if run:
                run.start_date = db.now
            continue
        run = run or runs.new_run(db, row, RunType.BACKFILL, date, *info)
        db.move_run(run, State.RUNNING)
        run.run_type, run.start_date = RunType.BACKFILL, db.now
        if run not in command.batch:
            command.batch.append(run)
        tasks.verify_integrity(db, run, dag)
        for ti in run.tasks.values():
            if ti.state is State.SCHEDULED:
                ti.become(None, db.now)
        tasks.mark_removed(db, run, dag)
        for ti in tasks.find_ready(db, run, dag)[0]:
            _schedule(db, ti)
        command.to_run |= {ti: None for ti in run.tasks.values() if ti.state is not State.REMOVED}


def _schedule(db: Database, ti: TaskInstance) -> None:
    ti.try_number += 1
    ti.decide(State.SCHEDULED, db.now)


def _send(db: Database, command: Command) -> None:
    """Task by task, from the top of the DAG. If nothing can ever be sent, the command fails."""
    order = {name: place for place, name in enumerate(command.dag.tasks)}
    stuck, command.wake_at = 0, None
    for ti in sorted(command.to_run, key=lambda ti: order[ti.task_id]):
        active = sum(each.run.owner is command.row for each in db.tries)
        if active + sum(not has for has in command.sent.values()) >= command.dag.max_active_tasks:
            break
        stuck += not _consider(db, command, ti)
    if stuck and stuck == len(command.to_run) and not command.sent:
        command.failed, command.to_run = True, {}
    for ti in sorted(command.sent, key=lambda ti: -ti.task.priority):
        if not command.sent[ti] and workers.free_slots(db, command) > 0:
            command.sent[ti] = True
            workers.start_try(db, ti, command, first=ti.run.logical_date == command.start)


def _consider(db: Database, command: Command, ti: TaskInstance) -> bool:
    """Returns False for a task instance that has to wait for something other than time."""
    run, dag, task = ti.run, command.dag, command.dag.tasks[ti.task_id]
    if ti.state in BAD and command.reruns_failed:
        _schedule(db, ti)
        if run not in command.batch:
            command.batch.append(run)
    if ti.state not in GOOD | BAD:
        met = dependencies.trigger_rule(db, run, dag, task)
        if isinstance(met, State):
            tasks.rule_out(db, ti, task, met)
        elif (due := dependencies.next_try_at(ti, task)) and due > db.now:
            command.wake_at = min(due, command.wake_at or due)
            return True
        elif met and _may_start(db, command, ti):
            ti.try_number += ti.state is not State.SCHEDULED
            ti.become(State.QUEUED, db.now)
            command.sent[ti] = False
        else:
            return ti.state is State.UP_FOR_RETRY
    command.failed |= ti.state in BAD
    del command.to_run[ti]
    return True


def _may_start(db: Database, command: Command, ti: TaskInstance) -> bool:
    run, task = ti.run, command.dag.tasks[ti.task_id]
    if run.state is not State.RUNNING or ti.state not in {*SCHEDULABLE, State.SCHEDULED}:
        return False
    date = run.logical_date or db.now
    if date > db.now or date > (task.end_date or date):
        return False
    return date == command.start or not dependencies.waits_for_past(run, command.dag, task)


def _collect(db: Database, command: Command) -> None:
    """Take back the task instances that workers have finished with."""
    for ti in list(command.sent):
        if ti.state not in (State.RUNNING, State.QUEUED, State.RESTARTING) or not ti.run.state:
            del command.sent[ti]
            command.failed |= ti.state is State.FAILED or not ti.run.state
            if ti.state not in FINISHED and ti.run.state:
                command.to_run[ti] = None


def _end_batch(db: Database, command: Command) -> None:
    for run in list(command.batch):
        if run.state:
            runs.update_state(db, run, command.dag)
        if run.state is not State.RUNNING:
            command.batch.remove(run)
            command.left.pop(run.logical_date or db.now, None)
