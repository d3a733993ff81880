"""What every explorer has: sliders, the code that they write, and a picture of what it does."""

from collections.abc import Sequence
from datetime import UTC, timedelta, timezone, tzinfo
from typing import Any

import ipywidgets as w

from airtime.common.errors import one_of
from airtime.pictures.picture import GROW, SHRINK, Picture, width_for
from airtime.pictures.shapes import GREEN, PHONE, TABLET, WIDTH, WIDTHS
from airtime.widgets.base import Html, Widget, labelled
from airtime.widgets.explorer.model import NEW_YEAR, POSITIONS, Scale


class Frame(Widget):
    """The first picture has every layout, and so needs no kernel. The browser then says how wide
    the widget is, and a slider's move draws only the layout that will be seen."""

    def __init__(self) -> None:
        super().__init__()
        self._code = Html().add_class("airtime-file")
        self._picture = Html().add_class("airtime-diagram")
        self.room = w.IntText(WIDTH, layout={"display": "none"}).add_class("airtime-room")
        self._widths: Sequence[int] = ()  # of the picture on the screen
        self.watch(self.room, self._resized)

    def arrange(self, choices: Sequence[Any], timed: Sequence[Any], small: bool) -> None:
        """`timed` are rows whose sliders lie over the picture's axis."""
        left = w.VBox(choices).add_class("airtime-choices")
        right = w.VBox([self._code, self.message]).add_class("airtime-result")
        top = w.Box([*[left] * bool(choices), right]).add_class("airtime-top")
        self.add_class("airtime-explorer").add_class("airtime-small" if small else "airtime-full")
        style = w.HTML(STYLE + MEASURE, layout={"display": "none"})
        self.lay_out(style, self.room, top, *timed, self._picture)

    def diagram(self) -> Picture:
        raise NotImplementedError

    def show_diagram(self, widths: Sequence[int] = ()) -> None:
        self._widths = widths or ([width_for(self.room.value)] if self._widths else WIDTHS)
        self._picture.show(self.diagram().html(self._widths) + NAME_HANDLES)

    def _resized(self) -> None:
        if width_for(self.room.value) not in self._widths:
            self.show_diagram()


def control_names(wanted: Sequence[str], known: Sequence[str]) -> list[str]:
    """Those that are wanted, in the usual order."""
    names = [wanted] if isinstance(wanted, str) else wanted
    return sorted({one_of("control", name, known) for name in names}, key=known.index)


def choice(label: str, stops: Sequence[Any], value: object, label_width: str = "132px") -> Any:
    """A stop is a value, or a text and its value. The readout has room for the longest."""
    slider = labelled(w.SelectionSlider, label, "auto", label_width, options=stops, value=value)
    slider.style.handle_color = GREEN.paper
    longest = max(len(str(stop[0] if isinstance(stop, tuple) else stop)) for stop in stops)
    return slider.add_class("airtime-choice").add_class(
        f"airtime-{'long' if longest > 12 else 'short'}"
    )


def _track(width: int, zone: tzinfo = UTC) -> str:
    """Grid columns that put a slider's track over the axis, and so its handle above its line."""
    scale = Scale(NEW_YEAR)
    left, right = (scale.axis(zone, width).x(scale.time(n)) / width for n in (0, POSITIONS))
    return (
        f"grid-template-columns: {left:.2%} {right - left:.2%} 1fr; max-width: {width * GROW:.0f}px"
    )


