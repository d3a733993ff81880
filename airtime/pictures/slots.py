"""A pool over time: a row for each slot, and below them the tasks that wait without one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from airtime.common import words
from airtime.common.times import SECOND, whole
from airtime.model.rows import WAITS, Pool, TaskInstance
from airtime.model.states import State
from airtime.pictures import across, states
from airtime.pictures.axis import SMALL, Axis
from airtime.pictures.packing import pack
from airtime.pictures.picture import Picture, heading, legend, paragraph
from airtime.pictures.shapes import (
    GREY,
    MUTED,
    RED,
    TEXT,
    Box,
    Drawing,
    Shape,
    Text,
    fit,
    measure,
)
from airtime.reporting import chains
from airtime.reporting.pools import PoolUse, pool_uses
from airtime.scheduler.installation import Installation

ROW, BAR = 20, 16
MAX_ROWS, SPARE_ROWS = 7, 6  # of each part; and up to how many slots the unused are drawn
LATEST_TASKS, NAMED = 24, 3


class Stay(NamedTuple):
    """A time that a task instance spent in one state."""

    start: datetime
    end: datetime
    state: State
    ti: TaskInstance
    then: State | None


def slots(
    airflow: Installation, name: str, start: datetime | None, end: datetime | None
) -> Picture:
    return of_a_finished_simulation(airflow, name, start, end).fixed()


def of_a_finished_simulation(
    airflow: Installation, name: str, start: datetime | None, end: datetime | None
) -> Picture:
    """Quicker, since it is drawn only for the widths that are asked for."""
    every = stays(airflow, name)
    last = end or max([stay.end for stay in every] or [airflow.now])
    last = max(last, start or last)
    began = {stay.ti: stay.start for stay in reversed(every) if stay.start <= last}
    first = start or min(sorted(began.values())[-LATEST_TASKS:], default=last)
    shown = [stay for stay in every if stay.end > first and stay.start <= last]
    present = {state for stay in shown for state in (stay.state, _ending(stay)) if state}
    picture = (
        summary(airflow, name, shown)
        + Picture.of(
            lambda width: chart(airflow, name, shown, across.axis_over(first, last, width))
        )
        + legend(states.keys(present))
    )
    if len(shown) < len(every):
        picture += paragraph("There is more: give start= and end= to see other times.", MUTED)
    return picture


def stays(airflow: Installation, name: str) -> list[Stay]:
    """Of the pool's tasks, in order of start. What is over within a second is left out."""
    found = []
    for ti in airflow.db.all_tasks():
        if ti.task.pool != name:
            continue
        for state, start, end, then in ti.spells:
            if whole(start) < whole(end):
                found.append(Stay(whole(start), whole(end), state, ti, then))
            elif found and found[-1].ti is ti and found[-1].end == whole(end):
                found[-1] = found[-1]._replace(then=then)
        if ti.state and (ti.state is State.RUNNING or ti.state in WAITS):
            found.append(Stay(whole(ti.since), whole(airflow.now), ti.state, ti, None))
    return sorted(found, key=lambda stay: stay.start)


def summary(airflow: Installation, name: str, shown: Sequence[Stay]) -> Picture:
    title = f"{airflow.version} · {name}"
    use = next((use for use in pool_uses(airflow) if use.name == name), None)
    if not use:
        told = "Its tasks stay scheduled until it is created, and nothing fails."
        return heading(title, "There is no such pool.") + paragraph(told, RED)
    size = "No limit on slots" if use.pool.slots < 0 else words.count(use.pool.slots, "slot")
    size += ", which deferred tasks hold too" * use.pool.include_deferred
    if not 0 <= use.pool.slots <= SPARE_ROWS:
        size += ". Only those that were used are drawn"
    if needed := _deadlock(airflow, use):
        told = (
            f"Deadlock: the slots are held by {_names(use.holders)}. They wait for "
            f"{_names(needed)}, and that needs a slot too. Only a timeout, or a change, ends it."
        )
        return heading(title, f"{size}.") + paragraph(told, RED)
    told = f"Holding a slot now: {_names(use.holders)}." if use.holders else "No slot is held now."
    if use.waiting:
        told += f" Waiting to start: {_names(use.waiting)}."
    if queued := [stay for stay in shown if stay.state is State.SCHEDULED]:
        longest = max(queued, key=lambda stay: stay.end - stay.start)
        length = words.length(longest.end - longest.start)
        told += f" The longest wait to start was {length} ({_name(longest.ti)})."
    elif shown:
        told += " No task had to wait to start."
    return heading(title, f"{size}.") + paragraph(told)


