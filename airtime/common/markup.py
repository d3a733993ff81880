"""Small pieces of HTML. Whatever is passed in as text stays text."""

import base64
import html
from collections.abc import Collection, Iterable
from itertools import zip_longest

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
.airtime-table, .airtime pre { container-type: inline-size; }
.airtime p, .airtime li, .airtime h4 { overflow-wrap: anywhere; }
@container (max-width: 760px) {
  .airtime .wide td, .airtime td { white-space: normal !important; }
}
@container (max-width: 540px) {
  .airtime td { overflow-wrap: anywhere; }
  .airtime table td { min-width: 5em; padding-right: 6px; }
  .airtime pre span { --hang: calc(2ch + var(--indent, 0) * 1ch); font-size: 11.5px;
    padding: 0 2px 0 calc(4px + var(--hang)); text-indent: calc(-1 * var(--hang)); }
  .airtime .stacks :is(table, tbody, tr) { display: block; }
  .airtime .stacks tr:first-child, .airtime .stacks td:empty { display: none; }
  .airtime .stacks tr { padding: 4px 0; border-bottom: 1px solid var(--jp-border-color2, #ddd); }
  .airtime .stacks table td { display: grid; grid-template-columns: 38% 1fr; gap: 8px; border: 0;
    padding: 1px 4px; overflow-wrap: anywhere; }
  .airtime .stacks td::before { content: attr(data-head); font-weight: bold; }
}
.airtime .muted { color: var(--jp-ui-font-color2, #555); }
.airtime p.good, .airtime p.bad, .airtime p.aside { border-left: 4px solid #8a93a3;
  padding: 3px 10px; background: #8a93a318; }
.airtime p.good { border-color: #1f9d4d; }
.airtime p.bad { border-color: #e5382d; }
.airtime .finding { border-left: 4px solid #8a93a3; padding: 1px 10px; margin: 0.5em 0;
  background: #8a93a318; max-width: 62em; }
.airtime .finding.error { border-color: #e5382d; }
.airtime .finding.warning { border-color: #d98b00; }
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
        _line(line, "marked" if number in marked else "")
        for number, line in enumerate(text.splitlines())
    )
    return f"<pre>{''.join(lines)}</pre>"


def diff(text: str) -> str:
    kinds = {"+": "added", "-": "gone"}
    lines = (_line(line, kinds.get(line[:1], "")) for line in text.splitlines())
    return f"<pre>{''.join(lines)}</pre>"


def _line(text: str, kind: str) -> str:
    """If it must wrap, it goes on further in than it began, so as not to look like a new line."""
    indent = min(16, len(text) - len(text.lstrip("+- ")))
    return f'<span style="--indent:{indent}" class="{kind}">{escape(text)}</span>'


def table(
    head: Iterable[str], rows: Iterable[Iterable[object]], marked: Collection[int] = ()
) -> str:
    """`marked` counts rows from 0. On a phone, a row of several columns becomes a short list."""
    names = list(map(escape, head))
    body = "".join(
        f'<tr class="{"marked" if number in marked else ""}">{_cells(names, row)}</tr>'
        for number, row in enumerate(rows)
    )
    top = "".join(f"<th>{name}</th>" for name in names)
    kind = "airtime-table stacks" if len(names) > 3 else "airtime-table"
    return f'<div class="{kind}"><table><tr>{top}</tr>{body}</table></div>'


def _cells(names: list[str], values: Iterable[object]) -> str:
    cells = zip_longest(names, values, fillvalue="")
    return "".join(f'<td data-head="{name}">{escape(value)}</td>' for name, value in cells)
