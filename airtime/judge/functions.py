"""The little that can be told about a task's Python function without running it."""

import ast
import re
from functools import lru_cache
from typing import NamedTuple

from airtime.model.code import Function
from airtime.model.syntax import definition_of

ONLY_PRINT = ("print", "logging.info", "log.info", "logger.info")
DATE = re.compile(  # the names of a run's dates in a task's context
    r"((prev|next|yesterday|tomorrow)_)?"
    r"(ds|ts|(execution|logical)_date|data_interval_(start|end))(_nodash\w*|_success)?"
)
ANY_DATE = "any date"


class Reading(NamedTuple):
    spelling: str  # its code, without comments or layout
    is_harmless: bool  # it calls nothing but print
    returns: str | None  # the text, if all that it does is to return a fixed one


@lru_cache(maxsize=256)
def read(function: Function) -> Reading:
    if not (found := definition_of(function)):
        return Reading(function.source, is_harmless=False, returns=None)
    body = found.body if isinstance(found.body, list) else [ast.Return(found.body)]
    parts = [part for statement in body for part in ast.walk(statement)]
    does_something = any(
        isinstance(part, ast.Raise)
        or (isinstance(part, ast.Call) and ast.unparse(part.func) not in ONLY_PRINT)
        for part in parts
    )
    spelling = "\n".join(map(ast.unparse, body))
    match body:
        case [ast.Return(ast.Constant(str(text)))]:
            return Reading(spelling, not does_something, text)
    return Reading(spelling, not does_something, None)


@lru_cache(maxsize=1024)
def dates_taken(function: Function) -> frozenset[str]:
    """The run's dates that it names, and ANY_DATE if other code may get its context."""
    if not (found := definition_of(function)):
        return frozenset({ANY_DATE})
    arguments, parts = found.args, list(ast.walk(found))
    free = [*arguments.posonlyargs, *arguments.args][function.positional :]
    whole = [arguments.kwarg] if function.by_keyword else free[:1]
    contexts = {each.arg for each in whole if each}
    names = {each.arg for each in (*free, *arguments.kwonlyargs)} - function.keywords
    looked_into = set()
    for part in parts:
        match part:
            case ast.Subscript(owner, ast.Constant(str(name))) | ast.Call(
                ast.Attribute(owner, "get"), [ast.Constant(str(name)), *_]
            ):
                looked_into.add(owner)
                names.add(name)
            case ast.Attribute(attr=name):
                names.add(name)
    hands_it_on = "get_current_context" in function.source or any(
        isinstance(part, ast.Name) and part.id in contexts and part not in looked_into
        for part in parts
    )
    return frozenset([*filter(DATE.fullmatch, names), *[ANY_DATE] * hands_it_on])
