"""A time axis: where an instant falls, the ticks below it, and the labelled lines above."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import count, takewhile
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from airtime.common import words
from airtime.common.times import DAY, SECOND
from airtime.pictures.shapes import (
    MUTED,
    RULE,
    Drawing,
    Ink,
    Path,
    Shape,
    Text,
    fit,
    measure,
    spread,
    upright,
)

MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880, 10080, 20160)
MONTHS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400)
A_MONDAY = datetime(2024, 1, 1, tzinfo=UTC)
SMALL = 11.5
EDGE = 16  # on each side of an axis that takes the whole width
TIER = 16  # the height of a line of labels


class Marker(NamedTuple):
    when: datetime
    label: str
    ink: Ink
    dashed: bool = True


@dataclass(frozen=True)
class Axis:
    start: datetime
    end: datetime
    left: float
    right: float
    width: int  # of the picture

    @classmethod
    def filling(cls, start: datetime, end: datetime, width: int) -> "Axis":
        return cls(start, end, EDGE, width - EDGE, width)

    @property
    def has_margin(self) -> bool:
        """Whether there is room for labels on its left."""
        return self.left > EDGE

    def x(self, when: datetime) -> float:
        """What lies outside is drawn at the edge."""
        share = (when - self.start) / (self.end - self.start)
        return self.left + (self.right - self.left) * min(1, max(0, share))

    def __contains__(self, when: datetime) -> bool:
        return self.start <= when <= self.end + SECOND

    @property
    def is_long(self) -> bool:
        """So long that a date needs its year."""
        return self.end - self.start > 180 * DAY

    def moment(self, when: datetime) -> str:
        if not self.is_long:
            return words.moment(when)
        when = when.astimezone(UTC)
        return f"{words.day(when)} {when.year} {words.clock(when)}"

    def rules(self, top: float, bottom: float, zone: tzinfo) -> list[Shape]:
        return [upright(self.x(tick), top, bottom, RULE) for tick, _ in self._ticks(zone)]

    def foot(self, zone: tzinfo = UTC) -> Drawing:
        """Under each tick: its time in UTC and, if the DAG has a zone, on the local clock."""
        ticks = list(self._ticks(zone))
        first = ticks[0][0] if ticks else self.start
        span = self.end - self.start
        corner = f"{first:%b %Y}" if span > 3 * DAY else f"{first.day} {first:%b %Y}"
        lines = {f"{corner}, UTC": [label for _, label in ticks]}
        if zone is not UTC:
            name = str(zone).rpartition("/")[2].replace("_", " ")
            lines[name[:16]] = [f"{tick.astimezone(zone):%a %H:%M}" for tick, _ in ticks]
        shapes, y = [], 11
        for name, labels in lines.items():
            shapes += [Text(2, y, name, MUTED, size=SMALL)] * self.has_margin
            for (tick, _), label in zip(ticks, labels, strict=True):
                if measure(label, SMALL) / 2 <= min(x := self.x(tick), self.width - x):
                    shapes.append(Text(x, y, label, MUTED, "middle", SMALL))
            y += 15
        if not self.has_margin:
            names = fit(". Second line: ".join(lines), self.width - 4, SMALL)
            shapes.append(Text(2, y, names, MUTED, size=SMALL))
            y += 15
        return Drawing.of(shapes, y - 4 if zone is UTC else y)

    def _ticks(self, zone: tzinfo) -> Iterator[tuple[datetime, str]]:
        room = 46 if zone is UTC else 66
        least = (self.end - self.start) * room / (self.right - self.left)
        steps = (timedelta(minutes=minutes) for minutes in MINUTES)
        if step := next((step for step in steps if step >= least), None):
            first = self.start + (A_MONDAY - self.start) % step
            for tick in takewhile(self.__contains__, (first + step * n for n in count())):
                dated = step > 2 * DAY or (tick.day <= step.days and tick.month != first.month)
                date = words.day(tick) if dated else f"{tick:%a} {tick.day}"
                yield tick, words.clock(tick) if tick.hour or tick.minute else date
            return
        months = next((n for n in MONTHS if n * 30 * DAY >= least), MONTHS[-1])
        year = datetime(self.start.year - self.start.year % max(1, months // 12), 1, 1, tzinfo=UTC)
        every = (year + relativedelta(months=months * n) for n in count())
        for tick in takewhile(lambda tick: tick <= self.end, every):
            if tick in self:
                yield tick, f"{tick:%b}" if tick.month > 1 else f"{tick:%Y}"

    def marker_lines(self, markers: list[Marker], top: float, bottom: float) -> Iterator[Shape]:
        for when, _, ink, dashed in markers:
            if when in self:
                yield upright(self.x(when), top, bottom, ink, 1.2 if dashed else 2, dashed)

    def head(self, markers: list[Marker]) -> Drawing:
        """The markers' labels, moved aside where they would collide, on two lines if need be."""
        shown = sorted((it for it in markers if it.when in self), key=lambda it: it.when)
        wanted = [(self.x(marker.when), measure(marker.label, 12, True)) for marker in shown]
        left, right = self.left - 14, self.right + 8
        tiers = 1 + (sum(width + 8 for _, width in wanted) > right - left)
        bottom = 6 + TIER * tiers
        shapes: list[Shape] = []
        for tier in range(tiers):
            y, centres = 9 + TIER * tier, spread(wanted[tier::tiers], left, right)
            for (when, label, ink, _), centre in zip(shown[tier::tiers], centres, strict=True):
                shapes.append(Path(((centre, y + 8), (self.x(when), bottom)), ink))
                shapes.append(Text(centre, y, label, ink, "middle", 12, bold=True))
        return Drawing.of(shapes, bottom)
