"""ExternalTaskSensor: it waits for the run of another DAG that has one exact logical date."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.common.times import SECOND, utc, whole
from airtime.loading.unknown import mark_in
from airtime.model.code import DateFunction, NotKnown
from airtime.model.outcomes import Failed, Outcome, Skipped, Succeeded
from airtime.model.rows import Sought
from airtime.scheduler import templates
from airtime.scheduler.behaviours import sensor
from airtime.scheduler.behaviours.protocol import Behaviour, Context
from airtime.scheduler.installation import Installation

OLD_POLL_INTERVAL = 2


class ExternalTask(Behaviour):
    operators = ("ExternalTaskSensor",)

    def start(self, context: Context) -> Outcome:
        airflow, is_deferred = context.airflow, sensor.is_deferrable(context)
        is_plain = is_deferred and airflow.version.deferred_sensor_knows_only_allowed_states
        sought = context.ti.sought = _sought(context, is_plain)
        failed = sensor.softened(context, Failed(f"{sought} is in one of its failed_states"))
        checks = airflow.version.sensor_checks_existence and context.option("check_existence")
        started, reschedules = whole(context.now), context.option("mode") == "reschedule"

        def check(when: datetime) -> Outcome | None:
            is_first = when == started or reschedules
            if checks and is_first and not is_deferred and (missing := _missing(airflow, sought)):
                return Failed(f"it has check_existence, and there is no {missing}")
            rounded = int if is_deferred else float  # the triggerer rounds a share of tasks down
            if rounded(count(airflow, sought, sought.failed_states)):
                return failed
            if rounded(count(airflow, sought, sought.skipped_states)):
                return Skipped(f"{sought} is in one of its skipped_states")
            is_there = count(airflow, sought, sought.allowed_states) == len(sought.dates)
            return Succeeded() if is_there else None

        target = sensor.Target(check)
        if is_plain:
            every = sensor.seconds(context.option("poll_interval", OLD_POLL_INTERVAL))
            return sensor.defer(context, target, max(every, SECOND))
        usual = sensor.USUAL_POKE_INTERVAL
        if not airflow.version.deferred_sensor_knows_only_allowed_states:
            usual = context.option("poll_interval", usual)
        every = sensor.poke_interval(context, usual)
        if is_deferred:
            limit = sensor.timeout(context) or context.task.execution_timeout
            return sensor.defer(context, target, every, limit)
        return sensor.poke(context, target, every)


def count(airflow: Installation, sought: Sought, states: Collection[str]) -> float:
    """How many of the runs are in those states. Each of several tasks counts as a fraction."""
    row = airflow.db.dags.get(sought.dag_id)
    if not row or not states:
        return 0
    runs = [run for run in map(row.run_on, set(sought.dates)) if run]
    if not sought.task_ids and not sought.group_id:
        return sum(run.state in states for run in runs)
    names = sought.tasks_in(row.dag)
    found = [
        [ti.state in states for name in names for ti in run.instances_of(name)] for run in runs
    ]
    if sought.group_id and airflow.version.a_group_is_in_a_state_as_a_whole:
        return sum(all(matches) for matches in found if matches)
    if sought.group_id:
        return sum(sum(matches) / max(len(matches), len(names)) for matches in found if matches)
    return sum(map(sum, found)) / (len(names) or 1)


def _sought(context: Context, only_allowed_states: bool) -> Sought:
    one, group = context.option("external_task_id"), context.option("external_task_group_id")
    names = [one] if one else context.option("external_task_ids", ())
    return Sought(
        dag_id=context.text(context.argument("external_dag_id")),
        task_ids=tuple(map(context.text, names)),
        group_id=group and context.text(group),
        dates=_dates(context),
        allowed_states=tuple(context.option("allowed_states") or ["success"]),
        failed_states=() if only_allowed_states else tuple(context.option("failed_states", ())),
        skipped_states=() if only_allowed_states else tuple(context.option("skipped_states", ())),
    )


def _dates(context: Context) -> tuple[datetime, ...]:
    """Its own logical date, less execution_delta. A run that has none uses its run_after."""
    own = context.ti.run.logical_date or context.ti.run.run_after
    if delta := context.option("execution_delta"):
        if type(delta) is timedelta:
            return (own - delta,)
        try:
            return (utc(templates.shown(own) - delta).replace(microsecond=own.microsecond),)
        except TypeError:
            raise AirtimeError(f"its execution_delta, {delta!r}, is not a length of time") from None
    if not (function := context.option("execution_date_fn")):
        return (own,)
    if not isinstance(function, DateFunction):
        raise NotKnown("its execution_date_fn is not among the files that airtime has read")
    return _ask(context, function, own)


def _ask(context: Context, function: DateFunction, own: datetime) -> tuple[datetime, ...]:
    """An error is the function's own only if no placeholder can have caused it."""
    given: dict[str, Any] = {}

    def values(names: frozenset[str]) -> dict[str, Any]:
        given.update(templates.context_values(names, *context))
        return given

    with templates.placeholders_met() as met:
        try:
            return function.dates(own, context.now, values)
        except AirtimeError:
            # timedelta(hours=params["lag"]) refuses a placeholder without touching it.
            if met or ("params" in given and mark_in(context.task.params)):
                raise NotKnown(function.ASKS_TOO_MUCH) from None
            raise


def _missing(airflow: Installation, sought: Sought) -> str | None:
    row = airflow.db.dags.get(sought.dag_id)
    if not row or not row.listed:
        return f"DAG {sought.dag_id}"
    if sought.group_id and not sought.tasks_in(row.dag):
        return f"task group {sought.group_id}"
    absent = [name for name in sought.task_ids if name not in row.dag.tasks]
    return f"task {words.listing(absent, 'or')}" if absent else None
