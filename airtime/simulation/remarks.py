"""What a person should know about their files: what is wrong, and what is not simulated."""

import textwrap
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import NamedTuple

from airtime.loading.folder import might_hold_dags
from airtime.loading.freezing.caveats import UNTOLD, untold
from airtime.loading.source import DagFile
from airtime.model.definitions import Task
from airtime.model.loaded import Loaded, Problem
from airtime.model.rows import DagRow
from airtime.scheduler import xcoms
from airtime.scheduler.installation import Installation
from airtime.versions import Version


class RemarkKind(Enum):
    LOAD_FAILURE = auto()
    NOTE = auto()  # something in the file is not simulated
    PASSED_OVER = auto()  # Airflow does not look for DAGs in the file
    NO_NEXT_RUN = auto()


class Remark(NamedTuple):
    file: str
    kind: RemarkKind
    text: str


def all_remarks(airflow: Installation, names: Iterable[str] | None = None) -> list[Remark]:
    """Given `names`, only those files are looked at for errors and notes."""
    parsed = airflow.db.parsed
    of_files = on_files(airflow, parsed, parsed if names is None else names)
    return [*of_files, *on_passed_over(airflow), *on_timetables(airflow), *on_task_code(airflow)]


def on_files(
    airflow: Installation, parsed: Mapping[str, Loaded], names: Iterable[str]
) -> list[Remark]:
    """On what `parsed` has for those files."""
    found = []
    for name in names:
        loaded = parsed.get(name, Loaded())
        if loaded.problem:
            file = airflow.folder.files.get(name) or DagFile("", name)
            text = load_failure(airflow.version, file, loaded.problem)
            found.append(Remark(name, RemarkKind.LOAD_FAILURE, text))
        unknown_tasks = (note for dag in loaded.dags for note in dag.unknown_tasks)
        tasks = (task for dag in loaded.dags for task in dag.tasks.values())
        needless = _needless(airflow, tasks) if airflow.run_tasks else ()
        for note in (*loaded.notes, *unknown_tasks):
            if note.text not in needless:
                found.append(Remark(name, RemarkKind.NOTE, f"Note on {name}, {note}"))
        for sentence in _deciding(loaded):
            found.append(Remark(name, RemarkKind.NOTE, f"Note on {name}: {sentence}"))
    return found


def _deciding(loaded: Loaded) -> list[str]:
    """The assumptions that a schedule, or which DAGs exist, rests on."""
    return [each.sentence for each in loaded.assumptions if each.decides and not loaded.problem]


def on_passed_over(airflow: Installation) -> list[Remark]:
    """Only if no file at all is read. Beside a DAG file, the others are taken for its helpers."""
    files = airflow.folder.files
    if airflow.db.parsed or any(map(might_hold_dags, files.values())):
        return []
    return [
        Remark(name, RemarkKind.PASSED_OVER, passed_over(name))
        for name in files
        if not name.startswith("plugins/")
    ]


def on_timetables(airflow: Installation) -> list[Remark]:
    """On each DAG whose timetable gave no answer."""
    return [
        Remark(
            row.dag.file, RemarkKind.NO_NEXT_RUN, f"{row.dag_id} has no next run. {row.no_answer}"
        )
        for row in airflow.db.dags.values()
        if row.no_answer
    ]


def on_task_code(airflow: Installation) -> list[Remark]:
    """On what has turned out to be unknown only once the tasks ran."""
    rows = airflow.db.dags.values() if airflow.executor.not_known else ()
    return [
        Remark(row.dag.file, RemarkKind.NOTE, note)
        for row in rows
        for note in _not_known(airflow, row)
    ]


def _not_known(airflow: Installation, row: DagRow) -> list[str]:
    return [
        f"Note: the outcome of {task_id} is unknown: {why}. It succeeds, unless behave() says "
        "otherwise, and its XComs are unknown."
        for (dag_id, task_id), why in airflow.executor.not_known.items()
        if dag_id == row.dag_id
    ]


def _needless(airflow: Installation, tasks: Iterable[Task]) -> set[str]:
    """The notes that code is not run, other than those that hold for these tasks."""
    uncalled = (task for task in tasks if not xcoms.is_called(airflow, task))
    return set(UNTOLD.values()) - {untold(task.classes) for task in uncalled}


def passed_over(name: str) -> str:
    return f'No DAG is read from {name}: it lacks "airflow" or "dag".'


def load_failure(version: Version, file: DagFile, problem: Problem) -> str:
    verdict = f"Import error on {version} in" if problem.certain else "Cannot load"
    return f"{verdict} {file.name}. {problem}{_quote_line(file, problem)}"


def _quote_line(file: DagFile, problem: Problem) -> str:
    """The line at fault is quoted, because a notebook's cells show no line numbers."""
    lines = enumerate(file.text.split("\n"), 1)
    code = next((line.strip() for number, line in lines if f"line {number}" == problem.place), "")
    return f" That line is: {textwrap.shorten(code, 70, placeholder=' …')}" if code else ""


def notes_on(airflow: Installation, row: DagRow) -> list[str]:
    """What is not simulated in one DAG.

    The note that a task's code is not run is left out once `behave` has spoken of each such task.
    """
    told = {
        task_id
        for (dag_id, task_id), script in airflow.executor.scripts.items()
        if dag_id == row.dag_id and task_id in row.dag.tasks
        if script.follows is not None or not row.dag.tasks[task_id].is_branch
    }
    needless = _needless(airflow, (row.dag.tasks[name] for name in row.dag.tasks.keys() - told))
    loaded = airflow.db.parsed.get(row.dag.file, Loaded())
    notes = (note for note in (*loaded.notes, *row.dag.unknown_tasks) if note.text not in needless)
    return [
        *(f"Note, {note}" for note in notes),
        *(f"Note: {each}" for each in _deciding(loaded)),
        *_not_known(airflow, row),
    ]
