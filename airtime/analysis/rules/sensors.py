"""Does each ExternalTaskSensor look for a run that the other DAG will have?"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Any, NamedTuple

from airtime.analysis.project import Case, Project
from airtime.analysis.rules.links import doubt_about, missing_dags, plain_text, tasks_of
from airtime.analysis.rules.registry import Found, rule
from airtime.analysis.rules.ticks import has_fixed_dates, has_ticks, run_dated, runs_from
from airtime.analysis.upgrade.outcome import upgrade_of
from airtime.common import words
from airtime.common.errors import AirtimeError, suggest
from airtime.common.words import stamp
from airtime.loading import edits
from airtime.model.code import DateFunction, NotKnown
from airtime.model.definitions import Dag, Task
from airtime.reporting.coming_dates import NoRun
from airtime.reporting.why import schedule_of
from airtime.timetables.base import RunInfo
from airtime.timetables.simple import Never
from airtime.versions import AIRFLOW_2, AIRFLOW_3, Version

SENSOR, OTHER = "ExternalTaskSensor", "external_dag_id"
RUNS_AHEAD = 32  # of the sensor's own DAG: a month of a daily one


class Poke(NamedTuple):
    """What the sensor of one run looks for, and the run with that date."""

    own: RunInfo
    date: datetime
    found: RunInfo | None


def _sensors(case: Case) -> Iterator[tuple[Task, Case]]:
    """Those whose other DAG is known, each with that DAG."""
    for task in tasks_of(case.dag, SENSOR):
        if other := case.project.dags.get(plain_text(task.arguments.get(OTHER)) or ""):
            yield task, other


def _dag_on(version: Version, case: Case) -> Dag:
    """Both DAGs are read as one version has them, whichever each file was given."""
    if version.name == case.version.name:
        return case.dag
    found = case.file.loaded_on(version).defined.get(case.dag.dag_id)
    if not found and version.name == AIRFLOW_3.name:
        found = upgrade_of(case.file).after.defined.get(case.dag.dag_id) or _as_if_on_3(case)
    if not found:
        raise NotKnown(f"{case.dag.dag_id} does not load on {version}")
    return found


def _as_if_on_3(case: Case) -> Dag | None:
    """For a file that needs edits by hand: this setting gives a cron string Airflow 3's dates."""
    config = {"scheduler.create_cron_data_intervals": False, **case.project.config}
    loaded = replace(case.file.subject, config=config).loaded(AIRFLOW_2, case.project.now)
    dag = loaded.defined.get(case.dag.dag_id)
    if dag and dag.written.arguments.isdisjoint({*edits.SCHEDULE, "timetable"}):
        return replace(dag, timetable=Never())
    return dag if dag and has_ticks(dag) else None


def _is_triggered_with_a_date(dag: Dag, project: Project) -> bool:
    triggers = project.triggers.get(dag.dag_id, ())
    return any(given.get("logical_date") or given.get("execution_date") for given in triggers)


def _pokes(version: Version, case: Case, task: Task, awaited: Case) -> list[Poke]:
    dag, other = _dag_on(version, case), _dag_on(version, awaited)
    is_dateless = isinstance(other.timetable, Never) and not other.unsimulated
    is_dateless &= not (other.assets and version.asset_runs_have_dates)
    if not has_fixed_dates(dag, case.loaded.start_date_moves):
        raise NotKnown("its own DAG's dates do not follow from a schedule alone")
    if not has_fixed_dates(other, awaited.loaded.start_date_moves) and not is_dateless:
        raise NotKnown(f"the dates of {other.dag_id} do not follow from a schedule alone")
    pokes = []
    for own in islice(runs_from(dag, case.now), RUNS_AHEAD):
        for date in _sought(task, own, case.now) if task.covers(own.interval.start) else ():
            found = run_dated(other, date) if other.timetable.periodic else NoRun.NEVER
            if found is NoRun.UNKNOWN:
                raise NotKnown(f"the schedule of {other.dag_id} gives no answer")
            if found is NoRun.NEVER and _is_triggered_with_a_date(other, case.project):
                raise NotKnown(f"a task may trigger {other.dag_id} with that date")
            pokes.append(Poke(own, date, found if isinstance(found, RunInfo) else None))
    return pokes


