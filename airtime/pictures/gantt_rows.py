"""The rows of the Gantt chart and their words: one for each task, or for each copy or try."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from airtime.common import words
from airtime.common.times import whole
from airtime.model.reasons import Why
from airtime.model.rows import WAITS, Run, Spell, TaskInstance
from airtime.model.states import FINISHED, State
from airtime.pictures import states, task_marks
from airtime.pictures.fit_rows import fold
from airtime.reporting import copies
from airtime.scheduler import dependencies
from airtime.scheduler.installation import Installation

POKING, RESTING, DEFERRED, NO_SLOT, RETRY = WAYS_TO_WAIT = (
    "poking, in a slot",
    "resting between pokes",
    "deferred",
    "waiting for a slot",
    "waiting to retry",
)
WAY_OF_STATE = {
    State.UP_FOR_RESCHEDULE: RESTING,
    State.DEFERRED: DEFERRED,
    State.SCHEDULED: NO_SLOT,
    State.UP_FOR_RETRY: RETRY,
}
REMARKS: dict[Why | None, str] = {
    Why.TASK_OUT_OF_TIME: "dagrun_timeout",
    Why.TASK_NOTHING_TO_MAP: "its list was empty",
}
MOST_TRIES = 9  # rows for the tries of one task instance
Timeouts = set[tuple[str, datetime | None]]  # the name of a task instance, and when a try timed out


class TaskRow(NamedTuple):
    label: str
    note: str
    ti: TaskInstance  # if the row has several, the first
    spells: Sequence[Spell]
    is_latest: bool = True  # no row has a later try


def rows_of(airflow: Installation, run: Run) -> Iterator[TaskRow]:
    timeouts = _timeouts(airflow, run)
    for task_id in dict.fromkeys(ti.task_id for ti in run.instances()):
        instances = run.instances_of(task_id)
        if not copies.are_expanded(instances):
            label = task_marks.label(instances[0].task, instances)
            yield from _of_one(airflow, instances[0], label, timeouts)
        else:
            yield from _of_copies(airflow, instances, timeouts)


def _of_copies(
    airflow: Installation, instances: copies.Copies, timeouts: Timeouts
) -> Iterator[TaskRow]:
    by_index = {ti.map_index: ti for ti in instances}
    for indexes in task_marks.folded(
        by_index, lambda n: (by_index[n].state, by_index[n].try_number)
    ):
        some = [by_index[index] for index in indexes]
        first = some[0]
        label = f"{first.task_id}{task_marks.mark(first.task)}, {task_marks.numbered(indexes)}"
        if len(some) == 1:
            yield from _of_one(airflow, first, label, timeouts)
        else:
            every = [spell for ti in some for spell in _with_retry_waits(airflow, ti)]
            yield TaskRow(label, copies.summary(some), first, every)


def _of_one(
    airflow: Installation, ti: TaskInstance, label: str, timeouts: Timeouts
) -> Iterator[TaskRow]:
    """A task that has been retried gets a row for each try, with the wait that followed it."""
    every = _with_retry_waits(airflow, ti)
    if copies.state_of(ti) == copies.UNKNOWN:
        yield TaskRow(label, "unknown: its copies are not simulated", ti, ())
    elif not any(attempt.outcome is State.UP_FOR_RETRY for attempt in ti.tries):
        yield TaskRow(label, _note(airflow, ti, timeouts), ti, every)
    else:
        yield from _of_tries(airflow, ti, label, every, timeouts)


def _of_tries(
    airflow: Installation, ti: TaskInstance, label: str, every: list[Spell], timeouts: Timeouts
) -> Iterator[TaskRow]:
    by_try: list[list[Spell]] = [[] for _ in ti.tries]
    ends = [attempt.end for attempt in ti.tries[:-1] if attempt.end]
    for spell in every:
        when = spell.start if spell.state is State.UP_FOR_RETRY else spell.end
        by_try[bisect_left(ends, when)].append(spell)
    for numbers in fold(range(1, len(by_try) + 1), MOST_TRIES, lambda _: None):
        own = [spell for number in numbers for spell in by_try[number - 1]]
        attempt, is_latest = ti.tries[numbers[0] - 1], numbers[-1] == len(by_try)
        failed = "timed out" if (ti.name, attempt.end) in timeouts else "failed"
        waits = [spell for spell in own if spell.state is State.UP_FOR_RETRY]
        if len(numbers) > 1:
            note = f"{len(numbers):,} tries"
        elif is_latest and ti.state is State.UP_FOR_RETRY:
            note = f"{failed}; {_next_try(ti)}"
        elif is_latest:
            note = f"{failed}; then " * bool(waits) + _note(airflow, ti, timeouts)
        elif waits:
            note = f"{failed}; waited {words.length(waits[0].end - waits[0].start)}"
        else:
            note = f"{states.name(attempt.outcome)}; then cleared"
        name = f"{label}, {task_marks.numbered(numbers, 'try', 'tries')}"
        yield TaskRow(name, note, ti, own, is_latest)


def _next_try(ti: TaskInstance) -> str:
    task = ti.run.owner.dag.tasks.get(ti.task_id, ti.task)
    due = dependencies.next_try_at(ti, task)
    if ti.run.state in FINISHED or not due:
        return "the run ended before a retry"
    return f"waits {words.length(due - ti.since)}"


def _timeouts(airflow: Installation, run: Run) -> Timeouts:
    """Only the log keeps the cause of an earlier try's failure."""
    if not any(ti.task.execution_timeout for ti in run.instances()):
        return set()
    return {
        (facts[1], time)
        for time, dag_id, (why, facts) in airflow.log.entries
        if why in (Why.TASK_RETRIES, Why.TASK_FAILED) and facts[0] == run.run_id
        if dag_id == run.owner.dag_id and "its execution_timeout" in facts[2]
    }


