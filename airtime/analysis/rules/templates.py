"""Tasks that fail for what their templates or their callables ask of Airflow."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches

from jinja2 import nodes
from jinja2.defaults import DEFAULT_NAMESPACE

from airtime.analysis.names import lines, mentions
from airtime.analysis.project import Case
from airtime.analysis.rules.registry import Found, rule
from airtime.common import words
from airtime.common.times import whole
from airtime.judge.copies import working_tasks
from airtime.loading.catalogue.context import recorded
from airtime.model.code import Function, Template
from airtime.model.definitions import Task
from airtime.model.rows import RunType
from airtime.model.run_facts import RunFacts
from airtime.simulation.templates import FaultKind, TemplateFault, fault_in, parsed
from airtime.timetables.base import Interval
from airtime.timetables.simple import Never
from airtime.versions import Version

BRANCHES = (nodes.If, nodes.CondExpr, nodes.And, nodes.Or, nodes.For)


def first_run(case: Case) -> RunFacts:
    """The DAG's first scheduled run, or else one that is triggered now."""
    now = whole(case.now)
    info = case.forecast.backlog.first or next((run.info for run in case.coming), None)
    kind = RunType.SCHEDULED if info else RunType.MANUAL
    interval, due = info or (Interval(now, now), now)
    named_for = due if case.version.names_runs_by_run_after else interval.start
    run_id = f"{kind}__{named_for.isoformat()}"
    return RunFacts(run_id, kind, interval.start, interval, due, max(now, due))


def _fault(case: Case, run: RunFacts, task: Task, template: Template) -> TemplateFault | None:
    return fault_in(template.text, case.version, case.now, case.dag, task, run)


def _fails(task: Task, code: Template | Function, when: str = "") -> str:
    if isinstance(code, Function):
        who = f"The callback {code.name}()" if code.is_callback else f"The task {task.task_id}"
        return f"{who} fails {when or 'in every run that reaches this line'}."
    if not when:
        branches = any(parsed(code.text, task.code.jinja).find_all(BRANCHES))
        when = "whenever that part of the template is reached" if branches else "in every run"
    who = "The" if code.certain else f"If {task.operator} renders {code.argument}, the"
    return f"{who} task {task.task_id} fails {when}."


@rule("broken-template", "error")
def broken_template(case: Case) -> Iterator[Found]:
    """A template cannot be rendered.

    Its task fails. If airtime does not know that the operator renders it, this is a note.

    Example:
        with DAG("sales"):
            BashOperator(task_id="load", bash_command="load {{ dss }}")
    Instead:
        with DAG("sales"):
            BashOperator(task_id="load", bash_command="load {{ ds }}")
    """
    run, known = first_run(case), {*recorded(case.version.name).names, *DEFAULT_NAMESPACE, "loop"}
    for task, template in ((t, each) for t in working_tasks(case.dag) for each in t.code.templates):
        error = _fault(case, run, task, template)
        if not error or error.kind is FaultKind.NAME_OF_OTHER_VERSION:  # that is missing-name
            continue
        names = [name for name, _ in mentions.needed(template.text, task.code.jinja)]
        unknown = [
            n for n in names if "." not in n and n not in known and n not in task.code.macros
        ]
        earlier = [n for n in names if n.startswith("prev_") and n.endswith("_success")]
        when, fix, matters = "in the DAG's first run", "Correct the template.", template.certain
        if error.kind is FaultKind.SYNTAX:
            when = "in every run"
            fix += " Text that is not Jinja goes between {% raw %} and {% endraw %}."
        elif unknown and error.kind is FaultKind.UNDEFINED_NAME:
            when, fix = "", f"Define {unknown[0]} in user_defined_macros."
            for guess in get_close_matches(unknown[0], sorted(known), 1, 0.75):
                fix = f"Did you mean {guess}?"
        elif earlier:
            when += ", and in every run until one has succeeded"
            fix = f"Give it a value for the first run, as in ({earlier[0]} or logical_date)."
            matters = matters and case.new
        elif any(name.startswith("dag_run.conf.") for name in names):
            fix = "A scheduled run has an empty conf: read it with dag_run.conf.get(key, default)."
        yield Found(
            lines.place_of(task.code, template, error.line),
            f"A template cannot be rendered ({error.cause.rstrip('.')}). "
            f"{_fails(task, template, when)}",
            fix,
            None if matters else "note",
        )


