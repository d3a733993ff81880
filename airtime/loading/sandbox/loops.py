"""A loop that never ends is stopped. Each loop counts its own turns, so the error has its line."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from airtime.loading.parse import current
from airtime.loading.unknown import Undecidable

T = TypeVar("T")
MAX_TURNS = 5_000_000
MAX_SECONDS = 3.5


class Endless(Undecidable):
    """Which limit comes first depends on the computer, so the message names neither."""

    def __init__(self) -> None:
        cause = "the loop there is still running, so airtime stopped it. Check that this code ends."
        super().__init__("The result", current().place(), cause)


def limited(items: Iterable[T]) -> Iterator[T]:
    deadline = time.monotonic() + MAX_SECONDS
    for turn, item in enumerate(items, 1):
        if turn > MAX_TURNS or time.monotonic() > deadline:
            raise Endless
        yield item
