"""Airflow's timetable classes, the base for a user's own, and the plugin that registers one."""

from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any, ClassVar, NamedTuple, Self

import pendulum

from airtime.common.errors import AirtimeError
from airtime.common.times import plain_length, utc, zone_named
from airtime.loading.catalogue import spellings
from airtime.loading.parse import current
from airtime.loading.sandbox.clock import aware
from airtime.loading.unknown import Undecidable, known
from airtime.timetables import base, simple
from airtime.timetables.interval import DataIntervals
from airtime.timetables.ticks import Cron, Delta, Length, Step
from airtime.timetables.trigger import ManyTriggers, Triggers

NO_TIME = timedelta()


class DataInterval(NamedTuple):
    start: Any
    end: Any

    @classmethod
    def exact(cls, at: Any) -> "DataInterval":
        return cls(at, at)


class TimeRestriction(NamedTuple):
    earliest: Any
    latest: Any
    catchup: bool


class DagRunInfo(NamedTuple):
    run_after: Any
    data_interval: DataInterval
    partition_date: None = None
    partition_key: None = None

    @classmethod
    def exact(cls, at: Any) -> "DagRunInfo":
        return cls(at, DataInterval(at, at))

    @classmethod
    def interval(cls, start: Any, end: Any) -> "DagRunInfo":
        return cls(end, DataInterval(start, end))

    @property
    def logical_date(self) -> Any:
        return self.data_interval.start


def outward(when: datetime | None) -> Any:
    """One of airtime's dates, as Airflow hands it to a timetable."""
    return when and pendulum.DateTime(*when.timetuple()[:6], when.microsecond, pendulum.UTC)


def inward(when: Any) -> Any:
    """A date from a DAG file, as airtime keeps it."""
    return known("A date", when) and utc(aware(when))


def as_zone(zone: Any) -> tzinfo:
    if isinstance(known("The time zone", zone), str):
        return zone_named(zone)
    zone = pendulum.instance(datetime(2000, 1, 1), tz=zone).timezone
    if isinstance(zone, pendulum.FixedTimezone):
        return timezone(zone.utcoffset(None))
    return zone_named(zone.name)


def outward_zone(zone: tzinfo) -> Any:
    return pendulum.instance(datetime(2000, 1, 1, tzinfo=zone)).timezone


def as_step(schedule: Any, zone: Any = UTC) -> Step:
    if isinstance(known("The schedule", schedule), str):
        return Cron.parse(schedule, as_zone(zone))
    return Delta(_length(schedule))


def _length(value: Any) -> Length:
    if not isinstance(known("The schedule", value), Length):
        raise AirtimeError(f"{value!r} is not a schedule. Give a cron string, a timedelta or None.")
    return plain_length(value) if isinstance(value, timedelta) else value


class Timetable:
    description = ""
    periodic = True

    def next_dagrun_info(self, *, last_automated_data_interval: Any, restriction: Any) -> Any:
        raise NotImplementedError("it has no next_dagrun_info method")

    def infer_manual_data_interval(self, *, run_after: Any) -> Any:
        raise NotImplementedError("it has no infer_manual_data_interval method")

    def validate(self) -> None:
        pass

    def serialize(self) -> dict[str, Any]:
        return {}

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> Self:
        return cls()


class BuiltIn(Timetable):
    """One of Airflow's own. It has Airflow's methods too, for a subclass to call."""

    inner: base.Timetable

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "inner":
            raise AttributeError(name)
        if name == "_timezone" and isinstance(cron := getattr(self.inner, "step", None), Cron):
            return outward_zone(cron.zone)
        cause = f"airtime's version of Airflow's timetable has no {name}."
        raise Undecidable("The schedule", current().place(), cause)

    def next_dagrun_info(self, *, last_automated_data_interval: Any, restriction: Any) -> Any:
        last = last_automated_data_interval
        earliest, latest, catchup = restriction
        inner_restriction = base.Restriction(inward(earliest), inward(latest), catchup)
        last = last and base.Interval(*map(inward, last))
        info = self.inner.next_run(last, inner_restriction, current().now)
        return info and DagRunInfo(
            outward(info.run_after), DataInterval(*map(outward, info.interval))
        )

    def infer_manual_data_interval(self, *, run_after: Any) -> Any:
        return DataInterval(*map(outward, self.inner.manual_interval(inward(run_after))))


class CronDataIntervalTimetable(BuiltIn):
    def __init__(self, cron: str, timezone: Any) -> None:
        self.inner = DataIntervals(as_step(cron, timezone), current().version)


class DeltaDataIntervalTimetable(BuiltIn):
    def __init__(self, delta: Length) -> None:
        self.inner = DataIntervals(as_step(delta), current().version)


class CronTriggerTimetable(BuiltIn):
    inner: Triggers

    def __init__(self, cron: str, *, timezone: Any, **options: Any) -> None:
        spellings.check_arguments("CronTriggerTimetable", ["CronTriggerTimetable"], options)
        looks_back = _length(options.get("interval", NO_TIME))
        at_once = known("The schedule", options.get("run_immediately", False))
        self.inner = Triggers(as_step(cron, timezone), current().version, looks_back, at_once)


class DeltaTriggerTimetable(BuiltIn):
    def __init__(self, delta: Length, *, interval: Length = NO_TIME) -> None:
        self.inner = Triggers(as_step(delta), current().version, _length(interval))


class MultipleCronTriggerTimetable(BuiltIn):
    def __init__(self, *crons: str, **options: Any) -> None:
        if not crons:
            raise AirtimeError("MultipleCronTriggerTimetable needs at least one cron expression.")
        self.inner = ManyTriggers(
            tuple(CronTriggerTimetable(cron, **options).inner for cron in crons)
        )


class EventsTimetable(BuiltIn):
    def __init__(self, event_dates: Any, restrict_to_events: bool = False, **_: object) -> None:
        dates = sorted(map(inward, known("The schedule", event_dates)))
        self.inner = simple.Events(tuple(dates), restrict_to_events)


class NullTimetable(BuiltIn):
    inner = simple.Never()


class OnceTimetable(BuiltIn):
    def __init__(self) -> None:
        self.inner = simple.Once(current().version)


class ContinuousTimetable(BuiltIn):
    def __init__(self) -> None:
        self.inner = simple.Continuous(current().version)


class AirflowPlugin:
    name = ""
    timetables: ClassVar[tuple[type, ...]] = ()