def _deadlock(airflow: Installation, use: PoolUse) -> list[TaskInstance]:
    """The tasks that wait for a slot, while those that hold the slots wait for them."""
    circle = chains.deadlock(chains.chain_from(airflow, use.waiting[0])) if use.waiting else []
    if not any(ti in circle for ti in use.holders):
        return []
    return [ti for ti in use.waiting if ti in circle]


def _name(ti: TaskInstance) -> str:
    return f"{ti.run.owner.dag_id}.{ti.task_id}"


def _names(tasks: Sequence[TaskInstance]) -> str:
    runs = Counter(map(_name, dict.fromkeys(tasks)))
    names = [name if count == 1 else f"{name} in {count:,} runs" for name, count in runs.items()]
    if len(names) > NAMED + 1:
        names[NAMED:] = [f"{len(names) - NAMED:,} more"]
    return words.listing(names)


def chart(airflow: Installation, name: str, shown: Sequence[Stay], axis: Axis) -> Drawing:
    pool = airflow.db.pools.get(name, Pool(0))
    holding = {State.RUNNING, State.DEFERRED} if pool.include_deferred else {State.RUNNING}
    held = [
        stay
        for stay in shown
        if stay.state in holding
        for _ in range(min(stay.ti.task.pool_slots, MAX_ROWS + 1))
    ]
    queued = [stay for stay in shown if stay.state is State.SCHEDULED]
    resting = [stay for stay in shown if stay.state not in {*holding, State.SCHEDULED}]
    least = pool.slots if pool.slots <= SPARE_ROWS else 1
    parts = [
        _part(held, axis, airflow.now, max(least, 1), None if pool.slots else "no slots"),
        _part(queued, axis, airflow.now, 1, "waits to start"),
        *[_part(resting, axis, airflow.now, 1, "waits with no slot")] * bool(resting),
    ]
    return sum(parts, axis.head([across.now_marker(airflow.now)])) + axis.foot()


def _part(
    shown: Sequence[Stay], axis: Axis, now: datetime, least: int, title: str | None
) -> Drawing:
    """With no title, its rows are slots. What does not fit shares the last row."""
    packed = pack((stay.start, stay.end + (stay.end == stay.start) * SECOND) for stay in shown)
    needed = max(least, max(packed, default=0) + 1)
    rows = min(needed, MAX_ROWS)
    labels = [title] if title else [f"slot {row + 1}" for row in range(rows)]
    labels += [""] * (rows - len(labels))
    if needed > rows:
        labels[-1] = f"and {needed - rows + 1:,} more"
    above = Drawing((), 0)
    if not axis.has_margin:
        name = title or "holds a slot (each row is one slot)"
        more = f"the last row stands for {needed - rows + 1:,}"
        above = paragraph(f"{name}; {more}" if needed > rows else name).at(axis.width)
        labels = []
    height = rows * ROW + 4
    shapes: list[Shape] = [Box(0, 0, axis.width, height, GREY, opacity=0.1, radius=4)]
    shapes += [*axis.rules(0, height, UTC), *axis.marker_lines([across.now_marker(now)], 0, height)]
    shapes += [Text(6, _middle(row), label, size=12) for row, label in enumerate(labels) if label]
    if not shown and title:
        shapes.append(Text(axis.left + 6, _middle(0), "none", MUTED, size=SMALL))
    drawn = {
        (min(row, rows - 1), round(axis.x(stay.start)), round(axis.x(stay.end))): stay
        for stay, row in zip(shown, packed, strict=True)
    }
    for (row, *_), stay in drawn.items():
        shapes += _bar(stay, axis, _middle(row), is_named=needed == rows or row < rows - 1)
    return replace(above, alt="") + Drawing.of(shapes, height + 6)


def _middle(row: int) -> float:
    return 2 + ROW * (row + 0.5)


def _ending(stay: Stay) -> State | None:
    """The state that it led to, unless that has a bar of its own."""
    return None if stay.then is State.RUNNING or stay.then in WAITS else stay.then


def _bar(stay: Stay, axis: Axis, y: float, is_named: bool) -> Iterator[Shape]:
    left, ink, name = axis.x(stay.start), states.ink(stay.state), _name(stay.ti)
    width = max(axis.x(stay.end) - left, 2)
    tip = f"{name} in {stay.ti.run}: {stay.state} for {words.length(stay.end - stay.start)}"
    yield Box(left, y - BAR / 2, width, BAR, ink, ink, 0.4, radius=3, tip=tip)
    if not is_named or width < BAR:
        return
    yield from states.cell(_ending(stay) or stay.state, left + width - BAR, y, BAR, tip)
    if (room := width - BAR - 6) > 24:
        fitting = (text for text in (f"{name}: {stay.state}", name) if measure(text, SMALL) <= room)
        label = next(fitting, fit(stay.ti.task_id, room, SMALL))
        yield Text(left + 4, y, label, TEXT, size=SMALL)
