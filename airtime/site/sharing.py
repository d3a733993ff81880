"""What web/share.js asks of Python: the state for a link, and what a link's state shows."""

from functools import lru_cache
from typing import Any, cast

from ipywidgets.widgets.widget import _instances

from airtime.common.errors import AirtimeError
from airtime.widgets.explorer.state import State
from airtime.widgets.explorer.widget import Explorer
from airtime.widgets.paste import Paste

Answer = dict[str, Any]


def _widget_of(page: str) -> Any:
    """The one that was made last, since a cell that runs again makes a new one."""
    kind = Explorer if page == "explorer" else Paste
    for widget in reversed(_instances.values()):
        if isinstance(widget, kind):
            return widget
    raise AirtimeError("The page is not ready. Reload it, and try again.")


def share_state(page: str) -> Answer:
    widget = _widget_of(page)
    return widget.state() if isinstance(widget, Paste) else cast(State, widget.state()).as_json()


def open_state(state: object) -> None:
    """This runs in the learner's own Python, so it takes only where the controls stand."""
    _widget_of("explorer").restore(State.from_json(state))


def explain_shared(state: Answer, moved: Answer) -> Answer:
    """This runs a stranger's file, so it is only for the sandboxed frame."""
    box = _explained(state["text"], state["airflow"], state["at"], state["dag"])
    if not box.sliders.children:
        return {"report": box.message.value + box.report.value}
    explorer = box.sliders.children[0]
    if state["sliders"] and not moved:
        explorer.restore(State.from_json(state["sliders"]))
    for name, position in moved.items():
        explorer.controls[name].value = position
    return {
        "report": box.report.value,
        "picture": explorer.message.value + explorer.still().html(),
        "positions": {name: explorer.controls[name].value for name in ("unpaused", "now")},
    }


@lru_cache(maxsize=1)
def _explained(text: str, airflow: str, at: str, dag: int) -> Paste:
    box = Paste()
    box.restore(text, airflow, at, dag)
    return box
