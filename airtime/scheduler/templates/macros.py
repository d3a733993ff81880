"""The `macros` of a template. Any other may come from a plugin, and so is unknown."""

import datetime as dt
import json
from collections.abc import Callable
from typing import Any

import pendulum
from dateutil import parser, relativedelta, tz

from airtime.scheduler.templates.values import AirflowObject
from airtime.times import DAY


def ds_add(ds: str, days: int) -> str:
    if not days:
        return str(ds)
    return f"{dt.datetime.strptime(str(ds), '%Y-%m-%d') + days * DAY:%Y-%m-%d}"


def ds_format(ds: str, input_format: str, output_format: str) -> str:
    return dt.datetime.strptime(str(ds), input_format).strftime(output_format)


def macros(now: dt.datetime, unknown: Callable[[str], Any]) -> AirflowObject:
    now = now.replace(microsecond=0)

    def clock(tz: dt.tzinfo | None = None) -> dt.datetime:
        return now.astimezone(tz) if tz else now.replace(tzinfo=None)

    def for_humans(dt: dt.datetime, since: pendulum.DateTime | None = None) -> Any:
        if since is None:
            return unknown("macros.datetime_diff_for_humans")
        return pendulum.instance(dt).diff_for_humans(since)

    def module(name: str, **known: Any) -> AirflowObject:
        return AirflowObject(name, unknown, known)

    readers = dict.fromkeys(("now", "utcnow", "today"), staticmethod(clock))
    deltas = {name: getattr(relativedelta, name) for name in relativedelta.__all__}
    return module(
        "macros",
        ds_add=ds_add,
        ds_format=ds_format,
        datetime_diff_for_humans=for_humans,
        timedelta=dt.timedelta,
        datetime=type("datetime", (dt.datetime,), readers),
        json=module("macros.json", dumps=json.dumps, loads=json.loads),
        dateutil=module(
            "macros.dateutil",
            relativedelta=module("relativedelta", **deltas),
            parser=module("parser", parse=parser.parse, isoparse=parser.isoparse),
            tz=module("tz", UTC=tz.UTC, tzutc=tz.tzutc, gettz=lambda name: tz.gettz(name or "UTC")),
        ),
    )
