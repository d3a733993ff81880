"""One reading of one DAG file: what the stand-ins may ask about it, and what they find."""

import sys
import traceback
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from inspect import CO_OPTIMIZED
from itertools import islice
from types import FrameType
from typing import Any, NamedTuple

from airtime.common.secrets import Secrets
from airtime.loading.flow.outline import Span, Texts
from airtime.loading.flow.reach import Reach, Site, reach_of
from airtime.loading.source import DagFile
from airtime.model.definitions import Note
from airtime.model.loaded import Assumption, Use
from airtime.model.window import ALWAYS, Window
from airtime.versions import Version

FILE_KEY = "__airtime_file__"  # in the globals of each of the user's files
POLLS = 1000  # times that a stand-in gives the same answer in a row


class Choice(NamedTuple):
    """A value that was not supplied, or a yes-or-no question to a stand-in, where it came up."""

    subject: str  # the same wherever that value or question comes up
    place: str
    site: Site
    stated: Assumption | None = None  # for a value
    is_empty: bool = False  # the value that it was given
    may_raise: bool = False  # if the value is not set
    stand_in: str = ""  # the one that was asked
    dag: Any = None  # whose `with` block was open


@dataclass
class Parse:
    version: Version
    now: datetime
    file: str = ""
    variables: Mapping[str, Any] = field(default_factory=dict)
    overruled: frozenset[str] = frozenset()  # subjects whose usual choice led to an error
    takes_defaults: bool = True  # not in code that runs later, when no assumption can be stated
    earlier: Secrets = field(default_factory=Secrets)  # what it read before this call of its code

    # What the file builds
    files: dict[str, DagFile] = field(default_factory=dict)  # the user's that have run, by name
    dags: list[Any] = field(default_factory=list)
    open_dags: list[Any] = field(default_factory=list)
    open_groups: list[Any] = field(default_factory=list)

    # What it leans on
    supplied: dict[str, Any] = field(default_factory=dict)  # the values that it has read
    read_clock: str | None = None  # the place that did
    holds_during: Window = ALWAYS  # the times at which the clock gives it the same values
    clock_sites: set[Site] = field(default_factory=set)
    slept: timedelta = timedelta()
    has_stand_ins: bool = False
    last_result: str | None = None  # the latest stand-in that a call or a lookup gave
    makers: dict[str, str] = field(default_factory=dict)  # calls that may have made a DAG
    looped_over: str | None = None  # a stand-in whose length had to be made up
    choices: dict[Choice, None] = field(default_factory=dict)
    times_asked: Counter[str] = field(default_factory=Counter)
    assumed: dict[str, Assumption] = field(default_factory=dict)  # about Python and packages
    own_packages: dict[str, str] = field(default_factory=dict)  # not read, each with its folder
    found_equal_to: dict[str, str] = field(default_factory=dict)
    stood_in: set[str] = field(default_factory=set)  # the packages
    uses: dict[Use, None] = field(default_factory=dict)

    set_by_itself: set[str] = field(default_factory=set)  # those of `variables`

    # What there is to tell
    notes: dict[str, Note] = field(default_factory=dict)
    doubts: list[Note] = field(default_factory=list)
    not_carried_out: dict[Note, None] = field(default_factory=dict)
    printed: list[str] = field(default_factory=list)

    depth: int = 0  # of the file's calls that have not yet returned
    unwritten: set[str] = field(default_factory=set)  # files that would have new contents by now
    afterwards: ExitStack = field(default_factory=ExitStack)  # puts back what the file changed
    _secrets: tuple[object, Secrets] = (None, Secrets())

    def choose(self, stand_in: str, question: str) -> bool:
        """The answer is yes. Once in a long while it changes, so that a loop that polls ends."""
        subject, dag = f"{stand_in} {question}", next(reversed(self.open_dags), None)
        self.choices[Choice(subject, self.place(), self.site(), stand_in=stand_in, dag=dag)] = None
        self.times_asked[subject] += 1
        return (subject in self.overruled) == (self.times_asked[subject] % POLLS == 0)

    def assume(self, name: str, sentence: str, place: str | None = None) -> None:
        """Something about Airflow's machine that no Variable can change."""
        name, sentence = map(self.secrets.cover_sentence, (name, sentence))
        assumption = Assumption(place or self.place(), name, sentence, can_be_supplied=False)
        self.assumed.setdefault(name, assumption)

    @property
    def texts(self) -> Texts:
        return tuple((name, file.text) for name, file in self.files.items())

    def reach(self, choice: Choice) -> Reach:
        return reach_of(self.texts, choice.site, choice.may_raise) if choice.site else Reach()

    def site(self) -> Site:
        """The piece of the user's code that is running, and the calls that led to it."""
        spans, frame, is_wanted = [], self.frame(), True
        while frame:
            code = frame.f_code
            if code.co_filename in self.files and FILE_KEY in frame.f_globals:
                if is_wanted:
                    position = next(islice(code.co_positions(), frame.f_lasti // 2, None))
                    line, last_line, column, last_column = (each or 0 for each in position)
                    spans.append(Span(code.co_filename, (line, column), (last_line, last_column)))
                if code.co_name == "<module>":
                    break
                is_wanted = not code.co_name.endswith(("comp>", "<genexpr>"))  # these are no calls
            frame = frame.f_back
        return tuple(spans)

    @property
    def secrets(self) -> Secrets:
        """The supplied values that the file's code has had so far."""
        if not self.supplied:
            return self.earlier
        if self._secrets[0] != (known := (len(self.supplied), len(self.files))):
            written = (f"{file.name}\n{file.text}" for file in self.files.values())
            self._secrets = known, self.earlier.also(self.supplied, written)
        return self._secrets[1]

    def message_of(self, error: BaseException) -> str:
        return self.secrets.cover_sentence(str(error))

    def note(self, text: str, place: str | None = None) -> None:
        text = self.secrets.cover_sentence(text)
        self.notes.setdefault(text, Note(place or self.place(), text))

    def leave_out(self, call: str) -> None:
        self.not_carried_out[Note(self.place(), f"{self.secrets.cover_sentence(call)}(…)")] = None

    def frame(self) -> FrameType | None:
        """The innermost frame of the user's code."""
        frame: FrameType | None = sys._getframe()
        while frame and FILE_KEY not in frame.f_globals:
            frame = frame.f_back
        return frame

    def is_at_own_top_level(self) -> bool:
        """Or in a function called from there, as against in a class body or an imported module."""
        frame = self.frame()
        while frame and (FILE_KEY not in frame.f_globals or frame.f_code.co_flags & CO_OPTIMIZED):
            frame = frame.f_back
        return frame is not None and (frame.f_code.co_name, frame.f_code.co_filename) == (
            "<module>",
            self.file,
        )

    def place(self) -> str:
        """The line of the user's code that is running."""
        frame = self.frame()
        return self.name_line(frame.f_globals[FILE_KEY], frame.f_lineno) if frame else self.file

    def places_of(self, error: BaseException) -> list[str]:
        """The lines of the user's code that an error passed through, the innermost last."""
        return [
            self.name_line(frame.f_globals[FILE_KEY], line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if FILE_KEY in frame.f_globals
        ]

    def place_of(self, error: BaseException) -> str | None:
        return next(reversed(self.places_of(error)), None)

    def name_line(self, file: str, line: int) -> str:
        return f"line {line}" if file == self.file else f"line {line} of {file}"


READING: ContextVar[Parse] = ContextVar("reading")
current = READING.get
