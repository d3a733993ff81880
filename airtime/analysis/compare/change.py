"""A change to a running DAG: the two files, the two versions, and the moment."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice, pairwise
from typing import Any, NamedTuple

from airtime import options
from airtime.analysis.subject import Subject
from airtime.common import words
from airtime.common.errors import AirtimeError, one_of
from airtime.common.secrets import Secrets
from airtime.common.times import DAY, When, to_utc
from airtime.loading.folder import Memory
from airtime.loading.source import AnySource, as_file
from airtime.model.definitions import Dag
from airtime.model.loaded import Loaded
from airtime.timetables.base import Restriction, RunInfo
from airtime.versions import AIRFLOW_2, AIRFLOW_3, Version, version_named

SAMPLED = 8  # runs: enough for a weekday schedule to meet a weekend


class Side(NamedTuple):
    """The DAG before the change, or after it."""

    dag: Dag
    loaded: Loaded
    version: Version

    def runs_from(self, start: datetime) -> Iterator[RunInfo]:
        """The schedule's runs from `start` on, whatever the DAG's own dates are."""
        return self.dag.timetable.runs(None, Restriction(start, None, True), start)

    def period(self, near: datetime) -> timedelta:
        """The longest wait from one run to the next."""
        pairs = pairwise(islice(self.runs_from(near), SAMPLED))
        return max((second.run_after - first.run_after for first, second in pairs), default=DAY)


@dataclass(frozen=True)
class Change:
    subject: Subject  # with the old file
    edited: Subject  # with the new file, under the old one's name
    versions: tuple[Version, Version]
    at: datetime
    not_simulated: tuple[str, ...] = ()  # of the settings

    @classmethod
    def of(
        cls,
        old: AnySource,
        new: AnySource,
        at: When,
        airflow: str | float,
        dag_id: str | None,
        config: Mapping[str, object] | None,
        variables: Mapping[str, Any] | None,
    ) -> "Change":
        config, others = options.settings_from(config, variables)
        subject = Subject(as_file(old), dag_id, config, variables)
        edited = replace(subject, file=replace(as_file(new), name=subject.file.name))
        if airflow == "upgrade":
            return cls(subject, edited, (AIRFLOW_2, AIRFLOW_3), to_utc(at), tuple(others))
        version = version_named(airflow)
        return cls(subject, edited, (version, version), to_utc(at), tuple(others))

    @cached_property
    def secrets(self) -> Secrets:
        texts = [self.subject.file.text, self.edited.file.text]
        ids = [name for side in self.sides for name in (side.dag.dag_id, *side.dag.tasks)]
        return Secrets(self.subject.variables, self.config, [*texts, *ids])

    @property
    def is_upgrade(self) -> bool:
        return self.versions[0].name != self.versions[1].name

    @property
    def config(self) -> Mapping[str, object]:
        return self.subject.config or {}

    def with_settings(self, settings: Mapping[str, object]) -> "Change":
        """Settings change what a file makes, so it is read afresh."""
        subject = replace(self.subject, config={**self.config, **settings}, memory=Memory())
        return replace(self, subject=subject, edited=replace(subject, file=self.edited.file))

    @cached_property
    def sides(self) -> tuple[Side, Side]:
        first, second = (version_named(each.name, self.config) for each in self.versions)
        old = _read("old", self.subject, first, self.at)
        new = _read("new", self.edited, second, self.at)
        old_id, new_id = _pair(list(old.defined), list(new.defined), self.subject.dag_id)
        return Side(old.defined[old_id], old, first), Side(new.defined[new_id], new, second)

    @property
    def period(self) -> timedelta:
        """That of the slower schedule."""
        return max(side.period(self.at) for side in self.sides)


def _read(which: str, subject: Subject, version: Version, now: datetime) -> Loaded:
    loaded = subject.loaded(version, now)
    if loaded.defined:
        return loaded
    if not loaded.problem:
        raise AirtimeError(f"The {which} file makes no DAG, so there is nothing to compare.")
    trouble = "does not load" if loaded.problem.certain else "has DAGs that airtime cannot know"
    raise AirtimeError(f"On {version}, the {which} file {trouble}. {loaded.problem}")


def _pair(old: list[str], new: list[str], wanted: str | None) -> tuple[str, str]:
    """The DAG's id before and after. If just one id goes and one comes, that is a rename."""
    pairs = [(name, name) for name in old if name in new]
    gone = [name for name in old if name not in new]
    added = [name for name in new if name not in old]
    if len(gone) == len(added) == 1:
        pairs.append((gone[0], added[0]))
    names = list(dict.fromkeys([*old, *new]))
    if wanted is None:
        if len(old) > 1:
            raise AirtimeError(f"Name a dag_id to compare. The old file has {words.listing(old)}.")
        wanted = old[0]
    one_of("DAG", wanted, names)
    if found := next((pair for pair in pairs if wanted in pair), None):
        return found
    raise AirtimeError(
        f"{wanted} is only in the {'old' if wanted in gone else 'new'} file, and no single DAG of "
        "the other file takes its place, so there is nothing to compare it with."
    )
