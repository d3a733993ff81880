"""The cells that hold an Airflow file: `%%dag`, `%%edit` and `%%repair`."""

import keyword
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from airtime.common import markup
from airtime.common.errors import AirtimeError
from airtime.loading import edits
from airtime.loading.source import DagFile, as_file

Names = dict[str, Any]  # what the notebook has bound


def dag(names: Names, line: str, cell: str) -> None:
    """%%dag NAME [FILE] binds NAME to the cell's text, as NAME.py or as FILE."""
    name, _, file = line.partition(" ")
    _check_name(name, "%%dag sales")
    names[name] = as_file(cell, file.strip() or f"{name}.py")


def edit(names: Names, line: str, cell: str) -> "Diff":
    """%%edit NEW OLD binds NEW to the file OLD, with each "- old text" replaced by "+ new text"."""
    new, _, old = (part.strip() for part in line.partition(" "))
    _check_name(new, "%%edit faster sales")
    if new == old:
        raise AirtimeError(f"Give the edited file a new name, so that {old} stays as it is.")
    before = names.get(old)
    if not isinstance(before, DagFile):
        raise AirtimeError(
            f"There is no file {old!r} to edit. Write %%edit NEW OLD, after the cell %%dag OLD."
        )
    after = before
    for change in re.split(r"\n\s*\n", cell.strip("\n")):
        after = _changed(after, change)
    names[new] = after
    return Diff(edits.diff(before, after))


def repair(names: Names, line: str, cell: str) -> object:
    """%%repair NAME judges the cell's text, and shows the brief, the verdict and the hints."""
    from airtime.widgets.challenge import repair_cell

    return repair_cell(line, cell)


@dataclass(frozen=True, repr=False)
class Diff:
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return markup.STYLE + markup.plain(markup.diff(self.text))


def _check_name(name: str, example: str) -> None:
    if not name.isidentifier() or keyword.iskeyword(name) or name == "airtime":
        raise AirtimeError(
            f"Give the cell a Python name of its own, as in {example}, not {name!r}."
        )


def _changed(file: DagFile, change: str) -> DagFile:
    lines = change.rstrip().split("\n")
    if odd := [line for line in lines if not re.match(r"[-+]( |$)", line)]:
        raise AirtimeError(f'Begin each line of an edit with "- " or "+ ". This is not: {odd[0]!r}')
    old, new = ("\n".join(line[2:] for line in lines if line[0] == sign) for sign in "-+")
    if not old or file.text.count(old) > 1:
        raise AirtimeError(
            f'After "- ", give text that {file.name} has only once, so that it marks one place.'
        )
    return file.replace(old, new)


def register() -> None:
    """Only where IPython is already running."""
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        for magic in (dag, edit, repair):
            _register(shell, magic)


def _register(shell: Any, magic: Callable[[Names, str, str], object]) -> None:
    def run(line: str, cell: str) -> object:
        return magic(shell.user_ns, line.partition("#")[0].strip(), cell)

    def misplaced(_: str) -> None:
        raise AirtimeError(f"%%{name} must be the first line of its cell. Move what is above it.")

    name, run.__doc__ = magic.__name__, magic.__doc__
    shell.register_magic_function(run, "cell", name)
    shell.register_magic_function(misplaced, "line", f"%{name}")  # as IPython reads it lower down
