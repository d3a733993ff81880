"""Where the explorer's controls stand, as data that can travel in a link.

A stop of a slider is a piece of code. So a value only ever picks one of the control's own stops.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

import ipywidgets as w

from airtime.common.errors import AirtimeError
from airtime.timetables.ticks import Cron
from airtime.widgets.explorer.model import NEW_YEAR, POSITIONS

NOT_CRONS = {"@once": '"@once"', "@continuous": '"@continuous"', "None": "None"}  # and their code
LONGEST_CRON = 200
YEARS = range(1900, 3000)


@dataclass(frozen=True)
class State:
    values: Mapping[str, object]  # by control
    origin: datetime  # of the axis
    start: datetime | None  # or else as in the file

    def as_json(self) -> dict[str, Any]:
        start = self.start and self.start.isoformat()
        return {"values": dict(self.values), "origin": self.origin.isoformat(), "start": start}

    @classmethod
    def from_json(cls, data: object) -> Self:
        match data:
            case {"values": dict(values), "origin": str(origin), "start": str() | None as start}:
                return cls(values, _time(origin), None if start is None else _time(start))
        raise AirtimeError("It does not say where the sliders stand.")

    def check(self, controls: Mapping[str, Any]) -> None:
        if self.values.keys() != controls.keys():
            raise AirtimeError("It is for other sliders than these.")
        for name, control in controls.items():
            if not _can_take(control, self.values[name]):
                raise AirtimeError(f"Its value for {name} is not one that the explorer has.")
        check_cron(tidy_cron(str(self.values["cron"])))


def tidy_cron(typed: str) -> str:
    return " ".join(typed.strip(" '\"").split())


def check_cron(cron: str) -> None:
    if cron and cron not in NOT_CRONS:
        Cron.parse(cron, UTC).after(NEW_YEAR)


def _can_take(control: Any, value: object) -> bool:
    if isinstance(control, w.Text):
        return isinstance(value, str) and len(value) <= LONGEST_CRON
    if isinstance(control, w.IntSlider):
        return type(value) is int and 0 <= value <= POSITIONS
    return value in [stop[1] if isinstance(stop, tuple) else stop for stop in control.options]


def _time(text: str) -> datetime:
    try:
        when = datetime.fromisoformat(text)
    except ValueError:
        when = None
    if not (when and when.tzinfo and when.year in YEARS):
        raise AirtimeError("It has a time that the explorer cannot show.")
    return when.astimezone(UTC)
