"""The kinds of value that a template gets: dates, and what stands for the unknown."""

import datetime as dt
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import pendulum

FORMATS: dict[str, Callable[[Any], str]] = {
    "ds": lambda when: when.strftime("%Y-%m-%d"),
    "ds_nodash": lambda when: when.strftime("%Y%m%d"),
    "ts": lambda when: when.isoformat(),
    "ts_nodash": lambda when: when.strftime("%Y%m%dT%H%M%S"),
    "ts_nodash_with_tz": lambda when: when.isoformat().replace("-", "").replace(":", ""),
}
JINJA_ASKS_FOR = ("_", "jinja_", "unsafe_", "alters_")  # of any object, before it uses it
_MET: ContextVar[set[str]] = ContextVar("placeholders met")


def shown(when: dt.datetime | None) -> Any:
    """A date as a template sees it: a pendulum date, in whole seconds."""
    return when and pendulum.DateTime(
        when.year, when.month, when.day, when.hour, when.minute, when.second, 0, pendulum.UTC
    )


@contextmanager
def placeholders_met() -> Iterator[set[str]]:
    """Collects the names of the placeholders that the code inside looks up, uses or prints."""
    met: set[str] = set()
    token = _MET.set(met)
    try:
        yield met
    finally:
        _MET.reset(token)


def _meet(name: str) -> None:
    _MET.get(set()).add(name)


class Placeholder:
    """Whatever only the real system knows. It renders as its name in angle brackets."""

    def __init__(self, name: str) -> None:
        self._name = name
        _meet(name)

    def __getattr__(self, name: str) -> "Placeholder":
        if name.startswith(JINJA_ASKS_FOR):
            raise AttributeError(name)
        return Placeholder(f"{self._name}.{name}")

    def _same(self, *_: object, **__: object) -> "Placeholder":
        _meet(self._name)
        return self

    __deepcopy__ = _same
    __getitem__ = __call__ = __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _same
    __truediv__ = __floordiv__ = __mod__ = __neg__ = __lt__ = __le__ = __gt__ = __ge__ = _same

    def __iter__(self) -> Iterator["Placeholder"]:
        return iter([self._same()])

    def __bool__(self) -> bool:
        _meet(self._name)
        return True

    def __eq__(self, other: object) -> bool:
        return self._same() is other

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        _meet(self._name)
        return f"⟨{self._name}⟩"


class AirflowObject:
    """Such as `dag_run`. `others` gives the attributes whose values airtime does not know."""

    def __init__(self, name: str, others: Callable[[str], Any], known: dict[str, Any]) -> None:
        vars(self).update(known, _name=name, _others=others)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(JINJA_ASKS_FOR):
            raise AttributeError(name)
        return self._others(f"{self._name}.{name}")

    def __repr__(self) -> str:
        return repr(Placeholder(self._name))


class LazyNone:
    """A lazy proxy for None. It equals None and is false, but filters do not take it for None."""

    __hash__ = object.__hash__

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"{self._name} is None until a run has succeeded")

    def __bool__(self) -> bool:
        return False

    def __eq__(self, other: object) -> bool:
        return other is None

    def __repr__(self) -> str:
        return "None"
