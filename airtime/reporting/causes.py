"""The nearest cause of the state of a task, a run or a DAG. stuck.py follows these to the root."""

from collections.abc import Iterator

from airtime.common import words
from airtime.common.words import stamp
from airtime.model.reasons import STILL_HOLDS, Reason, Why
from airtime.model.rows import DagRow, Run, RunType, TaskInstance
from airtime.model.states import BAD, FINISHED, GOOD, State
from airtime.reporting import asset_waits, copies, sensors, skips
from airtime.reporting.experiments import Fix, Suggestion
from airtime.reporting.links import (
    Link,
    Waiter,
    first_few,
    joined,
    name_of,
    needing_all,
    needing_one,
    said,
)
from airtime.reporting.slot_waits import slot_wait
from airtime.scheduler import backfill, dependencies, mapping, runs, slots, teardowns
from airtime.scheduler.installation import Installation

ENDED_BY_ITSELF = (Why.TASK_FAILED, Why.TASK_SKIPPED, Why.TASK_RETRIES)
GREEN_ANYWAY = (Why.RUN_SUCCEEDED_ANYWAY, Why.RUN_IGNORED_TEARDOWN)  # these say so themselves


def link_of(airflow: Installation, waiter: Waiter) -> Link:
    if isinstance(waiter, DagRow):
        condition = waiter.dag.assets
        return asset_waits.asset_wait(airflow, waiter, condition) if condition else said()
    if isinstance(waiter, Run):
        return _of_run(airflow, waiter)
    link = _of_task(airflow, waiter)
    return Link(link.sentences, link.causes) if waiter.state in FINISHED else link


def ran_nothing(run: Run) -> bool:
    return not any(ti.try_number and ti.state is State.SUCCESS for ti in run.tasks.values())


def origin(run: Run) -> str:
    """What made a run that was not scheduled, as a phrase to follow "It was"."""
    if run.run_type.is_for_assets:
        updates = "; ".join(asset_waits.updates(run.consumed))
        return f"started by its assets ({updates})" if updates else "started by its assets"
    if run.run_type is RunType.BACKFILL:
        return "made by a backfill"
    if ti := run.triggered_by:
        return f"triggered by {name_of(ti)}, in {ti.run}"
    return "triggered by hand"


def _of_run(airflow: Installation, run: Run) -> Link:
    failed = copies.sample(ti for ti in run.instances() if ti.state is State.FAILED)
    unfinished = copies.sample(ti for ti in run.instances() if ti.state not in FINISHED)
    unfinished.sort(key=lambda ti: ti.state is None)  # first those that hold up the others
    if run.state in FINISHED:
        skipped = copies.sample(ti for ti in run.instances() if ti.state is State.SKIPPED)
        link = Link(list(_finished(airflow, run)), [*failed, *unfinished, *skipped])
    elif frozen := _frozen(airflow, run):
        causes = [*failed, *unfinished] if run.state is not State.QUEUED else []
        status = f"{run} is {run.state} and cannot continue, because {frozen}."
        link = Link([status, *_backfill_again(airflow, run)], causes)
    elif run.state is State.QUEUED:
        limit = Reason(Why.MAX_ACTIVE_RUNS, ((run.backfill or run.owner.dag).max_active_runs,))
        ahead = [other for other in run.owner.running if other.backfill is run.backfill]
        link = needing_one([f"{run} is queued, because {limit}."], ahead)
    else:
        link = joined(Link([f"{run} is running."], failed), needing_all([], unfinished))
    if run.run_type.is_for_assets or (run.triggered_by and not run.run_type.is_of_the_schedule):
        return joined(link, said(f"It was {origin(run)}."))
    return link


