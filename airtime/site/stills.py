"""A widget before Python has loaded: the same elements under the same CSS, switched off.

So it has the height of the live widget. What a widget hides is left out, and gives nothing away.
"""

import json
import re
from typing import Any

import ipywidgets as w

from airtime.common.markup import escape
from airtime.pictures.shapes import WIDTHS

SCRIPT = re.compile(r'<style onload="[^"]*"></style>')
STYLES = re.compile(r"<style>.*?</style>", re.DOTALL)
ROW = "widget-inline-hbox"


def still(widget: Any) -> str:
    return f'<div class="still">{_draw(widget)}</div>'


def frames(explorer: Any) -> str:
    """An explorer whose `now` works with no Python. web/frames.js shows what it drew here."""
    slider = explorer.controls["now"]
    first, start = _draw(explorer, slider), slider.value
    drawn = []
    for position in range(slider.max + 1):
        slider.value = position
        explorer.show_diagram(WIDTHS)
        drawn.append([_content(explorer, name) for name in ("airtime-readout", "airtime-diagram")])
    slider.value = start
    data = json.dumps(drawn, ensure_ascii=False).replace("</", "<\\/")
    return f'<div class="frames">{first}<script type="application/json">{data}</script></div>'


def _content(widget: Any, name: str) -> str:
    """The HTML of the parts that have this class."""
    if name in widget._dom_classes:
        return SCRIPT.sub("", widget.value)
    return "".join(_content(child, name) for child in getattr(widget, "children", ()))


def _draw(widget: Any, working: Any = None) -> str:
    """`working` is the one slider that is not switched off."""
    layout = getattr(widget, "layout", None)
    if layout is None:
        return ""
    if layout.display == "none":
        return "".join(STYLES.findall(widget.value)) if isinstance(widget, w.HTML) else ""
    classes, inside = _parts(widget, working)
    common = "" if isinstance(widget, w.RadioButtons) else "jupyter-widgets"  # as when it is live
    names = escape(" ".join([common, classes, *widget._dom_classes]))
    rules = {key: getattr(layout, key) for key in layout.keys if not key.startswith("_")}
    css = ";".join(f"{key.replace('_', '-')}:{value}" for key, value in rules.items() if value)
    tag, off = ("button", " disabled") if "jupyter-button" in classes else ("div", "")
    return f'<{tag} class="{names}" style="{escape(css)}"{off}>{inside}</{tag}>'


def _parts(widget: Any, working: Any) -> tuple[str, str]:
    """The classes that ipywidgets gives it in a browser, and what it puts inside."""
    text = escape(re.sub(r"\\([\\$])", r"\1", getattr(widget, "description", "")))
    width = escape(getattr(getattr(widget, "style", None), "description_width", "") or "")
    label = text and f'<label class="widget-label" style="width:{width}">{text}</label>'
    off = f'disabled aria-label="{text or "Not ready yet"}"'
    match widget:
        case w.Tab():
            return "widget-container jupyter-widget-tab widget-tab", _tabs(widget)
        case w.Box():
            way = {"VBoxView": "widget-vbox", "HBoxView": "widget-hbox"}.get(widget._view_name, "")
            inside = "".join(_draw(child, working) for child in widget.children)
            return f"widget-container widget-box {way}", inside
        case w.HTML():
            content = f'<div class="widget-html-content">{SCRIPT.sub("", widget.value)}</div>'
            return f"{ROW} widget-html", label + content
        case w.Button() | w.ToggleButton():
            return f"jupyter-button widget-button mod-{widget.button_style}", text
        case w.FileUpload():
            return "jupyter-button widget-upload", f"{text} (0)"
        case w.Checkbox():
            box = f'<input type="checkbox" disabled{" checked" * widget.value}><span>{text}</span>'
            return f"{ROW} widget-checkbox", f'<label class="widget-label-basic">{box}</label>'
        case w.RadioButtons():
            options = "".join(
                f'<label>{escape(option)}<input type="radio" disabled></label>'
                for option in widget._options_labels
            )
            return "widget-radio", f'{label}<div class="widget-radio-box">{options}</div>'
        case w.ToggleButtons():
            buttons = "".join(
                '<button disabled class="jupyter-widgets jupyter-button widget-toggle-button'
                f'{" mod-active" * (number == widget.index)}" '
                f'style="width:{escape(widget.style.button_width)}">{escape(option)}</button>'
                for number, option in enumerate(widget._options_labels)
            )
            return f"{ROW} widget-toggle-buttons", f"{label}<div>{buttons}</div>"
        case w.Dropdown():
            chosen = f"<select {off}><option>{escape(widget.label or '')}</option></select>"
            return f"{ROW} widget-dropdown", label + chosen
        case w.Select():
            options = "".join(f"<option>{escape(one)}</option>" for one in widget._options_labels)
            listed = f'<select size="{widget.rows}" {off}>{options}</select>'
            return f"{ROW} widget-select", label + listed
        case w.Textarea():
            hint, value = escape(widget.placeholder), escape(widget.value)
            area = f'<textarea rows="{widget.rows or 2}" placeholder="{hint}" {off}>{value}'
            return f"{ROW} widget-textarea", f"{label}{area}</textarea>"
        case w.Text() | w.IntText() | w.BoundedIntText():
            hint, value = escape(getattr(widget, "placeholder", "")), escape(widget.value)
            box = f'<input type="text" value="{value}" placeholder="{hint}" {off}>'
            return f"{ROW} widget-text", label + box
        case w.Play():
            buttons = "".join(
                f'<button class="jupyter-button" aria-label="{name}"{" disabled" * (not working)}>'
                f'<i class="fa fa-{icon}"></i></button>'
                for name, icon in (("Play", "play"), ("Rewind", "stop"))
            )
            return f"{ROW} widget-play", buttons
        case w.IntSlider() | w.FloatSlider() | w.SelectionSlider():
            named = f'aria-label="{text}"' if widget is working else off
            return f"{ROW} widget-slider widget-hslider", label + _slider(widget, named)
    return "", label


def _slider(slider: Any, attributes: str) -> str:
    if isinstance(slider, w.SelectionSlider):
        low, high, at = 0, len(slider.options) - 1, slider.index
        shown = slider._options_labels[at]
    else:
        low, high, at, shown = slider.min, slider.max, slider.value, slider.value
    colour = slider.style.handle_color or "var(--jp-brand-color1)"
    readout = f'<div class="widget-readout">{escape(shown)}</div>' if slider.readout else ""
    return (
        f'<div class="slider-container"><input type="range" min="{low}" max="{high}" value="{at}" '
        f'autocomplete="off" style="--handle:{escape(colour)}" {attributes}></div>{readout}'
    )


def _tabs(tabs: Any) -> str:
    titles = "".join(
        f'<li class="lm-TabBar-tab{" lm-mod-current" * (number == tabs.selected_index)}">'
        f'<div class="lm-TabBar-tabLabel">{escape(title)}</div></li>'
        for number, title in enumerate(tabs.titles)
    )
    shown = "" if tabs.selected_index is None else _draw(tabs.children[tabs.selected_index])
    return (
        '<div class="lm-TabBar" data-orientation="horizontal">'
        f'<ul class="lm-TabBar-content">{titles}</ul></div>'
        f'<div class="widget-tab-contents">{shown}</div>'
    )
