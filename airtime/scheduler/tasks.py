"""The rules for a run's task instances: which exist, and which may be scheduled."""

from airtime.dagfile.definitions import Dag, Kind, Task
from airtime.scheduler import dependencies
from airtime.scheduler.reasons import Why
from airtime.scheduler.rows import (
    FINISHED,
    SCHEDULABLE,
    Database,
    Run,
    RunType,
    State,
    TaskInstance,
)


def verify_integrity(db: Database, run: Run, dag: Dag) -> None:
    """Give a run an instance of each task whose dates cover it. A backfill gets every task."""
    is_new, version = run.verified is None, run.owner.versions[-1]
    run.verified = dag
    version.runs.append(run)
    for name, task in dag.tasks.items():
        if ti := run.tasks.get(name):
            if ti.state is State.REMOVED:
                ti.become(None, db.now)
        elif run.run_type is RunType.BACKFILL or task.covers(run.logical_date):
            db.tasks_made += 1
            ti = TaskInstance(db.journal, run, task, db.tasks_made, version, task.retries)
            run.tasks[name] = ti
            run.agenda.task_added(name)
            if not is_new:
                db.explain(ti, Why.TASK_ADDED)


def follow_edits(db: Database, run: Run) -> None:
    """A running run takes up an edit. A finished run ignores it until it is woken."""
    dag, latest = run.owner.dag, run.owner.versions[-1]
    if not db.version.has_dag_versions:
        if run.verified is not dag and run.verified != dag:
            verify_integrity(db, run, dag)
        return
    for ti in run.tasks.values():
        if ti.version is latest:
            return
    verify_integrity(db, run, dag)
    for ti in run.tasks.values():
        if ti.state not in FINISHED:
            ti.version = latest


def mark_removed(db: Database, run: Run, dag: Dag) -> None:
    """An instance of a task that the DAG no longer has is removed, even if it had succeeded."""
    run.dag_seen = dag
    run.agenda.dag_changed(run)
    for name, ti in run.tasks.items():
        if name not in dag.tasks and ti.state is not State.REMOVED:
            ti.become(State.REMOVED, db.now)
            db.explain(ti, Why.TASK_REMOVED)


def find_ready(db: Database, run: Run, dag: Dag) -> tuple[list[TaskInstance], bool]:
    """The instances whose dependencies are met, and whether any was found never to run.

    Only those that may have become ready are looked at. What one finding means for the tasks
    below it is left to the next pass.
    """
    ready, ruled_out = [], []
    for ti in run.agenda.take_tasks_to_check(run):
        if ti.state not in SCHEDULABLE:
            continue
        task = dag.tasks[ti.task_id]
        met = is_met(db, run, dag, task)
        if met is True:
            run.agenda.check_again(task.task_id)
            if task.depends_on_past and dependencies.waits_for_past(run, dag, task):
                run.agenda.watch_other_runs()
            elif ti.state and (due := dependencies.next_try_at(ti, task)) and due > db.now:
                run.agenda.wake_by(due)
            else:
                ready.append(ti)
        elif met:
            ruled_out.append((ti, task, met))
    for ti, task, state in ruled_out:
        rule_out(db, ti, task, state)
    return ready, bool(ruled_out)


def is_met(db: Database, run: Run, dag: Dag, task: Task) -> bool | State:
    if dependencies.passed_over_by(run, task):
        return State.SKIPPED
    return dependencies.trigger_rule(db, run, dag, task)


def rule_out(db: Database, ti: TaskInstance, task: Task, state: State) -> None:
    ti.decide(state, db.now)
    if parent := dependencies.passed_over_by(ti.run, task):
        db.explain(ti, Why.TASK_PASSED_OVER, parent)
    else:
        db.explain(ti, Why.TASK_RULED_OUT, state, task.trigger_rule)


def schedule(db: Database, ti: TaskInstance, task: Task) -> None:
    """try_number rises here. An EmptyOperator succeeds on the spot, without a worker."""
    ti.try_number += ti.state is not State.UP_FOR_RESCHEDULE
    if task.kind is Kind.EMPTY:
        ti.become(State.SUCCESS, db.now)
        ti.start_date = ti.end_date = db.now
    else:
        ti.become(State.SCHEDULED, db.now)
