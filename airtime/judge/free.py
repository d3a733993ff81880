"""What may differ between two files that do the same job."""

from dataclasses import dataclass
from datetime import timedelta

from airtime.common.times import When


@dataclass(frozen=True, kw_only=True)
class Free:
    """By default, only tasks that do no work are free, with the few minutes that they take."""

    # Names
    dag_ids: bool = False
    task_ids: bool = False

    # What is run
    text: str | None = None  # a regular expression for the parts of a command that do not matter
    logical_date: bool = False  # a command may name its run's logical date, whichever that is
    python: bool = False  # Python code may replace a command that is the same in every run
    new_tasks: bool = False  # if they run programs that the wanted file never runs

    # When it is run
    late: timedelta | None = timedelta(minutes=5)  # how much later it may start; None for any time
    hour: bool = False  # a run may be due at any hour of its day; with late=None, so may its work
    when: bool = False  # any run may do the work, if it is done within two days
    at_once: int | None = None  # but no more than this many pieces of work at a time
    before: When | None = None  # runs that are due before this may do anything
    flood: bool = False  # and unpausing may start many of them

    # After trouble
    catchup: bool = False  # whether the runs that an outage misses are made up
    retries: bool = False
    failures: bool = False  # whether and when a run fails, on a day on which the wanted one does
    manual_runs: bool = False

    @property
    def keeps_the_time(self) -> bool:
        return not (self.when or (self.hour and self.late is None))
