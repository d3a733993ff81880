"""One run over time: when each task worked, when it waited, and what the run held meanwhile."""

from collections.abc import Iterator
from datetime import UTC, timedelta
from functools import partial

from airtime.common import words
from airtime.common.times import SECOND
from airtime.model.reasons import Why
from airtime.model.rows import Run, Spell, TaskInstance
from airtime.model.states import BAD, State
from airtime.pictures import states, task_marks, timeline
from airtime.pictures.axis import Axis, Marker
from airtime.pictures.gantt_rows import (
    DEFERRED,
    POKING,
    RESTING,
    RETRY,
    WAYS_TO_WAIT,
    TaskRow,
    rows_of,
    spells,
    way_of,
)
from airtime.pictures.lanes import Lane
from airtime.pictures.picture import Picture, heading, legend
from airtime.pictures.shapes import (
    BLUE,
    GREEN,
    GREY,
    MUTED,
    ORANGE,
    PAPER,
    PURPLE,
    RED,
    RULE,
    WIDTH,
    Box,
    Dot,
    Drawing,
    Ink,
    Layer,
    Path,
    Shape,
    hatching,
    measure,
    upright,
)
from airtime.reporting.ledger import Fate, ledger
from airtime.scheduler.installation import Installation

LEFT, RIGHT, ROW, BAR = 160, 554, 24, 14
SKIPPED = states.ink(State.SKIPPED)
Row = tuple[str, list[Shape], str]  # its label, its shapes around y = 0, and its note


def gantt(airflow: Installation, run: Run) -> Picture:
    row, began = run.owner, run.first_start or run.created_at
    deadlines = [ti.request.deadline for ti in run.tasks.values() if ti.request]
    end = max(filter(None, [run.end_date or airflow.now, *deadlines]))
    margin = max((end - began) / 25, timedelta(minutes=1))
    window = began - margin, end + margin
    has_requests = any(ti.task.prompt for ti in run.tasks.values())
    rows = list(rows_of(airflow, run))
    ways = {way_of(line.ti, spell) for line in rows for spell in line.spells}
    left = min(250, max([LEFT, *(measure(line.label) + 8 for line in rows)]))
    markers = [Marker(airflow.now, "now", ORANGE, dashed=False)]
    if run.start_date and (limit := (run.dag_seen or row.dag).dagrun_timeout):
        markers.append(Marker(run.start_date + limit, "dagrun_timeout", RED))
    shows_slots = has_requests or bool(ways & {POKING, RESTING, DEFERRED})

    def draw(width: int) -> Drawing:
        axis = Axis(*window, left, RIGHT, width) if width == WIDTH else Axis.filling(*window, width)
        lanes = [_task_lane(line, axis) for line in rows]
        lanes += _shared_lanes(airflow, run, axis) if shows_slots else ()
        layers: list[Layer] = []
        top = 2.0
        for number, (label, shapes, note) in enumerate(lanes):
            texts, below = Lane(label, note).words(axis, top, ROW)
            divider = [Path(((0, top), (width, top)), RULE)] * (number == len(rows))
            layers += [(0, [*divider, *texts]), (below + ROW / 2, shapes)]
            top = below + ROW
        bottom = top + 2
        held = [band for band in timeline.bands(airflow, row, axis, bottom) if band.width > 20]
        back = [*held, *axis.rules(0, bottom + 3, UTC), *axis.marker_lines(markers, 0, bottom)]
        alt = " ".join(f"{label}: {note}." for label, _, note in lanes)
        body = axis.head(markers) + Drawing(((0, back), *layers), bottom, alt) + axis.foot()
        return body + _key(run, has_requests, ways, held).at(width)

    title = heading(f"{airflow.version} · {row.dag_id}", f"{run}: {run.state}.")
    return (title + Picture.of(draw) + task_marks.caveat([run])).fixed()


def _has_failed(spell: Spell) -> bool:
    return spell.then in BAD or spell.then is State.UP_FOR_RETRY


def _was_skipped(ti: TaskInstance, spell: Spell) -> bool:
    return spell.state is State.RUNNING and spell.then is State.SKIPPED and not way_of(ti, spell)


def _bar(left: float, right: float, y: float, ink: Ink, waiting: bool = False) -> list[Shape]:
    place = (left, y - BAR / 2, max(3, right - left), BAR)
    if waiting:
        return [hatching(*place, ink), Box(*place, edge=ink, radius=2)]
    struck = [hatching(*place, PAPER)] if ink is RED else []  # red and green print alike
    return [Box(*place, ink, radius=2), *struck]


def _wait_bar(way: str, left: float, right: float, y: float) -> list[Shape]:
    """Only a bar that holds a slot is filled. The shapes differ, and not just the colours."""
    width = max(3, right - left)
    place = (left, y - BAR / 2, width, BAR)
    if way == POKING:
        ticks = (upright(left + x, y - 4, y + 4, GREEN, 1.5) for x in range(5, int(width), 6))
        return [Box(*place, GREEN, GREEN, 0.3, radius=2), *ticks]
    if way == RESTING:
        ink = states.ink(State.UP_FOR_RESCHEDULE)
        return [Dot(left + x, y, 2.5, ink, ink) for x in range(2, int(width), 8)]
    if way == RETRY:
        ink = states.ink(State.UP_FOR_RETRY)
        line = Path(((left, y), (left + width, y)), MUTED, 1, dashed=True)
        return [Box(left, y - 4, width, 8, ink, opacity=0.6), line]
    if way == DEFERRED:
        return [Box(left, y - 2, width, 4, states.ink(State.DEFERRED))]
    return [Box(*place, edge=MUTED, dashed=True, radius=2)]


