"""The simulation's clock.

A live clock is never exactly on a tick, and Airflow's comparisons rely on that. So this one is
always a hair past its second: a few microseconds, which grow with each step that a person takes.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from airtime.common.times import SECOND
from airtime.model.journal import Row

HAIR = timedelta(microseconds=1)
# In seconds. It outlasts any simulation, and two in a row still end on the calendar.
LONGEST_WAIT = 2000 * 365 * 86400


@dataclass(slots=True, eq=False)
class Clock(Row):
    now: datetime
    began: datetime
    bound_for: datetime | None = None  # while time is being let pass

    def nudge(self, hairs: int = 1) -> None:
        self.now += hairs * HAIR

    def on_reaching(self, when: datetime) -> datetime:
        """What the clock shows when that time has just come."""
        hair = self.now.microsecond
        if when.microsecond == hair:
            return when
        return when.replace(microsecond=hair) + SECOND * (when.microsecond > hair)
