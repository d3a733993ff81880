"""All the DAGs that one Airflow finds in the folder, and what it may hold besides."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from airtime.analysis.folder.dates import has_fixed_dates, has_ticks
from airtime.analysis.subject import Subject
from airtime.common import words
from airtime.common.words import MARK_SIGN
from airtime.loading.folder import Memory
from airtime.model.definitions import Dag, Task
from airtime.model.loaded import Loaded, Problem
from airtime.timetables.simple import Never
from airtime.versions import AIRFLOW_2, AIRFLOW_3, Version

CRON_SETTING = "scheduler.create_cron_data_intervals"
CATCHUP_SETTING = "scheduler.catchup_by_default"
SCHEDULE_ARGUMENTS = ("schedule", "schedule_interval", "timetable")
NAMED = 3  # of a longer list


@dataclass
class Deployment:
    version: Version
    files: Mapping[str, Loaded]
    is_whole: bool  # a folder was given, and not just some files of one

    @cached_property
    def dags(self) -> dict[str, Dag]:
        return {name: dag for file in self.files.values() for name, dag in file.defined.items()}

    @cached_property
    def doubt(self) -> str | None:
        """Why there may be more DAGs than these, as a clause."""
        if unread := [
            name for name, file in self.files.items() if file.problem and not file.defined
        ]:
            return f"the DAGs of {some(unread)} are not known"
        return None if self.is_whole else "only some files were given, and not their folder"

    @cached_property
    def triggered(self) -> set[str | None]:
        """The DAGs that a task triggers. None stands for a target that is not known."""
        return {
            plain_text(task.arguments.get("trigger_dag_id"))
            for dag in self.dags.values()
            for task in tasks_of(dag, "TriggerDagRunOperator")
        }

    def has_fixed_dates(self, dag: Dag) -> bool:
        return has_fixed_dates(dag, self.files[dag.file].start_date_moves)


def tasks_of(dag: Dag, operator: str) -> Iterator[Task]:
    return (task for task in dag.tasks.values() if operator in task.classes)


def plain_text(value: object) -> str | None:
    """None for a template, and for what comes from a stand-in."""
    is_plain = isinstance(value, str) and not any(sign in value for sign in ("{{", "{%", MARK_SIGN))
    return str(value) if is_plain else None


def some(names: list[str]) -> str:
    more = len(names) - NAMED
    return words.listing([*names[:NAMED], f"{more:,} more"] if more > 1 else names)


def load(subject: Subject, version: Version, now: datetime) -> Loaded:
    """Whatever goes wrong with one file, the others are still read."""
    try:
        return subject.loaded(version, now)
    except Exception as error:
        return Loaded(problem=Problem(subject.file.name, f"airtime failed: {error}", certain=False))


def configured(subject: Subject, defaults: Mapping[str, object]) -> Subject:
    return replace(subject, config={**defaults, **(subject.config or {})}, memory=Memory())


def upgraded(subject: Subject, now: datetime) -> Loaded:
    """The file on Airflow 3, once whatever stops it from loading there has been respelt.

    With Airflow 3's settings, Airflow 2 gives a cron schedule the dates that Airflow 3 does.
    """
    loaded = load(subject, AIRFLOW_3, now)
    if loaded.defined or not loaded.problem:
        return loaded
    like_new = configured(subject, {CRON_SETTING: False, CATCHUP_SETTING: False})
    loaded = load(like_new, AIRFLOW_2, now)
    return replace(loaded, dags=tuple(map(_as_on_airflow_3, loaded.dags)))


def _as_on_airflow_3(dag: Dag) -> Dag:
    if has_ticks(dag) or not dag.timetable.periodic:
        return dag
    if dag.written.arguments.isdisjoint(SCHEDULE_ARGUMENTS):
        return replace(dag, timetable=Never())
    return replace(dag, unsimulated=f"it does not load on {AIRFLOW_3}")
