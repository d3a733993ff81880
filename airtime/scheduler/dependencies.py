"""What a task instance waits for: its upstream tasks, the run before, and its retry delay."""

import hashlib
import math
from collections import Counter
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from functools import partial

from airtime.common.times import DAY
from airtime.model.definitions import Dag, Task
from airtime.model.mapped_groups import NEED_ONLY_ONE, shared_groups
from airtime.model.reasons import Reason, Why
from airtime.model.rows import Run, RunType, TaskInstance
from airtime.model.run_agenda import WIDE, Tally
from airtime.model.states import BAD, FINISHED, GOOD, State
from airtime.scheduler import mapping, teardowns
from airtime.scheduler.installation import Installation

SUCCESS, SKIPPED, UPSTREAM_FAILED = State.SUCCESS, State.SKIPPED, State.UPSTREAM_FAILED
SHORT_CIRCUIT = "ShortCircuitOperator"


def trigger_rule(
    airflow: Installation, run: Run, dag: Dag, task: Task, map_index: int = -1
) -> bool | State:
    """True if it is met, False if it still may be, or else the state that the task gets."""
    if not task.upstream or task.trigger_rule == "always":
        return True
    direct = _by_its_parents(airflow, run, dag, task, map_index)
    if not dag.indirect:
        return direct
    return teardowns.verdict(airflow, dag, task, direct, instances_for(run, dag, task, map_index))


def instances_for(run: Run, dag: Dag, task: Task, map_index: int) -> teardowns.InstancesOf:
    """For another task's id, it gives the instances that go with this copy."""
    return lambda name: mapping.among(
        run, name, mapping.indexes(run, dag, task, map_index, dag.tasks[name])
    )


def _by_its_parents(
    airflow: Installation, run: Run, dag: Dag, task: Task, map_index: int
) -> bool | State:
    if run.copies or task.mapped_groups:
        count, total = _upstream_states(airflow, run, dag, task, map_index)
    elif len(task.upstream) > WIDE and dag is run.dag_seen:
        count = run.agenda.tally(task, partial(count_finished, run, task.upstream))
        total = len(task.upstream)
    else:
        count, total = count_finished(run, task.upstream), len(task.upstream)
    success = count.get(SUCCESS, 0)
    if success == total and task.trigger_rule == "all_success":
        return True
    if not count and total and task.trigger_rule == "all_success":
        return False
    skipped, failed = count.get(SKIPPED, 0), sum(count.get(state, 0) for state in BAD)
    done, removed = sum(count.values()) >= total, count.get(State.REMOVED, 0)
    needed = total - (removed if airflow.version.removed_upstream_passes or map_index >= 0 else 0)
    match task.trigger_rule:
        case "all_success":
            if failed or skipped:
                return UPSTREAM_FAILED if failed else SKIPPED
            if removed and 0 < success <= map_index and not _is_with_a_worker(run, task, map_index):
                return State.REMOVED
            return success >= needed
        case "all_failed":
            return SKIPPED if success or skipped else failed >= needed
        case "all_skipped":
            return SKIPPED if success or failed else skipped >= total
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
            names = [name for name in task.upstream if dag.tasks[name].is_setup]
            ended, setups = states_of(airflow, run, dag, task, map_index, names)
            if setups and not ended[SUCCESS]:
                return SKIPPED if ended[SKIPPED] >= setups else UPSTREAM_FAILED
    return done


def _is_with_a_worker(run: Run, task: Task, map_index: int) -> bool:
    """A worker may check the trigger rule again, but it never removes a copy."""
    ti = run.instance(task.task_id, map_index)
    return ti is not None and ti.state in (State.SCHEDULED, State.QUEUED)


def count_finished(run: Run, task_ids: Iterable[str]) -> Tally:
    count: Tally = {}
    if run.copies:
        task_ids = [ti.name for name in task_ids for ti in run.instances_of(name)]
    for name in task_ids:
        if (ti := run.tasks.get(name)) and ti.state in FINISHED:
            count[ti.state] = count.get(ti.state, 0) + 1
    return count


