"""Several DAGs on one time axis, a lane each, with arrows for what ties them together."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from math import hypot
from typing import NamedTuple

from airtime.common import words
from airtime.common.times import SECOND
from airtime.model.rows import DagRow, Run
from airtime.pictures import links, states
from airtime.pictures.axis import EDGE, Axis, Marker
from airtime.pictures.lanes import backing
from airtime.pictures.links import OUTSIDE, Kind, Link
from airtime.pictures.packing import pack
from airtime.pictures.picture import Key, Picture, heading, legend, paragraph
from airtime.pictures.shapes import (
    BLUE,
    GREEN,
    GREY,
    MUTED,
    ORANGE,
    PAPER,
    PHONE,
    PURPLE,
    RED,
    TEXT,
    Box,
    Dot,
    Drawing,
    Path,
    Point,
    Shape,
    Text,
    fit,
    measure,
    wrap,
)
from airtime.scheduler.installation import Installation

LEFT = 134
TITLE = 20  # the height of a lane's name, where that stands above it
RAIL, DATES, GAP, SQUARE = 16, 28, 16, 13  # heights: a row of runs, their dates, between lanes
RAILS = 16  # in a lane, at most: as many runs as max_active_runs allows by default
CROWDED = 60  # runs in a lane, past which each is only a thin mark
LATEST_RUNS, MAX_ARROWS, MAX_SENTENCES = 6, 60, 5
INKS = {
    Kind.HIT: GREEN,
    Kind.UNMET: ORANGE,
    Kind.MISSED: RED,
    Kind.UPDATE: PURPLE,
    Kind.TRIGGER: TEXT,
}


class Lane(NamedTuple):
    """Its runs lie on rails, at the times when they ran. Their logical dates lie below them."""

    top: float
    rails: int
    rail_of: Mapping[Run, int]

    @property
    def height(self) -> float:
        return DATES + RAIL * self.rails + 3

    @property
    def date_line(self) -> float:
        return self.top + self.height - 9

    def y(self, run: Run | None) -> float:
        rail = self.rail_of.get(run, 0) if run else 0
        return self.top + 3 + RAIL * (min(rail, self.rails - 1) + 0.5)


def across(
    airflow: Installation, rows: Sequence[DagRow], start: datetime | None, end: datetime | None
) -> Picture:
    last = end or max(airflow.now, start or airflow.now)
    first = start or _recent(airflow, rows, last)
    runs = runs_between(airflow, rows, first, last)
    found = links_among(airflow, rows, runs)
    times = [first, last, *(when for run in runs for when in _extent(run, last))]
    times += [when for link in found[-MAX_ARROWS:] for when in (link.leaves, link.arrives)]

    def draw(width: int) -> Drawing:
        axis = axis_over(start or min(times), end or max(times), width)
        lanes = chart(airflow, rows, runs, found, axis)
        return axis.head([now_marker(airflow.now)]) + lanes + axis.foot()

    told = links.sentences(airflow, found)
    told = told or ["No sensor, asset update or trigger ties these runs together."]
    if len(told) > MAX_SENTENCES:
        told[MAX_SENTENCES:] = ["There are more. Name fewer DAGs to read about them."]
    if len(found) > MAX_ARROWS:
        told.append(f"Only the latest {MAX_ARROWS} of {len(found):,} arrows are drawn.")
    total = sum(len(row.runs) for row in rows)
    summary = f"{words.count(total, 'run')} of {words.count(len(rows), 'DAG')}."
    if len(runs) < total:
        summary = f"{len(runs):,} of the {summary} Give start= and end= to see others."
    return (
        heading(str(airflow.version), summary)
        + paragraph("\n".join(told))
        + Picture.of(draw)
        + legend(_keys(runs, found))
    ).fixed()


def one_sensor(airflow: Installation, first: datetime, last: datetime) -> tuple[Picture, list[Key]]:
    """For DAGs that have just one sensor. The axis and the legend are drawn elsewhere, and the
    simulation must not move on afterwards."""
    rows = list(airflow.db.dags.values())
    runs = runs_between(airflow, rows, first, last)
    found = links_among(airflow, rows, runs)

    def draw(width: int) -> Drawing:
        axis = axis_over(first, last, width)
        return axis.head([now_marker(airflow.now)]) + chart(airflow, rows, runs, found, axis)

    title = heading(str(airflow.version), links.score(found))
    return title + paragraph(links.example(airflow, found)) + Picture.of(draw), _keys(runs, found)


def axis_over(first: datetime, last: datetime, width: int) -> Axis:
    margin = max((last - first) / 25, timedelta(minutes=2))
    return Axis(
        first - margin, last + margin, EDGE if width == PHONE else LEFT, width - EDGE, width
    )


def now_marker(now: datetime) -> Marker:
    return Marker(now, "now", ORANGE, dashed=False)


def _recent(airflow: Installation, rows: Sequence[DagRow], last: datetime) -> datetime:
    """Far enough back to show the latest few runs of every DAG."""
    made = ([run.created_at for run in row.runs.values() if run.created_at <= last] for row in rows)
    firsts = [times[-LATEST_RUNS:][0] for times in made if times]
    updates = [event.timestamp for event in airflow.db.asset_events[-LATEST_RUNS:]]
    return min([last, *firsts, *updates])


def _began(run: Run) -> datetime:
    return run.first_start or run.created_at


def _extent(run: Run, now: datetime) -> tuple[datetime, datetime]:
    times = (run.logical_date or run.created_at, run.created_at, run.end_date or now)
    return min(times), max(times)


def runs_between(
    airflow: Installation, rows: Sequence[DagRow], first: datetime, last: datetime
) -> list[Run]:
    extents = {run: _extent(run, airflow.now) for row in rows for run in row.runs.values()}
    shown = [run for run, (start, end) in extents.items() if start <= last and end >= first]
    return sorted(shown, key=extents.__getitem__)


def links_among(airflow: Installation, rows: Sequence[DagRow], runs: Sequence[Run]) -> list[Link]:
    hidden = airflow.db.dags.keys() - {row.dag_id for row in rows}
    found = (link for link in links.links(airflow, runs) if not hidden & {link.origin, link.dag_id})
    return sorted(found, key=lambda link: link.leaves)


def chart(
    airflow: Installation,
    rows: Sequence[DagRow],
    runs: Sequence[Run],
    found: Sequence[Link],
    axis: Axis,
) -> Drawing:
    found = found[-MAX_ARROWS:]
    updates = [event for event in airflow.db.asset_events if event.timestamp in axis]
    notes = {OUTSIDE: "asset updates"} if any(not event.source for event in updates) else {}
    notes |= {
        row.dag_id: "paused" if row.is_paused else row.dag.timetable.describe() for row in rows
    }
    notes |= {link.dag_id: "no such DAG" for link in found if link.dag_id not in notes}
    lanes: dict[str, Lane] = {}
    shapes: list[Shape] = []
    titles: list[Shape] = []
    top = 0.0
    for name, note in notes.items():
        own = [run for run in runs if run.owner.dag_id == name]
        lane = lanes[name] = _lane(own, axis, airflow.now, top + TITLE * (not axis.has_margin))
        bottom = lane.top + lane.height
        tip = f"{name}: {note}"
        shapes.append(Box(0, top, axis.width, bottom - top, GREY, opacity=0.1, radius=4, tip=tip))
        shapes += axis.rules(lane.top, bottom, UTC)
        titles += _title(lane, name, note, axis)
        top = bottom + GAP
    bottom = top - GAP
    shapes += axis.marker_lines([now_marker(airflow.now)], 0, bottom)
    for name, lane in lanes.items():
        shapes += _runs(lane, axis, airflow.now)
        shapes += _dates(lane, [link for link in found if link.dag_id == name], axis)
    for link in found:
        if link.origin in lanes and link.leaves in axis:
            shapes += _link(link, lanes[link.origin], lanes[link.dag_id], axis)
    places = (
        (round(axis.x(event.timestamp)), lanes[name].y(event.source.run if event.source else None))
        for event in updates
        if (name := event.source.run.owner.dag_id if event.source else OUTSIDE) in lanes
    )
    shapes += [_diamond(x, y + 7) for x, y in dict.fromkeys(places)]
    drawing = Drawing.of([*shapes, *titles], bottom + 5)
    for name, lane in lanes.items():
        if max(lane.rail_of.values(), default=0) >= RAILS:
            told = f"Too many runs of {name} overlap, so its last row holds several."
            drawing += paragraph(told, MUTED).at(axis.width)
    return drawing


def _lane(runs: Sequence[Run], axis: Axis, now: datetime, top: float) -> Lane:
    """Runs that would cover each other get different rails."""
    room = (axis.end - axis.start) * (SQUARE + 2) / (axis.right - axis.left)
    room = SECOND if len(runs) > CROWDED else room
    runs = sorted(runs, key=_began)
    packed = pack((_began(run), max(run.end_date or now, _began(run) + room)) for run in runs)
    needed = min(RAILS, max(packed, default=0) + 1)
    return Lane(top, needed, dict(zip(runs, packed, strict=True)))


def _title(lane: Lane, name: str, note: str, axis: Axis) -> Iterator[Shape]:
    if not axis.has_margin:
        y, name = lane.top - TITLE / 2, fit(name, axis.width * 0.6, bold=True)
        x = 14 + measure(name, bold=True)
        texts = [
            Text(6, y, name, bold=True),
            Text(x, y, fit(note, axis.width - x, 11), MUTED, size=11),
        ]
        yield from map(backing, texts)
        yield from texts
        return
    yield Text(6, lane.top + 11, fit(name, LEFT - 8, bold=True), bold=True)
    first, *rest = wrap(note, LEFT - 4, 10.5)
    yield Text(6, lane.top + 25, first, MUTED, size=10.5)
    yield Text(6, lane.top + 38, fit(" ".join(rest), LEFT - 4, 10.5), MUTED, size=10.5)


def _runs(lane: Lane, axis: Axis, now: datetime) -> Iterator[Shape]:
    """A dot at the logical date, and a bar from the start to the end. One a pixel is enough."""
    is_crowded = len(lane.rail_of) > CROWDED
    drawn = {(round(axis.x(_began(run))), lane.y(run), run.state): run for run in lane.rail_of}
    for run in drawn.values() if is_crowded else lane.rail_of:
        y, ink = lane.y(run), states.ink(run.state)
        began = axis.x(_began(run))
        width = max(axis.x(run.end_date or now) - began, 2 if is_crowded else SQUARE)
        tip = f"{run.run_id}: {run.state}"
        if run.logical_date and run.logical_date in axis:
            dated = axis.x(run.logical_date), lane.date_line
            if not is_crowded:
                yield Path((dated, (dated[0], dated[1] - 9), (began, y + 4)), BLUE, 0.8)
            yield Dot(*dated, 1.5 if is_crowded else 4, BLUE, BLUE if is_crowded else PAPER)
        yield Box(began, y - SQUARE / 2, width, SQUARE, ink, ink, 0.35, radius=3, tip=tip)
        if not is_crowded:
            yield from states.cell(run.state, began + width - SQUARE, y, SQUARE, tip)


def _dates(lane: Lane, incoming: Sequence[Link], axis: Axis) -> Iterator[Shape]:
    """As many as there is room for, and first those that a sensor looks for."""
    wanted = [(link.arrives, RED) for link in incoming if link.kind is Kind.MISSED]
    wanted += [(link.arrives, BLUE) for link in incoming if link.is_a_sensor and link.target]
    wanted += [(run.logical_date, BLUE) for run in lane.rail_of if run.logical_date]
    places = {round(axis.x(date)): (date, ink) for date, ink in wanted if date in axis}
    taken = [(x - 4.0, x + 4.0) for x in places]
    for x, (date, ink) in places.items():
        label = words.day(date) if axis.is_long else words.clock(date)
        width = measure(label, 11)
        for left in (x + 6, x - 6 - width):
            is_free = all(left >= end or left + width <= start for start, end in taken)
            if is_free and axis.left - 12 <= left <= axis.width - width:
                taken.append((left, left + width))
                yield Text(left, lane.date_line, label, ink, size=11)
                break


def _link(link: Link, origin: Lane, lane: Lane, axis: Axis) -> Iterator[Shape]:
    """A sensor's arrow ends at a date, and any other at a run."""
    start = axis.x(link.leaves), origin.y(link.source.run if link.source else None)
    end = axis.x(link.arrives), lane.date_line if link.is_a_sensor else lane.y(link.target)
    edge = SQUARE / 2 if end[1] > start[1] else -SQUARE / 2
    yield from _arrow(link.kind, (start[0], start[1] + edge), (end[0], end[1] - edge))
    if link.kind is Kind.MISSED and link.arrives in axis:
        yield Dot(*end, 4, PAPER, RED)


