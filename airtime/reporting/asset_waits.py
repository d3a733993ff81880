"""A DAG runs when its assets are updated. Which are, which are not, and who would update them?"""

from collections.abc import Iterator
from datetime import datetime

from airtime.common import words
from airtime.common.times import whole
from airtime.common.words import stamp
from airtime.model.assets import Asset, Condition
from airtime.model.reasons import Why
from airtime.model.rows import AssetEvent, DagRow
from airtime.model.states import FINISHED, State
from airtime.reporting.ledger import held_at, still_holds, upcoming
from airtime.reporting.links import CanMove, Link, joined, name_of, needing_all, needing_one, said
from airtime.scheduler.installation import Installation


def asset_wait(airflow: Installation, row: DagRow, condition: Condition) -> Link:
    queue, uri_of = row.asset_queue, airflow.db.uri_of
    sentences = [
        f"{uri} was updated at {stamp(when)}, and that is queued for {row.dag_id}."
        for uri, when in queue.items()
    ]
    if row.is_paused:
        sentences.append(f"While {row.dag_id} is paused, no update is queued for it.")
    if condition.is_met(lambda asset: uri_of(asset) in queue):
        if held_at(airflow, row, airflow.now):
            return said(*sentences, "That is enough for a run, once the DAG can run again.")
        limit = f"its max_active_runs is {row.dag.max_active_runs}"
        sentences.append(
            f"That is enough for a run, but {limit}. More updates will not add another run."
        )
        return needing_one(sentences, row.running)
    missing = {
        asset: _missing(airflow, row, asset)
        for asset in condition.assets()
        if uri_of(asset) not in queue
    }

    def is_freed(can_move: CanMove) -> bool:
        return upcoming(airflow, row) is not None or condition.is_met(
            lambda asset: asset not in missing or missing[asset].is_freed(can_move)
        )

    return joined(Link(sentences), *missing.values())._replace(is_freed=is_freed)


def _missing(airflow: Installation, row: DagRow, asset: Asset) -> Link:
    uri = airflow.db.uri_of(asset)
    opening = said(
        f"{row.dag_id} waits for an update of {asset}.",
        last_update(airflow, row, asset, airflow.now),
    )
    listed = [other for other in airflow.db.dags.values() if other.listed]
    producers = [
        _producer(airflow, other, name, asset)
        for other in listed
        for name, task in other.dag.tasks.items()
        if uri and uri in map(airflow.db.uri_of, task.outlets)
    ]
    if producers:
        return joined(opening, *producers)._replace(
            is_freed=lambda can_move: any(link.is_freed(can_move) for link in producers)
        )
    if any(other.dag.unknown_tasks for other in listed):
        return joined(opening, said(f"Whether any task has {asset} among its outlets is unknown."))
    nobody = (
        f"No task here has {asset} among its outlets, so only an update from outside would count."
    )
    return joined(opening, said(nobody))


def _producer(airflow: Installation, row: DagRow, task_id: str, asset: Asset) -> Link:
    opening = f"{row.dag_id}.{task_id} updates {asset}, each time that it runs and succeeds."
    instances = [ti for run in row.runs.values() for ti in run.instances_of(task_id)]
    live = [ti for ti in instances if ti.state not in FINISHED and ti.run.state not in FINISHED]
    if live:
        link = needing_one([opening], live)
        return Link([opening], live) if upcoming(airflow, row) else link
    link = said(opening)
    for last in instances[-1:]:
        if last.state is not State.SUCCESS:
            link = Link([opening, f"In the latest run, {task_id} did not succeed."], [last])
        elif last.reason and last.reason.why in (Why.TASK_MARKED, Why.RUN_MARKED):
            link = said(
                opening,
                f"In {last.run}, {task_id} was marked success, which does not count as an update.",
            )
    if held := held_at(airflow, row, airflow.now):
        return joined(
            link, said(f"{row.dag_id} gets no new runs, because {still_holds(row, held)}.")
        )
    if info := upcoming(airflow, row):
        verb = "is" if info.run_after > airflow.now else "was"
        due = f"The next run of {row.dag_id} {verb} due at {stamp(info.run_after)}."
        return joined(link, said(due))
    if row.dag.assets:
        return joined(link, needing_all([], [row]))
    if row.dag.unsimulated or row.no_answer:
        return joined(link, said(f"When {row.dag_id} runs next is unknown."))
    schedule = row.dag.timetable.describe()
    return joined(link, said(f"{row.dag_id} runs {schedule}, and has no more scheduled runs."))


def last_update(airflow: Installation, row: DagRow, asset: Asset, when: datetime) -> str:
    """The last one up to that time, and what came of it for this DAG."""
    uri, events = airflow.db.uri_of(asset), reversed(airflow.db.asset_events)
    event = next((e for e in events if e.uri == uri and whole(e.timestamp) <= when), None)
    if not event:
        verb = "had" if when < whole(airflow.now) else "has"
        return f"{asset} {verb} had no update."
    update = f"The last update of {asset}, at {stamp(event.timestamp)},"
    if run := next((run for run in event.started_runs if run.owner is row), None):
        return f"{update} was used by {run}, which was created at {stamp(run.created_at)}."
    if uri in row.asset_queue and row.asset_queue[uri] <= event.timestamp:
        return f"{update} is still queued."
    if _was_paused(airflow, row, event.timestamp):
        return f"{update} started nothing, because {row.dag_id} was paused then."
    for run in row.runs.values():
        if run.run_type.is_for_assets and run.run_after < event.timestamp <= run.created_at:
            return f"{update} added no run: an earlier update was still queued, for {run}."
    if event.timestamp <= row.awaited_since.get(asset, event.timestamp):
        return f"{update} came before {row.dag_id} waited for it."
    return f"{update} is not queued for {row.dag_id}."


def _was_paused(airflow: Installation, row: DagRow, when: datetime) -> bool:
    return any(
        hold.start <= when <= (hold.end or when)
        for hold in airflow.db.holds
        if hold.why is Why.PAUSED and hold.dag_id == row.dag_id
    )


def updates(events: tuple[AssetEvent, ...]) -> Iterator[str]:
    """One phrase for each asset."""
    for uri, last in {event.uri: event for event in events}.items():
        source = f"by {name_of(last.source)}" if last.source else "from outside"
        times = sum(event.uri == uri for event in events)
        often = f"{words.count(times, 'time')}, last " if times > 1 else ""
        yield f"{uri} was updated {often}at {stamp(last.timestamp)}, {source}"
