"""Backfill: runs for a range of logical dates, whatever the DAG's own dates and catchup say."""

from datetime import datetime

from airtime.common import words
from airtime.common.errors import Refused
from airtime.model.reasons import Why
from airtime.model.rows import Backfill, DagRow, RunType
from airtime.model.states import State
from airtime.scheduler import actions, limits, runs
from airtime.scheduler.airflow2 import backfill_command
from airtime.scheduler.installation import Installation
from airtime.timetables.base import Restriction, RunInfo

REPROCESS = {"none": (), "failed": (State.FAILED,), "completed": (State.FAILED, State.SUCCESS)}
USUAL_MAX_ACTIVE_RUNS = 10


def backfill(
    airflow: Installation,
    row: DagRow,
    start: datetime,
    end: datetime,
    reprocess: str,
    limit: int | None,
) -> None:
    actions.need_definition(airflow, row)
    if start > end:
        raise Refused(f"The start, {words.stamp(start)}, is after the end, {words.stamp(end)}.")
    dates = Restriction(start, end, catchup=True)
    limits.check_range(airflow, row, dates, end)
    infos = list(row.dag.timetable.runs(None, dates, airflow.now))
    if not airflow.version.backfill_is_a_command:
        infos = [info for info in infos if info.interval.end <= airflow.now]
    if not infos:
        raise Refused(
            f"There is nothing to backfill from {words.stamp(start)} to {words.stamp(end)}: "
            f"{row.dag_id} runs {row.dag.timetable.describe()}, and no run that is due has its "
            "logical date in that range. A date without a time means 00:00."
        )
    if not airflow.version.backfill_is_a_command:
        _hand_to_scheduler(airflow, row, infos, reprocess, limit or USUAL_MAX_ACTIVE_RUNS)
    elif limit is None:
        backfill_command.launch(airflow, row, infos, dates, reprocess)
    else:
        raise Refused(
            f"On {airflow.version} a backfill has no max_active_runs of its own. It uses the DAG's."
        )


def _hand_to_scheduler(
    airflow: Installation, row: DagRow, infos: list[RunInfo], reprocess: str, limit: int
) -> None:
    """All its runs are queued at once. One that exists is cleared, if `reprocess` covers it."""
    if not row.dag.timetable.periodic:
        raise Refused(
            f"{row.dag_id} runs {row.dag.timetable.describe()}: it has no scheduled dates to "
            "backfill."
        )
    if row.backfill and row.backfill.open:
        raise Refused(f"{row.dag_id} already has a backfill that is not finished.")
    if reprocess == "none" and any(task.depends_on_past for task in row.dag.tasks.values()):
        raise Refused('With depends_on_past, a backfill needs reprocess="failed" or "completed".')
    row.backfill, left = Backfill(airflow.journal, limit), 0
    airflow.agenda.wake(row)
    for place, info in enumerate(infos, 1):
        run = row.run_on(info.interval.start)
        if run and run.state not in REPROCESS[reprocess]:
            left += 1
            continue
        again = run is not None
        run = run or runs.new_run(airflow, row, RunType.BACKFILL, info.interval.start, *info)
        run.run_type, run.backfill, run.place_in_backfill = RunType.BACKFILL, row.backfill, place
        if again:
            actions.reset(airflow, run, run.tasks.values(), latest=True)
        else:
            runs.set_state(airflow, run, State.QUEUED)
    if left:
        airflow.log.record(
            row.dag_id, Why.BACKFILL_LEFT, words.count(left, "existing run"), reprocess
        )
