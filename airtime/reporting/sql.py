"""A read-only SQLite copy of the rows, under the table and column names of that Airflow."""

import json
import re
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from typing import Any

from airtime.common.errors import AirtimeError, Refused, suggest
from airtime.model.rows import DagVersion, Run, RunType, TaskInstance
from airtime.reporting import tables
from airtime.reporting.plain_rows import Rows
from airtime.reporting.sql_assets import Columns, Schema, asset_tables
from airtime.scheduler.installation import Installation

SECONDS, MAX_ROWS, MAX_BYTES = 5, 1_000_000, 10_000_000
READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION}
READING |= {sqlite3.SQLITE_RECURSIVE}
INSTEAD = {
    "dag": "sim.deploy(), sim.pause(), sim.unpause() or sim.delete_dag()",
    "dag_run": "sim.trigger(), sim.backfill(), sim.mark_run(), sim.clear() or sim.delete_run()",
    "task_instance": "sim.clear() or sim.mark_task()",
    "hitl_detail": "sim.respond()",
    "slot_pool": "sim.set_pool()",
    "dataset_event": "sim.update_asset()",
    "asset_event": "sim.update_asset()",
}


def schema(airflow: Installation) -> Schema:
    """Each table's rows, and how to read each column from one."""
    version, dag, run, ti = airflow.version, tables.DAGS, tables.DAG_RUNS, tables.TASK_INSTANCES
    versions = [each for row in airflow.db.dags.values() for each in row.versions if each.number]
    ids = {each: number for number, each in enumerate(versions, 1)}

    def some(table: tables.Table, names: str) -> Columns:
        return {name: table.columns[name] for name in names.split()}

    dags = some(dag, "dag_id is_paused") | {
        "fileloc": lambda row: f"dags/{row.dag.file}",
        "has_import_errors": lambda row: bool(
            (loaded := airflow.db.parsed.get(row.dag.file)) and loaded.problem
        ),
        "max_active_runs": lambda row: row.dag.max_active_runs,
        "max_active_tasks": lambda row: row.dag.max_active_tasks,
        "next_dagrun": dag.columns["next_logical_date"],
        "next_dagrun_data_interval_start": dag.columns["next_interval_start"],
        "next_dagrun_data_interval_end": dag.columns["next_interval_end"],
        "next_dagrun_create_after": dag.columns["next_run_after"],
    }
    runs: Columns = {"id": lambda run: run.number} | some(run, "dag_id run_id run_type state")
    runs[version.logical_date_column] = run.columns["logical_date"]
    runs |= some(run, "data_interval_start data_interval_end start_date end_date conf")
    instances = some(ti, "dag_id run_id task_id state try_number start_date end_date") | {
        "duration": _duration,
        "max_tries": lambda ti: ti.max_tries,
        "map_index": lambda ti: ti.map_index,
        "priority_weight": lambda ti: ti.task.priority,
        "pool": lambda ti: ti.task.pool,
        "pool_slots": lambda ti: ti.task.pool_slots,
    }
    errors = {
        "filename": tables.IMPORT_ERRORS.columns["file"],
        "stacktrace": tables.IMPORT_ERRORS.columns["message"],
    }
    found: Schema = {
        "dag": (dag.rows(airflow), dags),
        "dag_run": (run.rows(airflow), runs),
        "task_instance": (ti.rows(airflow), instances),
        "xcom": (
            tables.XCOMS.rows(airflow),
            some(tables.XCOMS, "dag_id run_id task_id map_index key")
            | {"value": lambda xcom: json.dumps(xcom[2], ensure_ascii=False, default=str)},
        ),
        "import_error": (tables.IMPORT_ERRORS.rows(airflow), errors),
        "slot_pool": (
            tables.POOLS.rows(airflow),
            some(tables.POOLS, "pool slots include_deferred"),
        ),
        **asset_tables(airflow),
    }
    if not version.has_dag_versions:
        dags["is_active"] = lambda row: row.listed
        runs["external_trigger"] = _is_external_trigger
        return found
    dags["is_stale"] = lambda row: not row.listed
    runs |= some(run, "run_after") | {"created_dag_version_id": lambda run: ids.get(run.version)}
    instances |= {"id": lambda ti: ti.number, "dag_version_id": lambda ti: ids.get(ti.version)}
    requests = tables.HITL_REQUESTS
    return found | {
        "dag_version": (versions, {"id": ids.__getitem__, **_VERSION}),
        "hitl_detail": (
            requests.rows(airflow),
            {"ti_id": lambda ti: ti.number, "responded_by": _responder}
            | some(requests, "subject body options chosen_options params_input responded_at"),
        ),
    }


