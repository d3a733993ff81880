"""What can come of a try. A behaviour returns one of these, and the executor knows no more."""

from collections.abc import Callable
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


class Failed(NamedTuple):
    cause: str  # as a clause: "it was rejected"


class Working(NamedTuple):
    """It keeps its worker slot for that long. `then` says what comes next."""

    takes: timedelta
    then: Callable[[], "Outcome"]


class Waiting(NamedTuple):
    """It gives up its slot, and waits in that state. At `until`, `then` says what comes next."""

    state: State
    why: Why  # for the log
    until: datetime | None
    then: Callable[[], "Outcome"]


class Resume(NamedTuple):
    """Its wait is over, and it needs a worker again. The behaviour's `resume` gets the event."""

    event: Any = None


Outcome = Succeeded | Failed | Working | Waiting | Resume
