"""What a DAG file may look up: Variables, environment variables, and Airflow's settings.

Unless the value was supplied, it is a stand-in. This machine says nothing about Airflow's.
"""

import datetime as dt
import json
from collections.abc import Callable, Iterator, MutableMapping
from functools import partial
from types import SimpleNamespace
from typing import Any

import pendulum

from airtime.common.times import zone_named
from airtime.loading.parse import current
from airtime.loading.sandbox.clock import aware, now
from airtime.loading.unknown import Lookup, Unknown, looked_up, mark_in, stand_in_for
from airtime.versions import setting_names

NO_DEFAULT: Any = object()


def look_up(kind: Lookup, key: str, default: Any = NO_DEFAULT) -> Any:
    """A stand-in covers every value, the default too. One reading more takes the defaults."""
    parse = current()
    if not mark_in(key) and key in parse.variables:
        return parse.variables[key]
    if default is not NO_DEFAULT:
        parse.has_defaults = True
        if parse.answers.use_defaults:
            return default
    return looked_up(f"{kind} {str.__repr__(str(key))}")


def _supply(key: str, value: Any) -> None:
    current().variables = {**current().variables, key: value}


class Variable:
    @staticmethod
    def get(key: str, default: Any = NO_DEFAULT, deserialize_json: bool = False, **old: Any) -> Any:
        default = old.get("default_var", default)
        value = look_up(Lookup.VARIABLE, key, default)
        if value is default or isinstance(value, Unknown):
            return value
        text = value if isinstance(value, str) else json.dumps(value)
        return json.loads(text) if deserialize_json else text

    setdefault = get

    @staticmethod
    def set(key: str, value: Any, *_: object, **__: object) -> None:
        current().leave_out("Variable.set")
        _supply(key, looked_up(f"{Lookup.VARIABLE} {key!r}") if mark_in(value) else value)

    update = set

    @staticmethod
    def delete(*_: object, **__: object) -> None:
        current().leave_out("Variable.delete")


class Environ(MutableMapping[str, Any]):
    def get(self, key: str, default: Any = None) -> Any:
        value = look_up(Lookup.ENVIRONMENT, key, default)
        return value if value is default else str(value)

    def __getitem__(self, key: str) -> Any:
        return self.get(key, NO_DEFAULT)

    def __contains__(self, key: Any) -> bool:
        value = self.get(key)
        return bool(value) if isinstance(value, Unknown) else value is not None

    def __setitem__(self, key: str, value: Any) -> None:
        _supply(key, value)

    def __delitem__(self, key: str) -> None:
        pass

    def __iter__(self) -> Iterator[str]:
        return iter(looked_up("the environment variables"))

    def __len__(self) -> int:
        return len(looked_up("the environment variables"))

    def copy(self) -> Any:
        return looked_up("the environment variables")


def _setting(convert: Callable[[Any], Any], section: str, key: str, **options: Any) -> Any:
    if (name := f"{section}.{key}".lower()) in setting_names():
        return convert(getattr(current().version.settings, key.lower()))
    value = look_up(Lookup.SETTING, name, options.get("fallback", NO_DEFAULT))
    return value if value is None or isinstance(value, Unknown) else convert(value)


class Settings:
    """Airflow's `conf`."""

    get = get_mandatory_value = staticmethod(partial(_setting, str))
    getint = staticmethod(partial(_setting, int))
    getfloat = staticmethod(partial(_setting, float))
    getboolean = staticmethod(partial(_setting, lambda value: str(value).lower() in ("true", "1")))

    def __getattr__(self, name: str) -> Any:
        return looked_up(f"conf.{name}")

    __getitem__ = __getattr__


def _unless_unknown(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        mark = mark_in([args, kwargs])
        return stand_in_for(mark) if mark else function(*args, **kwargs)

    return call


def _parse(text: str, timezone: Any = None) -> Any:
    when: Any = pendulum.parse(text, tz=None)
    return aware(when, timezone)


_TIMEZONE_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "utcnow": now,
    "datetime": lambda *args, **kwargs: aware(dt.datetime(*args, **kwargs)),
    "make_aware": aware,
    "coerce_datetime": lambda when: when and aware(when),
    "convert_to_utc": lambda when: when and aware(when).in_timezone("UTC"),
    "parse": _parse,
    "parse_timezone": lambda name: pendulum.timezone(str(zone_named(name))),
}
timezone = SimpleNamespace(
    utc=pendulum.UTC,
    **{name: _unless_unknown(function) for name, function in _TIMEZONE_FUNCTIONS.items()},
)
