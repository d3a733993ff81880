"""Jinja templates, rendered in a sandbox with the names that Airflow gives a task."""

from airtime.scheduler.rows import Database, TaskInstance, Try
from airtime.scheduler.templates.context import DATED, Context, RunFacts
from airtime.scheduler.templates.old_names import OLD_NAMES
from airtime.scheduler.templates.sandbox import RenderError, render_in
from airtime.scheduler.templates.values import shown

__all__ = ["DATED", "OLD_NAMES", "render", "render_task", "shown"]


def render(text: str, db: Database, ti: TaskInstance, attempt: Try) -> str:
    if "{" not in text and not attempt.task.code.jinja.options:
        return text
    run = RunFacts.of(ti.run)
    return render_in(Context(db.version, db.now, attempt.dag, attempt.task, run, ti), text)


def render_task(db: Database, ti: TaskInstance, attempt: Try) -> str | None:
    """Render all of a task's templates. Returns its bash command, if it has one."""
    code = attempt.task.code
    command = code.command
    for template in code.missing_files:
        if template.is_no_file_name:
            raise RenderError(f"it ends like a file's name, and there is no {template.text!r}", 1)
    for template in code.templates:
        try:
            text = render(template.text, db, ti, attempt)
        except RenderError as error:
            if template.certain:
                raise
            cause = f"{error.cause} (if {template.argument} is a template, as airtime assumes)"
            raise RenderError(cause, error.line) from None
        if template.argument == "bash_command":
            command = text
    return command
