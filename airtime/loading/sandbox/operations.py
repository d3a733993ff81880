"""Python's own operations and built-in functions, as a DAG file gets them.

One rule runs through them: what is worked out from a stand-in is a stand-in. So a Variable in a
timeout makes that timeout unknown, and nothing else.
"""

import builtins
import itertools
import operator
import sys
import types
from collections.abc import Callable
from functools import partial
from typing import Any

from airtime.loading.parse import current
from airtime.loading.sandbox import clock, disk, loops
from airtime.loading.sandbox.guard import USERS_MODULE, Stopped, put_back_later
from airtime.loading.sandbox.real_modules import READ_THEIR_ARGUMENTS
from airtime.loading.standins.packages import Imported
from airtime.loading.unknown import Unknown, looked_up, mark_in, name_and_place, stand_in_for

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Is": operator.is_,
    "IsNot": operator.is_not,
    "In": lambda item, container: item in container,
    "NotIn": lambda item, container: item not in container,
}
SWAPPED_METHODS = (*clock.METHODS, *disk.METHODS)
SWAPPED_NAMES = {name for _, methods in SWAPPED_METHODS for name in methods}
CONVERSIONS = {"bytes", "chr", "divmod", "float", "getattr", "hasattr", "int", "len", "max", "min"}
CONVERSIONS |= {"ord", "range", "sum"}
MAX_DEPTH = 120  # of calls within calls: a browser's stack has room for these too
COLLECTORS = {"dict", "frozenset", "list", "reversed", "set", "sorted", "tuple"}


def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    parse = current()
    if isinstance(parse, loops.TaskCall):
        function = _in_a_task(parse, function, args)
    if parse.has_stand_ins and (mark := _reads_a_stand_in(function, args, kwargs)):
        return stand_in_for(mark)
    if function is type and len(args) == 3 and mark_in(args[1]):  # a class built on a stand-in
        return types.new_class(args[0], args[1], kwargs, lambda body: body.update(args[2]))
    if parse.depth >= MAX_DEPTH:
        raise RecursionError
    parse.depth += 1
    try:
        return function(*args, **kwargs)
    except Stopped:
        name = getattr(function, "__name__", "a call")
        parse.leave_out(name)
        return looked_up(f"{name}(…)")
    finally:
        parse.depth -= 1


def _in_a_task(parse: loops.TaskCall, function: Any, args: tuple[Any, ...]) -> Any:
    """Count the step. `sum(range(n))` has a loop too, inside Python."""
    parse.count()
    if parse.depth >= MAX_DEPTH:
        raise loops.OverLimit(f"nested more than {MAX_DEPTH} calls, at {parse.place()}")
    if isinstance(function, Imported):
        real = parse.real(name_and_place(function)[0])
        return function if real is None else real
    if function is not len and not isinstance(function, types.FunctionType):
        parse.count(sum(len(each[: loops.MAX_STEPS]) for each in args if type(each) is range))
    return function


