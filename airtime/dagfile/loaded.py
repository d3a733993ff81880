"""What reading a file gives: its DAGs, or what is wrong with it."""

import re
import sys
from dataclasses import dataclass, field

from airtime.dagfile.definitions import Dag, Note
from airtime.dagfile.freeze import Invalid
from airtime.dagfile.parse import Parse, Use
from airtime.dagfile.spellings import NoSuchAttribute
from airtime.dagfile.unknown import Undecidable, mark_in
from airtime.dagfile.window import ALWAYS, Window
from airtime.errors import AirtimeError
from airtime.times import zone_named

SUPPLY = (
    "Supply it with variables={'NAME': 'value'}, or in a terminal with --var NAME=value or "
    "--variables FILE."
)
REFUSALS = (AirtimeError, ImportError, NoSuchAttribute)  # their messages stand alone
NO_SUCH_ZONE = ("InvalidTimezone", "ZoneInfoNotFoundError", "UnknownTimeZoneError")
NEWER_SYNTAX = {  # by the Python that brought it
    (3, 12): r"(?i)\b(r?f|fr)['\"]|^\s*type \w+.*=|\b(def|class) \w+\[",
    (3, 13): r"\b(def|class|type) \w+\[.*=.*\]",
    (3, 14): r"(?i)\b(r?t|tr)['\"]|^\s*except [\w.]+,",
}


@dataclass(frozen=True)
class Problem:
    """An import error, or (if not `certain`) a file whose DAGs airtime cannot know."""

    place: str
    message: str
    certain: bool = True

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.certain else self.message


@dataclass(frozen=True)
class Loaded:
    dags: tuple[Dag, ...] = ()
    problem: Problem | None = None
    unregistered: tuple[Dag, ...] = ()  # the DAGs, if all that they lack is a plugin
    notes: tuple[Note, ...] = ()
    doubts: tuple[Note, ...] = ()  # what may well be an import error on Airflow
    not_carried_out: tuple[Note, ...] = ()  # calls that could have had an effect
    stood_in: frozenset[str] = frozenset()  # the packages
    uses: tuple[Use, ...] = ()  # of Airflow's modules, names and arguments
    read_clock: str | None = None  # the place that did
    start_date_moves: bool = False
    holds_during: Window = field(default=ALWAYS, compare=False)

    @property
    def defined(self) -> dict[str, Dag]:
        """By id, whether or not a plugin registers their timetables."""
        return {dag.dag_id: dag for dag in self.dags or self.unregistered}


def unknown(why: Undecidable) -> Problem:
    can_be_supplied = re.search("stand-in for (Variable|environment|setting)", str(why))
    return Problem(why.place, f"{why} {SUPPLY}" if can_be_supplied else str(why), certain=False)


def problem_from(error: BaseException, parse: Parse) -> Problem:
    """An error is Airflow's too, unless it is about a stand-in."""
    if isinstance(error, Undecidable):
        return unknown(error)
    if isinstance(error, SyntaxError):
        return _syntax_problem(error, parse)
    place = error.place if isinstance(error, Invalid) else parse.place_of(error) or parse.file
    if isinstance(error, REFUSALS):
        return Problem(place, str(error))
    if blamed := _stand_in_behind(error, parse, place):
        what = f"What happens at {place} ({type(error).__name__} here)"
        return unknown(Undecidable.from_mark(what, blamed))
    if type(error).__name__ in NO_SUCH_ZONE:
        try:
            zone_named(str(error.args[0]).rpartition(" key ")[2])
        except AirtimeError as misspelt:
            return Problem(place, str(misspelt))
    return Problem(place, f"{type(error).__name__}: {error}")


def _stand_in_behind(error: BaseException, parse: Parse, place: str) -> str | None:
    if mark := mark_in(str(error)):
        return mark
    if re.search(r"\b(Unknown|Imported)\b", str(error)) and parse.has_stand_ins:
        return parse.last_result or f"a value at {place}"
    if isinstance(error, AttributeError) and error.name:
        owner = error.obj if isinstance(error.obj, type) else type(error.obj)
        if owner.__module__.startswith(__package__) and not owner.__module__.endswith("sandbox"):
            return f"{owner.__name__}, without {error.name} at {place}"
    if isinstance(error, LookupError | StopIteration) or "to unpack" in str(error):
        doubted = (mark for dag in parse.dags for mark in dag.doubted_by)
        return parse.looped_over or next(doubted, None)
    return None


def _syntax_problem(error: SyntaxError, parse: Parse) -> Problem:
    place = parse.name_line(error.filename or parse.file, error.lineno or 1)
    for python, pattern in NEWER_SYNTAX.items():
        text = "f'" if error.msg.startswith("f-string") else error.text or ""
        if sys.version_info < python and re.search(pattern, text):
            here = ".".join(map(str, sys.version_info[:2]))
            cause = (
                f"Python {here} cannot read it ({error.msg}). The file may need a newer Python, "
                f"{python[0]}.{python[1]} or later. If Airflow has one, run airtime on it too."
            )
            return unknown(Undecidable("What the file does", place, cause))
    return Problem(place, f"{type(error).__name__}: {error.msg}.")
