"""Your own DAG: when it will run, why it did not, and what Airflow 3 will change."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from airtime.analysis.findings import Finding, Severity, after_ignores, known_codes, line_of
from airtime.analysis.forecast import Coming, Forecast
from airtime.analysis.report import DagReport, Report
from airtime.analysis.subject import Subject
from airtime.analysis.traps import Case, checked, traps, unchecked
from airtime.analysis.upgrade.comparison import upgrade
from airtime.common import words
from airtime.common.errors import one_of
from airtime.common.times import DAY, SECOND, When, to_utc
from airtime.loading import edits
from airtime.loading.folder import might_hold_dags
from airtime.loading.source import AnySource, as_file
from airtime.model.definitions import DEFAULT_POOL, Dag
from airtime.model.loaded import Loaded, Problem
from airtime.reporting.why import schedule_of
from airtime.simulation.remarks import load_failure, passed_over
from airtime.timetables.ticks import Delta
from airtime.versions import AIRFLOW_2, AIRFLOW_3, VERSIONS, Version, version_named

SHOWN = 5  # coming runs in the report
LOOKED_AT = 8  # coming runs that the traps are given
MAX_DAGS = 10


def explain_file(
    dag_file: AnySource,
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
    new: bool = True,
    ignore: Sequence[str] = (),
) -> Report:
    """Say when a file's DAGs will run, what is wrong with them, and what Airflow 3 changes.

    The file's top level is read in a sandbox, with no effects: nothing is written, sent or
    printed. That guards against ordinary files, not hostile ones.

    Without `airflow`, the newest version that can load the file is taken. Without `now`, this
    computer's clock is. `others` are files that it imports and that are not beside it on disk,
    and `path` has the folders of your own packages.

    With `new=False` its DAGs are taken to have been running. `ignore` has codes of findings.
    """
    ignore = known_codes(ignore)
    folders = (path,) if isinstance(path, str | os.PathLike) else tuple(path)
    imported = tuple(map(as_file, others))
    subject = Subject(as_file(dag_file), dag_id, config, variables, imported, path=folders)
    today = to_utc(datetime.now(UTC) if now is None else now)
    switched_on, asked = (None if when is None else to_utc(when) for when in (unpaused, at))
    version = subject.newest_version(today) if airflow is None else version_named(airflow)
    loaded = subject.loaded(version, today)
    dags = loaded.defined
    report = Report(
        subject.file.name,
        version,
        today,
        problem=_problem(subject, version, loaded),
        other_problems=list(_other_problems(subject, version, loaded, today)),
        doubts=loaded.doubts,
        not_carried_out=loaded.not_carried_out,
    )
    names = [one_of("DAG", dag_id, dags)] if dag_id and dags else list(dags)
    if airflow is None:
        newest = version.name == VERSIONS[-1].name
        report.assumptions.append(
            f"The version is {version}: the newest{' that can load the file' * (not newest)}."
        )
    for name in names[:MAX_DAGS]:
        since = switched_on or (today if new else _long_before(dags[name], loaded, today))
        forecast = Forecast(replace(subject, dag_id=name), version, since)
        report.dags.append(_report(dags[name], loaded, forecast, today, asked, switched_on, new))
    if dags:
        report.assumptions += _assumptions(
            report, [dags[name] for name in names], loaded, switched_on, asked, config, new
        )
    report.assumptions += map(str, loaded.notes)
    found = list(_findings(report, subject, loaded, upgraded=airflow is not None))
    if len(names) > MAX_DAGS:
        text = f"Of {len(names)} DAGs, {MAX_DAGS} are checked. Name a dag_id for another."
        found.append(Finding("dags-left-out", "note", None, text))
    report.findings = after_ignores(found, subject.file.text, ignore)
    report.patched = _patched(report, subject, switched_on or today)
    if report.patched:
        report.edit = edits.diff(subject.file, replace(subject.file, text=report.patched))
    return report


def _findings(
    report: Report, subject: Subject, loaded: Loaded, upgraded: bool
) -> Iterator[Finding]:
    """`upgraded` says that the version was named: on Airflow 3, the upgrade is then behind us."""
    on_3 = report.version.name == AIRFLOW_3.name
    if loaded.problem:
        code = "import-error" if loaded.problem.certain else "unknown-dates"
        yield _load_finding(code, report.version, subject, loaded.problem)
    elif report.problem:
        yield Finding("no-dag", "warning", None, report.problem)
    for doubt in loaded.doubts:
        yield Finding.at(doubt.place, "doubtful-import", "warning", doubt.text)
    for dag in report.dags:
        yield from (trap.finding(dag.dag_id) for trap in dag.traps)
    changes = [found for dag in report.dags for found in dag.upgrade.findings]
    if not any(found.code == "upgrade-import-error" for found in changes):
        for other, problem in _failures_elsewhere(subject, report.version, loaded, report.now):
            if problem != loaded.problem:
                code = "import-error" if on_3 else "upgrade-import-error"
                yield _load_finding(code, other, subject, problem)
    for found in changes:
        if not (on_3 and found.code == "upgrade-missing-name"):  # there, it is among the traps
            yield found._replace(severity="note") if on_3 and upgraded else found


def _load_finding(code: str, version: Version, subject: Subject, problem: Problem) -> Finding:
    text, line = load_failure(version, subject.file, problem), line_of(problem.place)
    severity: Severity = "error" if problem.certain else "warning"
    return Finding(code, severity, line, text.replace(f". line {line}: ", ". ", 1))


def _patched(report: Report, subject: Subject, unpaused: datetime) -> str | None:
    """Each DAG's edit is made, and checked, on top of those before it."""
    offers = {dag.upgrade.edited: dag.dag_id for dag in report.dags if dag.upgrade.edited}
    if not offers:
        return None
    text, *others = offers
    for other in others:
        edited = replace(subject, file=replace(subject.file, text=text), dag_id=offers[other])
        if not edited.find(AIRFLOW_2, report.now):
            return None
        text = upgrade(edited, unpaused, max(unpaused, report.now)).edited or text
    return text


