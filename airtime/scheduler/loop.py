"""The scheduler's loop, and how time passes.

A live Airflow reads its DAG files every half minute, and makes a pass over its rows every second.
Here neither takes any time. The rules are applied until nothing changes, and then the clock jumps
to the next instant at which something is due.
"""

from collections.abc import Callable, Iterable
from datetime import datetime

from airtime.common.times import NEVER, SECOND, whole
from airtime.model.rows import DagRow
from airtime.scheduler import assets, executor, limits, processor, runs, slots, watches
from airtime.scheduler.airflow2 import backfill_command
from airtime.scheduler.installation import Installation


def one_pass(airflow: Installation) -> bool:
    """Apply each rule once. Returns whether that changed anything."""
    processes = airflow.executor
    changed = bool(processes.tries) and executor.end_tries(airflow)
    if not airflow.outage:
        for row in airflow.agenda.dags:
            if row.is_paused:
                changed |= runs.finish_paused_runs(airflow, row)
            elif row.listed:
                for_assets = bool(row.asset_queue) and assets.create_due_run(airflow, row)
                changed |= for_assets or runs.create_due_run(airflow, row)
                changed |= runs.start_queued_runs(airflow, row)
                changed |= runs.examine_running_runs(airflow, row)
            if row.backfill:
                runs.close_finished_backfill(row)
        changed |= slots.hand_out(airflow)
        if processes.waits:
            changed |= executor.end_waits(airflow)
        if processes.restarting:
            changed |= executor.restart_cleared(airflow)
    if processes.commands:
        changed |= backfill_command.take_turns(airflow)
    return changed


def schedule(airflow: Installation) -> None:
    """Make passes until nothing changes. Then the sensors poke, and so on."""
    while one_pass(airflow) or (airflow.executor.has_watches and watches.poke_those_due(airflow)):
        pass


def settle(airflow: Installation) -> None:
    """Schedule, then read the files, and so on until a round leaves things as it found them."""
    schedule(airflow)
    before = _plans(airflow)
    while processor.parse(airflow):
        schedule(airflow)
        if _plans(airflow) == before:
            return
        before = _plans(airflow)


def _plans(airflow: Installation) -> list[object]:
    """How far the runs have come, and which run each DAG is to get next."""
    next_runs = [(row.next_run, row.waits_for_room) for row in airflow.agenda.dags]
    return [airflow.db.run_changes, next_runs]


def take_step(
    airflow: Installation, act: Callable[[Installation], object], switched: str | None = None
) -> None:
    """A person does something. Airflow reads its files, and then catches up with it.

    `switched` is a dag_id, if the step only pauses or unpauses that DAG. With no active run it
    holds no slot, so the other DAGs, which had nothing left to do, need not be examined again.
    """
    airflow.clock.nudge(microseconds=2)  # later than the last step and everything that it caused
    act(airflow)
    airflow.clock.nudge()
    row = airflow.db.dags[switched] if switched else None
    if row and not row.live_runs():
        airflow.agenda.focus_on(row)
    else:
        airflow.agenda.examine_everything(airflow.now)
    processor.parse(airflow)
    limits.check_schedules(airflow, airflow.now)
    settle(airflow)
    if not airflow.outage:
        airflow.agenda.let_idle_dags_rest(airflow.now)
    airflow.agenda.end_focus()


def advance(airflow: Installation, to: datetime, on_progress: Callable[[datetime], None]) -> None:
    """Let time pass.

    Say that a run is due at 06:00:00. The files are last read at 05:59:59, which may delay
    that run. At 06:00:00 the scheduler acts first, so the run is made before the files are read.
    """
    clock = airflow.clock
    clock.bound_for = to
    airflow.agenda.wake_due(clock.on_reaching(to), paused_too=False)
    too_late = whole(clock.on_reaching(to)) + SECOND
    while (due := next_instant(airflow, airflow.agenda.dags)) and due < too_late:
        if clock.now < due - SECOND:
            _jump(airflow, due - SECOND)
            if processor.parse(airflow):
                settle(airflow)
                continue
            if airflow.executor.has_watches:
                schedule(airflow)
                due = clock.on_reaching(due)
        _jump(airflow, due)
        settle(airflow)
        on_progress(due)
    _jump(airflow, clock.on_reaching(to))
    clock.bound_for = None


def _jump(airflow: Installation, to: datetime) -> None:
    airflow.clock.now = to
    if airflow.executor.has_watches:
        watches.catch_up(airflow)


def next_instant(airflow: Installation, dags: Iterable[DagRow]) -> datetime | None:
    """The next time at which a try ends, a wait runs out, or a run needs the scheduler."""
    times = executor.deadlines(airflow) + backfill_command.deadlines(airflow)
    if not airflow.outage:
        times += airflow.agenda.deadlines(dags)
    if airflow.executor.has_watches:
        times += watches.deadlines(airflow)
    now = airflow.now
    earliest = min((when for when in times if when and now < when < NEVER), default=None)
    return earliest and airflow.clock.on_reaching(earliest)
