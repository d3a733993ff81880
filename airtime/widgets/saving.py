"""A Jupyter server extension that keeps airtime's widgets out of saved notebooks.

A widget lives in its kernel. Saved, it would open as "model not found". Its line of text stays.
"""

from typing import Any

from airtime.widgets.base import ASLEEP

VIEW = "application/vnd.jupyter.widget-view+json"


def drop_widgets(model: dict[str, Any], **_: object) -> None:
    if model.get("type") != "notebook":
        return
    for cell in (model.get("content") or {}).get("cells", ()):
        for output in cell.get("outputs", ()):
            data = output.get("data", {})
            if "".join(data.get("text/plain", "")) == ASLEEP:
                data.pop(VIEW, None)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(drop_widgets)
