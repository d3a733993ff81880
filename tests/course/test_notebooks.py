"""Every lesson runs from top to bottom, and shows what its prose says that it does.

A code cell's `shows` metadata lists the dates and counts that the prose takes from its output.
"""

import re
from itertools import pairwise

import nbformat
import pytest
from cells import FOLDED, below_questions, is_about_jupyter, is_question, is_widget, names
from refresh import NOTEBOOKS, execute

from airtime import course  # noqa: F401
from airtime.course.lessons import LESSONS
from airtime.exercises.workspace import workspace

each_lesson = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def text_of(cell):
    parts = (
        it.get("text") or it.get("data", {}).get("text/plain", "") for it in cell.get("outputs", ())
    )
    return " ".join(" ".join(parts).split())


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_the_lessons_are_the_notebooks():
    assert tuple(path.stem for path in NOTEBOOKS) == LESSONS


@each_lesson
def test_it_runs_and_shows_what_is_stored(path, tmp_path):
    stored, fresh = nbformat.read(path, 4), execute(nbformat.read(path, 4), tmp_path)
    withheld = {cell.id for cell in below_questions(stored.cells)}
    for old, new in zip(code_cells(stored), code_cells(fresh), strict=True):
        assert [
            it for it in new.metadata.get("shows", ()) if " ".join(it.split()) not in text_of(new)
        ] == []
        assert not [it for it in new.outputs if it.get("name") == "stderr"]
        has_picture = any("image/png" in output.get("data", ()) for output in new.outputs)
        if has_picture and old.id not in withheld:
            assert text_of(old) == text_of(new), "Run python tests/refresh.py."
        if ".check(" in new.source:
            assert text_of(new).startswith("Not attempted")


@each_lesson
def test_it_is_stored_with_stills_and_no_cell_looks_as_if_it_had_run(path):
    notebook = nbformat.read(path, 4)
    assert "widgets" not in notebook.metadata
    withheld = {cell.id for cell in below_questions(notebook.cells)}
    for cell in code_cells(notebook):
        assert not any(part.get("execution_count") for part in (cell, *cell.outputs))
        kinds = {kind for output in cell.outputs for kind in output.get("data", ())}
        assert kinds <= {"text/plain", "text/html", "image/png"}
        if re.search(
            r"\.(explore\w*|console|ask|challenge|timeline|grid|graph|gantt|across|slots)\(",
            cell.source,
        ):
            assert "image/png" in kinds or cell.id in withheld


@each_lesson
def test_it_has_its_exercises_and_its_links_work(path):
    text = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
    asked = re.findall(r'airtime\.ask\("(\w+)"\)', text)
    assert len(asked) >= 3
    assert sorted(asked) == sorted(
        it.name for it in workspace().catalogue.questions.values() if it.lesson == path.stem
    )
    repairs = [it for it in workspace().catalogue.challenges.values() if it.lesson == path.stem]
    assert repairs
    assert all(
        f'challenge("{it.name}")' in text and it.starter.text.strip() in text for it in repairs
    )
    assert all((path.parent / link).exists() for link in re.findall(r"\]\((\S+\.ipynb)\)", text))


@each_lesson
def test_no_answer_is_on_the_screen_with_its_question(path):
    cells = nbformat.read(path, 4).cells
    for above, cell, below in zip(cells, cells[1:], cells[2:], strict=False):
        if is_question(cell):
            assert re.match(r"## .*\?$", above.source, re.MULTILINE), "Its heading must ask."
            assert FOLDED.fullmatch(below.source), "Its explanation must follow, folded."
    for cell in below_questions(cells):
        if cell.cell_type == "code":
            assert cell.outputs == [], cell.source
        elif not is_about_jupyter(cell):
            assert FOLDED.fullmatch(cell.source)
            assert not re.search(r"^#", cell.source, re.MULTILINE), "The contents would show it."


@each_lesson
def test_a_still_can_be_run_first_or_says_what_to_run_before_it(path):
    cells = nbformat.read(path, 4).cells
    notes = [cell.source for cell in cells[:4] if is_about_jupyter(cell)]
    assert any("Shift+Enter" in note and "restarted the kernel" in note for note in notes)
    for above, cell in pairwise(cells):
        if cell.source.startswith("import airtime"):
            assert not names(cell)[1], "The website runs such a cell without those above it."
        if is_widget(cell) and names(cell)[1]:
            assert "Run All Above Selected Cell" in above.source, cell.source


CLICK_AND_PASTE = """
import html, re

def parts(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from parts(child)

def click(console, label):
    next(part for part in parts(console) if getattr(part, "description", "") == label).click()

assert consoles
for console in consoles:
    before = console.sim.now
    click(console, "+1 day")
    after = console.sim.now
    line = re.search(r"[\\w.]+run_until\\(.*?\\)", html.unescape(console.message.value))[0]
    click(console, "Undo")
    assert console.sim.now == before < after
    exec(line)
    assert console.sim.now == after, line
"""


@pytest.mark.parametrize(
    "path",
    [path for path in NOTEBOOKS if "airtime.console(" in path.read_text(encoding="utf-8")],
    ids=lambda path: path.stem,
)
def test_the_line_that_a_click_shows_changes_that_consoles_simulation(path, tmp_path):
    notebook = nbformat.read(path, 4)
    cells = code_cells(notebook)
    for cell in cells:
        if "airtime.console(" in cell.source:
            (name,) = re.findall(r"airtime\.console\((\w+)[,)]", cell.source)
            assert [other for other in cells if name in names(other)[0]] == [cell]
            cell.source = cell.source.replace("airtime.console(", "opened = airtime.console(")
            cell.source += "\nconsoles.append(opened)"
    first, last = map(nbformat.v4.new_code_cell, ["consoles = []", CLICK_AND_PASTE])
    notebook.cells = [first, *cells, last]
    execute(notebook, tmp_path)
