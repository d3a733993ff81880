"""Jinja, set up as Airflow and the DAG set it up.

A call, filter or lookup that is given a placeholder gives that placeholder back.
"""

import traceback
from collections.abc import Callable
from datetime import date
from functools import lru_cache, partial, wraps
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.nativetypes import NativeEnvironment
from jinja2.sandbox import SandboxedEnvironment

from airtime.common import linux
from airtime.common.errors import AirtimeError
from airtime.loading.catalogue.context import recorded
from airtime.loading.unknown import mark_in
from airtime.model.code import Jinja
from airtime.scheduler.templates.context import Context
from airtime.scheduler.templates.values import FORMATS, Placeholder


class RenderError(AirtimeError):
    def __init__(self, cause: str, line: int, error: Exception | None = None) -> None:
        super().__init__(f"its template could not be rendered: {cause}")
        self.cause, self.line, self.error = cause, line, error


def _placeholder_among(values: tuple[Any, ...]) -> Placeholder | None:
    """The first placeholder. An undefined name beside it still fails, as it would on Airflow."""
    placeholders = [value for value in values if type(value) is Placeholder]
    if not placeholders:
        return None
    for value in values:
        if isinstance(value, jinja2.StrictUndefined):
            value._fail_with_undefined_error()
    return placeholders[0]


class Sandbox(SandboxedEnvironment):
    def call(self, context: Any, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        placeholder = _placeholder_among((function, *args, *kwargs.values()))
        owner = getattr(function, "__self__", None)
        if isinstance(owner, date) and function.__name__ == "strftime":
            function = partial(linux.strftime, owner)
        return placeholder or super().call(context, function, *args, **kwargs)

    def getitem(self, obj: Any, argument: Any) -> Any:
        unknown = isinstance(argument, Placeholder) and not isinstance(obj, jinja2.Undefined)
        return argument if unknown else super().getitem(obj, argument)


class NativeSandbox(Sandbox, NativeEnvironment):
    """For render_template_as_native_obj: a template gives a value, which need not be text."""


def _passing_placeholders(real: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(real)
    def apply(*args: Any, **kwargs: Any) -> Any:
        return _placeholder_among(args) or real(*args, **kwargs)

    return apply


def _own_filter(name: str) -> Callable[..., Any]:
    @jinja2.pass_context  # or Jinja would work out `"a" | name` just once, as it compiles
    def apply(*args: Any, **_: Any) -> Placeholder | None:
        return _placeholder_among((Placeholder(name), *args))

    return apply


@lru_cache(maxsize=64)
def environment(version: str, setup: Jinja, native: bool = False) -> Sandbox:
    real = recorded(version)
    options: dict[str, Any] = {
        "undefined": getattr(jinja2, setup.undefined),
        "extensions": real.extensions,
        "loader": jinja2.FileSystemLoader(setup.folders),
    }
    sandbox = (NativeSandbox if native else Sandbox)(**options | dict(setup.options))
    filters: dict[str, Any] = sandbox.filters
    for name in real.filters:
        filters[name] = lambda when, form=FORMATS[name]: None if when is None else form(when)
    filters.update(
        {
            name: _passing_placeholders(function)
            for name, function in filters.items()
            if name not in ("default", "d")
        }
    )
    filters.update({name: _own_filter(name) for name in setup.filters})
    return sandbox


def draws_on_files(tree: nodes.Template) -> bool:
    return any(tree.find_all((nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)))


@lru_cache(maxsize=4096)
def _compiled(
    text: str, version: str, setup: Jinja, native: bool
) -> tuple[jinja2.Template, frozenset[str] | None]:
    """With the names that it uses, or None if it includes another file, which may use any."""
    sandbox = environment(version, setup, native)
    tree = sandbox.parse(text)
    names = frozenset(node.name for node in tree.find_all(nodes.Name))
    template = sandbox.from_string(tree)
    template.globals = dict(template.globals)  # each render copies them, and a ChainMap is slow
    return template, None if draws_on_files(tree) else names


def render_in(context: Context, text: str, native: bool = False) -> Any:
    """Where it fails only for what airtime does not know, the text comes back as it is."""
    code, version = context.task.code, context.version.name
    try:
        template, names = _compiled(text, version, code.jinja, native)
        if names is None:
            names = frozenset(
                name for name in (*recorded(version).names, *code.macros) if "." not in name
            )
        rendered = template.render(context.values(names))
        return str(rendered) if isinstance(rendered, jinja2.Undefined) else rendered
    except Exception as error:
        if not _would_really_fail(error, context, text):
            return text
        cause = code.secrets.cover_sentence(str(error)) or type(error).__name__
        raise RenderError(cause, _line_of(error), error) from None


def _would_really_fail(error: Exception, context: Context, text: str) -> bool:
    setup = context.task.code.jinja
    if not setup.complete or isinstance(error, jinja2.TemplateNotFound) or mark_in(str(error)):
        return False
    if isinstance(error, jinja2.UndefinedError):
        return True
    if isinstance(error, jinja2.TemplateSyntaxError):
        return not mark_in(text)
    return not (
        context.used_a_placeholder or mark_in(text) or any(name in text for name in setup.filters)
    )


def _line_of(error: Exception) -> int:
    if isinstance(error, jinja2.TemplateSyntaxError) and not error.filename:
        return error.lineno
    frames = traceback.walk_tb(error.__traceback__)
    return next((line for frame, line in frames if frame.f_code.co_filename == "<template>"), 1)
