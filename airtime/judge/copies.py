"""The copies of a mapped task, each as the ordinary task that it amounts to."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from airtime.model.code import Template
from airtime.model.definitions import Dag, Task
from airtime.model.expansion import Expansion, references

MOST = 1024  # copies that are looked at one by one
SCRIPTS = (".sh", ".bash")
RENDERED = ("bash_command", "env", "op_args", "op_kwargs")  # by each operator that has them


def working_tasks(dag: Dag) -> Iterator[Task]:
    """Its tasks, with the copies of a mapped one in its place, if the file lists them."""
    for task in dag.tasks.values():
        count = _count(task.mapping)
        yield from [task] if count is None else (copy_of(task, index) for index in range(count))


def copy_of(task: Task, map_index: int) -> Task:
    """The task itself, if the file does not list the values of that copy."""
    if not task.mapping or not 0 <= map_index < (_count(task.mapping) or 0):
        return task
    given, code = _values(task.mapping, map_index), task.code
    if task.call and task.call.is_decorated:
        given = {"op_kwargs": {**(task.arguments.get("op_kwargs") or {}), **given}}
    texts = [
        Template(text, name, name in RENDERED) for name in given for text in _strings(given[name])
    ]
    files = [it for it in texts if it.text.endswith(SCRIPTS) and it.argument == "bash_command"]
    code = replace(
        code,
        command=str(given["bash_command"]) if "bash_command" in given else code.command,
        templates=(*code.templates, *(it for it in texts if "{" in it.text and it not in files)),
        missing_files=(*code.missing_files, *files),
    )
    return replace(task, arguments={**task.arguments, **given}, code=code, mapping=None)


def _count(mapping: Expansion | None) -> int | None:
    if not mapping or any(references(mapping.sources)) or (mapping.length or 0) > MOST:
        return None
    return mapping.length


def _values(mapping: Expansion, index: int) -> Mapping[str, Any]:
    """With several lists, the last one changes fastest. A dict gives pairs of key and value."""
    if mapping.by_keyword is None:
        return given if isinstance(given := mapping.dicts[index], dict) else {}
    found = {}
    for name, source in reversed(list(mapping.by_keyword.items())):
        index, own = divmod(index, len(source))
        found[name] = list(source.items())[own] if isinstance(source, dict) else source[own]
    return found


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
