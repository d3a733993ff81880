"""An answer as a list of blocks, and the same answer as text, as HTML and as JSON.

Whatever is printed passes through here, so this is where supplied values are hidden.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from airtime.common import markup, words
from airtime.common.secrets import Secrets

Line = list[tuple[str, str]]  # its pieces, each with the name of a style, or with ""


class Heading(NamedTuple):
    text: str

    def lines(self) -> list[Line]:
        return [[], [(self.text, "strong")]]

    def html(self) -> str:
        return markup.tag("h4", self.text)


class Summary(Heading):
    """It comes last in a terminal, which ends at the bottom, and first on a page."""


class Text(NamedTuple):
    text: str
    tone: str = ""  # "good", "bad" or "muted"

    def lines(self) -> list[Line]:
        return [[("  ", ""), (self.text, self.tone)]]

    def html(self) -> str:
        return markup.para(self.text, self.tone)


class Items(NamedTuple):
    items: Sequence[str]

    def lines(self) -> list[Line]:
        return [[(f"  - {item}", "")] for item in self.items]

    def html(self) -> str:
        return f"<ul>{''.join(markup.tag('li', item) for item in self.items)}</ul>"


class Table(NamedTuple):
    rows: Sequence[Sequence[str]]  # the first names the columns

    def lines(self) -> list[Line]:
        widths = [max(map(len, column)) + 2 for column in zip(*self.rows, strict=True)]
        return [
            [("  " + "".join(map(str.ljust, row, widths)).rstrip(), "" if number else "muted")]
            for number, row in enumerate(self.rows)
        ]

    def html(self) -> str:
        return markup.table(self.rows[0], self.rows[1:])


class Diff(NamedTuple):
    text: str

    def lines(self) -> list[Line]:
        styles = {"+": "good", "-": "bad"}
        return [[(f"    {line}", styles.get(line[:1], ""))] for line in self.text.splitlines()]

    def html(self) -> str:
        return markup.diff(self.text)


class Diagnostic(NamedTuple):
    """A finding, with the line of the file that it is about."""

    text: str
    severity: str
    code: str
    file: str  # empty if it is about them all
    line: int | None
    source: str
    fix: str

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file or "all files"

    def lines(self) -> list[Line]:
        first = [(f"{self.place}: ", "strong"), (self.code, self.severity)]
        first.append((f" [{self.severity}] {self.text}", ""))
        source = [[("    | ", "muted"), (self.source, "")]] if self.source else []
        fix = [[("    Fix: ", "good"), (self.fix, "")]] if self.fix else []
        return [[], first, *source, *fix]

    def html(self) -> str:
        label = markup.tag("b", f"{self.severity} [{self.code}]")
        return (
            f'<div class="finding {self.severity}"><p>{label} {markup.escape(self.place)}</p>'
            f"{markup.para(self.text)}{self.source and markup.code(self.source)}"
            f"{markup.para(self.fix and f'Fix: {self.fix}')}</div>"
        )


Block = Heading | Text | Items | Table | Diff | Diagnostic


class Document(ABC):
    secrets: Secrets

    @abstractmethod
    def blocks(self) -> Iterable[Block]:
        """What a person reads. A block whose first field is empty is left out."""

    @abstractmethod
    def facts(self) -> dict[str, Any]:
        """What a program reads."""

    def data(self) -> dict[str, Any]:
        """The answer as JSON."""
        return dict(self.secrets.hide_in(self.facts()))

    def lines(self) -> Iterator[Line]:
        """No line is wrapped or cut short. Users' text never starts a line of its own."""
        lines = [line for block in self._shown() for line in block.lines()]
        for line in lines if lines[0] else lines[1:]:
            yield [(words.printable(text).replace("\n", "\n    | "), style) for text, style in line]

    def _shown(self) -> Iterator[Block]:
        for block in self.blocks():
            if block[0]:
                yield type(block)(*self.secrets.hide_in(list(block)))

    def __repr__(self) -> str:
        return "\n".join("".join(text for text, _ in line) for line in self.lines())

    def _repr_html_(self) -> str:
        blocks = sorted(self._shown(), key=lambda block: not isinstance(block, Summary))
        return markup.STYLE + markup.plain("".join(block.html() for block in blocks))
