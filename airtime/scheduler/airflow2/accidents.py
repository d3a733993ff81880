"""Things that Airflow 2.11 does which nobody designed, and which its rows show all the same.

Each names a recording in tests/conformance/ that needs it. On another version each does nothing.
"""

from airtime.model.definitions import Dag, Task
from airtime.model.rows import Run, TaskInstance
from airtime.model.states import State
from airtime.scheduler import dependencies, processor, tasks
from airtime.scheduler.installation import Installation, Try


def worker_refuses(
    airflow: Installation, ti: TaskInstance, dag: Dag, task: Task, ignore_past: bool
) -> bool:
    """The worker checks a task's dependencies again, against the file as it is by then.

    Recording: mixed/edit-under-a-backfill
    """
    if not airflow.version.worker_checks_again:
        return False
    run = ti.run
    has_ended = task.end_date and run.logical_date and run.logical_date > task.end_date
    if has_ended or run.is_early(airflow.now):
        return True
    if dependencies.trigger_rule(airflow, run, dag, task, ti.map_index) is not True:
        return True
    return not ignore_past and bool(dependencies.waits_for_past(run, dag, task))


def has_lost_its_retries(airflow: Installation, task: Task) -> bool:
    """An edit to retries=0 stops the retries that a task instance was granted before.

    Recording: history/edit-takes-retries-away
    """
    return airflow.version.worker_checks_again and not task.retries


def save_the_run_as_it_was(airflow: Installation, ti: TaskInstance, attempt: Try) -> None:
    """A worker writes back the run's row as it read it, over whatever has changed since.

    Recording: history/add-task-while-running
    """
    if airflow.version.worker_saves_the_run_as_it_was:
        ti.run.verified, start_date = attempt.run_as_it_was
        if ti.state is ti.run.state is State.RUNNING:
            ti.run.start_date = start_date


def run_the_mini_scheduler(airflow: Installation, parent: TaskInstance, dag: Dag) -> None:
    """A worker schedules its task's children, even in a pause or an outage.

    It goes by the DAG as it was when the try began. So it marks a newer task removed, and the
    scheduler brings that task back when it next examines the run.

    Recording: history/outage
    """
    if not airflow.version.settings.schedule_after_task_execution:
        return
    run = parent.run
    if run.dag_seen is not dag:
        tasks.mark_removed(airflow, run, dag)
    ready, _ = tasks.find_ready(airflow, run, dag)
    for ti in ready:
        task = dag.tasks[ti.task_id]
        if parent.task_id in task.upstream and not task.needs_no_worker:
            tasks.schedule(airflow, ti, task)


def retry_a_cleared_try(airflow: Installation, ti: TaskInstance) -> bool:
    """A task that is cleared while it runs counts as having failed, and waits for retry_delay.

    Recording: history/clear-running-task
    """
    if airflow.version.cleared_try_waits_to_retry:
        ti.become(State.UP_FOR_RETRY, airflow.now)
        ti.end_date = airflow.now
    return airflow.version.cleared_try_waits_to_retry


def rewind_the_schedule(airflow: Installation, ended: Run) -> None:
    """When an old run ends, the next run becomes the one just after it, which refills a gap.

    Recording: history/delete-runs
    """
    if airflow.version.rewinds_when_a_run_ends and ended.run_type.is_of_the_schedule:
        processor.plan_if_room(airflow, ended.owner, ended.interval)


def update_before_marking(airflow: Installation, run: Run) -> None:
    """Marking gives the run the tasks that the DAG has now, even if the run ended long ago.

    Recording: mixed/mark-above-a-removed-task
    """
    if airflow.version.marking_updates_the_run:
        verified = run.verified
        tasks.add_missing(airflow, run, run.owner.dag)
        tasks.mark_removed(airflow, run, run.owner.dag)
        run.verified = verified
