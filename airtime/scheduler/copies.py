"""The rules that give a run its task instances, and that add and remove a mapped task's copies."""

from contextlib import suppress

from airtime.model.code import NotKnown
from airtime.model.definitions import Dag, Task
from airtime.model.reasons import Why
from airtime.model.rows import NOTHING, DagVersion, Run, TaskInstance
from airtime.model.states import State
from airtime.scheduler import limits, mapping
from airtime.scheduler.installation import Installation


def new_instance(
    airflow: Installation, run: Run, task: Task, version: DagVersion, map_index: int = -1
) -> TaskInstance:
    number = airflow.db.tasks_made = airflow.db.tasks_made + 1
    ti = TaskInstance(airflow.journal, run, task, number, version, task.retries, map_index)
    name = task.task_id if map_index < 0 else ti.name
    run.tasks[name] = ti
    run.agenda.task_added(name)
    return ti


def create(airflow: Installation, run: Run, dag: Dag, task: Task) -> list[TaskInstance]:
    """A mapped task gets its copies at once if their number is known, and otherwise one row."""
    version = run.owner.versions[-1]
    try:
        if count := mapping.count(run, dag, mapping.expansions(task)):
            return _add(airflow, run, task, version, count)
    except NotKnown:
        ti = new_instance(airflow, run, task, version)
        _stand_for_all(airflow, ti)
        return [ti]
    return [new_instance(airflow, run, task, version)]


def is_surplus(ti: TaskInstance, dag: Dag, task: Task) -> bool:
    """Whether Airflow removes it when it checks the run against an edited DAG.

    If the list is in the file, that includes a row with no index, and no copies take its place.
    """
    expansions = mapping.expansions(task)
    if ti.map_index < 0:
        return all(expansion.length is not None for expansion in expansions)
    with suppress(NotKnown):
        return ti.map_index >= (mapping.count(ti.run, dag, expansions) or 0)
    return False


def expand(airflow: Installation, ti: TaskInstance, dag: Dag) -> list[TaskInstance] | State | None:
    """A row with no index is ready, and becomes copy 0.

    Returns the new copies, or the state that it gets instead, or None if it has to stand for all.
    """
    run, task = ti.run, dag.tasks[ti.task_id]
    try:
        count = mapping.count(run, dag, mapping.expansions(task))
    except NotKnown:
        _stand_for_all(airflow, ti)
        return None
    ti.count_unknown, ti.xcoms = False, NOTHING
    for surplus in run.copies.get(task.task_id, ())[count or 0 :]:
        remove(airflow, surplus)
    if not count:
        return State.UPSTREAM_FAILED if count is None else State.SKIPPED
    state = ti.state
    ti.become(None, airflow.now)
    del run.tasks[ti.name]
    run.agenda.task_dropped()
    first = [] if task.task_id in run.copies else [ti]
    if first:
        ti.map_index = 0
        run.tasks[ti.name], run.copies = ti, {**run.copies, task.task_id: (ti,)}
        run.agenda.task_added(ti.name)
        ti.become(state, airflow.now)
    return first + _add(airflow, run, task, ti.version, count)


def revise(
    airflow: Installation, ti: TaskInstance, dag: Dag
) -> tuple[list[TaskInstance], list[TaskInstance]]:
    """A copy is ready, and the list may have another length by now.

    Returns the copies that it has added, and the instances that are to be removed.
    """
    run, task = ti.run, dag.tasks[ti.task_id]
    with suppress(NotKnown):
        if (count := mapping.count(run, dag, mapping.expansions(task))) is not None:
            surplus = filter(None, [run.instance(task.task_id), *run.copies[task.task_id][count:]])
            return _add(airflow, run, task, ti.version, count), list(surplus)
    return [], []


def remove(airflow: Installation, ti: TaskInstance) -> None:
    if ti.state is not State.REMOVED:
        ti.become(State.REMOVED, airflow.now)
        airflow.log.record_for(ti, Why.COPY_REMOVED if ti.map_index >= 0 else Why.TASK_NOW_MAPPED)


def _add(
    airflow: Installation, run: Run, task: Task, version: DagVersion, count: int
) -> list[TaskInstance]:
    """Those that are missing, up to that count."""
    have = run.copies.get(task.task_id, ())
    if count <= len(have):
        return []
    if airflow.db.tasks_made + count > limits.MAX_TASK_INSTANCES:
        raise limits.TooMuch(
            f"A simulation holds up to {limits.MAX_TASK_INSTANCES:,} task instances, and "
            f"{count:,} copies of {task.task_id} would need more. Map it over a shorter list."
        )
    new = [new_instance(airflow, run, task, version, index) for index in range(len(have), count)]
    run.copies = {**run.copies, task.task_id: (*have, *new)}
    run.agenda.copies_changed(task.task_id)
    return new


def _stand_for_all(airflow: Installation, ti: TaskInstance) -> None:
    if not ti.count_unknown:
        ti.count_unknown = True
        airflow.log.record_for(ti, Why.COPIES_NOT_KNOWN)
