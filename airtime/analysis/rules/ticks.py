"""The logical dates of a DAG that has been running, where its schedule alone decides them."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import dropwhile, islice

from airtime.model.definitions import Dag
from airtime.reporting.coming_dates import BUILT_IN, NoRun
from airtime.timetables.base import SAMPLE, Restriction, RunInfo
from airtime.timetables.ticks import Cron

ODD_DELAY = timedelta(days=401, seconds=1237)


def has_ticks(dag: Dag) -> bool:
    return isinstance(getattr(dag.timetable, "step", None), Cron)


def has_fixed_dates(dag: Dag, start_date_moves: bool) -> bool:
    """Without catchup, a schedule that has no cron ticks can shift with the clock."""
    if dag.unsimulated or dag.assets or not isinstance(dag.timetable, BUILT_IN):
        return False
    if has_ticks(dag):
        return True
    if start_date_moves or not dag.timetable.periodic:
        return False
    return dag.restriction.catchup or _stays_in_step(dag)


def _stays_in_step(dag: Dag) -> bool:
    """Whether, unpaused at some odd moment, it takes up the dates that count from start_date."""
    if not (start := dag.restriction.earliest):
        return False
    run = dag.timetable.next_run(None, dag.restriction, start + ODD_DELAY)
    return run is not None and run_dated(dag, run.interval.start) == run


def runs_from(dag: Dag, date: datetime) -> Iterator[RunInfo]:
    """Those dated then or later, of a DAG with fixed dates."""
    timetable, (earliest, latest, _) = dag.timetable, dag.restriction
    if has_ticks(dag):
        return timetable.runs(None, Restriction(max(date, earliest or date), latest, True), date)
    first = next(timetable.runs(None, dag.restriction, date), None)
    near = first and timetable.nearer(first, min(date, latest or date))
    last = near.interval if near and near.interval.start < date else None
    series = islice(timetable.runs(last, dag.restriction, date), SAMPLE)
    return dropwhile(lambda run: run.interval.start < date, series)


def run_dated(dag: Dag, date: datetime) -> RunInfo | NoRun:
    """It is NEVER only once the timetable has stepped over that date, or past its end_date."""
    run = next(runs_from(dag, date), None)
    if run and run.interval.start == date:
        return run
    return NoRun.NEVER if run or dag.restriction.latest else NoRun.UNKNOWN
