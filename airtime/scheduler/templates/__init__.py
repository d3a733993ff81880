"""Jinja templates, rendered in a sandbox with the names that Airflow gives a task."""

from typing import Any

from jinja2 import Undefined

from airtime.model.definitions import Dag, Task
from airtime.model.rows import TaskInstance
from airtime.model.run_facts import RunFacts
from airtime.scheduler.installation import Installation
from airtime.scheduler.templates.context import Context
from airtime.scheduler.templates.sandbox import RenderError, render_in
from airtime.scheduler.templates.values import placeholders_met, shown

__all__ = ["context_values", "placeholders_met", "render", "render_native", "render_task", "shown"]


def render(text: str, airflow: Installation, ti: TaskInstance, dag: Dag, task: Task) -> str:
    if "{" not in text and not task.code.jinja.options:
        return text
    return str(render_in(_context(airflow, ti, dag, task), text))


def render_native(text: str, airflow: Installation, ti: TaskInstance, dag: Dag, task: Task) -> Any:
    """Even plain text is read as Python where it can be, so "3" gives a number."""
    return render_in(_context(airflow, ti, dag, task), text, native=True)


def _context(airflow: Installation, ti: TaskInstance, dag: Dag, task: Task) -> Context:
    return Context(airflow.version, airflow.now, dag, task, RunFacts.of(ti.run), ti, airflow)


def context_values(
    names: frozenset[str], airflow: Installation, ti: TaskInstance, dag: Dag, task: Task
) -> dict[str, Any]:
    """What a task's function gets for those of these names that its context has."""
    found = _context(airflow, ti, dag, task).values(names).items()
    return {name: value for name, value in found if not isinstance(value, Undefined)}


def render_task(airflow: Installation, ti: TaskInstance, dag: Dag, task: Task) -> str | None:
    """Render a task's templates into its try's log. Returns its bash command, if it has one."""
    code = task.code
    command, rendered = code.command, []
    for template in code.missing_files:
        if template.is_no_file_name:
            name = code.secrets.cover(template.text)
            raise RenderError(f"it ends like a file name, and there is no file {name!r}", 1)
    for template in code.templates:
        try:
            text = render(template.text, airflow, ti, dag, task)
        except RenderError as error:
            if template.certain:
                raise
            cause = f"{error.cause} (if {template.argument} is a template, as airtime assumes)"
            raise RenderError(cause, error.line) from None
        rendered.append((template.text, text))
        if template.argument == "bash_command":
            command = text
    if rendered:
        ti.add_to_try(rendered=tuple(rendered))
    is_shown = airflow.version.shows_a_bash_sensors_command or "BashSensor" not in task.classes
    return command if is_shown else None
