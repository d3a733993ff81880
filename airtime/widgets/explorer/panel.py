"""A few sliders beside the code that they write, above a picture of what that code does."""

from collections.abc import Mapping, Sequence
from typing import Any

from airtime.common import markup
from airtime.common.errors import one_of
from airtime.pictures.picture import Picture, listing
from airtime.widgets.explorer.frame import Frame, control_names


class Panel(Frame):
    def __init__(
        self,
        controls: Mapping[str, Any],
        shown: Sequence[str] | None = None,
        start: Mapping[str, object] | None = None,
    ) -> None:
        """A slider that is not `shown` stays where it starts."""
        super().__init__()
        self.controls = dict(controls)
        names = control_names(list(controls) if shown is None else shown, list(controls))
        for name, value in (start or {}).items():
            _move(controls[one_of("control", name, list(controls))], name, value)
        self._lines: list[str] = []
        self.add_class("airtime-panel")  # its code has a fixed length, so all of it is shown
        for control in controls.values():
            self.watch(control, self._paint)
        self.arrange(
            [controls[name] for name in names],
            [],
            small=len(names) < len(controls) or len(names) == 1,
        )
        self._paint()

    def code(self) -> str:
        """The part of the DAG file that the sliders change."""
        raise NotImplementedError

    def still(self) -> Picture:
        return listing(self.code()) + self.diagram()

    def _paint(self) -> None:
        lines = self.code().splitlines()
        changed = [n for n, line in enumerate(lines) if self._lines and line not in self._lines]
        self._lines = lines
        self._code.show(markup.code("\n".join(lines), changed))
        self.show_diagram()


def _move(slider: Any, name: str, value: object) -> None:
    values = [str(stop[1] if isinstance(stop, tuple) else stop) for stop in slider.options]
    slider.index = values.index(one_of(f"value for {name}", str(value), values))
