"""`airflow dags backfill` on Airflow 2: a process of its own, which schedules its own tasks.

It ignores pause and outage, keeps the DAG as it was at launch, and works in whole batches.
"""

from dataclasses import dataclass, field
from datetime import datetime

from airtime.common import words
from airtime.common.errors import Refused
from airtime.model.definitions import Dag
from airtime.model.journal import Row
from airtime.model.reasons import Why
from airtime.model.rows import DagRow, Run, RunType, TaskInstance
from airtime.model.states import BAD, FINISHED, GOOD, SCHEDULABLE, State
from airtime.scheduler import actions, dependencies, executor, runs, slots, tasks
from airtime.scheduler.installation import Installation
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
    airflow: Installation, row: DagRow, infos: list[RunInfo], dates: Restriction, reprocess: str
) -> None:
    first, last = dates.earliest or airflow.now, dates.latest or airflow.now
    in_range = [
        run for run in row.by_date if run.logical_date and first <= run.logical_date <= last
    ]
    busy = [
        run
        for run in in_range
        if run.state is State.RUNNING and run.run_type is not RunType.BACKFILL
    ]
    if busy and reprocess != "completed":
        raise Refused(f"{busy[0]} is in that range and still running. Wait for it to end.")
    dag = airflow.folder.find_dag(row.dag, airflow.now) if airflow.outage else row.dag
    if dag is None:
        raise Refused(f"No file defines the DAG {row.dag_id!r} any more.")
    for run in in_range if reprocess == "completed" else ():
        actions.reset(airflow, run, actions.clearable(airflow, run))
    if not busy:  # the command clears first, and only then notices a running run and gives up
        left = {info.interval.start: info for info in infos}
        command = Command(airflow.journal, row, dag, first, reprocess == "failed", left)
        airflow.executor.commands.append(command)
        _take_turn(airflow, command)


def take_turns(airflow: Installation) -> bool:
    changed = False
    for command in airflow.executor.commands.copy():
        changed |= _take_turn(airflow, command)
    return changed


def deadlines(airflow: Installation) -> list[datetime | None]:
    return [command.wake_at for command in airflow.executor.commands]


def _take_turn(airflow: Installation, command: Command) -> bool:
    """Returns whether it changed anything."""
    before = _summary(airflow, command)
    _collect(airflow, command)
    if not command.to_run and not command.sent:
        was_busy = bool(command.batch)
        _end_batch(airflow, command)
        if (
            command.failed
            or not command.left
            or airflow.db.dags.get(command.row.dag_id) is not command.row
        ):
            if command.left:
                undone = words.count(len(command.left), "date")
                airflow.log.record(command.dag.dag_id, Why.BACKFILL_STOPPED, undone)
            airflow.executor.commands.remove(command)
            return True
        if was_busy and not command.batch:
            return True  # it sleeps between batches, and another command may take the room
        _begin_batch(airflow, command)
    _send(airflow, command)
    _end_batch(airflow, command)
    return before != _summary(airflow, command)


def _summary(airflow: Installation, command: Command) -> object:
    instances = (ti for run in command.batch for ti in run.tasks.values())
    return (
        airflow.db.run_changes,
        len(command.to_run),
        dict(command.sent),
        [ti.state for ti in instances],
    )


def _begin_batch(airflow: Installation, command: Command) -> None:
    """As many runs as max_active_runs leaves room for. One that exists is taken over."""
    row, dag = command.row, command.dag
    for date, info in command.left.items():
        run = row.run_on(date)
        active = sum(other.run_type is not RunType.MANUAL for other in row.running)
        if active >= dag.max_active_runs and not (run and run.state is State.RUNNING):
            if date > (row.by_date[-1].logical_date or date):
                break
            if run:
                run.start_date = airflow.now
            continue
        run = run or runs.new_run(airflow, row, RunType.BACKFILL, date, *info)
        runs.set_state(airflow, run, State.RUNNING)
        run.run_type, run.start_date = RunType.BACKFILL, airflow.now
        if run not in command.batch:
            command.batch.append(run)
        tasks.add_missing(airflow, run, dag)
        for ti in run.tasks.values():
            if ti.state is State.SCHEDULED:
                ti.become(None, airflow.now)
        tasks.mark_removed(airflow, run, dag)
        ready, _ = tasks.find_ready(airflow, run, dag)
        for ti in ready:
            _schedule(airflow, ti)
        command.to_run |= {ti: None for ti in run.tasks.values() if ti.state is not State.REMOVED}