@rule("missing-name", "error")
def missing_name(case: Case) -> Iterator[Found]:
    """A template or a callable takes a name from the context that this version does not have.

    Its task fails. If the code goes on without the value, this is a warning.

    Example:
        with DAG("sales"):
            BashOperator(task_id="load", bash_command="load {{ execution_date }}")
    Instead:
        with DAG("sales"):
            BashOperator(task_id="load", bash_command="load {{ logical_date }}")
    """
    return names_lacking_on(case.version, case)


def names_lacking_on(version: Version, case: Case) -> Iterator[Found]:
    alike = defaultdict(list)  # the uses of one name in one template or function
    for use, _, advice in mentions.lost_names(case.dag, version):
        alike[use.name, use.required, use.task.task_id, use.code, advice].append(use)
    for (*_, advice), (lost, *others) in alike.items():
        task, code = lost.task, lost.code
        if isinstance(code, Function):
            fails, is_fatal = lost.required, not code.is_callback
        else:
            run, is_fatal = first_run(case), code.certain
            fails = lost.required or bool(
                fault_in(code.text, version, case.now, case.dag, task, run)
            )
        effect = _fails(task, code) if fails else f"The task {task.task_id} goes on without it."
        text = f"{version} has no {lost.name}. {effect}"
        if others:
            text += f" It is also used on {words.listing(each.place for each in others)}."
        yield Found(lost.place, text, advice, None if fails and is_fatal else "warning")


@rule("undated-run", "error")
def undated_run(case: Case) -> Iterator[Found]:
    """A task reads a date that some of its runs do not have.

    On Airflow 3, a run that an asset starts has no logical date, no `ds` and no data interval.
    A manual run can be given one, so for a DAG with no schedule this is a note.

    Example:
        with DAG("report", schedule=[Asset("orders")]):
            BashOperator(task_id="build", bash_command="build {{ ds }}")
    Instead:
        with DAG("report", schedule=[Asset("orders")]):
            BashOperator(task_id="build", bash_command="build {{ dag_run.run_after | ds }}")
    """
    dag = case.dag
    if not dag.assets and not isinstance(dag.timetable, Never):
        return
    run = first_run(case)._replace(logical_date=None, interval=None)
    which = "that an asset starts" if dag.assets else "that is triggered without a logical date"
    for use in mentions.uses(dag, recorded(case.version.name).only_with_a_date):
        if isinstance(code := use.code, Function):
            fails, is_fatal = use.required, not code.is_callback
            fix = 'Use context["dag_run"].run_after, which every run has.'
        else:
            fails, is_fatal = bool(_fault(case, run, use.task, code)), code.certain
            fix = "Write {{ dag_run.run_after | ds }}, which every run has."
        if fails:
            text = f"On {case.version} a run {which} has no {use.name}. "
            text += _fails(use.task, code, "in each such run")
            yield Found(
                use.place, text, fix, "note" if not dag.assets else None if is_fatal else "warning"
            )


@rule("template-not-found", "error")
def template_not_found(case: Case) -> Iterator[Found]:
    """A command ends like the name of a template file, as with `.sh`.

    Airflow looks for a file of that name, and the task fails with TemplateNotFound.

    Example:
        with DAG("sales"):
            BashOperator(task_id="load", bash_command="bash /opt/load.sh")
    Instead:
        with DAG("sales"):
            BashOperator(task_id="load", bash_command="bash /opt/load.sh ")
    """
    for task in working_tasks(case.dag):
        for template in (each for each in task.code.missing_files if each.is_no_file_name):
            yield Found(
                lines.place_of_text(task.code, template.text),
                f"{template.argument} is treated as a file name, because of its ending. "
                f"{_fails(task, template, 'in every run, with TemplateNotFound')}",
                "Put a space at its end.",
            )
