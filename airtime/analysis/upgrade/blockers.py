"""Every spelling in a DAG file that Airflow 2 accepts and Airflow 3 rejects."""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from airtime.analysis.findings import place_at, split_place
from airtime.analysis.subject import Subject
from airtime.loading import edits, source
from airtime.loading.catalogue import spellings
from airtime.loading.source import DagFile
from airtime.model.loaded import Loaded, Use
from airtime.versions import AIRFLOW_2 as OLD
from airtime.versions import AIRFLOW_3 as NEW

CATCHES = {"ImportError", "ModuleNotFoundError", "AttributeError", "Exception", "BaseException"}
VERSION_TEST = re.compile(r"version|airflow_?v?_?[23]|hasattr", re.IGNORECASE)
ASKS_FIRST = re.compile(r"\b(hasattr|getattr)\(")


class Blocker(NamedTuple):
    file: str  # empty for the DAG file itself
    line: int
    use: Use
    message: str

    @property
    def place(self) -> str:
        return place_at(self.line, self.file)


def blockers(subject: Subject, old: Loaded) -> list[Blocker]:
    """`old` is the file on Airflow 2. Airflow 3 would stop reading at the first blocker."""
    defaults = {name for dag in old.defined.values() for name in dag.written.default_args}
    found: dict[tuple[str, int, str], Blocker] = {}
    for use in (*old.uses, *_dag_attributes(subject.file)):
        number, name = split_place(use.place)
        if (
            number
            and (message := spellings.fault(use, NEW))
            and (file := file_named(subject, name))
        ):
            for line in _lines(file, number, use, defaults):
                found.setdefault((name, line, message), Blocker(name, line, use, message))
    return [found[key] for key in sorted(found)]


def _dag_attributes(file: DagFile) -> Iterator[Use]:
    """The DAG's attributes that are read outside any function.

    Loading the file does not record those that were also given as arguments.
    """
    calls, names, later = edits.dag_calls(file), set(), set()
    for node in edits.nodes(file):
        if isinstance(node, ast.Assign) and node.value in calls:
            names.add(ast.unparse(node.targets[0]))
        elif isinstance(node, ast.withitem) and node.context_expr in calls and node.optional_vars:
            names.add(ast.unparse(node.optional_vars))
        elif isinstance(node, ast.FunctionDef | ast.Lambda):
            later |= set(ast.walk(node))
    for node in edits.nodes(file):
        match node:
            case ast.Attribute(value=ast.Name(id=name), ctx=ast.Load()) if name in names:
                use = Use(f"line {node.lineno}", "attribute", "DAG", node.attr)
                if node not in later and not spellings.fault(use, OLD):
                    yield use


def file_named(subject: Subject, name: str, folders: Iterable[str] = ()) -> DagFile | None:
    """The file that a place names. `folders` are where the DAG looks for its templates."""
    if not name:
        return subject.file
    above = subject.file.path.parents if subject.file.path else ()
    homes = [
        *map(Path, folders),
        *(each / inner for each in above for inner in ("", "plugins", "config")),
    ]
    paths = (home / name for home in (*homes, *map(Path, subject.path)))
    on_disk = (source.read(path) for path in paths if path.is_file())
    return next((file for file in subject.others if file.name == name), None) or next(on_disk, None)


def _lines(file: DagFile, line: int, use: Use, defaults: set[str]) -> list[int]:
    """Where the spelling is written. Nowhere, if the file would get round it on Airflow 3."""
    lines = [line]
    if use.kind == "argument":
        if written := _keywords(file, line, use):
            lines = [keyword.lineno for keyword in written]
        elif use.name in defaults:  # an operator takes from default_args only what it knows
            return []
    elif use.kind == "attribute" and ASKS_FIRST.search(file.text.split("\n")[line - 1]):
        return []
    return [each for each in lines if not is_guarded(file, each)]


def _keywords(file: DagFile, line: int, use: Use) -> list[ast.keyword]:
    """A decorator's arguments are used only later, on the line that calls its function."""
    calls, decorators = [], []
    for node in edits.nodes(file):
        if isinstance(node, ast.Call) and node.lineno == line:
            calls.append(node)
        elif isinstance(node, ast.FunctionDef):
            decorators += [each for each in node.decorator_list if isinstance(each, ast.Call)]
    for group in (calls, decorators):
        if found := [word for call in group for word in call.keywords if word.arg == use.name]:
            return found
    return []


def is_guarded(file: DagFile, line: int) -> bool:
    """Whether the line is in a `try` that would catch the error, or under a test of the version."""
    for node in edits.nodes(file):
        if isinstance(node, ast.Try):
            kinds = [ast.unparse(each.type) if each.type else "Exception" for each in node.handlers]
            guards = not CATCHES.isdisjoint(re.findall(r"\w+", " ".join(kinds)))
        elif isinstance(node, ast.If | ast.IfExp):
            guards = bool(VERSION_TEST.search(ast.unparse(node.test)))
        else:
            continue
        if guards and node.lineno <= line <= (node.end_lineno or node.lineno):
            return True
    return False
