"""Which pages the site has: the lessons, the tools, and a teacher's own."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

import nbformat

from airtime.common.errors import AirtimeError
from airtime.course.lessons import LESSONS
from airtime.exercises.catalogue import Lesson
from airtime.exercises.including import include
from airtime.launcher import NOTEBOOKS
from airtime.site import prose

Cell = dict[str, Any]  # as in a notebook
FRONT = "index"
TOOLS = {  # the title, the text and the one cell of each
    "practice": (
        "Practice",
        "New questions from the lessons that you have begun, most often on what you got wrong.",
        "airtime.practice()",
    ),
    "incidents": (
        "Incidents",
        "A pipeline is stuck, and somebody has complained. Find the cause, and then fix it. "
        "The causes come from lessons 10 to 13.",
        "airtime.incident()",
    ),
    "explorer": (
        "The explorer",
        "The controls write a DAG file, and the picture shows its runs on both versions of "
        "Airflow. [Lesson 00](00_start.ipynb) explains the controls one at a time.",
        "airtime.explore()",
    ),
    "your_dag": (
        "What will my DAG do?",
        "Paste a DAG file, and see when it runs, what may go wrong, and what Airflow 3 changes."
        "\n\n**The file is read in this browser, and is sent nowhere.** What it imports need not "
        "be installed, and no task really runs.",
        "airtime.paste()",
    ),
}
RECORDED = ("practice", "incidents")  # the tools that keep answers


@dataclass(frozen=True)
class Page:
    name: str
    title: str  # no two pages have the same
    kind: Literal["lesson", "tool", "teacher"]
    cells: Sequence[Cell]
    file: Path | None = None  # that it was made from

    @property
    def address(self) -> str:
        return quote(f"{self.name}.html")

    @property
    def number(self) -> str:
        return self.name[:2] if self.kind == "lesson" else ""


def site(included: Sequence[Path] = ()) -> list[Page]:
    """A file of exercises gets a page, unless a notebook has its name."""
    pages = [_read(NOTEBOOKS / f"{name}.ipynb", "lesson") for name in LESSONS]
    for name, (title, text, code) in TOOLS.items():
        cells = [_text(f"# {title}\n\n{text}"), _code("setup", "import airtime"), _code(name, code)]
        pages.append(Page(name, title, "tool", cells + _answers() * (name in RECORDED)))
    written = {file.stem for file in included if file.suffix == ".ipynb"}
    for file in included:
        if file.suffix == ".ipynb":
            pages.append(_with_free_name(_read(file, "teacher"), pages))
        elif file.suffix == ".py":
            added = include(file)
            if (added.questions or added.challenges) and file.stem not in written:
                pages.append(_with_free_name(_exercises(file, added), pages))
        else:
            raise AirtimeError(f"--include takes a .py file or a notebook, and {file} is neither.")
    titles = Counter(page.title for page in pages)
    return [
        replace(page, title=f"{page.title} ({page.name})")
        if page.kind == "teacher" and titles[page.title] > 1
        else page
        for page in pages
    ]


def _with_free_name(page: Page, others: Sequence[Page]) -> Page:
    """Some file systems take "Index" and "index" for one name."""
    taken = {FRONT, "404", *(other.name.casefold() for other in others)}
    names = chain([page.name], (f"{page.name}-{number}" for number in count(2)))
    return replace(page, name=next(name for name in names if name.casefold() not in taken))


def _read(file: Path, kind: Literal["lesson", "teacher"]) -> Page:
    """Its notes on how to work Jupyter are left out."""
    try:
        notebook = nbformat.reads(file.read_text(encoding="utf-8-sig"), as_version=4)
        nbformat.validate(notebook)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise AirtimeError(f"{file} is not a notebook, or is damaged.") from None
    cells = [
        cell
        for cell in notebook["cells"]
        if cell["source"].strip() and "jupyter" not in cell["metadata"].get("tags", ())
    ]
    titles = (prose.title(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    title = next(filter(None, titles), "")
    if not title:
        cells.insert(0, _text("# " + re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", file.stem)))
    return Page(file.stem, title or file.stem, kind, cells, file)


def _exercises(file: Path, lesson: Lesson) -> Page:
    """Every exercise of a teacher's file, laid out as the lessons have theirs."""
    title = "Exercises from your teacher"
    cells = [_text(f"# {title}"), _code("setup", "import airtime")]
    for number, question in enumerate(lesson.questions, 1):
        ask = _code(f"ask-{question.name}", f"airtime.ask({question.name!r})")
        cells += [_text(f"## Question {number}"), ask]
    for number, repair in enumerate(lesson.challenges, 1):
        text = f"%%repair {repair.name}\n{repair.starter.text.strip()}"
        cells += [_text(f"## Repair {number}"), _code(repair.name, text)]
    return Page(file.stem, title, "teacher", cells + _answers(), file)


def _answers() -> list[Cell]:
    return [_text("## Your answers"), _code("progress", "airtime.progress()")]


def _text(source: str) -> Cell:
    return {"cell_type": "markdown", "source": source}


def _code(key: str, source: str) -> Cell:
    return {"cell_type": "code", "id": key, "source": source}
