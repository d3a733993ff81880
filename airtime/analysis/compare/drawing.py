"""The runs before a change above the runs after it, with gaps and overlaps marked."""

from collections.abc import Iterator
from datetime import UTC
from functools import partial

from airtime.analysis.compare.change import Change
from airtime.analysis.compare.faults import Faults, merged
from airtime.analysis.compare.playing import Played, Story
from airtime.pictures import timeline
from airtime.pictures.axis import Axis, Marker
from airtime.pictures.lanes import backing
from airtime.pictures.picture import Key, Picture, legend
from airtime.pictures.shapes import (
    BLUE,
    GREEN,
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
    Shape,
    Text,
    fit,
    hatching,
    measure,
)
from airtime.timetables.base import Interval

LANE, BAR = 52, 14
TITLE = 18  # the height of a lane's name, where that stands above it
SO_ON = 100  # pixels, for the words that stand for the runs that were not played
CROWDED = 120  # runs in one lane, past which their intervals are drawn as one


def window(change: Change, faults: Faults) -> Interval:
    reach = change.period * 2.5
    times = [change.at - reach, change.at + reach]
    times += [when for span in faults.never_covered + faults.covered_twice for when in span]
    return Interval(min(times), max(times))


def draw(change: Change, story: Story, faults: Faults, shown: Interval, alt: str) -> Picture:
    keys: list[Key] = [
        ("logical date", lambda x, y: [Dot(x + 16, y, 4, BLUE, PAPER)]),
        ("data interval", lambda x, y: [_bar(x, x + 22, y)]),
        ("actual start", lambda x, y: [_start(x + 14, y - 4)]),
    ]
    if faults.never_covered:
        keys.append(("never covered", lambda x, y: _gap(x, y, 22)))
    if faults.covered_twice:
        keys.append(("covered twice", lambda x, y: _overlap(x, y, 22)))
    if any(run.is_empty for runs in story for run in runs):
        keys.append(("empty run", lambda x, y: [_empty(x + 16, y)]))
    return Picture.of(partial(_chart, change, story, faults, shown, alt)) + legend(keys)


def _chart(
    change: Change, story: Story, faults: Faults, shown: Interval, alt: str, room: int
) -> Drawing:
    wide = Axis(*shown, timeline.LEFT, room - 24, room)
    axis = Axis.filling(*shown, room) if room == PHONE else wide
    lane = LANE + TITLE * (not axis.has_margin)
    old, new, bottom = lane - 26, 2 * lane - 26, 2 * lane + 24
    shapes = axis.rules(0, bottom, UTC)
    moment = Marker(change.at, "upgrade" if change.is_upgrade else "deploy", ORANGE, dashed=False)
    shapes += axis.marker_lines([moment], 0, bottom)
    names = [str(side.version) for side in change.sides]
    names = names if change.is_upgrade else ["old file", "new file"]
    for y, name, side, runs in zip((old, new), names, change.sides, story, strict=True):
        if axis.has_margin:
            shapes.append(Text(2, y - 8, name, bold=True))
            shapes.append(Text(2, y + 8, fit(side.dag.dag_id, axis.left - 10)))
        else:
            title = Text(
                2, y - 34, fit(f"{name}: {side.dag.dag_id}", room - 4, bold=True), bold=True
            )
            shapes += [backing(title), title]
        shapes += _lane(runs, axis, y)
    first, last = axis.x(story.before[0].date), axis.x(story.after[-1].interval.end)
    if first - axis.left > SO_ON and _ran_earlier(change, story):
        shapes.append(Text(first - 10, old, "← earlier runs", MUTED, "end"))
    if axis.right - last > SO_ON and not change.sides[1].dag.restriction.latest:
        shapes.append(Text(last + 10, new, "and so on →", MUTED))
    for spans, mark in ((faults.never_covered, _gap), (faults.covered_twice, _overlap)):
        for start, end in spans:
            left, width = axis.x(start), max(2, axis.x(end) - axis.x(start))
            shapes.append(
                Box(left, 0, width, bottom, RED if mark is _gap else PURPLE, opacity=0.12)
            )
            shapes += mark(left, bottom - 12, width)
    return axis.head([moment]) + Drawing.of(shapes, bottom, alt) + axis.foot()


def _ran_earlier(change: Change, story: Story) -> bool:
    old = change.sides[0]
    earliest = old.dag.restriction.earliest
    return not earliest or earliest <= story.before[0].date - old.period(change.at)


def _lane(runs: list[Played], axis: Axis, y: float) -> Iterator[Shape]:
    runs = [run for run in runs if run.interval.end >= axis.start and run.date <= axis.end]
    spans = [run.interval for run in runs if run.date < run.interval.end and not run.is_empty]
    for start, end in merged(spans) if len(runs) > CROWDED else spans:
        yield _bar(axis.x(start), axis.x(end), y)
    for place in sorted({round(axis.x(run.start) / 3) * 3 for run in runs if run.start in axis}):
        yield _start(place, y + BAR / 2 + 2)
    dot_end = label_end = 0.0
    labelled = None
    for run in runs:
        x, label = axis.x(run.date), f"ds {run.date:%m-%d}"
        if run.date not in axis or x < dot_end:
            continue
        dot_end = x + 9
        if run.is_empty:
            yield _empty(x, y)
            continue
        yield Dot(x, y, 4, BLUE, PAPER)
        if label != labelled and label_end <= x < axis.width - measure(label):
            labelled, label_end = label, x + measure(label) + 4
            yield Text(x - 3, y - 16, label, TEXT, size=12)


def _bar(left: float, right: float, y: float) -> Shape:
    return Box(left, y - BAR / 2, max(1, right - left), BAR, GREEN, GREEN, 0.3, radius=2)


def _empty(x: float, y: float) -> Shape:
    return Dot(x, y, 4, PAPER, MUTED)


def _start(x: float, top: float) -> Shape:
    return Path(((x, top), (x + 5, top + 9), (x - 5, top + 9)), fill=GREEN)


def _gap(x: float, y: float, width: float) -> list[Shape]:
    place = (x, y - 6, width, 12)
    return [hatching(*place, RED), Box(*place, edge=RED)]


def _overlap(x: float, y: float, width: float) -> list[Shape]:
    return [Box(x, y - 6, width, 5, PURPLE), Box(x, y + 1, width, 5, PURPLE)]
