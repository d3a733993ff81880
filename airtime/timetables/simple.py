"""Timetables without ticks: never, once, and on a list of dates."""

from dataclasses import dataclass
from datetime import datetime

from airtime.common import words
from airtime.timetables.base import Interval, Restriction, RunInfo, Timetable
from airtime.versions import Version


def _exactly(when: datetime | None, restriction: Restriction) -> RunInfo | None:
    if when is None or (restriction.latest and when > restriction.latest):
        return None
    return RunInfo.covering(when, when)


@dataclass(frozen=True)
class Never(Timetable):
    only: str = "only when triggered"
    periodic = False

    def next_run(self, last: Interval | None, restriction: Restriction, now: datetime) -> None:
        return None

    def describe(self) -> str:
        return self.only


@dataclass(frozen=True)
class Once(Timetable):
    version: Version
    periodic = False

    def next_run(
        self, last: Interval | None, restriction: Restriction, now: datetime
    ) -> RunInfo | None:
        undated = now if self.version.runs_without_start_date else None
        return None if last else _exactly(restriction.earliest or undated, restriction)

    def describe(self) -> str:
        return "once"


@dataclass(frozen=True)
class Events(Timetable):
    dates: tuple[datetime, ...]
    restrict_to_events: bool = False

    def next_run(
        self, last: Interval | None, restriction: Restriction, now: datetime
    ) -> RunInfo | None:
        """Without catchup, an event that has passed is never run, not even the latest."""
        left = (
            date
            for date in self.dates
            if (not last or date > last.end)
            and (not restriction.earliest or date >= restriction.earliest)
            and (restriction.catchup or date >= now)
        )
        return _exactly(next(left, None), restriction)

    def manual_interval(self, when: datetime) -> Interval:
        if self.restrict_to_events and self.dates:
            when = max((date for date in self.dates if date <= when), default=self.dates[0])
        return Interval(when, when)

    def describe(self) -> str:
        return f"on {words.count(len(self.dates), 'listed date')}"


@dataclass(frozen=True)
class Continuous(Timetable):
    """@continuous: each run covers the time since the last one began."""

    version: Version
    periodic = False

    def next_run(
        self, last: Interval | None, restriction: Restriction, now: datetime
    ) -> RunInfo | None:
        if restriction.earliest is None and not self.version.runs_without_start_date:
            return None
        earliest = restriction.earliest or now
        start = last.end if last else earliest
        end = max(now, start)
        if restriction.latest and end > restriction.latest:
            return None
        return RunInfo.covering(start, end)

    def is_steady(self, now: datetime, until: datetime) -> bool:
        return False

    def describe(self) -> str:
        return "again as soon as its last run ends"
