"""The words of the interval diagram: a note beside each row, and a sentence above them all."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, tzinfo

from airtime.common import words
from airtime.model.reasons import Why
from airtime.model.rows import DagRow, RunType
from airtime.model.states import State
from airtime.pictures import states
from airtime.reporting import stuck
from airtime.reporting.ledger import Fate, Line
from airtime.scheduler.installation import Installation
from airtime.timetables.interval import DataIntervals
from airtime.timetables.simple import Never
from airtime.timetables.trigger import ManyTriggers, Triggers

LATE = {
    Why.PAUSED: "on unpause",
    Why.OUTAGE: "after the outage",
    Why.UNLISTED: "on deploy",
    Why.EDITED: "on the edit",
    Why.REMADE: "created again",
    Why.MAX_ACTIVE_RUNS: "waited for its turn",
}
HELD = {Why.PAUSED: "the DAG is paused", Why.OUTAGE: "the scheduler is down"}
MISSED = {
    Why.CATCHUP_OFF: "catchup is off",
    Why.EVENT_PASSED: "catchup is off",
    Why.CLOCK_CHANGE: "lost to the clock change",
    Why.BEHIND_LATEST: "a later run exists",
    Why.DELETED: "deleted",
}


def likeness(line: Line) -> tuple[object, ...]:
    """Lines with the same likeness can be folded into one row."""
    run = line.run
    return (
        line.fate,
        line.why,
        run and (run.state, run.run_type, not run.triggered_by, not run.tasks),
    )


def total(lines: Sequence[Line], noun: str) -> str:
    count = sum(line.count for line in lines)
    if count > len(lines):
        return f"about {words.roughly(count)} {noun}s"
    return words.count(count, noun)


def note(
    lines: Sequence[Line], now: datetime, zone: tzinfo, moment: Callable[[datetime], str]
) -> str:
    line, single = lines[0], len(lines) == 1 and lines[0].count == 1
    if any(likeness(other) != likeness(line) for other in lines):
        ran = sum(other.fate is Fate.RAN for other in lines)
        return f"{ran:,} of these ran" if ran < len(lines) else "not all alike: zoom in to see them"
    if line.fate is Fate.MISSED and line.why:
        return f"no run: {MISSED[line.why]}"
    if line.fate is Fate.OWED and line.why:
        return f"due, but {HELD.get(line.why, 'max_active_runs is full')}"
    if not (run := line.run):
        local = f" ({_local(line.run_after, zone)})" if zone is not UTC else ""
        return f"next, in {words.length(line.run_after - now)}{local}"
    sign, began = states.LOOKS[run.state][1], run.first_start
    remarks = [LATE[line.why]] if line.why and run.state is State.SUCCESS else []
    if run.run_type is not RunType.SCHEDULED:
        remarks = [run.run_type.value]
    if run.triggered_by:
        remarks = [f"by {run.triggered_by.run.owner.dag_id}" if single else "triggered by a task"]
    if run.state is State.SUCCESS and stuck.ran_nothing(run):
        remarks = ["ran no task"]
    elif run.state is not State.SUCCESS:
        remarks.append(str(run.state))
    if not began:
        return f"{sign} {', '.join(remarks)}"
    if not single:
        return f"{sign} {', '.join(remarks) or 'each started on time'}"
    when = moment(began) + (f" ({_local(began, zone)})" if zone is not UTC else "")
    return f"{sign} {', '.join([when, *remarks])}"


def _local(when: datetime, zone: tzinfo) -> str:
    return f"{when.astimezone(zone):%a %H:%M %Z}"


def summary(airflow: Installation, row: DagRow, lines: Sequence[Line]) -> str:
    """One sentence: the rule, and then the counts."""
    timetable = row.dag.timetable
    if isinstance(timetable, DataIntervals):
        rule = "Runs start when their intervals end"
    elif isinstance(timetable, Triggers | ManyTriggers):
        instant = all(line.interval[0] == line.interval[1] for line in lines[-1:] if line.interval)
        rule = f"Runs start as scheduled{', and cover no interval' * instant}"
    else:
        rule = f"It runs {timetable.describe()}"
    if row.dag.assets:
        on_update = f"on an update of {row.dag.assets}"
        rule = (
            f"It runs {on_update}" if isinstance(timetable, Never) else f"{rule}, and {on_update}"
        )
    return f"{rule}: {counts(airflow, row, lines)}"


def counts(airflow: Installation, row: DagRow, lines: Sequence[Line]) -> str:
    fates = Counter(line.fate for line in lines)
    parts = [f"{words.count(fates[Fate.RAN], 'run')} so far"]
    for fate, what in ((Fate.MISSED, "left out"), (Fate.OWED, "waiting")):
        if fates[fate]:
            alike = [line for line in lines if line.fate is fate]
            parts.append(f"{total(alike, 'run').rpartition(' ')[0]} {what}")
    if row.dag.unsimulated:
        parts.append("and an unknown number that are not simulated")
    elif airflow.db.start_date_moves(row):
        parts.append("and start_date keeps moving")
    elif row.no_answer or not row.listed:
        parts.append("and no next run")
    return f"{', '.join(parts)}."
