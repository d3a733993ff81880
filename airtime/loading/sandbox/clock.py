"""The time, as a DAG file gets it: the simulation's clock, on a machine whose zone is UTC."""

import calendar
import datetime as dt
import time
from collections.abc import Callable
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import pendulum
from dateutil import parser, rrule, tz

from airtime.common import linux
from airtime.common.times import utc, zone_named
from airtime.loading.parse import current
from airtime.loading.unknown import known, mark_in, stand_in_for
from airtime.model.window import Window

Function = Callable[..., Any]


def _read(same_during: Callable[[pendulum.DateTime], tuple[Any, Any]], zone: Any) -> Any:
    """The file needs no new reading while the clock would tell it the same."""
    parse = current()
    if mark := mark_in(zone):
        return stand_in_for(mark)
    local = pendulum.instance(parse.now + parse.slept).in_timezone(zone or "UTC")
    start, end = same_during(local)
    parse.read_clock = parse.read_clock or parse.place()
    parse.clock_sites.add(parse.site())
    window = Window(utc(start) - parse.slept, utc(end) - parse.slept)
    parse.holds_during = parse.holds_during.within(window)
    return start


def now(tz: Any = None) -> Any:
    return _read(lambda local: (local, local.add(microseconds=1)), tz)


def today(tz: Any = None, days_later: int = 0) -> Any:
    midnight = _read(lambda local: (local.start_of("day"), local.start_of("day").add(days=1)), tz)
    return midnight.add(days=days_later)


def days_ago(n: int, hour: int = 0, minute: int = 0, second: int = 0, microsecond: int = 0) -> Any:
    if mark := mark_in([n, hour, minute, second]):
        return stand_in_for(mark)
    return today(days_later=-n).at(hour, minute, second, microsecond)


def aware(when: dt.datetime, timezone: Any = None) -> pendulum.DateTime:
    """A time without a zone is in the given one, or else in Airflow's default_timezone."""
    if (
        isinstance(known("A date", when).tzinfo, tz.tzfile)
        and current().version.freezes_dateutil_zones
    ):
        when = when.replace(tzinfo=dt.timezone(when.utcoffset() or dt.timedelta()))
    if isinstance(when.tzinfo, ZoneInfo) and when.tzinfo.key:
        zone_named(when.tzinfo.key)  # which refuses a name that only this machine's disk forgave
    if when.tzinfo:  # by way of UTC, or pendulum would mend pytz's odd offsets
        return pendulum.instance(utc(when)).in_timezone(pendulum.instance(when).tz or "UTC")
    zone = known("The time zone", timezone) or current().version.settings.default_timezone
    return pendulum.datetime(*when.timetuple()[:6], when.microsecond, tz=zone)


def _sleep(seconds: Any) -> None:
    """No real time passes. The file's clock moves on, so a loop that waits for it ends."""
    current().slept += dt.timedelta(seconds=1 if mark_in(seconds) else seconds)


def _from_timestamp(kind: Any, seconds: Any, tz: Any = None) -> Any:
    if mark := mark_in([seconds, tz]):
        return stand_in_for(mark)
    when = linux.from_timestamp(seconds).astimezone(tz or dt.UTC)
    if not issubclass(kind, dt.datetime):
        return kind(when.year, when.month, when.day)
    return kind(*when.timetuple()[:6], when.microsecond, tz, fold=when.fold)


def _now_as(kind: type, tz: Any = None) -> Any:
    if issubclass(kind, pendulum.DateTime):
        return now(tz)
    return _from_timestamp(
        kind, (now() if issubclass(kind, dt.datetime) else today()).timestamp(), tz
    )


def _in_utc(when: dt.datetime) -> dt.datetime:
    return when if when.tzinfo else when.replace(tzinfo=dt.UTC)


def _as_time_zone(when: dt.datetime, tz: Any = None) -> Any:
    mark = mark_in(tz)
    return stand_in_for(mark) if mark else _in_utc(when).astimezone(tz or dt.UTC)


def _strftime(when: dt.date, format: str) -> Any:
    mark = mark_in(format)
    return stand_in_for(mark) if mark else linux.strftime(when, format)


def formatted(value: Any, form: str) -> Any:
    """What `f"{value:form}"` gives. pendulum has forms of its own, with no %."""
    is_strftime = isinstance(value, dt.date) and "%" in form
    return _strftime(value, form) if is_strftime else format(value, form)


def _format_time(form: str, parts: Any = None) -> Any:
    if mark := mark_in(parts):
        return stand_in_for(mark)
    return _strftime(linux.from_timestamp(calendar.timegm(parts or _time_parts())), form)


def _of_the_class(swap: Function) -> Function:
    return lambda _, owner: partial(swap, owner if isinstance(owner, type) else type(owner))


def _of_the_value(swap: Function) -> Function:
    return lambda _, owner: swap if isinstance(owner, type) else partial(swap, owner)


def _time_parts(seconds: float | None = None) -> time.struct_time:
    return time.gmtime(now().timestamp() if seconds is None else seconds)


def _parse_date(text: Any, *args: Any, **options: Any) -> Any:
    """dateutil takes what the text lacks from today, and knows this machine's zone by its name."""
    if mark := mark_in(text):
        return stand_in_for(mark)
    options.setdefault("tzinfos", lambda _, offset: offset)

    def parse(default: dt.datetime) -> Any:
        given: dict[str, Any] = {"default": default} | options
        return parser.parse(text, *args, **given)

    return _with_today(parse)