_VERSION: dict[str, Callable[[DagVersion], Any]] = {
    "dag_id": lambda version: version.dag.dag_id,
    "version_number": lambda version: version.number,
    "created_at": lambda version: version.created_at,
}


def _is_external_trigger(run: Run) -> bool:
    """Its id tells who made it: a backfill may change its type, and a trigger may reset any run."""
    automatic = (RunType.SCHEDULED, RunType.BACKFILL, RunType.DATASET_TRIGGERED)
    return not run.run_id.startswith(tuple(f"{kind}__" for kind in automatic))


def _duration(ti: TaskInstance) -> int | None:
    start, end = ti.start_date, ti.end_date
    return round((end - start).total_seconds()) if start and end else None


def _responder(ti: TaskInstance) -> dict[str, str] | None:
    user = ti.request.responded_by if ti.request else None
    return {"id": user, "name": user} if user else None


def _stored(value: Any) -> Any:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return str(value) if isinstance(value, str) else value


def query(airflow: Installation, sql: str) -> Rows:
    found, refused = schema(airflow), []

    def only_reading(action: int, first: str | None, *_: object) -> int:
        if action in READING or (action == sqlite3.SQLITE_PRAGMA and first == "table_info"):
            return sqlite3.SQLITE_OK
        refused.append(first or "")
        return sqlite3.SQLITE_DENY

    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        for name, (rows, columns) in found.items():
            connection.execute(f"create table {name} ({', '.join(columns)})")
            values = ([_stored(read(row)) for read in columns.values()] for row in rows)
            connection.executemany(
                f"insert into {name} values ({','.join('?' * len(columns))})", values
            )
        deadline = time.monotonic() + SECONDS
        connection.set_authorizer(only_reading)
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_BYTES)
        try:
            cursor = connection.execute(str(sql))
            records = cursor.fetchmany(MAX_ROWS + 1)
        except sqlite3.Error as error:
            if refused:
                instead = INSTEAD.get(
                    refused[0], "the methods of the simulation, such as sim.clear()"
                )
                raise Refused(f"A query can only read. To change that, use {instead}.") from None
            raise AirtimeError(_explained(airflow, str(error), found)) from None
        if len(records) > MAX_ROWS or not cursor.description:
            raise AirtimeError(f"Give one SELECT that returns up to {MAX_ROWS:,} rows.")
        return Rows([column[0] for column in cursor.description], records)


def _explained(airflow: Installation, error: str, found: Schema) -> str:
    if error == "interrupted":
        return f"The query was stopped after {SECONDS} seconds."
    if not (missing := re.match(r"no such (table|column): (?:\w+\.)?(\w+)", error)):
        return f"SQLite says: {error}."
    kind, name = missing.groups()
    known = found if kind == "table" else [c for _, columns in found.values() for c in columns]
    fix = suggest(name, list(dict.fromkeys(known)))
    if name in ("execution_date", "logical_date"):
        fix = f"A run's date is dag_run.{airflow.version.logical_date_column}."
    elif (
        renamed := re.sub("dataset|asset", airflow.version.web_ui.asset_noun, name)
    ) != name and renamed in known:
        fix = f"It is called {renamed}."
    elif kind == "column" and (homes := [table for table in found if name in found[table][1]]):
        fix = f"It is a column of {' and '.join(homes)}."
    return f"There is no {kind} {name} here, in airtime's copy of {airflow.version}'s tables. {fix}"
