"""Compares the facts that a teacher's story returns."""

from itertools import takewhile, zip_longest
from operator import eq


def in_common(wanted: list[str], got: list[str]) -> int:
    """How many are the same before the first that differs."""
    return len(list(takewhile(bool, map(eq, wanted, got))))


def first_difference(wanted: list[str], got: list[str]) -> str | None:
    for expected, actual in zip_longest(wanted, got):
        if expected != actual:
            if actual is None or (expected and actual in wanted and expected not in got):
                return f"Missing: {expected}."
            if (
                expected is None
                or (expected in got and actual not in wanted)
                or got.count(actual) > 1
            ):
                return f"Not wanted: {actual}."
            return f"Wanted: {expected}. Got: {actual}."
    return None
