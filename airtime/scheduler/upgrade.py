"""Upgrade night: one Airflow stops, its database is migrated, and the next starts on it."""

from airtime.common.errors import Refused
from airtime.model.reasons import Why
from airtime.model.rows import NO_VERSION, DagRow, RunType
from airtime.model.states import State
from airtime.scheduler import runs
from airtime.scheduler.installation import Installation
from airtime.versions import Version

UNDER_WAY = (State.QUEUED, State.RUNNING, State.RESTARTING, State.DEFERRED)


def upgrade(airflow: Installation, to: Version) -> None:
    """It ends an outage. Every file is read again, and may no longer load."""
    if airflow.version.name == to.name:
        raise Refused(f"This is {to} already.")
    for ti in airflow.db.all_tasks():
        if ti.state in UNDER_WAY and not ti.run.is_deleted:
            raise Refused(
                f"{ti.task_id} in {ti.run} of {ti.run.owner.dag_id} is {ti.state}. Let it end "
                "before the upgrade, or mark it."
            )
    if airflow.executor.commands:
        raise Refused("A backfill is still running. Let it end before the upgrade.")
    airflow.version, airflow.db.upgraded_at = to, airflow.now
    airflow.folder.read_as(to)
    for row in airflow.db.dags.values():
        _migrate(airflow, row)
    airflow.set_outage(False)
    airflow.log.record(None, Why.UPGRADED, to)


def _migrate(airflow: Installation, row: DagRow) -> None:
    """Old runs keep their ids, dates and intervals. They get a run_after, and no DAG version."""
    row.versions[-1].number = NO_VERSION
    row.waits_for_room = False
    for run in row.runs.values():
        run.run_after = run.interval.end if run.interval else run.run_after
        if run.run_type is RunType.DATASET_TRIGGERED:
            run.run_type = RunType.ASSET_TRIGGERED
    for queue in row.queues.values():
        queue.sort(key=lambda run: runs.place_in_queue(airflow, run))
    airflow.agenda.wake(row)
