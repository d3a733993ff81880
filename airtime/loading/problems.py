"""From an error in a reading to a problem: one that Airflow would have too, or an unknown."""

import re
import sys

from airtime.common.errors import AirtimeError
from airtime.common.times import zone_named
from airtime.loading.catalogue.spellings import NoSuchAttribute
from airtime.loading.freezing.arguments import Invalid
from airtime.loading.parse import Parse
from airtime.loading.sandbox.guard import USERS_MODULE
from airtime.loading.sandbox.pythons import python_for, wording
from airtime.loading.unknown import Undecidable, mark_in
from airtime.model.loaded import Problem

SUPPLY = "Supply it with --var NAME=value, or with variables= in Python."
REFUSALS = (AirtimeError, ImportError, NoSuchAttribute)  # their messages stand alone
NO_SUCH_ZONE = ("InvalidTimezone", "ZoneInfoNotFoundError", "UnknownTimeZoneError")


def unknown(why: Undecidable) -> Problem:
    message = f"{why} {SUPPLY}" if why.can_be_supplied else str(why)
    return Problem(why.place, message, certain=False)


def problem_from(error: BaseException, parse: Parse) -> Problem:
    """An error is Airflow's too, unless it is about a stand-in."""
    if isinstance(error, Undecidable):
        return unknown(error)
    if isinstance(error, SyntaxError):
        return _syntax_problem(error, parse)
    place = error.place if isinstance(error, Invalid) else parse.place_of(error) or parse.file
    if isinstance(error, REFUSALS):
        return Problem(place, parse.message_of(error))
    if isinstance(error, RecursionError | MemoryError):  # Airflow may have more room
        cause = (
            f"airtime ran out of memory or stack space there ({type(error).__name__}). Check that "
            "this code ends."
        )
        return unknown(Undecidable("What the file does", place, cause))
    if blamed := _stand_in_behind(error, parse, place):
        what = f"What happens at {place} ({type(error).__name__} here)"
        return unknown(Undecidable.from_mark(what, blamed))
    if type(error).__name__ in NO_SUCH_ZONE:
        try:
            zone_named(str(error.args[0]).rpartition(" key ")[2])
        except AirtimeError as misspelt:
            return Problem(place, parse.message_of(misspelt))
    return Problem(place, f"{type(error).__name__}: {wording(parse.message_of(error))}")


def _stand_in_behind(error: BaseException, parse: Parse, place: str) -> str | None:
    if mark := mark_in(str(error)):
        return mark
    if re.search(r"\b(Unknown|Imported)\b", str(error)) and parse.has_stand_ins:
        return parse.last_result or f"a value at {place}"
    if isinstance(error, AttributeError) and error.name:
        owner = error.obj if isinstance(error.obj, type) else type(error.obj)
        if owner.__module__.startswith(__package__) and owner.__module__ != USERS_MODULE:
            return f"{owner.__name__}, without {error.name} at {place}"
    if isinstance(error, LookupError | StopIteration) or "to unpack" in str(error):
        doubted = (mark for dag in parse.dags for mark in dag._airtime.doubted_by)
        return parse.looped_over or next(doubted, None)
    return None


def _syntax_problem(error: SyntaxError, parse: Parse) -> Problem:
    place = parse.name_line(error.filename or parse.file, error.lineno or 1)
    file = parse.files.get(error.filename or "")
    python = python_for(error, file.text if file else "")
    if python and tuple(map(int, python.split("."))) > sys.version_info[:2]:
        cause = (
            "the Python that airtime runs on cannot read this line. It has a mistake, or it may "
            f"need a newer Python, {python} or later."
        )
        return unknown(Undecidable("What the file does", place, cause))
    return Problem(place, f"{type(error).__name__}: {wording(error.msg)}.")
