"""A difference, in words that name what happened and what should have."""

from airtime.common import words
from airtime.common.times import whole
from airtime.judge.copies import copy_of
from airtime.judge.differences import Difference, Kind
from airtime.judge.free import Free
from airtime.judge.work import Deed, Sort, Work, deeds
from airtime.model.reasons import Reason, Why
from airtime.model.rows import TaskInstance
from airtime.model.states import State
from airtime.simulation.door import Simulation

TRY_FAILURES = (Why.TASK_FAILED, Why.TASK_RETRIES)


def sentence(difference: Difference, sim: Simulation, free: Free) -> str:
    """`sim` is the play of the file that is judged."""
    kind, work, wanted, count = difference
    zone = (wanted or work).zone
    run, start = f"the run due at {words.stamp(work.due, zone)}", words.stamp(work.start, zone)
    task = f"the task {work.task_id}"
    match kind:
        case Kind.FLOOD:
            return f"Unpausing {work.dag_id} starts a flood of {count} old runs."
        case Kind.HOLDS_A_SLOT:
            held = words.length(work.holds_a_slot_for)
            return f"The task {work.task_id} holds a slot of {work.pool} for {held} as it waits."
        case Kind.TOO_MANY_AT_ONCE:
            return f"At {start}, {count} tasks run at the same time. The limit is {free.at_once}."
        case Kind.NEWLY_FAILING:
            return _failure(work, sim)
        case Kind.LOST if not work.task_id:
            return f"The run of {work.dag_id} should fail at {start}, but it does not."
        case Kind.LOST if free.when:
            return f"No task runs {_named(work)}. {_why_not(work, sim)}"
        case Kind.LOST:
            return f"Nothing runs {_named(work)} in {run}. {_why_not(work, sim)}"
        case Kind.ADDED | Kind.REPEATED if not work.task_id:
            return _failure(work, sim)
        case Kind.REPEATED:
            return f"In {run}, {task} runs {_named(work)} again, so it is done twice."
        case Kind.ADDED:
            return f"In {run}, {task} runs {_named(work)}, which should not happen."
    assert wanted, "every other kind is about a pair"
    what = f"The task {work.task_id} runs {_named(work)}" if work.task_id else "The run fails"
    match kind:
        case Kind.MOVED if not wanted.is_scheduled:
            return f"{what} in {run}. That run should not come from a schedule."
        case Kind.MOVED:
            return f"{what} in {run}. That run should be due at {words.stamp(wanted.due, zone)}."
        case Kind.EARLY:
            return f"{what} too early, at {start}. It should wait until {_start(wanted)}."
        case Kind.LATE:
            late = words.exact_length(work.start - wanted.start)
            limit = f" At most {words.length(free.late)} is allowed." if free.late else ""
            return f"{what} at {start}, which is {late} late.{limit}"
    return _change(work, wanted, free, f"In {run}, {task}")


def _change(work: Work, wanted: Work, free: Free, task: str) -> str:
    if work.deed.spelling != wanted.deed.spelling:
        if work.deed.sort is wanted.deed.sort is not Sort.COMMAND:
            return f"{task} has other code, arguments or dates than it should have."
        if work.deed.sort is Sort.CODE or any(mark in work.deed.text for mark in "⟨$`"):
            return (
                f"{task} runs {_named(work)}, and airtime cannot tell what that does. "
                f"Use a template that gives {_named(wanted)}."
            )
        return f"{task} runs {_named(work)}. It should run {_named(wanted)}."
    if work.dag_id != wanted.dag_id and not free.dag_ids:
        return (
            f"The dag_id is {work.dag_id}, but it should stay {wanted.dag_id}. "
            "To Airflow, another dag_id is another DAG, with no history."
        )
    if work.task_id != wanted.task_id and not free.task_ids:
        return f"{task} runs {_named(work)}, which the task {wanted.task_id} should run."
    if work.pool != wanted.pool:
        return f"{task} runs in the pool {work.pool}. It should run in {wanted.pool}."
    if work.outcome is not wanted.outcome:
        return f"{task} ends as {work.outcome}. It should end as {wanted.outcome}."
    return f"{task} has the env {work.deed.env or 'None'}. It should be {wanted.deed.env}."


def line(work: Work) -> str:
    """For a list of work."""
    return f"{_start(work)}  {work.deed.text if work.task_id else 'the run fails'}"


def _named(work: Work) -> str:
    return f"“{work.deed.text}”" if work.deed.sort is Sort.COMMAND else work.deed.text


def _start(work: Work) -> str:
    return words.stamp(work.start, work.zone)


def _failure(work: Work, sim: Simulation) -> str:
    if not work.task_id:
        return f"The run {work.deed.text}"
    reasons = (
        entry.reason
        for entry in sim.log_entries
        if entry.dag_id == work.dag_id and whole(entry.time) == work.end
        if entry.reason.why in TRY_FAILURES and entry.reason.facts[0] == work.run_id
        if entry.reason.facts[1].partition("[")[0] == work.task_id  # a copy is named load[2]
    )
    return f"The task {next(reasons, f'{work.task_id} in {work.run_id} failed.')}"


def _why_not(lost: Work, sim: Simulation) -> str:
    """What became of the task that should have done the work."""
    rows = [row for row in sim.db.dags.values() if row.listed]
    runs = [run for row in rows for run in row.runs.values() if whole(run.run_after) == lost.due]
    runs = [run for run in runs if run.owner.dag_id == lost.dag_id] or runs
    tasks = [ti for run in runs for ti in run.tasks.values()]
    meant = [ti for ti in tasks if any(it.job == lost.deed.job for it in _deeds_of(ti))]
    meant = [ti for ti in tasks if ti.task_id == lost.task_id] or meant
    if meant:
        return _what_became_of(meant[0], sim)
    if waiting := [row for row in rows if row.dag.assets and row.dag_id == lost.dag_id]:
        assets = waiting[0].dag.assets
        only = " only" if assets and len([*assets.assets()]) == 1 else ""
        return f"No such run is made: {lost.dag_id} waits{only} for {assets}."
    if not runs:
        return f"No run is made for {words.stamp(lost.due, lost.zone)}."
    return "That run has no task that does it." if tasks else "That run has no tasks in it."


def _what_became_of(ti: TaskInstance, sim: Simulation) -> str:
    task = f"The task {ti.task_id}"
    if ti.state is State.SUCCESS:
        does = [deed for each in ti.run.instances_of(ti.task_id) for deed in _deeds_of(each)]
        if does[0].sort is Sort.STEERING:
            return f"{task} uses {ti.task.operator}, which does no work."
        if all(deed.is_harmless for deed in does):
            return f"{task} succeeds, but it does no work."
        return f"{task} runs {words.listing(f'“{deed.text}”' for deed in does)}, once."
    if ti.task.pool not in sim.db.pools:
        return f"{task} never starts: {Reason(Why.NO_POOL, (ti.task.pool,))}."
    if ti.state in (State.SKIPPED, State.UPSTREAM_FAILED) and ti.reason:
        return f"The task {ti.reason}"
    return f"{task} is {ti.state}." if ti.state else f"{task} is still waiting to start."


def _deeds_of(ti: TaskInstance) -> list[Deed]:
    return deeds(copy_of(ti.task, ti.map_index), dict(ti.tries[-1].rendered if ti.tries else ()))
