"""An ExternalTaskSensor looks for a date that has no run. Will it get one, and what would help?"""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime

from airtime.common import words
from airtime.common.times import whole
from airtime.common.words import stamp
from airtime.model.rows import DagRow, TaskInstance
from airtime.reporting.coming_dates import NoRun, run_to_come
from airtime.reporting.deltas import better_delta
from airtime.reporting.experiments import Part
from airtime.reporting.ledger import held_at, ledger, still_holds, worded
from airtime.reporting.links import Link, name_of, needing_one, said
from airtime.scheduler.installation import Installation
from airtime.timetables.base import RunInfo


def missing_run(airflow: Installation, sensor: TaskInstance, row: DagRow, date: datetime) -> Link:
    coming = run_to_come(airflow, row, date)
    if isinstance(coming, RunInfo):
        return _not_yet(airflow, sensor, row, coming)
    lacks = f"{row.dag_id} has no run dated {stamp(date)}"
    if any(run.logical_date and whole(run.logical_date) == whole(date) for run in row.by_date):
        lacks = f"{row.dag_id} has a run in that second, but not with the same fraction of a second"
    if coming is NoRun.UNKNOWN:
        return said(f"{lacks}, and whether it will have one is unknown.", *_nearest(row, date))
    if triggers := _tasks_that_trigger(airflow, row):
        verdict = (
            f"{lacks}, and its schedule does not create one. Whether "
            f"{words.listing(triggers, 'or')} will trigger one with exactly that date is unknown."
        )
    else:
        verdict = f"{lacks}, and its schedule will never create one."
    return said(verdict, *_why_never(airflow, sensor, row, date))


def _not_yet(airflow: Installation, sensor: TaskInstance, row: DagRow, info: RunInfo) -> Link:
    is_due, held = info.run_after <= airflow.now, held_at(airflow, row, airflow.now)
    verb = "was" if is_due else "is"
    sentences = [f"That run does not exist yet. It {verb} due at {stamp(info.run_after)}."]
    if sensor.gives_up_at and sensor.gives_up_at < info.run_after:
        sentences.append(f"That is after the timeout of {sensor.task_id}.")
    if held:
        return said(*sentences, f"{row.dag_id} gets no new runs, because {still_holds(row, held)}.")
    if is_due and row.is_full():
        limit = row.dag.max_active_runs
        sentences.append(
            f"{row.dag_id} cannot start it yet, because its max_active_runs is {limit}."
        )
        return needing_one(sentences, row.running)
    return Link(sentences)


def _tasks_that_trigger(airflow: Installation, row: DagRow) -> list[str]:
    """Those that name this DAG, and those whose target is a template."""
    return [
        f"{other.dag_id}.{name}"
        for other in airflow.db.dags.values()
        for name, task in other.dag.tasks.items()
        if other.listed and "TriggerDagRunOperator" in task.classes
        if (target := str(task.arguments.get("trigger_dag_id"))) == row.dag_id or "{{" in target
    ]


def _why_never(
    airflow: Installation, sensor: TaskInstance, row: DagRow, date: datetime
) -> Iterator[Part]:
    lines = [line for line in ledger(airflow, row) if line.count == 1]
    earliest, latest, _ = row.dag.restriction
    passed = next((line for line in lines if line.date == date and not line.run), None)
    if passed and passed.why:
        yield f"That date is on its schedule, but got no run: {worded(row, passed.why)}."
        return
    yield f"It runs {row.dag.timetable.describe()}."
    if not row.dag.timetable.periodic:
        if row.runs and not row.by_date:
            yield "Its runs have no logical date, so this sensor cannot find any of them."
        yield from _nearest(row, date)
        return
    if earliest and date < earliest:
        yield f"That date is before its start_date, {stamp(earliest)}."
        return
    if latest and date > latest:
        yield f"That date is after its end_date, {stamp(latest)}."
        return
    yield from _nearest(row, date)
    if sensor.run.run_type.is_of_the_schedule:
        yield from better_delta(airflow, sensor, row, lines)
    elif sensor.run.logical_date:
        yield (
            f"The run of {name_of(sensor)} was not scheduled, so its date does not follow a "
            "schedule."
        )
    else:
        yield (
            f"The run of {name_of(sensor)} has no logical date, so the sensor uses its run_after "
            "instead."
        )


def _nearest(row: DagRow, date: datetime) -> Iterator[str]:
    dates = [run.logical_date for run in row.by_date if run.logical_date]
    place = bisect_left(dates, date)
    if near := dates[max(place - 1, 0) : place + 1]:
        subject = "runs are" if len(near) > 1 else "run is"
        yield f"Its nearest {subject} dated {words.listing(map(stamp, near))}."
