"""The ways to look at a simulation: tables, answers in words, and pictures."""

import textwrap
from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING

from airtime import sql, tables, words
from airtime.dagfile.definitions import Kind
from airtime.dagfile.folder import might_hold_dags
from airtime.dagfile.freeze import BRANCH
from airtime.dagfile.loaded import Problem
from airtime.dagfile.source import DagFile
from airtime.errors import AirtimeError
from airtime.explanation import Explanation
from airtime.pictures.gantt import gantt
from airtime.pictures.graph import graph
from airtime.pictures.grid import grid
from airtime.pictures.picture import Picture, paragraph
from airtime.pictures.shapes import MUTED
from airtime.pictures.timeline import timeline
from airtime.scheduler import stuck, why
from airtime.scheduler.actions import find_dag, find_run, find_task
from airtime.scheduler.rows import DagRow, Database, Run
from airtime.steps import History, waiting_until
from airtime.times import When, to_utc, whole
from airtime.versions import Version

if TYPE_CHECKING:
    from pandas import DataFrame

RunName = str | int


class Views:
    """The half of a Simulation that changes nothing."""

    _history: History

    @property
    def db(self) -> Database:
        """The rows themselves, for the kit's own pictures and widgets."""
        return self._history.db

    @property
    def now(self) -> datetime:
        return whole(self.db.now)

    @property
    def steps(self) -> list[str]:
        """The steps taken so far, each as a line of Python."""
        return [step.code for step in self._history.steps]

    @property
    def files(self) -> dict[str, DagFile]:
        """What is in the DAGs folder, by name."""
        return dict(self.db.folder.files)

    @property
    def dags(self) -> "DataFrame":
        return tables.DAGS.frame(self.db)

    @property
    def dag_runs(self) -> "DataFrame":
        return tables.DAG_RUNS.frame(self.db)

    @property
    def task_instances(self) -> "DataFrame":
        return tables.TASK_INSTANCES.frame(self.db)

    @property
    def hitl_requests(self) -> "DataFrame":
        return tables.HITL_REQUESTS.frame(self.db)

    @property
    def import_errors(self) -> "DataFrame":
        return tables.IMPORT_ERRORS.frame(self.db)

    @property
    def log(self) -> "DataFrame":
        """What the scheduler did, and why."""
        return tables.LOG.frame(self.db)

    def sql(self, query: str) -> "DataFrame":
        """Query the metadata database, by this version's own table and column names."""
        return sql.query(self.db, query)

    def why(
        self,
        dag_id: str | None = None,
        at: When | None = None,
        run: RunName | None = None,
        task_id: str | None = None,
    ) -> Explanation:
        """Why a run did or did not start `at` a time; or why a `run` or task is as it is; or,
        with neither, what the DAG waits for now."""
        db, row = self.db, self._only(dag_id)
        if run is not None or task_id is not None:
            found = find_run(row, -1 if run is None else run)
            if task_id is not None:
                status = stuck.task_status(db, find_task(found, task_id))
                return explained(db, row, [*stuck.unknown_state(db, found, task_id), status])
            return explained(db, row, stuck.run_status(db, found))
        if at is None:
            return explained(db, row, why.now(db, row))
        when, history = to_utc(at), self._history
        if when > self.now:
            history = history.copy()
            history.take(waiting_until(when, lambda _: None))
        db, row = history.db, find_dag(history.db, row.dag_id)
        first, *rest = why.at(db, row, when)
        if when > self.now:
            first = f"Looking ahead, if nothing changes: {first[0].lower()}{first[1:]}"
        return explained(db, row, [first, *rest], why.started_at(row, when))

    def timeline(
        self, dag_id: str | None = None, start: When | None = None, end: When | None = None
    ) -> Picture:
        """The interval diagram. `start` and `end` zoom in."""
        first, last = (None if when is None else to_utc(when) for when in (start, end))
        if first and last and first >= last:
            raise AirtimeError(f"The start, {words.stamp(first)}, must be before the end.")
        row = self._only(dag_id)
        try:
            return self._noted(row, timeline(self.db, row, first, last))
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
        return self._noted(row, grid(self.db, row, chosen, task_id))

    def graph(self, dag_id: str | None = None, run: RunName | None = None) -> Picture:
        """The tasks and their arrows, in the newest run or in `run`."""
        row = self._only(dag_id)
        shown = find_run(row, -1 if run is None else run) if row.runs or run else None
        return self._noted(row, graph(self.db, row, shown))

    def gantt(self, dag_id: str | None = None, run: RunName = -1) -> Picture:
        """One run over time: who worked, who waited, and what the run held."""
        row = self._only(dag_id)
        return self._noted(row, gantt(self.db, find_run(row, run)))

    def _only(self, dag_id: str | None) -> DagRow:
        """A DAG needs no naming if it is the only one, or the only one still listed."""
        rows = list(self.db.dags.values())
        rows = [row for row in rows if row.listed] or rows
        if dag_id is not None:
            return find_dag(self.db, dag_id)
        if not rows:
            raise AirtimeError(" ".join(["There is no DAG yet: deploy one.", *remarks(self.db)]))
        if len(rows) > 1:
            raise AirtimeError(f"Say which DAG: {words.listing(map(repr, self.db.dags), 'or')}.")
        return rows[0]

    def _noted(self, row: DagRow, picture: Picture) -> Picture:
        notes = [*filter(None, [row.no_answer]), *_notes(self.db, row)]
        return sum((paragraph(it, MUTED) for it in notes), picture)


