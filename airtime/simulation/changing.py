"""A rehearsal in which the DAG file, or Airflow itself, can be changed."""

from datetime import datetime

from airtime.loading.source import DagFile
from airtime.model.rows import DagRow
from airtime.scheduler import backfill, loop, upgrade
from airtime.scheduler.installation import Installation
from airtime.simulation.rehearsal import Rehearsal
from airtime.versions import Version


class ChangeRehearsal(Rehearsal):
    def pause(self, row: DagRow) -> None:
        loop.take_step(self._airflow, lambda airflow: airflow.set_paused(row, True))

    def change(self, file: DagFile, version: Version) -> None:
        """The file and the version arrive together, so the scheduler never sees just one."""

        def act(airflow: Installation) -> None:
            airflow.folder.save(file, file)
            if version.name != airflow.version.name:
                upgrade.upgrade(airflow, version)

        loop.take_step(self._airflow, act)

    def backfill(self, row: DagRow, start: datetime, end: datetime, reprocess: str) -> None:
        loop.take_step(
            self._airflow,
            lambda airflow: backfill.backfill(airflow, row, start, end, reprocess, None),
        )
