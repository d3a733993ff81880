"""What a person can do to history: trigger, clear, mark and delete.

Each action checks all that it needs before it changes a row, so a refusal changes nothing.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, SupportsIndex

from airtime.common import words
from airtime.common.errors import Refused, suggest
from airtime.model import setups
from airtime.model.loaded import Loaded
from airtime.model.reasons import Why
from airtime.model.rows import NO_VERSION, DagRow, Run, RunType, TaskInstance
from airtime.model.states import BAD, FINISHED, State
from airtime.scheduler import mapping, params, runs, tasks
from airtime.scheduler.airflow2 import accidents
from airtime.scheduler.installation import Installation
from airtime.timetables.base import NoAnswer

AT_WORK = {State.RUNNING, State.AWAITING_INPUT, State.DEFERRED, State.UP_FOR_RESCHEDULE}


def find_dag(airflow: Installation, dag_id: object) -> DagRow:
    if isinstance(dag_id, str) and dag_id in airflow.db.dags:
        return airflow.db.dags[dag_id]
    broken = [
        f" {name} did not load: {loaded.problem}"
        for name, loaded in airflow.db.parsed.items()
        if loaded.problem
    ]
    shown = repr(dag_id) if isinstance(dag_id, str) else "by that name: give its dag_id, in quotes"
    raise Refused(f"There is no DAG {shown}. {suggest(dag_id, airflow.db.dags)}{''.join(broken)}")


def find_run(row: DagRow, run: object) -> Run:
    """By its id, or by its position in order of creation."""
    if isinstance(run, str) and run in row.runs:
        return row.runs[run]
    if isinstance(run, SupportsIndex) and -len(row.runs) <= int(run) < len(row.runs):
        return list(row.runs.values())[run]
    raise Refused(
        f"{row.dag_id} has no run {run!r}. It has {words.count(len(row.runs), 'run')}: give a "
        "run_id, or a position (0 for the first, -1 for the newest)."
    )


def find_task(run: Run, task_id: object, map_index: int | None = None) -> TaskInstance:
    """With no map_index, a mapped task's first copy."""
    if isinstance(task_id, str) and (found := run.instances_of(task_id)):
        if ti := found[0] if map_index is None else run.instance(task_id, map_index):
            return ti
        first, last = found[0].map_index, found[-1].map_index
        has = f"Its copies are {first} to {last}." if last >= 0 else "It has no copies."
        raise Refused(f"In {run}, {task_id} has no map_index {map_index}. {has}")
    if isinstance(task_id, str) and task_id in run.owner.dag.tasks:
        raise Refused(
            f"{run} has no task instance for {task_id!r}: that task was never added to the run."
        )
    known = dict.fromkeys(ti.task_id for ti in run.instances())
    raise Refused(f"{run} has no task {task_id!r}. {suggest(task_id, known)}")


def need_file(row: DagRow) -> None:
    if not row.listed:
        raise Refused(f"No file defines the DAG {row.dag_id!r} any more.")


def need_definition(airflow: Installation, row: DagRow) -> None:
    if not airflow.version.remembers_unlisted_dags or row.versions[-1].number == NO_VERSION:
        need_file(row)


def trigger(
    airflow: Installation,
    row: DagRow,
    logical_date: datetime | None,
    conf: Mapping[str, Any] | None = None,
) -> Run:
    """The timetable infers the interval from the logical date."""
    need_file(row)
    if logical_date is None and airflow.version.manual_runs_need_a_date:
        logical_date = airflow.now
    if logical_date and (other := row.run_on(logical_date)):
        raise Refused(f"{other} already has that logical date. Clear it to run it again.")
    if fault := params.fault(row.dag.params, conf or {}):
        raise Refused(f"Airflow rejects this run of {row.dag_id}: {fault}.")
    try:
        interval = row.dag.timetable.manual_interval(logical_date) if logical_date else None
    except NoAnswer as failure:
        raise Refused(str(failure)) from None
    run = runs.new_run(airflow, row, RunType.MANUAL, logical_date, interval, airflow.now)
    run.conf = conf or run.conf
    runs.set_state(airflow, run, State.QUEUED)
    return run


