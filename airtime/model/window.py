"""The stretch of time during which a reading of a file stays true."""

from datetime import UTC, datetime
from typing import NamedTuple


class Window(NamedTuple):
    """From `start`, up to but not including `end`."""

    start: datetime
    end: datetime

    def covers(self, when: datetime) -> bool:
        return self.start <= when < self.end

    def within(self, other: "Window") -> "Window":
        return Window(max(self.start, other.start), min(self.end, other.end))


ALWAYS = Window(datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC))
