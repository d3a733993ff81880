"""TriggerDagRunOperator: it makes a run of another DAG, and may wait for that run to end."""

import json
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.common.times import utc, whole
from airtime.common.words import MARK_SIGN
from airtime.model.code import NotKnown, names_a_stand_in
from airtime.model.outcomes import Failed, Outcome, Skipped, Succeeded, Watch, Working
from airtime.model.reasons import Why
from airtime.model.rows import DagRow, Run, RunType
from airtime.model.states import State
from airtime.scheduler import actions, limits, params, runs, xcoms
from airtime.scheduler.behaviours import sensor
from airtime.scheduler.behaviours.protocol import NO_TIME, Behaviour, Context

UNKNOWN = f"{MARK_SIGN}⟨unknown⟩"


class Options(NamedTuple):
    """All are read as the try starts, so one that is not known shows before any run is made."""

    dag_id: str
    run_id: str | None
    date: datetime | None
    asks_for_no_date: bool
    reset_dag_run: bool
    skip_when_already_exists: bool
    fail_when_dag_is_paused: bool
    wait_for_completion: bool
    deferrable: bool
    allowed_states: Collection[str]
    failed_states: Collection[str]
    poke_interval: timedelta
    conf: dict[str, Any]


class TriggerDagRun(Behaviour):
    operators = ("TriggerDagRunOperator",)

    def start(self, context: Context) -> Outcome:
        options = _options(context)
        return Working(NO_TIME, lambda: _trigger(context, options))


def _options(context: Context) -> Options:
    if "run_after" in context.task.arguments:
        raise context.not_known("run_after")
    dag_id = context.text(context.argument("trigger_dag_id"))
    run_id = context.option("trigger_run_id")
    date = context.option("logical_date") or context.option("execution_date")
    return Options(
        dag_id=dag_id,
        run_id=context.text(str(run_id)) if run_id else None,
        date=context.date(date) if date else None,
        asks_for_no_date=context.task.arguments.get("logical_date", "the present") is None,
        reset_dag_run=context.option("reset_dag_run", False),
        skip_when_already_exists=context.option("skip_when_already_exists", False),
        fail_when_dag_is_paused=context.option("fail_when_dag_is_paused", False),
        wait_for_completion=context.option("wait_for_completion", False),
        deferrable=sensor.is_deferrable(context),
        allowed_states=context.option("allowed_states") or [State.SUCCESS],
        failed_states=context.option("failed_states", [State.FAILED]),
        poke_interval=sensor.poke_interval(context),
        conf=_conf(context),
    )


def _conf(context: Context) -> dict[str, Any]:
    """A value that is not known is passed on as such, since the run starts all the same."""

    def fill(value: Any) -> Any:
        try:
            return context.filled(value)
        except NotKnown:
            return UNKNOWN

    given = context.task.arguments.get("conf")
    if context.task.mapping:
        given = context.expanded().get("conf", given)
    conf = xcoms.replace_in(given or {}, fill)
    if isinstance(conf, str) and names_a_stand_in(conf):
        return {UNKNOWN: UNKNOWN}
    try:
        return dict(json.loads(conf if isinstance(conf, str) else json.dumps(conf)) or {})
    except (TypeError, ValueError):
        raise AirtimeError("its conf is not a dict that JSON can hold") from None


def _trigger(context: Context, options: Options) -> Outcome:
    dag_id, run_id, date = options.dag_id, options.run_id, options.date
    airflow, version = context.airflow, context.airflow.version
    row = airflow.db.dags.get(dag_id)
    if not row or not row.listed:
        return Failed(f"there is no DAG {dag_id!r} to trigger")
    if row.is_paused and options.fail_when_dag_is_paused:
        return Failed(f"{dag_id} is paused, and it has fail_when_dag_is_paused")
    airflow.clock.nudge()  # so that no two runs get one date from the clock
    if not date and (version.manual_runs_need_a_date or not options.asks_for_no_date):
        date = airflow.now
    first = row.dag.written.default_args.get("start_date")
    if (
        date
        and isinstance(first, datetime)
        and date < utc(first.replace(tzinfo=first.tzinfo or row.dag.zone))
    ):
        return Failed(f"{words.stamp(date)} is before the start_date in {dag_id}'s default_args")
    if not run_id and date and not date.microsecond:
        run_id = f"manual__{date.isoformat()}"
    run = row.runs.get(run_id or "") or (row.run_on(date) if date else None)
    if not run:
        if UNKNOWN not in options.conf and (fault := params.fault(row.dag.params, options.conf)):
            return Failed(f"in {dag_id}, {fault}")
        run = _new_run(context, row, run_id, date)
        run.conf = options.conf
    elif not options.reset_dag_run:
        cause = f"{dag_id} already has that run, {run}"
        if options.skip_when_already_exists:
            return Skipped(f"{cause}, and it has skip_when_already_exists")
        return Failed(cause, may_retry=version.retries_a_trigger_whose_run_exists)
    elif version.resets_a_run_by_its_id and run_id and run.run_id != run_id:
        return Failed(f"{run} has that logical date, and reset_dag_run clears only {run_id}")
    else:
        actions.reset(airflow, run, actions.clearable(airflow, run))
    context.ti.triggered, run.triggered_by = run, context.ti
    airflow.log.record(
        dag_id, Why.RUN_TRIGGERED, run.run_id, context.task.task_id, context.dag.dag_id
    )
    limits.check_chain(airflow, context.ti.run, run)
    return _wait_for(context, options, run) if options.wait_for_completion else Succeeded()


def _new_run(context: Context, row: DagRow, run_id: str | None, date: datetime | None) -> Run:
    airflow = context.airflow
    has_own_type = airflow.version.has_operator_triggered_runs
    kind = RunType.OPERATOR_TRIGGERED if has_own_type else RunType.MANUAL
    infer = row.dag.timetable.manual_interval
    interval = infer(airflow.now if has_own_type else date) if date else None
    run_id = run_id or runs.free_id(airflow, row, RunType.MANUAL, date or airflow.now, bool(date))
    run = runs.new_run(airflow, row, kind, date, interval, airflow.now, run_id)
    runs.set_state(airflow, run, State.QUEUED)
    return run


def _wait_for(context: Context, options: Options, run: Run) -> Outcome:
    """It sleeps before its first poke, unless it is deferred."""

    def check(_: datetime) -> Outcome | None:
        if run.is_deleted and not options.deferrable:
            return Failed(f"the run that it triggered, {run}, was deleted")
        if run.state in options.failed_states:
            return Failed(f"the run that it triggered, {run}, ended as {run.state}")
        return Succeeded() if run.state in options.allowed_states else None

    target, every = sensor.Target(check), options.poke_interval
    if options.deferrable:
        return sensor.defer(context, target, every)
    return Working(None, watch=Watch(whole(context.now) + every, every, *target))
