"""A run covers the time between two ticks, and is due when that interval ends."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from airtime.common.times import EPOCH
from airtime.timetables.base import Interval, NoAnswer, Restriction, RunInfo, Timetable
from airtime.timetables.ticks import Cron, Delta, Step
from airtime.versions import Version


@dataclass(frozen=True)
class DataIntervals(Timetable):
    step: Step
    version: Version

    def next_run(
        self, last: Interval | None, restriction: Restriction, now: datetime
    ) -> RunInfo | None:
        """The interval starts as late as start_date, the last run and catchup demand.

        Take @daily with a start_date of 1 January, first seen at noon on 5 January. With catchup,
        the first run covers 1 January. Without, it covers 4 January, the last whole day.
        """
        bounds = []
        if restriction.earliest:
            bounds.append(self.step.at_or_after(restriction.earliest))
        if last:
            bounds.append(self.step.at_or_before(last.end))
        if not restriction.catchup:
            bounds.append(self.step.before(self._latest_end(restriction.earliest, now)))
        if not bounds:
            return None
        start = max(bounds)
        if last and start <= last.start and self.version.intervals_always_move_on:
            start = self.step.after(start)
        if restriction.latest and start > restriction.latest:
            return None
        return RunInfo.covering(start, self.step.after(start))

    def _latest_end(self, earliest: datetime | None, now: datetime) -> datetime:
        """Where the most recent whole interval ended."""
        step = self.step
        if isinstance(step, Cron):
            tick = step.before(now)
            if step.after(tick) < now:
                raise NoAnswer("Just after this clock change, Airflow cannot find the last tick.")
            return tick
        return self._round_down(step, earliest or now, now)

    def _round_down(self, step: Delta, start: datetime, now: datetime) -> datetime:
        """A timedelta has no ticks of its own, so Airflow counts them from 1970."""
        if step.months and self.version.months_count_from_start_date:
            while step.after(start) <= now:
                start = step.after(start)
            return start
        return now - (now - EPOCH) % step.shortest_gap()

    def manual_interval(self, when: datetime) -> Interval:
        end = self.step.at_or_before(when)
        return Interval(self.step.before(end), end)

    def is_steady(self, now: datetime, until: datetime) -> bool:
        return self.step.is_steady(now, until)

    def nearer(self, run: RunInfo, when: datetime) -> RunInfo:
        end = self.step.leap(run.run_after, when)
        return run if end == run.run_after else RunInfo.covering(self.step.before(end), end)

    def shortest_gap(self) -> timedelta:
        return self.step.shortest_gap()

    def describe(self) -> str:
        return self.step.describe()
