"""What every timetable is asked, and what it answers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from airtime.common.errors import AirtimeError
from airtime.common.times import SECOND

SAMPLE = 2000  # runs to walk through before estimating the rest


class Interval(NamedTuple):
    start: datetime
    end: datetime


class RunInfo(NamedTuple):
    """One run of a schedule. Its logical date is the start of its interval."""

    interval: Interval
    run_after: datetime

    @classmethod
    def covering(cls, start: datetime, end: datetime) -> "RunInfo":
        return cls(Interval(start, end), end)


class Restriction(NamedTuple):
    """A DAG's start_date, end_date and catchup. The dates bound logical dates, not starts."""

    earliest: datetime | None
    latest: datetime | None
    catchup: bool


class NoAnswer(AirtimeError):
    """A timetable failed. Airflow logs that, and leaves the DAG without a next run."""

    def __init__(self, message: str, again: RunInfo | None = None) -> None:
        super().__init__(message)
        self.again = again  # if all that it offers is the run that already exists


class Timetable(ABC):
    periodic = True  # so it can be backfilled

    @abstractmethod
    def next_run(
        self, last: Interval | None, restriction: Restriction, now: datetime
    ) -> RunInfo | None:
        """The run after the one that covered `last`."""

    @abstractmethod
    def describe(self) -> str:
        """The schedule in words, such as "at 07:00, Monday through Friday"."""

    def manual_interval(self, when: datetime) -> Interval:
        """The interval of a run that is triggered by hand, with this logical date."""
        return Interval(when, when)

    def is_steady(self, now: datetime, until: datetime) -> bool:
        """Whether a next run worked out now stays the same until it is due."""
        return True

    def shortest_gap(self) -> timedelta:
        return SECOND

    def nearer(self, run: RunInfo, when: datetime) -> RunInfo:
        """A later run of the same series that is due before `when`, if there is a shortcut."""
        return run

    def runs(
        self, last: Interval | None, restriction: Restriction, now: datetime
    ) -> Iterator[RunInfo]:
        """Every run after `last`, as catchup would make them."""
        restriction = restriction._replace(catchup=True)
        try:
            while info := self.next_run(last, restriction, now):
                if last and info.interval.end <= last.end and info.interval.start <= last.start:
                    return
                yield info
                last = info.interval
        except NoAnswer:
            return


def sample(runs: Iterator[RunInfo], until: datetime) -> tuple[list[RunInfo], int]:
    """The first few runs, and how many there are. Past SAMPLE, that is an estimate."""
    first = list(islice(runs, SAMPLE))
    if len(first) < SAMPLE:
        return first, len(first)
    began, reached = first[0].run_after, first[-1].run_after
    return first, max(SAMPLE, round((SAMPLE - 1) * ((until - began) / (reached - began or SECOND))))
