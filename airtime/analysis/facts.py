"""A report as JSON. docs/checking.md describes each key, and users' programs rely on them."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any

from airtime.analysis import answers
from airtime.analysis.findings import SEVERITIES, Finding
from airtime.analysis.forecast import Coming
from airtime.analysis.project import Case, CheckedFile, Project
from airtime.analysis.rules import coverage
from airtime.analysis.upgrade import settings
from airtime.analysis.upgrade.outcome import upgrade_of
from airtime.common import words
from airtime.loading.folder import might_hold_dags
from airtime.simulation.remarks import load_failure, passed_over
from airtime.versions import AIRFLOW_3

NEVER_CHECKED = "what the tasks do when they run"
Json = dict[str, Any]


def problem(file: CheckedFile) -> str | None:
    if file.loaded.problem:
        return load_failure(file.version, file.file, file.loaded.problem)
    if file.cases or file.may_hide_dags:
        return next(iter(file.failures), None)
    return file.subject.no_dag if might_hold_dags(file.file) else passed_over(file.name)


def not_checked(project: Project, findings: Sequence[Finding]) -> list[str]:
    """The files that do not load, or of which a part is unknown. No ignore takes one off."""
    given_up = {found.file for found in findings if found.code == "unknown-dates"}
    return [file.path for file in project.files if file.path in given_up or _has_unknowns(file)]


def _has_unknowns(file: CheckedFile) -> bool:
    loaded = file.loaded
    return bool(
        loaded.problem
        or file.failures
        or loaded.own_packages
        or any(assumption.decides for assumption in loaded.assumptions)
        or any(case.dag.unknown_tasks for case in file.dags)
        or any(case.dag.unsimulated and not case.coming for case in file.dags)
    )


def for_all(project: Project) -> list[str]:
    """What to do about the upgrade, if that is still to come."""
    if project.named and project.named.name == AIRFLOW_3.name:
        return []
    return settings.for_all(map(upgrade_of, project.files))


def assumed_by_file(project: Project) -> list[str]:
    """Each sentence once, with the files that it is about."""
    paths = defaultdict(list)
    for file in project.files:
        for sentence in answers.file_assumptions(file):
            paths[sentence].append(file.path)
    return [f"{words.some(files)}: {sentence}" for sentence, files in paths.items()]


def of_project(project: Project, findings: Sequence[Finding]) -> Json:
    shared = answers.project_assumptions(project)
    left = not_checked(project, findings)
    if project.is_one_file:
        return _of_file(project.files[0], findings, shared) | {"not_checked": left}
    own = _by_file(project, findings)
    return {
        "folder": project.root and str(project.root),
        "airflow": project.version.name,
        "now": _iso(project.now, UTC),
        "dags": _rows(own),
        "for_all": for_all(project),
        "diagnostics": [_diagnostic(project, found) for found in findings],
        "files": [_of_file(file, own[file], shared) for file in project.files],
        "without_dags": project.without_dags,
        "not_checked": left,
        "assumptions": [*shared, *assumed_by_file(project)],
    }


def _by_file(project: Project, findings: Sequence[Finding]) -> dict[CheckedFile, list[Finding]]:
    """One finding, such as at a line of a shared module, can affect several files."""
    files = defaultdict(set)
    for file in project.files:
        for name in (file.name, *(case.dag.dag_id for case in file.dags)):
            files[name].add(file)
    own: dict[CheckedFile, list[Finding]] = {file: [] for file in project.files}
    for found in findings:
        for file in set().union(*(files[name] for name in found.affects)):
            own[file].append(found)
    return own


def _is_about(found: Finding, dag_id: str) -> bool:
    return found.dag_id is None or dag_id in found.affects


def _rows(findings: dict[CheckedFile, list[Finding]]) -> list[Json]:
    """One for each DAG, and for each file whose DAGs are not known. The worst come first."""
    ranked = []
    for file, in_file in findings.items():
        for name in [case.dag.dag_id for case in file.dags] or [""]:
            own = [found for found in in_file if _is_about(found, name)]
            counts = Counter(found.severity for found in own)
            row = {
                "dag_id": name or None,
                "file": file.name,
                "worst": own[0].severity if own else None,
                "codes": list(dict.fromkeys(found.code for found in own)),
            }
            ranked.append((([-counts[each] for each in SEVERITIES], name, file.name), row))
    return [row for _, row in sorted(ranked, key=lambda pair: pair[0])]


def _diagnostic(project: Project, found: Finding) -> Json:
    name = next((file.name for file in project.read if file.path == found.file), found.file)
    if name == found.file and project.root and Path(name).is_file():
        name = os.path.relpath(name, project.root).replace(os.sep, "/")
    return found._asdict() | {"file": name, "path": found.file}


def _of_file(file: CheckedFile, findings: Sequence[Finding], shared: list[str]) -> Json:
    return {
        "file": file.name,
        "airflow": file.version.name,
        "now": _iso(file.project.now, UTC),
        "problem": problem(file),
        "diagnostics": [_diagnostic(file.project, found) for found in findings],
        "patched": upgrade_of(file).patched,
        "not_carried_out": [note._asdict() for note in file.loaded.not_carried_out],
        "dags": [_of_dag(case, findings) for case in file.dags],
        "assumptions": [*shared, *answers.file_assumptions(file)],
    }


def _of_dag(case: Case, findings: Sequence[Finding]) -> Json:
    dag, upgrade = case.dag, upgrade_of(case.file)
    schedule, next_runs, no_more_runs, backlog, at = answers.answer(case)
    changes = [
        found.sentence
        for found in findings
        if found.code.startswith("upgrade-") and _is_about(found, dag.dag_id)
    ]
    return {
        "dag_id": dag.dag_id,
        "schedule": schedule,
        "timezone": str(dag.schedule_zone),
        "next_runs": [
            {"ds": run.ds, **_times(run, UTC), "local": _times(run, dag.schedule_zone)}
            for run in next_runs
        ],
        "no_more_runs": no_more_runs,
        "on_unpause": backlog and {"runs": backlog.runs, "exact": backlog.exact},
        "at": at and {"started": list(at.runs), "why": " ".join(at.sentences)},
        "checked": coverage.checked(case),
        "unchecked": [*coverage.unchecked(case), NEVER_CHECKED],
        "unknown_tasks": [note._asdict() for note in dag.unknown_tasks],
        "upgrade": {
            "changes": [*changes, *upgrade.advice],
            "edit": upgrade.edit,
            "edited": upgrade.patched,
        },
    }


def _times(run: Coming, zone: tzinfo) -> dict[str, str]:
    names = ("data_interval_start", "data_interval_end", "run_after", "start")
    values = (*run.info.interval, run.info.run_after, run.start)
    return {name: _iso(when, zone) for name, when in zip(names, values, strict=True)}


def _iso(when: datetime, zone: tzinfo) -> str:
    return when.astimezone(zone).isoformat(timespec="seconds")
