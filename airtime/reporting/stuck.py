"""Why is a run or a task instance in the state that it is in?"""

from collections.abc import Iterator

from airtime.common import words
from airtime.common.words import stamp
from airtime.model.definitions import reachable
from airtime.model.reasons import STILL_HOLDS, Reason, Why
from airtime.model.rows import Run, TaskInstance
from airtime.model.states import BAD, FINISHED, State
from airtime.scheduler import dependencies, runs, slots
from airtime.scheduler.installation import Installation

AT_ONCE = 4  # task instances to tell of one by one


def ran_nothing(run: Run) -> bool:
    return not any(ti.try_number and ti.state is State.SUCCESS for ti in run.tasks.values())


def unknown_state(airflow: Installation, run: Run, task_id: str | None = None) -> list[str]:
    """What to say first of a run, or of one of its tasks, that rests on what is not simulated."""
    reason = (run.tasks[task_id] if task_id else run).reason
    if run.state is State.QUEUED or (reason and reason.why in (Why.RUN_MARKED, Why.TASK_MARKED)):
        return []
    if not (cause := next(_unsimulated(airflow, run, task_id), None)):
        return []
    return [
        f"The state of {task_id or run} is unknown: {cause.removesuffix('.')}.",
        "What follows holds only in the simulation.",
    ]


def _unsimulated(airflow: Installation, run: Run, task_id: str | None) -> Iterator[str]:
    """Only a task that has been tried counts. A branch puts in doubt only what comes after it."""
    yield from (f"the DAG's tasks are unknown. {note}" for note in run.made_from.unknown_tasks)
    edges = {name: task.upstream for name, task in run.owner.dag.tasks.items()}
    relevant = {task_id, *reachable(task_id, edges)} if task_id else set(run.tasks)
    for name, ti in run.tasks.items():
        if name not in relevant or not ti.try_number:
            continue
        if cause := ti.task.unsimulated:
            yield cause if name == task_id else f"it rests on {name}, and {cause}"
        script = airflow.executor.scripts.get((run.owner.dag_id, name))
        steered = script and script.follows is not None
        if ti.task.is_branch and name != task_id and not steered:
            yield f"it rests on {name}, and a branch's code is not run"


def run_status(airflow: Installation, run: Run) -> Iterator[str]:
    yield from unknown_state(airflow, run)
    if run.state in FINISHED:
        yield from _finished(airflow, run)
    elif frozen := _frozen(airflow, run):
        yield f"{run} is {run.state} and gets no further, because {frozen}."
    elif run.state is State.QUEUED:
        limit = (run.backfill or run.owner.dag).max_active_runs
        yield f"{run} is queued, because {Reason(Why.MAX_ACTIVE_RUNS, (limit,))}."
    else:
        yield f"{run} is running."
    unfinished = [ti for ti in run.tasks.values() if ti.state not in FINISHED]
    failed = [ti for ti in run.tasks.values() if ti.state is State.FAILED]
    for ti in [*failed, *unfinished][:AT_ONCE] if run.state is not State.QUEUED else ():
        yield task_status(airflow, ti)


def _finished(airflow: Installation, run: Run) -> Iterator[str]:
    yield str(run.reason or f"{run} is {run.state}.")
    if run.state is State.SUCCESS and not run.tasks and run.logical_date and run.made_from.tasks:
        task = next(iter(run.made_from.tasks.values()))
        early = task.start_date and run.logical_date < task.start_date
        name, date = ("start_date", task.start_date) if early else ("end_date", task.end_date)
        yield (
            f"Its logical date, {stamp(run.logical_date)}, lay outside the dates of every task: "
            f"the {name} of {task.task_id} was {stamp(date or run.logical_date)}."
        )
    elif run.state is State.SUCCESS and run.tasks and ran_nothing(run):
        yield "It is green, but no task did its work: each was skipped, removed or marked."
    elif run.state is State.SUCCESS and any(ti.state in BAD for ti in run.tasks.values()):
        yield "A task failed, but only the last tasks, with none after them, decide a run's state."
    if run.tasks and (new := [name for name in run.owner.dag.tasks if name not in run.tasks]):
        yield f"It has no instance of {words.listing(new)}."


def _frozen(airflow: Installation, run: Run) -> str | None:
    """What keeps the scheduler from a run altogether."""
    row = run.owner
    if not runs.is_run_by_the_scheduler(airflow, run):
        if any(run in command.batch for command in airflow.executor.commands):
            return None
        return f"on {airflow.version} the scheduler ignores backfill runs: run the backfill again"
    if not row.listed:
        return "no file defines its DAG any more"
    if row.is_paused or airflow.outage:
        return STILL_HOLDS[Why.PAUSED if row.is_paused else Why.OUTAGE]
    if run.logical_date and run.is_early(airflow.now):
        return f"its logical date, {stamp(run.logical_date)}, has not come yet"
    return None


def task_status(airflow: Installation, ti: TaskInstance) -> str:
    name, request = ti.task_id, ti.request
    if ti.state is State.RUNNING:
        return f"{name} is running, until {stamp(airflow.executor.tries[ti].busy_until)}."
    if ti.state is State.AWAITING_INPUT and request:
        until = f" until {stamp(request.deadline)}" if request.deadline else ", with no timeout"
        return f"{name} waits for a human{until}."
    if ti.state in FINISHED:
        return str(ti.reason or f"{name} ended as {ti.state}.")
    return f"{name} waits, because {_waits_for(airflow, ti)}."


def _waits_for(airflow: Installation, ti: TaskInstance) -> Reason | str:
    run, dag = ti.run, ti.run.owner.dag
    task = dag.tasks.get(ti.task_id, ti.task)
    if missing := [name for name in task.upstream if name not in run.tasks]:
        return Reason(Why.UPSTREAM_MISSING, (missing[0],))
    if run.state is not State.RUNNING:
        return f"its run is {run.state}"
    if frozen := _frozen(airflow, run):
        return frozen
    if task is dag.tasks.get(ti.task_id) and not dependencies.trigger_rule(airflow, run, dag, task):
        open_ones = [name for name in task.upstream if run.tasks[name].state not in FINISHED]
        return Reason(Why.UPSTREAM, (task.trigger_rule, open_ones or task.upstream))
    if (due := dependencies.next_try_at(ti, task)) and due > airflow.now:
        return Reason(Why.RETRY_DELAY, (due,))
    return (
        dependencies.waits_for_past(run, dag, task)
        or slots.limit_reached(airflow, ti)
        or "the backfill command that runs it has lost track of it"
    )
