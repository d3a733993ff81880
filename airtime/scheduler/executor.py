"""What happens to a try, from the moment that it has a worker slot.

The task's behaviour says what comes of the try, and the executor knows only those outcomes: see
model/outcomes.py.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.common.times import NEVER
from airtime.model.code import NotKnown
from airtime.model.definitions import Task
from airtime.model.expansion import Reference
from airtime.model.outcomes import (
    Failed,
    Outcome,
    Result,
    Resume,
    Skipped,
    Succeeded,
    Waiting,
    Watch,
    Working,
)
from airtime.model.reasons import Why
from airtime.model.rows import NOTHING, TaskInstance, TryLog
from airtime.model.states import State
from airtime.scheduler import (
    assets,
    behaviours,
    fail_fast,
    limits,
    mapping,
    params,
    task_code,
    templates,
    xcoms,
)
from airtime.scheduler.airflow2 import accidents
from airtime.scheduler.behaviours import python
from airtime.scheduler.behaviours.protocol import NO_TIME, Context
from airtime.scheduler.behaviours.work import work
from airtime.scheduler.installation import Installation, Try

HAS_RUN = (State.RUNNING, State.SUCCESS, State.FAILED)
MISSING_DAG_DELAY = timedelta(seconds=60)


def start_try(
    airflow: Installation, ti: TaskInstance, started_by: object = None, ignore_past: bool = False
) -> None:
    """The worker reads the DAG file for itself, and renders the task's templates."""
    row, now = ti.run.owner, airflow.now
    dag = row.dag if row.listed and not airflow.outage else airflow.folder.find_dag(row.dag, now)
    task = dag.tasks.get(ti.task_id) if dag else None
    if not dag or not task or accidents.worker_refuses(airflow, ti, dag, task, ignore_past):
        if started_by is None:  # a backfill command is never told, and waits forever
            _cannot_start(airflow, ti, task)
        return
    ti.become(State.RUNNING, now)
    ti.end_date = ti.rendered = None
    if not ti.resuming:
        ti.start_date, ti.result, ti.assumption = now, None, None
        ti.xcoms = NOTHING
    context = Context(airflow, ti, dag, task)
    if not ti.is_in_a_try:
        ti.tries += (TryLog(task, now, ti.try_number <= context.script.fails),)
    outcome = _outcome_of(_begin, context)
    # Even a try that takes no time holds its slot until the next pass.
    working = outcome if isinstance(outcome, Working) else Working(NO_TIME, lambda: outcome)
    run_as_it_was = ti.run.verified, ti.run.start_date
    stretch = _stretch(airflow, ti, task, now, working)
    airflow.executor.tries[ti] = Try(dag, task, started_by, run_as_it_was, now, *stretch)


def _begin(context: Context) -> Outcome:
    """A task whose outcome only the real system knows is simulated as ordinary work."""
    ti, behaviour = context.ti, behaviours.of(context.task, context.script)
    airflow, task = context.airflow, context.task
    if ti.count_unknown:
        ti.assumption = mapping.UNKNOWN
        return work(context)
    if task.fields and (fault := params.fault(task.fields, ti.run.conf)):
        return Failed(fault)
    ti.rendered = templates.render_task(*context)
    try:
        if airflow.run_tasks and task.call and "BaseSensorOperator" not in task.classes:
            return python.start(context, behaviour)
        if task.mapping and not task.call:
            _show_the_copys_command(context)
        if ti.resuming:
            return behaviour.resume(context, ti.resuming.event)
        return behaviour.start(context)
    except NotKnown as unknown:
        ti.assumption = str(unknown)
        airflow.log.record_for(ti, Why.TASK_NOT_KNOWN, ti.assumption)
        return work(context)


def _show_the_copys_command(context: Context) -> None:
    ti, expansion = context.ti, context.task.mapping
    if not expansion or "bash_command" not in (expansion.by_keyword or ["bash_command"]):
        return
    with suppress(NotKnown):
        given = xcoms.arguments_of_copy(context.airflow, ti, expansion)
        if (command := given.get("bash_command")) is not None:
            is_xcom = isinstance((expansion.by_keyword or {}).get("bash_command"), Reference)
            ti.rendered = str(command) if is_xcom else context.render(str(command))
            own = replace(context.task, code=replace(context.task.code, command=str(command)))
            ti.add_to_try(task=own, rendered=(*ti.tries[-1].rendered, (str(command), ti.rendered)))


