"""Runs that are made, turn green and do nothing, because no task's dates include theirs.

Move start_date from 1 to 20 January on the 10th. With catchup, Airflow 3's cron timetable still
makes the runs of the 11th to the 19th, but the tasks have the new start_date too.
"""

from datetime import datetime

from airtime.common.times import SECOND, utc
from airtime.model.definitions import Dag
from airtime.model.rows import Run, RunType

Dates = tuple[datetime | None, datetime | None]  # a start_date and an end_date


def is_empty(run: Run) -> bool | None:
    """None if that depends on tasks that are not known. No task starts before its DAG does."""
    dag, date = run.made_from, run.logical_date
    if not dag.unknown_tasks:
        return not run.tasks
    if run.run_type is RunType.BACKFILL or not date or has_work(dag, date):
        return False
    return True if date < (dag.restriction.earliest or date) else None


def has_work(dag: Dag, date: datetime) -> bool:
    return any((start or date) <= date <= (end or date) for start, end in _task_dates(dag))


def last_work_lost(old: Dag, new: Dag, since: datetime) -> datetime | None:
    """The last date just before or after a new task's dates on which only the old DAG has work."""
    dates, latest = _task_dates(new), new.restriction.latest
    edges = [start - SECOND for start, _ in dates if start and start > since]
    edges += [end + SECOND for _, end in dates if end and latest and end < latest]
    lost = (edge for edge in edges if has_work(old, edge) and not has_work(new, edge))
    return max(lost, default=None)


def work_starts_after(dag: Dag, date: datetime) -> bool:
    return any(start and date < start for start, _ in _task_dates(dag))


def _task_dates(dag: Dag) -> set[Dates]:
    """If none of the tasks is known, the dates that they get from the DAG and default_args."""
    if dag.tasks or not dag.unknown_tasks:
        return {(task.start_date, task.end_date) for task in dag.tasks.values()}
    given = (dag.written.default_args.get(name) for name in ("start_date", "end_date"))
    start, end = (date and utc(date.replace(tzinfo=date.tzinfo or dag.zone)) for date in given)
    earliest, latest, _ = dag.restriction
    starts, ends = filter(None, [start, earliest]), filter(None, [end, latest])
    return {(max(starts, default=None), min(ends, default=None))}
