"""The executor: who gets a worker slot, and what happens to a try. No task's code is run."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import timedelta

from airtime import words
from airtime.dagfile.definitions import Dag, Kind, Task
from airtime.errors import AirtimeError
from airtime.scheduler import dependencies, human, limits, runs, tasks, templates
from airtime.scheduler.reasons import Reason, Why
from airtime.scheduler.rows import Behaviour, Database, Result, Run, State, TaskInstance, Try

USUAL = Behaviour()
MINUTE = timedelta(seconds=60)
DEFAULT_POOL_SLOTS = 128


def hand_out_slots(db: Database) -> bool:
    """Scheduled tasks start in their turn, as far as the slots and their own limits allow."""
    waiting = []
    for row in db.agenda.awake:
        for run in row.running:
            if run.agenda.scheduled and not row.is_paused and runs.is_the_schedulers(db, run):
                waiting.append(run)
    if not waiting or (room := min(free_slots(db), db.version.settings.max_tis_per_query)) <= 0:
        return False
    busy: defaultdict[object, int] = defaultdict(int)
    for ti in db.tries:
        busy[_shares_limit_with(db, ti.run)] += 1
    queues = [_until_full(run, busy, _shares_limit_with(db, run)) for run in waiting]
    started = 0
    for ti in heapq.merge(*queues, key=TaskInstance.turn) if len(queues) > 1 else queues[0]:
        if not limit_reached(db, ti, busy[group := _shares_limit_with(db, ti.run)]):
            busy[group] += 1
            started += 1
            start_try(db, ti)
            if started == room:
                break
    return bool(started)


def _until_full(run: Run, busy: Mapping[object, int], group: object) -> Iterator[TaskInstance]:
    """A run's scheduled tasks, for as long as max_active_tasks leaves room for one."""
    for ti in run.agenda.scheduled.copy():
        if busy[group] >= run.owner.dag.max_active_tasks:
            return
        yield ti


def free_slots(db: Database, executor: object = None) -> int:
    used = sum(attempt.executor is executor for attempt in db.tries.values())
    return min(db.version.settings.parallelism - used, DEFAULT_POOL_SLOTS - len(db.tries))


def _shares_limit_with(db: Database, run: Run) -> object:
    return run if db.version.max_active_tasks_is_per_run else run.owner


def limit_reached(db: Database, ti: TaskInstance, busy: int | None = None) -> Reason | None:
    row = ti.run.owner
    if busy is None:
        group = _shares_limit_with(db, ti.run)
        busy = sum(_shares_limit_with(db, other.run) is group for other in db.tries)
    if busy >= row.dag.max_active_tasks:
        return Reason(Why.MAX_ACTIVE_TASKS, (row.dag.max_active_tasks,))
    if (limit := row.dag.tasks.get(ti.task_id, ti.task).max_active_tis_per_dag) is not None:
        others = (*db.tries, *db.awaiting)
        if sum(it.run.owner is row and it.task_id == ti.task_id for it in others) >= limit:
            return Reason(Why.MAX_ACTIVE_TIS, (limit,))
    return None


def start_try(db: Database, ti: TaskInstance, executor: object = None, first: bool = False) -> None:
    """The worker reads the DAG file for itself, and renders the task's templates."""
    row = ti.run.owner
    dag = row.dag if row.listed and not db.outage else db.folder.find_dag(row.dag, db.now)
    task = dag.tasks.get(ti.task_id) if dag else None
    checks = db.version.worker_checks_again
    if not dag or not task or (checks and not _may_still_run(db, ti, dag, task, first)):
        if executor is None:  # a backfill command never hears of it, and waits for ever
            _turn_away(db, ti, task)
        return
    ti.become(State.RUNNING, db.now)
    ti.end_date = ti.rendered = None
    if not ti.resuming:
        ti.start_date, ti.result = db.now, None
    run_was = ti.run.verified, ti.run.start_date
    attempt = db.tries[ti] = Try(db.journal, dag, task, run_was, executor, db.now)
    try:
        _play(db, ti, attempt)
    except AirtimeError as error:
        attempt.error = str(error).rstrip(".")


def _turn_away(db: Database, ti: TaskInstance, task: Task | None) -> None:
    if task:
        _fail(db, ti, task, "by the time a worker took it, it could no longer run")
    elif db.version.worker_waits_for_missing_dag:
        ti.become(State.UP_FOR_RESCHEDULE, db.now)
        ti.resuming = False
    else:
        ti.decide(State.FAILED, db.now)
        db.explain(ti, Why.TASK_FAILED, "its worker could not find it in the DAG file")


def _may_still_run(db: Database, ti: TaskInstance, dag: Dag, task: Task, first: bool) -> bool:
    """`first` excuses the first run of a backfill from depends_on_past."""
    run = ti.run
    if task.end_date and run.logical_date and run.logical_date > task.end_date:
        return False
    if runs.is_early(db, run) or dependencies.trigger_rule(db, run, dag, task) is not True:
        return False
    return first or not dependencies.waits_for_past(run, dag, task)


