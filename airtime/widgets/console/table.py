"""A table of a tab: as HTML, and as text for a still."""

from collections.abc import Sequence
from typing import NamedTuple

from airtime.common import markup


class Table(NamedTuple):
    head: Sequence[str]
    rows: Sequence[Sequence[str]]

    def html(self) -> str:
        return markup.table(self.head, self.rows)

    def text(self) -> str:
        return "".join(
            " · ".join(map(": ".join, zip(self.head, row, strict=True))) + "\n" for row in self.rows
        )
