"""When a sensor, or any other task that waits for something, pokes next.

Only the pokes that find something are simulated. So six hours of pokes cost no more than one poke.
"""

from collections.abc import Iterator
from datetime import datetime

from airtime.common.times import SECOND, whole
from airtime.model.outcomes import Watch
from airtime.model.rows import TaskInstance
from airtime.model.states import State
from airtime.scheduler import executor, slots, tasks
from airtime.scheduler.installation import Installation


def poke_those_due(airflow: Installation) -> bool:
    """Called when the scheduler has nothing left to do. Returns whether a poke had an outcome."""
    now, found = airflow.now, False
    for ti, watch in sorted(_watching(airflow), key=lambda pair: pair[0].key()):
        if ti.next_poke <= now and ti.state is not State.UP_FOR_RESCHEDULE:
            ti.next_poke += watch.every
            if outcome := watch.check(whole(now)):
                executor.conclude(airflow, ti, outcome)
                found = True
    return found


def catch_up(airflow: Installation) -> None:
    """The clock has jumped, over pokes that would have found nothing.

    A sensor in reschedule mode whose turn has come needs the scheduler, and a slot, to poke.
    """
    now = whole(airflow.now)
    for ti, watch in list(_watching(airflow)):
        is_resting = ti.state is State.UP_FOR_RESCHEDULE
        if ti.next_poke < now:
            ti.next_poke = _first_poke_from(ti, watch, now)
            if is_resting:
                ti.start_date = ti.end_date = ti.next_poke - watch.every
        if is_resting and ti.next_poke == now:
            del airflow.executor.waits[ti]
            ti.run.agenda.check_again(ti.task_id)
            ti.run.agenda.wake()


def deadlines(airflow: Installation) -> Iterator[datetime | None]:
    """For each task that watches, the first poke that needs to be simulated."""
    for ti, watch in _watching(airflow):
        if ti.state is State.UP_FOR_RESCHEDULE and not _could_poke_now(airflow, ti):
            yield ti.next_poke
            continue
        changes = (when for when in watch.changes(ti.next_poke) if when > ti.next_poke)
        pokes = [ti.next_poke, *(_first_poke_from(ti, watch, when) for when in sorted(changes))]
        yield next((when for when in pokes if watch.check(when)), None)


def _watching(airflow: Installation) -> Iterator[tuple[TaskInstance, Watch]]:
    tries, waits = airflow.executor.tries, airflow.executor.waits
    for ti, attempt in tries.items():
        if attempt.watch and ti.state is State.RUNNING:
            yield ti, attempt.watch
    for ti in airflow.executor.waiting():
        if watch := waits[ti].watch:
            yield ti, watch


def _first_poke_from(ti: TaskInstance, watch: Watch, when: datetime) -> datetime:
    pokes_passed = (whole(when) - SECOND - ti.next_poke) // watch.every + 1
    return ti.next_poke + pokes_passed * watch.every


def _could_poke_now(airflow: Installation, ti: TaskInstance) -> bool:
    """Whether a rescheduled sensor would get its slot at once. If not, later pokes move too."""
    run, row = ti.run, ti.run.owner
    is_scheduled = row.listed and not row.is_paused and not airflow.outage
    return (
        is_scheduled
        and run.state is State.RUNNING
        and not airflow.executor.commands
        and ti.read_from is row.dag
        and tasks.could_start(airflow, ti)
        and not slots.limit_reached(airflow, ti)
    )
