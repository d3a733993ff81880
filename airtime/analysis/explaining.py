"""Your own DAGs: when they will run, why they did not, and what Airflow 3 will change."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from airtime.analysis import rules
from airtime.analysis.pipeline import project_of
from airtime.analysis.project import Progress, no_progress
from airtime.analysis.report import Report
from airtime.common.times import When
from airtime.loading.source import AnySource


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
    project = project_of(
        dag_file,
        airflow,
        now,
        unpaused,
        at,
        dag_id=dag_id,
        config=config,
        variables=variables,
        others=others,
        path=path,
        new=new,
        ignore=rules.known_codes(ignore),
        progress=progress,
    )
    return Report(project, rules.findings(project))
