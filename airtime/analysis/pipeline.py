"""From the files that were given to a project: find them, read them, and simulate their DAGs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from airtime.analysis.folder.sources import gather, is_folder
from airtime.analysis.forecast import Forecast
from airtime.analysis.project import Case, CheckedFile, Progress, Project, no_progress
from airtime.analysis.subject import Subject
from airtime.common.times import DAY, When, to_utc
from airtime.loading.source import AnySource, as_file, package_folder
from airtime.versions import version_named

LOOKED_AT = 8  # coming runs that the rules are given


def project_of(
    dag_file: AnySource | Sequence[AnySource],
    airflow: str | float | None = None,
    now: When | None = None,
    unpaused: When | None = None,
    at: When | None = None,
    *,
    dag_id: str | None = None,
    config: Mapping[str, object] | None = None,
    variables: Mapping[str, Any] | None = None,
    others: Sequence[AnySource] = (),
    path: Sequence[str | os.PathLike[str]] = (),
    new: bool | None = None,
    ignore: Sequence[str] = (),
    progress: Progress = no_progress,
) -> Project:
    """The arguments are those of `explain`."""
    given: Any = dag_file if isinstance(dag_file, list | tuple) else [dag_file]
    is_one_file = given is not dag_file and not is_folder(dag_file)
    sources = gather(given)
    project = Project(
        to_utc(datetime.now(UTC) if now is None else now),
        sources.root,
        bool(sources.folders),
        is_one_file,
        None if airflow is None else version_named(airflow),
        config or {},
        variables or {},
        (is_one_file or unpaused is not None) if new is None else new,
        None if unpaused is None else to_utc(unpaused),
        None if at is None else to_utc(at),
        dag_id,
        ignore,
        progress,
        listed=sources.listed,
    )
    folders = (*sources.import_folders, *map(package_folder, path))
    for name, text in sources.files.items():
        subject = Subject(text, None, config, variables, tuple(map(as_file, others)), folders)
        file = CheckedFile(
            project, subject, name, project.named or subject.newest_version(project.now)
        )
        project.read.append(file)
        if is_one_file or file.cases or file.loaded.problem:
            project.files.append(file)
        file.dags = [case for case in file.cases if dag_id in (None, case.dag.dag_id)]
        for case in file.dags:
            _simulate(case)
    return project


def _simulate(case: Case) -> None:
    project, subject = case.project, replace(case.file.subject, dag_id=case.dag.dag_id)
    since = project.unpaused or (project.now if project.new else _long_before(case, project.now))
    case.forecast = Forecast(subject, case.version, since)
    case.coming = case.forecast.after(case.now, LOOKED_AT)
    case.at = None
    if project.at:
        since = project.unpaused or _long_before(case, min(project.at, project.now))
        case.at = Forecast(subject, case.version, since).why(project.at)


def _long_before(case: Case, when: datetime) -> datetime:
    """When a DAG that has simply been on all along is taken to have been unpaused."""
    start, moves = case.dag.restriction.earliest, case.loaded.start_date_moves
    if start and not moves:
        return min(start, when - DAY)
    gap = case.dag.timetable.shortest_gap()
    ticks = 100 if moves else 1000  # each can mean reading the file again
    return when - min(ticks * min(gap, 366 * DAY), 3 * max(gap, DAY))
