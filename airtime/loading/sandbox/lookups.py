"""What a DAG file may look up: Variables, environment variables, and Airflow's settings.

A value that was not supplied takes the file's default. With none, it is unset if the file copes
with that, and otherwise a stand-in. This machine says nothing about Airflow's.
"""

import datetime as dt
import json
from collections.abc import Callable, Iterator, MutableMapping
from functools import partial
from types import SimpleNamespace
from typing import Any

import pendulum

from airtime.common.errors import AirtimeError
from airtime.common.times import zone_named
from airtime.loading.flow.reach import is_caught
from airtime.loading.parse import Choice, current
from airtime.loading.sandbox.clock import FUNCTIONS, aware, now
from airtime.loading.unknown import Lookup, Unknown, looked_up, mark_in, stand_in_for
from airtime.model.loaded import Assumption
from airtime.versions import environment_name, setting_names

NO_DEFAULT: Any = object()
EMPTY: tuple[object, ...] = (None, "", "{}", "[]", {}, [])  # defaults that may only hold a place


def look_up(
    kind: Lookup, key: str, default: Any = NO_DEFAULT, error: type[Exception] | None = None
) -> Any:
    """`error` is what Airflow raises if there is neither a value nor a default."""
    parse = current()
    if not mark_in(key):
        if key in parse.set_by_itself:
            return parse.variables[key]
        if (value := _supplied(kind, key)) is not NO_DEFAULT:
            parse.supplied[str(key)] = value
            return value
    subject, site, place = f"{kind} {str.__repr__(str(key))}", parse.site(), parse.place()
    if mark_in(key) or not parse.takes_defaults:
        return looked_up(subject)
    choice = Choice(subject, place, site, may_raise=default is NO_DEFAULT and bool(error))
    is_unset = subject not in parse.overruled and _copes(choice, default, error)
    if not is_unset:
        said = "was not supplied, so what comes from it is unknown"
    elif default is NO_DEFAULT or default is None:
        said = "is assumed to be unset"
    else:
        said = "is assumed to be unset, so the file's default is used"
    name = parse.secrets.cover(str(key))  # it may have been made from another value
    stated = Assumption(place, name, f"The {kind} `{name}` ({place}) {said}.", is_unset=is_unset)
    is_empty = is_unset and not mark_in(default) and (default is NO_DEFAULT or default in EMPTY)
    parse.choices[choice._replace(stated=stated, is_empty=is_empty)] = None
    if is_unset and default is NO_DEFAULT and error:
        raise error(key)
    return default if is_unset else looked_up(subject)


def _supplied(kind: Lookup, key: str) -> Any:
    """As in Airflow, the environment can also hold a Variable or a setting."""
    parse = current()
    names = [key]
    if kind is Lookup.SETTING:
        names.insert(0, environment_name(key))
    elif kind is Lookup.VARIABLE:
        names.insert(0, f"AIRFLOW_VAR_{key}".upper())
    for given in (parse.variables, dict(parse.version.settings.others)):
        for name in names:
            if name in given:
                return given[name]
    return NO_DEFAULT


def _copes(choice: Choice, default: Any, error: type[Exception] | None) -> bool:
    """None is a default only if the file looks at it. Otherwise it would end up in a command."""
    parse = current()
    if default is NO_DEFAULT:
        caught_as = {kind.__name__ for kind in error.__mro__} if error else set()
        return bool(error) and is_caught(parse.texts, choice.site, caught_as)
    if default is None:
        reach = parse.reach(choice)
        return reach.is_tested or reach.decides
    return True


def _supply(key: str, value: Any) -> None:
    current().variables = {**current().variables, key: value}
    current().set_by_itself.add(key)


def _variable(key: str, default: Any, deserialize_json: bool, error: type[Exception]) -> Any:
    value = look_up(Lookup.VARIABLE, key, default, error)
    if value is default or isinstance(value, Unknown):
        return value
    text = value if isinstance(value, str) else json.dumps(value)
    return json.loads(text) if deserialize_json else text


def _reject(other: dict[str, Any], module: str, name: str) -> None:
    for wrong in other:
        if not mark_in(wrong):
            raise AirtimeError(
                f"In {module}, Variable.get has no argument {wrong}. Its default is {name}=."
            )


class Variable:
    """That of airflow.models."""

    @staticmethod
    def get(
        key: str, default_var: Any = NO_DEFAULT, deserialize_json: bool = False, **other: Any
    ) -> Any:
        _reject(other, "airflow.models", "default_var")
        return _variable(key, default_var, deserialize_json, KeyError)

    @staticmethod
    def setdefault(
        key: str, default: Any, description: object = None, deserialize_json: bool = False
    ) -> Any:
        return _variable(key, default, deserialize_json, KeyError)

    @staticmethod
    def set(key: str, value: Any, *_: object, **__: object) -> None:
        current().leave_out("Variable.set")
        _supply(key, looked_up(f"{Lookup.VARIABLE} {key!r}") if mark_in(value) else value)

    update = set

    @staticmethod
    def delete(*_: object, **__: object) -> None:
        current().leave_out("Variable.delete")


class SdkVariable(Variable):
    """That of airflow.sdk. For one that is not set, it raises an error that is no KeyError."""

    @staticmethod
    def get(  # type: ignore[override]
        key: str, default: Any = NO_DEFAULT, deserialize_json: bool = False, **other: Any
    ) -> Any:
        _reject(other, "airflow.sdk", "default")
        return _variable(key, default, deserialize_json, Exception)


class Environ(MutableMapping[str, Any]):
    def get(self, key: str, default: Any = None) -> Any:
        value = look_up(Lookup.ENVIRONMENT, key, default, KeyError)
        return value if value is default else str(value)

    def __getitem__(self, key: str) -> Any:
        return self.get(key, NO_DEFAULT)

    def setdefault(self, key: str, default: Any = None) -> Any:
        self[key] = value = self.get(key, default)
        return value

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
    when: Any = FUNCTIONS["pendulum"]["parse"](text, tz=None)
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