def _with_retry_waits(airflow: Installation, ti: TaskInstance) -> list[Spell]:
    """Such a wait lasts until the next thing that happens to the task, or to the end of its run."""
    every = spells(airflow, ti)
    last = ti.run.end_date or airflow.now if ti.state is State.UP_FOR_RETRY else ti.since
    starts = [spell.start for spell in every[1:]]
    return every + [
        Spell(State.UP_FOR_RETRY, spell.end, end, None)
        for spell, end in zip(every, [*starts, last], strict=False)
        if spell.then is State.UP_FOR_RETRY
    ]


def _note(airflow: Installation, ti: TaskInstance, timeouts: Timeouts) -> str:
    why = ti.reason.why if ti.reason else None
    if why is Why.TASK_FAILED and (ti.name, ti.since) in timeouts:
        remark = "execution_timeout"
    elif why is Why.TASK_STOPPED_FAST and ti.reason:
        remark = f"stopped by {ti.reason.facts[-2]}"
    else:
        remark = REMARKS.get(why) or _cause(ti) or _time_waited(airflow, ti)
    return ": ".join(filter(None, [copies.status(ti), remark]))


def spells(airflow: Installation, ti: TaskInstance) -> list[Spell]:
    going = ti.state is State.RUNNING or (
        ti.state in WAITS and whole(ti.since) < whole(airflow.now)
    )
    going |= ti.state is State.AWAITING_INPUT
    return [
        *ti.spells,
        *([Spell(ti.state, ti.since, airflow.now, ti.state)] if ti.state and going else []),
    ]


def way_of(ti: TaskInstance, spell: Spell) -> str | None:
    """Which of the WAYS_TO_WAIT this is, if any."""
    if spell.state is not State.RUNNING:
        return WAY_OF_STATE.get(spell.state)
    pokes = "BaseSensorOperator" in ti.task.classes or ti.task.arguments.get("wait_for_completion")
    return POKING if pokes and whole(spell.end) > whole(spell.start) else None


def _time_waited(airflow: Installation, ti: TaskInstance) -> str:
    waits = (spell for spell in spells(airflow, ti) if way_of(ti, spell))
    total = sum((whole(spell.end) - whole(spell.start) for spell in waits), timedelta())
    return f"waited {words.length(total)}" if total else ""


def _cause(ti: TaskInstance) -> str:
    """What gave the task its state, where a person or a deadline had a part in that."""
    request = ti.request
    late = [f"{request.responded_by} was too late"] if request and request.answered_late else []
    if ti.reason and ti.reason.why is Why.TASK_MARKED:
        return "; ".join(["marked by hand", *late])
    if not request or ti.state is None:
        return "".join(late)
    if late:
        return "; ".join(["timed out"] * request.timed_out + late)
    if request.responded_at:
        answer, who = words.listing(request.chosen_options or ()), request.responded_by or "default"
        return f"{answer}, by {who}, {words.clock(request.responded_at)}"
    if request.deadline and (request.timed_out or ti.state is State.AWAITING_INPUT):
        event = "timed out" if request.timed_out else "deadline"
        return f"{event} {words.moment(request.deadline)}"
    return ""
