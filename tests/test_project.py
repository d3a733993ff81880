"""The package as a whole: its weight, its launcher, and the examples in its docs."""

import os
import re
import shlex
import tomllib
import zipfile

import pytest
from disks import full_disk
from hatchling.builders.wheel import WheelBuilder
from helpers import ROOT, dag, python

from airtime import (
    cli,
    course,  # noqa: F401
    launcher,
)
from airtime.course.lessons import LESSONS
from airtime.exercises.workspace import workspace

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_importing_and_simulating_load_nothing_heavy():
    code = (
        f"import airtime, sys; s = airtime.Simulation(); s.deploy({dag()!r}); s.timeline().svg(); "
        "print(*sys.modules)"
    )
    assert not {"pandas", "matplotlib", "ipywidgets", "rich", "airflow"} & set(python(code).split())


def test_every_route_installs_the_same_things():
    environment = (ROOT / "environment.yml").read_text()
    assert (ROOT / "binder" / "environment.yml").read_text() == environment
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert [it for it in needed if f"- {it}\n" not in environment.replace("-base", "")] == []


def test_a_wheel_carries_the_lessons_and_copies_them_out(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    home = {
        "HOME": str(tmp_path),
        "USERPROFILE": str(tmp_path),
        "PYTHONPATH": str(tmp_path / "site"),
    }
    code = (
        "import airtime.launcher as it; it.lessons_in(None); import airtime; "
        "airtime.ask('first_start')"
    )
    python(code, cwd=tmp_path, env=os.environ | home)
    assert (
        tuple(sorted(it.stem for it in (tmp_path / "airtime-lessons").glob("*.ipynb"))) == LESSONS
    )


def test_a_changed_notebook_is_never_overwritten(tmp_path):
    source, mine = tmp_path / "kit", tmp_path / "mine"
    source.mkdir()
    for release in ("first", "second"):
        for name in "abc":
            (source / f"{name}.ipynb").write_text(release)
        kept = launcher.copy_lessons(source, mine)
        if release == "first":
            (mine / "a.ipynb").write_text("my work")
            (mine / "b.ipynb").unlink()
    assert [(mine / f"{name}.ipynb").read_text() for name in "abc"] == [
        "my work",
        "second",
        "second",
    ]
    assert kept == ["a.ipynb"]


@pytest.fixture
def copied(tmp_path):
    source, mine = tmp_path / "kit", tmp_path / "mine"
    source.mkdir()
    (source / "a.ipynb").write_text("first")
    launcher.copy_lessons(source, mine)
    return source, mine


def test_a_failed_write_leaves_the_notebook_whole_and_an_unchanged_one_needs_none(copied):
    source, mine = copied
    with full_disk():
        assert launcher.copy_lessons(source, mine) == []
    (source / "a.ipynb").write_text("second")
    with full_disk(), pytest.raises(OSError, match=r"a\.ipynb"):
        launcher.copy_lessons(source, mine)
    assert {path.name for path in mine.iterdir()} == {"a.ipynb", launcher.RECORD}
    assert (mine / "a.ipynb").read_text() == "first"
    assert launcher.copy_lessons(source, mine) == []
    assert (mine / "a.ipynb").read_text() == "second"


@pytest.mark.parametrize("damaged", [b"", b'{"a', b"[1]", b"null", b"\xff"])
def test_the_launcher_mends_a_damaged_record(copied, damaged):
    source, mine = copied
    whole = (mine / launcher.RECORD).read_bytes()
    (mine / launcher.RECORD).write_bytes(damaged)
    assert launcher.copy_lessons(source, mine) == []
    assert (mine / launcher.RECORD).read_bytes() == whole


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_run_and_their_links_work(page, tmp_path, monkeypatch):
    """A block that begins with a file's name is that file. The blocks of a page share names."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "hand-ins").mkdir()
    (tmp_path / "hand-ins" / "a.json").write_bytes(
        (ROOT / "tests/stored/progress-1.json").read_bytes()
    )
    text, names = page.read_text(encoding="utf-8"), {}
    for kind, block in re.findall(r"(?ms)^```(python|sh)\n(.*?)^```", text):
        if file := re.match(r"# (\w+\.py)\n", block):
            (tmp_path / file[1]).write_text(block, encoding="utf-8")
        elif kind == "python":
            exec(block, names)
        for line in re.findall(r"(?m)^(?:uv run )?airtime ((?:explain|worksheet) .*)", block):
            assert cli.main(shlex.split(line)) == 0
    links = re.findall(r"\]\((?!http)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_teaching_notes_name_every_misconception():
    notes = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert [name for name in workspace().catalogue.misconceptions if f"`{name}`" not in notes] == []
