"""The scheduler's log: everything that happens, with its reason."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from airtime.model.clock import Clock
from airtime.model.journal import Row
from airtime.model.reasons import Reason, Why
from airtime.model.rows import TaskInstance


class Entry(NamedTuple):
    time: datetime
    dag_id: str | None
    reason: Reason


@dataclass(slots=True, eq=False)
class Log(Row):
    clock: Clock
    entries: list[Entry] = field(default_factory=list)

    def record(self, dag_id: str | None, why: Why, *facts: Any) -> Reason:
        reason = Reason(why, facts)
        self.entries.append(Entry(self.clock.now, dag_id, reason))
        return reason

    def record_for(self, ti: TaskInstance, why: Why, *facts: Any) -> None:
        """The task instance keeps it too, as the reason for its state."""
        ti.reason = self.record(ti.run.owner.dag_id, why, ti.run.run_id, ti.name, *facts)
