"""Python's half of the line between ipywidgets and web/widgets.js."""

import base64
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import comm
from comm.base_comm import BaseComm

from airtime.site import ipython
from airtime.site.shell import Printer, failure, show_figures

outbox: list[dict[str, object]] = []  # it goes to the page with the next reply


class Comm(BaseComm):
    ticket = ""  # of the page's message that is being answered

    def __init__(self, *args: Any, **options: Any) -> None:
        self.shell = ipython.shells[-1] if ipython.shells else None  # whose page it belongs to
        super().__init__(*args, **options)

    def publish_msg(
        self, msg_type: str, data: Any = None, metadata: Any = None, buffers: Any = None, **_: Any
    ) -> None:
        encoded = [base64.b64encode(each).decode() for each in buffers or ()]
        about = {"type": msg_type, "id": self.comm_id, "ticket": Comm.ticket}
        outbox.append(about | {"data": data, "metadata": metadata, "buffers": encoded})


def connect() -> None:
    """From now on, widgets talk to the page."""
    comm.create_comm = Comm
    from ipywidgets import Output

    Output.__enter__, Output.__exit__ = _capture, _end_capture


def opened() -> dict[str, Any]:
    return comm.get_comm_manager().comms


def deliver(line: Comm, data: object, buffers: Sequence[str], ticket: str) -> None:
    decoded = [memoryview(base64.b64decode(each)) for each in buffers]
    Comm.ticket = ticket
    try:
        line.handle_msg({"content": {"data": data}, "buffers": decoded})
    finally:
        Comm.ticket = ""


# `with output:`, and so `interact`, would ask a Jupyter kernel to send what is shown elsewhere.
_captures: list[tuple[Printer, AbstractContextManager[None]]] = []


def _capture(widget: Any) -> None:
    screen = Printer()
    screen.outputs = [
        each["data"]["output"] for each in widget.outputs if "output" in each.get("data", ())
    ]
    _captures.append((screen, screen.in_use()))
    _captures[-1][1].__enter__()


def _end_capture(widget: Any, _: object, error: BaseException | None, __: object) -> bool:
    screen, using = _captures.pop()
    show_figures()
    if error:
        screen.add(failure(error))
    using.__exit__(None, None, None)
    widget.outputs = tuple(
        {"output_type": "display_data", "data": {"output": each}} for each in screen.outputs
    )
    return True
