"""What happens to a try, from the moment that it has a worker slot.

No task's code is run. The task's behaviour says what comes of the try, and the executor knows only
those outcomes: see model/outcomes.py.
"""

from collections.abc import Callable
from datetime import datetime, timedelta

from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.model.definitions import Task
from airtime.model.outcomes import Failed, Outcome, Result, Resume, Succeeded, Waiting, Working
from airtime.model.reasons import Why
from airtime.model.rows import TaskInstance
from airtime.model.states import State
from airtime.scheduler import behaviours, limits, templates
from airtime.scheduler.airflow2 import accidents
from airtime.scheduler.behaviours.protocol import Context
from airtime.scheduler.installation import Installation, Try

NO_TIME = timedelta()


def start_try(
    airflow: Installation, ti: TaskInstance, started_by: object = None, ignore_past: bool = False
) -> None:
    """The worker reads the DAG file for itself, and renders the task's templates."""
    row, now = ti.run.owner, airflow.now
    dag = row.dag if row.listed and not airflow.outage else airflow.folder.find_dag(row.dag, now)
    task = dag.tasks.get(ti.task_id) if dag else None
    if not dag or not task or accidents.worker_refuses(airflow, ti, dag, task, ignore_past):
        if started_by is None:  # a backfill command never hears of it, and waits for ever
            _cannot_start(airflow, ti, task)
        return
    ti.become(State.RUNNING, now)
    ti.end_date = ti.rendered = None
    if not ti.resuming:
        ti.start_date, ti.result = now, None
    context = Context(airflow, ti, dag, task)
    behaviour = behaviours.of(task, context.script)

    try:
        ti.rendered = templates.render_task(airflow, ti, dag, task)
        outcome = (
            behaviour.resume(context, ti.resuming.event)
            if ti.resuming
            else behaviour.start(context)
        )
    except AirtimeError as error:
        outcome = _failure(error)
    # Even a try that takes no time holds its slot until the next pass.
    work = outcome if isinstance(outcome, Working) else Working(NO_TIME, lambda: outcome)
    run_as_it_was = ti.run.verified, ti.run.start_date
    until, then = _cut_short(task, now, now + work.takes, work.then)
    airflow.executor.tries[ti] = Try(dag, task, started_by, run_as_it_was, now, until, then)


def _cannot_start(airflow: Installation, ti: TaskInstance, task: Task | None) -> None:
    if task:
        _fail(airflow, ti, task, "by the time a worker took it, it could no longer run")
    elif airflow.version.worker_waits_for_missing_dag:
        ti.become(State.UP_FOR_RESCHEDULE, airflow.now)
        ti.resuming = None
    else:
        ti.decide(State.FAILED, airflow.now)
        airflow.log.record_for(ti, Why.TASK_FAILED, "its worker could not find it in the DAG file")


def _outcome_of(step: Callable[[], Outcome]) -> Outcome:
    """An error, such as one in a template, fails the try."""
    try:
        return step()
    except AirtimeError as error:
        return _failure(error)


def _failure(error: AirtimeError) -> Failed:
    return Failed(str(error).rstrip("."))


def _cut_short(
    task: Task, began: datetime, until: datetime, then: Callable[[], Outcome]
) -> tuple[datetime, Callable[[], Outcome]]:
    """When a stretch of work ends, and what comes next, unless execution_timeout comes first."""
    if (limit := task.execution_timeout) and until > began + limit:
        cause = f"it outran its execution_timeout, {words.length(limit)}"
        return began + limit, lambda: Failed(cause)
    return until, then


def end_tries(airflow: Installation) -> bool:
    """Stop the tries whose row was changed under them, and end those whose time is up."""
    tries, now = airflow.executor.tries, airflow.now
    due = [ti for ti, attempt in tries.items() if attempt.busy_until <= now or _was_changed(ti)]
    if not due:
        return False
    if len(due) > 1:
        due.sort(key=lambda ti: ti.state is State.RUNNING)
    for ti in due:
        attempt = tries[ti]
        outcome = None if _was_changed(ti) else _outcome_of(attempt.then)
        if isinstance(outcome, Working):
            until, then = _cut_short(attempt.task, attempt.began, now + outcome.takes, outcome.then)
            tries[ti] = attempt._replace(busy_until=until, then=then)
            continue
        del tries[ti]
        accidents.save_the_run_as_it_was(airflow, ti, attempt)
        if outcome:
            _apply(airflow, ti, attempt.task, outcome)
            accidents.run_the_mini_scheduler(airflow, ti, attempt.dag)
        elif not ti.run.is_deleted:
            _kill(airflow, ti)
    if tries:
        end_tries(airflow)  # the end of one may have changed another's row
    return True


def _was_changed(ti: TaskInstance) -> bool:
    """It was marked, cleared or removed, or its run was deleted."""
    return ti.state is not State.RUNNING or ti.run.is_deleted


def _kill(airflow: Installation, ti: TaskInstance) -> None:
    airflow.log.record(ti.run.owner.dag_id, Why.TASK_KILLED, ti.run.run_id, ti.task_id, ti.state)
    if ti.state is State.RESTARTING and not accidents.retry_a_cleared_try(airflow, ti):
        airflow.executor.restarting.append(ti)


def restart_cleared(airflow: Installation) -> bool:
    """A task that was cleared while it ran starts afresh, once its process has been stopped."""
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
        _apply(airflow, ti, ti.task, _outcome_of(waits[ti].then))
    return bool(due)


def deadlines(airflow: Installation) -> list[datetime | None]:
    executor = airflow.executor
    waits = () if airflow.outage else executor.waits.values()
    return [attempt.busy_until for attempt in executor.tries.values()] + [w.until for w in waits]


def _apply(airflow: Installation, ti: TaskInstance, task: Task, outcome: Outcome) -> None:
    ti.resuming = None
    match outcome:
        case Succeeded(result):
            _succeed(airflow, ti, result)
        case Failed(cause):
            _fail(airflow, ti, task, cause)
        case Waiting(state, why=why):
            ti.become(state, airflow.now)
            airflow.executor.waits[ti] = outcome
            airflow.log.record_for(ti, why)
        case Resume():
            ti.resume(outcome, airflow.now)


def _succeed(airflow: Installation, ti: TaskInstance, result: Result | None) -> None:
    """The children that it left out are skipped at once, unless they have already run."""
    now = airflow.now
    ti.become(State.SUCCESS, now)
    ti.end_date, ti.result = now, result
    if not result:
        return
    ti.run.agenda.has_choices = True
    for name in sorted(result.skipped):
        child = ti.run.tasks.get(name)
        if child and child.state not in (State.RUNNING, State.SUCCESS, State.FAILED):
            child.become(State.SKIPPED, now)
            child.start_date = child.end_date = now
            airflow.log.record_for(child, Why.TASK_PASSED_OVER, ti.task_id)


def _fail(airflow: Installation, ti: TaskInstance, task: Task, cause: str) -> None:
    will_retry = ti.try_number <= ti.max_tries and not accidents.has_lost_its_retries(airflow, task)
    if will_retry:
        airflow.db.retries_made += 1
        limits.check_retries(airflow, ti)
    ti.become(State.UP_FOR_RETRY if will_retry else State.FAILED, airflow.now)
    ti.end_date, ti.archived_try = airflow.now, ti.try_number
    airflow.log.record_for(ti, Why.TASK_RETRIES if will_retry else Why.TASK_FAILED, cause)
