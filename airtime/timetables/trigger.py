"""A run is due at a tick, and carries that tick as its date."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from airtime.timetables.base import Interval, Restriction, RunInfo, Timetable
from airtime.timetables.ticks import Length, Step
from airtime.versions import Version

GRACE = timedelta(minutes=5)


@dataclass(frozen=True)
class Triggers(Timetable):
    step: Step
    version: Version
    looks_back: Length = timedelta()  # Airflow's `interval`: it moves the logical date back too
    run_immediately: bool | timedelta = False

    def next_run(
        self, last: Interval | None, restriction: Restriction, now: datetime
    ) -> RunInfo | None:
        ticks = []
        if last:
            ticks.append(self.step.after(last.end))
        if restriction.earliest and not (
            last and restriction.catchup
        ):  # catchup ignores a later start_date
            ticks.append(self.step.at_or_after(restriction.earliest))
        if not ticks and self.version.runs_without_start_date:
            ticks.append(self._first_tick(now))
        if not restriction.catchup:
            ticks.append(self.step.at_or_before(now))
        if not ticks or (restriction.latest and max(ticks) > restriction.latest):
            return None
        return RunInfo.covering(max(ticks) - self.looks_back, max(ticks))

    def _first_tick(self, now: datetime) -> datetime:
        """With no start_date: the tick just gone if it is recent enough, or else the next."""
        gone, coming = self.step.at_or_before(now), self.step.at_or_after(now)
        if isinstance(self.run_immediately, timedelta):
            return gone if now - gone <= self.run_immediately else coming
        recent = now - gone <= max((coming - gone) / 10, GRACE)
        return gone if recent or self.run_immediately else coming

    def manual_interval(self, when: datetime) -> Interval:
        return Interval(when - self.looks_back, when)

    def is_steady(self, now: datetime, until: datetime) -> bool:
        return self.step.is_steady(now, until)

    def nearer(self, run: RunInfo, when: datetime) -> RunInfo:
        tick = self.step.leap(run.run_after, when)
        return RunInfo.covering(tick - self.looks_back, tick)

    def shortest_gap(self) -> timedelta:
        return self.step.shortest_gap()

    def describe(self) -> str:
        return self.step.describe()


@dataclass(frozen=True)
class ManyTriggers(Timetable):
    parts: tuple[Triggers, ...]

    def next_run(
        self, last: Interval | None, restriction: Restriction, now: datetime
    ) -> RunInfo | None:
        """The earliest of the parts' runs; without catchup, the latest that is already past."""
        runs = [run for part in self.parts if (run := part.next_run(last, restriction, now))]
        past = [run for run in runs if run.interval.start <= now and not restriction.catchup]
        return max(past) if past else min(runs, default=None)

    def manual_interval(self, when: datetime) -> Interval:
        return self.parts[0].manual_interval(when)

    def is_steady(self, now: datetime, until: datetime) -> bool:
        return not self.parts[0].looks_back and self.parts[0].is_steady(now, until)

    def nearer(self, run: RunInfo, when: datetime) -> RunInfo:
        return self.parts[0].nearer(run, when)

    def describe(self) -> str:
        return ", and also ".join(part.describe() for part in self.parts)
