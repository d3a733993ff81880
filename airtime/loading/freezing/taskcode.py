"""What a task would render and call, as far as that can be seen without running it."""

import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from types import FunctionType
from typing import Any

from airtime.common.secrets import Secrets
from airtime.loading.catalogue import spellings
from airtime.loading.catalogue.context import recorded
from airtime.loading.parse import FILE_KEY, current
from airtime.loading.source import MAX_BYTES
from airtime.loading.standins.assets import time_part
from airtime.loading.unknown import mark_in
from airtime.model.code import Function, Jinja, TaskCode, Template

SCHEDULE = ("schedule", "timetable")
USUAL_ENDINGS = (".sql", ".hql", ".sh")
METHODS = ("execute", "poke", "pre_execute", "post_execute", "execute_complete")
UNDEFINED = re.compile(r"jinja2(?:\.runtime)?\.((?:Strict|Debug|Chainable)?Undefined)\b")
PLAIN = (str, int, float, bool)


def code_of(operator: Any, dag: Any, values: object) -> TaskCode:
    """`values` are those of its arguments and params."""
    given, jinja = vars(operator), _jinja(vars(dag))
    command = None if given.get("bash_command") is None else str.__str__(str(given["bash_command"]))
    templates, missing = [], []
    for template, is_file in _texts(operator, given | {"bash_command": command}):
        if is_file:
            if not (read := _read(template, jinja.folders)):
                missing.append(template)
                continue
            command = read.text if template.argument == "bash_command" else command
            templates.append(read)
        elif "{{" in template.text or "{%" in template.text or jinja.options:
            templates.append(template)
    if expansion := operator._airtime.mapping:
        given = given | _with_expanded(given, expansion.by_keyword, operator._airtime.is_decorated)
    functions = [(name, _function(name, value, given)) for name, value in _callables(operator, dag)]
    macros = vars(dag).get("user_defined_macros")
    secrets = current().secrets
    if has_secrets := secrets and secrets.may_be_in([values, macros]):
        secrets = secrets.also({}, (template.text for template in templates if template.file))
    return TaskCode(
        command=command,
        templates=tuple(templates),
        place=operator._airtime.place,
        source=file.text if (file := current().files.get(current().file)) else "",
        secrets=secrets if has_secrets else Secrets(),
        jinja=jinja,
        macros=_plain_values(macros) if isinstance(macros, dict) else {},
        dag_attributes=_plain_values(vars(dag)),
        names_a_timetable=any(
            type(time_part(vars(dag).get(name))).__name__.endswith("Timetable") for name in SCHEDULE
        ),
        functions=tuple(function for _, function in functions if function),
        missing_files=tuple(missing),
        unread_functions=tuple(name for name, function in functions if not function),
    )


def _with_expanded(given: dict[str, Any], lists: Any, is_decorated: bool) -> dict[str, Any]:
    """The op_kwargs of a mapped task, or `...` if their names are not known."""
    if lists and is_decorated:
        return {"op_kwargs": given["op_kwargs"] | lists}
    return {} if lists and lists.keys().isdisjoint(("op_args", "op_kwargs")) else {"op_kwargs": ...}


def _plain_values(values: dict[str, Any]) -> dict[str, Any]:
    """Anything else may be task code, which is never run."""

    def plain(value: Any) -> Any:
        if isinstance(value, datetime):
            return datetime.fromisoformat(value.isoformat())
        return value if type(value) in PLAIN and not mark_in(value) else None

    return {name: plain(value) for name, value in values.items()}


def _texts(operator: Any, given: dict[str, Any]) -> Iterator[tuple[Template, bool]]:
    """Each string that the operator renders, and whether it takes it for a file's name.

    Airflow goes by the ending alone, so to it `bash run.sh` is a file's name too.
    Of an operator that airtime does not know, any argument may be rendered.
    """
    kind = type(operator)
    is_flavour = kind._airtime_kind.is_task_flavour
    airflow_class = "PythonOperator" if is_flavour else kind._airtime_kind.airflow_class
    real = recorded(current().version.name).operators.get(airflow_class)
    own = set(_strings(kind.template_fields))
    inherited = {"bash_command", *(real["fields"] if real else ())}
    sure = own or (set(real["fields"]) if real else set())
    endings = tuple(_strings(kind.template_ext)) or tuple(real["endings"] if real else ())
    maybe = inherited
    if not real:
        maybe = given.keys() - spellings.arguments_of(["BaseOperator"])
    for name in sorted(sure | maybe):
        for text in _strings(given.get(name)):
            known = name in sure and (real or endings)
            like_a_path = not re.search(r"[\s{:]", text)
            is_file = (
                text.endswith(endings)
                if known
                else like_a_path and text.endswith(endings or USUAL_ENDINGS)
            )
            yield Template(text, name, name in sure), is_file
    if prompt := operator._airtime.prompt:
        for name in ("subject", "body"):
            for text in _strings(getattr(prompt, name)):
                yield Template(text, name, True), False


