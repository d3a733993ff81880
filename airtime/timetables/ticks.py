"""The two ways to step through time: by a cron expression, or by a fixed length."""

import re
from copy import copy
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache

from croniter import CroniterBadDateError, CroniterError, croniter
from dateutil.relativedelta import relativedelta

from airtime.common import linux, words
from airtime.common.errors import AirtimeError
from airtime.common.times import CALENDAR, EPOCH, SECOND, same_offset, whole
from airtime.timetables.base import NoAnswer
from airtime.timetables.cronwords import in_words

Length = timedelta | relativedelta
PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@quarterly": "0 0 1 */3 *",
    "@yearly": "0 0 1 1 *",
}
FIELDS = ("minute", "hour", "day of month", "month", "day of week")
# These arguments of a relativedelta set a part of the date, where the plural ones add to it.
PINNED = ("year", "month", "day", "weekday", "hour", "minute", "second")


@dataclass(frozen=True, slots=True)
class Cron:
    """Ticks on the wall clock of a time zone."""

    expression: str
    zone: tzinfo
    every_hour: bool

    @classmethod
    def parse(cls, text: str, zone: tzinfo) -> "Cron":
        expression = PRESETS.get(text, text)
        return cls(expression, zone, _covers_every_hour(expression))

    @lru_cache(maxsize=4096)  # noqa: B019
    def after(self, when: datetime) -> datetime:
        try:
            wall = when.astimezone(self.zone).replace(tzinfo=None)
            return self._to_utc(_tick(self.expression, whole(wall), True), wall, when)
        except OverflowError:
            raise _off_the_calendar(self, "after", when) from None

    @lru_cache(maxsize=4096)  # noqa: B019
    def before(self, when: datetime) -> datetime:
        try:
            wall = when.astimezone(self.zone).replace(tzinfo=None)
            rounded_up = whole(wall) + SECOND if wall.microsecond else wall
            return self._to_utc(_tick(self.expression, rounded_up, False), wall, when)
        except OverflowError:
            raise _off_the_calendar(self, "before", when) from None

    def _to_utc(self, tick: datetime, wall: datetime, when: datetime) -> datetime:
        """A cron that fires every hour goes by time elapsed. Any other goes by the wall clock,
        and takes the later reading of a time that a clock change skips or repeats."""
        if self.every_hour or self.zone is UTC:
            return when + (tick - wall)
        return max(tick.replace(tzinfo=self.zone, fold=fold).astimezone(UTC) for fold in (0, 1))

    def at_or_after(self, when: datetime) -> datetime:
        tick = self.after(when)
        return when if self.before(tick) == when else tick

    def at_or_before(self, when: datetime) -> datetime:
        tick = self.before(when)
        return when if self.after(tick) == when else tick

    def leap(self, tick: datetime, when: datetime) -> datetime:
        """From one tick to another that is a little before `when`."""
        return max(tick, self.before(self.before(self.before(when))))

    def is_steady(self, now: datetime, until: datetime) -> bool:
        """Near a clock change, the ticks that Airflow sees depend on when it looks."""
        return same_offset(now, until, self.zone)

    def shortest_gap(self) -> timedelta:
        return SECOND if len(self.expression.split()) > 5 else 60 * SECOND

    def describe(self) -> str:
        text = _in_words(self.expression)
        return text if self.zone is UTC else f"{text}, {self.zone} time"


