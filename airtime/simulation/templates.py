"""Trying a task's templates without running the task."""

from datetime import datetime
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import jinja2
from jinja2 import nodes

from airtime.model.code import Jinja
from airtime.model.definitions import Dag, Task
from airtime.model.run_facts import RunFacts
from airtime.scheduler.templates.context import Context, LacksName
from airtime.scheduler.templates.sandbox import RenderError, draws_on_files, environment, render_in
from airtime.versions import VERSIONS, Version


class FaultKind(Enum):
    SYNTAX = auto()
    NAME_OF_OTHER_VERSION = auto()
    UNDEFINED_NAME = auto()
    OTHER = auto()


class TemplateFault(NamedTuple):
    kind: FaultKind
    cause: str
    line: int  # of the template


def fault_in(
    text: str, version: Version, now: datetime, dag: Dag, task: Task, run: RunFacts
) -> TemplateFault | None:
    """Why the template cannot be rendered in that run, as the DAG's first. None if it can."""
    try:
        render_in(Context(version, now, dag, task, run), text)
    except RenderError as failure:
        return TemplateFault(_kind_of(failure.error), failure.cause, failure.line)
    return None


def _kind_of(error: Exception | None) -> FaultKind:
    if isinstance(error, LacksName):
        return FaultKind.NAME_OF_OTHER_VERSION
    if isinstance(error, jinja2.UndefinedError):
        return FaultKind.UNDEFINED_NAME
    return FaultKind.SYNTAX if isinstance(error, jinja2.TemplateSyntaxError) else FaultKind.OTHER


@lru_cache(maxsize=4096)
def parsed(text: str, setup: Jinja) -> nodes.Template:
    """Empty where Jinja cannot read the text, or refuses the DAG's set-up."""
    try:
        return environment(VERSIONS[-1].name, setup).parse(text)
    except Exception:
        return nodes.Template([])


def includes_a_file(text: str, setup: Jinja) -> bool:
    return draws_on_files(parsed(text, setup))
