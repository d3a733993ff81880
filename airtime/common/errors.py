"""The errors that a learner can cause. Each gives the value, the rule and the fix."""

from collections.abc import Collection
from difflib import get_close_matches

from airtime.common.words import printable


class AirtimeError(Exception):
    """Something that airtime was asked to do and cannot."""

    def __str__(self) -> str:
        return printable(super().__str__())

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [f"\x1b[1;31m{type(self).__name__}\x1b[0m: {self}"]


class Refused(AirtimeError):
    """Airflow would reject this. Nothing has changed."""


def suggest(wrong: object, known: Collection[str]) -> str:
    """A sentence that names the near match, or else the choices."""
    if near := get_close_matches(str(wrong), known, n=1):
        return f"Did you mean {near[0]!r}?"
    if not known:
        return "There are none yet."
    return f"Choose from: {', '.join(list(known)[:12])}{', ...' if len(known) > 12 else '.'}"


def one_of(what: str, value: object, known: Collection[str]) -> str:
    if not isinstance(value, str) or value not in known:
        raise AirtimeError(f"There is no {what} {value!r}. {suggest(value, known)}")
    return value


def whole_number(what: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise AirtimeError(f"{what} must be a whole number, {least} or more, not {value!r}.")
    return value
