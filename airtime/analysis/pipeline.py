"""Read the files of a project, and simulate their DAGs."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from airtime.analysis.answers import SHOWN
from airtime.analysis.forecast import Forecast
from airtime.analysis.project import Case, CheckedFile, Progress, Project
from airtime.analysis.sources import Sources
from airtime.analysis.subject import Subject
from airtime.common.errors import AirtimeError, one_of
from airtime.common.times import DAY
from airtime.loading.choosing import version_for
from airtime.loading.folder import Memory, might_hold_dags
from airtime.loading.source import DagFile
from airtime.versions import VERSIONS, Version

LOOKED_AT = 8  # coming runs that the rules are given


def fill(
    project: Project, sources: Sources, others: list[DagFile], packages: tuple[Path, ...]
) -> None:
    _read(project, sources, others, packages)
    project.files = _to_report_on(project)
    for file in project.progress(project.files, "Simulating"):
        _simulate_each(file)


def _read(
    project: Project, sources: Sources, others: list[DagFile], packages: tuple[Path, ...]
) -> None:
    """A file on disk finds its modules there. One that is not is handed to all the others."""
    at_hand = [*others, *(file for file in sources.files.values() if not file.path)]
    files, memory, version = [], Memory(), project.named or VERSIONS[-1]
    for name, file in sorted(sources.files.items()):
        imported = tuple(other for other in at_hand if other.name != name)
        subject = Subject(file, None, project.config, project.variables, imported, packages, memory)
        reason = sources.unreadable.get(name)
        files.append(CheckedFile(project, subject, _to_show(file), version, reason))

    def is_listed(file: CheckedFile) -> bool:
        return file.name in sources.given or file.name in sources.listed[file.version.name]

    if not project.named:
        _choose_versions([file for file in files if might_hold_dags(file.file)], project.progress)
    for each in project.progress(list(filter(is_listed, files)), "Reading"):
        if each.cases or each.may_hide_dags or project.is_one_file:
            project.read.append(each)
        else:
            project.without_dags.append(each.name)


def _to_show(file: DagFile) -> str:
    if not file.path:
        return file.name
    here = Path.cwd()
    return (file.path.relative_to(here) if file.path.is_relative_to(here) else file.path).as_posix()


def _choose_versions(files: list[CheckedFile], progress: Progress) -> None:
    """Each by what it imports. One that suits several versions goes with most of the others."""
    for file in progress(files, "Reading"):
        file.version = version_for(file.file, file.loaded_on)

    def suits(file: CheckedFile, version: Version) -> bool:
        loaded = file.loaded_on(version)
        is_worse = loaded.problem and loaded.problem != file.loaded.problem and not loaded.defined
        return might_hold_dags(file.file, version) and not is_worse

    chosen = {file.version.name for file in files}
    if len(chosen) > 1:
        used = [version for version in reversed(VERSIONS) if version.name in chosen]
        usual = max(used, key=lambda version: sum(suits(file, version) for file in files))
        for file in files:
            if file.version is VERSIONS[-1] and suits(file, usual):
                file.version = usual


def _to_report_on(project: Project) -> list[CheckedFile]:
    if not project.read:
        raise AirtimeError(
            f"Airflow finds no DAG in {project.root or 'these files'}. It reads the .py and .zip "
            'files that have the words "airflow" and "dag", unless .airflowignore excludes them.'
        )
    if project.dag_id and project.dags:
        return [project.dags[one_of("DAG", project.dag_id, project.dags)].file]
    return project.read


def _simulate_each(file: CheckedFile) -> None:
    """Whatever goes wrong with one DAG, the others are still checked."""
    project = file.project
    cases = [case for case in file.cases if case.dag.dag_id == (project.dag_id or case.dag.dag_id)]
    for case in cases:
        try:
            _simulate(case)
            file.dags.append(case)
        except Exception as error:
            if isinstance(error, AirtimeError) and project.is_one_file and len(cases) == 1:
                raise  # there is nothing else to report
            file.failures.append(f"airtime cannot simulate {case.dag.dag_id}: {error}")


def _simulate(case: Case) -> None:
    project, subject = case.project, replace(case.file.subject, dag_id=case.dag.dag_id)
    since = project.unpaused or (project.now if project.new else _long_before(case, project.now))

    def play(played: Subject, runs: int) -> None:
        case.forecast = Forecast(played, case.version, since)
        case.coming = case.forecast.after(case.now, runs)

    if not case.loaded.start_date_moves:
        play(replace(subject, read_at=project.now), LOOKED_AT)
    if case.loaded.start_date_moves or _follows_the_clock(case, subject):
        play(subject, SHOWN)  # the file is read again for each of these
    case.at = None
    if project.at:
        since = project.unpaused or _long_before(case, min(project.at, project.now))
        case.at = Forecast(subject, case.version, since).why(project.at)


def _follows_the_clock(case: Case, subject: Subject) -> bool:
    """Whether the file gives another schedule by the time of the last run that was played."""
    if not case.loaded.read_clock:
        return False
    later = subject.find(case.version, case.coming[-1].start if case.coming else case.now + DAY)
    dag = case.dag
    return not later or (later.timetable, later.restriction) != (dag.timetable, dag.restriction)


def _long_before(case: Case, when: datetime) -> datetime:
    """When a DAG that has simply been on all along is taken to have been unpaused."""
    start, moves = case.dag.restriction.earliest, case.loaded.start_date_moves
    if start and not moves:
        return min(start, when - DAY)
    gap = case.dag.timetable.shortest_gap()
    ticks = 100 if moves else 1000  # each can mean reading the file again
    return when - min(ticks * min(gap, 366 * DAY), 3 * max(gap, DAY))
