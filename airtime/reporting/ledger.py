"""A DAG's schedule, line by line: the runs that happened, never happened, and are to come.

Each line has its reason: `why_skipped` for a run that never happened, and `why_late` for one that
started after it was due.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from itertools import takewhile

from airtime.common.times import SECOND, same_offset, whole
from airtime.model.definitions import Dag
from airtime.model.reasons import STILL_HOLDS, Reason, Why
from airtime.model.rows import DagRow, Run, RunType
from airtime.scheduler.installation import Installation
from airtime.timetables.base import Interval, NoAnswer, RunInfo, sample
from airtime.timetables.simple import Events

HOLDS = (Why.PAUSED, Why.OUTAGE, Why.UNLISTED, Why.EDITED)  # the most important first


class Fate(Enum):
    RAN = auto()  # or at least exists
    MISSED = auto()
    OWED = auto()  # due, and held back
    NEXT = auto()


@dataclass(slots=True)
class Line:
    fate: Fate
    interval: Interval | None
    run_after: datetime
    why: Why | None = None  # it was late, missed or held back
    run: Run | None = None
    count: int = 1  # above 1, an estimate of the runs that it stands for

    @property
    def date(self) -> datetime:
        """Its logical date, if it has one."""
        if self.run:
            return self.run.logical_date or self.run_after
        return self.interval.start if self.interval else self.run_after


def ledger(airflow: Installation, row: DagRow) -> list[Line]:
    lines = [
        Line(Fate.RAN, run.interval, run.run_after, why_late(airflow, run), run)
        for run in row.runs.values()
    ]
    last = None
    for run in row.by_date:
        if run.run_type.is_of_the_schedule and run.interval:
            lines += _missed(
                airflow, row, run.made_from if last else row.dag, last, run.interval.start
            )
            last = run.interval
    if row.listed:
        lines += _to_come(airflow, row, last)
    return sorted(lines, key=lambda line: line.date)


def _missed(
    airflow: Installation, row: DagRow, dag: Dag, last: Interval | None, before: datetime
) -> Iterator[Line]:
    """The runs that catchup would have made, from `last` up to that logical date."""
    if last and dag.restriction.earliest and last.end < dag.restriction.earliest:
        last = None
    if last is None and dag.restriction.earliest is None:
        return
    passed = takewhile(
        lambda info: before - info.interval.start > SECOND and info.run_after <= airflow.now,
        dag.timetable.runs(last, dag.restriction, airflow.now),
    )
    for line in _lines(row, Fate.MISSED, passed, before):
        line.why = why_skipped(airflow, row, dag, line)
        yield line


def _lines(
    row: DagRow, fate: Fate, infos: Iterator[RunInfo], until: datetime, why: Why | None = None
) -> list[Line]:
    first, count = sample(infos, until)
    lines = [Line(fate, *info, why) for info in first if not row.run_on(info.interval.start)]
    if count > len(first):
        rest = Interval(first[-1].interval.end, until)
        lines.append(Line(fate, rest, until, why, count=count - len(first)))
    return lines


def why_skipped(airflow: Installation, row: DagRow, dag: Dag, line: Line) -> Why:
    """Why a run of the schedule never happened. The timetable's `next_run` is what skipped it."""
    if line.date in row.deleted_dates:
        return Why.DELETED
    if dag.restriction.catchup:
        return Why.BEHIND_LATEST
    if isinstance(dag.timetable, Events):
        return Why.EVENT_PASSED
    due = line.run_after
    if not (same_offset(due, due, dag.zone) or held_at(airflow, row, due) or full_at(row, due)):
        return Why.CLOCK_CHANGE
    return Why.CATCHUP_OFF


def _to_come(airflow: Installation, row: DagRow, last: Interval | None) -> list[Line]:
    dag, info = row.dag, upcoming(airflow, row)
    lines = list(_missed(airflow, row, dag, last, info.interval.start if info else airflow.now))
    if info and info.run_after > airflow.now:
        return [*lines, Line(Fate.NEXT, *info)]
    return lines + owed(airflow, row, info)


def owed(airflow: Installation, row: DagRow, first: RunInfo | None) -> list[Line]:
    """The runs that are due and not yet created, from the `upcoming` one."""
    if first is None:
        return []
    due = takewhile(lambda info: info.run_after <= airflow.now, _from(airflow, row.dag, first))
    return _lines(
        row, Fate.OWED, due, airflow.now, held_at(airflow, row, airflow.now) or Why.MAX_ACTIVE_RUNS
    )


def _from(airflow: Installation, dag: Dag, info: RunInfo) -> Iterator[RunInfo]:
    yield info
    yield from dag.timetable.runs(info.interval, dag.restriction, airflow.now)


def coming_runs(airflow: Installation, row: DagRow) -> Iterator[RunInfo]:
    """The runs of the schedule that are not due yet."""
    first = upcoming(airflow, row)
    infos = _from(airflow, row.dag, first) if first else ()
    return (info for info in infos if info.run_after > airflow.now)


def upcoming(airflow: Installation, row: DagRow) -> RunInfo | None:
    """The next run as a parse would find it now, even in an outage or with no room for it."""
    dag = row.dag
    try:
        info = dag.timetable.next_run(row.last_automated(), dag.restriction, airflow.now)
    except NoAnswer:
        return None
    to_come = _from(airflow, dag, info) if info else ()
    return next((each for each in to_come if not row.run_on(each.interval.start)), None)


def held_at(airflow: Installation, row: DagRow, when: datetime) -> Why | None:
    """What kept the whole DAG from running in that second."""
    found = {
        hold.why
        for hold in airflow.db.holds
        if hold.dag_id in (None, row.dag_id)
        and (hold.start < when or whole(hold.start) == whole(when) == whole(airflow.now))
        and (hold.end is None or whole(when) < whole(hold.end))
    }
    return next((why for why in HOLDS if why in found), None)


def active_at(row: DagRow, when: datetime) -> list[Run]:
    """The runs that were queued or running then."""
    made = (run for run in row.runs.values() if run.created_at < when)
    return [run for run in made if not run.end_date or when < run.end_date]


def full_at(row: DagRow, when: datetime) -> bool:
    """Whether max_active_runs left no room then."""
    return len(active_at(row, when)) >= row.dag.max_active_runs


def why_late(airflow: Installation, run: Run) -> Why | None:
    """What ended at the moment when a late run could start."""
    began = run.first_start
    falls_due = run.run_type is RunType.SCHEDULED or run.run_type.is_for_assets
    due = run.run_after if falls_due else run.created_at
    if began is None or began - max(due, run.logical_date or due) < SECOND:
        return None
    if run.logical_date in run.owner.deleted_dates and began - run.created_at < SECOND:
        return Why.REMADE
    ended = {
        hold.why
        for hold in airflow.db.holds
        if hold.end
        and abs(hold.end - began) < SECOND / 2
        and hold.dag_id in (None, run.owner.dag_id)
    }
    return next((why for why in HOLDS if why in ended), Why.MAX_ACTIVE_RUNS)


def still_holds(row: DagRow, why: Why) -> str:
    return STILL_HOLDS.get(why) or str(worded(row, why))


def worded(row: DagRow, why: Why) -> Reason:
    """Of the reasons that hold a DAG back, only max_active_runs has a number to fill in."""
    return Reason(why, (row.dag.max_active_runs,))
