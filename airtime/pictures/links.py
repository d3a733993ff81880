"""What ties one DAG to another: sensors, asset updates and triggers, and how to say so."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from enum import Enum
from typing import NamedTuple

from airtime.common import words
from airtime.common.times import whole
from airtime.model.rows import AssetEvent, DagRow, Run, TaskInstance
from airtime.model.states import FINISHED, State
from airtime.scheduler.installation import Installation

OUTSIDE = "outside Airflow"  # no dag_id has a space


class Kind(Enum):
    HIT = "sensor succeeded"
    UNMET = "run exists, but was not ready"
    MISSED = "no run has that date"
    UPDATE = "asset update"
    TRIGGER = "trigger"


class Link(NamedTuple):
    kind: Kind
    source: TaskInstance | None  # None for an update from outside
    leaves: datetime
    dag_id: str  # that it points to
    target: Run | None
    arrives: datetime  # the logical date that a sensor looks for, or when a run was made
    asset: str = ""

    @property
    def origin(self) -> str:
        return self.source.run.owner.dag_id if self.source else OUTSIDE

    @property
    def is_a_sensor(self) -> bool:
        return self.kind not in (Kind.UPDATE, Kind.TRIGGER)


def links(airflow: Installation, runs: Iterable[Run]) -> Iterator[Link]:
    """What started these runs, and what their sensors look for."""
    for run in runs:
        dag_id, made = run.owner.dag_id, run.created_at
        if run.triggered_by:
            yield Link(Kind.TRIGGER, run.triggered_by, made, dag_id, run, made)
        for event in run.consumed:
            name = asset_name(airflow, event)
            yield Link(Kind.UPDATE, event.source, event.timestamp, dag_id, run, made, name)
        for ti in run.tasks.values():
            yield from _looks(airflow, ti)


def asset_name(airflow: Installation, event: AssetEvent) -> str:
    return airflow.db.assets.get(event.uri) or event.uri


def _looks(airflow: Installation, ti: TaskInstance) -> Iterator[Link]:
    if not ti.sought:
        return
    row = airflow.db.dags.get(ti.sought.dag_id)
    began = ti.spells[0].start if ti.spells else ti.since
    for date in ti.sought.dates:
        found = row.run_on(date) if row else None
        kind = Kind.HIT if ti.state is State.SUCCESS else Kind.UNMET
        yield Link(kind if found else Kind.MISSED, ti, began, ti.sought.dag_id, found, date)


def sentences(airflow: Installation, found: Iterable[Link]) -> list[str]:
    """One for each sensor, trigger or asset, however many runs it had."""
    alike: dict[object, list[Link]] = defaultdict(list)
    for link in found:
        task_id = link.source and link.source.task_id
        alike[link.origin, task_id, link.dag_id, link.asset, link.is_a_sensor].append(link)
    return [
        f"{example(airflow, group)} {score(group)}" if group[0].is_a_sensor else _of_a_start(group)
        for group in alike.values()
    ]


def _of_a_start(group: Sequence[Link]) -> str:
    link = group[-1]
    runs = f"{words.count(len({link.target for link in group}), 'run')} of {link.dag_id}"
    who = f"{link.origin}.{link.source.task_id}" if link.source else OUTSIDE
    if link.kind is Kind.TRIGGER:
        return f"{who} triggered {runs}."
    return f"{words.count(len(group), 'update')} of {link.asset} from {who} went into {runs}."


def score(group: Sequence[Link]) -> str:
    sensors = {link.source for link in group if link.source}
    hits = sum(ti.state is State.SUCCESS for ti in sensors)
    return f"The sensor succeeded in {hits:,} of {words.count(len(sensors), 'run')}."


def example(airflow: Installation, group: Sequence[Link]) -> str:
    """One of a sensor's targets: the latest that did not succeed, or else the latest."""
    misses = [link for link in group if link.kind is not Kind.HIT]
    link = (misses or group)[-1]
    assert link.source
    own, state = link.source.run.logical_date, link.source.state
    who = f"{link.origin}.{link.source.task_id}{f' (dated {words.moment(own)})' if own else ''}"
    looks = f"{who} looks for {link.dag_id} dated {words.moment(link.arrives)}"
    if link.kind is Kind.HIT:
        return f"{looks}, and finds it."
    if link.target and state in FINISHED and link.target.created_at > link.source.since:
        return f"{looks}. That run came after the sensor had ended as {state}."
    if link.target:
        outcome = f"ended as {state}" if state in FINISHED else "still waits"
        return f"{looks}. That run exists, but the sensor {outcome}."
    return f"{looks}. {_instead(airflow.db.dags.get(link.dag_id), link.arrives)}"


def _instead(row: DagRow | None, date: datetime) -> str:
    if not row:
        return "There is no such DAG."
    dates = [run.logical_date for run in row.by_date if run.logical_date]
    if not dates:
        return "That DAG has no run with a logical date."
    nearest = min(dates, key=lambda other: abs(other - date))
    if whole(nearest) == whole(date):
        return "No run has that date: the nearest is a fraction of a second off."
    return f"No run has that date: the nearest is {words.moment(nearest)}."
