"""The rows of the metadata database, as plain records and as DataFrames."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from typing import TYPE_CHECKING, Any

from airtime.common.errors import one_of
from airtime.common.times import whole
from airtime.common.words import MARK_SIGN
from airtime.model.rows import DagRow
from airtime.reporting.plain_rows import Rows
from airtime.reporting.pools import pool_uses
from airtime.reporting.task_logs import all_xcoms
from airtime.scheduler.installation import Installation

if TYPE_CHECKING:
    import pandas as pd

DATE_ENDINGS = ("_date", "_start", "_end", "_after", "_at", "time", "timestamp", "deadline")
COUNTS = ("version", "try_number", "map_index")


@dataclass(frozen=True)
class Table:
    rows: Callable[[Installation], Iterator[Any]]
    columns: dict[str, Callable[[Any], Any]]

    def names(self, airflow: Installation) -> list[str]:
        absent = {
            "version": airflow.version.has_dag_versions,
            "run_after": airflow.version.has_run_after,
        }
        return [name for name in self.columns if absent.get(name, True)]

    def records(self, airflow: Installation, columns: Sequence[str] = ()) -> Rows:
        """Without `columns`, all that this version has."""
        known = self.names(airflow)
        names = [one_of("column", name, known) for name in columns] or known
        readers = [self.columns[name] for name in names]
        return Rows(names, ([plain(read(row)) for read in readers] for row in self.rows(airflow)))

    def frame(self, airflow: Installation) -> "pd.DataFrame":
        import pandas as pd

        from airtime.reporting.frames import Frame

        frame = Frame(list(self.records(airflow)), columns=self.names(airflow), dtype=object)
        for name in self.names(airflow):
            if name.endswith(DATE_ENDINGS):
                frame[name] = pd.to_datetime(frame[name], utc=True).astype("datetime64[us, UTC]")
            elif name == "version" and frame[name].isna().any():
                frame[name] = frame[name].astype("Int64")
            elif name in COUNTS or name in ("is_paused", "listed"):
                frame[name] = frame[name].astype(int if name in COUNTS else bool)
        return frame


def plain(value: Any) -> Any:
    """Learners see whole seconds, and text without the invisible part of a stand-in's mark."""
    if isinstance(value, datetime):
        return whole(value)
    if isinstance(value, Enum):
        return value.value
    return value.replace(MARK_SIGN, "") if type(value) is str else value