def _sought(task: Task, run: RunInfo, now: datetime) -> tuple[datetime, ...]:
    def no_context(names: frozenset[str]) -> dict[str, Any]:
        if names:
            raise NotKnown("its execution_date_fn takes the context of a run")
        return {}

    delta, function = map(task.arguments.get, ("execution_delta", "execution_date_fn"))
    if isinstance(function, DateFunction):
        return function.dates(run.interval.start, now, no_context)
    if function or not isinstance(delta, timedelta | None):
        raise NotKnown("its date is worked out by code that airtime does not have")
    return (run.interval.start - (delta or timedelta()),)


def _misses(version: Version, task: Task, pokes: list[Poke], other: Dag) -> str | None:
    if not (misses := [poke for poke in pokes if not poke.found]):
        return None
    missed, runs = (len({poke.own for poke in some}) for some in (misses, pokes))
    first = misses[0]
    text = (
        f"{task.task_id} looks for a run that the schedule of {other.dag_id} never makes, in "
        f"{'all' if missed == runs else missed} of its next {words.count(runs, 'run')} on "
        f"{version}. The run dated {stamp(first.own.interval.start)} looks for "
        f"{stamp(first.date)}, and {other.dag_id} runs {schedule_of(other)}"
    )
    if other.assets:
        return f"{text}, with no logical date."
    if (end := other.restriction.latest) and first.date > end:
        return f"{text}, until {stamp(end)}."
    if following := next(runs_from(other, first.date), None):
        return f"{text}: its next date is {stamp(following.interval.start)}."
    return f"{text}."


@rule("sensor-date-never", "error")
def sensor_date_never(case: Case) -> Iterator[Found]:
    """An ExternalTaskSensor looks for a logical date that the other DAG never has.

    It waits until it times out. This is a warning if only some runs do, or with `soft_fail`.

    Example:
        load = DAG("load", start_date=START, schedule="0 2 * * *")
        with DAG("report", start_date=START, schedule="0 6 * * *"):
            ExternalTaskSensor(task_id="wait", external_dag_id="load")
    Instead:
        load = DAG("load", start_date=START, schedule="0 2 * * *")
        with DAG("report", start_date=START, schedule="0 6 * * *"):
            earlier = timedelta(hours=4)
            ExternalTaskSensor(task_id="wait", external_dag_id="load", execution_delta=earlier)
    """
    for task, awaited in _sensors(case):
        with suppress(NotKnown, AirtimeError):  # that is sensor-unknown
            pokes, other = _pokes(case.version, case, task, awaited), _dag_on(case.version, awaited)
            if text := _misses(case.version, task, pokes, other):
                always = {poke.own for poke in pokes} == {p.own for p in pokes if not p.found}
                by_hand = not other.timetable.periodic and not other.assets  # with any date
                is_fatal = always and not by_hand and not task.arguments.get("soft_fail")
                fix = f"Make execution_delta or execution_date_fn give a date of {other.dag_id}."
                yield Found(task.code.place, text, fix, None if is_fatal else "warning")


@rule("sensor-after-upgrade", "warning")
def sensor_after_upgrade(case: Case) -> Iterator[Found]:
    """On Airflow 3, an ExternalTaskSensor waits for another run than on Airflow 2, or for none.

    It goes by logical date, and the upgrade moves the dates of each DAG by its own interval.

    Example, with --airflow 2.11:
        load = DAG("load", start_date=START, schedule="@hourly")
        with DAG("report", start_date=START, schedule="@daily"):
            ExternalTaskSensor(task_id="wait", external_dag_id="load")
    Instead:
        load = DAG("load", start_date=START, schedule=CronDataIntervalTimetable("@hourly", "UTC"))
        with DAG("report", start_date=START, schedule=CronDataIntervalTimetable("@daily", "UTC")):
            ExternalTaskSensor(task_id="wait", external_dag_id="load")
    """
    is_upgraded = case.project.named and case.version.name == AIRFLOW_3.name
    for task, awaited in () if is_upgraded else _sensors(case):
        with suppress(NotKnown, AirtimeError):
            old, new = (_pokes(each, case, task, awaited) for each in (AIRFLOW_2, AIRFLOW_3))
            present = old if case.version.name == AIRFLOW_2.name else new
            misses = _misses(AIRFLOW_3, task, new, _dag_on(AIRFLOW_3, awaited))
            text = misses or _other_run(task, old, new)
            if text and all(poke.found for poke in present):  # or else it is sensor-date-never
                yield Found(task.code.place, text, "Keep the dates of both DAGs: see --patch.")


