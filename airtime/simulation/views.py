"""The ways to look at a simulation: tables, answers in words, and pictures."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING

from airtime.common import words
from airtime.common.errors import AirtimeError, one_of, whole_number
from airtime.common.times import When, to_utc
from airtime.loading.source import DagFile
from airtime.model.rows import DagRow, Run
from airtime.pictures.across import across
from airtime.pictures.gantt import gantt
from airtime.pictures.graph import graph
from airtime.pictures.grid import grid
from airtime.pictures.picture import Picture, paragraph
from airtime.pictures.shapes import MUTED
from airtime.pictures.slots import slots
from airtime.pictures.timeline import timeline
from airtime.reporting import sql, stuck, tables, task_logs, why
from airtime.reporting.explanation import Explanation
from airtime.reporting.plain_rows import Rows
from airtime.scheduler.actions import find_dag, find_run, find_task
from airtime.scheduler.installation import Installation
from airtime.simulation import answers
from airtime.simulation.calls import Call
from airtime.simulation.remarks import notes_on
from airtime.simulation.state import ReadOnly
from airtime.simulation.steps import History

if TYPE_CHECKING:
    from pandas import DataFrame

RunName = str | int


class Views(ReadOnly):
    """The half of a Simulation that changes nothing."""

    _history: History

    @property
    def _installation(self) -> Installation:
        return self._history.installation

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
        return dict(self._installation.folder.files)

    @property
    def dags(self) -> "DataFrame":
        return tables.DAGS.frame(self._installation)

    @property
    def dag_runs(self) -> "DataFrame":
        return tables.DAG_RUNS.frame(self._installation)

    @property
    def task_instances(self) -> "DataFrame":
        return tables.TASK_INSTANCES.frame(self._installation)

    @property
    def xcoms(self) -> "DataFrame":
        """What the tasks' code has returned or pushed, with `run_tasks`."""
        return tables.XCOMS.frame(self._installation)

    @property
    def hitl_requests(self) -> "DataFrame":
        return tables.HITL_REQUESTS.frame(self._installation)

    @property
    def pools(self) -> "DataFrame":
        return tables.POOLS.frame(self._installation)

    @property
    def asset_events(self) -> "DataFrame":
        return tables.ASSET_EVENTS.frame(self._installation)

    @property
    def asset_queue(self) -> "DataFrame":
        """The updates that a DAG has been told of, and that no run has consumed yet."""
        return tables.ASSET_QUEUE.frame(self._installation)

    @property
    def import_errors(self) -> "DataFrame":
        return tables.IMPORT_ERRORS.frame(self._installation)

    @property
    def log(self) -> "DataFrame":
        """What the scheduler did, and why."""
        return tables.LOG.frame(self._installation)

    def task_log(
        self,
        dag_id: str,
        run: RunName,
        task_id: str,
        map_index: int = -1,
        try_number: int | None = None,
    ) -> str:
        """The log of a try, by default the latest: what its code printed, and its traceback."""
        found = find_run(self._dag_row(dag_id), run)
        ti = found.instance(task_id, whole_number("map_index", map_index, -1))
        if not ti and (copies := found.instances_of(task_id)):
            last = copies[-1].map_index
            choices = f"Give one from 0 to {last}." if last >= 0 else "It has no copies."
            raise AirtimeError(f"{task_id} has no map_index {map_index} in {found}. {choices}")
        return task_logs.task_log(self._installation, ti or find_task(found, task_id), try_number)

    def rows(self, table: str, *columns: str) -> Rows:
        """One of the tables above, by its name, as plain rows with these columns or all."""
        found = tables.BY_NAME[one_of("table", table, tables.BY_NAME)]
        return found.records(self._installation, columns)

    def sql_rows(self, query: str) -> Rows:
        """Query the metadata database, by this version's own table and column names."""
        return sql.query(self._installation, query)

    def sql(self, query: str) -> "DataFrame":
        """The same answer as `sql_rows`, as a DataFrame."""
        from airtime.reporting.frames import Frame

        found = self.sql_rows(query)
        return Frame(list(found), columns=found.columns)

    def why(
        self,
        dag_id: str | None = None,
        at: When | None = None,
        run: RunName | None = None,
        task_id: str | None = None,
        map_index: int | None = None,
    ) -> Explanation:
        """Why a run did or did not start `at` a time; or why a `run` or task is as it is; or,
        with neither, what the DAG waits for now. `map_index` asks about one copy of a task."""
        if map_index is not None:
            whole_number("map_index", map_index, -1)
            if task_id is None:
                raise AirtimeError("map_index names a copy of a task, so give task_id too.")
        history, airflow, row = self._history, self._installation, self._dag_row(dag_id)
        if run is not None or task_id is not None:
            found = find_run(row, -1 if run is None else run)
            if task_id is None:
                parts = stuck.run_status(airflow, found)
            else:
                parts = stuck.status_of_task(airflow, found, task_id, map_index)
            return _explained(airflow, row, answers.sentences(history, parts))
        if at is None:
            return _explained(airflow, row, answers.sentences(history, why.now(airflow, row)))
        when = to_utc(at)
        if when > self.now:
            history = history.copy_at(when)
        airflow, row = history.installation, find_dag(history.installation, row.dag_id)
        first, *rest = answers.sentences(history, why.at(airflow, row, when))
        if when > self.now:
            first = f"Looking ahead, if nothing changes: {first[0].lower()}{first[1:]}"
        return _explained(airflow, row, [first, *rest], why.started_at(row, when))

    def timeline(
        self, dag_id: str | None = None, start: When | None = None, end: When | None = None
    ) -> Picture:
        """The interval diagram. `start` and `end` zoom in."""
        row = self._dag_row(dag_id)
        with _drawable(row.dag_id):
            return self._with_notes(row, timeline(self._installation, row, *_window(start, end)))

    def across(self, *dag_ids: str, start: When | None = None, end: When | None = None) -> Picture:
        """Several DAGs on one time axis, by default all. Arrows lead from each sensor to the date
        that it looks for, and from each asset update or trigger to the run that it starts."""
        rows = [self._dag_row(dag_id) for dag_id in dag_ids or self.db.dags or [None]]
        rows = list(dict.fromkeys(rows))
        with _drawable("these DAGs"):
            picture = across(self._installation, rows, *_window(start, end))
        notes = (note for row in rows for note in notes_on(self._installation, row))
        return sum((paragraph(note, MUTED) for note in dict.fromkeys(notes)), picture)

    def slots(
        self, pool: str = "default_pool", start: When | None = None, end: When | None = None
    ) -> Picture:
        """A pool's slots over time: who holds each, and who waits."""
        named = (task.pool for row in self.db.dags.values() for task in row.dag.tasks.values())
        name = one_of("pool", pool, list(dict.fromkeys([*self.db.pools, *named])))
        with _drawable(name):
            return slots(self._installation, name, *_window(start, end))

    def grid(
        self,
        dag_id: str | None = None,
        run: RunName | None = None,
        task_id: str | None = None,
        copies: bool | str = False,
    ) -> Picture:
        """The newest 25 runs, or the page that has `run`. It and `task_id` are marked.
        `copies` is as for `graph`."""
        row = self._dag_row(dag_id)
        chosen = None if run is None else find_run(row, run)
        return self._with_notes(row, grid(self._installation, row, chosen, task_id, opened=copies))

    def graph(
        self, dag_id: str | None = None, run: RunName | None = None, copies: bool | str = False
    ) -> Picture:
        """The tasks and their arrows, in the newest run or in `run`. `copies` opens a mapped
        task into its copies: give its task id, or True for all."""
        row = self._dag_row(dag_id)
        shown = find_run(row, -1 if run is None else run) if row.runs or run else None
        return self._with_notes(row, graph(self._installation, row, shown, copies))

    def gantt(self, dag_id: str | None = None, run: RunName = -1) -> Picture:
        """One run over time: who worked, who waited, and what the run held."""
        row = self._dag_row(dag_id)
        return self._with_notes(row, gantt(self._installation, find_run(row, run)))

    def _dag_row(self, dag_id: str | None) -> DagRow:
        """A DAG needs no naming if it is the only one, or the only one still listed."""
        rows = list(self.db.dags.values())
        rows = [row for row in rows if row.listed] or rows
        if dag_id is not None:
            return find_dag(self._installation, dag_id)
        if not rows:
            raise AirtimeError(
                " ".join(
                    ["There is no DAG yet: deploy one.", *(remark.text for remark in self.remarks)]
                )
            )
        if len(rows) > 1:
            raise AirtimeError(f"Say which DAG: {words.listing(map(repr, self.db.dags), 'or')}.")
        return rows[0]

    def _with_notes(self, row: DagRow, picture: Picture) -> Picture:
        notes = [*filter(None, [row.no_answer]), *notes_on(self._installation, row)]
        return sum((paragraph(note, MUTED) for note in notes), picture)


def _window(start: When | None, end: When | None) -> tuple[datetime | None, datetime | None]:
    first, last = (None if when is None else to_utc(when) for when in (start, end))
    if first and last and first >= last:
        raise AirtimeError(f"The start, {words.stamp(first)}, must be before the end.")
    return first, last


@contextmanager
def _drawable(name: str) -> Iterator[None]:
    try:
        yield
    except OverflowError:
        raise AirtimeError(
            f"The dates of {name} are too near the year 1 or 9999 to be drawn."
        ) from None


def _explained(
    airflow: Installation, row: DagRow, sentences: Iterable[str], started: Iterable[Run] = ()
) -> Explanation:
    return Explanation(
        str(airflow.version), (*sentences, *notes_on(airflow, row)), tuple(map(str, started))
    )
