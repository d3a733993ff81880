"""Which tasks update each asset, and which DAGs wait for it."""

from typing import NamedTuple

from airtime.model.rows import AssetEvent, DagRow
from airtime.scheduler.installation import Installation


class AssetUse(NamedTuple):
    uri: str
    name: str
    producers: list[tuple[str, str]]  # by dag_id and task_id
    consumers: list[DagRow]
    events: list[AssetEvent]  # oldest first


def asset_uses(airflow: Installation) -> list[AssetUse]:
    """Based on each DAG as it was last parsed, even if its file has gone."""
    db = airflow.db
    uses = {uri: AssetUse(uri, name, [], [], []) for uri, name in db.assets.items()}
    for row in db.dags.values():
        for task in row.dag.tasks.values():
            for uri in uses.keys() & map(db.uri_of, task.outlets):
                uses[uri].producers.append((row.dag_id, task.task_id))
        for uri in uses.keys() & db.uris_awaited_by(row):
            uses[uri].consumers.append(row)
    for event in db.asset_events:
        if event.uri in uses:
            uses[event.uri].events.append(event)
    return list(uses.values())
