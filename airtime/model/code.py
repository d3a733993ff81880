"""What the scheduler knows of a task's templates and callables."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from airtime.common.secrets import Secrets
from airtime.common.words import MARK_SIGN


def names_a_stand_in(text: str) -> bool:
    """In text, all that is left of a DAG file's stand-in is a mark: ⟨Variable 'a' at line 8⟩."""
    return MARK_SIGN in text


class Template(NamedTuple):
    text: str
    argument: str
    certain: bool  # False if airtime only guesses that the operator renders this argument
    file: str | None = None  # where the text was read from

    @property
    def is_no_file_name(self) -> bool:
        """True if Airflow treats it as a file name by mistake, as with `bash load.sh`."""
        is_code = " " in self.text or "{{" in self.text
        return self.certain and is_code and not names_a_stand_in(self.text)


class Function(NamedTuple):
    """A function that Airflow calls with a task's context. airtime reads it, and never runs it."""

    name: str
    file: str | None  # None for the DAG file itself
    source: str  # of that whole file
    line: int
    by_keyword: bool  # it gets the context's names as keywords, and not the context as one value
    positional: int = 0  # how many of its parameters are filled before that
    keywords: frozenset[str] = frozenset()  # those that the DAG file gives it
    is_callback: bool = False


class NotKnown(Exception):
    """What a try would do depends on what only the real system knows. The message is a clause."""


class DateFunction:
    """An execution_date_fn: the one function of a task's that airtime runs."""

    ASKS_TOO_MUCH = "its execution_date_fn needs a value that only the real system knows"

    def dates(
        self, own: datetime, now: datetime, context: Callable[[frozenset[str]], dict[str, Any]]
    ) -> tuple[datetime, ...]:
        """`context` gives the values that a task gets for those names."""
        raise NotImplementedError


class Jinja(NamedTuple):
    """How a DAG sets Jinja up."""

    options: tuple[tuple[str, Any], ...] = ()
    undefined: str = "StrictUndefined"
    filters: tuple[str, ...] = ()  # its own
    folders: tuple[str, ...] = ()  # where template files are looked for
    complete: bool = True  # False if a part of the set-up is only a stand-in


@dataclass(frozen=True, slots=True)
class TaskCode:
    command: str | None
    templates: tuple[Template, ...]  # the command among them
    place: str = field(default="", compare=False)
    source: str = field(default="", compare=False, repr=False)  # of the DAG file
    # Those that may be in its arguments, and so in whatever it renders.
    secrets: Secrets = field(default=Secrets(), compare=False, repr=False)
    jinja: Jinja = field(default=Jinja(), compare=False)
    macros: Mapping[str, Any] = field(default_factory=dict, compare=False)  # None for code
    dag_attributes: Mapping[str, Any] = field(default_factory=dict, compare=False)  # likewise
    names_a_timetable: bool = field(default=False, compare=False)  # as its DAG's schedule
    functions: tuple[Function, ...] = field(default=(), compare=False)
    missing_files: tuple[Template, ...] = field(default=(), compare=False)  # `text` is the name
    unread_functions: tuple[str, ...] = field(default=(), compare=False)  # by argument
