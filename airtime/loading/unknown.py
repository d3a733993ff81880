"""A stand-in for a value that only the real system knows: a Variable, or another library's.

Any operation on it has no effect, and gives another stand-in. It is also a string, its *mark*, such
as ⟨Variable 'cron' at line 8⟩, so it can still be recognised after it is used in an f-string.
Where Python needs a real answer from it (`if`, `for`), it says yes, and assuming.py works out what
rests on that guess.
"""

import dis
import re
import sys
from collections.abc import Iterator
from enum import StrEnum
from typing import Any, Self

from airtime.common.words import MARK_SIGN
from airtime.loading.parse import current

MARK = re.compile(f"{MARK_SIGN}⟨?[^{MARK_SIGN}⟨⟩]*⟩?")  # a slice may have cut its end off
LONGEST_NAME = 100
CONTAINERS = (dict, list, tuple, set, frozenset)
MAY_HOLD_ONE = (str, *CONTAINERS)


class Lookup(StrEnum):
    """The kinds of value that a user can supply. The mark of such a stand-in starts with one."""

    VARIABLE = "Variable"
    ENVIRONMENT = "environment variable"
    SETTING = "setting"


class Undecidable(BaseException):
    """The file cannot be simulated. Not an Exception, so that the file cannot catch it."""

    def __init__(self, what: str, place: str, cause: str, can_be_supplied: bool = False) -> None:
        super().__init__(f"{what} is unknown, because of {place}: {cause}")
        self.place = place
        self.can_be_supplied = can_be_supplied

    @classmethod
    def from_mark(cls, what: str, mark: str) -> Self:
        name, place = name_and_place(mark)
        is_lookup = can_be_supplied(name)
        name = f"the {name}" if is_lookup else name
        lacking = name if name.startswith("the package ") else f"the value of {name}"
        return cls(what, place, f"airtime does not know {lacking}.", is_lookup)


def can_be_supplied(name: str) -> bool:
    return any(name.startswith(f"{kind} ") for kind in Lookup)


def name_and_place(mark: str) -> tuple[str, str]:
    name, _, place = str.strip(mark, f"{MARK_SIGN}⟨⟩").rpartition(" at ")
    return (name, place) if name else (place, current().place())


def mark_in(value: object, depth: int = 8) -> str | None:
    """The first stand-in in a value. `depth` is for a list that holds itself."""
    if isinstance(value, str):
        found = MARK.search(value)
        return found and found[0]
    if depth and isinstance(value, CONTAINERS):
        for item in (*value, *dict.values(value)) if isinstance(value, dict) else value:
            if isinstance(item, MAY_HOLD_ONE) and (mark := mark_in(item, depth - 1)):
                return mark
    return None


def known(what: str, value: Any) -> Any:
    if mark := mark_in(value):
        raise Undecidable.from_mark(what, mark)
    return value


def stand_in_for(mark: str) -> "Unknown":
    """For a value that was worked out from the stand-in with that mark."""
    return Unknown(*name_and_place(mark))


def looked_up(name: str) -> "Unknown":
    """For what a call or a lookup would have given."""
    result = Unknown(name)
    current().last_result = str.__str__(result)
    return result


class Unknown(str):
    """A piece of data that is not known."""

    def __new__(cls, name: str, place: str | None = None) -> Self:
        parse = current()
        parse.has_stand_ins = True
        name = re.sub("[⟨⟩]", "", parse.secrets.cover_sentence(MARK.sub("…", name)))[:LONGEST_NAME]
        return super().__new__(cls, f"{MARK_SIGN}⟨{name} at {place or parse.place()}⟩")

    def __getattribute__(self, name: str) -> Any:
        if name.startswith("__") and name not in ("__name__", "__version__", "__file__"):
            return object.__getattribute__(self, name)
        return part_of(self, f".{name}", type(self))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return part_of(self, f"({', '.join(map(_short, args))})", Unknown)

    def __getitem__(self, key: object) -> Any:
        return part_of(self, f"[{_short(key)}]", Unknown)

    def _same(self, *_: object) -> Any:
        return self

    __enter__ = __deepcopy__ = __copy__ = __format__ = __str__ = __round__ = __abs__ = _same
    __neg__ = __pos__ = __invert__ = __pow__ = __rpow__ = __mod__ = __rmod__ = __next__ = _same
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __or__ = __ror__ = _same
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __and__ = __rand__ = _same

    def _nothing(self, *_: object) -> None:
        return None

    __setitem__ = __delitem__ = __setattr__ = __exit__ = _nothing

    def __bool__(self) -> bool:
        return current().choose(str.__str__(self), "is it true?")

    def __eq__(self, other: object) -> bool:
        """Once it has been taken as equal to "prod", it cannot also be equal to "test"."""
        if isinstance(other, str | int | list | dict) and not mark_in(other) and not other:
            return not self
        parse, mark, value = current(), str.__str__(self), _short(other)
        if mark == value or mark in parse.found_equal_to:
            return parse.found_equal_to.get(mark, mark) == value or mark == value
        if equal := parse.choose(mark, f"is it {value}?"):
            parse.found_equal_to[mark] = value
        return equal

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __contains__(self, item: object) -> bool:
        return current().choose(str.__str__(self), f"does it hold {_short(item)}?")

    def __gt__(self, other: object) -> bool:
        return current().choose(str.__str__(self), f"is it above {_short(other)}?")

    def __lt__(self, other: object) -> bool:
        return not self > other

    __ge__, __le__ = __gt__, __lt__

    def __iter__(self) -> Iterator[Any]:
        """One item, unless the caller is `a, b = ...`."""
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        if operation not in (dis.opmap["UNPACK_SEQUENCE"], dis.opmap["UNPACK_EX"]):
            current().looped_over = str.__str__(self)
            count = current().choose(str.__str__(self), "has it any items?")
        return iter([self[number] for number in range(count)])

    def __int__(self) -> int:
        return 2 if self else 1

    __index__ = __len__ = __int__

    def __float__(self) -> float:
        return float(int(self))

    def __rshift__(self, other: object) -> Any:
        may_be_tasks(self)
        return other

    def __rrshift__(self, other: object) -> Any:
        return self >> self

    __lshift__, __rlshift__ = __rshift__, __rrshift__


def may_be_tasks(stand_in: Unknown) -> None:
    """Next to >> or <<, it stands for one or more tasks, so the current DAG's tasks are unknown."""
    for dag in current().open_dags[-1:] or current().dags[-1:]:
        dag._airtime.doubt_tasks(stand_in)


def part_of(whole: Unknown, path: str, kind: type[Unknown]) -> Unknown:
    name, place = name_and_place(whole)
    return kind(name + path, place)


def _short(value: object) -> str:
    if isinstance(value, Unknown):
        return str.__str__(value)
    return repr(value) if isinstance(value, str | int | float | None) else type(value).__name__
