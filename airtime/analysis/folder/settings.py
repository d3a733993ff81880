"""What the upgrade does to the whole folder, and the settings that prevent it."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import islice

from airtime.analysis.folder.deployment import (
    CATCHUP_SETTING,
    CRON_SETTING,
    Deployment,
    configured,
    some,
    upgraded,
)
from airtime.analysis.subject import Subject
from airtime.analysis.upgrade.comparison import RESET_SETTINGS
from airtime.common import words
from airtime.model.definitions import Dag
from airtime.timetables.base import Restriction, RunInfo
from airtime.versions import AIRFLOW_2, AIRFLOW_3

COMPARED = 3  # runs


def for_all(
    subjects: Mapping[str, Subject], old: Deployment, new: Deployment, now: datetime
) -> Iterator[str]:
    """The setting that keeps the dates is checked by reading the files again with it."""
    inner = {  # a SubDAG runs when its parent says so
        f"{dag.dag_id}.{task.task_id}"
        for dag in old.dags.values()
        for task in dag.tasks.values()
        if task.operator == "SubDagOperator"
    }
    scheduled = [
        dag for dag in old.dags.values() if dag.timetable.periodic and dag.dag_id not in inner
    ]
    compared = [
        (dag, after)
        for dag in scheduled
        if (after := new.dags.get(dag.dag_id)) and not after.unsimulated
    ]
    moved = [dag for dag, after in compared if _dates(dag, now) != _dates(after, now)]
    with_setting = {
        name: upgraded(configured(subjects[name], {CRON_SETTING: True}), now).defined
        for name in {dag.file for dag in moved}
    }
    left = [
        dag.dag_id
        for dag in moved
        if _dates(dag, now) != _dates(with_setting[dag.file].get(dag.dag_id), now)
    ]
    if moved:
        dags = words.count(len(moved), "DAG")
        text = f"From {AIRFLOW_2} to {AIRFLOW_3.name}, the dates of {dags} change."
        if len(left) < len(moved):
            text += (
                f" One setting keeps them{f', except for {some(left)}' if left else ' all'}: "
                f"{_in_cfg(CRON_SETTING)}. Set it before the upgrade. The airflow.cfg that "
                f"{AIRFLOW_2} generated has it already. {RESET_SETTINGS}"
            )
        yield text
    if stop := [
        dag for dag, after in compared if dag.restriction.catchup > after.restriction.catchup
    ]:
        yield (
            f"catchup is not set in {words.count(len(stop), 'DAG')}, so it is turned off on "
            f"{AIRFLOW_3}. {_in_cfg(CATCHUP_SETTING)} keeps it on."
        )
    known = {dag.dag_id for dag, _ in compared}
    if unknown := [dag.dag_id for dag in scheduled if dag.dag_id not in known]:
        yield f"The dates of {some(unknown)} on {AIRFLOW_3} are not among those compared here."


def _dates(dag: Dag | None, now: datetime) -> list[RunInfo]:
    if not dag:
        return []
    return list(islice(dag.timetable.runs(None, Restriction(now, None, True), now), COMPARED))


def _in_cfg(setting: str) -> str:
    section, name = setting.split(".")
    return f"[{section}] {name} = True"
