"""The scheduler's loop, and the model of time.

A live Airflow parses its files every half minute and loops every second. Here both take no
time: the rules are applied until nothing changes, and then the clock jumps to the earliest
instant that the rows imply. The last parse is one second before that instant, and at the instant
the scheduler acts first, so a run that is due is created before a parse can move it.

A live clock is never exactly on a tick, and Airflow's comparisons rely on that. So this clock is
a hair past its second, and the hair grows with each step that a person takes.
"""

from collections.abc import Callable, Iterable
from datetime import datetime

from airtime.scheduler import backfill_command, human, processor, runs, workers
from airtime.scheduler.rows import DagRow, Database
from airtime.times import SECOND, whole


def one_pass(db: Database) -> bool:
    """One turn of the loop. Returns whether it changed anything."""
    changed = bool(db.tries) and workers.end_tries(db)
    if not db.outage:
        for row in db.agenda.awake:
            if row.is_paused:
                changed |= runs.finish_paused_runs(db, row)
            elif row.listed:
                changed |= runs.create_due_run(db, row)
                changed |= runs.start_queued_runs(db, row)
                changed |= bool(row.running) and _examine_runs(db, row)
            if row.backfill and row.backfill.open:
                runs.close_backfill(row, row.backfill)
        changed |= workers.hand_out_slots(db)
        changed |= bool(db.awaiting) and human.time_out_requests(db)
        changed |= bool(db.restarting) and workers.restart_cleared(db)
    for command in tuple(db.commands):
        changed |= backfill_command.take_turn(db, command)
    return changed


def _examine_runs(db: Database, row: DagRow) -> bool:
    now, before, changed = db.now, db.run_changes, False
    due = [run for run in row.running if run.agenda.needs_a_look(now)]
    if len(due) > 1:
        due.sort(key=lambda run: (run.examined_at is not None, db.turn(run)[2:]))
    for run in due:
        if runs.is_the_schedulers(db, run):
            runs.examine(db, run)
            changed |= run.agenda.touched and not runs.is_early(db, run)
    return changed or db.run_changes != before


def loop(db: Database) -> None:
    while one_pass(db):
        pass


def settle(db: Database, at_rest: bool = False) -> None:
    """Parse and loop, in turn, until neither has anything to add."""
    settled = None
    while True:
        changed = not db.outage and processor.parse(db)
        if at_rest and not changed:
            return
        parsed = _summary(db)
        if parsed == settled:
            return
        loop(db)
        previous, settled, at_rest = settled, _summary(db), True
        if settled in (parsed, previous):
            return


def _summary(db: Database) -> list[object]:
    return [db.run_changes, *((row.next_run, row.held) for row in db.agenda.awake)]


def advance(db: Database, to: datetime, on_progress: Callable[[datetime], None]) -> None:
    hair = db.now - whole(db.now)
    db.agenda.wake_due(to + hair, paused_too=False)
    while (due := min(_deadlines(db, db.agenda.awake), default=None)) and due <= to + hair:
        if due.microsecond != hair.microseconds:
            due = whole(due) + hair + SECOND * (due.microsecond > hair.microseconds)
        if due - SECOND > db.now:
            db.now = due - SECOND
            if not db.outage and processor.parse(db):
                settle(db)
                continue
        db.now = due
        loop(db)
        settle(db, at_rest=True)
        on_progress(due)
    db.now = to + hair


def _deadlines(db: Database, rows: Iterable[DagRow]) -> list[datetime]:
    """Each instant still to come at which something falls due."""
    found: list[datetime | None] = [attempt.ends for attempt in db.tries.values()]
    found += [command.wake_at for command in db.commands]
    if not db.outage:
        found += [ti.request.deadline for ti in db.awaiting if ti.request]
        for row in rows:
            if row.listed and not row.is_paused:
                found.append(row.next_run.run_after if row.next_run and not row.held else None)
                found += [run.logical_date for run in row.queues[None]]
                found += [run.agenda.wake_at for run in row.running]
    return [when for when in found if when and when > db.now]


def next_event(db: Database) -> datetime | None:
    due = min(_deadlines(db, db.dags.values()), default=None)
    return due and whole(due) + SECOND * (due.microsecond > db.now.microsecond)
