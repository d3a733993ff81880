"""What does a sensor, or a trigger that waits, look for? Why has it not found that?"""

from collections.abc import Iterator

from airtime.common import words
from airtime.common.times import SECOND
from airtime.common.words import stamp
from airtime.model.rows import DagRow, Run, Sought, TaskInstance
from airtime.model.states import FINISHED, State
from airtime.reporting.experiments import Fix, Part, Suggestion
from airtime.reporting.links import Link, first_few, joined, name_of, needing_all, said
from airtime.reporting.missing_run import missing_run
from airtime.scheduler import actions
from airtime.scheduler.installation import Installation

DATES_AT_ONCE = 2


def is_poking(airflow: Installation, ti: TaskInstance) -> bool:
    if ti.state is State.RUNNING:
        return bool((attempt := airflow.executor.tries.get(ti)) and attempt.watch)
    return ti.state in (State.DEFERRED, State.UP_FOR_RESCHEDULE) and ti in airflow.executor.waits


def how_it_waits(airflow: Installation, ti: TaskInstance) -> str:
    pool = airflow.db.pools.get(ti.task.pool)
    if ti.state is State.RUNNING:
        how = "is running, but only waits, and keeps its slot while it waits"
    elif ti.state is State.UP_FOR_RESCHEDULE:
        how = "is up_for_reschedule: it waits, and takes a slot only for each poke"
    elif pool and pool.include_deferred:
        how = f"is deferred: the triggerer waits for it, and it still counts in {ti.task.pool}"
    else:
        how = "is deferred: the triggerer waits for it, and it holds no slot"
    limit = f" It times out at {stamp(ti.gives_up_at)}." if ti.gives_up_at else ""
    return f"{ti.name} {how}.{limit}"


def what_it_waits_for(airflow: Installation, ti: TaskInstance) -> Link:
    """For a task that still pokes, or whose latest try ended without success."""
    is_over = ti.state in FINISHED or ti.state is State.UP_FOR_RETRY
    looks = f"{ti.name} {'looked' if is_over else 'looks'} for"
    waits = f"{ti.name} {'waited' if is_over else 'waits'}"
    if sought := ti.sought:
        dates = words.listing(first_few(map(stamp, sought.dates)))
        part = words.listing(sought.task_ids) if sought.task_ids else sought.group_id
        what = f"{part} in the run" if part else "the run"
        opening = said(f"{looks} {what} of {sought.dag_id} dated {dates}.")
        return joined(opening, *_in_the_other_dag(airflow, ti, sought))
    if (run := ti.triggered) and ti.task.arguments.get("wait_for_completion"):
        opening = said(f"{waits} for the end of {name_of(run)}, which it triggered.")
        if run.is_deleted:
            return joined(opening, said("That run was deleted."))
        return joined(opening, needing_all([], [run]))
    if ti.waits_until:
        return said(*_for_the_clock(ti, f"{waits} for the clock to reach {stamp(ti.waits_until)}."))
    script = airflow.executor.scripts.get((ti.run.owner.dag_id, ti.task_id))
    if script and script.ready_at and "BaseSensorOperator" in ti.task.classes:
        return said(f"{looks} something that behave() makes ready at {stamp(script.ready_at)}.")
    return said()


def _for_the_clock(ti: TaskInstance, opening: str) -> Iterator[str]:
    yield opening
    if ti.gives_up_at and ti.waits_until and ti.gives_up_at < ti.waits_until:
        yield "That is after its timeout."
    if "TimeDeltaSensor" in ti.task.classes:
        origin = "the end of the run's data interval" if ti.run.interval else "the run's run_after"
        yield f"Its delta counts from {origin}, and not from its own start."


def _in_the_other_dag(airflow: Installation, ti: TaskInstance, sought: Sought) -> Iterator[Link]:
    row = airflow.db.dags.get(sought.dag_id)
    if not row:
        yield said(f"There is no DAG called {sought.dag_id}.")
        return
    missing = [date for date in sought.dates if not row.run_on(date)]
    if missing and not row.listed:
        yield said(f"There is no such run, and no file defines {row.dag_id} any more.")
    elif missing:
        yield from (missing_run(airflow, ti, row, date) for date in missing[:DATES_AT_ONCE])
    if absent := [name for name in sought.task_ids if name not in row.dag.tasks]:
        yield said(f"{row.dag_id} has no task called {words.listing(absent, 'or')}.")
    elif sought.group_id and not sought.tasks_in(row.dag):
        yield said(f"{row.dag_id} has no task group called {sought.group_id}.")
    for run in filter(None, map(row.run_on, sought.dates)):
        names = [name for name in sought.tasks_in(row.dag) if name in row.dag.tasks]
        if lacking := [name for name in names if not run.instances_of(name)]:
            yield said(f"{run} exists, but has no instance of {words.listing(lacking, 'or')}.")
    targets = sought_rows(row, sought)
    unmet = [target for target in targets if target.state not in sought.allowed_states]
    yield from (_compared(ti, sought, target) for target in unmet)
    if targets and not unmet and not missing and not absent:
        yield said(*_is_there(ti, targets))


def sought_rows(row: DagRow, sought: Sought) -> list[Run | TaskInstance]:
    """Those that exist."""
    runs = list(filter(None, map(row.run_on, sought.dates)))
    if not sought.task_ids and not sought.group_id:
        return [*runs]
    names = sought.tasks_in(row.dag)
    return [ti for run in runs for name in names for ti in run.instances_of(name)]


def _compared(ti: TaskInstance, sought: Sought, target: Run | TaskInstance) -> Link:
    name = target.name if isinstance(target, TaskInstance) else "it"
    if target.state not in FINISHED:
        return needing_all([f"That run exists, but {name} has not ended."], [target])
    ended = f"That run exists, and {name} ended as {target.state}"
    if target.state in (*sought.failed_states, *sought.skipped_states):
        which = "failed_states" if target.state in sought.failed_states else "skipped_states"
        return Link([f"{ended}, which is among the sensor's {which}."], [target])
    sentences = [f"{ended}. {ti.name} accepts only {words.listing(sought.allowed_states, 'or')}."]
    if not sought.failed_states and ti.task.arguments.get("failed_states"):
        sentences.append("On this version, a deferred sensor ignores failed_states.")
    elif target.state is not State.SUCCESS:
        sentences.append(
            f"That does not make the sensor fail, because {target.state} is not in failed_states."
        )
    return Link(sentences, [target])


def _is_there(ti: TaskInstance, targets: list[Run | TaskInstance]) -> Iterator[Part]:
    if ti.state not in FINISHED:
        yield "The sensor's condition is met now, but the sensor has not noticed yet."
        return
    last = max(targets, key=lambda target: target.end_date or ti.since)
    if last.end_date and last.end_date > ti.since - SECOND:
        yield (
            "The sensor's condition is met now, but too late: what it waited for ended at "
            f"{stamp(last.end_date)}."
        )
        spells = last.spells if isinstance(last, TaskInstance) else ()
        for spell in [each for each in spells if each.state is State.SCHEDULED][-1:]:
            yield (
                f"{name_of(last)} was ready from {stamp(spell.start)}, "
                f"and got a slot only at {stamp(spell.end)}."
            )
    else:
        yield "The sensor's condition is met now."
    clear = Fix(
        f"Clear {ti.name} to make it poke again.",
        lambda airflow: actions.reset(airflow, ti.run, [ti]),
    )
    yield Suggestion(ti, (clear,), f"airtime tested clearing {ti.name}, and that is not enough.")
