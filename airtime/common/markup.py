"""Small pieces of HTML. Whatever is passed in as text stays text."""

import base64
import html
from collections.abc import Collection, Iterable

from airtime.common.words import printable

STYLE = """<style>
.airtime p, .airtime li { line-height: 1.45; margin: 0.35em 0; max-width: 62em; }
.airtime h4 { margin: 1em 0 0.3em; font-size: 1.05em; line-height: 1.3;
  font-weight: bold !important; }
.airtime pre { margin: 0.3em 0; padding: 6px 0; overflow: auto; line-height: 1.4;
  font: 12.5px/1.4 var(--jp-code-font-family, monospace); border-radius: 3px;
  background: var(--jp-layout-color1, #fafafa); border: 1px solid var(--jp-border-color2, #ddd); }
.airtime pre span { display: block; padding: 0 10px 0 70px; text-indent: -60px; min-height: 1.4em;
  white-space: pre-wrap; word-break: normal; overflow-wrap: anywhere; }
.airtime .wide { overflow-x: auto; }
.airtime .wide td { white-space: nowrap !important; }
.airtime .marked { background: #f5c51838; }
.airtime .added { background: #1f9d4d30; }
.airtime .gone { background: #e5382d28; }
.airtime table { border-collapse: collapse; line-height: 1.3; margin: 0.3em 0; font-size: 12.5px;
  table-layout: auto; }
.airtime table th, .airtime table td { text-align: left !important; padding: 3px 14px 3px 4px;
  border-bottom: 1px solid var(--jp-border-color2, #ddd); }
.airtime .muted { color: var(--jp-ui-font-color2, #555); }
.airtime p.good, .airtime p.bad, .airtime p.aside { border-left: 4px solid #8a93a3;
  padding: 3px 10px; background: #8a93a318; }
.airtime p.good { border-color: #1f9d4d; }
.airtime p.bad { border-color: #e5382d; }
.airtime [data-pick] { cursor: pointer; }
</style>"""


def escape(text: object) -> str:
    return html.escape(printable(text))


def plain(body: str) -> str:
    """Inside this, JupyterLab does not take dollar signs for mathematics."""
    return f'<div class="airtime tex2jax_ignore mathjax_ignore">{body}</div>'


def tag(name: str, text: object, kind: str = "") -> str:
    return f'<{name} class="{kind}">{escape(text)}</{name}>'


def para(text: object, kind: str = "") -> str:
    return tag("p", text, kind) if text else ""


def image(png: bytes, alt: str) -> str:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img src="{source}" alt="{escape(alt)}" style="max-width:100%">'


def code(text: str, marked: Collection[int] = ()) -> str:
    """`marked` counts lines from 0."""
    lines = (
        tag("span", line, "marked" if number in marked else "")
        for number, line in enumerate(text.splitlines())
    )
    return f"<pre>{''.join(lines)}</pre>"


def diff(text: str) -> str:
    kinds = {"+": "added", "-": "gone"}
    lines = (tag("span", line, kinds.get(line[:1], "")) for line in text.splitlines())
    return f"<pre>{''.join(lines)}</pre>"


def table(
    head: Iterable[str], rows: Iterable[Iterable[object]], marked: Collection[int] = ()
) -> str:
    """`marked` counts rows from 0."""
    body = "".join(
        f'<tr class="{"marked" if number in marked else ""}">{_cells("td", row)}</tr>'
        for number, row in enumerate(rows)
    )
    return f"<table><tr>{_cells('th', head)}</tr>{body}</table>"


def _cells(name: str, values: Iterable[object]) -> str:
    return "".join(tag(name, value) for value in values)
