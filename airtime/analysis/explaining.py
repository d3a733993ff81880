"""Your own DAGs: when they will run, why they did not, and what Airflow 3 will change."""

import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from airtime.analysis import rules
from airtime.analysis.pipeline import fill
from airtime.analysis.project import Progress, Project, no_progress
from airtime.analysis.report import Report
from airtime.analysis.sources import gather, is_one_file
from airtime.common.times import When, to_utc
from airtime.loading.source import AnySource, as_file, package_folder
from airtime.options import settings_from
from airtime.versions import version_named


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
    progress: Progress = no_progress,
) -> Report:
    """Say when DAGs will run, what is wrong with them, and what Airflow 3 changes.

    `dag_file` is a file, a folder or a list of them. Several files are also checked against
    each other. A file's top level is read in a sandbox, with no effects: nothing is written,
    sent or printed. That guards against ordinary files, not hostile ones.

    Without `airflow`, a file's version is chosen by what it imports. Without `now`, it is this
    computer's time. `others` are files that are imported and are not at hand on disk, and
    `path` has the folders of your own packages. `ignore` has codes of findings.

    One file's DAGs are taken to be new, and a folder's to have been running. `new` says which.
    """
    ignore = rules.known_codes(ignore)
    simulated, not_simulated = settings_from(config, variables)
    named = None if airflow is None else version_named(airflow)
    sources, is_alone = gather(dag_file, simulated), is_one_file(dag_file)
    project = Project(
        now=to_utc(datetime.now(UTC).replace(microsecond=0) if now is None else now),
        root=sources.root,
        is_whole=sources.is_whole,
        is_one_file=is_alone,
        named=named,
        config=simulated,
        not_simulated=not_simulated,
        variables=variables or {},
        supplied_config=config or {},
        new=(is_alone or unpaused is not None) if new is None else new,
        unpaused=None if unpaused is None else to_utc(unpaused),
        at=None if at is None else to_utc(at),
        dag_id=dag_id,
        ignore=ignore,
        progress=progress,
        listed=sources.listed,
    )
    folders = (path,) if isinstance(path, str | os.PathLike) else path
    fill(project, sources, list(map(as_file, others)), tuple(map(package_folder, folders)))
    return Report(project, rules.findings(project))
