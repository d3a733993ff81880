"""One thing that is wrong with a DAG file, or worth knowing about it."""

import re
from typing import Literal, NamedTuple

from airtime.common.words import printable

# With an error or a warning, some work fails, is lost, is repeated or changes, or was not checked.
Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Finding(NamedTuple):
    code: str
    severity: Severity
    line: int | None  # None if it is about the whole file
    text: str
    dag_id: str | None = None  # None if it is not about one DAG
    file: str = ""  # the one that has that line: a DAG file, or a module or template that it uses
    fix: str = ""
    affects: tuple[str, ...] = ()  # every DAG that has it, by its id, or else every DAG file

    @property
    def sentence(self) -> str:
        said = f"{self.text} Fix: {self.fix}" if self.fix else self.text
        return f"line {self.line}: {said}" if self.line else said

    def __str__(self) -> str:
        return printable(f"{self.severity} [{self.code}] {self.sentence}")


def place_at(line: int, file: str | None = None) -> str:
    return f"line {line} of {file}" if file else f"line {line}"


def split_place(place: str) -> tuple[int | None, str]:
    """The line and the file of "line 3 of common.py". The DAG file itself has no name here."""
    found = re.fullmatch(r"line (\d+)(?: of (.+))?", place)
    return (int(found[1]), found[2] or "") if found else (None, "")
