"""One reading of one DAG file: what the stand-ins may ask about it, and what they find."""

import inspect
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from airtime.dagfile.definitions import Note
from airtime.dagfile.source import DagFile
from airtime.versions import Version

FILE_KEY = "__airtime_file__"  # in the globals of each of the user's files


class Use(NamedTuple):
    """One of Airflow's spellings in a file, such as the argument `timetable` of `DAG`."""

    place: str
    kind: str  # module, name, argument or attribute
    owner: str
    name: str


@dataclass
class Parse:
    version: Version
    now: datetime
    file: str = ""
    variables: Mapping[str, Any] = field(default_factory=dict)

    # Where a stand-in must say yes or no, it says `usually`, except to the question `flipped`.
    usually: bool = True
    flipped: tuple[str, str] | None = None
    asked: dict[tuple[str, str], None] = field(default_factory=dict)
    last_stand_in: str | None = None  # of those that a call or a lookup gave
    last_name: str | None = None  # of any kind
    stood_in: set[str] = field(default_factory=set)  # the packages

    files: dict[str, DagFile] = field(default_factory=dict)  # the user's that have run, by name
    uses: dict[Use, None] = field(default_factory=dict)
    read_clock: str | None = None  # the place that did
    turns: int = 0
    open_dags: list[Any] = field(default_factory=list)
    open_groups: list[Any] = field(default_factory=list)
    dags: list[Any] = field(default_factory=list)
    notes: dict[str, Note] = field(default_factory=dict)

    def clock(self) -> datetime:
        self.read_clock = self.read_clock or self.place()
        return self.now

    def choose(self, stand_in: str, question: str) -> bool:
        self.asked[stand_in, question] = None
        return self.usually != (self.flipped == (stand_in, question))

    def note(self, text: str, place: str | None = None) -> None:
        self.notes.setdefault(text, Note(place or self.place(), text))

    def place(self) -> str:
        """The line of the user's code that is running."""
        frame = inspect.currentframe()
        while frame and FILE_KEY not in frame.f_globals:
            frame = frame.f_back
        return self.name_line(frame.f_globals[FILE_KEY], frame.f_lineno) if frame else self.file

    def place_of(self, error: BaseException) -> str | None:
        """The innermost line of the user's code that an error passed through."""
        theirs = [
            self.name_line(frame.f_globals[FILE_KEY], line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if FILE_KEY in frame.f_globals
        ]
        return theirs[-1] if theirs else None

    def name_line(self, file: str, line: int) -> str:
        return f"line {line}" if file == self.file else f"line {line} of {file}"


_CURRENT: ContextVar[Parse] = ContextVar("parse")
current = _CURRENT.get


@contextmanager
def reading(parse: Parse) -> Iterator[Parse]:
    token = _CURRENT.set(parse)
    try:
        yield parse
    finally:
        _CURRENT.reset(token)
