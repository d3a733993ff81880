"""The notebooks of the site: the lessons, the page to paste a DAG into, and a teacher's own."""

import hashlib
import json
import re
from itertools import zip_longest
from pathlib import Path
from typing import Any

import nbformat

from airtime.common.errors import AirtimeError
from airtime.exercises.catalogue import Lesson

Notebook = dict[str, Any]
PASTE = "your_dag"
PASTE_TEXT = """\
# What will my DAG do?

Paste a DAG file, and see when it runs, what may go wrong, and what Airflow 3 changes.

**The file never leaves this browser**, and is forgotten when you close the page. What it imports \
need not be installed, and no task really runs."""

HOW_TO_REPAIR = (
    "*Run the first cell for the brief. Edit the file in the second, and run the third to check.*"
)


def read(path: Path) -> Notebook:
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        nbformat.validate(notebook)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise AirtimeError(f"{path} is not a notebook, or is damaged.") from None
    return dict(notebook)


def title(notebook: Notebook) -> str | None:
    texts = (cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "markdown")
    lines = (line for text in texts for line in text.splitlines())
    return next((line[2:] for line in lines if line.startswith("# ")), None)


def paste_page() -> Notebook:
    box = _code("import airtime\n\nairtime.paste()")
    box["metadata"]["jupyter"] = {"source_hidden": True}
    return _notebook(_text(PASTE_TEXT), box)


def exercises_page(lesson: Lesson) -> Notebook:
    """Every exercise of a teacher's file, laid out as the lessons have theirs."""
    cells = [_text("# Exercises from your teacher"), _code("import airtime")]
    for number, question in enumerate(lesson.questions, 1):
        cells += [_text(f"## Question {number}"), _code(f'airtime.ask("{question.name}")')]
    for number, repair in enumerate(lesson.challenges, 1):
        cells += [
            _text(f"## Repair {number}\n\n{HOW_TO_REPAIR}"),
            _code(f'task = airtime.challenge("{repair.name}")\ntask'),
            _code(f"%%dag mine\n{repair.starter.text.strip()}"),
            _code("task.check(mine)"),
        ]
    return _notebook(*cells, _text("## Your answers"), _code("airtime.progress()"))


def for_the_site(notebook: Notebook) -> Notebook:
    """Its notes on how to work Jupyter are left out, since the site has buttons."""
    cells = []
    for cell, below in zip_longest(notebook["cells"], notebook["cells"][1:], fillvalue=_text("")):
        if "jupyter" not in cell["metadata"].get("tags", ()):
            cells.append(_fitted(cell))
        elif "airtime.challenge(" in below["source"]:
            cells.append(_fitted(cell | {"source": HOW_TO_REPAIR}))
    sources = json.dumps([cell["source"] for cell in cells])
    metadata = {
        "kernelspec": {"name": "python", "display_name": "Python", "language": "python"},
        "language_info": {"name": "python"},
        "airtime_edition": hashlib.sha256(sources.encode()).hexdigest(),
    }
    return notebook | {"cells": cells, "metadata": metadata}


def _fitted(cell: dict[str, Any]) -> dict[str, Any]:
    """A slip cannot delete a cell, nor a double click turn text into Markdown."""
    metadata = cell["metadata"] | {"deletable": False}
    if cell["cell_type"] == "code":
        return cell | {"metadata": metadata | {"trusted": True}}
    text = re.sub(
        r"\]\(([\w%.-]+\.ipynb)\)", r"](#page=\1)", cell["source"]
    )  # see static/lesson.js
    return cell | {"metadata": metadata | {"editable": False}, "source": text}


def _text(source: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "source": source, "metadata": {}}


def _code(source: str) -> dict[str, Any]:
    return _text(source) | {"cell_type": "code", "outputs": [], "execution_count": None}


def _notebook(*cells: dict[str, Any]) -> Notebook:
    return {"cells": list(cells), "nbformat": 4, "nbformat_minor": 4}