def _play(db: Database, ti: TaskInstance, attempt: Try) -> None:
    """Work out now how the try will end, and when."""
    dag, task = attempt.dag, attempt.task
    ti.rendered = templates.render_task(db, ti, attempt)
    if task.question:
        attempt.result = human.take_turn(db, ti, attempt, task.question)
        return
    takes, fails, follows = db.behaviours.get((dag.dag_id, task.task_id), USUAL)
    if follows is not None:
        paths = [follows] if isinstance(follows, str) else follows
        chosen = [templates.render(path, db, ti, attempt).strip() for path in paths]
        attempt.result = human.branch(dag, task, [name for name in chosen if name])
    if takes is None:
        takes = timedelta() if task.kind is Kind.EMPTY else MINUTE
    attempt.ends += min(takes, task.execution_timeout or takes)
    if task.execution_timeout and takes > task.execution_timeout:
        attempt.error = f"it outran its execution_timeout, {words.length(task.execution_timeout)}"
    elif ti.try_number <= fails:
        attempt.error = f"behave() makes try {ti.try_number} fail"


def end_tries(db: Database) -> bool:
    """Stop the tries whose row was changed under them, and end those whose time is up."""
    over = [
        (ti, attempt)
        for ti, attempt in db.tries.items()
        if attempt.ends <= db.now or ti.state is not State.RUNNING or not ti.run.state
    ]
    over.sort(key=lambda pair: pair[0].state is State.RUNNING)
    for ti, attempt in over:
        del db.tries[ti]
        if db.version.worker_saves_the_run_as_it_was:
            ti.run.verified = attempt.run_was[0]
            if ti.state is ti.run.state is State.RUNNING:
                ti.run.start_date = attempt.run_was[1]
        if ti.state is State.RUNNING and ti.run.state:
            _finish(db, ti, attempt)
        elif ti.run.state:
            _kill(db, ti, attempt)
    if over and db.tries:
        end_tries(db)
    return bool(over)


def _kill(db: Database, ti: TaskInstance, attempt: Try) -> None:
    db.record(attempt.dag.dag_id, Why.TASK_KILLED, ti.run.run_id, ti.task_id, ti.state)
    if ti.state is State.RESTARTING and db.version.cleared_try_waits_to_retry:
        ti.become(State.UP_FOR_RETRY, db.now)
        ti.end_date = db.now
    elif ti.state is State.RESTARTING:
        db.restarting.append(ti)


def restart_cleared(db: Database) -> bool:
    while db.restarting:
        if (ti := db.restarting.pop()).state is State.RESTARTING:
            ti.max_tries = ti.try_number + ti.run.owner.dag.tasks.get(ti.task_id, ti.task).retries
            ti.become(None, db.now)
    return True


def _finish(db: Database, ti: TaskInstance, attempt: Try) -> None:
    asks, ti.resuming = attempt.task.question and not ti.resuming, False
    if attempt.error:
        _fail(db, ti, attempt.task, attempt.error)
    elif asks:
        human.wait(db, ti)
    else:
        ti.become(State.SUCCESS, db.now)
        ti.end_date, ti.result = db.now, attempt.result
        if attempt.result:
            ti.run.agenda.has_choices = True
            _skip_unchosen(db, ti, attempt.result)
    if db.version.settings.schedule_after_task_execution:
        _schedule_children(db, ti, attempt)


def _fail(db: Database, ti: TaskInstance, task: Task, error: str) -> None:
    retries = ti.try_number <= ti.max_tries and (task.retries or not db.version.worker_checks_again)
    if retries:
        db.retries_made += 1
        limits.check_retries(db, ti)
    ti.become(State.UP_FOR_RETRY if retries else State.FAILED, db.now)
    ti.end_date, ti.archived_try = db.now, ti.try_number
    db.explain(ti, Why.TASK_RETRIES if retries else Why.TASK_FAILED, error)


def _skip_unchosen(db: Database, chooser: TaskInstance, result: Result) -> None:
    for name in sorted(result.skipped):
        ti = chooser.run.tasks.get(name)
        if ti and ti.state not in (State.RUNNING, State.SUCCESS, State.FAILED):
            ti.become(State.SKIPPED, db.now)
            ti.start_date = ti.end_date = db.now
            db.explain(ti, Why.TASK_PASSED_OVER, chooser.task_id)


def _schedule_children(db: Database, parent: TaskInstance, attempt: Try) -> None:
    """The "mini scheduler": a worker schedules its task's children, pause or outage or not.

    It goes by the DAG as it was when the try began, even if the file has been edited since. So
    it marks a newer task removed, and the scheduler's next look at the run restores that task.
    """
    run, dag = parent.run, attempt.dag
    if run.dag_seen is not dag:
        tasks.mark_removed(db, run, dag)
    for ti in tasks.find_ready(db, run, dag)[0] if run.agenda.unfinished else ():
        task = dag.tasks[ti.task_id]
        if parent.task_id in task.upstream and task.kind is not Kind.EMPTY:
            tasks.schedule(db, ti, task)
