"""fail_fast, which Airflow 2 calls fail_stop: one failed task stops the rest of its run."""

from airtime.model.reasons import Why
from airtime.model.rows import TaskInstance
from airtime.model.states import State
from airtime.scheduler.installation import Installation

LEFT_ALONE = (State.SUCCESS, State.FAILED, State.SKIPPED)


def stop_the_rest(airflow: Installation, failed: TaskInstance) -> None:
    """Running tasks fail with no retry, and the others are skipped.

    Teardowns are spared, and so are the other copies of the task that failed.
    """
    dag = failed.run.owner.dag
    if not dag.fail_fast:
        return
    for ti in failed.run.instances():
        task = dag.tasks.get(ti.task_id, ti.task)
        if ti.task_id == failed.task_id or ti.state in LEFT_ALONE or task.is_teardown:
            continue
        if ti.state is State.RUNNING:
            ti.become(State.FAILED, airflow.now)
        else:
            ti.decide(State.SKIPPED, airflow.now)
        argument = airflow.version.fail_fast_argument
        airflow.log.record_for(ti, Why.TASK_STOPPED_FAST, ti.state, argument, failed.name)
