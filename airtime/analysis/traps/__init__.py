"""The mistakes that the lessons are about, as found in one DAG file.

A trap is reported only where it changes this DAG's dates or fails its tasks, so that a correct
DAG gets none.
"""

from collections.abc import Callable, Iterator

from airtime.analysis.traps import dates, failures
from airtime.analysis.traps.case import Case, Trap
from airtime.analysis.traps.coverage import checked, unchecked

__all__ = ["Case", "Trap", "checked", "traps", "unchecked"]

CHECKS: tuple[Callable[[Case], Iterator[Trap]], ...] = (
    dates.no_room,
    dates.moving_start_date,
    failures.broken_templates,
    failures.missing_names,
    failures.command_taken_for_a_file,
    failures.undated_runs,
    dates.ignored_default_args,
    dates.unasked_catchup,
    dates.either_day,
    dates.uneven_intervals,
    dates.ds_in_utc,
    dates.drifting_timedelta,
    dates.skipped_hour,
    dates.runs_without_tasks,
    dates.empty_interval,
    dates.reads_the_clock,
)


def traps(case: Case) -> list[Trap]:
    """Errors first. A line that makes many tasks is reported once."""
    found: dict[tuple[str, str], Trap] = {}
    for check in CHECKS:
        for trap in check(case):
            found.setdefault((trap.place, trap.title), trap)
    return sorted(found.values(), key=lambda trap: trap.severity != "error")
