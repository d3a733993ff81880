"""What setups and teardowns add to a task's trigger rule."""

from collections.abc import Callable, Sequence

from airtime.model.definitions import Dag, Task
from airtime.model.reasons import Reason, Why
from airtime.model.rows import Run, TaskInstance
from airtime.model.states import BAD, FINISHED, SCHEDULABLE, State
from airtime.scheduler.installation import Installation

InstancesOf = Callable[[str], Sequence[TaskInstance]]  # those of a task id that count here


def verdict(
    airflow: Installation, dag: Dag, task: Task, direct: bool | State, instances_of: InstancesOf
) -> bool | State:
    """`direct` is what the trigger rule says. Whatever that is, work needs its setups."""
    if spoiled := spoiled_setup(dag, task, instances_of):
        return State.UPSTREAM_FAILED if spoiled.state in BAD else State.SKIPPED
    return False if direct is True and waits_for(airflow, dag, task, instances_of) else direct


def spoiled_setup(dag: Dag, task: Task, instances_of: InstancesOf) -> TaskInstance | None:
    """An indirect setup of this task that has failed, or else one that was skipped."""
    names = () if task.is_teardown else dag.indirect.get(task.task_id, ())
    setups = [ti for name in names for ti in instances_of(name)]
    failed = (ti for ti in setups if ti.state in BAD)
    skipped = (ti for ti in setups if ti.state is State.SKIPPED)
    return next(failed, None) or next(skipped, None)


def waits_for(
    airflow: Installation, dag: Dag, task: Task, instances_of: InstancesOf
) -> Reason | None:
    if task.is_teardown and not airflow.version.teardown_waits_for_all_its_work:
        return None
    enough = FINISHED if task.is_teardown else {State.SUCCESS, State.REMOVED}
    names = [
        name
        for name in dag.indirect.get(task.task_id, ())
        if not (found := instances_of(name)) or any(ti.state not in enough for ti in found)
    ]
    why = Why.WORK_UNFINISHED if task.is_teardown else Why.SETUP_UNFINISHED
    return Reason(why, (names,)) if names else None


def check_again(run: Run, dag: Dag) -> None:
    """The agenda follows only arrows, so it does not know when these tasks become ready."""
    for task_id in dag.indirect:
        for ti in run.instances_of(task_id):
            if ti.state in SCHEDULABLE:
                run.agenda.check_again(ti.name)
