"""Which of Airflow's names a DAG's templates and callables use, found without running them."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from jinja2 import nodes

from airtime.analysis.findings import place_at
from airtime.analysis.names import callables, lines
from airtime.analysis.names.replacements import advice, same_value
from airtime.judge.copies import working_tasks
from airtime.loading.catalogue.context import lacking
from airtime.model.code import Function, Jinja, Template
from airtime.model.definitions import Dag, Task
from airtime.simulation.templates import parsed
from airtime.versions import Version

TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}")
STRING_OR_NAME = re.compile(r"""(\\?['"]).*?\1|(?<![\w.|])(?<!\| )[\w.]+\b(?!=[^=])""")
GUARDS = ("defined", "undefined", "default", "d")


class Use(NamedTuple):
    name: str
    place: str
    task: Task
    code: Template | Function
    required: bool  # False where the code would go on with nothing, or with a default


class Mention(NamedTuple):
    """A name that a version lacks, at one place."""

    use: Use
    replacement: str | None  # an expression with the same value in a scheduled run
    advice: str


def lost_names(dag: Dag, version: Version) -> list[Mention]:
    """The names that the DAG uses and the version lacks, once for each place."""
    same = cache(lambda name: same_value(name, dag))
    found: dict[tuple[str, str], Mention] = {}
    for use in uses(dag, lacking(version.name)):
        if (use.name, use.place) not in found:
            fix = advice(use.name, same(use.name), dag, isinstance(use.code, Function))
            found[use.name, use.place] = Mention(use, same(use.name), fix)
    return list(found.values())


def uses(dag: Dag, names: Collection[str]) -> Iterator[Use]:
    """Each use of one of these names. The DAG's own macros are not Airflow's names."""
    for task in working_tasks(dag):
        code = task.code
        strict = code.jinja.undefined == "StrictUndefined" and code.jinja.complete
        for template in code.templates:
            for name, line in needed(template.text, code.jinja):
                if name in names and name.partition(".")[0] not in code.macros:
                    yield Use(
                        name, lines.place_of(code, template, line, name), task, template, strict
                    )
        for function in code.functions:
            for name, line, required in callables.readings(function) or ():
                if name in names:
                    yield Use(name, place_at(line, function.file), task, function, required)


def used(dag: Dag) -> set[str]:
    """The names in its templates, such as ds and dag_run.run_after."""
    return {
        name
        for task in working_tasks(dag)
        for template in task.code.templates
        for name, _ in needed(template.text, task.code.jinja)
        if name.partition(".")[0] not in task.code.macros
    }


@lru_cache(maxsize=4096)
def needed(text: str, setup: Jinja) -> tuple[tuple[str, int], ...]:
    """Each name with its line, but for those that the template sets, or can do without."""
    tree = parsed(text, setup)
    own = {node.name for node in tree.find_all(nodes.Name) if node.ctx != "load"}
    guards = tree.find_all((nodes.Test, nodes.Filter))
    optional = {_dotted(guard.node) for guard in guards if guard.name in GUARDS}
    found = (
        (_dotted(node), node.lineno)
        for node in tree.find_all((nodes.Name, nodes.Getattr, nodes.Getitem))
    )
    return tuple(
        (name, line)
        for name, line in found
        if name.partition(".")[0] not in own and name not in optional
    )


def _dotted(node: nodes.Node | None) -> str:
    if isinstance(node, nodes.Getattr):
        return f"{_dotted(node.node)}.{node.attr}"
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
        return f"{_dotted(node.node)}.{node.arg.value}"
    return node.name if isinstance(node, nodes.Name) else ""


def places(text: str, name: str) -> Iterator[int]:
    """Where a template in a file's text has the name: not in a comment, a string or as a filter."""
    for tag in TAG.finditer(lines.without_comments(text)):
        for word in STRING_OR_NAME.finditer(tag[0]):
            if word[0] == name or word[0].startswith(f"{name}."):
                yield tag.start() + word.start()


def renamed(text: str, names: Mapping[str, str]) -> str:
    found = sorted(((at, old) for old in names for at in places(text, old)), reverse=True)
    for at, old in found:
        text = text[:at] + names[old] + text[at + len(old) :]
    return text