# The picture grows with its width, so the window's height limits that.
STYLE = f"""<style>
.airtime-widget.airtime-explorer {{ max-width: clamp(780px, 118vh, 1100px); }}
.airtime-top {{ flex-direction: column; gap: 4px 14px; margin-bottom: 4px; padding: 5px 8px;
  border-radius: 6px; box-sizing: border-box; background: #8a93a318; }}
.airtime-choices {{ flex: none; justify-content: space-evenly; }}
.airtime-explorer .airtime-choices > * {{ margin: 0; flex: none; max-width: 100%; }}
.airtime-result {{ flex: 1 1 auto; min-width: 0; }}
.airtime-explorer .airtime-result > .widget-html {{ margin: 0; flex: none; max-width: 100%;
  max-height: 100%; overflow: auto; }}
.airtime-explorer .airtime-result > .airtime-file {{ max-height: 340px; margin-bottom: 2px;
  border-radius: 4px; background: var(--jp-layout-color0, #fff); }}
.airtime-file .airtime pre {{ margin: 0; padding: 3px 0; border: 0; background: none;
  font-size: 11.5px; line-height: 14px; }}
.airtime-file .airtime pre span {{ min-height: 14px; padding-right: 0; }}
.airtime-overruled .widget-readout, .airtime-overruled .noUi-handle,
.airtime-stale .airtime-file, .airtime-stale .airtime-diagram {{ opacity: 0.25; }}
.airtime-explorer .airtime-choice {{ flex-wrap: wrap; height: auto; padding-bottom: 8px; }}
.airtime-explorer .airtime-choice .slider-container {{ order: 1; flex: 0 0 calc(100% - 20px);
  margin: 4px 10px; }}
.airtime-explorer .airtime-choice .widget-readout {{ flex: none; width: auto; max-width: none;
  text-align: left; font-weight: bold; white-space: nowrap; }}
.airtime-explorer .airtime-timed {{ display: grid; {_track(PHONE)}; align-items: center;
  overflow: visible; flex: none; }}
.airtime-explorer .airtime-time {{ display: contents; }}
.airtime-explorer .airtime-time .widget-label {{ grid-area: 1 / 1 / 2 / 3; padding-left: 2px; }}
.airtime-explorer .airtime-time .slider-container {{ grid-area: 2 / 2; margin: 6px 0 12px; }}
.airtime-explorer .airtime-readout {{ grid-area: 1 / 2; margin: 0 0 0 56px; white-space: nowrap;
  font-size: 12px; font-weight: bold; pointer-events: none; }}
.airtime-explorer .widget-play {{ grid-area: 1 / 2 / 2 / 4; justify-self: end; width: auto;
  margin: 0; gap: 3px; }}
.airtime-explorer .airtime-diagram {{ margin: 0; max-width: 100%; }}
.airtime-warning {{ color: var(--jp-error-color1, #d32f2f); }}
.airtime-explorer .widget-toggle-buttons {{ display: flex; }}
.airtime-explorer .widget-toggle-button {{ height: 24px; line-height: 24px; border-radius: 12px;
  background: var(--jp-layout-color0, #fff); }}
.airtime-explorer .widget-toggle-button.mod-active {{ color: #fff; background: #1f66c2;
  box-shadow: none; }}
.airtime-explorer .widget-play .jupyter-button {{ height: 20px; line-height: 20px; padding: 0 6px;
  border-radius: 10px; font-size: 11px; }}
.airtime-explorer .widget-play i {{ display: none; }}
.airtime-explorer .widget-play button:has(.fa-play)::after {{ content: "Play"; }}
.airtime-explorer .widget-play button:has(.fa-pause)::after {{ content: "Pause"; }}
.airtime-explorer .widget-play button:has(.fa-stop)::after {{ content: "Rewind"; }}
@container (max-width: 330px) {{
  .airtime-explorer .widget-play button:has(.fa-stop) {{ display: none; }}
}}
@container (min-width: {TABLET * SHRINK:.0f}px) {{
  .airtime-explorer .airtime-timed {{ {_track(TABLET)}; }}
}}
@container (min-width: {WIDTH * SHRINK:.0f}px) {{
  .airtime-explorer .airtime-choice {{ flex-wrap: nowrap; padding: 0; }}
  .airtime-explorer .airtime-choice .slider-container {{ order: 0; flex: 1 1 0; margin: 0 10px; }}
  .airtime-explorer .airtime-choice .widget-readout {{ width: 90px; font-weight: normal; }}
  .airtime-explorer .airtime-long .widget-readout {{ width: 150px; }}
  .airtime-full .airtime-top {{ flex-direction: row; height: 136px; }}
  .airtime-full .airtime-choices {{ flex: 0 0 max(44%, 370px); }}
  .airtime-full .airtime-result {{ flex: 1 1 0; }}
  .airtime-full .airtime-result > .airtime-file {{ flex: 1 1 0; min-height: 0; }}
  .airtime-full.airtime-panel .airtime-top {{ height: auto; }}
  .airtime-full.airtime-panel .airtime-result > .airtime-file {{ flex: none; }}
  .airtime-explorer .airtime-timed {{ {_track(WIDTH)}; height: 22px; }}
  .airtime-zoned .airtime-timed {{ {_track(WIDTH, timezone(timedelta(hours=1)))}; }}
  .airtime-explorer .airtime-time .widget-label {{ grid-area: 1 / 1; line-height: 22px; }}
  .airtime-explorer .airtime-time .slider-container {{ grid-area: 1 / 2; margin: 0; }}
  .airtime-explorer .airtime-readout {{ grid-area: 1 / 3; margin-left: 16px; font-weight: normal; }}
  .airtime-explorer .widget-play {{ grid-area: 1 / 3; height: 22px; }}
}}
</style>"""
MEASURE = """<style onload="
const widget = this.closest('.airtime-widget');
new ResizeObserver(() => {
  const room = widget.querySelector('.airtime-room input');
  if (!room || !widget.clientWidth) return;
  room.value = widget.clientWidth;
  room.dispatchEvent(new Event('change', {bubbles: true}));
}).observe(widget)"></style>"""
# ipywidgets gives a slider's handle no name for a screen reader. This runs as each picture arrives.
NAME_HANDLES = """<style onload="
for (const handle of this.closest('.airtime-widget').querySelectorAll('[role=slider]'))
  handle.ariaLabel = handle.closest('.widget-slider').querySelector('label').textContent
"></style>"""
