"""The rules for a run's task instances: which exist, and which may be scheduled."""

from collections.abc import Iterable

from airtime.model.definitions import Dag, Task
from airtime.model.reasons import Why
from airtime.model.rows import Run, RunType, TaskInstance
from airtime.model.states import BAD, FINISHED, SCHEDULABLE, State
from airtime.scheduler import copies, dependencies, mapping, teardowns
from airtime.scheduler.installation import Installation


def add_missing(airflow: Installation, run: Run, dag: Dag) -> None:
    """Give a run an instance of each task whose dates cover it. A backfill gets every task."""
    is_new, version = run.verified is None, run.owner.versions[-1]
    run.verified = dag
    version.runs.append(run)
    for name in dag.file_order or dag.tasks:  # the order of creation breaks ties for a slot
        task = dag.tasks[name]
        if instances := run.instances_of(name):
            for ti in instances:
                if task.is_mapped and copies.is_surplus(ti, dag, task):
                    copies.remove(airflow, ti)
                elif ti.state is State.REMOVED:
                    ti.become(None, airflow.now)
        elif run.run_type is RunType.BACKFILL or task.covers(run.logical_date):
            if task.is_mapped:
                ti = copies.create(airflow, run, dag, task)[0]
            else:
                ti = copies.new_instance(airflow, run, task, version)
            if not is_new:
                airflow.log.record_for(ti, Why.TASK_ADDED)
    if is_new and dag.file_order != tuple(dag.tasks):  # they are listed from the top of the DAG
        run.tasks = {ti.name: ti for name in dag.tasks for ti in run.instances_of(name)}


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
    for ti in run.tasks.values():
        if ti.task.task_id not in dag.tasks and ti.state is not State.REMOVED:
            ti.become(State.REMOVED, airflow.now)
            airflow.log.record_for(ti, Why.TASK_REMOVED)


def find_ready(airflow: Installation, run: Run, dag: Dag) -> tuple[list[TaskInstance], bool]:
    """Which waiting tasks can start, and whether any was expanded, or found that never will.

    What one finding means for the tasks below it is left to the next pass.
    """
    ready, mapped = [], []
    ruled_out: dict[TaskInstance, State] = {}
    if dag.indirect:
        teardowns.check_again(run, dag)
    names = run.agenda.take_tasks_to_check()
    for name in _with_copies(airflow, run, dag, names) if run.copies else names:
        ti = run.tasks.get(name)
        if ti and ti.state in SCHEDULABLE:
            task = dag.tasks[ti.task.task_id]
            if task.mapping or task.mapped_groups:
                mapped.append(ti)
            elif _is_ready(airflow, ti, dag, task, ruled_out):
                ready.append(ti)
    has_changed = bool(mapped) and _find_ready_copies(airflow, dag, mapped, ready, ruled_out)
    for ti, state in ruled_out.items():
        rule_out(airflow, ti, dag.tasks[ti.task_id], state, dag)
    return ready, has_changed or bool(ruled_out)


def _with_copies(airflow: Installation, run: Run, dag: Dag, names: Iterable[str]) -> Iterable[str]:
    """A task id stands for all its copies. Where they wait alike, the last speaks for all."""
    found = dict.fromkeys(names)
    for name in [name for name in found if name in run.copies and name in dag.tasks]:
        task, instances = dag.tasks[name], run.copies[name]
        if (
            not dependencies.copies_wait_alike(dag, task)
            or readiness(airflow, run, dag, task, len(instances) - 1) is not False
        ):
            found.update((ti.name, None) for ti in instances if ti.state in SCHEDULABLE)
    return found


def _find_ready_copies(
    airflow: Installation,
    dag: Dag,
    waiting: list[TaskInstance],
    ready: list[TaskInstance],
    ruled_out: dict[TaskInstance, State],
) -> bool:
    """Adds to `ready` and `ruled_out`. Returns whether the run has new or removed copies."""
    run, revised = waiting[0].run, set()
    surplus: dict[TaskInstance, None] = {}
    before = run.copies, run.agenda.unfinished
    waiting.sort(key=lambda ti: ti.number)
    for ti in waiting:  # it grows as tasks are expanded
        task = dag.tasks[ti.task_id]
        if ti.state not in SCHEDULABLE or ti in surplus:
            continue
        if not _is_ready(airflow, ti, dag, task, ruled_out):
            if ti.map_index >= 0 and mapping.awaits_its_items(run, dag, task):
                run.agenda.check_again(ti.name)  # no arrow tells it when they are known
            if ruled_out.get(ti) is State.SKIPPED and _expands_though_skipped(airflow, ti, dag):
                made = copies.expand(airflow, ti, dag)
                if isinstance(made, list):
                    del ruled_out[ti]
                    ruled_out.update(dict.fromkeys(made, State.SKIPPED))
            continue
        if ti.map_index < 0:
            made = copies.expand(airflow, ti, dag)
            if isinstance(made, State):
                ruled_out[ti] = made
            elif made is None:
                ready.append(ti)
            else:
                waiting += made
                _check_children(run, task)
            continue
        if task.task_id not in revised:
            revised.add(task.task_id)
            added, removed = copies.revise(airflow, ti, dag)
            ready += added  # Airflow does not check whether these may start
            surplus.update(dict.fromkeys(removed))
            if added:
                _check_children(run, task)
        if ti not in surplus or airflow.version.runs_the_first_surplus_copy:
            ready.append(ti)
    for ti in surplus:
        ruled_out.pop(ti, None)
        copies.remove(airflow, ti)
    return before[0] is not run.copies or before[1] != run.agenda.unfinished