def _arrow(kind: Kind, start: Point, end: Point) -> list[Shape]:
    (x, y), ink = end, INKS[kind]
    length = hypot(x - start[0], y - start[1]) or 1
    along, down = (x - start[0]) / length, (y - start[1]) / length
    neck_x, neck_y = x - 8 * along, y - 8 * down
    wings = [(neck_x + side * down, neck_y - side * along) for side in (-3.5, 3.5)]
    is_dashed = kind in (Kind.MISSED, Kind.UNMET)
    return [Path((start, (neck_x, neck_y)), ink, 1.6, is_dashed), Path((end, *wings), fill=ink)]


def _diamond(x: float, y: float) -> Shape:
    return Path(((x - 5, y), (x, y - 5), (x + 5, y), (x, y + 5)), PAPER, fill=PURPLE)


def _keys(runs: Sequence[Run], found: Sequence[Link]) -> list[Key]:
    kinds = {link.kind for link in found}

    def sample(kind: Kind, x: float, y: float) -> list[Shape]:
        if kind is Kind.MISSED:
            return [*_arrow(kind, (x, y), (x + 15, y)), Dot(x + 19, y, 4, PAPER, RED)]
        return [*_arrow(kind, (x, y), (x + 22, y)), *[_diamond(x + 3, y)] * (kind is Kind.UPDATE)]

    return [
        ("logical date", lambda x, y: [Dot(x + 16, y, 4, BLUE, PAPER)]),
        (
            "a run, from start to end",
            lambda x, y: [Box(x, y - 6, 22, 12, GREY, GREY, 0.35, radius=3)],
        ),
        *((kind.value, partial(sample, kind)) for kind in Kind if kind in kinds),
        *states.keys(run.state for run in runs),
    ]