DAGS = Table(
    lambda airflow: iter(airflow.db.dags.values()),
    {
        "dag_id": lambda row: row.dag_id,
        "is_paused": lambda row: row.is_paused,
        "listed": lambda row: row.listed,
        "task_ids": lambda row: sorted(row.dag.tasks),
        "next_logical_date": lambda row: row.next_run and row.next_run.interval.start,
        "next_interval_start": lambda row: row.next_run and row.next_run.interval.start,
        "next_interval_end": lambda row: row.next_run and row.next_run.interval.end,
        "next_run_after": DagRow.next_run_after,
    },
)
DAG_RUNS = Table(
    lambda airflow: airflow.db.all_runs(),
    {
        "dag_id": lambda run: run.owner.dag_id,
        "run_id": lambda run: run.run_id,
        "run_type": lambda run: run.run_type,
        "state": lambda run: run.state,
        "logical_date": lambda run: run.logical_date,
        "data_interval_start": lambda run: run.interval and run.interval.start,
        "data_interval_end": lambda run: run.interval and run.interval.end,
        "run_after": lambda run: run.run_after,
        "start_date": lambda run: run.start_date,
        "end_date": lambda run: run.end_date,
        "version": lambda run: run.version.number or None,
        "conf": lambda run: deepcopy(dict(run.conf)),
    },
)
TASK_KEY: dict[str, Callable[[Any], Any]] = {
    "dag_id": lambda ti: ti.run.owner.dag_id,
    "run_id": lambda ti: ti.run.run_id,
    "task_id": lambda ti: ti.task_id,
}
TASK_INSTANCES = Table(
    lambda airflow: airflow.db.all_tasks(),
    {
        **TASK_KEY,
        "state": lambda ti: "unknown" if ti.count_unknown else ti.state,
        "try_number": lambda ti: ti.try_number,
        "start_date": lambda ti: ti.start_date,
        "end_date": lambda ti: ti.end_date,
        "rendered": lambda ti: ti.rendered,
        "version": lambda ti: ti.version.number or None,
        "map_index": lambda ti: ti.map_index,
    },
)
XCOMS = Table(
    all_xcoms,
    {
        "dag_id": lambda xcom: xcom[0].run.owner.dag_id,
        "run_id": lambda xcom: xcom[0].run.run_id,
        "task_id": lambda xcom: xcom[0].task_id,
        "map_index": lambda xcom: xcom[0].map_index,
        "key": lambda xcom: xcom[1],
        "value": lambda xcom: xcom[2],
    },
)
HITL_REQUESTS = Table(
    lambda airflow: (ti for ti in airflow.db.all_tasks() if ti.request),
    {
        **TASK_KEY,
        "subject": lambda ti: ti.request.prompt.subject,
        "body": lambda ti: ti.request.prompt.body,
        "options": lambda ti: list(ti.request.prompt.options),
        "deadline": lambda ti: ti.request.deadline,
        "chosen_options": lambda ti: ti.request.chosen_options and [*ti.request.chosen_options],
        "params_input": lambda ti: dict(ti.request.params_input),
        "responded_by": lambda ti: ti.request.responded_by,
        "responded_at": lambda ti: ti.request.responded_at,
    },
)
ASSET_EVENTS = Table(
    lambda airflow: iter(airflow.db.asset_events),
    {
        "asset": lambda event: event.uri,
        "timestamp": lambda event: event.timestamp,
        "source_dag_id": lambda event: event.source and event.source.run.owner.dag_id,
        "source_run_id": lambda event: event.source and event.source.run.run_id,
        "source_task_id": lambda event: event.source and event.source.task_id,
        "started_runs": lambda event: sorted(
            f"{run.owner.dag_id} {run}" for run in event.started_runs if not run.is_deleted
        ),
    },
)
ASSET_QUEUE = Table(
    lambda airflow: ((row, uri) for row in airflow.db.dags.values() for uri in row.asset_queue),
    {"dag_id": lambda pair: pair[0].dag_id, "asset": lambda pair: pair[1]},
)
POOLS = Table(
    lambda airflow: iter(pool_uses(airflow)),
    {
        "pool": lambda use: use.name,
        "slots": lambda use: use.pool.slots,
        "include_deferred": lambda use: use.pool.include_deferred,
        "occupied_slots": lambda use: sum(ti.task.pool_slots for ti in use.holders),
        "scheduled_slots": lambda use: sum(ti.task.pool_slots for ti in use.waiting),
    },
)
IMPORT_ERRORS = Table(
    lambda airflow: (
        (name, loaded) for name, loaded in airflow.db.parsed.items() if loaded.problem
    ),
    {"file": lambda pair: pair[0], "message": lambda pair: str(pair[1].problem)},
)
LOG = Table(
    lambda airflow: iter(airflow.log.entries),
    {
        "time": lambda entry: entry.time,
        "dag_id": lambda entry: entry.dag_id,
        "message": lambda entry: str(entry.reason),
    },
)
BY_NAME = {
    "dags": DAGS,
    "dag_runs": DAG_RUNS,
    "task_instances": TASK_INSTANCES,
    "xcoms": XCOMS,
    "hitl_requests": HITL_REQUESTS,
    "pools": POOLS,
    "asset_events": ASSET_EVENTS,
    "asset_queue": ASSET_QUEUE,
    "import_errors": IMPORT_ERRORS,
    "log": LOG,
}