def _reads_a_stand_in(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str | None:
    """`json.loads(x)` looks into its argument. `names.append(x)` only holds on to it."""
    if isinstance(function, Unknown):
        return None
    name = getattr(function, "__name__", "")
    if name in CONVERSIONS and function is BUILTINS[name]:
        return mark_in(args[:2], depth=1)
    if name in COLLECTORS and function is BUILTINS[name]:
        return mark_in(args[0]) if args and isinstance(args[0], Unknown) else None
    owner = getattr(function, "__self__", None)
    if isinstance(owner, str):
        return None if name in ("format", "join") else mark_in([owner, args])
    if isinstance(owner, dict):
        return mark_in(args[:1]) if name in ("get", "pop") else None
    kind = owner if isinstance(owner, type) else type(owner)
    module = getattr(function, "__module__", None) or kind.__module__
    return (
        mark_in((*args, *kwargs.values()))
        if module.partition(".")[0] in READ_THEIR_ARGUMENTS
        else None
    )


def item(container: Any, key: Any) -> Any:
    if isinstance(key, str) and isinstance(container, dict) and key in container:
        return container[key]
    mark = None if isinstance(container, Unknown) else mark_in(key, depth=2)
    return stand_in_for(mark) if mark else container[key]


def compare(test: str, left: Any, right: Any) -> bool:
    """The usual answer is that a stand-in equals the other side, and that it is not None."""
    if (isinstance(left, str) or isinstance(right, str)) and left is not right:
        for one, other in ((left, right), (right, left)):
            if mark := mark_in(one, depth=0):
                if test in ("Eq", "NotEq") and other is not None:
                    return bool(stand_in_for(mark) == other) == (test == "Eq")
                yes = current().choose(mark, f"{test.replace('Not', '')} {other!r:.60}")
                return yes != (test in ("Eq", "NotIn", "Is"))
    return bool(COMPARISONS[test](left, right))


def attribute(owner: Any, name: str) -> Any:
    """A method that would touch the disk, or read this machine's clock or zone, is swapped."""
    found = getattr(owner, name)
    kind = owner if isinstance(owner, type) else type(owner)
    for base, methods in SWAPPED_METHODS:
        if name in methods and issubclass(kind, base):
            return methods[name](found, owner)
    return found


def patched(owner: Any, name: str) -> Any:
    """The file is about to set an attribute. On a library's class, that is undone afterwards."""
    if isinstance(owner, type) and owner.__module__ != USERS_MODULE:
        put_back_later(owner, name)
    return owner


def may_be_missing(module: str) -> None:
    """A package that has only a stand-in may not be installed, so that is a question to it."""
    package = module.partition(".")[0]
    if package in current().stood_in and not Unknown(f"the package {package}"):
        raise ModuleNotFoundError(f"No module named {package!r}")


def real_classes(kind: Any) -> tuple[Any, ...]:
    """A stand-in raises nothing, so `except` can pass over its errors."""
    kinds = kind if isinstance(kind, tuple) else (kind,)
    return tuple(each for each in kinds if not isinstance(each, Unknown))


def _isinstance(value: Any, kind: Any) -> bool:
    if isinstance(value, Unknown):
        return current().choose(str.__str__(value), f"is it a {kind!r}?")
    if isinstance(value, real_classes(kind)):
        return True
    mark = mark_in(kind)
    return bool(mark) and current().choose(str(mark), f"is a {type(value).__name__} one?")


def _hash(value: Any) -> Any:
    """A string's hash differs in each process, so it is unknown."""
    return looked_up("hash(…)") if isinstance(value, str) else hash(value)


def _print(*values: Any, sep: str | None = " ", end: str | None = "\n", **_: Any) -> None:
    parse, text = current(), (sep or "").join(map(str, values)) + (end or "")
    if isinstance(parse, loops.TaskCall):
        parse.count(len(text) // 100)
    parse.printed.append(text)


def _run_text(run: Callable[..., Any], text: Any, *namespaces: Any) -> Any:
    """`eval` and `exec`, with these same built-in functions."""
    frame = current().frame()
    if (mark := mark_in(text)) or not frame:
        return stand_in_for(str(mark))
    namespaces = namespaces or (frame.f_globals, frame.f_locals)
    namespaces[0].setdefault("__builtins__", frame.f_builtins)
    return run(text, *namespaces)


def _build_class(*args: Any, **kwargs: Any) -> Any:
    new_class = builtins.__build_class__(*args, **kwargs)
    if isinstance(new_class, type):
        new_class.__module__ = USERS_MODULE
    return new_class


def _asks_a_person(name: str, *_: object) -> Any:
    return Imported(name)()


BUILTINS = vars(builtins) | {
    "__attribute__": attribute,
    "__build_class__": _build_class,
    "__call__": call,
    "__compare__": compare,
    "__formatted__": clock.formatted,
    "__hints__": lambda *_: lambda function: function,
    "__item__": item,
    "__limited__": loops.limited,
    "__may_be_missing__": may_be_missing,
    "__patched__": patched,
    "__real_classes__": real_classes,
    "__turn__": next,
    "__turns__": lambda: loops.limited(itertools.repeat(True)),
    "eval": partial(_run_text, eval),
    "exec": partial(_run_text, exec),
    "exit": sys.exit,
    "hash": _hash,
    "isinstance": _isinstance,
    "open": disk.open_file,
    "print": _print,
    "quit": sys.exit,
    "setattr": lambda owner, name, value: setattr(patched(owner, name), name, value),
    **{name: partial(_asks_a_person, name) for name in ("input", "breakpoint", "help")},
}
