"""Which DAGs, runs and tasks the scheduler needs to examine.

Airflow's scheduler examines everything, again and again. Here the rows tell the agenda what has
changed, and the rules ask it what to examine. This only saves work: a test compares it with a plain
version that examines everything. Each run has its own agenda, in model/run_agenda.py.
"""

from bisect import insort
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from airtime.common.times import DAWN, NEVER, SECOND, whole
from airtime.model.definitions import Dag
from airtime.model.journal import Row
from airtime.model.rows import DagRow, Run
from airtime.model.states import FINISHED
from airtime.timetables.base import Interval

_BY_ID = attrgetter("dag_id")


class Plan(NamedTuple):
    """What a DAG's timetable was last asked, and until when it would answer the same."""

    dag: Dag
    last: Interval | None
    stands_until: datetime


@dataclass(slots=True, eq=False)
class Agenda(Row):
    """The DAGs. One with no work rests until it changes, or its time comes."""

    dags: list[DagRow] = field(default_factory=list)  # those that are awake, by dag_id
    _resting: dict[DagRow, datetime] = field(default_factory=dict)  # until when
    _set_aside: list[DagRow] = field(default_factory=list)  # awake, but left out by `focus_on`
    _plans: dict[DagRow, Plan] = field(default_factory=dict)

    def add(self, row: DagRow) -> None:
        insort(self.dags, row, key=_BY_ID)

    def forget(self, row: DagRow) -> None:
        self.wake(row)
        self.dags.remove(row)
        self._plans.pop(row, None)

    def wake(self, row: DagRow) -> None:
        if self._resting.pop(row, None):
            self.add(row)
        elif self._set_aside and row not in self.dags:
            self.end_focus()

    def focus_on(self, row: DagRow) -> None:
        """Leave out the other DAGs, until one of them is changed or the focus is ended."""
        self._set_aside, self.dags = self.dags, [row]
        self._set_aside.remove(row)

    def end_focus(self) -> None:
        if self._set_aside:
            in_focus, self.dags, self._set_aside = self.dags, self._set_aside, []
            for row in in_focus:
                self.add(row)

    def wake_due(self, by: datetime, paused_too: bool = True) -> None:
        for row in [row for row, until in self._resting.items() if until <= by]:
            if paused_too or not row.is_paused:
                self.wake(row)

    def run_moved(self, run: Run) -> None:
        self.wake(run.owner)
        run.agenda.wake()
        if run.state in FINISHED:
            run.agenda.run_ended()

    def examine_everything(self, now: datetime) -> None:
        """After a person's step, any running run may have something new to do."""
        self.wake_due(now)
        for row in self.dags:
            for run in row.running:
                run.agenda.wake()
                run.agenda.check_all(run.tasks)

    def deadlines(self, dags: Iterable[DagRow]) -> list[datetime | None]:
        """When a DAG's next run is due, a queued run's date comes, or a running run asked for."""
        times: list[datetime | None] = []
        for row in dags:
            if row.listed and not row.is_paused:
                times.append(row.next_run_after())
                times += [run.logical_date for run in row.queues[None]]
                times += [run.agenda.wake_at for run in row.running]
        return times

    def let_idle_dags_rest(self, now: datetime) -> None:
        """Call this only after the processor and the scheduler have finished."""
        ends = {row: self._idle_until(row, now) for row in self.dags}
        self.dags = [row for row, end in ends.items() if end <= now]
        self._resting.update({row: end for row, end in ends.items() if end > now})

    def _idle_until(self, row: DagRow, now: datetime) -> datetime:
        if row.running or any(row.queues.values()) or row.waits_for_room or row.asset_queue:
            return now
        if not row.listed:
            return NEVER
        if row.next_run and row.next_run.run_after.microsecond:  # it may come from the clock
            return now
        plan = self._plans[row]
        if plan.last != row.last_automated():  # the next parse will plan from another run
            return now
        until = max(plan.stands_until, whole(now) + SECOND)
        return min(until, row.next_run.run_after) if row.next_run and not row.is_paused else until

    def plan_stands(self, row: DagRow, last: Interval | None, now: datetime) -> bool:
        plan = self._plans.get(row)
        if plan is None:
            return False
        return plan.dag is row.dag and plan.last is last and now < plan.stands_until

    def planned(self, row: DagRow, last: Interval | None, now: datetime) -> None:
        due = row.next_run.run_after if row.next_run else DAWN
        steady = due > now and row.dag.timetable.is_steady(now, due)
        self._plans[row] = Plan(row.dag, last, due if steady else DAWN)
