"""Runs a page's cells with no IPython: the same code while the site is built, and in a browser."""

import ast
import builtins
import io
import linecache
import re
import sys
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from itertools import count
from typing import Any

import airtime
from airtime import magic
from airtime.common import markup
from airtime.common.errors import AirtimeError
from airtime.exercises.workspace import workspace
from airtime.site import ipython
from airtime.site.ipython import Output

MAGICS = {each.__name__: each for each in (magic.dag, magic.edit, magic.repair)}
IPYTHON = ipython.modules()
LONGEST_PRINT = 200_000  # characters in a row; more would freeze the page
_numbers = count(1)


class Shell:
    """One page's names."""

    def __init__(self) -> None:
        own = vars(builtins) | {"__import__": _import, "display": ipython.display}
        self.user_ns: dict[str, Any] = {"__name__": "__main__", "__builtins__": own}
        self.user_ns["airtime"] = airtime  # so that any form can run first

    def run(self, source: str, unasked: bool = False) -> list[Output]:
        """What the cell shows. A cell that the learner did not ask for records no attempt."""
        screen = Printer()
        with self.in_use(), screen.in_use():
            workspace().unasked = unasked
            try:
                if (value := self._evaluate(source)) is not None:
                    ipython.display(value)
                show_figures()
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt) and sys.platform != "emscripten":
                    raise  # Ctrl+C during a build
                screen.add(failure(error))
            finally:
                workspace().unasked = False
        return screen.outputs

    def widget(self, model_id: str) -> Any:
        from ipywidgets import widget_serialization

        return widget_serialization["from_json"](f"IPY_MODEL_{model_id}", None)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        ipython.shells.append(self)
        try:
            yield
        finally:
            ipython.shells.pop()

    def _evaluate(self, source: str) -> object:
        if found := re.match(r"\s*%%(\w+)(.*)\n?", source):
            if found[1] not in MAGICS:
                raise AirtimeError(
                    f"There is no %%{found[1]} on this page. It has %%dag, %%edit and %%repair."
                )
            body = source[found.end() :]
            line = found[2].partition("#")[0].strip()
            return MAGICS[found[1]](self.user_ns, line, body.removesuffix("\n") + "\n")
        name = f"<cell {next(_numbers)}>"
        source = re.sub(r"(?m)^%matplotlib\b.*", "", source)  # figures are always shown
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        tree = _parse(source, name)
        last = tree.body[-1] if tree.body and not source.rstrip().endswith(";") else None
        if isinstance(last, ast.Expr):
            tree.body.pop()
        exec(compile(tree, name, "exec"), self.user_ns)
        if isinstance(last, ast.Expr):
            return eval(compile(ast.Expression(last.value), name, "eval"), self.user_ns)
        return None


def _parse(source: str, name: str) -> ast.Module:
    try:
        return ast.parse(source, name)
    except SyntaxError as error:
        word = next(iter((error.text or "").split()), "")
        if word.removeprefix("%%") in MAGICS and word.startswith("%%"):
            said = f"{word} must be the first line of its cell. Move what is above it."
        elif word.startswith(("%", "!")):
            said = f"{word} works only in Jupyter. This page runs plain Python."
        else:
            raise
        raise AirtimeError(said) from None


def _import(
    name: str, scope: Any = None, local: Any = None, parts: Sequence[str] = (), level: int = 0
) -> Any:
    """A cell gets the small IPython even where the real one is installed."""
    if name in IPYTHON and not level:
        return IPYTHON[name if parts else "IPython"]
    return __import__(name, scope, local, parts, level)


def failure(error: BaseException) -> Output:
    """The kit's own errors need no traceback. Any other begins at the learner's code."""
    if isinstance(error, AirtimeError):
        said = f"{type(error).__name__}: {error}"
    else:
        frames = error.__traceback__
        while frames and not frames.tb_frame.f_code.co_filename.startswith("<cell "):
            frames = frames.tb_next
        said = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
        said = re.sub(r'File "<cell \d+>", line', "Cell, line", said)
    return {"html": ipython.text(said, "error"), "error": True}


def show_figures() -> None:
    """Those that pyplot has open, as Jupyter does after each cell."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        for number in pyplot.get_fignums():
            png = io.BytesIO()
            pyplot.figure(number).savefig(png, format="png", bbox_inches="tight")
            pyplot.close(number)
            ipython.display(ipython.HTML(markup.image(png.getvalue(), "A chart")))


class Printer(io.TextIOBase):
    """Collects what is displayed and what is printed, in order."""

    def __init__(self) -> None:
        self.outputs: list[Output] = []
        self._printed = io.StringIO()

    def write(self, text: str) -> int:
        if (room := LONGEST_PRINT - self._printed.tell()) > 0:
            self._printed.write(text if len(text) < room else f"{text[:room]}\n… and more")
        return len(text)

    def add(self, output: Output) -> None:
        self._end_print()
        self.outputs.append(output)

    def clear(self) -> None:
        self.outputs, self._printed = [], io.StringIO()

    def _end_print(self) -> None:
        if printed := self._printed.getvalue():
            self.outputs.append({"html": ipython.text(printed.removesuffix("\n"))})
        self._printed = io.StringIO()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        ipython.screens.append(self)
        try:
            with redirect_stdout(self), redirect_stderr(self), warnings.catch_warnings():
                warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
                yield
        finally:
            ipython.screens.pop()
            self._end_print()
