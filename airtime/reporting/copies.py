"""How the copies of a mapped task stand: their count, and one state and one phrase for them all."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import prod
from typing import Final, Literal

from airtime.model.definitions import Task
from airtime.model.reasons import Why
from airtime.model.rows import TaskInstance
from airtime.model.states import State
from airtime.scheduler import mapping

UNKNOWN: Final = "unknown"
Shown = State | Literal["unknown"] | None
SAMPLE = 3
Copies = Sequence[TaskInstance]
# The first of these that any copy has stands for them all, so that a success hides nothing.
WORST_FIRST: tuple[Shown, ...] = (
    UNKNOWN,
    State.FAILED,
    State.UPSTREAM_FAILED,
    State.UP_FOR_RETRY,
    State.UP_FOR_RESCHEDULE,
    State.RUNNING,
    State.RESTARTING,
    State.DEFERRED,
    State.AWAITING_INPUT,
    State.QUEUED,
    State.SCHEDULED,
    None,
    State.SUCCESS,
    State.SKIPPED,
    State.REMOVED,
)


def state_of(ti: TaskInstance) -> Shown:
    return UNKNOWN if ti.count_unknown else ti.state


def tally(instances: Copies) -> dict[Shown, int]:
    counts = Counter(map(state_of, instances))
    return {state: counts[state] for state in WORST_FIRST if state in counts}


def overall(instances: Copies) -> Shown:
    return next(iter(tally(instances)), None)


def sample(instances: Iterable[TaskInstance]) -> list[TaskInstance]:
    """Of the copies of one task that have one state, only the first few."""
    seen, kept = Counter[tuple[str, Shown]](), []
    for ti in instances:
        seen[ti.task_id, ti.state] += 1
        if seen[ti.task_id, ti.state] <= SAMPLE:
            kept.append(ti)
    return kept


def are_expanded(instances: Copies) -> bool:
    return bool(instances) and instances[-1].map_index >= 0


def awaits_expansion(ti: TaskInstance) -> bool:
    return ti.task.is_mapped and ti.map_index < 0 and ti.state is None and not ti.count_unknown


def summary(instances: Copies) -> str:
    """Such as "1 failed, 2 success". For a task that is not mapped, it is just the state."""
    if are_expanded(instances):
        counts = tally(instances).items()
        return ", ".join(f"{count:,} {state or 'no state'}" for state, count in counts)
    return status(instances[0]) if instances else "no state"


def status(ti: TaskInstance) -> str:
    if ti.count_unknown:
        return "copies unknown"
    return "not expanded yet" if awaits_expansion(ti) else ti.state or "no state"


def count(task: Task, instances: Copies) -> str:
    """What goes in brackets after a mapped task's id. As in Airflow, it is blank until expanded."""
    if are_expanded(instances):
        return f"{len(instances):,}"
    if not instances:
        lengths = [expansion.length for expansion in mapping.expansions(task)]
        return " " if None in lengths else f"{prod(length or 0 for length in lengths):,}"
    if overall(instances) == UNKNOWN:
        return "?"
    reason = instances[0].reason
    return "0" if reason and reason.why is Why.TASK_NOTHING_TO_MAP else " "
