"""The controls with which one request is answered."""

from collections.abc import Callable
from functools import partial
from typing import Any

from airtime.model.definitions import Field, Prompt
from airtime.model.rows import Request
from airtime.widgets.base import Widget, checkbox, row
from airtime.widgets.console.fields import Input

BUTTON_STYLES = {"Approve": "success", "Reject": "danger"}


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
