"""The awkward story: the troubles that every DAG meets in time.

It is planned from the wanted file's schedule, and then both files go through the same events. An
event finds its tasks and runs by the work that they do, since their ids may be free.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from itertools import islice, pairwise, takewhile

from airtime.common import words
from airtime.common.errors import Refused
from airtime.common.times import DAY, SECOND
from airtime.judge.play import Event, update_asset
from airtime.judge.standard import Standard
from airtime.judge.work import Work, work_in
from airtime.model.rows import DagRow, Run
from airtime.model.states import State
from airtime.simulation.door import Simulation

LONG = 430 * DAY  # every month's end, both clock changes, a new year, and a second February
LONG_TRIES = 800  # a busy DAG is played for less long, and its timetable is asked about the rest
FAILED_JOBS = 8
TICKS = 2 * FAILED_JOBS + 9
EVERY_TRY = 1_000_000


def troubles(sim: Simulation, standard: Standard) -> Iterator[Event]:
    """Each trouble gets a run or two of the slowest DAG to itself."""
    free, due = standard.free, _ticks(sim)
    gap = min(later - earlier for earlier, later in pairwise(due))
    ticks = (tick - SECOND for tick in due)  # the last second before each run is due
    done = [work for work in standard.judged(work_in(sim)) if work.task_id]

    def after(tick: datetime, share: float) -> datetime:
        return tick + SECOND + (gap * share) // SECOND * SECOND

    yield Event(sim.now, _switch_on, "")
    tick = next(ticks)
    yield Event(tick, Simulation.stop_scheduler, "When the scheduler is down and a run starts late")
    yield Event(after(tick, 0.8), Simulation.start_scheduler)

    if not free.catchup:
        first, _, last, _ = islice(ticks, 4)
        scene = f"When the scheduler is down for {words.length(after(last, 0.3) - first - SECOND)}"
        yield Event(first, Simulation.stop_scheduler, scene)
        yield Event(after(last, 0.3), Simulation.start_scheduler)

    yield Event(tick := next(ticks), scene="")
    if not free.manual_runs:
        yield Event(after(tick, 0.51), _trigger, "When somebody triggers a run by hand")
    for number, uri in enumerate(outside := _outside_assets(sim)):
        at = after(tick, 0.7 + 0.2 * number / len(outside))
        yield Event(at, partial(update_asset, uri=uri), f"When {uri} is updated")

    for job in list(dict.fromkeys(work.deed.job for work in done))[:FAILED_JOBS]:
        start, end = islice(ticks, 2)
        yield Event(start, partial(_fail, standard, job, EVERY_TRY), f"When {job} fails")
        yield Event(end, partial(_fail, standard, job, 0))
        clear = partial(_clear_between, standard, start, end)
        yield Event(after(end, 0.6), clear, f"When {job} has failed, and its run is cleared later")

    yield Event(tick := next(ticks), scene="")
    newest = {work.dag_id: work for work in done if work.outcome is State.SUCCESS}
    at = max(after(tick, 0.4), sim.now + 2 * DAY)
    clear = partial(_clear_runs_of, standard, list(newest.values()))
    yield Event(at, clear, "When an old run is cleared days later")
    yield Event(at + gap, scene="")


def ordinary_days(sim: Simulation) -> Event:
    pace = (sim.now - sim.began) / max(1, sum(1 for _ in sim.db.all_tasks()))
    return Event(sim.now + min(LONG, pace * LONG_TRIES) // SECOND * SECOND)


def longest_pause(sim: Simulation, until: datetime) -> tuple[timedelta, datetime]:
    """The longest time without a run that a timetable plans before then, and when it begins."""
    pauses = [(timedelta(), sim.now)]
    for row in _listed(sim):
        due = list(takewhile(lambda tick: tick < until, _planned(sim, row)))
        pauses += [(later - earlier, earlier) for earlier, later in pairwise(due)]
    return max(pauses, key=lambda pause: pause[0])


def _listed(sim: Simulation) -> list[DagRow]:
    return [row for row in sim.db.dags.values() if row.listed]


def _planned(sim: Simulation, row: DagRow) -> Iterator[datetime]:
    now = sim.now
    runs = row.dag.timetable.runs(row.last_automated(), row.dag.restriction, now)
    return (run.run_after for run in runs if run.run_after > now + SECOND)


def _ticks(sim: Simulation) -> list[datetime]:
    """When the next runs of the slowest DAG are due; of equals, the one that comes first.
    Without a schedule, they are a day apart."""
    plans = (list(islice(_planned(sim, row), TICKS)) for row in _listed(sim))
    return max(
        (plan for plan in plans if len(plan) == TICKS),
        key=lambda plan: (plan[-1] - plan[0], sim.now - plan[0]),
        default=[sim.now + DAY * number for number in range(1, TICKS + 1)],
    )


def _outside_assets(sim: Simulation) -> list[str]:
    """Those that a DAG waits for, and no task updates."""
    rows, db = _listed(sim), sim.db
    outlets = (asset for row in rows for task in row.dag.tasks.values() for asset in task.outlets)
    awaited = {uri for row in rows for uri in db.uris_awaited_by(row)}
    return sorted(filter(None, awaited - set(map(db.uri_of, outlets))))


def _switch_on(sim: Simulation) -> None:
    if sim.scheduler_is_down:
        sim.start_scheduler()
    for row in _listed(sim):
        if row.is_paused:
            sim.unpause(row.dag_id)


def _trigger(sim: Simulation) -> None:
    """Not a DAG that waits for assets, whose tasks may count on an update to read."""
    for row in _listed(sim):
        if not row.dag.assets:
            with suppress(Refused):
                sim.trigger(row.dag_id, sim.now)


def _fail(standard: Standard, job: str, tries: int, sim: Simulation) -> None:
    done = standard.judged(work_in(sim))
    for task in sorted({(work.dag_id, work.task_id) for work in done if work.deed.job == job}):
        script = sim.scripts[task]._asdict() if task in sim.scripts else {}
        script["fails"] = tries
        sim.behave(*task, **script)


def _clear_between(standard: Standard, start: datetime, end: datetime, sim: Simulation) -> None:
    """Where the time is free, runs differ between files, so only those that failed are cleared."""
    if standard.free.keeps_the_time:
        _clear(sim, lambda run: start < run.created_at <= end)
    else:
        _clear(sim, lambda run: any(ti.state is State.FAILED for ti in run.tasks.values()))


def _clear_runs_of(standard: Standard, wanted: list[Work], sim: Simulation) -> None:
    done = standard.judged(work_in(sim))
    first = {standard.key(work): (work.dag_id, work.run_id) for work in reversed(done)}
    runs = {first.get(standard.key(work)) for work in wanted}
    _clear(sim, lambda run: (run.owner.dag_id, run.run_id) in runs)


def _clear(sim: Simulation, is_chosen: Callable[[Run], bool]) -> None:
    """The scheduler is held meanwhile, or a sensor might see a run that is yet to be cleared."""
    sim.stop_scheduler()
    for run in list(filter(is_chosen, sim.db.all_runs())):
        with suppress(Refused):  # it has no tasks, or its DAG is gone
            sim.clear(run.owner.dag_id, run.run_id)
    sim.start_scheduler()