def _problem(subject: Subject, version: Version, loaded: Loaded) -> str | None:
    if loaded.problem:
        return load_failure(version, subject.file, loaded.problem)
    if loaded.defined:
        return None
    if loaded.notes:
        return f"Note on {subject.file.name}, {loaded.notes[0]}"
    return subject.no_dag if might_hold_dags(subject.file) else passed_over(subject.file.name)


def _failures_elsewhere(
    subject: Subject, version: Version, loaded: Loaded, now: datetime
) -> Iterator[tuple[Version, Problem]]:
    """An older version's import error matters only if the file does not load on this one."""
    for other in VERSIONS if loaded.problem else VERSIONS[-1:]:
        problem = subject.loaded(other, now).problem
        if other.name != version.name and problem and problem.certain:
            yield other, problem


def _other_problems(
    subject: Subject, version: Version, loaded: Loaded, now: datetime
) -> Iterator[str]:
    for other, problem in _failures_elsewhere(subject, version, loaded, now):
        if problem == loaded.problem:
            yield f"{other} gives the same import error."
        else:
            yield load_failure(other, subject.file, problem)


def _report(
    dag: Dag,
    loaded: Loaded,
    forecast: Forecast,
    now: datetime,
    at: datetime | None,
    unpaused: datetime | None,
    new: bool,
) -> DagReport:
    subject, since = forecast.subject, max(now, forecast.unpaused)
    coming = forecast.after(since, LOOKED_AT)
    in_doubt = forecast.no_answer or dag.unsimulated
    why = None
    if at:
        long_on = unpaused or _long_before(dag, loaded, min(at, now))
        why = Forecast(subject, forecast.version, long_on).why(at)
    case = Case(dag, loaded, forecast, since, coming, new)
    return DagReport(
        dag_id=dag.dag_id,
        schedule=_in_words(dag, loaded, coming),
        zone=dag.schedule_zone,
        next_runs=coming[:SHOWN],
        no_more_runs=_ending(dag, loaded, forecast, coming) if len(coming) < SHOWN else None,
        on_unpause=None
        if not new or (in_doubt and not forecast.backlog.runs)
        else forecast.backlog,
        at=why,
        traps=traps(case),
        checked=checked(case),
        unchecked=unchecked(case),
        upgrade=upgrade(subject, forecast.unpaused, since, forecast, new),
        unknown_tasks=dag.unknown_tasks,
    )