def clear(
    airflow: Installation,
    run: Run,
    task_id: str | None,
    downstream: bool,
    latest: bool,
    map_index: int | None = None,
) -> None:
    need_definition(airflow, run.owner)
    chosen, along = clearable(airflow, run), []
    if task_id is not None:
        named = set(mapping.chosen(airflow, run, run.owner.dag, task_id, map_index, downstream))
        chosen = [ti for ti in chosen if ti in named]
        along = _setups_and_teardowns(run, task_id, downstream)
        if not chosen and not along and find_task(run, task_id, map_index):
            raise Refused(f"The DAG no longer has the task {task_id!r}, so it cannot be cleared.")
    elif map_index is not None:
        raise Refused("A map_index names one copy of a task, so give the task_id too.")
    elif not chosen:
        raise Refused(f"{run} has no instance of any task that the DAG has now: nothing to clear.")
    reset(airflow, run, chosen + along, latest)
    for ti in along:
        airflow.log.record(run.owner.dag_id, Why.TASK_CLEARED_ALONG, run.run_id, ti.name)


def _setups_and_teardowns(run: Run, task_id: str, downstream: bool) -> list[TaskInstance]:
    """Those that are cleared with a task, and with what is downstream of it."""
    dag = run.owner.dag
    names = {task_id, *(dag.below(task_id) if downstream else ())} & dag.tasks.keys()
    along = setups.along_with(dag.tasks, names) - names
    return [ti for name in sorted(along) for ti in run.instances_of(name)]


def clearable(airflow: Installation, run: Run) -> list[TaskInstance]:
    known, removed_too = run.owner.dag.tasks, airflow.version.clears_removed_tasks
    return [ti for ti in run.instances() if removed_too or ti.task_id in known]


def reset(
    airflow: Installation, run: Run, chosen: Iterable[TaskInstance], latest: bool = False
) -> None:
    """Clearing keeps try_number and the old dates, gives new retries, and queues the run."""
    row, chosen = run.owner, list(chosen)
    latest = (latest or run.version.number == NO_VERSION) and airflow.version.has_dag_versions
    for ti in chosen:
        if ti.state not in FINISHED and ti.archived_try != ti.try_number:
            ti.end_date = airflow.now
        ti.archived_try, ti.first_poke = ti.try_number, None
        if ti.state is State.RUNNING:
            ti.become(State.RESTARTING, airflow.now)
            continue
        ti.become(None, airflow.now)
        ti.task = row.dag.tasks.get(ti.task_id, ti.task)
        ti.max_tries, ti.resuming = ti.try_number + ti.task.retries, None
        ti.version = row.versions[-1] if latest else ti.version
    if chosen and latest:
        run.version = row.versions[-1]
        run.version.runs.append(run)
    if chosen and run.state in FINISHED:
        run.examined_at = None
        runs.set_state(airflow, run, State.QUEUED)
        if latest:
            tasks.add_missing(airflow, run, row.dag)
            tasks.mark_removed(airflow, run, row.dag)
    run.dag_seen = None
    airflow.agenda.wake(row)


def mark_run(airflow: Installation, run: Run, state: State) -> None:
    """Active tasks get the run's state, and those that have not started are skipped."""
    dag = run.owner.dag
    if state is State.RUNNING and not airflow.version.can_set_a_run_running:
        raise Refused(
            f"{airflow.version} cannot set a run to running. Mark it queued, or clear it."
        )
    if state is not State.RUNNING:
        need_definition(airflow, run.owner)
    if state in FINISHED and not _mark_all_but_teardowns(airflow, run, state):
        airflow.log.record(dag.dag_id, Why.RUN_LEFT_TO_TEARDOWNS, run.run_id, state)
        return
    runs.set_state(airflow, run, state)
    if state is State.RUNNING:
        run.start_date = airflow.now
    run.reason = airflow.log.record(dag.dag_id, Why.RUN_MARKED, run.run_id, state)


