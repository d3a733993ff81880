"""Colours and progress for the `airtime` command. A browser has no rich, so only this uses it."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track
from rich.text import Text

from airtime.analysis.document import Document

T = TypeVar("T")
STYLES = {
    "strong": "bold",
    "muted": "dim",
    "good": "green",
    "bad": "red",
    "error": "bold red",
    "warning": "bold yellow",
    "note": "bold cyan",
}
LONG = 10  # items, from which progress is shown


def show(document: Document) -> None:
    """In colour only on a terminal. Wrapping is left to the terminal too."""
    console = Console(soft_wrap=True, force_jupyter=False)
    with console.capture() as captured:  # so that a closed pipe is handled as in every command
        for line in document.lines():
            console.print(Text.assemble(*((text, STYLES.get(style, "")) for text, style in line)))
    sys.stdout.write(captured.get())


def progress(items: Sequence[T], doing: str) -> Iterable[T]:
    if len(items) < LONG or not sys.stderr.isatty():
        return items
    # Without auto_refresh there is no thread, which would draw while a DAG file is being read.
    return track(items, doing, auto_refresh=False, console=Console(stderr=True), transient=True)
