"""`explain`, for one file or for many."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, cast

from tqdm.auto import tqdm

from airtime.analysis.explaining import explain_file
from airtime.analysis.findings import Finding, after_ignores, known_codes
from airtime.analysis.folder import links, settings
from airtime.analysis.folder.deployment import Deployment, load, some, upgraded
from airtime.analysis.folder.patch import RENAMES
from airtime.analysis.folder.report import FolderReport
from airtime.analysis.folder.sources import Sources, gather, is_folder
from airtime.analysis.report import Report
from airtime.analysis.subject import Subject
from airtime.common import words
from airtime.common.errors import AirtimeError, one_of
from airtime.common.times import When, to_utc
from airtime.loading.folder import might_hold_dags
from airtime.loading.source import AnySource, as_file, package_folder
from airtime.model.loaded import Loaded, Problem
from airtime.versions import AIRFLOW_2, AIRFLOW_3, VERSIONS, version_named

UNCHECKED_SENSORS = ("sensor-unknown", "sensor-missing-dag")
QUIET_SECONDS = 1  # before the progress bar shows


def explain(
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
) -> Report | FolderReport:
    """Say when DAGs will run, what is wrong with them, and what Airflow 3 changes.

    `dag_file` is a file, a folder or a list of them. Several files are also checked against
    each other. A file's top level is read in a sandbox, with no effects: nothing is written,
    sent or printed. That guards against ordinary files, not hostile ones.

    Without `airflow`, the newest version that can load the files is taken. Without `now`, this
    computer's clock is. `others` are files that are imported and are not at hand on disk, and
    `path` has the folders of your own packages. `ignore` has codes of findings.

    One file's DAGs are taken to be new, and a folder's to have been running. `new` says which.
    """
    today = to_utc(datetime.now(UTC) if now is None else now)
    switched_on, asked = (None if when is None else to_utc(when) for when in (unpaused, at))
    is_list = isinstance(dag_file, list | tuple)
    is_one_file = not is_list and not is_folder(dag_file)
    is_new = (is_one_file or unpaused is not None) if new is None else new
    ignored = known_codes(ignore)
    one_file = partial(
        explain_file,
        now=today,
        unpaused=switched_on,
        at=asked,
        dag_id=dag_id,
        config=config,
        variables=variables,
        new=is_new,
        ignore=ignored,
    )
    if is_one_file:
        return one_file(cast(AnySource, dag_file), airflow, others=others, path=path)

    named = None if airflow is None else version_named(airflow)
    version_named(AIRFLOW_3.name, config)  # a bad setting is refused here, and not file by file
    sources = gather(cast(Sequence[AnySource], dag_file if is_list else [dag_file]))
    subjects = _subjects(sources, config, variables, others, path)
    airflows = _deployments(sources, subjects, today)
    present = airflows[named.name] if named else _likeliest(airflows)
    report = FolderReport(sources.root, present.version, today)
    report.dag_ids = {name: list(file.defined) for name, file in present.files.items()}
    names = [name for name, file in present.files.items() if file.defined or file.problem]
    report.without_dags = sorted(sources.listed[present.version.name].difference(names))
    if not names:
        raise AirtimeError(
            f"{present.version} finds no DAG in {sources.root or 'these files'}. It reads the .py "
            'files that have the words "airflow" and "dag", unless .airflowignore excludes them.'
        )
    if dag_id:
        names = [present.dags[one_of("DAG", dag_id, present.dags)].file]
        report.dag_ids = {names[0]: [dag_id]}

    is_upgraded = present.version.name == AIRFLOW_3.name and named is not None
    old = None if is_upgraded else airflows[AIRFLOW_2.name]
    between = _between_files(report, sources, subjects, present, old)
    for name in _with_progress(names, "Explaining"):
        subject = subjects.get(name)
        own = _one_report(name, subject, present, today, one_file, named is not None)
        found = [each for each in between[name] if not dag_id or each.dag_id in (dag_id, None)]
        text = subject.file.text if subject else ""
        own.findings = after_ignores([*found, *_still_open(own.findings, found)], text, ignored)
        report.files.append(own)
    if any(found.code == "upgrade-import-error" for found in report.findings):
        report.for_all.append(RENAMES)
    report.assumptions = list(_assumptions(report, named is None, is_new, switched_on, config))
    return report


def _with_progress(names: list[str], doing: str) -> Iterable[str]:
    """In a terminal or a notebook. A log gets none."""
    return tqdm(names, doing, unit="file", leave=False, delay=QUIET_SECONDS, disable=None)


def _subjects(
    sources: Sources,
    config: Mapping[str, object] | None,
    variables: Mapping[str, Any] | None,
    others: Sequence[AnySource],
    path: Sequence[str | os.PathLike[str]],
) -> dict[str, Subject]:
    """A file on disk finds its modules there. One that is not is handed to all the others."""
    given = (path,) if isinstance(path, str | os.PathLike) else path
    folders = (*sources.import_folders, *map(package_folder, given))
    at_hand = [*map(as_file, others), *(file for file in sources.files.values() if not file.path)]
    return {
        name: Subject(
            file, None, config, variables, tuple(f for f in at_hand if f.name != name), folders
        )
        for name, file in sources.files.items()
        if might_hold_dags(file)
    }


def _deployments(
    sources: Sources, subjects: Mapping[str, Subject], now: datetime
) -> dict[str, Deployment]:
    """By version."""
    files: dict[str, dict[str, Loaded]] = {version.name: {} for version in VERSIONS}
    for name in _with_progress(sorted([*subjects, *sources.unreadable]), "Reading"):
        for version in (each for each in VERSIONS if name in sources.listed[each.name]):
            if name in subjects:
                files[version.name][name] = load(subjects[name], version, now)
            else:
                problem = Problem(name, sources.unreadable[name], certain=False)
                files[version.name][name] = Loaded(problem=problem)
    is_whole = bool(sources.folders)
    return {each.name: Deployment(each, files[each.name], is_whole) for each in VERSIONS}


def _likeliest(airflows: Mapping[str, Deployment]) -> Deployment:
    """One Airflow reads the whole folder: the newest of those that turn down the fewest files."""

    def trouble(airflow: Deployment) -> tuple[int, int]:
        files = airflow.files.values()
        refused = (file.problem and file.problem.certain and not file.defined for file in files)
        return sum(map(bool, refused)), sum(len(file.doubts) for file in files)

    return min(reversed(list(airflows.values())), key=trouble)


def _between_files(
    report: FolderReport,
    sources: Sources,
    subjects: Mapping[str, Subject],
    present: Deployment,
    old: Deployment | None,
) -> dict[str, list[Finding]]:
    """The findings by file. What holds for all goes in the report. `old` is yet to be upgraded."""
    now, new = report.now, None
    if old:
        files = {
            name: upgraded(subjects[name], now) if file.defined else file
            for name, file in old.files.items()
        }
        new = replace(old, version=AIRFLOW_3, files=files)
        report.for_all += [*settings.for_all(subjects, old, new, now), *_ignore_changes(sources)]
    found = list(links.findings(present, new if present is old else None, now))
    if old and present is not old:
        told = {(name, each.line) for name, each in found if each.code == "sensor-date-never"}
        found += [
            (name, each)
            for name, each in links.findings(old, new, now)
            if each.code == "sensor-after-upgrade" and (name, each.line) not in told
        ]
    by_file = defaultdict(list)
    for name, each in found:
        by_file[name].append(each)
    return by_file


def _still_open(own: list[Finding], between: list[Finding]) -> list[Finding]:
    """One file can only advise checking a sensor against the other DAG. Here that is done."""
    unchecked = {each.dag_id for each in between if each.code in UNCHECKED_SENSORS}
    return [each for each in own if each.code != "upgrade-sensor" or each.dag_id in unchecked]


def _ignore_changes(sources: Sources) -> Iterator[str]:
    for reads, ignores in ((AIRFLOW_3, AIRFLOW_2), (AIRFLOW_2, AIRFLOW_3)):
        only = sources.listed[reads.name] - sources.listed[ignores.name]
        names = [
            name for name in only & sources.files.keys() if might_hold_dags(sources.files[name])
        ]
        if names:
            yield (
                f"{reads} reads {some(sorted(names))}, which {ignores} ignores: .airflowignore "
                f"holds regular expressions on {AIRFLOW_2.name}, and globs on {AIRFLOW_3.name}. "
                "[core] dag_ignore_file_syntax chooses between them."
            )


def _one_report(
    name: str,
    subject: Subject | None,
    airflow: Deployment,
    now: datetime,
    one_file: Callable[..., Report],
    is_named: bool,
) -> Report:
    """Whatever goes wrong with one file, the others are still explained."""
    version, reason = airflow.version, str(airflow.files[name].problem)
    if subject:
        try:
            is_own_choice = not is_named and subject.newest_version(now).name == version.name
            chosen = None if is_own_choice else version.name
            return one_file(subject.file, chosen, others=subject.others, path=subject.path)
        except Exception as error:
            reason = f"airtime cannot explain {name}: {error}"
    finding = Finding("unknown-dates", "warning", None, reason)
    return Report(name, version, now, problem=reason, findings=[finding])


def _assumptions(
    report: FolderReport,
    is_guess: bool,
    new: bool,
    unpaused: datetime | None,
    config: Mapping[str, object] | None,
) -> Iterator[str]:
    if is_guess:
        yield f"The version is {report.version}: the newest that loads the most files."
    if new:
        when = words.stamp(unpaused or report.now)
        yield f"The DAGs have no runs yet, and are unpaused at {when}."
    else:
        yield "The DAGs have been running. If they are new, say so with --new, or new=True."
    yield (
        f"airflow.cfg has its defaults{f', except for {words.listing(config)}' if config else ''}."
    )
    yield "No DAG comes from another folder, and no run is triggered by hand."
    if names := report.without_dags:
        yield f"No DAG is made by {some(names)}."
    yield "What the tasks do is not checked. Explain one file to see the full report on it."
