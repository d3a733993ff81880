"""Does each ExternalTaskSensor look for a run that the other DAG will have?"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import Any, NamedTuple

from airtime.analysis.folder.dates import run_dated, runs_from
from airtime.analysis.folder.deployment import Deployment, plain_text, tasks_of
from airtime.analysis.folder.verdicts import Verdict, absent, unknown
from airtime.common import words
from airtime.common.errors import AirtimeError, suggest
from airtime.common.words import stamp
from airtime.model.code import DateFunction, NotKnown
from airtime.model.definitions import Dag, Task
from airtime.reporting.coming_dates import NoRun
from airtime.reporting.why import schedule_of
from airtime.timetables.base import RunInfo
from airtime.timetables.simple import Never
from airtime.versions import AIRFLOW_3

RUNS_AHEAD = 32  # of the sensor's own DAG: a month of a daily one


class Look(NamedTuple):
    """What the sensor of one run looks for, and the run with that date."""

    own: RunInfo
    date: datetime
    found: RunInfo | None


def verdicts(
    dag: Dag, present: Deployment, upgraded: Deployment | None, now: datetime
) -> Iterator[tuple[Task, Verdict]]:
    for task in tasks_of(dag, "ExternalTaskSensor"):
        try:
            verdict = _verdict(dag, task, present, upgraded, now)
        except (NotKnown, AirtimeError) as reason:
            verdict = unknown("sensor", "finds its run", str(reason).removesuffix("."))
        if verdict:
            yield task, verdict


def _verdict(
    dag: Dag, task: Task, present: Deployment, upgraded: Deployment | None, now: datetime
) -> Verdict | None:
    if not (name := plain_text(task.arguments.get("external_dag_id"))):
        raise NotKnown("its external_dag_id is not plain text")
    if not (other := present.dags.get(name)):
        return absent("sensor", "waits for", name, present)
    if verdict := _missing_task(task, other):
        return verdict
    looks = _looks(dag, task, other, present, now)
    if verdict := _missing_date(looks, task, other, present):
        return verdict
    return _after_upgrade(looks, dag, task, upgraded, now) if upgraded else None


def _missing_task(task: Task, other: Dag) -> Verdict | None:
    one, several = (task.arguments.get(name) for name in ("external_task_id", "external_task_ids"))
    names = map(plain_text, several if isinstance(several, list | tuple) else [one])
    if not (lacking := [name for name in names if name and name not in other.tasks]):
        return None
    if other.unknown_tasks:
        raise NotKnown(f"the tasks of {other.dag_id} are not known")
    return Verdict(
        "sensor-missing-task",
        "error",
        f"waits for the task {lacking[0]}, which {other.dag_id} does not have. "
        f"{suggest(lacking[0], other.tasks)}",
    )


def _looks(dag: Dag, task: Task, other: Dag, airflow: Deployment, now: datetime) -> list[Look]:
    if not airflow.has_fixed_dates(dag):
        raise NotKnown("its own DAG's dates do not follow from a schedule alone")
    if not airflow.has_fixed_dates(other) and not _has_no_dates(other, airflow):
        raise NotKnown(f"the dates of {other.dag_id} do not follow from a schedule alone")
    looks = []
    for own in islice(runs_from(dag, now), RUNS_AHEAD):
        for date in _sought(task, own, now) if task.covers(own.interval.start) else ():
            found = run_dated(other, date) if other.timetable.periodic else NoRun.NEVER
            if found is NoRun.UNKNOWN:
                raise NotKnown(f"the schedule of {other.dag_id} gives no answer")
            looks.append(Look(own, date, found if isinstance(found, RunInfo) else None))
    return looks


def _has_no_dates(dag: Dag, airflow: Deployment) -> bool:
    """It has no schedule. On Airflow 3, a run that an asset starts has no logical date."""
    if dag.unsimulated or not isinstance(dag.timetable, Never):
        return False
    return not (dag.assets and airflow.version.asset_runs_have_dates)


def _sought(task: Task, run: RunInfo, now: datetime) -> tuple[datetime, ...]:
    def no_context(names: frozenset[str]) -> dict[str, Any]:
        if names:
            raise NotKnown("its execution_date_fn takes the context of a run")
        return {}

    delta, function = (
        task.arguments.get(name) for name in ("execution_delta", "execution_date_fn")
    )
    if isinstance(function, DateFunction):
        return function.dates(run.interval.start, now, no_context)
    if function or not isinstance(delta, timedelta | None):
        raise NotKnown(
            "the date that it looks for is worked out by code that airtime does not have"
        )
    return (run.interval.start - (delta or timedelta()),)


def _missing_date(looks: list[Look], task: Task, other: Dag, airflow: Deployment) -> Verdict | None:
    if not (misses := [look for look in looks if not look.found]):
        return None
    if airflow.triggered & {other.dag_id, None}:
        raise NotKnown(f"a task may trigger {other.dag_id} with a date that is not on its schedule")
    missed, runs = (len({look.own for look in some}) for some in (misses, looks))
    always, first = missed == runs, misses[0]
    text = (
        f"looks for a run that the schedule of {other.dag_id} never makes, in "
        f"{'all' if always else missed} of its next {words.count(runs, 'run')} on "
        f"{airflow.version}. The run dated {stamp(first.own.interval.start)} looks for "
        f"{stamp(first.date)}, and {other.dag_id} runs {schedule_of(other)}"
    )
    if other.assets:
        text += ", with no logical date"
    elif (end := other.restriction.latest) and first.date > end:
        text += f", until {stamp(end)}"
    elif following := next(runs_from(other, first.date), None):
        text += f": its next date is {stamp(following.interval.start)}"
    by_hand = not other.timetable.periodic and not other.assets  # someone may give it that date
    is_fatal = always and not by_hand and not task.arguments.get("soft_fail")
    return Verdict("sensor-date-never", "error" if is_fatal else "warning", f"{text}.")


def _after_upgrade(
    before: list[Look], dag: Dag, task: Task, airflow: Deployment, now: datetime
) -> Verdict | None:
    """Runs are paired by when they start, since the upgrade changes the dates that they carry."""
    new, other = airflow.dags.get(dag.dag_id), airflow.dags.get(task.arguments["external_dag_id"])
    if not new or not other or task.task_id not in new.tasks:
        raise NotKnown(f"one of the two DAGs is not known on {AIRFLOW_3}")
    try:
        after = _looks(new, new.tasks[task.task_id], other, airflow, now)
    except NotKnown as reason:
        raise NotKnown(f"on {AIRFLOW_3}, {reason}") from None
    if verdict := _missing_date(after, task, other, airflow):
        return Verdict("sensor-after-upgrade", "warning", verdict.text)
    was, will_be = _last_awaited(before), _last_awaited(after)
    for start in sorted(was.keys() & will_be.keys()):
        if was[start] != will_be[start]:
            wait = will_be[start] - start
            late = f" So it waits {words.exact_length(wait)}." if wait > timedelta() else ""
            return Verdict(
                "sensor-after-upgrade",
                "warning",
                f"waits for another run of {other.dag_id} after the upgrade. At {stamp(start)} it "
                f"waits for the one due at {stamp(was[start])}, and on {AIRFLOW_3} for the one "
                f"due at {stamp(will_be[start])}.{late} Keep the dates of both DAGs.",
            )
    return None


def _last_awaited(looks: list[Look]) -> dict[datetime, datetime]:
    """By the start of each run, when the last run that it waits for falls due."""
    ordered = sorted(looks, key=lambda look: look.date)
    return {look.own.run_after: look.found.run_after for look in ordered if look.found}
