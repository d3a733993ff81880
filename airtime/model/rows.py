"""The rows of the metadata database: DAGs, their runs, and the runs' task instances."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from operator import attrgetter
from types import MappingProxyType
from typing import Any, NamedTuple

from airtime.common.times import DAWN, SECOND
from airtime.model.assets import Asset
from airtime.model.definitions import Dag, Prompt, Task
from airtime.model.journal import Row
from airtime.model.mapped_groups import go_in_pairs, shared_groups
from airtime.model.outcomes import Result, Resume
from airtime.model.reasons import Reason, Why
from airtime.model.run_agenda import RunAgenda, Turn
from airtime.model.states import FINISHED, State
from airtime.timetables.base import Interval, RunInfo

HALF_A_SECOND = SECOND / 2  # a shorter time is only the microseconds that clock.py adds
NOTHING: Mapping[str, Any] = MappingProxyType({})  # shared, so that undo has nothing to copy


class RunType(StrEnum):
    SCHEDULED = "scheduled"
    MANUAL = "manual"
    BACKFILL = "backfill"
    OPERATOR_TRIGGERED = "operator_triggered"  # on Airflow 2, such a run is manual
    ASSET_TRIGGERED = "asset_triggered"
    DATASET_TRIGGERED = "dataset_triggered"  # Airflow 2's name for the same

    @property
    def is_of_the_schedule(self) -> bool:
        """The timetable plans its next run from the latest of these."""
        return self in OF_THE_SCHEDULE

    @property
    def is_for_assets(self) -> bool:
        return self in (RunType.ASSET_TRIGGERED, RunType.DATASET_TRIGGERED)


OF_THE_SCHEDULE = frozenset({RunType.SCHEDULED, RunType.BACKFILL})
WAITS = frozenset({State.SCHEDULED, State.UP_FOR_RESCHEDULE, State.DEFERRED, State.AWAITING_INPUT})
WITHIN_A_TRY = WAITS | {State.QUEUED, State.RUNNING}


class Spell(NamedTuple):
    """A period, now over, that a task instance spent running or in one of the WAITS."""

    state: State
    start: datetime
    end: datetime
    then: State | None


class TryLog(NamedTuple):
    """What the log of one try would show. A retry or a clear starts a new one."""

    task: Task  # as the worker read it
    start: datetime
    told_to_fail: bool  # by `behave`
    rendered: tuple[tuple[str, str], ...] = ()  # each template, and the text that it gave
    end: datetime | None = None
    outcome: State | None = None
    output: str = ""  # what its code printed, and its traceback


class Sought(NamedTuple):
    """What an ExternalTaskSensor looks for. With no tasks and no group, it is the whole run."""

    dag_id: str
    task_ids: tuple[str, ...]
    group_id: str | None
    dates: tuple[datetime, ...]  # logical dates
    allowed_states: tuple[str, ...]
    failed_states: tuple[str, ...]
    skipped_states: tuple[str, ...]

    def __str__(self) -> str:
        part = " or ".join(self.task_ids) or self.group_id or "the run"
        return f"{part} of {self.dag_id}"

    def tasks_in(self, dag: Dag) -> tuple[str, ...]:
        members = (name for name in dag.tasks if name.startswith(f"{self.group_id}."))
        return tuple(members) if self.group_id else self.task_ids


class Pool(NamedTuple):
    slots: int  # -1 for no limit
    include_deferred: bool = False


@dataclass(slots=True, eq=False)
class AssetEvent(Row):
    uri: str
    timestamp: datetime
    source: "TaskInstance | None"  # None for an update from outside Airflow
    started_runs: tuple["Run", ...] = ()


NO_VERSION = 0  # the number that stands for what Airflow 2 left behind


@dataclass(slots=True, eq=False)
class DagVersion(Row):
    number: int
    dag: Dag
    created_at: datetime
    runs: list["Run"] = field(default_factory=list)  # those that may have instances of it


@dataclass(slots=True, eq=False)
class Request(Row):
    """A Required Action."""

    prompt: Prompt  # as first asked, with its templates rendered
    created_at: datetime
    deadline: datetime | None = None
    chosen_options: list[str] | None = None
    params_input: dict[str, Any] = field(default_factory=dict)
    responded_by: str | None = None
    responded_at: datetime | None = None
    timed_out: bool = False
    answered_late: bool = False  # Airflow stores such an answer, and it has no effect


def instance_name(task_id: str, map_index: int) -> str:
    """`load`, or `load[2]` for a copy of a mapped task. No task id can contain a bracket."""
    return task_id if map_index < 0 else f"{task_id}[{map_index}]"


@dataclass(slots=True, eq=False)
class TaskInstance(Row):
    run: "Run"
    task: Task  # as it was when the row was made or last cleared
    number: int
    version: DagVersion
    max_tries: int
    map_index: int = -1  # which copy of a mapped task it is
    state: State | None = None
    since: datetime = DAWN
    try_number: int = 0
    archived_try: int | None = None  # the last that went into Airflow's task history
    start_date: datetime | None = None
    end_date: datetime | None = None
    rendered: str | None = None
    reason: Reason | None = None  # for its state, where that is not obvious
    spells: tuple[Spell, ...] = ()
    tries: tuple[TryLog, ...] = ()
    request: Request | None = None
    resuming: Resume | None = None  # its wait is over, and its next worker goes on from there
    result: Result | None = None
    xcoms: Mapping[str, Any] = field(default_factory=lambda: NOTHING)  # replaced whole
    map_length: int | None = None  # of its result, if that is mapped over; a clear keeps it
    count_unknown: bool = False  # it is mapped over an unknown list, and stands for all its copies
    assumption: str | None = None  # what airtime had to assume in its latest try, as a clause

    # Of a task that waits for something, in its latest try
    sought: Sought | None = None
    waits_until: datetime | None = None  # the time that a time sensor waits for
    triggered: "Run | None" = None
    next_poke: datetime = DAWN  # a rescheduled task is not scheduled before it
    gives_up_at: datetime | None = None
    first_poke: datetime | None = None  # in reschedule mode, the timeout counts from it
    read_from: Dag | None = None  # what the worker of its last poke read

    @property
    def task_id(self) -> str:
        return self.task.task_id

    @property
    def name(self) -> str:
        return instance_name(self.task.task_id, self.map_index)

    def key(self) -> tuple[str, str, str]:
        return self.run.owner.dag_id, self.run.run_id, self.name

    def order(self) -> tuple[str, str, str, int]:
        return self.run.owner.dag_id, self.run.run_id, self.task.task_id, self.map_index

    def turn(self) -> Turn:
        task, index = self.task, self.map_index
        date, name = self.run.logical_date or DAWN, task.task_id if index < 0 else self.name
        return Turn(-task.priority, date, index, self.number, name)

    def become(self, state: State | None, now: datetime) -> None:
        old = self.state
        if old is State.RUNNING or (old in WAITS and now - self.since > HALF_A_SECOND):
            self._add_spell(Spell(old, self.since, now, state))
        if self.is_in_a_try and state not in WITHIN_A_TRY:
            self.add_to_try(end=now, outcome=state)
        self.state, self.since, self.reason = state, now, None
        dag = self.run.dag_seen
        task = dag.tasks.get(self.task.task_id) if dag else None
        children: Iterable[str] = task.downstream if task else ()
        if dag and task and (task.mapping or task.mapped_groups):
            children = self._tell_own_children(dag, task, old in FINISHED or state in FINISHED)
        self.run.agenda.task_changed(self.turn(), old, state, children)

    def _tell_own_children(self, dag: Dag, task: Task, matters: bool) -> list[str]:
        """In a mapped group, a copy has children of its own. Returns the other children."""
        run, others = self.run, []
        if matters:
            run.agenda.copies_changed(task.task_id)
        for name in task.downstream if matters else ():
            child = dag.tasks[name]
            if not shared_groups(task, child):
                others.append(name)
                continue
            is_one = go_in_pairs(task, child) and name not in run.tasks
            run.agenda.check_again(instance_name(name, self.map_index) if is_one else name)
        return others

    @property
    def is_in_a_try(self) -> bool:
        return bool(self.tries) and self.tries[-1].end is None

    def add_to_try(self, **fields: Any) -> None:
        self.tries = (*self.tries[:-1], self.tries[-1]._replace(**fields))

    def _add_spell(self, spell: Spell) -> None:
        """The pokes of a rescheduled sensor take no time, so the waits between them are joined."""
        last = self.spells[-1] if self.spells else None
        if last and last.state is State.UP_FOR_RESCHEDULE is spell.then:
            self.spells = (*self.spells[:-1], last._replace(then=spell.then))
        elif last and last.state is last.then is spell.state is State.UP_FOR_RESCHEDULE:
            self.spells = (*self.spells[:-1], spell._replace(start=last.start))
        else:
            self.spells += (spell,)

    def resume(self, resume: Resume, now: datetime) -> None:
        self.become(State.SCHEDULED, now)
        self.resuming = resume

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
    replaced_a_scheduled_run: bool = False  # a manual run that had its logical date
    backfill: "Backfill | None" = None
    place_in_backfill: int = 0
    conf: Mapping[str, Any] = field(default_factory=lambda: NOTHING)  # replaced whole
    tasks: dict[str, TaskInstance] = field(default_factory=dict)  # by `instance_name`
    # Those with a map index, by task id and in order. This is replaced whole.
    copies: Mapping[str, tuple[TaskInstance, ...]] = field(default_factory=lambda: NOTHING)
    examined_at: datetime | None = None
    verified: Dag | None = None  # the DAG that it was last given task instances for
    triggered_by: TaskInstance | None = None  # a TriggerDagRunOperator's
    consumed: tuple[AssetEvent, ...] = ()
    chain: tuple[str, ...] = ()  # the latest DAGs whose triggers or updates led to it, in order

    def __str__(self) -> str:
        return self.run_id

    def instance(self, task_id: str, map_index: int = -1) -> TaskInstance | None:
        return self.tasks.get(instance_name(task_id, map_index))

    def instances_of(self, task_id: str) -> tuple[TaskInstance, ...]:
        """In order of map index. A mapped task has one, with index -1, until it is expanded."""
        ti, copies = self.tasks.get(task_id), self.copies.get(task_id, ())
        return (ti, *copies) if ti else copies

    def instances(self) -> Iterable[TaskInstance]:
        return self.tasks.values()

    @property
    def is_deleted(self) -> bool:
        return self.state is None

    def is_early(self, now: datetime) -> bool:
        """No task runs before its logical date."""
        return self.logical_date is not None and self.logical_date > now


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
    waits_for_room: bool = False  # at max_active_runs, it is given no next run
    has_uncounted_run: bool = False  # an asset run, which counts only after the next parse
    no_answer: str | None = None  # from its timetable
    backfill: Backfill | None = None
    asset_queue: dict[str, datetime] = field(default_factory=dict)  # each URI's first update
    awaited_since: dict[Asset, datetime] = field(default_factory=dict)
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

    def add_run(self, run: Run) -> None:
        self.runs[run.run_id] = run
        if run.logical_date:
            insort(self.by_date, run, key=_BY_DATE)

    def run_on(self, logical_date: datetime) -> Run | None:
        place = bisect_left(self.by_date, logical_date, key=_BY_DATE)
        found = self.by_date[place] if place < len(self.by_date) else None
        return found if found and found.logical_date == logical_date else None

    def runs_before(self, logical_date: datetime | None) -> Iterator[Run]:
        """Newest first."""
        place = bisect_left(self.by_date, logical_date, key=_BY_DATE) if logical_date else 0
        return (self.by_date[index] for index in range(place - 1, -1, -1))

    def next_run_after(self) -> datetime | None:
        return self.next_run.run_after if self.next_run and not self.waits_for_room else None

    def last_automated(self) -> Interval | None:
        for run in reversed(self.by_date):
            if run.run_type in OF_THE_SCHEDULE:
                return run.interval
        return None

    def is_full(self) -> bool:
        """Whether max_active_runs forbids a new run. A backfill has a limit of its own."""
        active = len(self.queues[None]) + len(self.running)
        if self.backfill:
            active -= sum(run.backfill is not None for run in self.running)
        return active >= self.dag.max_active_runs

    def live_runs(self) -> list[Run]:
        return [*self.running, *(run for queue in self.queues.values() for run in queue)]


_BY_DATE = attrgetter("logical_date")


@dataclass(slots=True, eq=False)
class Hold(Row):
    """A time during which a DAG (or, with no dag_id, every DAG) could not run."""

    why: Why
    dag_id: str | None
    start: datetime
    end: datetime | None = None