def _strings(value: Any) -> Iterator[str]:
    if type(value) is str:
        yield value
    elif isinstance(value, dict | list | tuple | set):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _read(template: Template, folders: tuple[str, ...]) -> Template | None:
    parts = PurePosixPath(template.text.lstrip("/")).parts
    for folder in folders if ".." not in parts else ():
        path = Path(folder, *parts)
        with suppress(OSError, ValueError):
            if path.is_file() and path.stat().st_size <= MAX_BYTES:
                return template._replace(text=path.read_text(encoding="utf-8"), file=template.text)
    return None


def _jinja(given: dict[str, Any]) -> Jinja:
    names = ("user_defined_macros", "user_defined_filters", "jinja_environment_kwargs")
    complete = all(isinstance(given.get(name), dict | None) for name in names)
    filters, options = (
        dict(given[name]) if isinstance(given.get(name), dict) else {} for name in names[1:]
    )
    chosen = options.pop("undefined", given.get("template_undefined"))
    undefined = None if chosen is None else UNDEFINED.search(repr(chosen))
    extensions = options.get("extensions", ())
    if isinstance(extensions, list | tuple) and all(
        type(name) is str and name.startswith("jinja2.ext.") for name in extensions
    ):
        known = {"extensions": tuple(extensions)} if "extensions" in options else {}
    else:
        known = {}
    known |= {name: value for name, value in options.items() if type(value) in PLAIN}
    file = current().files.get(current().file)
    searched = given.get("template_searchpath")
    folders = searched if isinstance(searched, list | tuple) else [searched]
    folders = [file and file.path and file.path.parent, *folders]
    return Jinja(
        options=tuple(known.items()),
        undefined=undefined[1] if undefined else "StrictUndefined",
        filters=tuple(filters),
        folders=tuple(str(path) for path in folders if type(path) is str or isinstance(path, Path)),
        complete=complete and len(known) == len(options) and (chosen is None or bool(undefined)),
    )


def _callables(operator: Any, dag: Any) -> Iterator[tuple[str, Any]]:
    """By the argument or the method that holds each."""
    for name, value in (*vars(operator).items(), *vars(dag).items()):
        if name in ("python_callable", *METHODS) or (
            name.endswith("_callback") and name[:3] == "on_"
        ):
            for each in value if isinstance(value, list | tuple) else [value]:
                if each is not None:
                    yield name, each
    for name in METHODS:
        method = getattr(type(operator), name, None)
        if isinstance(method, FunctionType) and FILE_KEY in inspect.unwrap(method).__globals__:
            yield f"self.{name}", method


def _function(argument: str, value: Any, given: dict[str, Any]) -> Function | None:
    """None if its text is not among the user's files."""
    by_keyword = argument == "python_callable"
    args = given.get("op_args") if by_keyword else ()
    named = given.get("op_kwargs") if by_keyword else {}
    if not isinstance(args, list | tuple | None) or not isinstance(named, dict | None):
        return None  # which parameters it takes from the context cannot be told
    positional, keywords = len(args or ()) + argument.startswith("self."), set(named or ())
    if isinstance(value, partial):
        positional, keywords = positional + len(value.args), keywords | value.keywords.keys()
        value = value.func
    if inspect.ismethod(value):
        positional, value = positional + 1, value.__func__
    while isinstance(value, FunctionType) and hasattr(value, "__wrapped__"):
        value = value.__wrapped__
    parse = current()
    if not isinstance(value, FunctionType) or value.__globals__.get(FILE_KEY) not in parse.files:
        return None
    file = value.__globals__[FILE_KEY]
    return Function(
        name=value.__code__.co_name,
        file=None if file == parse.file else file,
        source=parse.files[file].text,
        line=value.__code__.co_firstlineno,
        by_keyword=by_keyword,
        positional=positional,
        keywords=frozenset(keywords),
        is_callback=argument.endswith("_callback"),
    )
