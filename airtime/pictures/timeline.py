"""The interval diagram: one row a run, with its interval, logical date, run_after and start."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo

from airtime.common import words
from airtime.common.times import clock_changes, whole
from airtime.model.reasons import Why
from airtime.model.rows import DagRow
from airtime.model.states import State
from airtime.pictures import captions, states
from airtime.pictures.axis import Axis, Marker
from airtime.pictures.fit_rows import fold
from airtime.pictures.lanes import Lane
from airtime.pictures.picture import Key, Picture, heading, legend
from airtime.pictures.shapes import (
    BLUE,
    GREEN,
    GREY,
    MUTED,
    ORANGE,
    PAPER,
    PURPLE,
    RED,
    TEXT,
    WIDTH,
    YELLOW,
    Box,
    Dot,
    Drawing,
    Ink,
    Path,
    Shape,
    Text,
    hatching,
    upright,
)
from airtime.reporting.ledger import Fate, Line, ledger
from airtime.scheduler.installation import Installation

LEFT, RIGHT, RIGHT_WITH_ZONE = 134, 600, 520
ROW, BAR = 19, 12
MAX_ROWS = 24
BANDS = {Why.PAUSED: (GREY, "unpaused"), Why.OUTAGE: (RED, "outage over")}
PAUSE_MARKS = ("paused", "unpaused")
Window = tuple[datetime, datetime]
Folds = Sequence[Sequence[Line]]  # the lines of each row


def timeline(
    airflow: Installation, row: DagRow, start: datetime | None = None, end: datetime | None = None
) -> Picture:
    everything = ledger(airflow, row)
    lines = [
        line
        for line in everything
        if line.run_after >= (start or line.run_after) and line.date <= (end or line.date)
    ]
    first, last = _window(airflow, row, lines)
    first, last = start or min(first, end or first), end or max(last, start or last)
    margin = max((last - first) / 25, timedelta(minutes=2))
    folded = fold(lines, MAX_ROWS, captions.likeness)
    title = heading(f"{airflow.version} · {row.dag_id}", captions.summary(airflow, row, everything))
    zone = row.dag.zone
    window = (first - margin, last + margin)
    pauses = [h.end for h in airflow.db.holds if h.why is Why.PAUSED and h.dag_id == row.dag_id]
    unpaused_at_the_start = pauses == [row.dag.restriction.earliest] and pauses[0]
    without = PAUSE_MARKS if unpaused_at_the_start else ()

    def body(width: int) -> Drawing:
        axis = axis_over(window, zone, width)
        rows = chart(airflow, row, folded, axis, 2, without)
        return head(airflow, row, axis, without) + rows + axis.foot(zone)

    def paper(width: int) -> Drawing:
        axis = Axis.filling(*window, width)
        rules = Drawing.of(axis.rules(4, 67, zone), 64, "An empty time axis, to sketch on.")
        return rules + axis.foot(zone)

    used = marks(airflow, row, folded, axis_over(window, zone, WIDTH)) - {*without}
    return replace(title + Picture.of(body) + key(used), blank=Picture.of(paper)).fixed()


def _window(airflow: Installation, row: DagRow, lines: list[Line]) -> Window:
    """The time to show. Many missed runs must not squeeze out the runs that happened."""
    skipped = next((n for n, line in enumerate(lines) if line.fate is not Fate.MISSED), 0)
    far_back = sum(line.count for line in lines[:skipped]) > max(30, 3 * (len(lines) - skipped))
    shown = lines[skipped:] if far_back else lines
    times = [airflow.now, *(when for line in shown for when in (line.date, line.run_after))]
    times += [line.interval.start for line in shown if line.interval]
    if row.dag.restriction.earliest and not far_back:
        times.append(row.dag.restriction.earliest)
    if airflow.db.start_date_moves(row):
        times.append(row.versions[0].created_at)
    first, last = min(times), max(times)
    return first - (last - first) / 4 * far_back, last


def axis_over(window: Window, zone: tzinfo, width: int) -> Axis:
    """Only the widest layout has notes beside the axis. Those with a local time are longer."""
    if width < WIDTH:
        return Axis.filling(*window, width)
    return Axis(*window, LEFT, RIGHT if zone is UTC else RIGHT_WITH_ZONE, width)


def head(airflow: Installation, row: DagRow, axis: Axis, without: Collection[str] = ()) -> Drawing:
    """Above a chart: the names of its columns and of its upright lines."""
    markers = _markers(airflow, row, axis, without)
    told = " ".join(f"{marker.label}: {axis.moment(marker.when)}." for marker in markers)
    x = axis.right + 20 if axis.has_margin else axis.width - 2
    names = [
        Text(2, 9, "logical date (ds)", BLUE, size=12),
        Text(x, 9, "actual start, UTC", GREEN, "start" if axis.has_margin else "end", 12),
    ]
    return Drawing.of(names, 0 if axis.has_margin else 18, told) + axis.head(markers)


def chart(
    airflow: Installation,
    row: DagRow,
    folds: Folds,
    axis: Axis,
    rows: int,
    without: Collection[str] = (),
    highlighted: Collection[int] = (),
) -> Drawing:
    """At least as tall as `rows` rows, so that nothing jumps when a slider moves. `without` names
    marks to leave out, and `highlighted` counts rows from 0."""
    zone, top, told = row.dag.zone, 2.0, []
    shapes: list[Shape] = [] if folds else [Text(2, top + ROW / 2, "no runs", MUTED)]
    for number, folded in enumerate(folds):
        first, is_one = folded[0], _is_one(folded)
        label, note = _label(folded), captions.note(folded, whole(airflow.now), zone, axis.moment)
        ink, bold = TEXT if first.fate is Fate.RAN else MUTED, not is_one and len(label) < 15
        texts, below = Lane(label, note, ink, bold).words(axis, top, ROW)
        y, place = below + ROW / 2, (0, top, axis.width, below + ROW - top)
        shapes += texts
        shapes += [_highlight(*place)] * (number in highlighted)
        if is_one:
            shapes += _run(first, axis, y, airflow.now, "run_after" not in without)
            shapes.append(Box(*place, GREY, opacity=0, tip=_tip(first)))
        else:
            shapes += _folded(folded, axis, y)
        told.append(f"{label}: {note}.")
        top = below + ROW + 2 * (not axis.has_margin)
    bottom = max(top + 2, height(rows))
    back = [
        *(band for band in bands(airflow, row, axis, bottom) if _band_name(band) not in without),
        *axis.rules(0, bottom, zone),
        *axis.marker_lines(_markers(airflow, row, axis, without), 0, bottom),
    ]
    return Drawing.of([*back, *shapes], bottom, " ".join(told))


def height(rows: int) -> int:
    return rows * ROW + 4


def _is_one(folded: Sequence[Line]) -> bool:
    return len(folded) == 1 and folded[0].count == 1


def _label(folded: Sequence[Line]) -> str:
    if not _is_one(folded):
        return captions.total(folded, "run" if folded[0].run else "date").replace("about ", "~")
    return f"{folded[0].date:%Y-%m-%d %H:%M}" if folded[0].interval else "no logical date"


def _tip(line: Line) -> str:
    facts = [line.run.run_id] if line.run else []
    if line.interval:
        facts.append(f"data interval: {' to '.join(map(words.stamp, line.interval))}")
    return "\n".join([*facts, f"run_after: {words.stamp(line.run_after)}"])


def bands(airflow: Installation, row: DagRow, axis: Axis, bottom: float) -> Iterator[Box]:
    for hold in airflow.db.holds:
        if hold.why in BANDS and hold.dag_id in (None, row.dag_id):
            first = hold.why is Why.PAUSED and whole(hold.start) == whole(
                row.versions[0].created_at
            )
            left, right = (
                axis.left if first else axis.x(hold.start),
                axis.x(hold.end or airflow.now),
            )
            yield Box(left, 0, right - left, bottom, BANDS[hold.why][0], opacity=0.16)


def _band_name(band: Box) -> str:
    return "paused" if band.fill is GREY else "outage"


def _markers(
    airflow: Installation, row: DagRow, axis: Axis, without: Collection[str]
) -> list[Marker]:
    earliest, latest, _ = row.dag.restriction
    dates = ((earliest, "start_date"), (latest, "end_date"))
    markers = [Marker(when, label, BLUE) for when, label in dates if when]
    ends = {
        h.why: h.end for h in airflow.db.holds if h.why in BANDS and h.dag_id in (None, row.dag_id)
    }
    if ended := [(end, why) for why, end in ends.items() if end]:
        end, why = max(ended, key=lambda pair: pair[0])
        markers.append(Marker(end, BANDS[why][1], MUTED))
    if upgraded := airflow.db.upgraded_at:
        markers.append(Marker(upgraded, "upgrade", PURPLE))
    changes = list(clock_changes(axis.start, axis.end, row.dag.zone))[-1:]
    markers += [Marker(when, label, PURPLE) for when, label in changes]
    markers.append(Marker(airflow.now, "now", ORANGE, dashed=False))
    return [marker for marker in markers if marker.label not in without]


def _bar(fate: Fate, ink: Ink, left: float, right: float, y: float) -> list[Shape]:
    place = (left, y - BAR / 2, max(right - left, 1), BAR)
    if fate is Fate.RAN:
        return [Box(*place, ink, ink, 0.3, radius=2)]
    if fate is Fate.MISSED:
        return [hatching(*place, GREY), Box(*place, edge=GREY, radius=2)]
    return [Box(*place, edge=MUTED, dashed=True, radius=2)]


def _start(x: float, y: float, ink: Ink) -> Shape:
    return Path(((x, y - 7), (x + 13, y), (x, y + 7)), fill=ink)


def _date(x: float, y: float, ran: bool) -> Shape:
    return Dot(x, y, 4, BLUE, PAPER) if ran else Dot(x, y, 3.5, PAPER, GREY)


def _run(line: Line, axis: Axis, y: float, now: datetime, shows_due: bool) -> Iterator[Shape]:
    run, due = line.run, axis.x(line.run_after)
    ink = states.ink(run.state if run else None)
    if line.interval and (left := axis.x(line.interval.start)) < axis.x(line.interval.end):
        yield from _bar(line.fate, ink, left, axis.x(line.interval.end), y)
    if run and run.first_start:
        began = axis.x(run.first_start)
        yield Path(((due, y), (began, y)), MUTED, dashed=True)
        if run.start_date == run.first_start:
            yield Path(((began, y), (axis.x(run.end_date or now), y)), ink, 3)
        yield _start(began, y, ink)
    elif line.fate is Fate.OWED or (run and run.state is State.QUEUED):
        yield Path(((due, y), (axis.x(now), y)), MUTED, dashed=True)
    if line.run_after not in axis:
        early = line.run_after < axis.start
        yield Text(due + (-8 if early else 8), y, "←" if early else "→", MUTED, "middle")
    elif shows_due:
        yield upright(due, y - 9, y + 9, GREY if line.fate is Fate.MISSED else TEXT, 2)
    if line.interval and line.date in axis:
        yield _date(axis.x(line.date), y, run is not None)


def _folded(lines: Sequence[Line], axis: Axis, y: float) -> Iterator[Shape]:
    """One bar from the first date to the last, and where the first and last of them started."""
    first, last = lines[0], lines[-1]
    left, right = axis.x(first.date), axis.x(last.interval.end if last.interval else last.date)
    alike = all(captions.likeness(line) == captions.likeness(first) for line in lines)
    ink = states.ink(first.run.state if first.run and alike else None)
    if any(line.interval and line.interval.start < line.interval.end for line in lines):
        yield from _bar(first.fate if alike else Fate.RAN, ink, left, right, y)
    else:
        yield Path(((left, y), (right, y)), GREY, dashed=True)
    for line in (first, last):
        if line.run and line.run.first_start:
            yield _start(axis.x(line.run.first_start), y, ink)
    drawn = -100.0
    for line in lines:
        if line.date in axis and (x := axis.x(line.date)) - drawn >= 11:
            yield _date(drawn := x, y, line.run is not None)


def _highlight(x: float, top: float, width: float, height: float) -> Box:
    return Box(x, top, width, height, YELLOW, opacity=0.22, radius=3)


KEYS = {
    "logical date": lambda x, y: [_date(x + 16, y, True)],
    "date with no run (yet)": lambda x, y: [_date(x + 16, y, False)],
    "data interval": lambda x, y: _bar(Fate.RAN, GREEN, x, x + 22, y),
    "run_after": lambda x, y: [upright(x + 18, y - 9, y + 9, TEXT, 2)],
    "actual start": lambda x, y: [_start(x + 9, y, GREEN)],
    "never run": lambda x, y: _bar(Fate.MISSED, GREY, x, x + 22, y),
    "not run yet": lambda x, y: _bar(Fate.NEXT, GREY, x, x + 22, y),
    "latest run": lambda x, y: [_highlight(x, y - ROW / 2, 22, ROW)],
    "paused": lambda x, y: [Box(x, y - 8, 22, 16, GREY, opacity=0.22)],
    "outage": lambda x, y: [Box(x, y - 8, 22, 16, RED, opacity=0.22)],
}
BAR_KEYS = {Fate.RAN: "data interval", Fate.MISSED: "never run"}


def marks(airflow: Installation, row: DagRow, folds: Folds, axis: Axis) -> set[str]:
    """Which of the KEYS a chart of these rows needs."""
    used = {_band_name(band) for band in bands(airflow, row, axis, 0) if band.width > 0}
    for folded in folds:
        line = folded[0]
        if line.interval and line.interval.start < line.interval.end:
            used.add(BAR_KEYS.get(line.fate, "not run yet"))
        elif line.interval and not line.run and folded[-1].date in axis:
            used.add("date with no run (yet)")
        if line.interval and line.run:
            used.add("logical date")
        if line.run and line.run.first_start:
            used.add("actual start")
        if _is_one(folded) and line.run_after in axis:
            used.add("run_after")
    return used


def key(used: Collection[str]) -> Picture:
    """A bar of a date with no run has its hollow dot, which then needs no entry of its own."""
    said = {"date with no run (yet)"} if {"never run", "not run yet"} & {*used} else ()
    return legend(entry for entry in KEYS.items() if entry[0] in used and entry[0] not in said)


def band_keys(shown: Iterable[Box]) -> list[Key]:
    return [(name, KEYS[name]) for name in dict.fromkeys(map(_band_name, shown))]
