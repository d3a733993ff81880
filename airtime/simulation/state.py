"""The state of a simulator, as plain values for the kit's own code to read."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, Concatenate, ParamSpec, TypeVar

from airtime.common.times import whole
from airtime.loading.source import DagFile
from airtime.model.database import Database
from airtime.model.log import Entry
from airtime.model.rows import DagRow, TaskInstance
from airtime.model.states import State
from airtime.scheduler import loop
from airtime.scheduler.actions import need_file
from airtime.scheduler.installation import Installation, Script
from airtime.simulation.remarks import Remark, all_remarks, notes_on
from airtime.versions import Version

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class ReadOnly(ABC):
    """What a Simulation and a Rehearsal both offer."""

    @property
    @abstractmethod
    def _installation(self) -> Installation: ...

    @property
    def db(self) -> Database:
        """The rows of the metadata database, for the kit's own widgets and exercises to read."""
        return self._installation.db

    @property
    def version(self) -> Version:
        return self._installation.version

    @property
    def awaiting_input(self) -> list[TaskInstance]:
        """The task instances that wait for a human."""
        waiting = self._installation.executor.waiting()
        return [ti for ti in waiting if ti.state is State.AWAITING_INPUT]

    @property
    def began(self) -> datetime:
        return self._installation.clock.began

    @property
    def scheduler_is_down(self) -> bool:
        return self._installation.outage

    @property
    def run_tasks(self) -> bool:
        return self._installation.run_tasks

    @property
    def variables(self) -> Mapping[str, Any]:
        return self._installation.folder.variables

    @property
    def scripts(self) -> Mapping[tuple[str, str], Script]:
        """What `behave` has been told, by dag_id and task_id."""
        return self._installation.executor.scripts

    @property
    def log_entries(self) -> Sequence[Entry]:
        return self._installation.log.entries

    @property
    def remarks(self) -> list[Remark]:
        """What is wrong with the files, and what in them is not simulated."""
        return all_remarks(self._installation)

    def notes_on(self, row: DagRow) -> list[str]:
        """What is not simulated in one DAG."""
        return notes_on(self._installation, row)

    def file_of(self, row: DagRow) -> DagFile:
        """Refused if no file defines the DAG any more."""
        need_file(row)
        return self._installation.folder.files[row.dag.file]

    def view(
        self,
        function: Callable[Concatenate[Installation, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Apply a function of `reporting` or `pictures`, as in `sim.view(ledger, row)`."""
        return function(self._installation, *args, **kwargs)

    @property
    def now(self) -> datetime:
        return whole(self._installation.now)

    @property
    def next_event(self) -> datetime | None:
        """The next second in which something falls due."""
        airflow = self._installation
        due = loop.next_instant(airflow, airflow.db.dags.values())
        return due and whole(due)