def _with_today(parse: Callable[[dt.datetime], Any]) -> Any:
    """The clock counts as read only if the text lacks a part of the date."""
    found = parse(dt.datetime(2000, 1, 1))
    return found if found == parse(dt.datetime(2004, 3, 3)) else parse(today().naive())


def _pendulum_parse(text: Any, **options: Any) -> Any:
    if mark := mark_in([text, options]):
        return stand_in_for(mark)
    if text == "now":
        return now(options.get("tz"))
    return _with_today(lambda day: pendulum.parse(text, **{"now": day} | options))


def _from_format(string: Any, fmt: Any, tz: Any = "UTC", locale: Any = None) -> Any:
    if mark := mark_in([string, fmt, tz]):
        return stand_in_for(mark)
    read = pendulum.Formatter().parse
    parts = _with_today(lambda day: read(string, fmt, pendulum.instance(day), locale))
    return pendulum.datetime(**parts | {"tz": tz if parts["tz"] is None else parts["tz"]})


def _now_like(when: Any) -> Any:
    return now(when.tzinfo) if isinstance(when, dt.datetime) else today().date()


def _against_now(real: Function, owner: Any) -> Function:
    """For pendulum's methods that compare with the present, unless they are given another time."""

    def call(*args: Any, **kwargs: Any) -> Any:
        if (args and args[0] is not None) or kwargs.get("dt") or kwargs.get("other"):
            return real(*args, **kwargs)
        return real(_now_like(owner), *args[1:], **kwargs)

    return call


def _for_humans(when: Any, other: Any = None, absolute: bool = False, locale: Any = None) -> str:
    return pendulum.format_diff(when.diff(other or _now_like(when)), not other, absolute, locale)


class Rule(rrule.rrule):
    def __init__(self, freq: Any, dtstart: Any = None, *args: Any, **kwargs: Any) -> None:
        known("A date", [dtstart, args, kwargs])
        start = dtstart or _now_as(dt.datetime, getattr(kwargs.get("until"), "tzinfo", None))
        super().__init__(freq, start, *args, **kwargs)


def _rule_from(text: Any, **options: Any) -> Any:
    if mark := mark_in([text, options]):
        return stand_in_for(mark)
    if not options.get("dtstart") and "DTSTART" not in text.upper():
        options["dtstart"] = _now_as(dt.datetime)
    return rrule.rrulestr(text, **options)


class Croniter(linux.Croniter):
    def __init__(self, expr_format: str, start_time: Any = None, *args: Any, **kwargs: Any) -> None:
        start = now().timestamp() if start_time is None else start_time
        super().__init__(known("A date", expr_format), known("A date", start), *args, **kwargs)


# For each method, a function from the real one and its owner to what the file gets.
METHODS: tuple[tuple[type, dict[str, Function]], ...] = (
    (
        pendulum.Date,
        {
            "average": _against_now,
            "diff": _against_now,
            "is_anniversary": _against_now,
            "is_birthday": _against_now,
            "age": lambda _, when: when.diff(_now_like(when), abs=False).in_years(),
            "diff_for_humans": _of_the_value(_for_humans),
            "is_future": _of_the_value(lambda when: when > _now_like(when)),
            "is_past": _of_the_value(lambda when: when < _now_like(when)),
        },
    ),
    (
        dt.date,
        {
            **dict.fromkeys(("now", "utcnow", "today"), _of_the_class(_now_as)),
            "fromtimestamp": _of_the_class(_from_timestamp),
            "astimezone": _of_the_value(_as_time_zone),
            "strftime": _of_the_value(_strftime),
            "timestamp": _of_the_value(lambda when: _in_utc(when).timestamp()),
        },
    ),
)
FUNCTIONS: dict[str, dict[str, Any]] = {
    "pendulum": {
        "from_format": _from_format,
        "parse": _pendulum_parse,
        "now": now,
        "today": today,
        "yesterday": partial(today, days_later=-1),
        "tomorrow": partial(today, days_later=1),
    },
    "time": {
        **dict.fromkeys(("time", "monotonic", "perf_counter"), lambda: now().timestamp()),
        **dict.fromkeys(("gmtime", "localtime"), _time_parts),
        **dict.fromkeys(("timezone", "altzone", "daylight"), 0),
        "time_ns": lambda: int(now().timestamp() * 1e9),
        "ctime": lambda seconds=None: time.asctime(_time_parts(seconds)),
        "strftime": _format_time,
        "mktime": lambda parts: float(calendar.timegm(parts)),
        "sleep": _sleep,
        "tzname": ("UTC", "UTC"),
        "tzset": lambda: None,
    },
    "dateutil.tz": {
        "tzlocal": tz.tzutc,
        "gettz": lambda name=None: tz.gettz(known("The time zone", name) or "UTC"),
    },
    "dateutil.parser": {"parse": _parse_date},
    "dateutil.rrule": {"rrule": Rule, "rrulestr": _rule_from},
    "dateutil.utils": {
        "today": lambda tzinfo=None: dt.datetime.combine(today(tzinfo), dt.time(), tzinfo)
    },
    "croniter": {"croniter": Croniter},
}
