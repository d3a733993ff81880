"""Which DAGs, runs and tasks need a look.

Airflow's scheduler looks at everything, again and again. Here the rows tell the agenda what has
changed, and the rules ask it what to look at. It only ever saves work: tests/test_agenda.py holds
it to a plain version that looks at everything.
"""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from airtime.checkpoint import Row
from airtime.dagfile.definitions import Dag, Task
from airtime.scheduler.states import FINISHED, SCHEDULABLE, State
from airtime.times import SECOND, whole
from airtime.timetables.base import Interval

if TYPE_CHECKING:
    from airtime.scheduler.rows import DagRow, Run, TaskInstance

DAWN, NEVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
WIDE = 16  # with more upstream tasks than this, a tally is cheaper than counting them again
_BY_ID = attrgetter("dag_id")


class Plan(NamedTuple):
    """What a DAG's timetable was last asked, and until when it would answer the same."""

    dag: Dag
    last: Interval | None
    stands_until: datetime


@dataclass(slots=True, eq=False)
class Agenda(Row):
    """The DAGs. One with no work rests until it changes, or its time comes."""

    awake: list["DagRow"] = field(default_factory=list)  # by dag_id
    _resting: dict["DagRow", datetime] = field(default_factory=dict)  # until when
    _plans: dict["DagRow", Plan] = field(default_factory=dict)

    def add(self, row: "DagRow") -> None:
        insort(self.awake, row, key=_BY_ID)

    def forget(self, row: "DagRow") -> None:
        self.wake(row)
        self.awake.remove(row)
        self._plans.pop(row, None)

    def wake(self, row: "DagRow") -> None:
        if self._resting.pop(row, None):
            self.add(row)

    def wake_due(self, by: datetime, paused_too: bool = True) -> None:
        for row in [row for row, until in self._resting.items() if until <= by]:
            if paused_too or not row.is_paused:
                self.wake(row)

    def look_at_every_run(self) -> None:
        """After a person's step, any running run may have something new to do."""
        for row in self.awake:
            for run in row.running:
                run.agenda.wake()
                run.agenda.check(run.tasks)

    def let_idle_dags_rest(self, now: datetime) -> None:
        """Only once the processor and the scheduler have had their say."""
        ends = {row: self._idle_until(row, now) for row in self.awake}
        self.awake = [row for row, end in ends.items() if end <= now]
        self._resting.update({row: end for row, end in ends.items() if end > now})

    def _idle_until(self, row: "DagRow", now: datetime) -> datetime:
        if row.running or any(row.queues.values()) or row.held:
            return now
        if not row.listed:
            return NEVER
        if row.next_run and row.next_run.run_after.microsecond:  # it may follow the clock's hair
            return now
        plan = self._plans[row]
        if plan.last != row.last_automated():  # the next parse will plan from another run
            return now
        until = max(plan.stands_until, whole(now) + SECOND)
        return min(until, row.next_run.run_after) if row.next_run and not row.is_paused else until

    def plan_stands(self, row: "DagRow", last: Interval | None, now: datetime) -> bool:
        plan = self._plans.get(row)
        if plan is None:
            return False
        return plan.dag is row.dag and plan.last is last and now < plan.stands_until

    def planned(self, row: "DagRow", last: Interval | None, now: datetime) -> None:
        due = row.next_run.run_after if row.next_run else DAWN
        steady = due > now and row.dag.timetable.is_steady(now, due)
        self._plans[row] = Plan(row.dag, last, due if steady else DAWN)


@dataclass(slots=True, eq=False)
class RunAgenda(Row):
    """One run and its tasks."""

    touched: bool = True  # a task instance has changed since the run was examined
    wake_at: datetime | None = None  # examine it then, even if untouched
    unfinished: int = 0
    has_choices: bool = False  # some task has left a result, which may pass others over
    under_way: list[str] = field(default_factory=list)  # unfinished, with a state; by name
    scheduled: list["TaskInstance"] = field(default_factory=list)  # in their turn for a slot
    _looks_back: bool = False
    _to_check: dict[str, None] = field(default_factory=dict)  # tasks that may have become ready
    _tallies: dict[str, Counter[State | None]] = field(default_factory=dict)

    def inner_containers(self) -> Iterable[Any]:
        return self._tallies.values()

    def needs_a_look(self, now: datetime) -> bool:
        return self.touched or self._looks_back or bool(self.wake_at and self.wake_at <= now)

    def examined(self) -> None:
        self.touched = False

    def wake(self) -> None:
        self.wake_at = DAWN

    def wake_by(self, when: datetime) -> None:
        self.wake_at = min(when, self.wake_at or when)

    def wait_until(self, when: datetime | None) -> None:
        self.wake_at = when

    def watch_other_runs(self) -> None:
        """It waits on another run, which may change in any pass."""
        self._looks_back = True

    def check(self, task_ids: Iterable[str]) -> None:
        self._to_check = dict.fromkeys(task_ids)

    def check_again(self, task_id: str) -> None:
        self._to_check[task_id] = None

    def take_tasks_to_check(self, run: "Run") -> Iterable["TaskInstance"]:
        """Those that may have become ready. Whoever takes them says anew what the run waits for."""
        names, self._to_check = self._to_check, {}
        self.wake_at, self._looks_back = None, False
        return [run.tasks[name] for name in names if name in run.tasks]

    def dag_changed(self, run: "Run") -> None:
        self.check(run.tasks)
        self._tallies = {}

    def task_added(self, task_id: str) -> None:
        self.unfinished += 1
        self._to_check[task_id] = None

    def task_changed(self, ti: "TaskInstance", old: State | None) -> None:
        name, new, dag = ti.task.task_id, ti.state, ti.run.dag_seen
        was_finished, is_finished = old in FINISHED, new in FINISHED
        self.touched = True
        self.unfinished += was_finished - is_finished
        if old and not was_finished:
            del self.under_way[bisect_left(self.under_way, name)]
        if new and not is_finished:
            insort(self.under_way, name)
        if old is State.SCHEDULED:
            del self.scheduled[bisect_left(self.scheduled, ti.turn(), key=type(ti).turn)]
        if new is State.SCHEDULED:
            insort(self.scheduled, ti, key=type(ti).turn)
        if new in SCHEDULABLE:
            self._to_check[name] = None
        if (was_finished or is_finished) and dag and name in dag.tasks:
            for child in dag.tasks[name].downstream:
                self._to_check[child] = None
                if child in self._tallies:
                    self._tallies[child][old] -= was_finished
                    self._tallies[child][new] += is_finished

    def run_ended(self) -> None:
        """A dict keeps its room after it is emptied, and a copy does not."""
        self._to_check, self._tallies = dict(self._to_check), {}

    def finished_upstream(self, run: "Run", dag: Dag, task: Task) -> dict[State | None, int]:
        """How many of the tasks directly above this one have ended in each state."""
        if len(task.upstream) <= WIDE or dag is not run.dag_seen:
            return count_finished(run, task.upstream)
        if task.task_id not in self._tallies:
            self._tallies[task.task_id] = Counter(count_finished(run, task.upstream))
        return self._tallies[task.task_id]


def count_finished(run: "Run", task_ids: Sequence[str]) -> dict[State | None, int]:
    counts: dict[State | None, int] = {}
    for name in task_ids:
        if (ti := run.tasks.get(name)) and ti.state in FINISHED:
            counts[ti.state] = counts.get(ti.state, 0) + 1
    return counts
