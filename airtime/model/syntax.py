"""The syntax of a user's file, and where a task's function is defined in it."""

import ast
from collections import defaultdict
from functools import lru_cache

from airtime.model.code import Function

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@lru_cache(maxsize=16)
def nodes(source: str) -> tuple[ast.AST, ...]:
    """Every node of the file, or none if it has syntax that this Python lacks."""
    try:
        return tuple(ast.walk(ast.parse(source)))
    except SyntaxError:
        return ()


@lru_cache(maxsize=16)
def definitions(source: str) -> dict[str, list[Definition]]:
    """By name."""
    found = defaultdict(list)
    for node in nodes(source):
        if isinstance(node, Definition):
            found[getattr(node, "name", "<lambda>")].append(node)
    return dict(found)


def definition_of(function: Function) -> Definition | None:
    """None if it cannot be told from another, as with two lambdas on one line."""
    named = definitions(function.source).get(function.name, ())
    found = [each for each in named if _first_line(each) == function.line]
    return found[0] if len(found) == 1 else None


def _first_line(node: Definition) -> int:
    """Python counts a function from its first decorator."""
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
