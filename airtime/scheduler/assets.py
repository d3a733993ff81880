"""The rules for assets: an update is queued for each DAG that waits for it, and starts a run."""

from datetime import datetime
from itertools import takewhile

from airtime.common.errors import Refused, suggest
from airtime.common.times import DAWN
from airtime.model.reasons import Why
from airtime.model.rows import AssetEvent, DagRow, RunType, TaskInstance
from airtime.model.states import State
from airtime.scheduler import limits, runs
from airtime.scheduler.installation import Installation
from airtime.timetables.base import Interval


def update_from_outside(airflow: Installation, asset: str) -> None:
    """By its URI, or by its name."""
    known = airflow.db.assets
    by_name = {name: uri for uri, name in known.items()}
    if asset not in known and asset not in by_name:
        raise Refused(f"No DAG names the asset {asset!r}. {suggest(asset, known)}")
    update(airflow, asset if asset in known else by_name[asset], None)


def update(airflow: Installation, uri: str, source: TaskInstance | None) -> None:
    """A paused DAG is not told. One that has already been told is not told again."""
    airflow.clock.nudge()  # so that no two updates have one timestamp
    db, now = airflow.db, airflow.now
    db.asset_events.append(AssetEvent(airflow.journal, uri, now, source))
    if source:
        airflow.log.record(source.run.owner.dag_id, Why.ASSET_UPDATED, *source.key()[1:], uri)
    for row in db.dags.values():
        if uri not in db.uris_awaited_by(row):
            continue
        if row.is_paused:
            airflow.log.record(row.dag_id, Why.ASSET_MISSED, uri)
        elif row.listed or airflow.version.remembers_unlisted_dags:
            row.asset_queue.setdefault(uri, now)
            airflow.agenda.wake(row)


def create_due_run(airflow: Installation, row: DagRow) -> bool:
    """Once the queue meets the DAG's condition, and max_active_runs leaves room."""
    condition, queue = row.dag.assets, row.asset_queue
    if not condition or not condition.is_met(lambda asset: airflow.db.uri_of(asset) in queue):
        return False
    if len(row.live_runs()) >= row.dag.max_active_runs:
        return False
    date = max(queue.values())
    events = _events_for(airflow, row, date)
    if airflow.version.asset_runs_have_dates:
        interval = _interval_of(events, date)
        run = runs.new_run(airflow, row, RunType.DATASET_TRIGGERED, date, interval, date)
    else:
        run = runs.new_run(airflow, row, RunType.ASSET_TRIGGERED, None, None, date)
    run.consumed = tuple(events)
    for event in events:
        event.started_runs += (run,)
    runs.set_state(airflow, run, State.QUEUED)
    airflow.log.record(row.dag_id, Why.RUN_FOR_ASSETS, run.run_id, sorted(queue))
    queue.clear()
    row.has_uncounted_run = True
    if events and (source := events[-1].source):
        limits.check_chain(airflow, source.run, run)
    return True


def _events_for(airflow: Installation, row: DagRow, date: datetime) -> list[AssetEvent]:
    """Those since the DAG's last run for assets, up to the date of this one."""
    earlier = (run for run in reversed(row.runs.values()) if run.run_type.is_for_assets)
    since = next((run.run_after for run in earlier if run.run_after < date), None)
    if not since and airflow.version.old_updates_need_catchup and not row.dag.restriction.catchup:
        since = min(row.awaited_since.values(), default=None)
    floor, uris = since or DAWN, airflow.db.uris_awaited_by(row)
    recent = takewhile(lambda event: event.timestamp > floor, reversed(airflow.db.asset_events))
    return [event for event in recent if event.uri in uris and event.timestamp <= date][::-1]


def _interval_of(events: list[AssetEvent], date: datetime) -> Interval:
    """It spans the intervals of the runs that made the updates."""

    def interval(event: AssetEvent) -> Interval:
        if event.source and event.source.run.interval and not event.source.run.is_deleted:
            return event.source.run.interval
        return Interval(event.timestamp, event.timestamp)

    spans = [interval(event) for event in events]
    start = min((span.start for span in spans), default=date)
    return Interval(start, max((span.end for span in spans), default=date))
