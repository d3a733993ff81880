"""When a DAG runs, and what that rests on, in words."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from airtime.analysis.forecast import Backlog, Coming
from airtime.analysis.listing import dags_folder
from airtime.analysis.project import Case, CheckedFile, Project
from airtime.common import words
from airtime.common.times import SECOND
from airtime.model.definitions import DEFAULT_POOL
from airtime.options import not_simulated_sentence
from airtime.reporting.explanation import Explanation
from airtime.reporting.why import schedule_of
from airtime.timetables.ticks import Delta
from airtime.versions import setting_names

SHOWN = 5  # coming runs


class Answer(NamedTuple):
    schedule: str
    next_runs: list[Coming]
    no_more_runs: str | None
    on_unpause: Backlog | None  # None if the DAG is not new, or its timetable gives no answer
    at: Explanation | None


def answer(case: Case) -> Answer:
    backlog = case.forecast.backlog
    is_known = backlog.runs or not (case.forecast.no_answer or case.dag.unsimulated)
    return Answer(
        _schedule(case),
        case.coming[:SHOWN],
        _ending(case) if len(case.coming) < SHOWN else None,
        backlog if case.new and is_known else None,
        case.at,
    )


def _schedule(case: Case) -> str:
    dag, coming = case.dag, case.coming
    earliest, _, catchup = dag.restriction
    verb = "runs" if coming or dag.assets or not dag.timetable.periodic else "is set to run"
    text = f"{_given_what_was_assumed(case)} {verb} {schedule_of(dag)}"
    if dag.timetable.periodic:
        since = f", from {words.stamp(earliest, dag.zone)}" if earliest else ""
        since += " for the moment" if since and case.loaded.start_date_moves else ""
        text += f"{since}, with catchup {'on' if catchup else 'off'}"
    lag = max((run.start - run.info.interval.start for run in coming), default=timedelta())
    if lag >= SECOND:
        text += f". A run starts after its logical date, by up to {words.exact_length(lag)}"
    if dag.unsimulated and coming:
        text += f". Its other runs are unknown: {dag.unsimulated}"
    return f"{text}."


def _given_what_was_assumed(case: Case) -> str:
    """The start of the answer. What decides the schedule is named first."""
    unset = [each for each in case.loaded.assumptions if each.is_unset]
    unset.sort(key=lambda each: not each.decides)
    clauses = list(dict.fromkeys(f"`{each.name}` unset ({each.place})" for each in unset))
    return f"With {words.some(clauses)}, it" if clauses else "It"


def _ending(case: Case) -> str:
    """Why there are no more runs to show."""
    dag, forecast, coming = case.dag, case.forecast, case.coming
    if forecast.has_no_room:
        return f"No run ever starts, because its max_active_runs is {dag.max_active_runs}."
    if dag.unsimulated and not coming:
        return f"When it runs is unknown: {dag.unsimulated}."
    if forecast.is_continuous:
        return "When each run starts depends on how long its tasks take."
    if dag.assets and not forecast.no_answer:
        which = "Its other runs come" if coming else "Its runs come"
        return f"{which} when its assets are updated, and the file does not say when that is."
    further = "further " if coming else ""
    cause = forecast.no_answer or f"Its schedule gives no {further}run."
    if forecast.lacks_start_date and not coming:
        cause += " It has no start_date."
    if dag.restriction.latest:
        return f"Its end_date is {words.stamp(dag.restriction.latest)}. {cause}"
    if case.loaded.start_date_moves and dag.timetable.periodic and not forecast.no_answer:
        return f"No {further}run starts, because its start_date moves with the clock."
    return cause


def project_assumptions(project: Project) -> list[str]:
    """Those that hold for every file."""
    return list(_for_all(project))


def file_assumptions(file: CheckedFile) -> list[str]:
    return list(dict.fromkeys(_for_one(file)))


def _for_all(project: Project) -> Iterator[str]:
    several = sum(len(file.dags) for file in project.files) > 1
    if project.root:
        on_disk = (file.file.path for file in project.files if file.file.path)
        roots = sorted({str(dags_folder(path.parent) or project.root) for path in on_disk})
        yield f"The DAGs folder is {' or '.join(roots) or project.root}."
    if not project.named:
        yield _versions(project)
    if project.new:
        when = words.stamp(project.unpaused or project.now)
        has, is_ = ("DAGs have", "are") if several else ("DAG has", "is")
        yield f"The {has} no runs yet, and {is_} unpaused at {when}."
        if project.at and not project.unpaused:
            yield "The time that you asked about is taken to follow no pause and no outage."
    else:
        yield (
            f"The {'DAGs have' if several else 'DAG has'} been running, with no runs to catch up "
            "on. For a new DAG, use --new, or new=True."
        )
    changed = [name for name in project.config if name in setting_names()]
    but = f", except for {words.listing(changed)}" if changed else ""
    yield f"airflow.cfg has its defaults{but}."
    if project.not_simulated:
        yield not_simulated_sentence(project.not_simulated)
    yield "Every task succeeds at once, so no run waits for another."
    if project.is_whole:
        yield "No DAG comes from another folder, and no run is triggered by hand."


def _versions(project: Project) -> str:
    usual = project.version
    others = [file.name for file in project.files if file.version.name != usual.name]
    but = f", except for {words.some(others)}" if others else ""
    suits = "the file" if len(project.files) == 1 else "the files"
    return (
        f"The version is {usual}, the newest that suits {suits}{but}. "
        "To choose one, use --airflow, or airflow=."
    )


def _for_one(file: CheckedFile) -> Iterator[str]:
    loaded, dags = file.loaded, [case.dag for case in file.dags]
    tasks = [task for dag in dags for task in dag.tasks.values()]
    yield from (assumption.sentence for assumption in loaded.assumptions)
    if loaded.read_clock and any(case.forecast.subject.read_at for case in file.dags):
        yield f"The file reads the clock ({loaded.read_clock}), and keeps its present schedule."
    if file.name not in file.project.listed[file.version.name]:
        yield f".airflowignore excludes {file.name}, so {file.version} does not read it."
    if any(isinstance(case.step, Delta) and not case.dag.restriction.catchup for case in file.dags):
        yield (
            "With a timedelta and catchup off, the times of day can depend on when it is unpaused."
        )
    if any("BaseSensorOperator" in task.classes or task.pool != DEFAULT_POOL for task in tasks):
        yield "No sensor has to wait, and every pool exists and has free slots."
    if dags and loaded.stood_in and not any(dag.unknown_tasks for dag in dags):
        packages = words.listing(sorted(loaded.stood_in))
        yield f"No DAG or task is made by {packages}, which airtime does not import."
    if waiting := [task.task_id for task in tasks if task.depends_on_past]:
        yield (
            f"One failure of {waiting[0]} would block it in all later runs: it has depends_on_past."
        )
    if loaded.unregistered:
        yield "The runs are those that it will have once its timetable is registered."
    yield from map(str, loaded.notes)
