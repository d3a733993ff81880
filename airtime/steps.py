"""The steps that a person has taken. Playing them again gives a copy, or any earlier state."""

import copy
import json
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from airtime import words
from airtime.checkpoint import Checkpoint
from airtime.dagfile.folder import Folder, Memory
from airtime.dagfile.source import DagFile
from airtime.scheduler import limits, loop, processor
from airtime.scheduler.rows import Database
from airtime.versions import Version

HAIR = timedelta(microseconds=1)
PATIENCE = 2.0  # seconds between reports of progress
QUICK_UNDOS = 25
USUAL = (("reprocess", "none"), ("user", "admin"))


class Step(NamedTuple):
    code: str  # the line of Python that takes it
    act: Callable[[Database], object]
    deploys: str | None = None  # the name of the file that it saves


class History:
    def __init__(
        self,
        version: Version,
        start: datetime,
        variables: Mapping[str, Any],
        memory: Memory | None = None,
    ) -> None:
        self.version, self.start, self.variables = version, start, variables
        self.steps: list[Step] = []
        self._shares_memory = memory is not None
        self._memory = Memory() if memory is None else memory
        self._db: Database | None = None
        self._checkpoints: deque[Checkpoint] = deque(maxlen=QUICK_UNDOS)
        self._lock = threading.RLock()  # a widget's callback may run on another thread

    @property
    def db(self) -> Database:
        with self._lock:
            self._db = self._db or self._replay()
            return self._db

    def edit_token(self, file: DagFile) -> object:
        """Equal tokens share one reading. Without a shared memory, each deploy reads afresh."""
        return file if self._shares_memory else object()

    def _replay(self) -> Database:
        folder = Folder(self.version, self.variables, self._memory)
        db = Database(self.version, folder, self.start, self.start)
        self._checkpoints = deque(maxlen=QUICK_UNDOS)
        for left, step in enumerate(self.steps, -len(self.steps)):
            if -left <= QUICK_UNDOS:
                self._checkpoints.append(before := Checkpoint())
                _play_saving(db, step, before)
            else:
                play(db, step)
        return db

    def take(self, step: Step) -> None:
        """A step that fails or is interrupted leaves no trace."""
        with self._lock:
            db = self.db
            before, self._db = Checkpoint(), None
            try:
                _play_saving(db, step, before)
            except BaseException:
                before.restore()
                self._db = db
                raise
            self.steps.append(step)
            self._checkpoints.append(before)
            self._db = db

    def copy(self) -> "History":
        twin = copy.copy(self)
        twin.steps, twin._db, twin._checkpoints = list(self.steps), None, deque()
        return twin

    def go_back_to(self, length: int) -> None:
        """Past the checkpoints, the steps that are left are played again."""
        with self._lock:
            db, self._db, count = self._db, None, len(self.steps[length:])
            del self.steps[length:]
            if db and count <= len(self._checkpoints):
                for _ in range(count):
                    self._checkpoints.pop().restore()
                self._db = db


def _play_saving(db: Database, step: Step, before: Checkpoint) -> None:
    before.save(db.folder)
    with db.journal.step(before):
        play(db, step)


def play(db: Database, step: Step) -> None:
    db.now += 2 * HAIR
    step.act(db)
    db.now += HAIR
    db.agenda.wake_due(db.now)
    db.agenda.look_at_every_run()
    if not db.outage:
        processor.parse(db)
    limits.check_schedules(db, db.now)
    loop.settle(db)
    if not db.outage:
        db.agenda.let_idle_dags_rest(db.now)


def waiting_until(to: datetime, say: Callable[[str], None]) -> Step:
    """It tells, every so often, how far a long simulation has come."""

    def advance(db: Database) -> None:
        last = time.monotonic()

        def report(reached: datetime) -> None:
            nonlocal last
            if time.monotonic() - last > PATIENCE:
                last = time.monotonic()
                say(f"Simulating: at {words.stamp(reached)}, {words.length(to - reached)} to go.")

        limits.check_schedules(db, to)
        loop.advance(db, to, report)

    return Step(call("run_until", to), advance)


def call(method: str, *args: object, **options: object) -> str:
    """The line of Python for a step, without the options that are left as they are."""
    named = (f"{k}={spelt(v)}" for k, v in options.items() if v and (k, v) not in USUAL)
    return f"sim.{method}({', '.join([*map(spelt, args), *named])})"


def spelt(value: object) -> str:
    if isinstance(value, datetime):
        return f'"{value:%Y-%m-%d} {words.clock(value)}"'
    if isinstance(value, list):
        return f"[{', '.join(map(spelt, value))}]"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return repr(value).removeprefix("datetime.")