def _deadline(x: float, y: float) -> list[Shape]:
    return [
        upright(x, y - 11, y + 11, RED, 2),
        Path(((x, y - 11), (x + 8, y - 7), (x, y - 3)), fill=RED),
    ]


def _task_lane(row: TaskRow, axis: Axis) -> Row:
    shapes: list[Shape] = []
    ti, spans = row.ti, dict.fromkeys(row.spells)
    for spell in sorted(
        spans, key=lambda spell: (spell.state is State.RUNNING, _has_failed(spell))
    ):
        waiting = spell.state is State.AWAITING_INPUT
        failed = _has_failed(spell)
        is_stopped = _was_skipped(ti, spell)
        ink = PURPLE if waiting else RED if failed else SKIPPED if is_stopped else GREEN
        left, right = axis.x(spell.start), axis.x(spell.end)
        if way := way_of(ti, spell):
            shapes += _wait_bar(way, left, right, 0)
            shapes += _bar(right - 4, right, 0, RED) if failed else ()
        else:
            shapes += _bar(left, right, 0, ink, waiting)
    if row.is_latest and (request := ti.request):
        if request.deadline:
            shapes += _deadline(axis.x(request.deadline), 0)
        if request.responded_at and not request.answered_late:
            shapes.append(Dot(axis.x(request.responded_at), 0, 5.5, BLUE, PAPER))
    return row.label, shapes, row.note


def _shared_lanes(airflow: Installation, run: Run, axis: Axis) -> Iterator[Row]:
    """A waiting task holds no worker slot, but its run still counts against max_active_runs."""
    row = run.owner
    work = [
        (ti, spell)
        for ti in airflow.db.all_tasks()
        for spell in spells(airflow, ti)
        if spell.state is State.RUNNING and spell.end >= axis.start and spell.start <= axis.end
    ]
    mine = [spell for ti, spell in work if ti.run is run]
    total = sum((spell.end - spell.start for spell in mine), timedelta())
    worked = words.length(total) if total >= SECOND else "a moment"
    yield "worker slots: this run", _merged_bars(mine, axis, GREEN), f"held for {worked} in all"
    if others := [(ti, spell) for ti, spell in work if ti.run is not run]:
        names = words.listing(dict.fromkeys(ti.run.owner.dag_id for ti, _ in others))
        shapes = _merged_bars([spell for _, spell in others], axis, GREY)
        yield "worker slots: others", shapes, f"used by {names}"
    began, end = run.first_start or run.created_at, run.end_date or airflow.now
    held = f"1 of {row.dag.max_active_runs}, held for {words.length(end - began)}"
    yield "max_active_runs", _bar(axis.x(began), axis.x(end), 0, ORANGE), held
    kept = [
        line
        for line in ledger(airflow, row)
        if line.why is Why.MAX_ACTIVE_RUNS and line.run is not run and line.run_after < end
        if line.fate is Fate.OWED or (line.run and (line.run.first_start or end) > began)
    ]
    if kept:
        shapes = _bar(axis.x(max(began, kept[0].run_after)), axis.x(end), 0, ORANGE, waiting=True)
        yield "later runs", shapes, f"{sum(line.count for line in kept):,} due, and kept waiting"


def _merged_bars(spells: list[Spell], axis: Axis, ink: Ink) -> list[Shape]:
    places = sorted({(round(axis.x(spell.start)), round(axis.x(spell.end))) for spell in spells})
    return [shape for left, right in places for shape in _bar(left, right, 0, ink)]


def _key(run: Run, has_requests: bool, ways: set[str | None], bands: list[Box]) -> Picture:
    keys = {"running": lambda x, y: _bar(x, x + 22, y, GREEN)}
    if any(_has_failed(spell) for ti in run.tasks.values() for spell in ti.spells):
        keys["a failed try"] = lambda x, y: _bar(x, x + 22, y, RED)
    if any(_was_skipped(ti, spell) for ti in run.instances() for spell in ti.spells):
        keys["a try that ended as skipped"] = lambda x, y: _bar(x, x + 22, y, SKIPPED)
    human = {
        "waiting for a human": lambda x, y: _bar(x, x + 22, y, PURPLE, waiting=True),
        "answer": lambda x, y: [Dot(x + 15, y, 5.5, BLUE, PAPER)],
        "deadline": lambda x, y: _deadline(x + 12, y),
    }

    def sample(way: str, x: float, y: float) -> list[Shape]:
        return _wait_bar(way, x, x + 22, y)

    waits = [(way, partial(sample, way)) for way in WAYS_TO_WAIT if way in ways]
    return legend(
        [
            *keys.items(),
            *waits,
            *(human.items() if has_requests else ()),
            *task_marks.keys([ti.task for ti in run.instances()]),
            *timeline.band_keys(bands),
        ]
    )
