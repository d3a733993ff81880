"""The metadata database. These rows are the scheduler's only state.

Their methods tell the agenda what has changed, so that a pass looks at live work and not at
history. Whatever derives from Row is saved for undo when a step first changes it.
"""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from operator import attrgetter
from typing import Any, NamedTuple

from airtime.checkpoint import Journal, Row
from airtime.dagfile.definitions import Dag, Question, Task
from airtime.dagfile.folder import Folder
from airtime.dagfile.loaded import Loaded
from airtime.scheduler.agenda import DAWN as DAWN
from airtime.scheduler.agenda import Agenda, RunAgenda
from airtime.scheduler.reasons import Entry, Reason, Why
from airtime.scheduler.states import BAD as BAD
from airtime.scheduler.states import FINISHED as FINISHED
from airtime.scheduler.states import GOOD as GOOD
from airtime.scheduler.states import SCHEDULABLE as SCHEDULABLE
from airtime.scheduler.states import State as State
from airtime.timetables.base import Interval, RunInfo
from airtime.versions import Version


class RunType(StrEnum):
    SCHEDULED = "scheduled"
    MANUAL = "manual"
    BACKFILL = "backfill"


class Behaviour(NamedTuple):
    """What a task's code would have done."""

    takes: timedelta | None = None
    fails: int = 0
    follows: Any = None


class Result(NamedTuple):
    """What a try leaves for later tasks: a human's answer, and the path it chose."""

    value: Any = None
    followed: frozenset[str] | None = None
    skipped: frozenset[str] = frozenset()


class Spell(NamedTuple):
    """A stretch of a task instance's life that has ended: working, or waiting for a human."""

    state: State
    start: datetime
    end: datetime
    then: State | None


@dataclass(slots=True, eq=False)
class DagVersion(Row):
    number: int
    dag: Dag
    created_at: datetime
    runs: list["Run"] = field(default_factory=list)  # those that may have instances of it


@dataclass(slots=True, eq=False)
class Request(Row):
    """A Required Action."""

    question: Question  # as first asked, with its templates rendered
    created_at: datetime
    deadline: datetime | None = None
    chosen_options: list[str] | None = None
    params_input: dict[str, Any] = field(default_factory=dict)
    responded_by: str | None = None
    responded_at: datetime | None = None
    timed_out: bool = False
    answered_late: bool = False  # Airflow stores such an answer, and nothing comes of it


@dataclass(slots=True, eq=False)
class TaskInstance(Row):
    run: "Run"
    task: Task  # as it was when the row was made or last cleared
    number: int
    version: DagVersion
    max_tries: int
    state: State | None = None
    since: datetime = DAWN
    try_number: int = 0
    archived_try: int | None = None  # the last that went into Airflow's task history
    start_date: datetime | None = None
    end_date: datetime | None = None
    rendered: str | None = None
    reason: Reason | None = None  # for its state, where that is not plain
    spells: tuple[Spell, ...] = ()
    request: Request | None = None
    resuming: bool = False  # its wait for a human is over
    result: Result | None = None

    @property
    def task_id(self) -> str:
        return self.task.task_id

    def turn(self) -> tuple[int, datetime, int]:
        """The order in which slots are handed out: higher priority, then the older logical date."""
        return -self.task.priority, self.run.logical_date or DAWN, self.number

    def become(self, state: State | None, now: datetime) -> None:
        old = self.state
        if old is State.RUNNING or old is State.AWAITING_INPUT:
            self.spells += (Spell(old, self.since, now, state),)
        self.state, self.since, self.reason = state, now, None
        self.run.agenda.task_changed(self, old)

    def decide(self, state: State, now: datetime) -> None:
        """Give it a state without running it. Dates that it already has are kept."""
        self.become(state, now)
        self.start_date = self.start_date or now
        if state in FINISHED:
            self.end_date = self.end_date or now


@dataclass(slots=True, eq=False)
class Run(Row):
    owner: "DagRow"
    number: int
    run_id: str
    run_type: RunType
    logical_date: datetime | None
    interval: Interval | None
    run_after: datetime
    created_at: datetime
    made_from: Dag
    version: DagVersion
    dag_seen: Dag | None  # the one that its task instances were last checked against
    agenda: RunAgenda
    state: State | None = None  # None only before it is queued, and once it is deleted
    start_date: datetime | None = None
    end_date: datetime | None = None
    first_start: datetime | None = None
    reason: Reason | None = None  # for how it ended
    took_a_turn: bool = False  # a manual run, in place of a scheduled one
    backfill: "Backfill | None" = None
    place_in_backfill: int = 0
    tasks: dict[str, TaskInstance] = field(default_factory=dict)
    examined_at: datetime | None = None
    verified: Dag | None = None  # the DAG that it was last given task instances for

    def __str__(self) -> str:
        return self.run_id


@dataclass(slots=True, eq=False)
class Backfill(Row):
    max_active_runs: int
    open: bool = True