def _ending(dag: Dag, loaded: Loaded, forecast: Forecast, coming: list[Coming]) -> str:
    """Why there are no more runs to show."""
    if forecast.has_no_room:
        return f"No run ever starts, because its max_active_runs is {dag.max_active_runs}."
    if dag.unsimulated and not coming:
        return f"When it runs is unknown: {dag.unsimulated}."
    if dag.assets and not forecast.no_answer:
        which = "Its other runs come" if coming else "Its runs come"
        return f"{which} when its assets are updated, and the file does not say when that is."
    further = "further " if coming else ""
    cause = forecast.no_answer or f"Its schedule gives no {further}run."
    if forecast.lacks_start_date and not coming:
        cause += " It has no start_date."
    if dag.restriction.latest:
        return f"Its end_date is {words.stamp(dag.restriction.latest)}. {cause}"
    if loaded.start_date_moves and dag.timetable.periodic and not forecast.no_answer:
        return f"No {further}run starts, because its start_date moves with the clock."
    return cause


def _long_before(dag: Dag, loaded: Loaded, when: datetime) -> datetime:
    """When a DAG that has simply been on all along is taken to have been unpaused."""
    if dag.restriction.earliest and not loaded.start_date_moves:
        return min(dag.restriction.earliest, when - DAY)
    gap = dag.timetable.shortest_gap()
    ticks = 100 if loaded.start_date_moves else 1000  # each can mean reading the file again
    return when - min(ticks * min(gap, 366 * DAY), 3 * max(gap, DAY))


def _in_words(dag: Dag, loaded: Loaded, coming: list[Coming]) -> str:
    earliest, _, catchup = dag.restriction
    verb = "runs" if coming or dag.assets or not dag.timetable.periodic else "is set to run"
    text = f"It {verb} {schedule_of(dag)}"
    if dag.timetable.periodic:
        since = f", from {words.stamp(earliest, dag.zone)}" if earliest else ""
        since += " for the moment" if since and loaded.start_date_moves else ""
        text += f"{since}, with catchup {'on' if catchup else 'off'}"
    lag = max((run.start - run.info.interval.start for run in coming), default=timedelta())
    if lag >= SECOND:
        text += f". A run starts after its logical date, by up to {words.exact_length(lag)}"
    if dag.unsimulated and coming:
        text += f". Its other runs are unknown: {dag.unsimulated}"
    return f"{text}."


def _assumptions(
    report: Report,
    dags: list[Dag],
    loaded: Loaded,
    unpaused: datetime | None,
    at: datetime | None,
    config: Mapping[str, object] | None,
    new: bool,
) -> Iterator[str]:
    if new:
        yield f"The DAG has no runs yet, and is unpaused at {words.stamp(unpaused or report.now)}."
    else:
        yield "The DAG has been running, and has no runs to catch up on."
    if new and at and not unpaused:
        yield "For the time that you asked about, it had been unpaused all along, with no outage."
    if any(
        isinstance(getattr(dag.timetable, "step", None), Delta) and not dag.restriction.catchup
        for dag in dags
    ):
        yield (
            "With a timedelta and catchup off, the times of day can depend on when it is unpaused."
        )
    yield (
        f"airflow.cfg has its defaults{f', except for {words.listing(config)}' if config else ''}."
    )
    yield "Every task succeeds at once, so no run waits for another."
    tasks = [task for dag in dags for task in dag.tasks.values()]
    if any("BaseSensorOperator" in task.classes or task.pool != DEFAULT_POOL for task in tasks):
        yield "No sensor has to wait, and every pool exists and has free slots."
    if loaded.stood_in and not any(dag.unknown_tasks for dag in dags):
        packages = words.listing(sorted(loaded.stood_in))
        yield f"No DAG or task is made by {packages}, which airtime does not import."
    if waiting := [t.task_id for dag in dags for t in dag.tasks.values() if t.depends_on_past]:
        yield (
            f"One failure of {waiting[0]} would block it in all later runs: it has depends_on_past."
        )
    if loaded.unregistered:
        yield "The runs are those that it will have once its timetable is registered."
