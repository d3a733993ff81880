"""Read the arguments of a DAG or an operator, and check the type of each."""

import re
from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.common.times import utc
from airtime.loading.freezing import caveats
from airtime.loading.parse import current
from airtime.loading.standins.dag import DAG
from airtime.loading.standins.operators import BaseOperator
from airtime.loading.standins.params import as_field
from airtime.loading.standins.placing import (
    as_date,
)
from airtime.loading.unknown import Unknown, mark_in
from airtime.model.clock import LONGEST_WAIT
from airtime.model.definitions import Field
from airtime.model.expansion import Reference

DATA_MODULES = ("builtins", "datetime", "dateutil", "pendulum")
READ_ELSEWHERE = {"dag", "task_dict", "default_args"}  # attributes that Airflow's classes have too


class Invalid(AirtimeError):
    """An error that shows only once the file has run, with the place that it is about."""

    def __init__(self, message: str, place: str) -> None:
        super().__init__(message)
        self.place = place


@dataclass
class Arguments:
    """What a DAG or an operator was given. Each reader takes its value out."""

    left: dict[str, Any]  # not yet taken
    place: str
    are_airflows: bool = True  # an operator that is not known may give a name its own meaning

    @classmethod
    def of(cls, owner: DAG | BaseOperator) -> "Arguments":
        place = owner._airtime.place
        left = {name: value for name, value in vars(owner).items() if name not in READ_ELSEWHERE}
        for name in caveats.BY_ARGUMENT.keys() & left.keys():
            if mark_in(left[name]) or left[name]:
                current().note(caveats.BY_ARGUMENT[name], place)
        return cls(left, place, isinstance(owner, DAG) or bool(owner._airtime_kind.airflow_class))

    def take(self, name: str, default: Any = None, kind: Any = object) -> Any:
        value = self.left.pop(name, None)
        if value is None:
            return default
        if mark_in(value):
            current().note(
                f"{name} comes from a value that airtime does not know, so {default} is assumed.",
                self.place,
            )
            return default
        if not isinstance(value, kind):
            if self.are_airflows:
                raise Invalid(f"{name} cannot be {value!r}.", self.place)
            return default
        return value

    def length(self, name: str, default: float | None = None) -> Any:
        """Only a delay may be a number of seconds."""
        value = self.take(name, default, timedelta | int | float if "delay" in name else timedelta)
        if value is None:
            return None
        seconds = value.total_seconds() if isinstance(value, timedelta) else value
        return timedelta(seconds=min(seconds, LONGEST_WAIT))

    def date(self, name: str) -> datetime | None:
        value = self.left.pop(name, None)
        if not self.are_airflows and not isinstance(value, datetime):
            return None
        return value and utc(as_date(name, value))

    def rest(self, only: Container[str] | None = None) -> str:
        """The arguments that nothing took, without what differs from one parse to the next."""
        kept = [pair for pair in self.left.items() if only is None or pair[0] in only]
        return steady_text(sorted(kept, key=lambda pair: str(pair[0])))


def steady_text(value: Any) -> str:
    return re.sub(r" at 0x\w+", "", repr(value))


def as_fields(params: dict[str, Any]) -> dict[str, Field]:
    return {name: Field(*as_data(as_field(value))) for name, value in params.items()}


def as_data(value: Any) -> Any:
    """Only data is kept. An object of the user's has code, which a template must not run."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Reference):
        return value
    if isinstance(value, dict):
        return {as_data(name): as_data(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return (tuple if isinstance(value, tuple) else list)(map(as_data, value))
    is_data = type(value).__module__.partition(".")[0] in DATA_MODULES
    return value if is_data and not callable(value) else str.__str__(Unknown(type(value).__name__))
