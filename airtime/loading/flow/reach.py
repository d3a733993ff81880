"""What a value that was looked up at some place in the user's code can change."""

import ast
from collections.abc import Iterable
from functools import lru_cache

from airtime.loading.flow.following import Follower, Line, Reach
from airtime.loading.flow.outline import (
    Function,
    Outline,
    Span,
    Texts,
    name_of,
    outline_of,
)

__all__ = ["Line", "Reach", "Site", "has_dag_code", "is_caught", "reach_of"]

Site = tuple[Span, ...]  # a piece of code that ran, and then the calls that led to it


@lru_cache(maxsize=1024)
def reach_of(texts: Texts, site: Site, may_raise: bool = False) -> Reach:
    """`may_raise` is for a value whose absence is an error, which a `try` around it may catch."""
    outline = outline_of(texts)
    nodes = [node for span in site if (node := outline.node(span))]
    if not nodes or isinstance(nodes[0], Function):  # the outline lacks the code that ran
        return Reach(dates=True, is_tested=True, lines={(s.file, s.start[0]) for s in site})
    follower = Follower(outline)
    follower.start(nodes[0], tuple(nodes[1:]))
    for depth, node in enumerate(nodes if may_raise else ()):
        for attempt in _attempts(outline, node):
            follower.start(attempt, tuple(nodes[depth + 1 :]))
    return follower.finish()


def is_caught(texts: Texts, site: Site, errors: set[str]) -> bool:
    """Whether the file goes on after one of these errors there, and does not just lose its DAG."""
    outline = outline_of(texts)
    for node in filter(None, map(outline.node, site)):
        for attempt in _attempts(outline, node):
            for handler in attempt.handlers:
                if not handler.type or errors.intersection(map(name_of, ast.walk(handler.type))):
                    follower = Follower(outline)
                    follower.branch(attempt.body, ())
                    gives_up = any(isinstance(each, ast.Raise) for each in ast.walk(handler))
                    return not gives_up and not follower.reach.dags
    return False


def has_dag_code(texts: Texts, file: str) -> bool:
    """Whether the file's top level, or a function that it calls, would make a DAG if it all ran."""
    follower = Follower(outline_of(texts))
    follower.branch(follower.outline.files[file].tree.body, ())
    return bool(follower.reach.dags)


def _attempts(outline: Outline, node: ast.AST) -> Iterable[ast.Try]:
    """Each `try` whose body has the node, within its function."""
    for outer in outline.around(node):
        if isinstance(outer, Function):
            return
        if isinstance(outer, ast.Try) and node in outer.body:
            yield outer
        node = outer
