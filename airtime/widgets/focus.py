"""Where the keyboard's focus goes when the control that had it is disabled or hidden."""

from typing import Any

import ipywidgets as w

# In the browser, ipywidgets ignores `tabbable` on a box, and cannot focus a piece of HTML.
TAKE_FOCUS = """<style onload="this.closest('.widget-vbox').tabIndex = -1"></style>"""


def focusable(*parts: Any) -> Any:
    """A box whose `focus()` works, and which the Tab key passes over."""
    return w.VBox([w.HTML(TAKE_FOCUS, layout={"display": "none"}), *parts])
