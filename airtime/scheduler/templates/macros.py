"""The `macros` of a template. Any other may come from a plugin, and so is unknown."""

import datetime as dt
import json
from collections.abc import Callable
from typing import Any

import pendulum
from dateutil import parser, relativedelta, tz

from airtime.common import linux
from airtime.common.times import DAY, whole
from airtime.scheduler.templates.values import AirflowObject

MODULES: dict[str, dict[str, Any]] = {  # with those of their names that airtime knows
    "macros.json": {"dumps": json.dumps, "loads": json.loads},
    "macros.dateutil": {},
    "macros.dateutil.parser": {"parse": parser.parse, "isoparse": parser.isoparse},
    "macros.dateutil.relativedelta": {
        name: getattr(relativedelta, name) for name in relativedelta.__all__
    },
    "macros.dateutil.tz": {
        "UTC": tz.UTC,
        "tzutc": tz.tzutc,
        "gettz": lambda name=None: tz.gettz(name or "UTC"),
    },
}


def ds_add(ds: str, days: int) -> str:
    if not days:
        return str(ds)
    return (dt.datetime.strptime(str(ds), "%Y-%m-%d") + days * DAY).date().isoformat()


def ds_format(ds: str, input_format: str, output_format: str) -> str:
    return linux.strftime(dt.datetime.strptime(str(ds), input_format), output_format)


def macros(now: dt.datetime, unknown: Callable[[str], Any]) -> AirflowObject:
    """The modules, and `macros.datetime`, are made only when a template asks for them."""

    def clock(tz: dt.tzinfo | None = None) -> dt.datetime:
        return whole(now).astimezone(tz) if tz else whole(now).replace(tzinfo=None)

    def for_humans(dt: dt.datetime, since: pendulum.DateTime | None = None) -> Any:
        if since is None:
            return unknown("macros.datetime_diff_for_humans")
        return pendulum.instance(dt).diff_for_humans(since)

    def look_up(name: str) -> Any:
        if name == "macros.datetime":
            readers = dict.fromkeys(("now", "utcnow", "today"), staticmethod(clock))
            return type("datetime", (dt.datetime,), readers)
        return AirflowObject(name, look_up, MODULES[name]) if name in MODULES else unknown(name)

    known = {"ds_add": ds_add, "ds_format": ds_format, "timedelta": dt.timedelta}
    return AirflowObject("macros", look_up, known | {"datetime_diff_for_humans": for_humans})
