"""What an XCom can hold, and the form in which Airflow's database has it."""

import dataclasses
import datetime as dt
from decimal import Decimal
from enum import Enum
from functools import partial
from typing import Any
from uuid import UUID

from airtime.loading.sandbox.loops import OverLimit
from airtime.loading.unknown import known
from airtime.model.code import NotKnown

MAX_BYTES = 10_000_000
MAX_DEPTH = 100
WRAPPED = (tuple, set, frozenset)  # JSON has none of these


def storable(value: Any, keeps_inner_tuples: bool) -> Any:
    """A copy that is plain data, as a later task gets it. TypeError if Airflow cannot store it."""
    size = 0

    def stored(item: Any, depth: int, keeps_tuples: bool) -> Any:
        nonlocal size
        if isinstance(item, Enum) and isinstance(item, str | int):
            item = item.value
        if isinstance(item, str):
            item = str.__str__(known("Its result", item))
        size += _bytes_of(item)
        if size > MAX_BYTES or depth > MAX_DEPTH:
            raise OverLimit(
                f"gave a value of more than {MAX_BYTES // 10**6} MB, or {MAX_DEPTH} levels deep"
            )
        if isinstance(item, str | int | float | dt.date | dt.timedelta | Decimal | None):
            return item
        if isinstance(item, dict):
            inner = partial(stored, depth=depth + 1, keeps_tuples=keeps_tuples)
            return {str(inner(key)): inner(part) for key, part in item.items()}
        for kind in (list, *WRAPPED):
            if isinstance(item, kind):
                form: Any = list if kind is tuple and depth and not keeps_tuples else kind
                keeps = keeps_tuples or form is not list
                return form(stored(part, depth + 1, keeps) for part in item)
        name = type(item).__name__
        if dataclasses.is_dataclass(item) or isinstance(item, UUID) or hasattr(item, "serialize"):
            raise NotKnown(f"airtime does not simulate how Airflow stores a {name}")
        raise TypeError(f"an XCom cannot hold an object of type {name}")

    return stored(value, 0, keeps_inner_tuples)


def _bytes_of(item: Any) -> int:
    """About what it takes in JSON, without the items inside it."""
    if isinstance(item, str):
        return len(item.encode(errors="replace")) + 2
    return item.bit_length() // 3 + 2 if isinstance(item, int) else 4


def as_in_database(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: as_in_database(item) for key, item in value.items()}
    if not isinstance(value, (list, *WRAPPED)):
        return value
    items = [as_in_database(item) for item in value]
    if isinstance(value, list):
        return items
    name = f"builtins.{type(value).__name__}"
    return {"__classname__": name, "__version__": 1, "__data__": items}