def _finished(airflow: Installation, run: Run) -> Iterator[str]:
    reason, has_failure = run.reason, any(ti.state in BAD for ti in run.instances())
    yield str(reason or f"{run} is {run.state}.")
    if run.state is State.SUCCESS and not run.tasks and run.logical_date and run.made_from.tasks:
        task = next(iter(run.made_from.tasks.values()))
        early = task.start_date and run.logical_date < task.start_date
        name, date = ("start_date", task.start_date) if early else ("end_date", task.end_date)
        yield (
            f"Its logical date, {stamp(run.logical_date)}, was outside the dates of every task: "
            f"the {name} of {task.task_id} was {stamp(date or run.logical_date)}."
        )
    elif run.state is State.SUCCESS and run.tasks and ran_nothing(run):
        yield "It is green, but no task did its work: each was skipped, removed or marked."
    elif run.state is State.SUCCESS and has_failure and not (reason and reason.why in GREEN_ANYWAY):
        yield (
            "A task failed, but only the leaf tasks (those with no downstream task) decide a "
            "run's state."
        )
    if run.tasks and (new := [name for name in run.owner.dag.tasks if not run.instances_of(name)]):
        yield f"It has no task instance for {words.listing(new)}."


def _frozen(airflow: Installation, run: Run) -> str | None:
    """Why the scheduler does nothing at all for this run."""
    row = run.owner
    if not runs.is_run_by_the_scheduler(airflow, run):
        if any(run in command.batch for command in airflow.executor.commands):
            return None
        return f"on {airflow.version} the scheduler ignores backfill runs"
    if not row.listed:
        return "no file defines its DAG any more"
    if row.is_paused or airflow.outage:
        return STILL_HOLDS[Why.PAUSED if row.is_paused else Why.OUTAGE]
    if run.logical_date and run.is_early(airflow.now):
        return f"its logical date, {stamp(run.logical_date)}, has not come yet"
    return None


def _backfill_again(airflow: Installation, run: Run) -> Iterator[Suggestion]:
    if (date := run.logical_date) and not runs.is_run_by_the_scheduler(airflow, run):
        again = Fix(
            "Run the backfill again for that date.",
            lambda airflow: backfill.backfill(airflow, run.owner, date, date, "none", None),
        )
        yield Suggestion(run, (again,), "airtime tested another backfill, and that is not enough.")


def _of_task(airflow: Installation, ti: TaskInstance) -> Link:
    name, request = ti.name, ti.request
    if ti.state in FINISHED:
        ending = said(str(ti.reason or f"{name} ended as {ti.state}."))
        return joined(ending, _behind_its_end(airflow, ti))
    if sensors.is_poking(airflow, ti):
        status = said(sensors.how_it_waits(airflow, ti))
        if ti.state is State.UP_FOR_RESCHEDULE and (stopped := _stopped(airflow, ti.run)):
            status = said(f"{name} has stopped poking, because {stopped}.")
        return joined(status, sensors.what_it_waits_for(airflow, ti))
    if ti.state is State.RUNNING and (attempt := airflow.executor.tries.get(ti)):
        return said(f"{name} is running, until {stamp(attempt.busy_until)}.")
    if ti.state is State.AWAITING_INPUT and request:
        until = f" until {stamp(request.deadline)}" if request.deadline else ", with no timeout"
        return said(f"{name} waits for a human{until}.")
    reason, behind = _waits_for(airflow, ti)
    return joined(said(f"{name} waits, because {reason}.", *_about_its_wait(ti)), behind)


def _about_its_wait(ti: TaskInstance) -> Iterator[str]:
    if ti.state is not None:
        return
    if copies.awaits_expansion(ti):
        yield (
            "It is mapped, and not expanded yet: Airflow makes its copies only when it is ready "
            "to start and has the list to map over."
        )
    if ti.task.is_teardown:
        yield (
            "It is a teardown: it runs when its upstream tasks have finished, even if they fail, "
            "unless it has setups and none of them succeeded."
        )


