"""Why did a run start then, or not? ledger.py finds the reason, and this puts it in sentences."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common import words
from airtime.common.times import SECOND, whole
from airtime.common.words import stamp
from airtime.model.assets import Several
from airtime.model.definitions import Dag
from airtime.model.reasons import Why
from airtime.model.rows import DagRow, Run, RunType
from airtime.model.states import FINISHED, State
from airtime.reporting import stuck
from airtime.reporting.asset_waits import last_update
from airtime.reporting.causes import origin
from airtime.reporting.chains import chain_from, told
from airtime.reporting.doubts import first_doubt
from airtime.reporting.experiments import LookBack, Part
from airtime.reporting.ledger import (
    Fate,
    Line,
    active_at,
    full_at,
    held_at,
    ledger,
    still_holds,
    worded,
)
from airtime.reporting.links import first_few
from airtime.scheduler.installation import Installation
from airtime.timetables.base import NoAnswer, Restriction
from airtime.timetables.simple import Never

AT_ONCE = 3  # runs to describe one by one


def started_at(row: DagRow, when: datetime) -> list[Run]:
    """In that second, or in that minute if it has no seconds."""
    span = SECOND * (1 if when.second else 60)
    return [
        run
        for run in row.runs.values()
        if any(start and when <= start < when + span for start in (run.first_start, run.start_date))
    ]


def schedule_of(dag: Dag) -> str:
    """To follow "It runs"."""
    if not dag.assets:
        return dag.timetable.describe()
    are = "are" if isinstance(dag.assets, Several) and dag.assets.needs_all else "is"
    on_assets = f"when {dag.assets} {are} updated"
    if isinstance(dag.timetable, Never):
        return on_assets
    return f"{on_assets}, and also {dag.timetable.describe()}"


def at(
    airflow: Installation, row: DagRow, when: datetime, doubt: str | None = None
) -> Iterator[Part]:
    """`doubt` says why the DAG may have runs that this installation does not know of."""
    lines, started = ledger(airflow, row), started_at(row, when)
    if airflow.db.start_date_moves(row):  # the next run may move away before it is due
        lines = [line for line in lines if line.fate is not Fate.NEXT]
    if started:
        yield f"{words.count(len(started), 'run')} of {row.dag_id} started at {stamp(when)}."
        for line in [line for line in lines if line.run in started][:AT_ONCE]:
            yield from _describe(airflow, row, line, when)
        if len(started) > AT_ONCE:
            yield f"The other {len(started) - AT_ONCE} are in sim.dag_runs."
        for line in lines:
            if _is_of_the_schedule(line) and whole(line.date) == when < whole(line.run_after):
                yield f"The run dated {stamp(when)} is not due until {stamp(line.run_after)}."
        return
    if (cause := doubt or row.dag.unsimulated) and (held := held_at(airflow, row, when)):
        yield f"No run of {row.dag_id} started at {stamp(when)}: {worded(row, held)}."
        return
    if cause:
        yield f"Whether a run of {row.dag_id} started at {stamp(when)} is unknown: {cause}."
        if not row.dag.timetable.periodic:
            return
        yield "The rest of this answer is only about its schedule."
    else:
        yield f"No run of {row.dag_id} started at {stamp(when)}."
    due = [line for line in lines if whole(line.run_after) == when and line.count == 1]
    due = due or [one for line in lines if (one := _one_of_many(airflow, row, line, when))]
    if due:
        yield from _describe(airflow, row, due[0], when)
        yield from _obstacles(airflow, row) if due[0].run is None else ()
    else:
        yield from _nothing_due(airflow, row, lines, when)
    if row.dag.assets and not cause and not due:
        assets = dict.fromkeys(row.dag.assets.assets())
        yield from (last_update(airflow, row, asset, when) for asset in assets)


def _is_of_the_schedule(line: Line) -> bool:
    return line.count == 1 and (not line.run or line.run.run_type.is_of_the_schedule)


def _one_of_many(airflow: Installation, row: DagRow, line: Line, when: datetime) -> Line | None:
    """The run due then, out of a line that stands for very many."""
    if line.count == 1 or not line.date <= when <= line.run_after:
        return None
    try:
        info = row.dag.timetable.next_run(None, Restriction(None, None, False), when + SECOND / 2)
    except NoAnswer:
        return None
    return Line(line.fate, *info, line.why) if info and whole(info.run_after) == when else None


def _describe(airflow: Installation, row: DagRow, line: Line, when: datetime) -> Iterator[Part]:
    run, why = line.run, line.why and worded(row, line.why)
    if run is None:
        yield f"A run was due then: {_covering(line)}."
        if line.fate is Fate.OWED and line.why:
            yield f"It has not been created yet, because {still_holds(row, line.why)}."
        elif line.fate is Fate.MISSED:
            held = held_at(airflow, row, when) or (
                Why.MAX_ACTIVE_RUNS if full_at(row, when) else None
            )
            if held and line.why is not Why.DELETED:
                yield f"It could not start then, because {worded(row, held)}."
            yield f"It has no run now: {why}."
        yield from _behind_max_active_runs(airflow, row, line)
        return
    if run.run_type is RunType.SCHEDULED:
        cause = "when its data interval ended" if line.date < line.run_after else "at its own tick"
        yield f"{run} was due at {stamp(line.run_after)}, {cause}: {_covering(line)}."
    else:
        yield f"{run} was {origin(run)}: {_covering(line)}."
    if run.first_start and why:
        then = "" if line.why is Why.MAX_ACTIVE_RUNS else "until then "
        yield f"It did not start until {stamp(run.first_start)}, because {then}{why}."
    elif run.first_start and whole(run.first_start) != when:
        yield f"It first started at {stamp(run.first_start)}."
    if run.start_date and run.first_start and run.start_date - run.first_start >= SECOND:
        yield f"It was cleared or set to queued, and started again at {stamp(run.start_date)}."
    if run.state is State.SUCCESS and (unknown := stuck.unknown_state(airflow, run)):
        yield unknown[0]
    elif run.state is not State.SUCCESS or not any(ti.try_number for ti in run.tasks.values()):
        already_said = f"It was {origin(run)}."
        yield from (line for line in stuck.run_status(airflow, run) if line != already_said)
    yield from _behind_max_active_runs(airflow, row, line)


def _behind_max_active_runs(airflow: Installation, row: DagRow, line: Line) -> Iterator[Part]:
    """If that limit delayed a run or made it be skipped: what kept the active runs from ending?"""
    due, began = line.run_after, line.run and line.run.first_start
    is_late = line.why is Why.MAX_ACTIVE_RUNS
    if is_late and line.fate is Fate.OWED:
        when = airflow.now
    elif is_late and began:
        ahead = [run for run in active_at(row, due) if run is not line.run]
        when = due if len(ahead) >= row.dag.max_active_runs else whole(began) - SECOND
    elif line.fate is Fate.MISSED and line.why is not Why.DELETED and full_at(row, due):
        when = due
    else:
        return
    active = row.live_runs() if when == airflow.now else active_at(row, when)
    if not (active := [run for run in active if run is not line.run]):
        return
    live = [run for run in active if run.state not in FINISHED]
    names = words.listing(first_few(map(str, active), AT_ONCE))
    subject = "The active runs" if len(active) > 1 else "The active run"
    if when == airflow.now:
        yield f"{subject} {'are' if len(active) > 1 else 'is'} {names}."
    else:
        yield f"{subject} at {stamp(when)} {'were' if len(active) > 1 else 'was'} {names}."
    yield from active_runs(airflow, live) if live else [LookBack(row.dag_id, when)]


def active_runs(airflow: Installation, runs: list[Run]) -> Iterator[Part]:
    """The oldest few, each followed to its root cause. Running runs come before queued ones."""
    running = [run for run in runs if run.state is State.RUNNING]
    for run in sorted(running or runs, key=lambda run: run.number)[:AT_ONCE]:
        yield from stuck.run_status(airflow, run)


def _covering(line: Line) -> str:
    if line.interval is None:
        return "it has no logical date and no data interval"
    start, end = line.interval
    dated = f"its logical date is {stamp(line.date)}"
    if start == end:
        return dated
    return f"{dated}, and it covers {words.moment(start)} to {words.moment(end)}"


def _nothing_due(
    airflow: Installation, row: DagRow, lines: list[Line], when: datetime
) -> Iterator[Part]:
    dag = row.dag
    earliest, latest, _ = dag.restriction
    named = next((line for line in lines if whole(line.date) == when and line.count == 1), None)
    if named and named.run and not named.run.run_type.is_of_the_schedule:
        kind = named.run.run_type
        yield f"The {kind} run {named.run} has that logical date, so no scheduled run can have it."
    elif named:
        yield (
            "That is a logical date. With data intervals, a run does not start at that date. "
            f"It is due at {stamp(named.run_after)}, when its data interval ends."
        )
        if named.why:
            verb = "was late" if named.run else "does not exist"
            yield f"That run {verb}: {worded(row, named.why)}."
            yield from _behind_max_active_runs(airflow, row, named)
        return
    if dag.assets:
        yield f"It runs {schedule_of(dag)}."
    elif earliest and when < earliest and not airflow.db.start_date_moves(row):
        yield f"That is before its start_date, {stamp(earliest)}."
    elif latest and when > latest:
        yield f"That is after its end_date, {stamp(latest)}."
    else:
        verb = "is set to run" if airflow.db.start_date_moves(row) else "runs"
        yield f"Nothing was due then: it {verb} {dag.timetable.describe()}."
    ticks = sorted((line.run_after, line.date) for line in lines if _is_of_the_schedule(line))
    before = [(due, date) for due, date in ticks if due < when][-1:]
    after = [(due, date) for due, date in ticks if due > when][:1]
    for due, date in before + after:
        which = "before" if due < when else "after"
        dated = f", dated {stamp(date)}," if date != due else ""
        yield (
            f"The run {which} that time{dated} {'is' if due > airflow.now else 'was'} due at "
            f"{stamp(due)}."
        )
    if (held := held_at(airflow, row, when)) and when >= airflow.clock.began:
        yield f"Also, {worded(row, held)} at that time."
    yield from _obstacles(airflow, row)


def _obstacles(airflow: Installation, row: DagRow) -> Iterator[str]:
    if airflow.db.start_date_moves(row):
        yield (
            "Its start_date is taken from the clock, so it moves each time that Airflow reads "
            "the file, and the next run can move with it. Give it a fixed start_date."
        )
    if row.dag.max_active_runs < 1:
        yield f"Its max_active_runs is {row.dag.max_active_runs}, so no run can ever start."
    if row.no_answer:
        yield f"Its timetable gives no next run. {row.no_answer}"


def now(airflow: Installation, row: DagRow) -> Iterator[Part]:
    """What the DAG is doing, and what it waits for."""
    made = words.count(len(row.runs), "run")
    if row.dag.unsimulated:
        yield f"When {row.dag_id} runs is unknown: {row.dag.unsimulated}."
        made += " in the simulation"
    schedule = schedule_of(row.dag)
    yield f"{row.dag_id} is set to run {schedule}, and has {made} at {stamp(airflow.now)}."
    if not row.listed:
        yield "No file defines it any more, so the scheduler ignores it."
    elif held := held_at(airflow, row, airflow.now):
        yield f"Nothing new starts, because {still_holds(row, held)}."
    yield from _obstacles(airflow, row)
    lines = ledger(airflow, row)
    if owed := [line for line in lines if line.fate is Fate.OWED]:
        count = words.count(sum(line.count for line in owed), "run")
        reason = (
            "" if held_at(airflow, row, airflow.now) else f": {worded(row, Why.MAX_ACTIVE_RUNS)}"
        )
        yield f"Due, but not created yet: {count}{reason}."
    elif coming := next((line for line in lines if line.fate is Fate.NEXT), None):
        if airflow.db.start_date_moves(row):
            yield (
                f"For the moment, Airflow plans a run for {stamp(coming.run_after)}. It starts "
                f"only if start_date has not moved past {stamp(coming.date)} by then."
            )
        else:
            yield f"The next run is due at {stamp(coming.run_after)}: {_covering(coming)}."
    elif row.listed and not row.dag.unsimulated and not row.dag.assets:
        yield "Its schedule has no more runs."
    already_told: set[object] = set()
    if row.listed and row.dag.assets:
        already_told.update(waits := chain_from(airflow, row))
        if doubt := first_doubt(airflow, row, waits):
            yield f"Which updates it really has is unknown: {doubt.removesuffix('.')}."
        yield from told(waits)
    idle = [
        run for run in row.runs.values() if run.state is State.SUCCESS and stuck.ran_nothing(run)
    ]
    for run in [*sorted(row.live_runs(), key=lambda run: run.number)[:AT_ONCE], *idle[-1:]]:
        yield from stuck.run_status(airflow, run) if run not in already_told else ()
