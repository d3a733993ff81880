"""Will a DAG's schedule make a run with a certain logical date?"""

from datetime import datetime
from enum import Enum, auto

from airtime.model.rows import DagRow
from airtime.reporting.ledger import upcoming
from airtime.scheduler.installation import Installation
from airtime.timetables.base import SAMPLE, NoAnswer, RunInfo
from airtime.timetables.interval import DataIntervals
from airtime.timetables.simple import Events, Never, Once
from airtime.timetables.ticks import Cron
from airtime.timetables.trigger import ManyTriggers, Triggers

# A timetable of the user's own may give another answer tomorrow.
BUILT_IN = (DataIntervals, Triggers, ManyTriggers, Events, Once, Never)


class NoRun(Enum):
    NEVER = auto()
    UNKNOWN = auto()


def run_to_come(airflow: Installation, row: DagRow, date: datetime) -> RunInfo | NoRun:
    """It is NEVER only once the timetable has stepped over that date, or has come to its end."""
    dag = row.dag
    if dag.unsimulated or row.no_answer or airflow.db.start_date_moves(row):
        return NoRun.UNKNOWN
    info = upcoming(airflow, row)
    # Without catchup, a schedule that has no cron ticks can shift with the clock.
    has_ticks = isinstance(getattr(dag.timetable, "step", None), Cron)
    is_built_in = isinstance(dag.timetable, BUILT_IN)
    is_fixed = is_built_in and (dag.restriction.catchup or has_ticks)
    if info is None:
        return NoRun.NEVER if is_built_in else NoRun.UNKNOWN
    if info.interval.start > date:
        return NoRun.NEVER
    try:
        info = dag.timetable.nearer(info, min(date, dag.restriction.latest or date))
        for _ in range(SAMPLE):
            if info is None or info.interval.start > date:
                return NoRun.NEVER if is_fixed else NoRun.UNKNOWN
            if info.interval.start == date:
                return info
            every_run = dag.restriction._replace(catchup=True)
            info = dag.timetable.next_run(info.interval, every_run, airflow.now)
    except NoAnswer:
        pass
    return NoRun.UNKNOWN
