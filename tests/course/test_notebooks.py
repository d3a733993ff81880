"""Every lesson runs from top to bottom, reads as the course means it to, and shows what it says.

A code cell's `shows` metadata lists the dates and counts that the prose takes from its output.
"""

import re
from itertools import pairwise

import nbformat
import pytest
from cells import code_cells, is_about_jupyter, is_file, is_question, lines, names, teaching_below
from lessons import run_cells
from refresh import NOTEBOOKS, execute

from airtime.course.lessons import LESSONS
from airtime.exercises.workspace import workspace

each_lesson = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def read(path):
    return nbformat.read(path, 4)


def text_of(cell):
    if cell.cell_type == "markdown":
        return " ".join(cell.source.split())
    parts = (it.get("text") or it.get("data", {}).get("text/plain", "") for it in cell.outputs)
    return " ".join(" ".join(parts).split())


def test_the_lessons_are_the_notebooks():
    assert tuple(path.stem for path in NOTEBOOKS) == LESSONS


@pytest.mark.slow
@each_lesson
def test_a_kernel_gives_every_output_that_is_stored(path, tmp_path):
    stored, fresh = read(path), execute(read(path), tmp_path)
    assert list(map(text_of, stored.cells)) == list(map(text_of, fresh.cells)), "Run refresh.py."
    outputs = [output for cell in code_cells(fresh) for output in cell.outputs]
    assert [output for output in outputs if output.get("name") == "stderr"] == []


@each_lesson
def test_the_outputs_show_what_the_prose_takes_from_them(path):
    claims = [(it, cell) for cell in read(path).cells for it in cell.metadata.get("shows", ())]
    assert claims
    assert [it for it, cell in claims if " ".join(it.split()) not in text_of(cell)] == []


@each_lesson
def test_each_cell_needs_only_the_files_above_it_and_can_be_run_twice(path):
    cells, files = code_cells(read(path)), set()
    for cell in cells:
        bound, needed = names(cell)
        assert needed <= files, cell.source
        assert not bound & files, "A name stands for one file, whatever the order of the cells."
        files |= bound if is_file(cell) else set()
    sources = [cell.source for cell in cells]
    values = list(map(repr, run_cells(*sources, *reversed(sources))))
    assert values[: len(cells)] == values[len(cells) :][::-1]


@each_lesson
def test_it_is_stored_with_stills_and_no_cell_looks_as_if_it_had_run(path):
    notebook = read(path)
    assert "widgets" not in notebook.metadata
    drawn = r"%%repair|\.(explore\w*|console|ask|timeline|grid|graph|gantt|across|slots)\("
    for cell in code_cells(notebook):
        assert not any(part.get("execution_count") for part in (cell, *cell.outputs))
        kinds = {kind for output in cell.outputs for kind in output.get("data", ())}
        assert kinds <= {"text/plain", "text/html", "image/png"}
        assert "image/png" in kinds or not re.search(drawn, cell.source)


@each_lesson
def test_it_has_its_exercises_and_its_links_work(path):
    cells, catalogue = read(path).cells, workspace().catalogue
    text = "\n".join(cell.source for cell in cells)
    asked = re.findall(r'airtime\.ask\("(\w+)"\)', text)
    assert len(asked) >= 3
    assert sorted(asked) == sorted(it.name for it in catalogue.questions_of(path.stem))
    repairs = [cell.source for cell in cells if cell.source.startswith("%%repair")]
    assert repairs
    assert repairs == [
        f"%%repair {it.name}\n{it.starter.text.strip()}"
        for it in catalogue.challenges_of(path.stem)
    ]
    assert all((path.parent / link).exists() for link in re.findall(r"\]\((\S+\.ipynb)\)", text))


def test_the_course_has_two_lines_of_airflow_for_each_line_of_the_kit():
    kit, airflow = map(sum, zip(*(lines(read(path)) for path in NOTEBOOKS), strict=True))
    assert 2 * kit <= airflow


@each_lesson
def test_a_cell_of_the_kit_is_one_line_unless_it_shows_steps(path):
    first, *rest = (cell.source for cell in code_cells(read(path)) if not is_file(cell))
    assert first.startswith("import airtime")
    for source in rest:
        assert not re.search(r"(?m)^\s*(import|from|def|for) |\.replace\(|print\(", source)
        assert "\n" not in source or re.search(r"(?m)^sim\.", source), source


def test_jupyter_is_explained_once_and_little_is_folded():
    cells = [(path.stem, cell) for path in NOTEBOOKS for cell in read(path).cells]
    assert {lesson for lesson, cell in cells if is_about_jupyter(cell)} == {LESSONS[0]}
    prose = " ".join(cell.source for _, cell in cells if not is_about_jupyter(cell))
    assert re.findall(r"(?i)kernel|shift\+enter|jupyter|binder", prose) == []
    assert prose.count("<details") <= 20


@each_lesson
def test_the_teaching_below_a_question_does_not_give_its_answer(path):
    """An answer of a word or a number is too short to look for."""
    cells = read(path).cells
    for above, cell in pairwise(cells):
        if is_question(cell):
            assert re.search(r"(?m)^## .*\?$", above.source), "Its heading must ask."
            question = workspace().catalogue.question_named(cell.source.split('"')[1])
            below = " ".join(map(text_of, teaching_below(cells, cell))).casefold()
            answers = {question.serve(seed).right for seed in ("", "a", "b")}
            assert [it for it in answers if " " in it and it.casefold() in below] == []
