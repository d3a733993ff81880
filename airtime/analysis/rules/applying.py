"""Apply every rule to a project, and give one finding for each cause."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from airtime.analysis.findings import SEVERITIES, Finding, split_place
from airtime.analysis.project import Case, CheckedFile, Project
from airtime.analysis.rules.ignoring import is_ignored
from airtime.analysis.rules.registry import RULES, Found, Rule
from airtime.analysis.upgrade.blockers import file_named
from airtime.common import words


class Sighting(NamedTuple):
    finding: Finding
    cause: object
    of: str  # the DAG, or else the DAG file


def findings(project: Project) -> list[Finding]:
    """Worst first, without those that the project or a comment ignores."""
    by_cause: dict[object, list[Sighting]] = defaultdict(list)
    for file in project.progress(project.files, "Checking"):
        for each in _sightings(file):
            if each.finding.code not in project.ignore:
                by_cause[each.finding.code, each.finding.severity, each.cause].append(each)
    merged = map(_merged, by_cause.values())
    return sorted(merged, key=lambda f: (SEVERITIES.index(f.severity), f.file, f.line or 0))


def _sightings(file: CheckedFile) -> Iterator[Sighting]:
    for rule in RULES.values():
        cases: list[Case | None] = [*file.dags] if rule.takes is Case else [None]
        for case in cases:
            try:
                for found in rule.check(case or file):
                    yield from _located(rule, _covered(found, case), file, case)
            except Exception as error:  # one odd file must not stop the check of the others
                found = Found("", f"airtime could not check it for {rule.code}: {error}")
                yield from _located(RULES["unknown-dates"], found, file, case)


def _covered(found: Found, case: Case | None) -> Found:
    """A rule may quote any part of a DAG, and so something that was made from a supplied value."""
    if not case or not case.secrets:
        return found
    cover = case.secrets.cover_sentence
    return found._replace(text=cover(found.text), fix=cover(found.fix))


def _located(rule: Rule, found: Found, file: CheckedFile, case: Case | None) -> Iterator[Sighting]:
    """Nothing, if a comment ignores it."""
    (line, name), text, path = split_place(found.place), found.text, file.path
    tasks = case.dag.tasks.values() if case and name else ()
    folders = next((task.code.jinja.folders for task in tasks), ())
    source = file_named(file.subject, name, folders)
    if not source:
        line, text, source = None, f"{found.place}: {text}", file.file
    elif name:
        path = shown_path(file, name, folders)
    if is_ignored(rule.code, source.text, line) or is_ignored(rule.code, file.file.text, None):
        return
    dag_id = case.dag.dag_id if case else None
    finding = Finding(
        rule.code, found.severity or rule.severity, line, text, dag_id, path, found.fix
    )
    cause = found.cause or (path, line, (line and found.fix) or text)
    yield Sighting(finding, cause, dag_id or file.name)


def shown_path(file: CheckedFile, name: str, folders: tuple[str, ...] = ()) -> str:
    """Of a file that a DAG file uses, in the form that the DAG file's own path has."""
    other = file_named(file.subject, name, folders)
    if not name or not other or not other.path or not file.file.path:
        return name or file.path
    way = os.path.relpath(other.path, file.file.path.parent)
    return os.path.normpath(Path(file.path).parent / way).replace(os.sep, "/")


def _merged(alike: list[Sighting]) -> Finding:
    """Such as those of a loop of tasks, or of a line in a module that many DAGs use."""
    first = alike[0].finding
    names = list(dict.fromkeys(each.of for each in alike))
    others = f" It affects {words.some(names)}." if names[1:] else ""
    return first._replace(text=first.text + others, affects=tuple(names))
