"""A time axis: where an instant falls, the ticks below it, and the labelled lines above."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import count, takewhile
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from airtime.common import words
from airtime.common.times import DAY, SECOND
from airtime.pictures.shapes import MUTED, RULE, Ink, Path, Shape, Text, measure, spread, upright

MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880, 10080, 20160)
MONTHS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400)
A_MONDAY = datetime(2024, 1, 1, tzinfo=UTC)
SMALL = 11.5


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

    def grid(self, top: float, bottom: float, zone: tzinfo = UTC) -> list[Shape]:
        return [*self.rules(top, bottom + 3, zone), *self.labels(bottom, zone)]

    def rules(self, top: float, bottom: float, zone: tzinfo) -> list[Shape]:
        return [upright(self.x(tick), top, bottom, RULE) for tick, _ in self._ticks(zone)]

    def labels(self, bottom: float, zone: tzinfo) -> Iterator[Shape]:
        """Under each tick: its time in UTC and, if the DAG has a zone, on the local clock."""
        ticks = list(self._ticks(zone))
        first = ticks[0][0] if ticks else self.start
        span = self.end - self.start
        corner = f"{first:%b %Y}" if span > 3 * DAY else f"{first.day} {first:%b %Y}"
        yield Text(2, bottom + 11, f"{corner}, UTC", MUTED, size=SMALL)
        if zone is not UTC:
            name = str(zone).rpartition("/")[2].replace("_", " ")
            yield Text(2, bottom + 26, name[:16], MUTED, size=SMALL)
        for tick, label in ticks:
            x, local = self.x(tick), tick.astimezone(zone)
            yield Text(x, bottom + 11, label, MUTED, "middle", SMALL)
            if zone is not UTC:
                yield Text(x, bottom + 26, f"{local:%a %H:%M}", MUTED, "middle", SMALL)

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

    def markers(self, markers: list[Marker], top: float, bottom: float) -> list[Shape]:
        return [*self.marker_lines(markers, top, bottom), *self.marker_labels(markers, top)]

    def marker_lines(self, markers: list[Marker], top: float, bottom: float) -> Iterator[Shape]:
        for when, _, ink, dashed in markers:
            if when in self:
                yield upright(self.x(when), top, bottom, ink, 1.2 if dashed else 2, dashed)

    def marker_labels(self, markers: list[Marker], top: float) -> Iterator[Shape]:
        """Labels stand in the 20 pixels above `top`, moved aside where they would collide."""
        shown = sorted(
            (marker for marker in markers if marker.when in self), key=lambda marker: marker.when
        )
        wanted = [(self.x(marker.when), measure(marker.label, 12, True)) for marker in shown]
        for marker, centre in zip(
            shown, spread(wanted, self.left - 16, self.right + 8), strict=True
        ):
            x = self.x(marker.when)
            yield Path(((centre, top - 5), (x, top)), marker.ink)
            yield Text(centre, top - 13, marker.label, marker.ink, "middle", 12, bold=True)
