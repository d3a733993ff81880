"""Rows that show themselves as a table. They need no pandas, which a browser must download."""

from collections import namedtuple
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from airtime.common import markup, words

SHOWN = 60  # rows of a long table


class Rows(Sequence[Any]):
    """Each row is a named tuple, as in `rows[-1].run_id`. A slice is a table too."""

    def __init__(self, columns: Sequence[str], records: Iterable[Sequence[Any]]) -> None:
        self.columns = list(columns)
        row = namedtuple("Row", self.columns, rename=True)  # type: ignore[misc]
        self._rows: list[Sequence[Any]] = [row(*record) for record in records]

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rows) and (self.columns, self._rows) == (
            other.columns,
            other._rows,
        )

    def __iter__(self) -> Iterator[Any]:
        return iter(self._rows)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return Rows(self.columns, self._rows[index])
        return self._rows[index]

    def __repr__(self) -> str:
        lines = [self.columns, *self._cells()]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        text = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        return words.printable("\n".join([*text, self._rest()]).rstrip())

    def _repr_html_(self) -> str:
        table = f'<div class="wide">{markup.table(self.columns, self._cells())}</div>'
        return markup.STYLE + markup.plain(table + markup.para(self._rest(), "muted"))

    def _cells(self) -> list[list[str]]:
        return [[_text(value) for value in row] for row in self._rows[:SHOWN]]

    def _rest(self) -> str:
        hidden = len(self) - SHOWN
        return f"and {words.count(hidden, 'more row')}" if hidden > 0 else ""


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value.date()} {words.clock(value)} {value.tzname()}"
    return words.printable(value)
