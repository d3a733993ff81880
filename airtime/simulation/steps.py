"""The steps that a person has taken. Playing them again gives a copy, or any earlier state."""

import copy
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from datetime import datetime
from itertools import takewhile
from typing import Any, NamedTuple, TypeVar

from airtime.common import words
from airtime.loading.folder import Folder, Memory
from airtime.loading.source import DagFile
from airtime.model.journal import Checkpoint
from airtime.scheduler import limits, loop
from airtime.scheduler.installation import Installation
from airtime.simulation.calls import Call, call
from airtime.versions import Version

PATIENCE = 2.0  # seconds between reports of progress
QUICK_UNDOS = 25  # the latest steps, which are undone without playing the earlier ones again
Result = TypeVar("Result")


class Step(NamedTuple):
    call: Call
    act: Callable[[Installation], object]

    def play(self, airflow: Installation) -> None:
        is_switch = self.call.method in ("pause", "unpause")
        loop.take_step(airflow, self.act, str(self.call.args[0]) if is_switch else None)


class ProgressReport(str):
    """What `say` is told while a long wait is simulated. All else that it is told is a warning."""


class History:
    """While the rows are being changed, `_installation` is None.

    So if an interrupt leaves them half changed, they are dropped, and the steps are played again.
    """

    def __init__(
        self,
        version: Version,
        start: datetime,
        variables: Mapping[str, Any],
        memory: Memory | None = None,
        run_tasks: bool = False,
    ) -> None:
        self.run_tasks = run_tasks
        self.version, self.start, self.variables = version, start, variables
        self.steps: list[Step] = []
        self._shares_memory = memory is not None
        self._memory = Memory() if memory is None else memory
        self._installation: Installation | None = None
        self._checkpoints: deque[Checkpoint] = deque(maxlen=QUICK_UNDOS)
        self._lock = threading.RLock()  # a widget's callback may run on another thread

    @property
    def installation(self) -> Installation:
        with self._lock:
            self._installation = self._installation or self._replay()
            return self._installation

    def edit_token(self, file: DagFile) -> object:
        """Equal tokens share one reading. Without a shared memory, each deploy reads afresh."""
        return file if self._shares_memory else object()

    def _replay(self) -> Installation:
        folder = Folder(self.version, self.variables, self._memory)
        airflow = Installation.new(folder, self.start)
        airflow.run_tasks = self.run_tasks
        self._checkpoints = deque(maxlen=QUICK_UNDOS)
        for number, step in enumerate(self.steps):
            if number >= len(self.steps) - QUICK_UNDOS:
                self._checkpoints.append(before := Checkpoint())
                _play_undoably(airflow, step, before)
            else:
                step.play(airflow)
        return airflow

    def take(self, step: Step) -> None:
        """A step that fails or is interrupted leaves no trace."""
        with self._lock:
            airflow = self.installation
            before, self._installation = Checkpoint(), None
            try:
                _play_undoably(airflow, step, before)
            except BaseException:
                airflow.journal.roll_back(before)
                self._installation = airflow
                raise
            self.steps.append(step)
            self._checkpoints.append(before)
            self._installation = airflow

    def try_out(self, experiment: Callable[[Installation], Result]) -> Result:
        """Whatever the experiment changes is changed back."""
        with self._lock:
            airflow = self.installation
            before, self._installation = Checkpoint(), None
            before.save(airflow.folder)
            try:
                return airflow.journal.record(before, lambda: experiment(airflow))
            finally:
                airflow.journal.roll_back(before)
                self._installation = airflow

    def copy_at(self, when: datetime) -> "History":
        """A copy that stops at an earlier time, or goes on to a later one with no more steps."""

        def is_by_then(step: Step) -> bool:
            match step.call:
                case Call("run_until", (datetime() as to,)):
                    return to <= when
            return True

        twin = self.copy()
        twin.steps = list(takewhile(is_by_then, self.steps))
        if twin.installation.now < when:
            twin.take(waiting_until(when, lambda _: None))
        return twin

    def copy(self) -> "History":
        twin = copy.copy(self)
        twin.steps, twin._installation, twin._checkpoints = list(self.steps), None, deque()
        return twin

    def go_back_to(self, length: int) -> None:
        """Past the checkpoints, the steps that are left are played again."""
        with self._lock:
            airflow, count = self._installation, len(self.steps[length:])
            self._installation = None
            del self.steps[length:]
            if airflow and count <= len(self._checkpoints):
                for _ in range(count):
                    airflow.journal.roll_back(self._checkpoints.pop())
                self._installation = airflow


def _play_undoably(airflow: Installation, step: Step, before: Checkpoint) -> None:
    before.save(airflow.folder)
    airflow.journal.record(before, lambda: step.play(airflow))


def waiting_until(to: datetime, say: Callable[[str], None]) -> Step:
    """The step for `run_until`. Every so often, it tells how far a long simulation has come."""

    def advance(airflow: Installation) -> None:
        last = time.monotonic()

        def report(reached: datetime) -> None:
            nonlocal last
            if time.monotonic() - last > PATIENCE:
                last = time.monotonic()
                left = words.length(to - reached)
                say(ProgressReport(f"Simulating: at {words.stamp(reached)}, {left} to go."))

        limits.check_schedules(airflow, to)
        loop.advance(airflow, to, report)

    return Step(call("run_until", to), advance)
