"""Which of Airflow's names a DAG's templates use, found without rendering them."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from jinja2 import Environment, TemplateSyntaxError, nodes

from airtime.dagfile.definitions import Dag

TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}")
STRING_OR_NAME = re.compile(r"""(\\?['"]).*?\1|(?<![\w.|])(?<!\| )[\w.]+\b(?!=[^=])""")
GUARDS = ("defined", "undefined", "default", "d")


def used(dag: Dag) -> set[str]:
    """Such as ds and dag_run.run_after. The DAG's own macros are not Airflow's names."""
    texts = (template.text for task in dag.tasks.values() for template in task.code.templates)
    return {it for text in texts for it in _needed(text) if it.partition(".")[0] not in dag.macros}


@lru_cache(maxsize=1024)
def _needed(text: str) -> set[str]:
    """Not those that the template sets for itself, or can do without."""
    try:
        tree = Environment().parse(text)
    except TemplateSyntaxError:
        return set()
    own = {it.name for it in tree.find_all(nodes.Name) if it.ctx != "load"}
    guards = tree.find_all((nodes.Test, nodes.Filter))
    optional = {_dotted(it.node) for it in guards if it.name in GUARDS}
    names = map(_dotted, tree.find_all((nodes.Name, nodes.Getattr)))
    return {it for it in names if it.partition(".")[0] not in own} - optional


def _dotted(node: nodes.Node | None) -> str:
    if isinstance(node, nodes.Getattr):
        return f"{_dotted(node.node)}.{node.attr}"
    return node.name if isinstance(node, nodes.Name) else ""


def places(text: str, name: str) -> Iterator[int]:
    """Where a template in a file's text has the name, other than in a string or as a filter."""
    for tag in TAG.finditer(text):
        for word in STRING_OR_NAME.finditer(tag[0]):
            if word[0] == name or word[0].startswith(f"{name}."):
                yield tag.start() + word.start()


def renamed(text: str, names: Mapping[str, str]) -> str:
    found = sorted(((at, old) for old in names for at in places(text, old)), reverse=True)
    for at, old in found:
        text = text[:at] + names[old] + text[at + len(old) :]
    return text
