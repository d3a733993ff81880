"""When a DAG will run, if every task succeeds at once.

Years of history are not played through. The timetable leaps to the last runs before the time
that matters, and a rehearsal goes on from there.
"""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from airtime.analysis.history import last_runs, new_runs
from airtime.analysis.subject import Subject
from airtime.common import words
from airtime.common.times import SECOND, whole
from airtime.model.rows import DagRow
from airtime.reporting import why
from airtime.reporting.explanation import Explanation
from airtime.reporting.ledger import owed, upcoming
from airtime.simulation.rehearsal import Rehearsal
from airtime.timetables.base import RunInfo
from airtime.timetables.simple import Continuous
from airtime.versions import Version

PLAYED = 2  # runs before the time that matters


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
        sim = self._paused(self.unpaused)
        row = self.subject.row_in(sim)
        self.dag, self.no_answer = row.dag, row.no_answer
        self._start_date_moves = sim.db.start_date_moves(row)
        self._first = None if self.has_no_room else sim.view(upcoming, row)
        self._answers: dict[datetime, tuple[int, list[Coming]]] = {}
        due = sim.view(owed, row, self._first)
        due = due[:1] if self.is_continuous else due
        count = sum(line.count for line in due)
        self.backlog = Backlog(count, count == len(due), self._first if due else None)

    def after(self, now: datetime, count: int) -> list[Coming]:
        """The next runs that fall due after `now`."""
        if self.is_continuous:
            return []
        asked, found = self._answers.get(now, (0, []))
        may_have_more = len(found) == asked
        if count > asked and may_have_more:
            found = self._play(now, count)
            self._answers[now] = count, found
        return found[:count]

    def _play(self, now: datetime, count: int) -> list[Coming]:
        sim, row = self._at(now)
        runs = list(islice(new_runs(sim, row), count))
        self.no_answer = row.no_answer
        return [
            Coming(RunInfo(run.interval, run.run_after), whole(run.first_start))
            for run in runs
            if run.interval and run.first_start
        ]

    @property
    def has_no_room(self) -> bool:
        return self.dag.max_active_runs < 1

    @property
    def lacks_start_date(self) -> bool:
        return self.dag.timetable.periodic and not self.dag.restriction.earliest

    @property
    def is_continuous(self) -> bool:
        """Then its runs depend on how long its tasks take, and a forecast cannot tell."""
        return isinstance(self.dag.timetable, Continuous)

    def why(self, when: datetime) -> Explanation:
        if when < self.unpaused:
            said = f"No run started at {words.stamp(when)}: the DAG was still paused."
            return Explanation(str(self.version), (said,))
        sim, row = self._at(when)
        started = tuple(map(str, why.started_at(row, when)))
        doubt = f"it runs {why.schedule_of(self.dag)}" if self.dag.assets else None
        parts = sim.view(why.at, row, when, doubt)
        sentences = tuple(part for part in parts if isinstance(part, str))
        return Explanation(str(self.version), sentences, started)

    def _paused(self, now: datetime) -> Rehearsal:
        return Rehearsal(self.subject.folder(self.version), now, self.subject.dag_id)

    def _at(self, when: datetime) -> tuple[Rehearsal, DagRow]:
        """The DAG as it stands at that time. Only its last few runs are played."""
        skipped = None
        if self._first and not self._start_date_moves:  # one that moves makes no steady series
            recent = last_runs(self.dag, self._first, when - 2 * SECOND, PLAYED + 1)
            skipped = recent[0] if len(recent) > PLAYED else None
        start = max(self.unpaused, whole(skipped.run_after)) if skipped else self.unpaused
        sim = self._paused(start)
        row = self.subject.row_in(sim)
        sim.unpause(row, succeeded_up_to=skipped)
        sim.run_until(when)
        return sim, row
