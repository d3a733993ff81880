"""One call of a task's code: what it returns or raises, and what it prints."""

import dis
import random
import traceback
import uuid
from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from typing import Any, NamedTuple

from airtime.common.words import MARK_SIGN
from airtime.loading.parse import FILE_KEY, Parse, current
from airtime.loading.sandbox.guard import reading
from airtime.loading.sandbox.loops import OverLimit, TaskCall
from airtime.loading.unknown import Undecidable, name_and_place
from airtime.model.code import NotKnown

LONGEST_OUTPUT = 100_000  # characters
LOG_LEVELS = ("info", "warning", "warn", "error", "exception", "critical")
SIGNS_OF_A_STAND_IN = (MARK_SIGN, "Unknown", "Imported")  # in the message of Python's own error


class Ending(NamedTuple):
    value: Any
    raised: frozenset[str]  # the names of its error's classes
    message: str
    unknown: str | None  # why none of those counts, as a clause
    passed: str | None  # a limit of airtime's
    printed: str
    report: str  # what was not carried out, and the traceback
    supplied: dict[str, Any]  # the values that it has had


def call(
    code: Callable[[], Any], read: Parse, now: datetime, seed: str, context: Callable[[], Any]
) -> Ending:
    """`read` is the reading that the code comes from."""
    parse = TaskCall(read.version, now, read.file, read.variables, files=dict(read.files))
    parse.has_stand_ins, parse.takes_defaults, parse.earlier = True, False, read.secrets
    parse.real = partial(_real, cache(lambda: random.Random(seed)), context)
    value, unknown, frames, message = None, None, "", ""
    error: BaseException | None = None
    with reading(parse):
        try:
            try:
                value = code()
            except (NotKnown, RecursionError, MemoryError):
                raise
            except SystemExit as stop:
                error = stop if stop.code else None
            except Exception as raised:
                error, unknown = raised, _doubt(parse, raised)
            if error is not None:
                frames = _traceback(parse, error)
                message = f"{type(error).__name__}: {error}".removesuffix(": ")[:LONGEST_OUTPUT]
        except (NotKnown, Undecidable) as why:
            unknown = str(why)[:1].lower() + str(why)[1:].rstrip(".")
        except (RecursionError, MemoryError):
            parse.passed = parse.passed or "needed too much memory, or nested its calls too deeply"
        except OverLimit:
            pass
        raised_as = frozenset(kind.__name__ for kind in type(error).__mro__ if error is not None)
        for choice in list(parse.choices)[:1]:
            unknown = _rests_on(choice.stand_in)
    printed = "".join(parse.printed)
    if len(printed) > LONGEST_OUTPUT:
        printed = f"{printed[:LONGEST_OUTPUT]}\n(airtime keeps no more of what it printed)\n"
    left_out = "".join(f"Not carried out, {note}\n" for note in parse.not_carried_out)
    if printed[-1:] not in "\n":
        printed += "\n"
    report = left_out + ("" if unknown else frames + message + "\n" * bool(message))
    supplied = read.supplied | parse.supplied
    return Ending(value, raised_as, message, unknown, parse.passed, printed, report, supplied)


def _rests_on(mark: str) -> str:
    name, place = name_and_place(mark)
    return f"its code depends on {name} at {place}, which only the real system knows"


def _doubt(parse: Parse, error: Exception) -> str | None:
    """A stand-in may have caused an error, unless the code itself says `raise`."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last and FILE_KEY in last.tb_frame.f_globals:
        operation = last.tb_frame.f_code.co_code[last.tb_lasti]
        if operation == dis.opmap["RAISE_VARARGS"] and not error.__context__:
            return None
    if parse.last_result:
        return _rests_on(parse.last_result)
    if any(sign in str(error) for sign in SIGNS_OF_A_STAND_IN):
        return "its code depends on a value that only the real system knows"
    return None


def _traceback(parse: Parse, error: BaseException) -> str:
    """Only the frames of the user's own files."""
    lines = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        if (file := parse.files.get(frame.f_code.co_filename)) and FILE_KEY in frame.f_globals:
            lines.append(f'  File "{file.name}", line {line}, in {frame.f_code.co_name}')
            lines += [f"    {text.strip()}" for text in file.text.split("\n")[line - 1 : line]]
    heading = ["Traceback (most recent call last):"] if lines else []
    return "\n".join([*heading, *lines, ""])


def _real(dice: Callable[[], random.Random], context: Callable[[], Any], name: str) -> Any:
    """A reading has only stand-ins for these. Chance is seeded, so that a replay is the same."""
    package, last = name.partition(".")[0], name.rpartition(".")[2]
    if package == "airflow" and last == "get_current_context":
        return context
    if package == "logging" and last in LOG_LEVELS:
        return partial(_log, last)
    if name == "random.Random":
        return lambda seed=None: random.Random(dice().random() if seed is None else seed)
    if name == "random.seed":
        return lambda a=None: None if a is None else dice().seed(a)
    if name == f"random.{last}":
        return getattr(dice(), last, None)
    if name in ("uuid.uuid1", "uuid.uuid4"):
        return lambda: uuid.UUID(int=dice().getrandbits(128), version=int(name[-1]))
    return uuid.UUID if name == "uuid.UUID" else None


def _log(level: str, message: object = "", *values: Any, **_: object) -> None:
    """As in Python's logging, a message that does not fit its values is no error."""
    try:
        text = str(message) % values if values else str(message)
    except (TypeError, ValueError):
        text = f"{message} {values}"
    current().printed.append(f"{level.upper()} - {text}\n")
