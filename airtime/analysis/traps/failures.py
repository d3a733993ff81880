"""Tasks that fail for what their templates or their callables ask of Airflow."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from jinja2 import nodes
from jinja2.defaults import DEFAULT_NAMESPACE

from airtime.analysis.names import lines, mentions
from airtime.analysis.traps.case import Case, Trap
from airtime.common.times import whole
from airtime.loading.catalogue.context import recorded
from airtime.model.code import Function, Template
from airtime.model.definitions import Task
from airtime.model.rows import RunType
from airtime.model.run_facts import RunFacts
from airtime.simulation.templates import FaultKind, TemplateFault, fault_in, parsed
from airtime.timetables.base import Interval
from airtime.timetables.simple import Never

BRANCHES = (nodes.If, nodes.CondExpr, nodes.And, nodes.Or, nodes.For)


class Failure(NamedTuple):
    task: Task
    template: Template
    error: TemplateFault

    @property
    def place(self) -> str:
        return lines.place_of(self.task.code, self.template, self.error.line)


def first_run(case: Case) -> RunFacts:
    """The DAG's first scheduled run, or else one that is triggered now."""
    now = whole(case.now)
    info = case.forecast.backlog.first or next((run.info for run in case.coming), None)
    kind = RunType.SCHEDULED if info else RunType.MANUAL
    interval, due = info or (Interval(now, now), now)
    named_for = due if case.forecast.version.names_runs_by_run_after else interval.start
    return RunFacts(
        f"{kind}__{named_for.isoformat()}", kind, interval.start, interval, due, max(now, due)
    )


def _error_in(case: Case, run: RunFacts, task: Task, template: Template) -> TemplateFault | None:
    return fault_in(template.text, case.forecast.version, case.now, case.dag, task, run)


def _failures(case: Case, run: RunFacts) -> Iterator[Failure]:
    for task in case.dag.tasks.values():
        for template in task.code.templates:
            if error := _error_in(case, run, task, template):
                yield Failure(task, template, error)


def _fails(task: Task, template: Template, when: str) -> str:
    if template.certain:
        return f"The task {task.task_id} fails {when}."
    return f"If {task.operator} renders {template.argument}, the task {task.task_id} fails {when}."


def _branches(task: Task, template: Template) -> bool:
    return any(parsed(template.text, task.code.jinja).find_all(BRANCHES))


def broken_templates(case: Case) -> Iterator[Trap]:
    run, version = first_run(case), case.forecast.version
    known = {*recorded(version.name).names, *DEFAULT_NAMESPACE, "loop"}
    near = cache(lambda name: get_close_matches(name, sorted(known), 1, 0.75))
    for failure in _failures(case, run):
        task, template, error = failure
        if error.kind is FaultKind.NAME_OF_OTHER_VERSION:
            continue  # missing_names reports this one
        names = [name for name, _ in mentions.needed(template.text, task.code.jinja)]
        unknown = [
            name for name in names if "." not in name and name not in {*known, *task.code.macros}
        ]
        when, fix = "in the DAG's first run", "Correct the template."
        if error.kind is FaultKind.SYNTAX:
            when = "in every run"
            fix += " Text that is not Jinja goes between {% raw %} and {% endraw %}."
        elif unknown and error.kind is FaultKind.UNDEFINED_NAME:
            when = when if _branches(task, template) else "in every run"
            guess = near(unknown[0])
            fix = (
                f"Did you mean {guess[0]}?"
                if guess
                else f"Define {unknown[0]} in user_defined_macros."
            )
        elif earlier := [
            name for name in names if name.startswith("prev_") and name.endswith("_success")
        ]:
            when += ", and in every run until one has succeeded"
            fix = f"Give it a value for the first run, as in ({earlier[0]} or logical_date)."
        elif any(name.startswith("dag_run.conf.") for name in names):
            fix += (
                " A scheduled run has an empty conf: read it with dag_run.conf.get(key, default)."
            )
        yield Trap(
            failure.place,
            f"a template cannot be rendered ({error.cause.rstrip('.')})",
            _fails(task, template, when),
            fix,
            "error" if template.certain else "warning",
            "broken-template",
        )


def missing_names(case: Case) -> Iterator[Trap]:
    version, run = case.forecast.version, first_run(case)
    for mention in mentions.lost_names(case.dag, version):
        task, code = mention.use.task, mention.use.code
        fails = mention.fails and mention.certain
        if isinstance(code, Function):
            effect = _in_function(task, code, mention.fails)
            fails = fails and not code.is_callback
        elif not mention.fails and not _error_in(case, run, task, code):
            effect = f"The task {task.task_id} gets no value for it."
        else:
            when = (
                "whenever that part of the template is reached"
                if _branches(task, code)
                else "in every run"
            )
            effect, fails = _fails(task, code, when), mention.certain
        title = f"{version} has no {mention.name}"
        yield Trap(
            mention.place,
            title,
            effect,
            mention.advice,
            "error" if fails else "warning",
            "missing-name",
        )


def _in_function(task: Task, function: Function, fails: bool) -> str:
    if not fails:
        return f"{function.name}() gets None or its default in place of the value."
    who = f"The callback {function.name}()" if function.is_callback else f"The task {task.task_id}"
    return f"{who} fails in every run that reaches this line."


def undated_runs(case: Case) -> Iterator[Trap]:
    """On Airflow 3 a run that is triggered, by hand or by an asset, need not have a date."""
    if not isinstance(case.dag.timetable, Never):
        return
    run = first_run(case)._replace(logical_date=None, interval=None)
    for use in mentions.uses(case.dag, recorded(case.forecast.version.name).only_with_a_date):
        when = "in each run that is triggered without a logical date"
        if isinstance(use.code, Function):
            if not use.required or use.code.is_callback:
                continue
            effect, certain = f"The task {use.task.task_id} fails at this line {when}.", True
            fix = 'Use context["dag_run"].run_after, which every run has.'
        elif _error_in(case, run, use.task, use.code):
            effect, certain = _fails(use.task, use.code, when), use.code.certain
            fix = "Write {{ dag_run.run_after | ds }}, which every run has."
        else:
            continue
        title = f"a triggered run may have no {use.name}"
        yield Trap(use.place, title, effect, fix, "error" if certain else "warning", "undated-run")


def command_taken_for_a_file(case: Case) -> Iterator[Trap]:
    for task in case.dag.tasks.values():
        for template in task.code.missing_files:
            if template.is_no_file_name:
                yield Trap(
                    lines.place_of_text(task.code, template.text),
                    f"{template.argument} is treated as a file name, because of its ending",
                    _fails(task, template, "in every run, with TemplateNotFound"),
                    "Put a space at its end.",
                    "error",
                    "template-not-found",
                )
