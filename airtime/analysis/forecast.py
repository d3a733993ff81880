"""When a DAG will run, if every task succeeds at once.

Years of history are not played through. The timetable leaps to the last runs before the time
that matters, one of those is written into the database, and the scheduler goes on from there.
"""

from collections import deque
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice, takewhile
from typing import NamedTuple

from airtime.analysis.subject import Subject
from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.common.times import SECOND, whole
from airtime.model.definitions import Dag
from airtime.model.loaded import Loaded
from airtime.model.rows import DagRow, RunType
from airtime.model.states import State
from airtime.reporting import why
from airtime.reporting.explanation import Explanation
from airtime.reporting.ledger import owed, upcoming
from airtime.scheduler import limits, loop, runs
from airtime.scheduler.installation import Installation
from airtime.timetables.base import RunInfo
from airtime.versions import Version

PATIENCE = 13  # events to wait for a run: enough for a monthly schedule to meet every month


class Coming(NamedTuple):
    info: RunInfo
    start: datetime

    @property
    def ds(self) -> str:
        return f"{self.info.interval.start:%Y-%m-%d}"


class Backlog(NamedTuple):
    """The runs that unpausing would start."""

    runs: int
    exact: bool
    first: RunInfo | None

    def __str__(self) -> str:
        return (
            words.count(self.runs, "run")
            if self.exact
            else f"about {words.roughly(self.runs)} runs"
        )


@dataclass
class Forecast:
    subject: Subject
    version: Version
    unpaused: datetime

    def __post_init__(self) -> None:
        db = self._paused(self.unpaused)
        row = self.subject.row_in(db)
        self.dag, self.no_answer = row.dag, row.no_answer
        self._moves = db.db.start_date_moves(row)
        self._first = None if self.has_no_room else upcoming(db, row)
        self._answers: dict[datetime, tuple[int, list[Coming]]] = {}
        due = owed(db, row, self._first)
        count = sum(line.count for line in due)
        self.backlog = Backlog(count, count == len(due), self._first if due else None)

    def after(self, now: datetime, count: int) -> list[Coming]:
        """The next runs that fall due after `now`."""
        asked, found = self._answers.get(now, (0, []))
        if count > asked == len(found):
            found = self._play(now, count)
            self._answers[now] = count, found
        return found[:count]

    def _play(self, now: datetime, count: int) -> list[Coming]:
        db, row = self._at(now)
        before, waited = len(row.runs), 0
        while (
            len(row.runs) - before < count
            and waited < PATIENCE
            and (due := loop.next_instant(db, db.db.dags.values()))
        ):
            made = len(row.runs)
            loop.advance(db, whole(due), lambda _: None)
            waited = 0 if len(row.runs) > made else waited + 1
        self.no_answer = row.no_answer
        return [
            Coming(RunInfo(run.interval, run.run_after), whole(run.first_start))
            for run in list(row.runs.values())[before:][:count]
            if run.interval and run.first_start
        ]

    @property
    def has_no_room(self) -> bool:
        return self.dag.max_active_runs < 1

    @property
    def lacks_start_date(self) -> bool:
        return self.dag.timetable.periodic and not self.dag.restriction.earliest

    def is_stuck(self, now: datetime) -> bool:
        """It has no next run, and not because its schedule has ended."""
        return not self.after(now, 1) and bool(
            self.no_answer or self._moves or self.lacks_start_date or self.has_no_room
        )

    def why(self, when: datetime) -> Explanation:
        if when < self.unpaused:
            said = f"No run started at {words.stamp(when)}: the DAG was still paused."
            return Explanation(str(self.version), (said,))
        db, row = self._at(when)
        started = tuple(map(str, why.started_at(row, when)))
        return Explanation(str(self.version), tuple(why.at(db, row, when)), started)

    def _paused(self, now: datetime) -> Installation:
        folder = self.subject.folder(self.version)
        folder.dags_in = _instant
        db = Installation.new(folder, now)
        loop.take_step(db, lambda _: None)
        return db

    def _at(self, when: datetime) -> tuple[Installation, DagRow]:
        recent = self._recent(when)
        leaps = len(recent) == recent.maxlen
        db = self._paused(
            max(self.unpaused, whole(recent[0].run_after)) if leaps else self.unpaused
        )
        row = self.subject.row_in(db)

        def unpause(db: Installation) -> None:
            if leaps:
                run = runs.new_run(db, row, RunType.SCHEDULED, recent[0][0].start, *recent[0])
                runs.move(db, run, State.SUCCESS)
            db.set_paused(row, False)

        loop.take_step(db, unpause)
        if when > whole(db.now):
            limits.check_schedules(db, when)
            loop.advance(db, when, lambda _: None)
        return db, row

    def _recent(self, when: datetime) -> deque[RunInfo]:
        """The last few runs due before `when`. A moving start_date makes no such series."""
        dag, recent = self.dag, deque[RunInfo](maxlen=3)
        if self._first and not self._moves:
            near = dag.timetable.nearer(self._first, min(when, dag.restriction.latest or when))
            series = dag.timetable.runs(near.interval, dag.restriction, self.unpaused)
            due = takewhile(lambda run: run.run_after < when - SECOND, series)
            recent.append(near)
            recent.extend(islice(due, limits.MAX_RUNS))
            if next(due, None):
                raise AirtimeError(f"By then {dag.dag_id} has over {limits.MAX_RUNS:,} runs.")
        return recent


def _instant(loaded: Loaded) -> list[Dag]:
    """Its DAGs, registered timetable or not, with tasks that take no time and cannot fail."""

    def emptied(dag: Dag) -> Dag:
        tasks = {
            name: replace(
                task,
                classes=("EmptyOperator",),
                upstream=(),
                downstream=(),
                depends_on_past=False,
                decides_run=True,
            )
            for name, task in dag.tasks.items()
        }
        return replace(dag, tasks=tasks, starts_paused=True)

    return [emptied(dag) for dag in loaded.defined.values()]
