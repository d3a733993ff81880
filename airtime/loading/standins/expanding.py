"""partial(), expand() and expand_kwargs(): what they take, and what Airflow rejects."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.loading.parse import current
from airtime.loading.standins.results import DagParam, Later, Output, laters_in
from airtime.loading.unknown import Unknown, known, mark_in
from airtime.model.expansion import RETURN_KEY, Expansion


def by_keyword(lists: dict[str, Any], fixed: Collection[str]) -> Expansion:
    """`fixed` are the names that already have their value."""
    known("What expand() is given", list(lists))
    if not lists:
        raise AirtimeError("expand() needs an argument to expand over, as in expand(x=[1, 2]).")
    for name in lists:
        if name in fixed:
            raise AirtimeError(f"expand() cannot take {name}: it is the same for all the copies.")
    return Expansion(by_keyword=lists, strict=False)


def check_lists(lists: dict[str, Any]) -> None:
    for name, value in lists.items():
        is_list = isinstance(value, Later | Mapping | Sequence)
        if not isinstance(value, Unknown) and (not is_list or isinstance(value, str | DagParam)):
            raise AirtimeError(
                f"expand() takes a list, a dict or a task's result for {name}, and not a "
                f"{type(value).__name__}. Give partial() what is the same for all the copies."
            )


def by_dicts(dicts: Any, strict: bool = True) -> Expansion:
    fits = isinstance(dicts, Output | Unknown) or (
        isinstance(dicts, Sequence)
        and all(isinstance(each, Output | Mapping | Unknown) for each in dicts)
    )
    if not fits:
        raise AirtimeError("expand_kwargs() takes a list of dicts, or a task's result.")
    return Expansion(dicts=dicts, strict=bool(strict))


def check_names(title: str, given: Collection[str], accepted: Collection[str]) -> None:
    for name in given:
        if not mark_in(name) and name not in accepted:
            raise AirtimeError(f"{title} has no argument {name}.")


def check_whole_results(expansion: Expansion) -> None:
    """Airflow keeps the length only of what a task returns."""
    for later in laters_in(expansion.sources):
        for result in later._reference.results():
            if result.key != RETURN_KEY:
                raise AirtimeError(
                    f"A task can expand over all that {result.task_id} returns, but not over its "
                    f"key {result.key!r}. Add a task that returns only that list."
                )


def guess_behind() -> str | None:
    """A stand-in that the file tested or looped over, on its way to the call that is running."""
    parse = current()
    asked = [choice for choice in parse.choices if choice.stand_in]
    for span in parse.site()[:1] if asked else ():
        lines = {(span.file, line) for line in range(span.start[0], span.end[0] + 1)}
        return next((each.stand_in for each in asked if lines & parse.reach(each).lines), None)
    return None
