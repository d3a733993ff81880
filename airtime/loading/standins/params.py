"""Params: the values that a run may be given, and the fields of a human's form."""

from typing import Any

from airtime.common.errors import AirtimeError
from airtime.loading.catalogue import validation
from airtime.loading.unknown import mark_in
from airtime.model.definitions import Field


class Param:
    def __init__(self, default: Any = ..., description: str | None = None, **schema: Any) -> None:
        required = default is ...
        value = None if required else default
        validation.check_params({"this Param": value})
        self.field = Field(value, description, schema.get("schema", schema), required)


def as_field(value: Any) -> Field:
    return value.field if isinstance(value, Param) else Field(value, None, {})


def check_defaults(params: dict[str, Any]) -> None:
    """Nobody fills in the form of a scheduled run."""
    for name, param in params.items():
        field = as_field(param)
        if isinstance(param, Param) and not mark_in([*field]):
            fault = "it has none" if field.required else field.fault(field.value)
            if fault:
                raise AirtimeError(
                    f"With a schedule, the Param {name} needs a valid default: {fault}."
                )


class ParamsDict(dict[str, Any]):
    """Looking up a Param gives its value."""

    def __getitem__(self, name: str) -> Any:
        value = super().__getitem__(name)
        return value.field.value if isinstance(value, Param) else value

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


def params_from(*values: Any) -> ParamsDict:
    return ParamsDict(pair for value in values if isinstance(value, dict) for pair in value.items())
