"""`triggering_asset_events` on Airflow 3: the updates that started a run, by asset."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from airtime.common.times import whole
from airtime.model.rows import AssetEvent
from airtime.scheduler.templates.values import AirflowObject, Placeholder


class TriggeringEvents(Mapping[AirflowObject, list[AirflowObject]]):
    """Its keys are assets, so a URI finds nothing in it."""

    def __init__(self, events: Iterable[AssetEvent], unknown: Callable[[str], Any]) -> None:
        self._unknown = unknown
        self._events: dict[AirflowObject, list[AirflowObject]] = {}
        assets: dict[str, AirflowObject] = {}
        for event in events:
            asset = assets.setdefault(
                event.uri, AirflowObject("asset", unknown, {"uri": event.uri})
            )
            dag_id, run_id, task_id = event.source.key() if event.source else (None, None, None)
            known = {
                "asset": asset,
                "timestamp": whole(event.timestamp),
                "source_dag_id": dag_id,
                "source_run_id": run_id,
                "source_task_id": task_id,
            }
            self._events.setdefault(asset, []).append(AirflowObject("event", unknown, known))

    def __getitem__(self, asset: AirflowObject) -> list[AirflowObject]:
        return self._events[asset]

    def __iter__(self) -> Iterator[AirflowObject]:
        return iter(self._events)

    def __len__(self) -> int:
        return len(self._events)

    def for_asset(self, **_: object) -> Any:
        return self._unknown("triggering_asset_events.for_asset")

    for_asset_alias = for_asset

    def __repr__(self) -> str:
        return repr(Placeholder("triggering_asset_events"))
