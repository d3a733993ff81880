"""One reading of one DAG file: what the stand-ins may ask about it, and what they find."""

import sys
import traceback
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from types import FrameType
from typing import Any, NamedTuple

from airtime.loading.source import DagFile
from airtime.model.definitions import Note
from airtime.model.loaded import Use
from airtime.model.window import ALWAYS, Window
from airtime.versions import Version

FILE_KEY = "__airtime_file__"  # in the globals of each of the user's files
POLLS = 1000  # times that a stand-in gives the same answer in a row


class Fork(NamedTuple):
    """A yes-or-no question to a stand-in, such as whether it equals "prod"."""

    stand_in: str
    question: str


class Answers(NamedTuple):
    """What the stand-ins say in one reading."""

    usually: bool = True
    but_not_to: Fork | None = None
    use_defaults: bool = False  # a variable that has a default counts as not set


@dataclass
class Parse:
    version: Version
    now: datetime
    file: str = ""
    variables: Mapping[str, Any] = field(default_factory=dict)
    answers: Answers = field(default_factory=Answers)

    # What the file builds
    files: dict[str, DagFile] = field(default_factory=dict)  # the user's that have run, by name
    dags: list[Any] = field(default_factory=list)
    open_dags: list[Any] = field(default_factory=list)
    open_groups: list[Any] = field(default_factory=list)

    # What it leans on
    read_clock: str | None = None  # the place that did
    holds_during: Window = ALWAYS  # the times at which the clock gives it the same values
    slept: timedelta = timedelta()
    has_stand_ins: bool = False
    last_result: str | None = None  # the latest stand-in that a call or a lookup gave
    looped_over: str | None = None  # a stand-in whose length had to be made up
    has_defaults: bool = False
    forks: Counter[Fork] = field(default_factory=Counter)
    found_equal_to: dict[str, str] = field(default_factory=dict)
    stood_in: set[str] = field(default_factory=set)  # the packages
    uses: dict[Use, None] = field(default_factory=dict)

    # What there is to tell
    notes: dict[str, Note] = field(default_factory=dict)
    doubts: list[Note] = field(default_factory=list)
    not_carried_out: dict[Note, None] = field(default_factory=dict)
    printed: list[str] = field(default_factory=list)

    depth: int = 0  # of the file's calls that have not yet returned
    unwritten: set[str] = field(default_factory=set)  # files that would have new contents by now
    afterwards: ExitStack = field(default_factory=ExitStack)  # puts back what the file changed

    def choose(self, stand_in: str, question: str) -> bool:
        """Once in a long while the answer changes, so that a loop that polls comes to an end."""
        fork = Fork(stand_in, question)
        self.forks[fork] += 1
        answer = self.answers.usually != (fork == self.answers.but_not_to)
        return answer != (self.forks[fork] % POLLS == 0)

    def note(self, text: str, place: str | None = None) -> None:
        self.notes.setdefault(text, Note(place or self.place(), text))

    def leave_out(self, call: str) -> None:
        self.not_carried_out[Note(self.place(), f"{call}(…)")] = None

    def frame(self) -> FrameType | None:
        """The innermost frame of the user's code."""
        frame: FrameType | None = sys._getframe()
        while frame and FILE_KEY not in frame.f_globals:
            frame = frame.f_back
        return frame

    def place(self) -> str:
        """The line of the user's code that is running."""
        frame = self.frame()
        return self.name_line(frame.f_globals[FILE_KEY], frame.f_lineno) if frame else self.file

    def place_of(self, error: BaseException) -> str | None:
        """The innermost line of the user's code that an error passed through."""
        places = [
            self.name_line(frame.f_globals[FILE_KEY], line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if FILE_KEY in frame.f_globals
        ]
        return places[-1] if places else None

    def name_line(self, file: str, line: int) -> str:
        return f"line {line}" if file == self.file else f"line {line} of {file}"


READING: ContextVar[Parse] = ContextVar("reading")
current = READING.get
