"""A loop that never ends is stopped. Each loop counts its own turns, so the error has its line.

A task's code is limited by its steps alone, so that it ends the same way on every computer.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from airtime.loading.parse import Parse, current
from airtime.loading.unknown import Undecidable

T = TypeVar("T")
MAX_TURNS = 5_000_000
MAX_SECONDS = 3.5
MAX_STEPS = 1_000_000


class Endless(Undecidable):
    """Which limit comes first depends on the computer, so the message names neither."""

    def __init__(self) -> None:
        cause = "the loop there is still running, so airtime stopped it. Check that this code ends."
        super().__init__("The result", current().place(), cause)


class OverLimit(BaseException):
    """A task's code has passed a limit of airtime's. Catching this does not help that code."""

    def __init__(self, what: str) -> None:
        if isinstance(call := current(None), TaskCall):
            call.passed = call.passed or what


@dataclass
class TaskCall(Parse):
    """One call of a task's code. A step is a call, or a turn of a loop."""

    steps: int = 0
    passed: str | None = None  # the limit, as what the code did
    real: Callable[[str], Any] = lambda name: None  # what a task has in place of a stand-in

    def count(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise OverLimit(f"was still running after {MAX_STEPS:,} steps, at {self.place()}")


def limited(items: Iterable[T]) -> Iterator[T]:
    if isinstance(call := current(None), TaskCall):
        for item in items:
            call.count()
            yield item
        return
    deadline = time.monotonic() + MAX_SECONDS
    for turn, item in enumerate(items, 1):
        if turn > MAX_TURNS or time.monotonic() > deadline:
            raise Endless
        yield item
