"""The ways to look at a simulation: tables, answers in words, and pictures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.common.times import When, to_utc, whole
from airtime.loading.source import DagFile
from airtime.model.database import Database
from airtime.model.log import Entry
from airtime.model.rows import DagRow, Run, TaskInstance
from airtime.pictures.gantt import gantt
from airtime.pictures.graph import graph
from airtime.pictures.grid import grid
from airtime.pictures.picture import Picture, paragraph
from airtime.pictures.shapes import MUTED
from airtime.pictures.timeline import timeline
from airtime.reporting import sql, stuck, tables, why
from airtime.reporting.explanation import Explanation
from airtime.scheduler import loop
from airtime.scheduler.actions import find_dag, find_run, find_task, need_file
from airtime.scheduler.installation import Installation, Script
from airtime.simulation.calls import Call
from airtime.simulation.remarks import Remark, all_remarks, notes_on
from airtime.simulation.steps import History, waiting_until
from airtime.versions import Version

if TYPE_CHECKING:
    from pandas import DataFrame

RunName = str | int
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Views:
    """The half of a Simulation that changes nothing."""

    _history: History

    @property
    def installation(self) -> Installation:
        """The rows themselves, for the kit's own pictures and widgets."""
        return self._history.installation

    @property
    def db(self) -> Database:
        """The rows of the metadata database, for the kit's own widgets and exercises to read."""
        return self.installation.db

    @property
    def version(self) -> Version:
        return self.installation.version

    @property
    def awaiting_input(self) -> list[TaskInstance]:
        """The task instances that wait for a human."""
        return self.installation.executor.waiting()

    @property
    def began(self) -> datetime:
        return self.installation.clock.began

    @property
    def scheduler_is_down(self) -> bool:
        return self.installation.outage

    @property
    def variables(self) -> Mapping[str, Any]:
        return self.installation.folder.variables

    @property
    def scripts(self) -> Mapping[tuple[str, str], Script]:
        """What `behave` has been told, by dag_id and task_id."""
        return self.installation.executor.scripts

    @property
    def log_entries(self) -> Sequence[Entry]:
        return self.installation.log.entries

    @property
    def remarks(self) -> list[Remark]:
        """What is wrong with the files, and what in them is not simulated."""
        return all_remarks(self.installation)

    def notes_on(self, row: DagRow) -> list[str]:
        """What is not simulated in one DAG."""
        return notes_on(self.installation, row)

    def file_of(self, row: DagRow) -> DagFile:
        """Refused if no file defines the DAG any more."""
        need_file(row)
        return self.installation.folder.files[row.dag.file]

    def view(
        self,
        function: Callable[Concatenate[Installation, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Apply a function of `reporting` or `pictures`, as in `sim.view(ledger, row)`."""
        return function(self.installation, *args, **kwargs)

    @property
    def now(self) -> datetime:
        return whole(self.installation.now)

    @property
    def next_event(self) -> datetime | None:
        """The next second in which something falls due."""
        airflow = self.installation
        due = loop.next_instant(airflow, airflow.db.dags.values())
        return due and whole(due)

    @property
    def steps(self) -> list[str]:
        """The steps taken so far, each as a line of Python."""
        return [call.code() for call in self.calls]

    @property
    def calls(self) -> list[Call]:
        return [step.call for step in self._history.steps]

    @property
    def files(self) -> dict[str, DagFile]:
        """What is in the DAGs folder, by name."""
        return dict(self.installation.folder.files)

    @property
    def dags(self) -> "DataFrame":
        return tables.DAGS.frame(self.installation)

    @property
    def dag_runs(self) -> "DataFrame":
        return tables.DAG_RUNS.frame(self.installation)

    @property
    def task_instances(self) -> "DataFrame":
        return tables.TASK_INSTANCES.frame(self.installation)

    @property
    def hitl_requests(self) -> "DataFrame":
        return tables.HITL_REQUESTS.frame(self.installation)

    @property
    def import_errors(self) -> "DataFrame":
        return tables.IMPORT_ERRORS.frame(self.installation)

    @property
    def log(self) -> "DataFrame":
        """What the scheduler did, and why."""
        return tables.LOG.frame(self.installation)

    def sql(self, query: str) -> "DataFrame":
        """Query the metadata database, by this version's own table and column names."""
        return sql.query(self.installation, query)

    def why(
        self,
        dag_id: str | None = None,
        at: When | None = None,
        run: RunName | None = None,
        task_id: str | None = None,
    ) -> Explanation:
        """Why a run did or did not start `at` a time; or why a `run` or task is as it is; or,
        with neither, what the DAG waits for now."""
        airflow, row = self.installation, self._only(dag_id)
        if run is not None or task_id is not None:
            found = find_run(row, -1 if run is None else run)
            if task_id is not None:
                status = stuck.task_status(airflow, find_task(found, task_id))
                return explained(
                    airflow, row, [*stuck.unknown_state(airflow, found, task_id), status]
                )
            return explained(airflow, row, stuck.run_status(airflow, found))
        if at is None:
            return explained(airflow, row, why.now(airflow, row))
        when, history = to_utc(at), self._history
        if when > self.now:
            history = history.copy()
            history.take(waiting_until(when, lambda _: None))
        airflow, row = history.installation, find_dag(history.installation, row.dag_id)
        first, *rest = why.at(airflow, row, when)
        if when > self.now:
            first = f"Looking ahead, if nothing changes: {first[0].lower()}{first[1:]}"
        return explained(airflow, row, [first, *rest], why.started_at(row, when))

    def timeline(
        self, dag_id: str | None = None, start: When | None = None, end: When | None = None
    ) -> Picture:
        """The interval diagram. `start` and `end` zoom in."""
        first, last = (None if when is None else to_utc(when) for when in (start, end))
        if first and last and first >= last:
            raise AirtimeError(f"The start, {words.stamp(first)}, must be before the end.")
        row = self._only(dag_id)
        try:
            return self._noted(row, timeline(self.installation, row, first, last))
        except OverflowError:
            raise AirtimeError(
                f"The dates of {row.dag_id} lie too near the year 1 or 9999 to be drawn."
            ) from None

    def grid(
        self, dag_id: str | None = None, run: RunName | None = None, task_id: str | None = None
    ) -> Picture:
        """The newest 25 runs, or the page that has `run`. It and `task_id` are marked."""
        row = self._only(dag_id)
        chosen = None if run is None else find_run(row, run)
        return self._noted(row, grid(self.installation, row, chosen, task_id))

    def graph(self, dag_id: str | None = None, run: RunName | None = None) -> Picture:
        """The tasks and their arrows, in the newest run or in `run`."""
        row = self._only(dag_id)
        shown = find_run(row, -1 if run is None else run) if row.runs or run else None
        return self._noted(row, graph(self.installation, row, shown))

    def gantt(self, dag_id: str | None = None, run: RunName = -1) -> Picture:
        """One run over time: who worked, who waited, and what the run held."""
        row = self._only(dag_id)
        return self._noted(row, gantt(self.installation, find_run(row, run)))

    def _only(self, dag_id: str | None) -> DagRow:
        """A DAG needs no naming if it is the only one, or the only one still listed."""
        rows = list(self.installation.db.dags.values())
        rows = [row for row in rows if row.listed] or rows
        if dag_id is not None:
            return find_dag(self.installation, dag_id)
        if not rows:
            raise AirtimeError(
                " ".join(["There is no DAG yet: deploy one.", *remarks(self.installation)])
            )
        if len(rows) > 1:
            raise AirtimeError(
                f"Say which DAG: {words.listing(map(repr, self.installation.db.dags), 'or')}."
            )
        return rows[0]

    def _noted(self, row: DagRow, picture: Picture) -> Picture:
        notes = [*filter(None, [row.no_answer]), *notes_on(self.installation, row)]
        return sum((paragraph(note, MUTED) for note in notes), picture)


def remarks(airflow: Installation) -> list[str]:
    return [remark.text for remark in all_remarks(airflow)]


def explained(
    airflow: Installation, row: DagRow, sentences: Iterable[str], started: Iterable[Run] = ()
) -> Explanation:
    return Explanation(
        str(airflow.version), (*sentences, *notes_on(airflow, row)), tuple(map(str, started))
    )
