"""Dynamic task mapping: how many copies a task has, and which copies belong together.

copies.py makes and removes the rows.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from math import prod
from typing import Any

from airtime.model.code import NotKnown
from airtime.model.definitions import Dag, Task
from airtime.model.expansion import RETURN_KEY, Expansion, Joined, Mapped, Zipped, references
from airtime.model.expansion import Result as ResultOf
from airtime.model.mapped_groups import shared_groups
from airtime.model.outcomes import Result
from airtime.model.reasons import Why
from airtime.model.rows import Run, TaskInstance
from airtime.model.states import FINISHED, State
from airtime.scheduler.installation import Installation

UNKNOWN = "the list that it is mapped over is not known, so one row stands for all its copies"

# How many copies


def expansions(task: Task) -> list[Expansion]:
    """Its own, and those of the groups around it. The nearest is first."""
    return [*filter(None, [task.mapping]), *(group.mapping for group in task.mapped_groups)]


def sources(expansions: Iterable[Expansion]) -> set[str]:
    """The tasks whose results they are mapped over."""
    lists = (each for expansion in expansions for each in expansion.sources)
    awaited = (each for each in lists if not isinstance(each, list | tuple | dict))
    return {result.task_id for found in references([*awaited]) for result in found.results()}


def count(run: Run, dag: Dag, expansions: Iterable[Expansion]) -> int | None:
    """None if Airflow does not know it yet. Raises NotKnown if only airtime does not know it."""
    lists = (each for expansion in expansions for each in expansion.sources)
    lengths = _lengths(run, dag, lists)
    return None if lengths is None else prod(lengths)


def _lengths(run: Run, dag: Dag, lists: Iterable[Any]) -> list[int] | None:
    lengths, is_known = [], True
    for each in lists:
        try:
            if (found := length(run, dag, each)) is None:
                return None
            lengths.append(found)
        except NotKnown:
            is_known = False
    if not is_known:
        raise NotKnown(UNKNOWN)
    return lengths


def length(run: Run, dag: Dag, source: Any) -> int | None:
    if isinstance(source, list | tuple | dict):
        return len(source)
    if isinstance(source, ResultOf):
        task = dag.tasks.get(source.task_id)
        if task and task.mapping:
            return run.agenda.results_of(task.task_id, partial(_results_of, run, task.task_id))
        ti = run.instance(source.task_id)
        if ti and _has_unknown_result(ti):
            raise NotKnown(UNKNOWN)
        return ti.map_length if ti else None
    if not isinstance(source, Mapped | Zipped | Joined):
        raise NotKnown(UNKNOWN)
    if (lengths := _lengths(run, dag, source.parts())) is None:
        return None
    if isinstance(source, Zipped):
        return max(lengths) if source.fill else min(lengths)
    return sum(lengths)


def _results_of(run: Run, task_id: str) -> int | None:
    """Once all the copies of a mapped task have finished: how many have left a result."""
    instances = run.instances_of(task_id)
    if any(ti.state not in FINISHED for ti in reversed(instances)):
        return None
    if any(ti.count_unknown or _has_unknown_result(ti) for ti in instances):
        raise NotKnown(UNKNOWN)
    return sum(ti.map_index >= 0 and RETURN_KEY in ti.xcoms for ti in instances)


def _has_unknown_result(ti: TaskInstance) -> bool:
    """A try of it succeeded, but its code was not run. A mark leaves no result at all."""
    if ti.map_length is not None:
        return False
    is_marked = ti.reason is not None and ti.reason.why is Why.TASK_MARKED
    return any(log.outcome is State.SUCCESS for log in (ti.tries[:-1] if is_marked else ti.tries))


def record_length(airflow: Installation, ti: TaskInstance, dag: Dag, value: Any) -> str | None:
    """Airflow keeps the length of a result that is mapped over. Returns why it rejects one."""
    if dag.tasks[ti.task_id].mapping:
        ti.map_length = int(value is not None)
        return None
    children = (dag.tasks[name] for name in dag.tasks[ti.task_id].downstream)
    if not any(ti.task_id in sources(expansions(child)) for child in children):
        return None
    if value is None:
        return "it returned nothing, and another task is mapped over its result"
    if isinstance(value, str | bytes) or not isinstance(value, Sequence | Mapping):
        return f"its result is of type {type(value).__name__}, which cannot be mapped over"
    if len(value) > (limit := airflow.version.settings.max_map_length):
        return f"its result has {len(value):,} items, and max_map_length is {limit:,}"
    ti.map_length = len(value)
    return None


# Which copies belong together


def indexes(run: Run, dag: Dag, task: Task, map_index: int, other: Task) -> range | None:
    """The copies of `other` that go with one copy of `task`, or None if all of them do."""
    if not (shared := shared_groups(task, other)):
        return None
    try:
        copies = count(run, dag, expansions(task))
        items = count(run, dag, (group.mapping for group in shared))
    except NotKnown:
        return None
    if not copies or not items:
        return None
    item = map_index * items // copies
    each = copies // items if len(expansions(other)) > len(shared) else 1
    return range(item * each, (item + 1) * each)


def awaits_its_items(run: Run, dag: Dag, task: Task) -> bool:
    """Its group has no items for now, so each of its copies waits for all the copies above it."""
    return bool(task.mapped_groups) and indexes(run, dag, task, 0, task) is None


def among(run: Run, task_id: str, chosen: range | None) -> Sequence[TaskInstance]:
    """An instance that has not been expanded counts for every index."""
    if chosen is None:
        return run.instances_of(task_id)
    found = (run.instance(task_id, index) for index in (-1, *(n for n in chosen if n >= 0)))
    return [ti for ti in found if ti]


def relevant(run: Run, dag: Dag, ti: TaskInstance, task_id: str) -> Sequence[TaskInstance]:
    """The instances of another task that this one goes with."""
    task, other = dag.tasks.get(ti.task_id, ti.task), dag.tasks.get(task_id)
    return among(run, task_id, indexes(run, dag, task, ti.map_index, other) if other else None)


def chosen(
    airflow: Installation,
    run: Run,
    dag: Dag,
    task_id: str,
    map_index: int | None,
    downstream: bool,
) -> list[TaskInstance]:
    """What Clear takes. With no map index, it takes every copy."""
    found = [ti for ti in run.instances_of(task_id) if map_index in (None, ti.map_index)]
    below = dag.below(task_id) if downstream else set()
    if map_index is None or map_index < 0 or not airflow.version.clears_one_item_of_a_group:
        return found + [ti for ti in run.instances() if ti.task_id in below]
    task = dag.tasks.get(task_id)
    own = {name: task and indexes(run, dag, task, map_index, dag.tasks[name]) for name in below}
    whole = {name for name in below if own[name] is None}
    whole.update(*map(dag.below, list(whole)))
    return found + [
        ti
        for ti in run.instances()
        if ti.task_id in whole or ti.map_index in (own.get(ti.task_id) or ())
    ]


def left_out(airflow: Installation, ti: TaskInstance, result: Result) -> Iterator[TaskInstance]:
    """Those that a branch or a short circuit skips at once. The scheduler may skip more later."""
    is_a_branch = result.followed is not None
    if ti.map_index >= 0 and not (is_a_branch and airflow.version.mapped_branch_skips_at_once):
        return
    for name in sorted(result.skipped):
        if not is_a_branch and airflow.version.short_circuit_skips_every_copy:
            yield from ti.run.instances_of(name)
        elif child := ti.run.instance(name, ti.map_index):
            yield child
