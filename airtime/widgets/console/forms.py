"""The controls with which one request is answered."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as w

from airtime.common import markup
from airtime.common.errors import AirtimeError
from airtime.model.definitions import Field, Prompt
from airtime.model.rows import Request
from airtime.widgets.base import Html, Widget, checkbox, labelled, row
from airtime.widgets.console.base import offer

BUTTON_STYLES = {"Approve": "success", "Reject": "danger"}
JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


class Form:
    """A form keeps what was typed. `send` is given the chosen options and the values."""

    def __init__(
        self, owner: Widget, prompt: Prompt, send: Callable[[list[str], dict[str, Any]], None]
    ) -> None:
        self.prompt, self._send = prompt, send
        self._inputs = [Input(name, field) for name, field in prompt.form.items()]
        self._ticks = self._tick_boxes(prompt.defaults or ())
        if prompt.multiple:
            buttons = [owner.button("Respond", self._send_ticked, button_style="primary")]
        else:
            buttons = [
                owner.button(
                    option,
                    partial(self._send_with_values, [option]),
                    button_style=BUTTON_STYLES.get(option, "primary"),
                )
                for option in prompt.options
            ]
        self._buttons = row(*buttons)

    def controls(self, request: Request) -> list[Any]:
        """Once the request has an answer, they show that answer, and cannot be changed."""
        inputs, ticks = self._inputs, self._ticks
        if request.chosen_options is not None:
            sent = request.params_input.items()
            inputs = [Input(name, Field(value, None, {})) for name, value in sent]
            ticks = self._tick_boxes(tuple(request.chosen_options))
            for control in (*(field.control for field in inputs), *ticks.values()):
                control.disabled = True
        return [*(field.line for field in inputs), *ticks.values(), self._buttons]

    def _tick_boxes(self, ticked: tuple[str, ...]) -> dict[str, Any]:
        options = self.prompt.options if self.prompt.multiple else ()
        return {option: checkbox(option, option in ticked) for option in options}

    def _send_ticked(self) -> None:
        self._send_with_values([option for option, box in self._ticks.items() if box.value])

    def _send_with_values(self, options: list[str]) -> None:
        self._send(options, {field.name: field.read() for field in self._inputs})


class Input:
    """A control that suits a Param."""

    def __init__(self, name: str, field: Field) -> None:
        self.name, self._holds_json = name, False
        kind = str(field.schema.get("type") or JSON_TYPES.get(type(field.value)))
        make = partial(labelled, label=name, width="420px", label_width="120px")
        if options := field.schema.get("enum"):
            self.control = make(w.Dropdown, options=[(str(option), option) for option in options])
            offer(self.control, self.control.options, field.value)
        elif kind == "boolean":
            self.control = make(w.Checkbox, value=bool(field.value))
        elif kind == "string":
            self.control = make(w.Text, value=str(field.value or ""))
        else:
            self.control = make(w.Text, value=json.dumps(field.value, default=str))
            self._holds_json = True
        about = Html()
        about.show(markup.tag("span", field.description or "", "muted"))
        self.line = row(self.control, about)

    def read(self) -> Any:
        value = self.control.value
        try:
            return json.loads(value) if self._holds_json else value
        except ValueError:
            raise AirtimeError(
                f'{self.name} must be a number, or JSON such as ["a"], not {value!r}.'
            ) from None