def _schedule(airflow: Installation, ti: TaskInstance) -> None:
    ti.try_number += 1
    ti.decide(State.SCHEDULED, airflow.now)


def _send(airflow: Installation, command: Command) -> None:
    """Task by task, from the top of the DAG. If nothing can ever be sent, the command fails."""
    order = {name: place for place, name in enumerate(command.dag.tasks)}
    stuck, command.wake_at = 0, None
    for ti in sorted(command.to_run, key=lambda ti: order[ti.task_id]):
        active = sum(each.run.owner is command.row for each in airflow.executor.tries)
        if active + sum(not has for has in command.sent.values()) >= command.dag.max_active_tasks:
            break
        stuck += not _consider(airflow, command, ti)
    if stuck and stuck == len(command.to_run) and not command.sent:
        command.failed, command.to_run = True, {}
    for ti in sorted(command.sent, key=lambda ti: -ti.task.priority):
        if not command.sent[ti] and slots.has_room(airflow, command, ti):
            command.sent[ti] = True
            executor.start_try(
                airflow, ti, command, ignore_past=ti.run.logical_date == command.start
            )


def _consider(airflow: Installation, command: Command, ti: TaskInstance) -> bool:
    """Returns False for a task instance that has to wait for something other than time."""
    run, dag, task = ti.run, command.dag, command.dag.tasks[ti.task_id]
    if ti.state in BAD and command.reruns_failed:
        _schedule(airflow, ti)
        if run not in command.batch:
            command.batch.append(run)
    if ti.state not in GOOD | BAD:
        met = dependencies.trigger_rule(airflow, run, dag, task, ti.map_index)
        if isinstance(met, State):
            tasks.rule_out(airflow, ti, task, met)
        elif (due := dependencies.next_try_at(ti, task)) and due > airflow.now:
            command.wake_at = min(due, command.wake_at or due)
            return True
        elif met and _may_start(airflow, command, ti):
            ti.try_number += ti.state not in (State.SCHEDULED, State.UP_FOR_RESCHEDULE)
            ti.become(State.QUEUED, airflow.now)
            command.sent[ti] = False
        else:
            return ti.state is State.UP_FOR_RETRY
    command.failed |= ti.state in BAD
    del command.to_run[ti]
    return True


def _may_start(airflow: Installation, command: Command, ti: TaskInstance) -> bool:
    run, task = ti.run, command.dag.tasks[ti.task_id]
    if run.state is not State.RUNNING or ti.state not in {*SCHEDULABLE, State.SCHEDULED}:
        return False
    date = run.logical_date or airflow.now
    if date > airflow.now or date > (task.end_date or date):
        return False
    return date == command.start or not dependencies.waits_for_past(run, command.dag, task)


def _collect(airflow: Installation, command: Command) -> None:
    """Take back the task instances that workers have finished with."""
    for ti in list(command.sent):
        if ti.state not in (State.RUNNING, State.QUEUED, State.RESTARTING) or not ti.run.state:
            del command.sent[ti]
            command.failed |= ti.state is State.FAILED or not ti.run.state
            if ti.state not in FINISHED and ti.run.state:
                command.to_run[ti] = None


def _end_batch(airflow: Installation, command: Command) -> None:
    for run in list(command.batch):
        if run.state:
            runs.update_state(airflow, run, command.dag)
        if run.state is not State.RUNNING:
            command.batch.remove(run)
            command.left.pop(run.logical_date or airflow.now, None)