def _about_its_exception(ti: TaskInstance) -> Iterator[str]:
    if not ti.tries or "Traceback (most recent call last)" not in ti.tries[-1].output:
        return
    if ti.state is State.UP_FOR_RETRY and ti.reason:
        yield str(ti.reason)
    yield f"The traceback is in the log of try {len(ti.tries)}."
    if ti.state is State.FAILED and ti.try_number <= ti.max_tries:
        yield "It had retries left, but Airflow does not retry after this kind of exception."


def _behind_its_end(airflow: Installation, ti: TaskInstance) -> Link:
    why = ti.reason.why if ti.reason else None
    if why in ENDED_BY_ITSELF:
        return joined(said(*_about_its_exception(ti)), sensors.what_it_waits_for(airflow, ti))
    if ti.reason and why is Why.TASK_STOPPED_FAST:
        return Link([], list(filter(None, [ti.run.tasks.get(ti.reason.facts[-1])])))
    if ti.reason and why in (Why.TASK_LOST_ITS_SETUP, Why.TASK_SOURCE_ENDED):
        return Link([], ti.run.instances_of(ti.reason.facts[-2]))
    if why is Why.TASK_NOTHING_TO_MAP:
        sources = sorted(mapping.sources(mapping.expansions(ti.task)))
        came = f"The list comes from {words.listing(sources)}. " if sources else ""
        return said(f"{came}With no items there are no copies, and Airflow skips the task.")
    if why is Why.TASK_RULED_OUT:
        return skips.ruled_out(ti)
    if ti.reason and why is Why.TASK_PASSED_OVER:
        name = ti.reason.facts[-1]
        chooser = ti.run.tasks.get(name) or next(iter(ti.run.instances_of(name)), None)
        return skips.passed_over(chooser) if chooser else said()
    if ti.state is State.SUCCESS and not why and (run := ti.triggered) and not run.is_deleted:
        return said(f"It triggered {name_of(run)}, which is {run.state}.")
    return said()


def _stopped(airflow: Installation, run: Run) -> str | None:
    return _frozen(airflow, run) if run.state is State.RUNNING else f"its run is {run.state}"


def _waits_for(airflow: Installation, ti: TaskInstance) -> tuple[Reason | str, Link]:
    run, dag = ti.run, ti.run.owner.dag
    task = dag.tasks.get(ti.task_id, ti.task)
    if missing := [name for name in task.upstream if not run.instances_of(name)]:
        return Reason(Why.UPSTREAM_MISSING, (missing[0],)), said()
    if stopped := _stopped(airflow, run):
        return stopped, needing_all([], [run] if run.state is State.QUEUED else [])
    if task is dag.tasks.get(ti.task_id) and not dependencies.trigger_rule(
        airflow, run, dag, task, ti.map_index
    ):
        open_ones = [parent for parent in skips.parents(ti, task) if parent.state not in FINISHED]
        needing = needing_one if task.trigger_rule.startswith("one_") else needing_all
        names = first_few(parent.name for parent in open_ones) or task.upstream
        return Reason(Why.UPSTREAM, (task.trigger_rule, names)), needing([], open_ones)
    if ti.state is None and (wait := teardowns.waits_for(airflow, dag, task, run.instances_of)):
        first = wait.facts[0]
        ahead = [
            it
            for name in ([first] if isinstance(first, str) else first)
            for it in run.instances_of(name)
        ]
        return wait, needing_all([], [it for it in ahead if it.state not in FINISHED])
    if (due := dependencies.next_try_at(ti, task)) and due > airflow.now:
        last_try = _behind_its_end(airflow, ti)
        return Reason(Why.RETRY_DELAY, (due,)), Link(last_try.sentences, last_try.causes)
    if past := dependencies.waits_for_past(run, dag, task):
        name = past.facts[1] if past.why is Why.PAST_DOWNSTREAM else ti.task_id
        earlier = past.facts[0].instances_of(name)
        return past, needing_all([], [it for it in earlier if it.state not in GOOD])
    if limit := slots.limit_reached(airflow, ti):
        return limit, slot_wait(airflow, ti, limit)
    return "the backfill command that runs it has lost track of it", said()
