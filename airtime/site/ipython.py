"""The little of IPython that ipywidgets and a teacher's notebook use. The real one is 3 MB."""

import base64
import json
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

from airtime.common import markup
from airtime.common.errors import AirtimeError

WIDGET = "application/vnd.jupyter.widget-view+json"
Output = dict[str, Any]  # {"html": ...}, with "error" if it is one, or {"widget": a model's id}


class Screen(Protocol):
    """Where `display` puts things: under a cell, or in an Output widget."""

    def add(self, output: Output) -> None: ...

    def clear(self) -> None: ...


screens: list[Screen] = []  # the last one is in use
shells: list[object] = []  # likewise


def display(*values: object, raw: bool = False, **_: object) -> None:
    for value in values if screens else ():
        screens[-1].add(output_of(value, raw))


def clear_output(wait: bool = False) -> None:
    if screens:
        screens[-1].clear()


def text(value: str, kind: str = "printed") -> str:
    return markup.tag("pre", value, kind)


def _markdown(source: str) -> str:
    from markdown_it import MarkdownIt

    return str(MarkdownIt().enable(["table", "strikethrough"]).render(source))


def _image(kind: str) -> Callable[[bytes | str, str], str]:
    def html(data: bytes | str, alt: str) -> str:
        encoded = data if isinstance(data, str) else base64.b64encode(data).decode()
        source = markup.escape(f"data:{kind};base64,{encoded}")
        return f'<img src="{source}" alt="{markup.escape(alt)}" style="max-width:100%">'

    return html


# Best first: the method that gives each format, and how that becomes HTML.
FORMATS: dict[str, tuple[str, Callable[[Any, str], str]]] = {
    "text/html": ("_repr_html_", lambda html, _: html),
    "text/markdown": ("_repr_markdown_", lambda source, _: _markdown(source)),
    "image/svg+xml": ("_repr_svg_", lambda svg, _: svg),
    "image/png": ("_repr_png_", _image("image/png")),
    "image/jpeg": ("_repr_jpeg_", _image("image/jpeg")),
}


def _offered(value: object, method: str) -> Any:
    """Asked of the class, since a stand-in claims to have every method."""
    found = getattr(value, method)() if hasattr(type(value), method) else None
    return found[0] if isinstance(found, tuple) else found  # the rest is metadata


def output_of(value: Any, raw: bool = False) -> Output:
    bundle = value if raw else _offered(value, "_repr_mimebundle_") or {}
    if WIDGET in bundle:
        return {"widget": bundle[WIDGET]["model_id"]}
    for kind, (method, as_html) in FORMATS.items():
        if (data := bundle.get(kind) or _offered(value, method)) is not None:
            return {"html": as_html(data, bundle.get("text/plain") or "A picture")}
    return {"html": text(bundle.get("text/plain") or _pretty(value))}


def _pretty(value: object) -> str:
    from pprint import pformat

    is_container = type(value) in (list, tuple, dict, set)
    return pformat(value, sort_dicts=False) if is_container else repr(value)


class HTML:
    def __init__(self, data: str = "", filename: str | None = None) -> None:
        self.data = Path(filename).read_text(encoding="utf-8") if filename else data

    def _repr_html_(self) -> str:
        return self.data


class SVG(HTML):
    pass


class Markdown(HTML):
    def _repr_html_(self) -> str:
        return _markdown(self.data)


def Code(data: str, language: str | None = None) -> HTML:
    return HTML(text(data))


def JSON(data: object, **_: object) -> HTML:
    return HTML(text(json.dumps(data, indent=2, ensure_ascii=False)))


def _attributes(**values: object) -> str:
    given = {name: value for name, value in values.items() if value is not None}
    return " ".join(f'{name}="{markup.escape(value)}"' for name, value in given.items())


def Image(
    data: bytes | str | None = None,
    url: str | None = None,
    filename: str | None = None,
    format: str = "png",
    width: int | None = None,
    height: int | None = None,
    alt: str = "A picture",
    **_: object,
) -> HTML:
    if isinstance(data, str) and data.startswith(("http://", "https://", "data:")):
        url = data
    if url is None:
        content = data if isinstance(data, bytes) else Path(filename or data or "").read_bytes()
        url = f"data:image/{format};base64,{base64.b64encode(content).decode()}"
    sizes = _attributes(src=url, alt=alt, width=width, height=height)
    return HTML(f'<img {sizes} style="max-width:100%">')


def IFrame(src: str, width: int | str, height: int | str) -> HTML:
    sizes = _attributes(src=src, title=src, width=width, height=height)
    return HTML(f'<iframe {sizes} style="max-width:100%;border:0"></iframe>')


def YouTubeVideo(id: str, width: int = 400, height: int = 300) -> HTML:
    return IFrame(f"https://www.youtube.com/embed/{id}", width, height)


class InteractiveShell:
    """ipywidgets imports this name."""

    @staticmethod
    def instance() -> None:
        raise AirtimeError("This page has no IPython. Use display() inside `with output:`.")


def _module(name: str, **parts: object) -> ModuleType:
    module = ModuleType(name)
    vars(module).update(parts)
    return module


def modules() -> dict[str, ModuleType]:
    """By the name that imports each."""
    shown = (display, clear_output, HTML, SVG, Markdown, Code, JSON, Image, IFrame, YouTubeVideo)
    showing = _module("IPython.display", **{each.__name__: each for each in shown})
    # Libraries ask IPython itself for a shell, and would expect all of one. The kit asks here.
    asking = _module("IPython.core.getipython", get_ipython=lambda: shells[-1] if shells else None)
    shell = _module("IPython.core.interactiveshell", InteractiveShell=InteractiveShell)
    core = _module("IPython.core", display=showing, getipython=asking, interactiveshell=shell)
    top = _module(
        "IPython", display=showing, core=core, get_ipython=lambda: None, version_info=(9, 0)
    )
    named = {each.__name__: each for each in (top, core, showing, asking, shell)}
    return named | {"IPython.core.display": showing}