def _cannot_start(airflow: Installation, ti: TaskInstance, task: Task | None) -> None:
    if task:
        _fail(airflow, ti, task, Failed("by the time a worker took it, it could no longer run"))
    elif airflow.version.worker_waits_for_missing_dag:
        ti.become(State.UP_FOR_RESCHEDULE, airflow.now)
        ti.resuming, ti.next_poke = None, airflow.now + MISSING_DAG_DELAY
    else:
        ti.decide(State.FAILED, airflow.now)
        airflow.log.record_for(ti, Why.TASK_FAILED, "its worker could not find it in the DAG file")


def _outcome_of(step: Callable[..., Outcome], *args: object) -> Outcome:
    """An error, such as one in a template, fails the try. A limit of airtime's stops the step."""
    try:
        return step(*args)
    except limits.TooMuch:
        raise
    except task_code.Ended as ended:
        return ended.outcome
    except OverflowError:
        return Failed("it asks for a date that is not on the calendar")
    except AirtimeError as error:
        return Failed(str(error).rstrip("."))


def _stretch(
    airflow: Installation, ti: TaskInstance, task: Task, began: datetime, working: Working
) -> tuple[datetime, Callable[[], Outcome], Watch | None]:
    """When a stretch of work ends, and what comes next, unless execution_timeout comes first."""
    takes, then, watch = working
    until = NEVER if takes is None else airflow.now + takes
    if watch:
        ti.next_poke, airflow.executor.has_watches = watch.first, True
    if (limit := task.execution_timeout) and until > began + limit:
        cause = f"it ran for longer than its execution_timeout, {words.length(limit)}"
        return began + limit, lambda: Failed(cause), watch
    return until, then, watch


def end_tries(airflow: Installation) -> bool:
    """Stop the tries whose row was changed under them, and end those whose time is up."""
    tries, now = airflow.executor.tries, airflow.now
    due = [ti for ti, attempt in tries.items() if attempt.busy_until <= now or _was_changed(ti)]
    if not due:
        return False
    if len(due) > 1:
        by_name = airflow.version.tries_end_in_order_of_name
        due.sort(key=lambda ti: (ti.state is State.RUNNING, by_name and ti.order()))
    for ti in due:
        if not _was_changed(ti):
            conclude(airflow, ti, _outcome_of(tries[ti].then))
            continue
        accidents.save_the_run_as_it_was(airflow, ti, tries.pop(ti))
        if not ti.run.is_deleted:
            _kill(airflow, ti)
    if tries:
        end_tries(airflow)  # the end of one may have changed another's row
    return True


def conclude(airflow: Installation, ti: TaskInstance, outcome: Outcome) -> None:
    """Apply the outcome of some work, or of a wait."""
    tries = airflow.executor.tries
    if not (attempt := tries.get(ti)):
        _apply(airflow, ti, ti.task, outcome)
    elif isinstance(outcome, Working):
        until, then, watch = _stretch(airflow, ti, attempt.task, attempt.began, outcome)
        tries[ti] = attempt._replace(busy_until=until, then=then, watch=watch)
    else:
        del tries[ti]
        ti.read_from = attempt.dag
        accidents.save_the_run_as_it_was(airflow, ti, attempt)
        _apply(airflow, ti, attempt.task, outcome)
        if ti.state is not State.DEFERRED:
            accidents.run_the_mini_scheduler(airflow, ti, attempt.dag)


def _was_changed(ti: TaskInstance) -> bool:
    """It was marked, cleared or removed, or its run was deleted."""
    return ti.state is not State.RUNNING or ti.run.is_deleted


def _kill(airflow: Installation, ti: TaskInstance) -> None:
    airflow.log.record(ti.run.owner.dag_id, Why.TASK_KILLED, ti.run.run_id, ti.name, ti.state)
    if ti.state is State.RESTARTING and not accidents.retry_a_cleared_try(airflow, ti):
        airflow.executor.restarting.append(ti)


