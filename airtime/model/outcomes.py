"""The possible results of a try. A behaviour returns one of these to the executor."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from airtime.model.reasons import Why
from airtime.model.states import State


class Result(NamedTuple):
    """What a try leaves for later tasks: a value, and the children that it chose or left out."""

    value: Any = None
    followed: frozenset[str] | None = None
    skipped: frozenset[str] = frozenset()


class Succeeded(NamedTuple):
    result: Result | None = None


class Skipped(NamedTuple):
    cause: str  # as a clause: "it timed out"


class Failed(NamedTuple):
    cause: str
    may_retry: bool = True


class Watch(NamedTuple):
    """A task pokes at `first`, and again after each `every`, until a poke has an outcome.

    `check` says what a poke at a given time would find, in the rows as they are now. It changes
    nothing, so that the pokes that would find nothing can be left out. `changes` gives the times
    at which the clock alone may change its answer.
    """

    first: datetime
    every: timedelta
    check: Callable[[datetime], "Outcome | None"]
    changes: Callable[[datetime], Iterable[datetime]]


class Working(NamedTuple):
    """It keeps its worker slot for that long, or with None until its watch has an outcome."""

    takes: timedelta | None
    then: Callable[[], "Outcome"] = Succeeded
    watch: Watch | None = None


class Waiting(NamedTuple):
    """It gives up its slot, and waits in that state. At `until`, `then` says what comes next."""

    state: State
    why: Why  # for the log
    until: datetime | None = None
    then: Callable[[], "Outcome"] = Succeeded
    watch: Watch | None = None


class Resume(NamedTuple):
    """Its wait is over, and it needs a worker again. The behaviour's `resume` gets the event."""

    event: Any = None


Outcome = Succeeded | Skipped | Failed | Working | Waiting | Resume
