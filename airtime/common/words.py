"""Dates, lengths of time, counts and lists, as a sentence would have them."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta, tzinfo

UNITS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))
# Control characters but tab and newline, those that reorder a line, and those that XML forbids.
UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# The mark of a stand-in (loading/unknown.py) starts with this invisible character, so a ⟨ that a
# user wrote is not taken for one. It is an unused variation selector, which repr() does not escape.
MARK_SIGN = "\U000e01ef"


def printable(text: object) -> str:
    """Safe for a terminal, a page or a picture: a control character is spelt out, as in Python."""
    lines = str(text).replace("\r\n", "\n").replace(MARK_SIGN, "")
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], lines)


def day(when: datetime) -> str:
    return f"{when:%b} {when.day}"


def clock(when: datetime) -> str:
    return f"{when:%H:%M:%S}" if when.second else f"{when:%H:%M}"


def moment(when: datetime, zone: tzinfo = UTC) -> str:
    """Such as "Jan 4 09:00"."""
    when = when.astimezone(zone)
    return f"{day(when)} {clock(when)}"


def stamp(when: datetime, zone: tzinfo = UTC) -> str:
    """Such as "Thu 2024-01-04 09:00 UTC"."""
    when = when.astimezone(zone)
    return f"{when:%a} {when.date()} {clock(when)} {when.tzname()}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def length(span: timedelta) -> str:
    """The two largest units, such as "1 day 9 hours"."""
    left, parts = round(span.total_seconds()), list[str]()
    for unit, seconds in UNITS:
        number, left = divmod(left, seconds)
        if number or parts:
            parts.append(count(number, unit) if number else "")
    return " ".join(filter(None, parts[:2])) or "0 seconds"


def exact_length(span: timedelta) -> str:
    """Every unit, such as "1 day 2 hours 30 minutes"."""
    parts = []
    for unit, seconds in UNITS[:-1]:
        number, span = divmod(span, timedelta(seconds=seconds))
        parts += [count(number, unit)] if number else []
    if span or not parts:
        left = f"{span.total_seconds():f}".rstrip("0").rstrip(".")
        parts.append(f"{left} second{'s' * (left != '1')}")
    return " ".join(parts)


def listing(items: Iterable[str], last: str = "and") -> str:
    *others, final = list(items) or ["none"]
    return f"{', '.join(others)} {last} {final}" if others else final


def roughly(number: int) -> str:
    """To two figures."""
    return f"{int(float(f'{number:.2g}')):,}"


def some(names: Sequence[str], most: int = 3) -> str:
    """A long list is cut short, but never to say "1 more"."""
    more = len(names) - most
    return listing([*names[:most], f"{more:,} more"] if more > 1 else names)
