"""What DAGs, groups and operators share: ids, dates, and the `with` blocks around them."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.loading.parse import current
from airtime.loading.sandbox.clock import aware
from airtime.loading.sandbox.lookups import timezone
from airtime.loading.unknown import MARK, Unknown, known, mark_in


def valid_id(what: str, value: Any) -> str:
    """The part of an id that comes from a stand-in is shown as a question mark."""
    if mark_in(value, depth=0):
        return MARK.sub("?", value)
    if not isinstance(value, str) or not re.fullmatch(r"[\w.-]{1,250}", value):
        raise AirtimeError(
            f"{value!r} is not a valid {what}. Use up to 250 letters, digits, dots, dashes "
            "and underscores."
        )
    return str.__str__(value)


def with_parsed_dates(arguments: Any) -> dict[str, Any]:
    """A copy of `default_args`, in which Airflow lets the two dates be text."""
    copy = {} if arguments is None else {**arguments}
    for name in ("start_date", "end_date"):
        if isinstance(copy.get(name), str):
            copy[name] = timezone.parse(copy[name])
    return copy


def as_date(what: str, value: Any) -> Any:
    if known(what, value) is not None and not isinstance(value, datetime):
        raise AirtimeError(f"{what} must be a datetime, as in datetime(2024, 1, 1), not {value!r}.")
    return value and aware(value)


def surroundings(dag: Any = None, group: Any = None) -> tuple[Any, Any]:
    """The DAG and group that something belongs to: those given, or those of the `with` blocks."""
    parse, stand_in = current(), mark_in([dag, group], depth=1)
    dag, group = (None if isinstance(value, Unknown) else value for value in (dag, group))
    dag = dag or (group and group.dag) or next(reversed(parse.open_dags), None)
    if dag:
        dag._airtime.doubt_tasks(stand_in)
    return dag, group or next((g for g in reversed(parse.open_groups) if g.dag is dag), None)


def unused_id(dag: Any, name: str, prefix: str = "") -> str:
    """A function that is called again gets the ids name__1, name__2, and so on."""
    record, stem = dag._airtime, re.sub(r"__\d+$", "", name)
    while prefix + name in dag.task_dict or prefix + name in record.group_ids:
        record.suffixes[prefix + stem] += 1
        name = f"{stem}__{record.suffixes[prefix + stem]}"
    return name


def prefix_of(group: Any) -> str:
    """What the ids inside a task group start with. Outside any group, nothing."""
    return group._airtime.prefix if group else ""


def groups_from(group: Any) -> Iterator[Any]:
    """A group, and then those around it."""
    while group:
        yield group
        group = group._airtime.parent
