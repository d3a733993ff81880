"""The rules for a run's task instances: which exist, and which may be scheduled."""

from airtime.model.definitions import Dag, Task
from airtime.model.reasons import Why
from airtime.model.rows import Run, RunType, TaskInstance
from airtime.model.states import FINISHED, SCHEDULABLE, State
from airtime.scheduler import dependencies
from airtime.scheduler.installation import Installation


def add_missing(airflow: Installation, run: Run, dag: Dag) -> None:
    """Give a run an instance of each task whose dates cover it. A backfill gets every task."""
    is_new, version = run.verified is None, run.owner.versions[-1]
    run.verified = dag
    version.runs.append(run)
    for name, task in dag.tasks.items():
        if ti := run.tasks.get(name):
            if ti.state is State.REMOVED:
                ti.become(None, airflow.now)
        elif run.run_type is RunType.BACKFILL or task.covers(run.logical_date):
            airflow.db.tasks_made += 1
            ti = TaskInstance(
                airflow.journal, run, task, airflow.db.tasks_made, version, task.retries
            )
            run.tasks[name] = ti
            run.agenda.task_added(name)
            if not is_new:
                airflow.log.record_for(ti, Why.TASK_ADDED)


def follow_edits(airflow: Installation, run: Run) -> None:
    """A running run follows an edit. A finished run ignores it until it is cleared or queued."""
    dag, latest = run.owner.dag, run.owner.versions[-1]
    if not airflow.version.has_dag_versions:
        if run.verified is not dag and run.verified != dag:
            add_missing(airflow, run, dag)
        return
    for ti in run.tasks.values():
        if ti.version is latest:
            return
    add_missing(airflow, run, dag)
    for ti in run.tasks.values():
        if ti.state not in FINISHED:
            ti.version = latest


def mark_removed(airflow: Installation, run: Run, dag: Dag) -> None:
    """An instance of a task that the DAG no longer has is removed, even if it had succeeded."""
    run.dag_seen = dag
    run.agenda.check_all(run.tasks)
    for name, ti in run.tasks.items():
        if name not in dag.tasks and ti.state is not State.REMOVED:
            ti.become(State.REMOVED, airflow.now)
            airflow.log.record_for(ti, Why.TASK_REMOVED)


def find_ready(airflow: Installation, run: Run, dag: Dag) -> tuple[list[TaskInstance], bool]:
    """Which waiting tasks can start, and whether any was found that never will.

    What one finding means for the tasks below it is left to the next pass.
    """
    ready, ruled_out = [], {}
    for name in run.agenda.take_tasks_to_check():
        ti = run.tasks.get(name)
        if ti and ti.state in SCHEDULABLE:
            verdict = readiness(airflow, run, dag, dag.tasks[name])
            if isinstance(verdict, State):
                ruled_out[ti] = verdict
            elif verdict and _its_time_has_come(airflow, ti, dag):
                ready.append(ti)
    for ti, state in ruled_out.items():
        rule_out(airflow, ti, dag.tasks[ti.task_id], state)
    return ready, bool(ruled_out)


def readiness(airflow: Installation, run: Run, dag: Dag, task: Task) -> bool | State:
    """True if the tasks above let it start, False if they still may, or the state that it gets."""
    if dependencies.passed_over_by(run, task):
        return State.SKIPPED
    verdict = dependencies.trigger_rule(airflow, run, dag, task)
    return State.SKIPPED if verdict is True and task.maps_over_nothing else verdict


def could_start(airflow: Installation, ti: TaskInstance) -> bool:
    """Whether other tasks, in this run and the one before, allow it."""
    run, dag = ti.run, ti.run.owner.dag
    task = dag.tasks[ti.task_id]
    is_ready = readiness(airflow, run, dag, task) is True
    return is_ready and not dependencies.waits_for_past(run, dag, task)


def _its_time_has_come(airflow: Installation, ti: TaskInstance, dag: Dag) -> bool:
    """It may still wait for the run before, or for its next try. The agenda is told which."""
    task, agenda = dag.tasks[ti.task_id], ti.run.agenda
    agenda.check_again(task.task_id)
    if task.depends_on_past and dependencies.waits_for_past(ti.run, dag, task):
        agenda.watch_other_runs()
        return False
    if ti.state and (due := dependencies.next_try_at(ti, task)) and due > airflow.now:
        if ti.state is State.UP_FOR_RETRY or ti not in airflow.executor.waits:
            agenda.wake_by(due)  # a sensor's next poke is left to watches.py
        return False
    return True


def rule_out(airflow: Installation, ti: TaskInstance, task: Task, state: State) -> None:
    ti.decide(state, airflow.now)
    if parent := dependencies.passed_over_by(ti.run, task):
        airflow.log.record_for(ti, Why.TASK_PASSED_OVER, parent)
    elif task.maps_over_nothing and state is State.SKIPPED:
        airflow.log.record_for(ti, Why.TASK_SKIPPED, "it is mapped over an empty list")
    else:
        airflow.log.record_for(ti, Why.TASK_RULED_OUT, state, task.trigger_rule)


def schedule(airflow: Installation, ti: TaskInstance, task: Task) -> None:
    """try_number rises here. An EmptyOperator succeeds at once, without a worker."""
    ti.try_number += ti.state is not State.UP_FOR_RESCHEDULE
    if task.needs_no_worker:
        ti.become(State.SUCCESS, airflow.now)
        ti.start_date = ti.end_date = airflow.now
    else:
        ti.become(State.SCHEDULED, airflow.now)