def _mark_all_but_teardowns(airflow: Installation, run: Run, state: State) -> bool:
    """Returns whether the run gets the state too. It does not if a teardown may have to run.

    If one copy of a mapped task is active, all its copies are marked.
    """
    dag = run.owner.dag
    teardowns = {name for name, task in dag.tasks.items() if task.is_teardown}
    work = dag.tasks.keys() - teardowns
    covers_all = state is State.SUCCESS and airflow.version.marking_success_covers_all_tasks
    active = {ti.task_id for ti in run.instances() if ti.state in AT_WORK}
    marked = work if covers_all else work & active
    if marked:
        accidents.update_before_marking(airflow, run)
    for ti in run.instances():
        if ti.task_id in marked and ti.state is not state:
            _mark(airflow, ti, state)
        elif ti.task_id in work and ti.state not in FINISHED:
            _mark(airflow, ti, State.SKIPPED)
    if covers_all:
        return not teardowns
    return all(ti.state in FINISHED for name in teardowns for ti in run.instances_of(name))


def mark_task(
    airflow: Installation, run: Run, task_id: str, state: State, map_index: int | None = None
) -> None:
    """Failed tasks downstream of it are cleared, and only that queues a finished run again.

    So are the failed setups and teardowns of all these.
    """
    need_definition(airflow, run.owner)
    dag, first = run.owner.dag, find_task(run, task_id, map_index)
    if task_id not in dag.tasks:
        raise Refused(f"The DAG no longer has the task {task_id!r}, so it cannot be marked.")
    if map_index is None and first.map_index >= 0 and airflow.version.marks_one_copy_at_a_time:
        raise Refused(
            f"{task_id} is mapped, and the REST API of {airflow.version} marks one copy at a "
            "time. Give a map_index."
        )
    chosen = run.instances_of(task_id) if map_index is None else (first,)
    changes_nothing = all(ti.state is state for ti in chosen)
    if changes_nothing and airflow.version.refuses_a_mark_that_changes_nothing:
        raise Refused(f"{task_id if map_index is None else first.name} is already {state}.")
    accidents.update_before_marking(airflow, run)
    for ti in chosen:
        if ti.state is not state:
            _mark(airflow, ti, state)
    names = {task_id, *dag.below(task_id)}
    names |= setups.along_with(dag.tasks, names)
    is_whole_dag = len(names) == len(dag.tasks)  # then Airflow does not filter by task
    failed = (ti for ti in clearable(airflow, run) if ti.state in BAD and ti.task_id != task_id)
    reset(airflow, run, (ti for ti in failed if is_whole_dag or ti.task_id in names))


def _mark(airflow: Installation, ti: TaskInstance, state: State) -> None:
    ti.decide(state, airflow.now)
    airflow.log.record_for(ti, Why.TASK_MARKED, state)


def delete_run(airflow: Installation, run: Run) -> None:
    if run.state is State.RUNNING and not airflow.version.can_delete_a_running_run:
        raise Refused(f"{airflow.version} does not delete a running run. Mark it failed first.")
    row = run.owner
    runs.set_state(airflow, run, None)
    del row.runs[run.run_id]
    if run.logical_date:
        row.by_date.remove(run)
        row.deleted_dates.add(run.logical_date)


def delete_dag(airflow: Installation, row: DagRow) -> None:
    """If its file is still there, the next parse finds a new DAG, paused and with no history."""
    if any(ti.run.owner is row for ti in airflow.executor.tries):
        raise Refused(f"{row.dag_id} has tasks running. Wait for them, or mark them first.")
    for run in row.runs.values():
        runs.set_state(airflow, run, None)
    del airflow.db.dags[row.dag_id]
    airflow.db.holds = [hold for hold in airflow.db.holds if hold.dag_id != row.dag_id]
    airflow.db.open_holds = {
        key: hold for key, hold in airflow.db.open_holds.items() if hold.dag_id != row.dag_id
    }
    airflow.agenda.forget(row)
    unread = {row.dag.file: Loaded()} if row.dag.file in airflow.db.parsed else {}
    airflow.db.parsed = {**airflow.db.parsed, **unread}
