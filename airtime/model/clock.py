"""The simulation's clock.

A live clock is never exactly on a tick, and Airflow's comparisons rely on that. So this one is
always a few microseconds past its second, and each step that a person takes adds a few more. A run
that is due at 06:00:00 starts at, say, 06:00:00.000006.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from airtime.common.times import SECOND
from airtime.model.journal import Row

MICROSECOND = timedelta(microseconds=1)
# In seconds. It outlasts any simulation, and two in a row still end on the calendar.
LONGEST_WAIT = 2000 * 365 * 86400


@dataclass(slots=True, eq=False)
class Clock(Row):
    now: datetime
    began: datetime
    bound_for: datetime | None = None  # where run_until will stop, while it runs

    def nudge(self, microseconds: int = 1) -> None:
        self.now += microseconds * MICROSECOND

    def on_reaching(self, when: datetime) -> datetime:
        """What the clock shows when that time has just come."""
        offset = self.now.microsecond
        if when.microsecond == offset:
            return when
        return when.replace(microsecond=offset) + SECOND * (when.microsecond > offset)
