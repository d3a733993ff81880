"""Why was a task skipped, or ruled out, without a try of its own?"""

from airtime.common import words
from airtime.model.definitions import Task
from airtime.model.rows import TaskInstance
from airtime.model.states import BAD, FINISHED, State
from airtime.reporting.links import Link, first_few, said
from airtime.scheduler import mapping


def parents(ti: TaskInstance, task: Task) -> list[TaskInstance]:
    """The instances directly upstream. Inside a mapped group, only those of its own copy."""
    dag = ti.run.owner.dag
    return [parent for name in task.upstream for parent in mapping.relevant(ti.run, dag, ti, name)]


def ruled_out(ti: TaskInstance) -> Link:
    """The tasks before it may have been cleared since, so these are their current states."""
    ended = [parent for parent in parents(ti, ti.task) if parent.state in FINISHED]
    to_blame = BAD if ti.state is State.UPSTREAM_FAILED else {State.SKIPPED}
    causes = [parent for parent in ended if parent.state in to_blame]
    states = first_few(f"{parent.name} is {parent.state}" for parent in causes or ended)
    return Link([f"Upstream of it, {words.listing(states)}."] if states else [], causes)


def passed_over(parent: TaskInstance) -> Link:
    name, classes, result = parent.name, parent.task.classes, parent.result
    if "LatestOnlyOperator" in classes:
        return said(
            f"{name} is a LatestOnlyOperator, and this run was not the latest one at the time "
            "when it ran."
        )
    if "ShortCircuitOperator" in classes:
        return said(f"{name} is a short circuit, and its condition was false.")
    if result and result.followed is not None:
        return said(
            f"Of its downstream tasks, {name} chose {words.listing(sorted(result.followed))}."
        )
    return said()
