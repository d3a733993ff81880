"""Dates and time zones as people give them. Inside airtime, every time is in UTC."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from airtime.common.errors import AirtimeError, suggest

When = str | date
SECOND = timedelta(seconds=1)
DAWN, NEVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
DAY = timedelta(days=1)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
YEARS = range(1900, 3000)
CALENDAR = "the years 1 to 9999"
LAST_STORED = datetime(9999, 12, 31, 23, 59, 59, 999984, UTC)  # Airflow stores dates as floats
EXAMPLE = 'Write it like "2024-01-10" or "2024-01-10 08:30".'


def to_utc(when: object) -> datetime:
    """To the second. A time without a zone is in UTC."""
    found = _read(str(when).strip()) if not isinstance(when, datetime) else when
    if found.year not in YEARS:
        raise AirtimeError(f"{when!r} is not a date from {YEARS[0]} to {YEARS[-1]}. {EXAMPLE}")
    return whole(utc(found))


def utc(when: datetime) -> datetime:
    """As a plain datetime, whose arithmetic is far quicker than pendulum's."""
    plain = datetime(*when.timetuple()[:6], when.microsecond, UTC)
    try:
        found = plain - (when.utcoffset() or timedelta())
    except OverflowError:
        raise AirtimeError(
            f"In UTC, {when} is outside {CALENDAR}. Give a date closer to today."
        ) from None
    if found > LAST_STORED:
        raise AirtimeError(
            f"Airflow cannot read back a DAG with the date {when}, which it rounds up to the year "
            "10000. Give a date closer to today, or no end_date at all."
        )
    return found


def plain_length(length: timedelta) -> timedelta:
    """As a plain timedelta, where it was one of pendulum's."""
    return length if type(length) is timedelta else timedelta(seconds=length.total_seconds())


def whole(when: datetime) -> datetime:
    return when.replace(microsecond=0)


def zone_named(name: str) -> tzinfo:
    """Capitals count, as on Airflow's machine. ZoneInfo alone ignores them on Windows and macOS."""
    if name.upper() == "UTC":
        return UTC
    if name not in _zone_names():
        raise AirtimeError(
            f"There is no time zone {name!r}. {suggest(name, sorted(_zone_names()))}"
        )
    return ZoneInfo(name)


@cache
def _zone_names() -> frozenset[str]:
    return frozenset(available_timezones())


def same_offset(first: datetime, last: datetime, zone: tzinfo) -> bool:
    """Whether the clocks are set alike a day before `first` and a day after `last`."""
    try:
        before, after = (first - DAY).astimezone(zone), (last + DAY).astimezone(zone)
    except OverflowError:  # no clock changes at either end of the calendar
        return True
    return before.utcoffset() == after.utcoffset()


def clock_changes(start: datetime, end: datetime, zone: tzinfo) -> Iterator[tuple[datetime, str]]:
    """Found by halving, week by week, in a time short enough to show them."""
    if zone is UTC or end - start > 400 * DAY:
        return
    for week in range((end - start).days // 7 + 1):
        low, high = start + 7 * DAY * week, min(end, start + 7 * DAY * (week + 1))
        before = low.astimezone(zone).utcoffset() or timedelta()
        shift = (high.astimezone(zone).utcoffset() or timedelta()) - before
        while shift and high - low > SECOND:
            middle = low + (high - low) / 2
            same = middle.astimezone(zone).utcoffset() == before
            low, high = (middle, high) if same else (low, middle)
        if shift:
            yield high, f"clocks {'forward' if shift > timedelta() else 'back'}"


def _read(text: str) -> datetime:
    def offset(name: str | None, seconds: int | None) -> int | None:
        if name and seconds is None:
            raise AirtimeError(
                f"{text!r} names its time zone with letters. Give an offset instead, such as "
                "+01:00."
            )
        return seconds

    def parse(blank: datetime, dayfirst: bool) -> datetime:
        signed = re.sub(r"(UTC|GMT)\s*(?=[+-])", "", text)  # or dateutil would flip the sign
        return parser.parse(signed, default=blank, dayfirst=dayfirst, tzinfos=offset)

    try:
        found = parse(datetime(2000, 1, 1), False)
        if found != parse(datetime(2004, 3, 3), False) or not re.search(r"\d{4}", text):
            raise AirtimeError(f"{text!r} needs a year, a month and a day. {EXAMPLE}")
        other = parse(datetime(2000, 1, 1), not re.match(r"\D*\d{4}", text))
    except (ValueError, OverflowError):
        raise AirtimeError(f"{text!r} is not a date. {EXAMPLE}") from None
    if other != found:
        raise AirtimeError(
            f"{text!r} could have the day or the month first. "
            f'Write "{other:%Y-%m-%d}" for {other.day} {other:%B}, '
            f'or "{found:%Y-%m-%d}" for {found.day} {found:%B}.'
        )
    return found
