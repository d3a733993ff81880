"""Playing a change: the old file up to the moment, and the new one after it."""

from datetime import datetime
from itertools import islice, takewhile
from typing import NamedTuple

from airtime.analysis.compare import empty
from airtime.analysis.compare.change import Change, Side
from airtime.analysis.history import Unknown, last_runs, new_runs
from airtime.common import words
from airtime.common.times import whole
from airtime.model.rows import DagRow, Run
from airtime.reporting.ledger import owed, upcoming
from airtime.simulation.changing import ChangeRehearsal
from airtime.timetables.base import Interval, RunInfo

AROUND = 3  # runs that are played on each side of the change, at the least
MAX_PLAYED = 20_000  # runs on one side


class Played(NamedTuple):
    interval: Interval
    run_after: datetime
    start: datetime
    is_empty: bool  # it has no task instances, so it covers nothing

    @property
    def date(self) -> datetime:
        return self.interval.start


class Backfill(NamedTuple):
    at: datetime
    start: datetime
    end: datetime
    reprocess: str


class Story(NamedTuple):
    """The runs on each side of the change, by logical date."""

    before: list[Played]
    after: list[Played]

    @property
    def empty_after(self) -> list[Played]:
        return [run for run in self.after if run.is_empty]


def play(change: Change, backfill: Backfill | None = None) -> Story:
    """History is played from as far back as the new file's work reaches."""
    for which, side in zip(("old", "new"), change.sides, strict=True):
        if side.dag.unsimulated:
            raise Unknown(f"The {which} file's runs are not all known: {side.dag.unsimulated}.")
        if side.dag.assets or not side.dag.timetable.periodic:
            raise Unknown(
                f"In the {which} file, the DAG's runs do not all come from a repeating schedule."
            )
    old = change.sides[0]
    period = old.period(change.at)
    story = _play_from(change.at - AROUND * period, change, backfill)
    first = next((run for run in story.after if not run.is_empty), None)
    if first and first.date < story.before[0].date:
        story = _play_from(first.date - period, change, backfill)
    return story


def series(side: Side, start: datetime, end: datetime) -> list[Interval]:
    """The intervals of one schedule, left alone, that start in that time."""
    within = takewhile(lambda run: run.interval.start <= end, side.runs_from(start))
    spans = [run.interval for run in islice(within, MAX_PLAYED + 1)]
    if len(spans) > MAX_PLAYED:
        raise Unknown(f"Around the change, one schedule has over {MAX_PLAYED:,} runs to compare.")
    return spans


def _play_from(since: datetime, change: Change, backfill: Backfill | None) -> Story:
    old, new = change.sides
    if (earliest := old.dag.restriction.earliest) and not old.loaded.start_date_moves:
        since = max(since, min(earliest, change.at))
    _check_size((change.at - since) // old.period(change.at))
    sim = ChangeRehearsal(change.subject.folder(old.version), since)
    row = _row(sim, old)
    sim.unpause(row, succeeded_up_to=_last_run_by(since, old))
    sim.run_until(change.at)
    before = list(row.runs.values())
    if not before:
        raise Unknown(f"The old file has made no run by then. {row.no_answer or ''}".strip())

    sim.pause(row)  # so that a flood can be counted before it is played
    sim.change(change.edited.file, new.version)
    row = _row(sim, new)
    _check_size(sum(line.count for line in sim.view(owed, row, sim.view(upcoming, row))))
    sim.unpause(row)
    if backfill:
        sim.run_until(backfill.at)
        sim.backfill(row, backfill.start, backfill.end, backfill.reprocess)
    goes_on = _play_on(sim, row, change)
    earlier = set(before)
    after = [run for run in row.runs.values() if run not in earlier]
    if row.no_answer or not after or not (goes_on or new.dag.restriction.latest):
        said = row.no_answer or "Look at the new file with airtime.explain to see why."
        raise Unknown(f"After the change the DAG stops making runs. {said}")
    return Story(_played(before), _played(after))


def _row(sim: ChangeRehearsal, side: Side) -> DagRow:
    row = sim.db.dags.get(side.dag.dag_id)
    if not (row and row.listed):
        raise Unknown(f"At {words.stamp(sim.now)} the file does not make {side.dag.dag_id}.")
    return row


def _last_run_by(when: datetime, side: Side) -> RunInfo | None:
    """As if the DAG had made every run since its start_date."""
    timetable, dates = side.dag.timetable, side.dag.restriction
    if not dates.earliest or side.loaded.start_date_moves:
        return None
    first = next(timetable.runs(None, dates, when), None)
    return last_runs(side.dag, first, when)[-1] if first and first.run_after <= when else None


def _play_on(sim: ChangeRehearsal, row: DagRow, change: Change) -> bool:
    """Until a few more runs have been made, beyond the empty ones. Returns whether they were."""
    old, new = change.sides
    lost = empty.last_work_lost(old.dag, new.dag, change.at)
    if lost:
        _check_size((lost - change.at) // new.period(change.at))

    def is_beyond(run: Played) -> bool:
        awaits_work = run.is_empty and empty.work_starts_after(new.dag, run.date)
        return not (awaits_work or (lost and run.date < lost))

    beyond = 0
    for count, run in enumerate(new_runs(sim, row), 1):
        _check_size(count)
        beyond += sum(map(is_beyond, _played([run])))
        if beyond == AROUND:
            return True
    return False


def _played(runs: list[Run]) -> list[Played]:
    """To the second, since a date that is taken from the clock is a hair past it."""
    return sorted(
        Played(
            Interval(*map(whole, run.interval)),
            whole(run.run_after),
            whole(run.first_start or run.created_at),
            _is_empty(run),
        )
        for run in runs
        if run.interval
    )


def _is_empty(run: Run) -> bool:
    if (answer := empty.is_empty(run)) is None:
        raise Unknown(
            f"The run dated {words.stamp(run.logical_date or run.run_after)} is made, but may be "
            "empty: airtime does not know all the tasks, or whether any of them has that date "
            "between its start_date and end_date."
        )
    return answer


def _check_size(runs: int) -> None:
    if runs > MAX_PLAYED:
        raise Unknown(
            f"The change affects about {words.roughly(runs)} runs, and a comparison simulates up "
            f"to {MAX_PLAYED:,}. Many of them may start at once: see catchup and start_date."
        )
