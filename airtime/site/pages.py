"""The notebooks of the site: the lessons, the page to paste a DAG into, and a teacher's own."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

import nbformat

from airtime.common.errors import AirtimeError
from airtime.exercises.catalogue import Lesson

Notebook = dict[str, Any]
Cell = dict[str, Any]
FORM = re.compile(r"%%repair|(import airtime\s+(\w+ = )?)?airtime\.(ask|challenge|progress)\(")
SHOWS_NOTHING = re.compile(r"%%dag|import airtime.*$")
PASTE = "your_dag"
PASTE_TEXT = """\
# What will my DAG do?

Paste a DAG file, and see when it runs, what may go wrong, and what Airflow 3 changes.

**The file never leaves this browser**, and is forgotten when you close the page. What it imports \
need not be installed, and no task really runs."""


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
        file = f"%%repair {repair.name}\n{repair.starter.text.strip()}"
        cells += [_text(f"## Repair {number}"), _code(file)]
    return _notebook(*cells, _text("## Your answers"), _code("airtime.progress()"))


def for_the_site(notebook: Notebook) -> Notebook:
    """Its notes on how to work Jupyter are left out, since the site has buttons."""
    cells, is_opening, has_shown = [], True, False
    for cell in notebook["cells"]:
        is_opening = is_opening and not (has_shown and cell["source"].startswith("## "))
        if cell["cell_type"] == "code":
            cells.append(_fitted_code(cell, is_opening))
            has_shown = has_shown or not SHOWS_NOTHING.match(cell["source"])
        elif "jupyter" not in cell["metadata"].get("tags", ()):
            cells.append(_fitted_text(cell))
    sources = json.dumps([cell["source"] for cell in cells])
    metadata = {
        "kernelspec": {"name": "python", "display_name": "Python", "language": "python"},
        "language_info": {"name": "python"},
        "airtime_edition": hashlib.sha256(sources.encode()).hexdigest(),
    }
    return notebook | {"cells": cells, "metadata": metadata}


def _fitted_code(cell: Cell, is_opening: bool) -> Cell:
    """Each question, repair and progress form runs unasked. So does the opening, which is all
    up to the end of the first section that shows something."""
    is_form = bool(FORM.match(cell["source"]))
    unasked = is_form or (is_opening and ".check(" not in cell["source"])
    added = {"deletable": False, "trusted": True, "airtime_runs_unasked": unasked}
    return cell | {"metadata": cell["metadata"] | added}


def _fitted_text(cell: Cell) -> Cell:
    """A double click cannot turn it into Markdown. static/taming.js follows its links."""
    text = re.sub(r"\]\(([\w%.-]+\.ipynb)\)", r"](#page=\1)", cell["source"])
    added = {"deletable": False, "editable": False}
    return cell | {"metadata": cell["metadata"] | added, "source": text}


def _text(source: str) -> Cell:
    return {"cell_type": "markdown", "source": source, "metadata": {}}


def _code(source: str) -> Cell:
    return _text(source) | {"cell_type": "code", "outputs": [], "execution_count": None}


def _notebook(*cells: Cell) -> Notebook:
    return {"cells": list(cells), "nbformat": 4, "nbformat_minor": 4}
