"""What goes into a site, and what a build refuses. These need no browser."""

import json
import re
import shutil

import nbformat
import pytest
from helpers import MARKUP

from airtime import cli
from airtime.course.lessons import LESSONS
from airtime.site import build, front, packages, pages


def refusal(capsys, *arguments):
    assert cli.main(["site", *map(str, arguments)]) == 2
    return capsys.readouterr().err


def test_a_folder_of_other_files_is_left_alone(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine", encoding="utf-8")
    assert "is not a site that airtime built" in refusal(capsys, tmp_path)
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("notes.txt", "", "is neither"),
        ("ours.py", "import airtime\n1 / 0", "ours.py, line 2. ZeroDivisionError"),
        ("ours.py", "def (", "SyntaxError"),
        ("json.py", "", "could not import json.py by that name"),
        ("my-exercises.py", "", "could not import my-exercises.py by that name"),
        ("ours.ipynb", "{}", "is not a notebook"),
        ("ours.ipynb", '{"cells": [{"source": ""}]}', "is not a notebook"),
        ("02_catchup.ipynb", "", "already has a page called 02_catchup"),
        ("absent.py", None, "No such file"),
    ],
)
def test_a_bad_include_is_named_and_nothing_is_written(tmp_path, capsys, name, text, said):
    if text is not None:
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert said in refusal(capsys, tmp_path / "site", "--include", tmp_path / name)
    assert not (tmp_path / "site").exists()


def test_without_nodejs_it_says_what_to_install(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    assert "Install Node.js" in refusal(capsys, tmp_path / "site")


def test_a_second_build_removes_only_what_the_first_wrote(tmp_path):
    folder = tmp_path / "published"
    for name in ("first", "second"):
        (tmp_path / name / "files").mkdir(parents=True)
        (tmp_path / name / "files" / name).touch()
        build.publish(tmp_path / name, folder)
        (folder / "CNAME").touch()
    left = {path.name for path in folder.rglob("*") if path.is_file()}
    assert left == {"second", "CNAME", build.RECORD}


def test_a_teachers_page_asks_what_replaces_the_courses_questions_too(tmp_path):
    names = ["first_start", "late_switch", "our_first", "our_second"]
    questions = (f"@question(lesson=1, hints=[])\ndef {name}(dice): ..." for name in names)
    source = "\n".join(["from airtime.exercises import question", *questions])
    (tmp_path / "ours.py").write_text(source, encoding="utf-8")
    page = json.dumps(build.gather([tmp_path / "ours.py"])["ours"])
    assert re.findall(r"airtime\.ask\(\W+(\w+)", page) == names


def test_a_teachers_notebook_is_a_page_whose_title_stays_text(tmp_path):
    own = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(f"# {MARKUP}")])
    (tmp_path / "week 1.ipynb").write_bytes(json.dumps(own).encode("utf-8-sig"))
    page = front.front_page(build.gather([tmp_path / "week 1.ipynb"]))
    assert '?path=week%201.ipynb">&lt;img src=x' in page
    assert MARKUP not in page


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_has_the_same_code_and_no_word_of_jupyters_menus(name):
    notebook = build.gather([])[name]
    fitted = pages.for_the_site(notebook)
    nbformat.validate(nbformat.from_dict(fitted))
    code, text = (
        [cell["source"] for cell in fitted["cells"] if cell["cell_type"] == kind]
        for kind in ("code", "markdown")
    )
    assert code == [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]
    assert [each for each in text if "kernel" in each or "Run All" in each] == []


def test_the_opening_the_questions_and_the_repairs_run_unasked():
    unasked = ["import airtime  # first", "%%dag a\nx", "airtime.play(a)"]
    unasked += ['airtime.ask("q")', "%%repair r\nx", "airtime.progress()"]
    code, heading = nbformat.v4.new_code_cell, nbformat.v4.new_markdown_cell("## A section")
    first, *rest = map(code, unasked)
    cells = [first, heading, *rest[:2], heading, code("airtime.explore(a)"), *rest[2:]]
    fitted = pages.for_the_site({"cells": cells})["cells"]
    assert [it["source"] for it in fitted if it["metadata"].get("airtime_runs_unasked")] == unasked


def test_a_heavy_package_brings_only_what_the_site_lacks():
    def package(name, *depends):
        return {"file_name": f"{name}.whl", "sha256": f"hash of {name}", "depends": depends}

    listed = {"pandas": package("pandas", "numpy", "python_dateutil"), "numpy": package("numpy")}
    listed["matplotlib"] = package("matplotlib", "numpy")
    wheels = packages.on_demand({"packages": listed}, ["python-dateutil"])
    assert list(wheels["pandas"].values()) == ["hash of pandas", "hash of numpy"]
    assert list(wheels["matplotlib"].values()) == ["hash of matplotlib", "hash of numpy"]
