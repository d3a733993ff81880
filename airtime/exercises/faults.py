"""What keeps a file from solving any challenge, whatever work or facts its story leads to."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from airtime.common.words import stamp
from airtime.model.definitions import Dag
from airtime.model.states import State
from airtime.simulation.door import Simulation

MUCH_LATER = timedelta(days=500, hours=5, minutes=7)  # another year, month, weekday and hour
Check = Callable[[Simulation], Iterator[str]]


def not_simulated(sim: Simulation) -> Iterator[str]:
    doubts: list[object] = []
    for loaded in sim.db.parsed.values():
        doubts += loaded.doubts
    for row in sim.db.dags.values():  # without the notes on tasks that `behave` has spoken of
        doubts += [note.removeprefix("Note, ") for note in sim.notes_on(row) if row.listed]
    for dag in _dags(sim):
        doubts += [*dag.unknown_tasks, dag.unsimulated]
        doubts += [task.unsimulated for task in dag.tasks.values()]
    doubts += [ti.assumption for ti in sim.db.all_tasks()]
    for doubt in filter(None, doubts):
        yield f"airtime cannot tell what this part of the file would do, so leave it out: {doubt}"


def failures(sim: Simulation) -> Iterator[str]:
    """A failed task or run. Its reason helps more than a list of missing facts."""
    for ti in sim.db.all_tasks():
        if ti.state in (State.FAILED, State.UP_FOR_RETRY):
            yield str(ti.reason)
    for run in sim.db.all_runs():
        if run.state is State.FAILED:
            yield str(run.reason)


def broken_timetable(sim: Simulation) -> Iterator[str]:
    yield from filter(None, (row.no_answer for row in sim.db.dags.values()))


def moving_start(sim: Simulation) -> Iterator[str]:
    later = Simulation(sim.version.name, sim.now + MUCH_LATER, say=lambda _: None)
    for file in sim.files.values():
        later.deploy(file)
    if list(map(_start_dates, _dags(sim))) != list(map(_start_dates, _dags(later))):
        yield "The start_date moves: it changes when the file is read again. Use a fixed date."


def ending(sim: Simulation) -> Iterator[str]:
    for dag in _dags(sim):
        ends = [dag.restriction.latest, *(task.end_date for task in dag.tasks.values())]
        for end in filter(None, ends):
            yield f"The work stops at the end_date, {stamp(end)}, but it should go on."


CHECKS: tuple[Check, ...] = (not_simulated, failures, broken_timetable, moving_start, ending)


def faults(sim: Simulation) -> dict[Check, str]:
    """The first fault that each check finds."""
    return {check: fault for check in CHECKS if (fault := next(check(sim), None))}


def _dags(sim: Simulation) -> list[Dag]:
    return [row.dag for row in sim.db.dags.values() if row.listed]


def _start_dates(dag: Dag) -> set[datetime | None]:
    return {dag.restriction.earliest, *(task.start_date for task in dag.tasks.values())}