@dataclass(slots=True, eq=False)
class DagRow(Row):
    dag: Dag  # as last parsed
    is_paused: bool
    versions: list[DagVersion]
    listed: bool = True
    next_run: RunInfo | None = None
    held: bool = False  # no next run until there is room for one
    no_answer: str | None = None  # from its timetable
    backfill: Backfill | None = None
    deleted_dates: set[datetime | None] = field(default_factory=set)
    runs: dict[str, Run] = field(default_factory=dict)  # in order of creation
    by_date: list[Run] = field(default_factory=list)  # those with a logical date
    running: list[Run] = field(default_factory=list)
    queues: dict[Backfill | None, list[Run]] = field(default_factory=lambda: {None: []})

    @property
    def dag_id(self) -> str:
        return self.dag.dag_id

    def inner_containers(self) -> Iterable[Any]:
        return self.queues.values()

    def run_on(self, logical_date: datetime) -> Run | None:
        place = bisect_left(self.by_date, logical_date, key=_BY_DATE)
        found = self.by_date[place] if place < len(self.by_date) else None
        return found if found and found.logical_date == logical_date else None

    def runs_before(self, logical_date: datetime | None) -> Iterator[Run]:
        """Newest first."""
        place = bisect_left(self.by_date, logical_date, key=_BY_DATE) if logical_date else 0
        return (self.by_date[index] for index in range(place - 1, -1, -1))

    def last_automated(self) -> Interval | None:
        for run in reversed(self.by_date):
            if run.run_type is not RunType.MANUAL:
                return run.interval
        return None

    def is_full(self) -> bool:
        """Whether max_active_runs forbids a new run. A backfill's own limit is apart from it."""
        active = len(self.queues[None]) + len(self.running)
        if self.backfill:
            active -= sum(run.backfill is not None for run in self.running)
        return active >= self.dag.max_active_runs

    def live_runs(self) -> list[Run]:
        return [*self.running, *(run for queue in self.queues.values() for run in queue)]


_BY_DATE = attrgetter("logical_date")


@dataclass(slots=True, eq=False)
class Try(Row):
    """A task's process."""

    dag: Dag  # as the worker read it
    task: Task
    run_was: tuple[Dag | None, datetime | None]  # the run's `verified` and start_date, at the start
    executor: object  # None for the scheduler's
    ends: datetime
    error: str | None = None
    result: Result | None = None


@dataclass(slots=True, eq=False)
class Hold(Row):
    """A time during which a DAG (or, with no dag_id, every DAG) could not run."""

    why: Why
    dag_id: str | None
    start: datetime
    end: datetime | None = None


@dataclass(slots=True, eq=False)
class Database(Row):
    journal: Journal = field(default_factory=Journal, init=False, repr=False)
    version: Version
    folder: Folder
    now: datetime  # a hair past its second
    began: datetime
    agenda: Agenda = field(init=False)
    outage: bool = False
    dags: dict[str, DagRow] = field(default_factory=dict)  # sorted
    parsed: Mapping[str, Loaded] = field(default_factory=dict)
    definitions: dict[str, Mapping[str, Dag]] = field(default_factory=dict)  # by dag_id and file
    behaviours: dict[tuple[str, str], Behaviour] = field(default_factory=dict)
    tries: dict[TaskInstance, Try] = field(default_factory=dict)
    awaiting: dict[TaskInstance, None] = field(default_factory=dict)
    restarting: list[TaskInstance] = field(default_factory=list)
    commands: list[Any] = field(default_factory=list)  # backfill commands that are running
    holds: list[Hold] = field(default_factory=list)
    open_holds: dict[tuple[Why, str | None], Hold] = field(default_factory=dict)
    log: list[Entry] = field(default_factory=list)
    runs_made: int = 0
    tasks_made: int = 0
    retries_made: int = 0
    run_changes: int = 0

    def __post_init__(self) -> None:
        Row.__post_init__(self)
        self.agenda = Agenda(self.journal)

    def record(self, dag_id: str | None, why: Why, *facts: Any) -> Reason:
        reason = Reason(why, facts)
        self.log.append(Entry(self.now, dag_id, reason))
        return reason

    def explain(self, ti: TaskInstance, why: Why, *facts: Any) -> None:
        ti.reason = self.record(ti.run.owner.dag_id, why, ti.run.run_id, ti.task_id, *facts)

    def hold(self, why: Why, dag_id: str | None, on: bool) -> None:
        hold = self.open_holds.get((why, dag_id))
        if hold and not on:
            hold.end = self.now
            del self.open_holds[why, dag_id]
        elif on and not hold:
            hold = self.open_holds[why, dag_id] = Hold(self.journal, why, dag_id, self.now)
            self.holds.append(hold)

    def set_paused(self, row: DagRow, paused: bool) -> None:
        row.is_paused = paused
        self.agenda.wake(row)
        self.hold(Why.PAUSED, row.dag_id, paused)

    def set_outage(self, outage: bool) -> None:
        self.outage = outage
        self.hold(Why.OUTAGE, None, outage)

    def add_run(self, run: Run) -> None:
        self.runs_made += 1
        run.owner.runs[run.run_id] = run
        if run.logical_date:
            insort(run.owner.by_date, run, key=_BY_DATE)

    def move_run(self, run: Run, state: State | None) -> None:
        """Change a run's state and its dates. None takes it out of the queues."""
        row, old = run.owner, run.state
        if state is old:
            return
        if old is State.RUNNING:
            row.running.remove(run)
        elif old is State.QUEUED:
            row.queues[run.backfill].remove(run)
        run.state, run.reason = state, None
        self.agenda.wake(row)
        run.agenda.wake()
        self.run_changes += 1
        if state is State.QUEUED:
            run.start_date = run.end_date = None
            insort(row.queues.setdefault(run.backfill, []), run, key=self.turn)
        elif state is State.RUNNING:
            run.start_date, run.end_date = self.now, None
            run.first_start = run.first_start or self.now
            row.running.append(run)
        elif old not in FINISHED:
            run.end_date = self.now
            run.agenda.run_ended()

    def start_date_moves(self, row: DagRow) -> bool:
        return row.dag.file in self.parsed and self.parsed[row.dag.file].start_date_moves

    def turn(self, run: Run) -> tuple[int, datetime, datetime, int]:
        """The order in which the scheduler takes runs: the least recently examined first."""
        date = run.run_after if self.version.has_run_after else run.logical_date or DAWN
        return run.place_in_backfill, run.examined_at or DAWN, date, run.number