@dataclass(frozen=True, slots=True)
class Delta:
    """A fixed length of time, counted in UTC. Any moment is a tick."""

    length: Length

    def __post_init__(self) -> None:
        try:
            moved = EPOCH + self.length
        except (OverflowError, ValueError):
            raise AirtimeError(
                f"A schedule of {self.length!r} gives dates outside {CALENDAR}. "
                'For a single run write schedule="@once", and for no runs schedule=None.'
            ) from None
        if moved <= EPOCH:
            raise AirtimeError(f"A schedule must be longer than zero, and {self.length!r} is not.")

    def after(self, when: datetime) -> datetime:
        try:
            return when + self.length
        except (OverflowError, ValueError):
            raise _off_the_calendar(self, "after", when) from None

    def before(self, when: datetime) -> datetime:
        try:
            return when - self.length
        except (OverflowError, ValueError):
            raise _off_the_calendar(self, "before", when) from None

    def at_or_after(self, when: datetime) -> datetime:
        return when

    at_or_before = at_or_after

    def leap(self, tick: datetime, when: datetime) -> datetime:
        if not isinstance(self.length, timedelta):
            return tick
        return tick + self.length * max(0, (when - tick) // self.length - 3)

    def is_steady(self, now: datetime, until: datetime) -> bool:
        return True

    @property
    def months(self) -> int:
        length = self.length
        return length.years * 12 + length.months if isinstance(length, relativedelta) else 0

    def shortest_gap(self) -> timedelta:
        """Roughly, where there are months: Airflow rounds with 30 days a month, 365 a year."""
        if isinstance(length := self.length, timedelta):
            return length
        days = length.years * 365 + length.months * 30 + length.days
        return timedelta(days, length.seconds, hours=length.hours, minutes=length.minutes)

    def describe(self) -> str:
        length = relativedelta() + self.length
        rest = timedelta(
            length.days, length.seconds, length.microseconds, 0, length.minutes, length.hours
        )
        pinned = any(getattr(length, name) is not None for name in PINNED)
        if pinned or self.months < 0 or rest < timedelta():
            return f"at steps of {self.length!r}"
        parts = [words.count(self.months, "month")] if self.months else []
        if rest:
            parts.append(words.exact_length(rest))
        return "every " + re.sub(r"^1 (\w+)$", r"\1", " ".join(parts))


Step = Cron | Delta


def _off_the_calendar(step: Step, side: str, when: datetime) -> NoAnswer:
    return NoAnswer(
        f"It runs {step.describe()}, so the tick {side} {words.stamp(when)} is outside {CALENDAR}."
    )


@lru_cache(maxsize=256)
def _parsed(expression: str) -> croniter:
    return linux.Croniter(expression, EPOCH.replace(tzinfo=None))


@lru_cache(maxsize=256)
def _covers_every_hour(expression: str) -> bool:
    if re.search(r"(?i)(^|\s)r\b", expression):
        raise AirtimeError(f"{expression!r} picks a random time (R), which airtime cannot predict.")
    try:
        return bool(_parsed(expression).expanded[1] == ["*"])
    except (CroniterError, ValueError):
        fields = expression.split()
        fault = f"it has {words.count(len(fields), 'field')}"
        if len(fields) == len(FIELDS):
            fault = _wrong_field(fields)
        raise AirtimeError(
            f"{expression!r} is not a cron expression: {fault}. It needs five fields: minute "
            "(0-59), hour (0-23), day of month (1-31), month (1-12) and day of week (0-6)."
        ) from None


def _wrong_field(fields: list[str]) -> str:
    """Each field is tried alone, with stars in the place of the others."""
    for position, (name, value) in enumerate(zip(FIELDS, fields, strict=True)):
        alone = ["*"] * len(FIELDS)
        alone[position] = value
        if not croniter.is_valid(" ".join(alone)):
            return f"its {name} is {value}"
    return "its fields contradict each other"


@lru_cache(maxsize=16384)
def _tick(expression: str, wall: datetime, forward: bool) -> datetime:
    cron = copy(_parsed(expression))
    cron.set_current(wall)
    try:
        return cron.get_next(datetime) if forward else cron.get_prev(datetime)
    except CroniterBadDateError:
        raise NoAnswer(f"No date matches the cron expression {expression!r}.") from None


@lru_cache(maxsize=256)
def _in_words(expression: str) -> str:
    return in_words(_parsed(expression))
