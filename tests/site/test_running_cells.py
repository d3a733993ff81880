"""Cells, as the site runs them."""

import html
import re

import pytest
from helpers import MARKUP

from airtime.exercises.workspace import workspace
from airtime.site.shell import LONGEST_PRINT, Shell


def said(outputs):
    return [html.unescape(re.sub("<.*?>", "", output["html"])) for output in outputs]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("print(1); print(2); display(3); print(4); 5", ["1\n2", "3", "4", "5"]),
        ("1;", []),
        ("x = 1", []),
        ("", []),
        ("%matplotlib inline\n1", ["1"]),
        ("from IPython.display import *\nprint(1); clear_output(); Markdown('*a*')", ["a\n"]),
        ("import IPython.display\nIPython.display.HTML('<b>a</b>')", ["a"]),
        ("from dataclasses import dataclass\n@dataclass\nclass A: x: int\nA(1)", ["A(x=1)"]),
    ],
)
def test_a_cell_shows_what_jupyter_would(source, shown):
    assert said(Shell().run(source)) == shown


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("x = 1\n1 / 0", "Cell, line 2"),
        ("def (", "SyntaxError"),
        ("raise SystemExit", "SystemExit"),
        ("# a note\n%%dag a\nx", "%%dag must be the first line"),
        ("%%time\n1", "There is no %%time"),
        ("!ls", "works only in Jupyter"),
        ("%%dag 1\nx", "a Python name of its own"),
        ("class A:\n  def _repr_html_(self): 1 / 0\nA()", "ZeroDivisionError"),
    ],
)
def test_an_error_is_an_output_with_none_of_our_frames(source, words):
    (output,) = Shell().run(source)
    assert output["error"]
    assert words in said([output])[0]
    assert "shell.py" not in output["html"]


@pytest.mark.parametrize("source", ["print(text)", "text", "raise ValueError(text)"])
def test_text_stays_text(source):
    shell = Shell()
    shell.user_ns["text"] = MARKUP
    assert "<img" not in shell.run(source)[0]["html"]


def test_each_page_has_its_own_files():
    shell = Shell()
    shell.run("\n%%dag a  # a note\nx = 1")
    shell.run("%%edit b a\n- 1\n+ 2")
    assert shell.user_ns["b"].text == "x = 2\n"
    assert "NameError" in said(Shell().run("a"))[0]


def test_only_the_cell_itself_is_unasked():
    source = "from airtime.exercises.workspace import workspace\nworkspace().unasked"
    assert said(Shell().run(source, unasked=True)) == ["True"]
    assert not workspace().unasked


def test_a_flood_of_prints_is_cut_short():
    (printed,) = said(Shell().run("for _ in range(999): print('x' * 999)"))
    assert len(printed) < LONGEST_PRINT + 20
    assert printed.endswith("and more")
