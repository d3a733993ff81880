"""Whether the scheduler needs to examine one run, and which of its tasks it needs to check.

This only saves work, and changes no result. scheduler/agenda.py explains it, and does the same for
DAGs.
"""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from airtime.common.times import DAWN
from airtime.model.definitions import Task
from airtime.model.journal import Row
from airtime.model.states import FINISHED, SCHEDULABLE, State

WIDE = 16  # with more upstream tasks than this, a tally is cheaper than counting them again
SCHEDULED = State.SCHEDULED  # a plain name is quicker to read than a member of an enum
# These changes of state cannot make another task ready.
STARTING = {(None, State.SCHEDULED), (State.SCHEDULED, State.RUNNING)}
Tally = dict[State | None, int]


class Turn(NamedTuple):
    """Worker slots go to the higher priority, and then to the older logical date and map index."""

    negated_priority: int
    logical_date: datetime
    map_index: int
    number: int
    name: str


@dataclass(slots=True, eq=False)
class RunAgenda(Row):
    changed: bool = True  # a task instance has changed since the run was last examined
    wake_at: datetime | None = None  # examine the run then, even if nothing has changed
    unfinished: int = 0
    has_choices: bool = False  # some task has left a result, which may skip other tasks
    under_way: list[str] = field(default_factory=list)  # unfinished, with a state; by name
    scheduled: list[Turn] = field(default_factory=list)  # sorted
    _waits_on_other_runs: bool = False
    _to_check: dict[str, None] = field(default_factory=dict)  # tasks that may have become ready
    _tallies: dict[str, Counter[State | None]] = field(default_factory=dict)
    scheduled_copies: dict[str, int] = field(default_factory=dict)  # by task id
    _results: dict[str, int | None] = field(default_factory=dict)

    def inner_containers(self) -> Iterable[Any]:
        return self._tallies.values()

    # What the rules ask

    def needs_examining(self, now: datetime) -> bool:
        is_due = self.wake_at is not None and self.wake_at <= now
        return self.changed or self._waits_on_other_runs or is_due

    def take_tasks_to_check(self) -> Iterable[str]:
        """This also forgets what the run waits for, so the caller must record that again."""
        task_ids, self._to_check = self._to_check, {}
        self.wake_at, self._waits_on_other_runs = None, False
        return task_ids

    def tally(self, task: Task, count: Callable[[], Tally]) -> Tally:
        """What `count` would give: how many upstream tasks have ended in each state."""
        if task.task_id not in self._tallies:
            self._tallies[task.task_id] = Counter(count())
        return self._tallies[task.task_id]

    def results_of(self, task_id: str, count: Callable[[], int | None]) -> int | None:
        """What `count` would give: how many copies of a mapped task have left a result."""
        if task_id not in self._results:
            self._results[task_id] = count()
        return self._results[task_id]

    # What the rules and the rows tell it

    def wake(self) -> None:
        self.wake_at = DAWN

    def wake_by(self, when: datetime) -> None:
        self.wake_at = min(when, self.wake_at or when)

    def watch_other_runs(self) -> None:
        self._waits_on_other_runs = True

    def check_again(self, task_id: str) -> None:
        self._to_check[task_id] = None

    def check_all(self, task_ids: Iterable[str]) -> None:
        self._to_check, self._tallies = dict.fromkeys(task_ids), {}
        self._results.clear()

    def task_added(self, task_id: str) -> None:
        self.unfinished += 1
        self._to_check[task_id] = None

    def task_dropped(self) -> None:
        """Only one with no state is ever dropped."""
        self.unfinished -= 1

    def copies_changed(self, task_id: str) -> None:
        self.changed = True
        self._results.pop(task_id, None)

    def task_changed(
        self, turn: Turn, old: State | None, new: State | None, children: Iterable[str]
    ) -> None:
        task_id, was_finished, is_finished = turn.name, old in FINISHED, new in FINISHED
        self.changed |= (old, new) not in STARTING
        self.unfinished += was_finished - is_finished
        if old and not was_finished:
            del self.under_way[bisect_left(self.under_way, task_id)]
        if new and not is_finished:
            insort(self.under_way, task_id)
        if old is SCHEDULED:
            del self.scheduled[bisect_left(self.scheduled, turn)]
        if new is SCHEDULED:
            insort(self.scheduled, turn)
        if turn.map_index >= 0:
            mapped = task_id.partition("[")[0]
            more = (new is SCHEDULED) - (old is SCHEDULED)
            self.scheduled_copies[mapped] = self.scheduled_copies.get(mapped, 0) + more
        if new in SCHEDULABLE:
            self._to_check[task_id] = None
        for child in children if was_finished or is_finished else ():
            self._to_check[child] = None
            if child in self._tallies:
                self._tallies[child][old] -= was_finished
                self._tallies[child][new] += is_finished

    def run_ended(self) -> None:
        """To free memory: a dict that has been emptied keeps its size, and a copy is small."""
        self._to_check, self._tallies = dict(self._to_check), {}