def states_of(
    airflow: Installation, run: Run, dag: Dag, task: Task, map_index: int, task_ids: Collection[str]
) -> tuple[Counter[State | None], int]:
    """How the instances that one copy waits for have ended, and how many of them there are."""
    sees_all = _sees_every_copy(airflow, task, map_index)
    instances_of = run.instances_of if sees_all else instances_for(run, dag, task, map_index)
    instances = [ti for name in task_ids for ti in instances_of(name)]
    is_mapped = any(dag.tasks[name].is_mapped for name in task_ids)
    count: Counter[State | None] = Counter(ti.state for ti in instances if ti.state in FINISHED)
    return count, len(instances if is_mapped else task_ids)


def _sees_every_copy(airflow: Installation, task: Task, map_index: int) -> bool:
    """In a mapped group, a rule that needs only one upstream task may look at all the items."""
    if airflow.version.one_success_looks_at_every_copy:
        return task.trigger_rule in NEED_ONLY_ONE
    needs_one = task.trigger_rule in (*NEED_ONLY_ONE, "none_failed_min_one_success")
    return needs_one and map_index < 0


def _upstream_states(
    airflow: Installation, run: Run, dag: Dag, task: Task, map_index: int
) -> tuple[Tally, int]:
    """What `states_of` would give. For tasks outside its mapped group, the agenda has a tally."""
    own = _upstream_in_its_group(dag, task)
    others = [name for name in task.upstream if name not in own]
    if dag is not run.dag_seen or not any(dag.tasks[name].is_mapped for name in others):
        return states_of(airflow, run, dag, task, map_index, task.upstream)
    count, total = states_of(airflow, run, dag, task, map_index, own)
    count.update(run.agenda.tally(task, partial(count_finished, run, others)))
    return count, total + sum(len(run.instances_of(name)) for name in others)


def _upstream_in_its_group(dag: Dag, task: Task) -> list[str]:
    above = task.upstream if task.mapped_groups else ()
    return [name for name in above if shared_groups(task, dag.tasks[name])]


def copies_wait_alike(dag: Dag, task: Task) -> bool:
    """Whether all its copies wait for the same instances, and no branch picks among them."""
    parents = (dag.tasks[name] for name in task.upstream)
    return not _upstream_in_its_group(dag, task) and not any(
        parent.is_mapped and (parent.is_branch or parent.prompt or SHORT_CIRCUIT in parent.classes)
        for parent in parents
    )


def source_without_a_list(run: Run, task: Task) -> TaskInstance | None:
    """A task that it is mapped over, and that ended without success. No trigger rule helps then."""
    found = (run.instance(name) for name in sorted(mapping.sources(mapping.expansions(task)[:1])))
    ended = [ti for ti in found if ti and ti.state in FINISHED and ti.state is not SUCCESS]
    return max(ended, key=lambda ti: (ti.state in BAD, ti.state is SKIPPED), default=None)


def passed_over_by(
    airflow: Installation, run: Run, dag: Dag, task: Task, map_index: int = -1
) -> str | None:
    """The parent whose choice left this task out. That still holds if the task is cleared."""
    for name in task.upstream if run.agenda.has_choices else ():
        for_all = airflow.version.branch_reaches_every_copy and not dag.tasks[name].mapping
        parent = run.instance(name, -1 if for_all else map_index)
        if parent and (result := parent.result) and parent.state in FINISHED:
            unchosen = result.followed is not None and task.task_id not in result.followed
            if unchosen or task.task_id in result.skipped:
                return parent.name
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
    if not last.instances_of(name):
        is_new = not any(
            earlier_run.instances_of(name)
            for earlier_run in run.owner.runs_before(run.logical_date)
        )
        excused = is_new and task.ignore_first_depends_on_past
        return None if excused else Reason(Why.PAST_MISSING, (last,))
    for ti in last.instances_of(name):
        if ti.state not in GOOD:
            return Reason(Why.PAST_UNSUCCESSFUL, (last, ti.state))
    for child in task.downstream if task.wait_for_downstream else ():
        for ti in last.instances_of(child):
            if ti.state not in GOOD:
                return Reason(Why.PAST_DOWNSTREAM, (last, ti.name, ti.state))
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
