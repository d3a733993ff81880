"""One Airflow installation, and its parts. Each rule of the scheduler is a function of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from airtime.common.secrets import Secrets
from airtime.loading.folder import Folder
from airtime.model.clock import Clock
from airtime.model.database import Database
from airtime.model.definitions import Dag, Task
from airtime.model.journal import Journal, Row
from airtime.model.log import Log
from airtime.model.outcomes import Outcome, Waiting, Watch
from airtime.model.reasons import Why
from airtime.model.rows import DagRow, TaskInstance
from airtime.scheduler.agenda import Agenda
from airtime.versions import Version


class Script(NamedTuple):
    """What a task's code would have done, as `behave` gives it."""

    takes: timedelta | None = None
    fails: int = 0
    follows: Any = None
    skips: bool = False
    returns: bool = True
    ready_at: datetime | None = None


class Try(NamedTuple):
    """A task's process. It holds a worker slot."""

    dag: Dag  # as the worker read it
    task: Task
    started_by: object  # a backfill command, or None for the scheduler
    run_as_it_was: tuple[Dag | None, datetime | None]  # its `verified` and start_date
    began: datetime
    busy_until: datetime
    then: Callable[[], Outcome]
    watch: Watch | None


@dataclass(slots=True, eq=False)
class Executor(Row):
    """The processes that are not the scheduler's own."""

    tries: dict[TaskInstance, Try] = field(default_factory=dict)
    waits: dict[TaskInstance, Waiting] = field(default_factory=dict)  # these hold no slot
    restarting: list[TaskInstance] = field(default_factory=list)  # cleared while they ran
    commands: list[Any] = field(default_factory=list)  # Airflow 2's backfills
    scripts: dict[tuple[str, str], Script] = field(default_factory=dict)  # by DAG and task
    has_watches: bool = False  # or ever had; a simulation without them skips the checks
    # The supplied values that a task's code has had, itself or through an XCom
    supplied: dict[TaskInstance, Mapping[str, Any]] = field(default_factory=dict)
    not_known: dict[tuple[str, str], str] = field(default_factory=dict)  # why, by DAG and task

    def has_had(self, ti: TaskInstance, supplied: Mapping[str, Any] | None) -> None:
        if supplied:
            self.supplied[ti] = {**self.supplied.get(ti, {}), **supplied}

    def secrets_of(self, ti: TaskInstance) -> Secrets:
        return Secrets(self.supplied.get(ti), written=[ti.task.code.source, *ti.key()])

    def waiting(self) -> list[TaskInstance]:
        """Not those that have been marked or cleared since, or whose run was deleted."""
        waits = self.waits.items()
        return [ti for ti, wait in waits if ti.state is wait.state and not ti.run.is_deleted]


@dataclass(slots=True, eq=False)
class Installation(Row):
    version: Version
    folder: Folder
    clock: Clock
    db: Database
    executor: Executor
    log: Log
    agenda: Agenda
    outage: bool = False  # of the scheduler and the DAG processor
    run_tasks: bool = False  # whether the callables of Python tasks are called

    @classmethod
    def new(cls, folder: Folder, now: datetime) -> "Installation":
        journal = Journal()
        clock = Clock(journal, now, began=now)
        db, executor, log = Database(journal), Executor(journal), Log(journal, clock)
        return cls(journal, folder.version, folder, clock, db, executor, log, Agenda(journal))

    @property
    def now(self) -> datetime:
        return self.clock.now

    def set_paused(self, row: DagRow, paused: bool) -> None:
        row.is_paused = paused
        self.agenda.wake(row)
        self.db.set_hold(Why.PAUSED, row.dag_id, paused, self.now)

    def set_outage(self, outage: bool) -> None:
        self.outage = outage
        self.db.set_hold(Why.OUTAGE, None, outage, self.now)
