"""What tasks do that hides a failure, or that Airflow 3 no longer lets them do."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from jinja2 import nodes

from airtime.analysis.findings import place_at
from airtime.analysis.names import callables, lines
from airtime.analysis.project import Case
from airtime.analysis.rules.registry import Found, rule
from airtime.analysis.upgrade.blockers import is_guarded
from airtime.judge.copies import working_tasks
from airtime.loading.source import DagFile
from airtime.model import syntax
from airtime.model.code import Function
from airtime.model.definitions import Task
from airtime.simulation.templates import parsed
from airtime.versions import AIRFLOW_3

IGNORE_FAILURES = {"all_done", "always", "dummy", "one_failed", "all_failed", "one_done"}
USES_THE_DATABASE = re.compile(
    r"airflow\.(utils\.(session|db)\.(create_session|provide_session|merge_conn)"
    r"|settings\.Session"
    r"|models\.(\w+\.)?(DagRun\.find|DagModel\.get_\w+|Pool\.\w+_pools?)"
    r"|api\.common\.(experimental\.)?(trigger_dag|delete_dag|mark_tasks)\.\w+)"
)


@rule("green-after-failure", "warning")
def green_after_failure(case: Case) -> Iterator[Found]:
    """A task can fail, and its run still succeeds.

    Only the last tasks decide the state of a run, and their trigger rule can ignore a failure.
    So nobody is told, and nobody runs it again. If other failures do fail the run, this is a note.
    A teardown is not counted as a last task, unless it has `on_failure_fail_dagrun=True`.

    Example:
        with DAG("sales"):
            load = BashOperator(task_id="load", bash_command="load")
            load >> BashOperator(task_id="tidy", bash_command="tidy", trigger_rule="all_done")
    Instead:
        with DAG("sales"):
            load = BashOperator(task_id="load", bash_command="load")
            load >> BashOperator(task_id="tidy", bash_command="tidy").as_teardown()
    """
    tasks = case.dag.tasks
    last = {name for name, task in tasks.items() if task.decides_run}
    ignored = {
        n for n, task in tasks.items() if task.is_teardown and not task.on_failure_fail_dagrun
    }
    lenient = {
        n for n, task in tasks.items() if task.trigger_rule in IGNORE_FAILURES or task.is_teardown
    }
    if lenient <= ignored or case.dag.unknown_tasks:
        return
    noticed: set[str] = set()  # the tasks whose failure fails the run
    watched: set[str] = set()  # those at or before a task that may fail the run on purpose
    for name, task in reversed(list(tasks.items())):
        held_back = (
            n for n in task.downstream if n not in lenient or _is_set_up_by(task, tasks[n])
        )
        if task.decides_run or noticed.intersection(held_back):
            noticed.add(name)
        from_here = (tasks[n] for n in {name, *case.dag.below(name)}) if name in lenient else ()
        if watched.intersection(task.downstream) or any(map(_may_raise, from_here)):
            watched.add(name)
    for task in (tasks[name] for name in reversed(list(tasks)) if name not in noticed):
        if task.is_empty or task.task_id in watched | ignored:
            continue
        for name in sorted(case.dag.below(task.task_id) & lenient - ignored):
            how = f"with the trigger rule {tasks[name].trigger_rule}"
            other_way = "make this one a teardown with .as_teardown()"
            if tasks[name].is_teardown:
                how = "as a teardown that decides the state of the run"
                other_way = "remove on_failure_fail_dagrun"
            yield Found(
                tasks[name].code.place,
                f"The run can succeed when {task.task_id} fails, because {name} comes "
                f"after it {how}.",
                f"Add a last task that needs the others to succeed, or {other_way}.",
                None if last <= lenient else "note",
            )
            return


def _is_set_up_by(task: Task, following: Task) -> bool:
    """A teardown runs after any failure but that of its setup."""
    return task.is_setup and following.is_teardown


def _may_raise(task: Task) -> bool:
    """As a task does that is there to fail the run."""
    sources = (each.source for each in task.code.functions if not each.is_callback)
    raises = any(isinstance(node, ast.Raise) for text in sources for node in syntax.nodes(text))
    exits = re.search(r"\b(exit|false)\b", task.code.command or "")
    return raises or bool(exits) or "python_callable" in task.code.unread_functions


def _calls(task: Task) -> Iterator[tuple[Function, ast.Call]]:
    return ((each, call) for each in task.code.functions for call in callables.calls(each))


@rule("database-in-task", "error")
def database_in_task(case: Case) -> Iterator[Found]:
    """A task uses Airflow's metadata database.

    On Airflow 3 a task has no access to it, and fails.

    Example:
        from airflow.models import DagRun
        with DAG("audit"):
            task(task_id="count")(lambda: len(DagRun.find(dag_id="sales")))()
    Instead:
        with DAG("audit"):
            task(task_id="count")(lambda ti: ti.get_dr_count(dag_id="sales"))()
    """
    for task in case.dag.tasks.values():
        for function, call in _calls(task):
            first, dot, rest = (name := ast.unparse(call.func)).partition(".")
            uses = USES_THE_DATABASE.fullmatch(
                _imports(function.source).get(first, "") + dot + rest
            )
            if (
                uses
                and not function.is_callback
                and not is_guarded(DagFile(function.source), call.lineno)
            ):
                yield Found(
                    place_at(call.lineno, function.file),
                    f"{name}() uses the metadata database, which a task cannot do on {AIRFLOW_3}. "
                    f"The task {task.task_id} fails there.",
                    "Use the REST API, or a method of ti, such as get_dr_count or get_task_states.",
                )


@lru_cache(maxsize=16)
def _imports(source: str) -> dict[str, str]:
    """The full name of each imported name."""
    found = {"airflow": "airflow"}
    for node in syntax.nodes(source):
        if isinstance(node, ast.ImportFrom):
            found |= {each.asname or each.name: f"{node.module}.{each.name}" for each in node.names}
        elif isinstance(node, ast.Import):
            found |= {each.asname: each.name for each in node.names if each.asname}
    return found


@rule("xcom-without-task-ids", "warning")
def xcom_without_task_ids(case: Case) -> Iterator[Found]:
    """`xcom_pull` is called without `task_ids`.

    Airflow 2 looks in every task of the run. Airflow 3 looks only in the task that asks.

    Example:
        with DAG("sales"):
            BashOperator(task_id="send", bash_command="send {{ ti.xcom_pull(key='rows') }}")
    Instead:
        with DAG("sales"):
            BashOperator(task_id="send", bash_command="send {{ ti.xcom_pull('load', key='rows') }}")
    """
    for task in working_tasks(case.dag):
        for place in _pulls_from_any_task(task):
            text = (
                f"On {AIRFLOW_3}, xcom_pull without task_ids reads only the task's own values, so "
                f"{task.task_id} does not get what another task pushed."
            )
            yield Found(place, text, "Add task_ids=, with the task that pushes the value.")


def _pulls_from_any_task(task: Task) -> Iterator[str]:
    """Not those of a key that the task pushes itself, or that it reads from its earlier runs."""
    names_a_task = {"task_ids", "include_prior_dates", None}
    calls = [(function, call, getattr(call.func, "attr", "")) for function, call in _calls(task)]
    own = {_key(call) for _, call, method in calls if method == "xcom_push"}
    for function, call, method in calls:
        given = {word.arg for word in call.keywords if ast.unparse(word.value) != "None"}
        if method == "xcom_pull" and not (call.args or given & names_a_task or _key(call) in own):
            yield place_at(call.lineno, function.file)
    for template in (each for each in task.code.templates if "xcom_pull" in each.text):
        for node in parsed(template.text, task.code.jinja).find_all(nodes.Call):
            named = (
                node.args or node.dyn_kwargs or {word.key for word in node.kwargs} & names_a_task
            )
            if getattr(node.node, "attr", "") == "xcom_pull" and not named:
                yield lines.place_of(task.code, template, node.lineno, "xcom_pull")


def _key(call: ast.Call) -> str:
    given = [*(word.value for word in call.keywords if word.arg == "key"), *call.args]
    return ast.unparse(given[0]) if given else ""
