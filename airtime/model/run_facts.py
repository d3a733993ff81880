"""What a template can know of a run, which need not be in the database."""

import datetime as dt
from typing import NamedTuple, Self

from airtime.model.rows import Run, RunType
from airtime.timetables.base import Interval


class RunFacts(NamedTuple):
    run_id: str
    run_type: RunType
    logical_date: dt.datetime | None
    interval: Interval | None
    run_after: dt.datetime
    start_date: dt.datetime | None
    end_date: dt.datetime | None = None

    @classmethod
    def of(cls, run: Run) -> Self:
        dates = (run.logical_date, run.interval, run.run_after, run.start_date, run.end_date)
        return cls(run.run_id, run.run_type, *dates)

    def dates(self) -> dict[str, dt.datetime | None]:
        start, end = self.interval or (None, None)
        return {
            "logical_date": self.logical_date,
            "execution_date": self.logical_date,
            "run_after": self.run_after,
            "data_interval_start": start,
            "data_interval_end": end,
            "start_date": self.start_date,
            "end_date": self.end_date,
        }
