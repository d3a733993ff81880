"""Which names of its context a function reads, found in its text without running it."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from airtime.model.code import Function
from airtime.model.syntax import Definition, definition_of, definitions

CONTEXT = ""  # the path to the context itself; that to one of its values is like dag_run.run_id
CATCH_ALL = {"KeyError", "AttributeError", "LookupError", "Exception", "BaseException"}


class Reading(NamedTuple):
    name: str
    line: int
    required: bool  # False where the function would get None, or a default of its own


@lru_cache(maxsize=1024)
def readings(function: Function) -> tuple[Reading, ...] | None:
    """None if its definition cannot be found."""
    if not (definition := definition_of(function)):
        return None
    arguments, found, paths = definition.args, [], {}
    defaults = _with_defaults(arguments)
    free = [*arguments.posonlyargs, *arguments.args][function.positional :]
    if function.by_keyword:
        for parameter in (*free, *arguments.kwonlyargs):
            if parameter.arg not in function.keywords:
                paths[parameter.arg] = parameter.arg
                required = parameter.arg not in defaults
                found.append(Reading(parameter.arg, parameter.lineno, required))
        if arguments.kwarg:
            paths[arguments.kwarg.arg] = CONTEXT
    elif free:
        paths[free[0].arg] = CONTEXT
    found += _in_body(definition, paths, function.source, frozenset())
    own = function.keywords
    return tuple(reading for reading in found if reading.name.partition(".")[0] not in own)


@lru_cache(maxsize=1024)
def calls(function: Function) -> tuple[ast.Call, ...]:
    """Those in its body, and in the functions of the same file that it calls by name."""
    known = definitions(function.source)
    reached = [own] if (own := definition_of(function)) else []
    found: list[ast.Call] = []
    for definition in reached:  # the list grows as helpers are found
        made = [node for node in ast.walk(definition) if isinstance(node, ast.Call)]
        for name in (call.func.id for call in made if isinstance(call.func, ast.Name)):
            reached += [each for each in known.get(name, ()) if each not in reached]
        found += made
    return tuple(found)


def _with_defaults(arguments: ast.arguments) -> set[str]:
    ordered = [*arguments.posonlyargs, *arguments.args]
    named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    last = ordered[len(ordered) - len(arguments.defaults) :]
    return {parameter.arg for parameter in (*last, *(name for name, value in named if value))}


def _in_body(
    definition: Definition, paths: dict[str, str], source: str, callers: frozenset[Definition]
) -> Iterator[Reading]:
    """`paths` says what each local name holds."""
    body = list(ast.walk(definition))
    for node in body:
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) and node.value:
            path = _path(node.value, paths)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, ast.Name) and path is not None:
                    paths[target.id] = path
    guarded, caught = set(_guarded(body, paths)), set(_caught(body))
    for node in body:
        if isinstance(node, ast.Subscript | ast.Attribute | ast.Call) and node not in caught:
            if (path := _path(node, paths)) and path not in guarded:
                yield Reading(path, node.end_lineno or node.lineno, not isinstance(node, ast.Call))
            if isinstance(node, ast.Call):
                yield from _in_helper(node, paths, source, callers | {definition})


def _in_helper(
    call: ast.Call, paths: dict[str, str], source: str, callers: frozenset[Definition]
) -> Iterator[Reading]:
    """In a function of the same file that is handed the context, or a part of it."""
    helpers = definitions(source).get(call.func.id, []) if isinstance(call.func, ast.Name) else []
    if len(helpers) != 1 or helpers[0] in callers or len(callers) > 3:
        return
    arguments = helpers[0].args
    given = dict(zip((parameter.arg for parameter in arguments.args), call.args, strict=False))
    rest = arguments.kwarg.arg if arguments.kwarg else "**"
    given |= {keyword.arg or rest: keyword.value for keyword in call.keywords}
    passed = {
        name: path for name, value in given.items() if (path := _path(value, paths)) is not None
    }
    own = {keyword.arg for keyword in call.keywords} - passed.keys()
    found = _in_body(helpers[0], passed, source, callers)
    yield from (reading for reading in found if reading.name not in own)


def _path(node: ast.AST, paths: dict[str, str]) -> str | None:
    """The part of the context that an expression stands for, such as "dag_run.run_id"."""
    match node:
        case ast.Name(id=name):
            return paths.get(name)
        case ast.Call(
            func=ast.Name(id="get_current_context") | ast.Attribute(attr="get_current_context")
        ):
            return CONTEXT
        case (
            ast.Subscript(value=owner, slice=ast.Constant(value=str(key)), ctx=ast.Load())
            | ast.Call(
                func=ast.Attribute(value=owner, attr="get"), args=[ast.Constant(value=str(key)), *_]
            )
        ):
            return key if _path(owner, paths) == CONTEXT else None
        case ast.Attribute(value=owner, attr=name, ctx=ast.Load()):
            return f"{path}.{name}" if (path := _path(owner, paths)) else None
    return None


def _guarded(body: list[ast.AST], paths: dict[str, str]) -> Iterator[str]:
    """The names that the function looks for before it reads them, or sets for itself."""
    for node in body:
        match node:
            case (
                ast.Compare(
                    left=ast.Constant(value=str(key)),
                    ops=[ast.In() | ast.NotIn()],
                    comparators=[owner],
                )
                | ast.Subscript(value=owner, slice=ast.Constant(value=str(key)), ctx=ast.Store())
                | ast.Call(func=ast.Name(id="hasattr"), args=[owner, ast.Constant(value=str(key))])
            ) if (path := _path(owner, paths)) is not None:
                yield f"{path}.{key}" if path else key
            case ast.BoolOp(op=ast.Or(), values=[first, *others]) if _path(first, paths):
                yield from filter(None, (_path(other, paths) for other in others))


def _caught(body: list[ast.AST]) -> Iterator[ast.AST]:
    """What is in a `try` that goes on after a missing name."""
    for attempt in (node for node in body if isinstance(node, ast.Try)):
        for handler in attempt.handlers:
            kinds = ast.walk(handler.type) if handler.type else [ast.Name("Exception")]
            catches = any(isinstance(kind, ast.Name) and kind.id in CATCH_ALL for kind in kinds)
            if catches and not any(isinstance(part, ast.Raise) for part in ast.walk(handler)):
                yield from (part for statement in attempt.body for part in ast.walk(statement))
