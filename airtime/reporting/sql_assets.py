"""The tables of assets, under the names of that Airflow: on Airflow 2, they say "dataset"."""

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any

from airtime.reporting import tables
from airtime.reporting.asset_uses import asset_uses
from airtime.scheduler.installation import Installation

Columns = dict[str, Callable[[Any], Any]]
Schema = dict[str, tuple[Iterable[Any], Columns]]


def asset_tables(airflow: Installation) -> Schema:
    db, noun = airflow.db, airflow.version.web_ui.asset_noun
    ids = {uri: number for number, uri in enumerate(db.assets, 1)}
    event_ids = {event: number for number, event in enumerate(db.asset_events, 1)}
    awaited = [(asset, row.dag_id) for row in db.dags.values() for asset in row.awaited_since]
    event = tables.ASSET_EVENTS.columns
    found: Schema = {
        noun: _table("id uri", ((number, uri) for uri, number in ids.items())),
        f"{noun}_event": (
            db.asset_events,
            {"id": event_ids.__getitem__, f"{noun}_id": lambda update: ids.get(update.uri)}
            | {name: event[name] for name in event if name.startswith(("source_", "timestamp"))},
        ),
        f"{noun}_dag_run_queue": _table(
            f"{noun}_id target_dag_id created_at",
            (
                (ids.get(uri), row.dag_id, tables.plain(since))
                for row in db.dags.values()
                for uri, since in row.asset_queue.items()
            ),
        ),
        f"dagrun_{noun}_event": _table(
            "dag_run_id event_id",
            ((run.number, event_ids[update]) for run in db.all_runs() for update in run.consumed),
        ),
        f"dag_schedule_{noun}_reference": _table(
            f"{noun}_id dag_id",
            ((ids[asset.uri], dag_id) for asset, dag_id in awaited if asset.uri and asset.name),
        ),
        f"task_outlet_{noun}_reference": _table(
            f"{noun}_id dag_id task_id",
            ((ids[use.uri], *task) for use in asset_uses(airflow) for task in use.producers),
        ),
    }
    if not airflow.version.assets_have_names:
        return found
    return found | {
        "asset": _table("id name uri", ((ids[uri], name, uri) for uri, name in db.assets.items())),
        "dag_schedule_asset_name_reference": _table(
            "name dag_id", ((asset.name, dag_id) for asset, dag_id in awaited if not asset.uri)
        ),
        "dag_schedule_asset_uri_reference": _table(
            "uri dag_id", ((asset.uri, dag_id) for asset, dag_id in awaited if not asset.name)
        ),
    }


def _table(names: str, rows: Iterable[tuple[Any, ...]]) -> tuple[Iterable[Any], Columns]:
    return rows, {name: itemgetter(place) for place, name in enumerate(names.split())}
