"""Getting a DAG to a later time: the timetable leaps over the past, and a rehearsal plays on."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice, takewhile

from airtime.common.errors import AirtimeError
from airtime.model.definitions import Dag
from airtime.model.rows import DagRow, Run
from airtime.simulation.rehearsal import MAX_SKIPPED_RUNS, Rehearsal
from airtime.timetables.base import RunInfo

PATIENCE = 13  # events to wait for a run: enough for a monthly schedule to meet every month


class Unknown(AirtimeError):
    """The dates cannot be worked out. The message says why."""


def last_runs(dag: Dag, first: RunInfo, when: datetime, count: int = 1) -> list[RunInfo]:
    """The last that are due by then, of the series that starts with `first`. Or else that one."""
    near = dag.timetable.nearer(first, min(when, dag.restriction.latest or when))
    series = dag.timetable.runs(near.interval, dag.restriction, when)
    due = takewhile(lambda run: run.run_after <= when, series)
    last = deque(chain([near], islice(due, MAX_SKIPPED_RUNS)), maxlen=count)
    if next(due, None):
        raise Unknown(f"By then {dag.dag_id} has over {MAX_SKIPPED_RUNS:,} runs.")
    return list(last)


def new_runs(sim: Rehearsal, row: DagRow) -> Iterator[Run]:
    """Play on, only as far as they are asked for, and for as long as they keep coming."""
    waited = 0
    while waited < PATIENCE:
        made = len(row.runs)
        if not sim.run_to_next_event():
            return
        newest = list(islice(reversed(row.runs.values()), len(row.runs) - made))
        yield from reversed(newest)
        waited = 0 if newest else waited + 1