def remarks(db: Database) -> list[str]:
    """What is wrong with the files, and what in them is not simulated."""
    found = []
    for name, loaded in db.parsed.items():
        if loaded.problem:
            file = db.folder.files.get(name) or DagFile("", name)
            found.append(load_failure(db.version, file, loaded.problem))
        unknown = (note for dag in loaded.dags for note in dag.unknown_tasks)
        found += [f"Note on {name}, {note}" for note in (*loaded.notes, *unknown)]
    if not db.parsed and not any(map(might_hold_dags, db.folder.files.values())):
        skipped = (name for name in db.folder.files if not name.startswith("plugins/"))
        found += map(passed_over, skipped)
    found += [f"{r.dag_id} has no next run. {r.no_answer}" for r in db.dags.values() if r.no_answer]
    return found


def passed_over(name: str) -> str:
    return f'No DAG is read from {name}: it lacks "airflow" or "dag".'


def load_failure(version: Version, file: DagFile, problem: Problem) -> str:
    verdict = f"Import error on {version} in" if problem.certain else "Cannot load"
    return f"{verdict} {file.name}. {problem}{_quoted(file, problem)}"


def _quoted(file: DagFile, problem: Problem) -> str:
    """A notebook's cells show no line numbers."""
    lines = enumerate(file.text.split("\n"), 1)
    code = next((line.strip() for n, line in lines if f"line {n}" == problem.place), "")
    return f" That line is: {textwrap.shorten(code, 70, placeholder=' …')}" if code else ""


def _notes(db: Database, row: DagRow) -> list[str]:
    """The one about branches goes, once each has been told what to follow."""
    told = {task for (dag, task), how in db.behaviours.items() if dag == row.dag_id and how.follows}
    untold = {name for name, task in row.dag.tasks.items() if task.kind is Kind.BRANCH} - told
    notes = db.parsed[row.dag.file].notes if row.dag.file in db.parsed else ()
    return [
        f"Note, {note}"
        for note in (*notes, *row.dag.unknown_tasks)
        if untold or note.text != BRANCH
    ]


def explained(
    db: Database, row: DagRow, sentences: Iterable[str], started: Iterable[Run] = ()
) -> Explanation:
    return Explanation(str(db.version), (*sentences, *_notes(db, row)), tuple(map(str, started)))
