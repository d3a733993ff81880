"""The little that can be told about a task's Python function without running it."""

import ast
from functools import lru_cache
from typing import NamedTuple

from airtime.model.code import Function

ONLY_PRINT = ("print", "logging.info", "log.info", "logger.info")


class Reading(NamedTuple):
    spelling: str  # its code, without comments or layout
    is_harmless: bool  # it calls nothing but print
    returns: str | None  # the text, if all that it does is to return a fixed one


@lru_cache(maxsize=256)
def read(function: Function) -> Reading:
    bodies = [
        node.body if isinstance(node.body, list) else [ast.Return(node.body)]
        for node in ast.walk(ast.parse(function.source))
        if isinstance(node, ast.FunctionDef | ast.Lambda) and _line(node) == function.line
    ]
    if len(bodies) != 1:
        return Reading(function.source, is_harmless=False, returns=None)
    parts = [part for statement in bodies[0] for part in ast.walk(statement)]
    does_something = any(
        isinstance(part, ast.Raise)
        or (isinstance(part, ast.Call) and ast.unparse(part.func) not in ONLY_PRINT)
        for part in parts
    )
    spelling = "\n".join(map(ast.unparse, bodies[0]))
    match bodies[0]:
        case [ast.Return(ast.Constant(str(text)))]:
            return Reading(spelling, not does_something, text)
    return Reading(spelling, not does_something, None)


def _line(node: ast.FunctionDef | ast.Lambda) -> int:
    """Python counts a function from its first decorator."""
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