def _expands_though_skipped(airflow: Installation, ti: TaskInstance, dag: Dag) -> bool:
    """Where this rule is not strict, it skips the task and counts as met, both at once."""
    task = dag.tasks[ti.task_id]
    return (
        ti.map_index < 0
        and task.trigger_rule == "none_failed_min_one_success"
        and not airflow.version.min_one_success_is_strict
        and not dependencies.passed_over_by(airflow, ti.run, dag, task)
        and not dependencies.source_without_a_list(ti.run, task)
    )


def _check_children(run: Run, task: Task) -> None:
    for name in task.downstream:
        run.agenda.check_again(name)


def _is_ready(
    airflow: Installation,
    ti: TaskInstance,
    dag: Dag,
    task: Task,
    ruled_out: dict[TaskInstance, State],
) -> bool:
    """It may also wait for the run before, or for its next try. The agenda is told which."""
    run, agenda = ti.run, ti.run.agenda
    verdict = readiness(airflow, run, dag, task, ti.map_index)
    if verdict is not True:
        if verdict:
            ruled_out[ti] = verdict
        return False
    agenda.check_again(task.task_id if ti.map_index < 0 else ti.name)
    if task.depends_on_past and dependencies.waits_for_past(run, dag, task):
        agenda.watch_other_runs()
        return False
    if ti.state and (due := dependencies.next_try_at(ti, task)) and due > airflow.now:
        if ti.state is State.UP_FOR_RETRY or ti not in airflow.executor.waits:
            agenda.wake_by(due)  # a sensor's next poke is left to watches.py
        return False
    return True


def readiness(
    airflow: Installation, run: Run, dag: Dag, task: Task, map_index: int = -1
) -> bool | State:
    """True if the tasks above let it start, False if they still may, or the state that it gets."""
    if run.agenda.has_choices and dependencies.passed_over_by(airflow, run, dag, task, map_index):
        return State.SKIPPED
    verdict = dependencies.trigger_rule(airflow, run, dag, task, map_index)
    if (task.mapping or task.mapped_groups) and verdict is not State.UPSTREAM_FAILED:
        source = dependencies.source_without_a_list(run, task)
        if source and source.state is State.REMOVED:
            return verdict is not True and verdict
        if source:
            return State.UPSTREAM_FAILED if source.state in BAD else State.SKIPPED
    return verdict


def could_start(airflow: Installation, ti: TaskInstance) -> bool:
    """Whether other tasks, in this run and the one before, allow it."""
    run, dag = ti.run, ti.run.owner.dag
    task = dag.tasks[ti.task_id]
    is_ready = readiness(airflow, run, dag, task, ti.map_index) is True
    return is_ready and not dependencies.waits_for_past(run, dag, task)


def rule_out(
    airflow: Installation, ti: TaskInstance, task: Task, state: State, dag: Dag | None = None
) -> None:
    run, record = ti.run, airflow.log.record_for
    dag = dag or run.dag_seen or run.owner.dag
    instances_of = dependencies.instances_for(run, dag, task, ti.map_index)
    ti.decide(state, airflow.now)
    if parent := dependencies.passed_over_by(airflow, run, dag, task, ti.map_index):
        record(ti, Why.TASK_PASSED_OVER, parent)
    elif state is State.REMOVED:
        record(ti, Why.COPY_REMOVED)
    elif setup := teardowns.spoiled_setup(dag, task, instances_of):
        record(ti, Why.TASK_LOST_ITS_SETUP, state, setup.name, setup.state)
    elif (
        not task.is_mapped
        or dependencies.trigger_rule(airflow, run, dag, task, ti.map_index) is state
    ):
        record(ti, Why.TASK_RULED_OUT, state, task.trigger_rule)
    elif source := dependencies.source_without_a_list(run, task):
        record(ti, Why.TASK_SOURCE_ENDED, state, source.name, source.state)
    else:
        record(ti, Why.TASK_NOTHING_TO_MAP if state is State.SKIPPED else Why.TASK_NO_LIST)


def schedule(airflow: Installation, ti: TaskInstance, task: Task) -> None:
    """try_number rises here. An EmptyOperator succeeds at once, without a worker."""
    ti.try_number += ti.state is not State.UP_FOR_RESCHEDULE
    if task.needs_no_worker:
        ti.become(State.SUCCESS, airflow.now)
        ti.start_date = ti.end_date = airflow.now
    else:
        ti.become(State.SCHEDULED, airflow.now)
