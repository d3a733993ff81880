"""Choices that follow from a seed, and are the same on every machine and every Python."""

import random
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import TypeVar

from airtime.common.times import DAY

T = TypeVar("T")
A_MONDAY = datetime(2025, 1, 6, tzinfo=UTC)


def tidy(name: object) -> str:
    """The text without differences of case, spacing or Unicode form, for comparing."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


class Dice:
    def __init__(self, *seeds: object) -> None:
        self._next = random.Random("/".join(map(tidy, seeds))).random  # the one stable method

    def pick(self, items: Sequence[T]) -> T:
        return items[int(self._next() * len(items))]

    def between(self, least: int, most: int) -> int:
        return self.pick(range(least, most + 1))

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._next())

    def monday(self) -> datetime:
        """A Monday in 2025, at midnight UTC."""
        return A_MONDAY + 7 * DAY * self.between(0, 48)

    def day(self) -> datetime:
        return self.monday() + DAY * self.between(0, 6)
