"""The metadata database: every row that the scheduler has written."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from airtime.model.assets import Asset
from airtime.model.definitions import DEFAULT_POOL, Dag
from airtime.model.journal import Row
from airtime.model.loaded import Loaded
from airtime.model.reasons import Why
from airtime.model.rows import AssetEvent, DagRow, Hold, Pool, Run, TaskInstance


@dataclass(slots=True, eq=False)
class Database(Row):
    dags: dict[str, DagRow] = field(default_factory=dict)  # sorted
    parsed: Mapping[str, Loaded] = field(default_factory=dict)  # what each file last gave
    definitions: dict[str, Mapping[str, Dag]] = field(default_factory=dict)  # by dag_id and file
    pools: dict[str, Pool] = field(default_factory=lambda: {DEFAULT_POOL: Pool(128)})
    assets: dict[str, str] = field(default_factory=dict)  # names, by URI
    asset_events: list[AssetEvent] = field(default_factory=list)  # oldest first
    holds: list[Hold] = field(default_factory=list)
    open_holds: dict[tuple[Why, str | None], Hold] = field(default_factory=dict)
    upgraded_at: datetime | None = None
    runs_made: int = 0
    tasks_made: int = 0
    retries_made: int = 0
    run_changes: int = 0
    runs_in_loops: int = 0
    loops_timed_from: datetime | None = None

    def all_runs(self) -> Iterator[Run]:
        return (run for row in self.dags.values() for run in row.runs.values())

    def all_tasks(self) -> Iterator[TaskInstance]:
        return (ti for run in self.all_runs() for ti in run.tasks.values())

    def uri_of(self, asset: Asset) -> str | None:
        """None for a reference to a name that no asset has."""
        named = (uri for uri, name in self.assets.items() if name == asset.name)
        return asset.uri or next(named, None)

    def uris_awaited_by(self, row: DagRow) -> list[str | None]:
        return [self.uri_of(asset) for asset in row.awaited_since]

    def start_date_moves(self, row: DagRow) -> bool:
        return row.dag.file in self.parsed and self.parsed[row.dag.file].start_date_moves

    def set_hold(self, why: Why, dag_id: str | None, is_held: bool, now: datetime) -> None:
        hold = self.open_holds.get((why, dag_id))
        if hold and not is_held:
            hold.end = now
            del self.open_holds[why, dag_id]
        elif is_held and not hold:
            hold = self.open_holds[why, dag_id] = Hold(self.journal, why, dag_id, now)
            self.holds.append(hold)
