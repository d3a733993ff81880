"""Taking a lesson in this process, to use its widgets as a learner does."""

from pathlib import Path

import nbformat
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from airtime import magic

FOLDER = Path(__file__).parents[1] / "notebooks"


def run_cells(*sources):
    """The value of each, run in order with no names bound at first."""
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.showtraceback = lambda *_, **__: None
    try:
        magic.register()
        results = [shell.run_cell(source) for source in sources]
    finally:
        shell.restore_sys_module_state()
        InteractiveShell.clear_instance()
    for result in results:
        result.raise_error()
    return [result.result for result in results]


def take(name):
    """Each code cell, with its value."""
    cells = [
        it for it in nbformat.read(FOLDER / f"{name}.ipynb", 4).cells if it.cell_type == "code"
    ]
    return list(zip(cells, run_cells(*(cell.source for cell in cells)), strict=True))


def widget(lesson, text, nth=0):
    """The value of a cell that has this text. `lesson` is a name, or what `take` gave."""
    taken = take(lesson) if isinstance(lesson, str) else lesson
    return [value for cell, value in taken if text in cell.source][nth]
