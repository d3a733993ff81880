"""Markdown and code, as HTML."""

import base64
import mimetypes
import re
from collections.abc import Callable, Mapping
from html import escape
from html.parser import HTMLParser
from itertools import cycle
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from pygments.lexers.python import PythonLexer
from pygments.token import Token, is_token_subtype

from airtime.common.errors import AirtimeError

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# The tags that a notebook's text may have. Any other is shown as it was typed.
TAGS = re.compile(
    "a|b|blockquote|br|center|code|details|div|em|h[1-6]|hr|i|img|kbd|li|ol|p|pre|s|span|strong"
    "|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul"
)
ATTRIBUTES = ("alt", "colspan", "href", "id", "rowspan", "src", "start", "title", "width")
COLOURS = {  # web/editor.js gives the same classes
    "k": Token.Keyword,
    "s": Token.String,
    "mi": Token.Number,
    "c": Token.Comment,
}
Images = Mapping[str, str]  # a notebook's forms of one image, by media type


def title(markdown: str) -> str:
    """The words of its first main heading, if it has one."""
    tokens = MARKDOWN.parse(markdown)
    words = next((tokens[n + 1].children for n, at in enumerate(tokens) if at.tag == "h1"), None)
    return "".join(word.content for word in words or () if word.type != "image").strip()


def text(markdown: str, link: Callable[[str], str], image: Callable[[str], str]) -> str:
    """`link` and `image` give the address on the site for one in the notebook."""
    cleaner = _Cleaner(link, image)
    cleaner.feed(MARKDOWN.render(markdown))
    cleaner.close()
    html = re.sub(r"<h([1-6])>(.*?)</h\1>", _anchored, "".join(cleaner.parts))
    return re.sub(r"(?s)<table>(.*?)</table>", _stacking, html)


def _stacking(table: re.Match[str]) -> str:
    """On a phone, a row of several columns becomes a short list. So each cell needs its heading."""
    heads = [re.sub("<.*?>", "", head) for head in re.findall("<th>(.*?)</th>", table[1])]
    if len(heads) < 3 or "<thead>" not in table[1]:
        return table[0]
    names = cycle(heads)
    rows = re.sub("<td>", lambda _: f'<td data-head="{next(names)}">', table[1])
    return f'<table class="stacks">{rows}</table>'


def _anchored(heading: re.Match[str]) -> str:
    """It gets the id that Jupyter gives it, so that links to it still work."""
    name = re.sub("<.*?>", "", heading[2]).replace(" ", "-")
    return f'<h{heading[1]} id="{name}">{heading[2]}</h{heading[1]}>'


class _Cleaner(HTMLParser):
    """It also closes what a cell leaves open, so that one cell cannot swallow the next."""

    def __init__(self, link: Callable[[str], str], image: Callable[[str], str]) -> None:
        super().__init__()
        self._addresses = {"href": link, "src": image}
        self._open: list[str] = []
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if not TAGS.fullmatch(tag):
            self.handle_data(self.get_starttag_text() or "")
            return
        kept = {"alt": ""} if tag == "img" else {}
        for name, value in attrs:
            if value and name in ATTRIBUTES:
                kept[name] = self._addresses.get(name, str)(value)
        written = "".join(f' {name}="{escape(value)}"' for name, value in kept.items())
        self.parts.append(f"<{tag}{written}>")
        if tag not in ("br", "hr", "img"):
            self._open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        if not TAGS.fullmatch(tag):
            self.handle_data(f"</{tag}>")
        elif tag in self._open:
            while (inner := self._open.pop()) != tag:
                self.parts.append(f"</{inner}>")
            self.parts.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        self.parts.append(escape(data))

    def close(self) -> None:
        super().close()
        self.parts += [f"</{tag}>" for tag in reversed(self._open)]


def embedded(forms: Images) -> str:
    """An address that holds the image itself. It is empty if no form is an image."""
    kind = next((kind for kind in forms if kind.startswith("image/")), None)
    if not kind:
        return ""
    data = forms[kind]
    return f"data:{kind};base64,{_base64(data.encode()) if '<' in data else ''.join(data.split())}"


def image_address(notebook: Path, attachments: Mapping[str, Images], address: str) -> str:
    """An attachment, or a file beside the notebook, goes into the page."""
    if urlsplit(address).scheme in ("http", "https", "data"):
        return address
    name = unquote(address)
    if attached := embedded(attachments.get(name.removeprefix("attachment:"), {})):
        return attached
    file, kind = notebook.parent / name, mimetypes.guess_type(name)[0] or ""
    if not (kind.startswith("image/") and file.is_file()):
        raise AirtimeError(f"{notebook} shows the image {name}, and there is no such image.")
    return embedded({kind: _base64(file.read_bytes())})


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def highlighted(source: str) -> str:
    """Its text is exactly `source`. Each line is an element."""
    lines = [""]
    for _, token, value in PythonLexer().get_tokens_unprocessed(source):
        colour = next(
            (name for name, kind in COLOURS.items() if is_token_subtype(token, kind)), None
        )
        for number, part in enumerate(map(escape, value.split("\n"))):
            if number:
                lines[-1] += "\n"
                lines.append("")
            lines[-1] += f'<span class="{colour}">{part}</span>' if colour and part else part
    return "".join(f'<span class="line">{line}</span>' for line in lines)