def _other_run(task: Task, *sides: list[Poke]) -> str | None:
    """Runs are paired by when they start, since the upgrade changes the dates that they carry."""
    was, will_be = (
        {p.own.run_after: p.found.run_after for p in sorted(pokes, key=lambda p: p.date) if p.found}
        for pokes in sides
    )
    for start in sorted(was.keys() & will_be.keys()):
        if was[start] != will_be[start]:
            wait = will_be[start] - start
            return (
                f"{task.task_id} waits for another run of {task.arguments[OTHER]} after the "
                f"upgrade. At {stamp(start)} it waits for the one due at {stamp(was[start])}, and "
                f"on {AIRFLOW_3} for the one due at {stamp(will_be[start])}."
            ) + (f" So it waits {words.exact_length(wait)}." if wait > timedelta() else "")
    return None


@rule("sensor-missing-dag", "error")
def sensor_missing_dag(case: Case) -> Iterator[Found]:
    """An ExternalTaskSensor waits for a DAG that no file in the folder makes.

    It times out. Unless the id looks misspelt this is a warning: the DAG may be in another folder.

    Example:
        with DAG("report"):
            ExternalTaskSensor(task_id="wait", external_dag_id="load")
    Instead:
        load = DAG("load")
        with DAG("report"):
            ExternalTaskSensor(task_id="wait", external_dag_id="load")
    """
    return missing_dags(case, SENSOR, OTHER, "waits for")


@rule("sensor-missing-task", "error")
def sensor_missing_task(case: Case) -> Iterator[Found]:
    """An ExternalTaskSensor waits for a task that the other DAG does not have.

    It times out. This often follows a rename.

    Example:
        BashOperator(task_id="done", bash_command="load", dag=(load := DAG("load")))
        with DAG("report"):
            ExternalTaskSensor(task_id="wait", external_dag_id="load", external_task_id="end")
    Instead:
        BashOperator(task_id="done", bash_command="load", dag=(load := DAG("load")))
        with DAG("report"):
            ExternalTaskSensor(task_id="wait", external_dag_id="load", external_task_id="done")
    """
    for task, awaited in _sensors(case):
        other = awaited.dag
        one, several = map(task.arguments.get, ("external_task_id", "external_task_ids"))
        for name in map(plain_text, several if isinstance(several, list | tuple) else [one]):
            if name and name not in other.tasks:
                text = f"{task.task_id} waits for the task {name}, which {other.dag_id} "
                if other.unknown_tasks:
                    yield Found(task.code.place, f"{text}may not have.", severity="note")
                else:
                    yield Found(
                        task.code.place, f"{text}does not have.", suggest(name, other.tasks)
                    )


@rule("sensor-unknown", "note")
def sensor_unknown(case: Case) -> Iterator[Found]:
    """airtime cannot tell whether an ExternalTaskSensor finds its run.

    That takes both DAGs, with dates that follow from their schedules alone.

    Example:
        with DAG("report", start_date=START, schedule="@daily"):
            ExternalTaskSensor(task_id="wait", external_dag_id="{{ var.value.source }}")
    Instead:
        with DAG("report", start_date=START, schedule="@daily"):
            ExternalTaskSensor(task_id="wait", external_dag_id="load")
    """
    doubts = [(task, doubt_about(case, task, OTHER)) for task in tasks_of(case.dag, SENSOR)]
    for task, awaited in _sensors(case):
        try:
            _pokes(case.version, case, task, awaited)
        except (NotKnown, AirtimeError) as reason:
            doubts.append((task, str(reason).removesuffix(".")))
    for task, doubt in doubts:
        if doubt:
            yield Found(
                task.code.place, f"Whether {task.task_id} finds its run is unknown: {doubt}."
            )
