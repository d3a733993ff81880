"""What a task would render and call, as far as that can be seen without running it."""

from collections.abc import Iterator
from typing import Any

from airtime.dagfile import spellings
from airtime.dagfile.code import TaskCode


def code_of(operator: Any, dag: Any) -> TaskCode:
    arguments = vars(operator)
    command = arguments.get("bash_command")
    common = {*spellings.arguments_of(["BaseOperator"]), "bash_command", "question"}
    others = [value for name, value in arguments.items() if name not in common]
    return TaskCode(
        command=None if command is None else str.__str__(str(command)),
        templates=tuple(_templates(others)),
    )


def _templates(value: Any) -> Iterator[str]:
    """Which of an unknown operator's arguments are templates is taken from how they look."""
    if type(value) is str and ("{{" in value or "{%" in value):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _templates(item)
