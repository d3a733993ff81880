"""DAGs that name other DAGs or wait for assets, and ids that are used twice."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import pairwise

from airtime.analysis.project import TRIGGER, Case, Project
from airtime.analysis.rules.registry import Found, rule
from airtime.common import words
from airtime.common.words import MARK_SIGN
from airtime.loading.freezing.caveats import UNKNOWN_ASSETS
from airtime.model.assets import Asset
from airtime.model.definitions import Dag, Task

LIKENESS = 0.85  # from which one id is taken for a misspelling of another


def tasks_of(dag: Dag, operator: str) -> Iterator[Task]:
    return (task for task in dag.tasks.values() if operator in task.classes)


def plain_text(value: object) -> str | None:
    """None for a template, and for what comes from a stand-in."""
    is_plain = isinstance(value, str) and not any(sign in value for sign in ("{{", "{%", MARK_SIGN))
    return str(value) if is_plain else None


def doubt_about(case: Case, task: Task, argument: str) -> str | None:
    """Why it is not known whether the DAG that an argument names exists, as a clause."""
    if not (name := plain_text(task.arguments.get(argument))):
        return f"its {argument} is not plain text"
    if name in case.project.dags:
        return None
    may_make_it = [
        f"{file.name} may make it with another value of {each.name}"
        for file in case.project.read
        for each in file.loaded.assumptions
        if each.decides and file is not case.file and (not file.cases or name in file.file.text)
    ]
    doubt = case.project.doubt or next(iter(may_make_it), None)
    return doubt and f"no file that was read makes {name}, but {doubt}"


def missing_dags(case: Case, operator: str, argument: str, verb: str) -> Iterator[Found]:
    for task in tasks_of(case.dag, operator):
        name = task.arguments.get(argument)
        if not doubt_about(case, task, argument) and name not in case.project.dags:
            text = f"{task.task_id} {verb} {name}, and no file in the folder makes that DAG."
            if meant := _meant(str(name), case.project.dags.keys() - {case.dag.dag_id}):
                yield Found(task.code.place, text, f"Did you mean {meant}?")
            else:
                yield Found(
                    task.code.place, text, "Deploy that DAG, or remove the task.", "warning"
                )


def _meant(dag_id: str, known: Collection[str]) -> str | None:
    """Two swapped letters leave little likeness in a short id, so they are looked for first."""
    for place, (first, second) in enumerate(pairwise(dag_id)):
        swapped = dag_id[:place] + second + first + dag_id[place + 2 :]
        if swapped in known and not (first + second).isdigit():  # shop12 is not shop21
            return swapped
    return next(iter(get_close_matches(dag_id, known, 1, LIKENESS)), None)


@rule("trigger-missing-dag", "error")
def trigger_missing_dag(case: Case) -> Iterator[Found]:
    """A task triggers a DAG that no file in the folder makes.

    The task fails. Unless the id looks misspelt this is a warning: it may be in another folder.

    Example:
        with DAG("sales"):
            TriggerDagRunOperator(task_id="go", trigger_dag_id="reprot")
        report = DAG("report")
    Instead:
        with DAG("sales"):
            TriggerDagRunOperator(task_id="go", trigger_dag_id="report")
        report = DAG("report")
    """
    return missing_dags(case, TRIGGER, "trigger_dag_id", "triggers")


@rule("trigger-unknown", "note")
def trigger_unknown(case: Case) -> Iterator[Found]:
    """airtime cannot tell whether a triggered DAG exists.

    Its id is a template, or not all of the DAGs folder was read.

    Example:
        with DAG("sales"):
            TriggerDagRunOperator(task_id="go", trigger_dag_id="{{ var.value.next }}")
    Instead:
        with DAG("sales"):
            TriggerDagRunOperator(task_id="go", trigger_dag_id="report")
    """
    for task in tasks_of(case.dag, TRIGGER):
        if doubt := doubt_about(case, task, "trigger_dag_id"):
            text = f"Whether {task.task_id} triggers a DAG that exists is unknown: {doubt}."
            yield Found(task.code.place, text)


@lru_cache(maxsize=1)
def _outlets(project: Project) -> tuple[list[Asset], str | None]:
    """The assets that tasks update, and why there may be more, as a clause."""
    tasks = (task for case in project.dags.values() for task in case.dag.tasks.values())
    unclear = [
        file.name
        for file in project.read
        if any(case.dag.unknown_tasks for case in file.cases)
        or any(note.text == str(UNKNOWN_ASSETS) for note in file.loaded.notes)
    ]
    doubt = f"what the tasks of {words.some(unclear)} update is not known" if unclear else None
    return [asset for task in tasks for asset in task.outlets], project.doubt or doubt


def _never_updated(case: Case) -> list[Asset]:
    outlets = _outlets(case.project)[0]
    return [
        asset
        for asset in (case.dag.assets.assets() if case.dag.assets else ())
        if not any(
            each.uri == asset.uri if asset.uri else each.name == asset.name for each in outlets
        )
    ]


@rule("asset-never-updated", "warning")
def asset_never_updated(case: Case) -> Iterator[Found]:
    """A DAG waits for an asset that no task in the folder updates.

    It never runs, unless an update comes from outside. If another asset is enough, this is a note.

    Example:
        report = DAG("report", schedule=[Asset("orders")])
    Instead:
        report = DAG("report", schedule=[Asset("orders")])
        with DAG("sales"):
            BashOperator(task_id="load", bash_command="load", outlets=[Asset("orders")])
    """
    if case.dag.assets and (idle := _never_updated(case)) and not _outlets(case.project)[1]:
        yield Found(
            case.dag.written.place,
            f"No task in the folder updates {words.listing(map(str, idle), 'or')}, which "
            f"{case.dag.dag_id} waits for.",
            "Add it to the outlets of a task, unless the REST API or another folder updates it.",
            "note" if case.dag.assets.is_met(lambda asset: asset not in idle) else None,
        )


@rule("asset-unknown", "note")
def asset_unknown(case: Case) -> Iterator[Found]:
    """airtime cannot tell whether anything updates an asset.

    No task that it knows does, but not all of the DAGs folder could be read.

    Example:
        report = DAG("report", schedule=[Asset("orders")])
        # file: sales.py
        sales = DAG("sales", start_date=START, schedule=Variable.get("cron"))
    Instead, with --var cron=@daily:
        report = DAG("report", schedule=[Asset("orders")])
        # file: sales.py
        sales = DAG("sales", start_date=START, schedule=Variable.get("cron"))
    """
    if (idle := _never_updated(case)) and (doubt := _outlets(case.project)[1]):
        awaited = words.listing(map(str, idle), "or")
        text = f"Whether anything updates {awaited} is unknown: no known task does, but {doubt}."
        yield Found(case.dag.written.place, text)


@rule("dag-id-in-two-files", "warning")
def dag_id_in_two_files(case: Case) -> Iterator[Found]:
    """Two files make a DAG with the same id.

    Airflow keeps the one that it read last, so the DAG changes from one moment to the next.

    Example:
        dag = DAG("sales")
        # file: copy.py
        dag = DAG("sales")
    Instead:
        dag = DAG("sales")
        # file: copy.py
        dag = DAG("sales_eu")
    """
    name = case.dag.dag_id
    if (other := case.project.dags[name].file) is not case.file:
        text = f"{other.name} also makes a DAG called {name}, and Airflow keeps only one."
        yield Found(case.dag.written.place, text, "Give each DAG an id of its own.")