def restart_cleared(airflow: Installation) -> bool:
    """A task that was cleared while it ran starts again, once its process has been stopped."""
    cleared = airflow.executor.restarting
    for ti in reversed(cleared):
        if ti.state is State.RESTARTING:
            ti.max_tries = ti.try_number + ti.run.owner.dag.tasks.get(ti.task_id, ti.task).retries
            ti.become(None, airflow.now)
    cleared.clear()
    return True


def end_waits(airflow: Installation) -> bool:
    """End the waits that have run out, even in a paused DAG."""
    executor = airflow.executor
    waits = executor.waits = {ti: executor.waits[ti] for ti in executor.waiting()}
    due = [ti for ti, wait in waits.items() if wait.until and wait.until <= airflow.now]
    for ti in due:
        conclude(airflow, ti, _outcome_of(waits[ti].then))
    return bool(due)


def deadlines(airflow: Installation) -> list[datetime | None]:
    executor = airflow.executor
    waits = () if airflow.outage else executor.waits.values()
    ends: list[datetime | None] = [attempt.busy_until for attempt in executor.tries.values()]
    return ends + [wait.until for wait in waits]


def _apply(airflow: Installation, ti: TaskInstance, task: Task, outcome: Outcome) -> None:
    ti.resuming = None
    if isinstance(outcome, Succeeded):
        _succeed(airflow, ti, task, outcome.result)
    elif isinstance(outcome, Skipped):
        ti.decide(State.SKIPPED, airflow.now)
        airflow.log.record_for(ti, Why.TASK_SKIPPED, outcome.cause)
    elif isinstance(outcome, Failed):
        _fail(airflow, ti, task, outcome)
    elif isinstance(outcome, Waiting):
        _wait(airflow, ti, outcome)
    elif isinstance(outcome, Resume):
        ti.resume(outcome, airflow.now)


def _wait(airflow: Installation, ti: TaskInstance, wait: Waiting) -> None:
    """A sensor in reschedule mode waits many times, and only the first is logged."""
    is_a_rest = wait.state is State.UP_FOR_RESCHEDULE
    ti.become(wait.state, airflow.now)
    airflow.executor.waits[ti] = wait
    if not (is_a_rest and ti.first_poke):
        airflow.log.record_for(ti, wait.why)
    if is_a_rest:
        ti.first_poke, ti.end_date = ti.first_poke or airflow.now, airflow.now
    if wait.watch:
        ti.next_poke, airflow.executor.has_watches = wait.watch.first, True


def _succeed(airflow: Installation, ti: TaskInstance, task: Task, result: Result | None) -> None:
    """Its outlets count as updated, and the tasks that it left out are skipped at once."""
    now = airflow.now
    ti.become(State.SUCCESS, now)
    ti.end_date, ti.result = now, result
    for asset in task.outlets:
        if uri := airflow.db.uri_of(asset):
            assets.update(airflow, uri, ti)
    if not result:
        return
    ti.run.agenda.has_choices = True
    spared = () if airflow.version.skips_overwrite_any_state else HAS_RUN
    for child in mapping.left_out(airflow, ti, result):
        if child.state not in spared:
            child.become(State.SKIPPED, now)
            child.start_date = child.end_date = now
            airflow.log.record_for(child, Why.TASK_PASSED_OVER, ti.task_id)


def _fail(airflow: Installation, ti: TaskInstance, task: Task, failure: Failed) -> None:
    has_retries = ti.try_number <= ti.max_tries and not accidents.has_lost_its_retries(
        airflow, task
    )
    will_retry = has_retries and failure.may_retry
    if will_retry:
        airflow.db.retries_made += 1
        limits.check_retries(airflow, ti)
    if ti.is_in_a_try:
        ti.add_to_try(output=f"{ti.tries[-1].output}The try failed: {failure.cause}.\n")
    ti.become(State.UP_FOR_RETRY if will_retry else State.FAILED, airflow.now)
    ti.end_date, ti.archived_try = airflow.now, ti.try_number
    airflow.log.record_for(ti, Why.TASK_RETRIES if will_retry else Why.TASK_FAILED, failure.cause)
    if not will_retry:
        fail_fast.stop_the_rest(airflow, ti)
