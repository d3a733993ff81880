"""What all the widgets share: their style, how they show errors, and their stills.

A still is the picture that stands in for a widget in a stored notebook.
"""

import os
import threading
from collections.abc import Callable
from typing import Any

import ipywidgets as w

from airtime.common import markup
from airtime.common.errors import AirtimeError
from airtime.pictures.picture import STILLS, Picture, paragraph
from airtime.pictures.shapes import ORANGE

STYLE = """<style>
.airtime-widget { max-width: 1100px; container-type: inline-size; }
.airtime-widget .jupyter-widgets { max-width: calc(100% - 4px); }
.airtime-widget :is(.widget-box, .widget-tab) { max-width: 100%; }
.airtime-widget :is(select, input) { min-width: 0; }
.airtime-widget .widget-checkbox, .airtime-widget .widget-checkbox label { height: auto;
  white-space: normal; }
.airtime-widget .widget-html { line-height: normal; }
.airtime-widget .widget-html > .widget-html-content { line-height: 1.4; min-width: 0; }
.airtime-widget .widget-label { text-align: left; }
.airtime-widget .widget-checkbox { margin: 2px 14px 2px 8px; }
.airtime-widget .widget-checkbox input { vertical-align: -2px; }
.airtime-widget .widget-radio-box { margin-bottom: 4px; }
.airtime-widget .widget-radio-box label { height: auto; line-height: 1.35; white-space: normal;
  position: relative; padding: 3px 0 3px 22px; }
.airtime-widget .widget-radio-box input { position: absolute; left: 0; top: 5px; height: auto;
  margin: 0; }
.airtime-widget .widget-textarea textarea { font-family: var(--jp-code-font-family, monospace);
  white-space: pre; }
.airtime-widget .jupyter-widget-tab > .widget-tab-contents { padding: 8px; }
.airtime-widget .jupyter-widget-tab > .lm-TabBar .lm-TabBar-tab { flex: 0 1 auto; padding: 0 14px; }
.airtime-widget .noUi-handle:focus-visible {
  outline: 2px solid var(--jp-brand-color1, #1976d2); }
@container (max-width: 540px) {
  .airtime-widget .widget-hbox, .airtime-widget .lm-TabBar-content { flex-wrap: wrap; }
  .airtime-widget .jupyter-widget-tab > .lm-TabBar { flex: none; max-height: none; }
  .airtime-widget .widget-tab-contents { padding: 4px 0 !important; border-inline: 0 !important; }
  .airtime-widget .widget-button { height: auto; min-height: 28px; white-space: normal; }
  .airtime-widget .widget-textarea textarea { white-space: pre-wrap; }
}
</style>"""
# Only the browser can tell a double click from two clicks: a busy kernel gets both kinds at once.
# And JupyterLab would take the arrow keys from a control, to go to another cell.
# A box with no label has only a tooltip, which a screen reader may pass over.
GUARDS = """<style onload="
const widget = this.closest('.airtime-widget');
const name = () => {
  for (const box of widget.querySelectorAll(':is(select, textarea)[title]'))
    if (box.title) box.ariaLabel = box.title;
};
name();
new MutationObserver(name).observe(widget, {childList: true, subtree: true});
widget.addEventListener('click', event => {
  const once = 'button:not(.airtime-repeatable), label, [type=checkbox], [type=radio]';
  if (event.detail > 1 && event.target.closest(once)) {
    event.preventDefault();
    event.stopPropagation();
  }
}, {capture: true});
widget.addEventListener('keydown', event => {
  if (event.key.startsWith('Arrow')) event.stopPropagation();
})"></style>"""
ASLEEP = "Run this cell to show its controls again."  # all that a saved notebook keeps of a widget
STILL = "This is only a picture. Run the cell to use it."


class Html(w.HTML):  # type: ignore[misc]
    def show(self, html: str) -> None:
        self.value = markup.plain(html)


class Widget(w.VBox):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.add_class("airtime-widget")
        self.message = Html()
        self._busy = threading.RLock()

    def lay_out(self, *parts: Any) -> None:
        unseen = w.HTML(markup.STYLE + STYLE + GUARDS, layout={"display": "none"})
        self.children = (unseen, *parts)

    def tell(self, text: object, kind: str = "aside") -> None:
        self.message.show(markup.para(text, kind))

    def guarded(self, act: Callable[[], object]) -> Callable[..., None]:
        """A callback's errors are invisible, unless the widget shows them."""

        def callback(*_: object) -> None:
            with self._busy:
                try:
                    act()
                except AirtimeError as error:
                    self.tell(error, "bad")
                except Exception as error:
                    self.tell(f"This is a bug in airtime, not your mistake: {error!r}", "bad")
                    raise

        return callback

    def button(
        self, label: str, act: Callable[[], object], repeatable: bool = False, **options: Any
    ) -> Any:
        """A double click counts once, unless people press this button repeatedly on purpose."""
        made = w.Button(description=label, layout={"width": "auto", "flex": "0 0 auto"}, **options)
        made.on_click(self.guarded(act))
        return made.add_class("airtime-repeatable") if repeatable else made

    def watch(self, control: Any, act: Callable[[], object], name: str = "value") -> None:
        control.observe(self.guarded(act), name)

    def still(self) -> Picture:
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if os.environ.get(STILLS):
            return (paragraph(STILL, ORANGE) + self.still()).still()
        return super()._repr_mimebundle_(**options)

    def __repr__(self) -> str:
        return ASLEEP


def row(*parts: Any) -> Any:
    return w.HBox(parts, layout={"flex_flow": "row wrap", "align_items": "center"})


def labelled(
    kind: Any, label: str, width: str = "auto", label_width: str = "initial", **options: Any
) -> Any:
    style = {"description_width": label_width, **options.pop("style", {})}
    return kind(description=_verbatim(label), style=style, layout={"width": width}, **options)


def checkbox(label: str, value: bool = False) -> Any:
    return w.Checkbox(value, description=_verbatim(label), indent=False, layout={"width": "auto"})


def _verbatim(label: str) -> str:
    """ipywidgets typesets a label, and would take "$5 or $6" for mathematics."""
    return label.replace("\\", "\\\\").replace("$", "\\$")


def show(control: Any, shown: bool) -> None:
    control.layout.display = None if shown else "none"
