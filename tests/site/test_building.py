"""What goes into a site, and what a build refuses. These need no browser."""

import shutil

import pytest

from airtime import cli
from airtime.site import build, packages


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


def test_a_heavy_package_brings_only_what_the_site_lacks():
    def package(name, *depends):
        return {"file_name": f"{name}.whl", "sha256": f"hash of {name}", "depends": depends}

    listed = {"pandas": package("pandas", "numpy", "python_dateutil"), "numpy": package("numpy")}
    listed["matplotlib"] = package("matplotlib", "numpy")
    wheels = packages.on_demand({"packages": listed}, ["python-dateutil"], "https://host")
    assert list(wheels["pandas"].values()) == ["hash of pandas", "hash of numpy"]
    assert list(wheels["matplotlib"].values()) == ["hash of matplotlib", "hash of numpy"]


def test_a_browser_gets_neither_ipython_nor_the_sites_own_sources():
    files = packages.installed_files(packages.carried("3.14.2"))
    tops = {name.partition("/")[0] for name in files}
    assert {"airtime", "ipywidgets", "jinja2"} <= tops
    assert tops.isdisjoint({"IPython", "pygments", "prompt_toolkit", "pandas", "jupyterlab"})
    assert [name for name in files if name.endswith(".js")] == []


@pytest.mark.slow
def test_a_module_that_a_browser_cannot_import_is_refused(tmp_path, capsys):
    (tmp_path / "needs_psutil.py").write_text("import psutil", encoding="utf-8")
    said = refusal(capsys, tmp_path / "site", "--include", tmp_path / "needs_psutil.py")
    assert "needs_psutil.py cannot be imported in a browser" in said
    assert not (tmp_path / "site").exists()
