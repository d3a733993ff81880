"""What a task instance waits for: its upstream tasks, the run before, and its retry delay."""

import hashlib
import math
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import partial

from airtime.common.times import DAY
from airtime.model.definitions import Dag, Task
from airtime.model.reasons import Reason, Why
from airtime.model.rows import Run, RunType, TaskInstance
from airtime.model.run_agenda import WIDE, Tally
from airtime.model.states import BAD, FINISHED, GOOD, State
from airtime.scheduler.installation import Installation

SUCCESS, SKIPPED, UPSTREAM_FAILED = State.SUCCESS, State.SKIPPED, State.UPSTREAM_FAILED


def trigger_rule(airflow: Installation, run: Run, dag: Dag, task: Task) -> bool | State:
    """True if it is met, False if it still may be, or else the state that the task gets."""
    if not task.upstream or task.trigger_rule == "always":
        return True
    if len(task.upstream) > WIDE and dag is run.dag_seen:
        count = run.agenda.tally(task, partial(count_finished, run, task.upstream))
    else:
        count = count_finished(run, task.upstream)
    total, success = len(task.upstream), count.get(SUCCESS, 0)
    if success == total and task.trigger_rule == "all_success":
        return True
    skipped, failed = count.get(SKIPPED, 0), sum(count.get(state, 0) for state in BAD)
    done = sum(count.values()) == total
    needed = total - (count.get(State.REMOVED, 0) if airflow.version.removed_upstream_passes else 0)
    match task.trigger_rule:
        case "all_success":
            return UPSTREAM_FAILED if failed else SKIPPED if skipped else success >= needed
        case "all_failed":
            return SKIPPED if success or skipped else failed >= needed
        case "all_skipped":
            return SKIPPED if success or failed else skipped == total
        case "one_success":
            return bool(success) or (done and (SKIPPED if skipped == total else UPSTREAM_FAILED))
        case "one_failed":
            return bool(failed) or (done and SKIPPED)
        case "one_done":
            return bool(success or count.get(State.FAILED)) or (done and SKIPPED)
        case "none_failed":
            return UPSTREAM_FAILED if failed else success + skipped >= needed
        case "none_failed_min_one_success":
            if skipped == total:
                return SKIPPED
            if failed or (done and not success and airflow.version.min_one_success_is_strict):
                return UPSTREAM_FAILED
            return success + skipped >= needed
        case "none_skipped":
            return SKIPPED if skipped else done
        case "all_done_min_one_success":
            return SKIPPED if skipped else done and (bool(success) or UPSTREAM_FAILED)
        case "all_done_setup_success" if done:
            setups = {run.tasks[name].state for name in task.upstream if dag.tasks[name].is_setup}
            if setups and SUCCESS not in setups:
                return SKIPPED if setups == {SKIPPED} else UPSTREAM_FAILED
    return done


def count_finished(run: Run, task_ids: Iterable[str]) -> Tally:
    count: Tally = {}
    for name in task_ids:
        if (ti := run.tasks.get(name)) and ti.state in FINISHED:
            count[ti.state] = count.get(ti.state, 0) + 1
    return count


def passed_over_by(run: Run, task: Task) -> str | None:
    """The parent whose choice left this task out. That still holds if the task is cleared."""
    for name in task.upstream if run.agenda.has_choices else ():
        parent = run.tasks.get(name)
        if parent and (result := parent.result) and parent.state in FINISHED:
            unchosen = result.followed is not None and task.task_id not in result.followed
            if unchosen or task.task_id in result.skipped:
                return name
    return None


def waits_for_past(run: Run, dag: Dag, task: Task) -> Reason | None:
    """depends_on_past checks the same task in the run before. Catchup ignores manual runs."""
    if not task.depends_on_past or run.place_in_backfill == 1:
        return None
    catchup, name = dag.restriction.catchup, task.task_id
    earlier = run.owner.runs_before(run.logical_date)
    last = next(
        (
            earlier_run
            for earlier_run in earlier
            if not catchup or earlier_run.run_type is not RunType.MANUAL
        ),
        None,
    )
    if not last or not last.interval:
        return None
    if catchup and task.start_date and last.logical_date and last.logical_date < task.start_date:
        return None
    if name not in last.tasks:
        is_new = not any(
            name in earlier_run.tasks for earlier_run in run.owner.runs_before(run.logical_date)
        )
        excused = is_new and task.ignore_first_depends_on_past
        return None if excused else Reason(Why.PAST_MISSING, (last,))
    if last.tasks[name].state not in GOOD:
        return Reason(Why.PAST_UNSUCCESSFUL, (last, last.tasks[name].state))
    for child in task.downstream if task.wait_for_downstream else ():
        if child in last.tasks and last.tasks[child].state not in GOOD:
            return Reason(Why.PAST_DOWNSTREAM, (last, child, last.tasks[child].state))
    return None


def next_try_at(ti: TaskInstance, task: Task) -> datetime | None:
    """With backoff, the delay grows, plus a share that Airflow takes from a hash of the try."""
    if ti.state is State.UP_FOR_RESCHEDULE:
        return ti.next_poke
    if ti.state is not State.UP_FOR_RETRY:
        return None
    delay = task.retry_delay
    if task.backoff != 1:
        growth = task.backoff ** min(ti.try_number - 1, 64)
        least = max(1, math.ceil(delay.total_seconds() * growth))
        key = f"{ti.run.owner.dag_id}#{task.task_id}#{ti.run.logical_date}#{ti.try_number}"
        share = int(hashlib.sha1(key.encode(), usedforsecurity=False).hexdigest(), 16) % least
        delay = timedelta(seconds=min(least + share, DAY.total_seconds()))
        delay = min(delay, task.max_retry_delay or delay)
    return ti.since + delay
