"""How big a simulation may grow. Each limit is far above what a lesson needs."""

from datetime import datetime
from itertools import takewhile

from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.common.times import SECOND, whole
from airtime.model.rows import DagRow, Run, TaskInstance
from airtime.scheduler.installation import Installation
from airtime.timetables.base import Restriction, sample
from airtime.timetables.simple import Continuous

MAX_RUNS = 100_000
MAX_TASK_INSTANCES = 1_000_000
MAX_RETRIES = 100_000
MAX_TRIES_OF_ONE_TASK = 5_000
LAPS = 3  # a DAG that has led to itself so often is in a loop
LOOP_SAMPLE = 200  # runs, over which the pace of loops is timed


class TooMuch(AirtimeError):
    """The step is refused. Airflow itself would go on."""


def check_counts(airflow: Installation) -> None:
    if airflow.db.runs_made > MAX_RUNS or airflow.db.tasks_made > MAX_TASK_INSTANCES:
        raise TooMuch(
            f"A simulation holds up to {MAX_RUNS:,} runs and {MAX_TASK_INSTANCES:,} task "
            "instances, and this would need more. Simulate a shorter time."
        )
    if airflow.db.runs_made % LOOP_SAMPLE == 0:
        _check_continuous(airflow)


def _check_continuous(airflow: Installation) -> None:
    for row in airflow.agenda.dags:
        if isinstance(row.dag.timetable, Continuous) and len(row.by_date) >= LOOP_SAMPLE:
            latest = row.by_date[-LOOP_SAMPLE:]
            if all(airflow.now - run.created_at < SECOND for run in latest):
                raise TooMuch(
                    f"{row.dag_id} is @continuous, and its runs take no time in a simulation, so "
                    "they would never end. Give it a task that takes time, such as a BashOperator."
                )


def check_retries(airflow: Installation, ti: TaskInstance) -> None:
    """With no retry_delay, a task that always fails would retry without the clock ever moving."""
    if airflow.db.retries_made > MAX_RETRIES or ti.try_number >= MAX_TRIES_OF_ONE_TASK:
        raise TooMuch(
            f"A simulation holds up to {MAX_TRIES_OF_ONE_TASK:,} tries of one task instance and "
            f"{MAX_RETRIES:,} retries in all, and this would need more: {ti.task_id} in "
            f"{ti.run.owner.dag_id} has failed try {ti.try_number:,}, with "
            f"retries={ti.task.retries:,}. Give it fewer retries, or simulate a shorter time."
        )


def check_chain(airflow: Installation, cause: Run, effect: Run) -> None:
    """One run has led to another. Refuse a loop that would pass the limit in the time asked for."""
    db, dag_id = airflow.db, effect.owner.dag_id
    chain = effect.chain = (*cause.chain, cause.owner.dag_id)[-LAPS * len(db.dags) :]
    if chain.count(dag_id) < LAPS:
        return
    db.runs_in_loops += 1
    if db.runs_in_loops % LOOP_SAMPLE == 1:
        db.loops_timed_from = airflow.now
    if db.runs_in_loops % LOOP_SAMPLE or not db.loops_timed_from:
        return
    took = whole(airflow.now) - whole(db.loops_timed_from)
    left = (airflow.clock.bound_for or airflow.now) - airflow.now
    if not took or left / took * LOOP_SAMPLE > MAX_RUNS - max(db.runs_made, db.runs_in_loops):
        loop = chain[len(chain) - 1 - chain[::-1].index(dag_id) :]
        raise TooMuch(
            f"These DAGs start each other without end: {' → '.join([*loop, dag_id])}. Airflow "
            f"would continue forever, but a simulation holds up to {MAX_RUNS:,} runs. Break the "
            f"loop{', or simulate a shorter time' if took else ''}."
        )


def check_schedules(airflow: Installation, until: datetime) -> None:
    """Refuse at once what would pass a limit, and say by how much."""
    airflow.agenda.wake_due(until, paused_too=False)
    for row in () if airflow.outage else airflow.agenda.dags:
        if row.listed and not row.is_paused and row.next_run:
            start = row.next_run.interval.start
            check_range(airflow, row, row.dag.restriction._replace(earliest=start), until)


def check_range(airflow: Installation, row: DagRow, limits: Restriction, until: datetime) -> None:
    timetable, size = row.dag.timetable, len(row.dag.tasks) or 1
    room = min(
        MAX_RUNS - airflow.db.runs_made, (MAX_TASK_INSTANCES - airflow.db.tasks_made) // size
    )
    until = min(until, limits.latest or until)
    if limits.earliest and (until - limits.earliest) / timetable.shortest_gap() > room:
        owed = takewhile(
            lambda run: run.run_after <= until, timetable.runs(None, limits, airflow.now)
        )
        if (count := sample(owed, until)[1]) > room:
            raise TooMuch(
                f"That would be about {words.roughly(count)} runs: {row.dag_id} runs "
                f"{timetable.describe()}, from {words.stamp(limits.earliest)} to "
                f"{words.stamp(until)}. Airflow would try to make them all, but a simulation "
                f"holds up to {MAX_RUNS:,} runs and {MAX_TASK_INSTANCES:,} task instances. "
                "Turn catchup off, or simulate a shorter time."
            )
