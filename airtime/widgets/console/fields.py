"""The control for one Param of a form, and the value that it gives."""

import json
from functools import partial
from typing import Any, NoReturn

import ipywidgets as w

from airtime.common import markup, words
from airtime.common.errors import AirtimeError
from airtime.model.definitions import Field
from airtime.widgets.base import Html, labelled, row

NO_VALUE = "(no value)"
JSON_TYPES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}
ANY_TYPE = set(JSON_TYPES.values())
EXAMPLES = {  # by type, or by the format of a string
    "boolean": "true or false",
    "integer": "a number such as 3",
    "number": "a number such as 2.5",
    "array": 'a list such as ["a", "b"]',
    "object": 'a dict such as {"a": 1}',
    "date": "a date such as 2024-01-31",
    "date-time": "a time such as 2024-01-31T09:00:00Z",
}


class Input:
    """A menu if the Param has a few possible values, and otherwise a text box.

    As in Airflow, the value is checked against the Param only later, by the task.
    """

    def __init__(self, name: str, field: Field) -> None:
        self.name, self._default, self._types = name, field.value, _types(field)
        values = field.schema.get("enum") or ()
        if not values and self._types == {"boolean", "null"}:
            values = (None, True, False)
        self._choices = {_as_text(value) or NO_VALUE: value for value in values}
        kinds = {*self._types, field.schema.get("format")}
        if "number" in kinds:
            kinds.discard("integer")
        examples = [text for kind, text in EXAMPLES.items() if kind in kinds]
        self._wanted = words.listing(examples, "or")
        make = partial(labelled, label=name, width="420px", label_width="120px")
        if self._choices:
            place = values.index(field.value) if field.value in values else 0
            chosen = _as_text(values[place]) or NO_VALUE
            self.control = make(w.Dropdown, options=list(self._choices), value=chosen)
        elif self._types == {"boolean"}:
            self.control = make(w.Checkbox, value=bool(field.value))
        else:
            hint = self._wanted if examples and self._types != ANY_TYPE else ""
            self.control = make(w.Text, value=_as_text(field.value), placeholder=hint)
        about = Html()
        about.show(markup.tag("span", field.description or "", "muted"))
        self.line = row(self.control.add_class("airtime-field"), about)

    def read(self) -> Any:
        typed, types = self.control.value, self._types
        if self._choices:
            return self._choices[typed]
        if isinstance(typed, bool):
            return typed
        if self._default is not None and typed == _as_text(self._default):
            return self._default
        if "null" in types and not typed.strip():
            return None
        try:
            value = json.loads(typed, parse_constant=reject)
        except ValueError:
            if "string" in types:
                return typed
            raise AirtimeError(f"{self.name} must be {self._wanted}, not {typed!r}.") from None
        is_text = "string" in types and JSON_TYPES[type(value)] not in types - {"string", "null"}
        return typed if is_text else value


def _types(field: Field) -> set[str]:
    """The JSON types that the Param allows. If it names none, its default shows which."""
    schemas = [field.schema, *field.schema.get("anyOf", ()), *field.schema.get("oneOf", ())]
    named = [schema.get("type", ()) for schema in schemas if isinstance(schema, dict)]
    types = {one for each in named for one in ([each] if isinstance(each, str) else each)}
    if not types and field.value is not None and type(field.value) in JSON_TYPES:
        types = {JSON_TYPES[type(field.value)]}
    types = types or ANY_TYPE
    return types | {"integer"} if "number" in types else types


def _as_text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)


def reject(constant: str) -> NoReturn:
    """Python reads NaN and Infinity as numbers, but JSON has no such values."""
    raise ValueError(f"JSON has no {constant}")
