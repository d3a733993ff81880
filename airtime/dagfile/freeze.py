"""From the objects that a file built to the definitions that the scheduler uses."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from graphlib import CycleError, TopologicalSorter
from typing import Any

from airtime.dagfile.custom import Custom
from airtime.dagfile.definitions import Dag, Kind, Task, Written, reachable
from airtime.dagfile.parse import current
from airtime.dagfile.standins import timetables as airflow
from airtime.dagfile.standins.dag import DAG, as_date
from airtime.dagfile.standins.hitl import as_field, check_defaults
from airtime.dagfile.standins.operators import BaseOperator
from airtime.dagfile.taskcode import code_of
from airtime.dagfile.unknown import Undecidable, known, mark_in
from airtime.errors import AirtimeError, one_of
from airtime.times import utc
from airtime.timetables import simple
from airtime.timetables.base import Restriction, Timetable
from airtime.timetables.interval import DataIntervals
from airtime.timetables.steps import Delta
from airtime.timetables.trigger import Triggers

RULES = "all_success all_failed all_done all_done_setup_success all_skipped always none_failed"
RULES += " none_failed_min_one_success none_skipped one_done one_failed one_success"
OLD_RULES = {"dummy": "always", "none_failed_or_skipped": "none_failed_min_one_success"}
NEW_RULES = {"all_done_min_one_success": "all_done_min_one_success"}
NOT_SIMULATED = {
    "pool": "Pools are not simulated: a pool never makes a task wait.",
    "outlets": "Assets are not simulated: outlets trigger no other DAG.",
    **{
        name: f"{name} is not simulated."
        for name in (
            *("allowed_run_types", "deadline", "fail_fast", "fail_stop", "pool_slots"),
            *("max_active_tis_per_dagrun", "retry_policy", "sla"),
            "wait_for_past_depends_before_skipping",
        )
    },
}
BRANCH = "A branch's code is not run: every path runs, unless behave(follows=...) picks one."
BOOKKEEPING = {"dag", "place", "task_dict", "group_ids", "entered", "question", "default_args"}


class Invalid(AirtimeError):
    """An error that shows only once the file has run, with the place that it is about."""

    def __init__(self, message: str, place: str) -> None:
        super().__init__(message)
        self.place = place


@dataclass
class Arguments:
    """What a DAG or an operator was given. Each reader takes its value out."""

    left: dict[str, Any]
    place: str

    @classmethod
    def of(cls, made: DAG | BaseOperator) -> "Arguments":
        left = {name: value for name, value in vars(made).items() if name not in BOOKKEEPING}
        for name in NOT_SIMULATED.keys() & left.keys():
            if mark_in(left[name]) or left[name]:
                current().note(NOT_SIMULATED[name], made.place)
        return cls(left, made.place)

    def take(self, name: str, default: Any = None, kind: Any = object) -> Any:
        value = self.left.pop(name, None)
        if mark_in(value):
            current().note(f"{name} comes from a stand-in, so {default} is assumed.", self.place)
            return default
        if value is not None and not isinstance(value, kind):
            raise Invalid(f"{name} cannot be {value!r}.", self.place)
        return default if value is None else value

    def length(self, name: str, default: float | None = None) -> Any:
        """Only a delay may be a number of seconds."""
        value = self.take(name, default, timedelta | int | float if "delay" in name else timedelta)
        seconds = value.total_seconds() if isinstance(value, timedelta) else value
        return None if seconds is None else timedelta(seconds=seconds)

    def date(self, name: str) -> datetime | None:
        value = as_date(name, self.left.pop(name, None))
        return value and utc(value)

    def rest(self) -> str:
        """The arguments that nothing took, without what differs from one parse to the next."""
        return re.sub(r" at 0x\w+", "", repr(sorted(self.left.items(), key=lambda item: item[0])))


def freeze(made: DAG) -> Dag:
    try:
        return _freeze(made)
    except Invalid:
        raise
    except AirtimeError as error:
        raise Invalid(str(error), made.place) from None


def _freeze(made: DAG) -> Dag:
    parse, given = current(), Arguments.of(made)
    settings, zone = parse.version.settings, _zone(made)
    catchup = bool(known("catchup", given.left.pop("catchup", settings.catchup_by_default)))
    start, end = given.date("start_date"), given.date("end_date")
    shared_start = made.default_args.get("start_date")
    if parse.version.default_args_date_the_dag:
        start = start or airflow.inward(shared_start)
    timetable = _timetable(given, zone, bool(start or shared_start), catchup)
    if not isinstance(timetable, simple.Never):
        check_defaults(made.params)
    tasks = _tasks(made, start, end)
    starts = filter(None, [start, *(task.start_date for task in tasks.values())])
    ends = [task.end_date for task in tasks.values()]
    if all(ends):
        end = max(filter(None, [end, *ends]), default=None)
    macros = {**given.take("user_defined_macros", {}), **given.take("user_defined_filters", {})}
    active_tasks = given.take("concurrency", settings.max_active_tasks_per_dag, int)
    return Dag(
        dag_id=given.take("dag_id"),
        timetable=timetable,
        zone=zone,
        limits=Restriction(min(starts, default=None), end, catchup),
        tasks=tasks,
        max_active_runs=given.take("max_active_runs", settings.max_active_runs_per_dag, int),
        max_active_tasks=given.take("max_active_tasks", active_tasks, int),
        max_consecutive_failed_dag_runs=given.take("max_consecutive_failed_dag_runs", 0, int)
        or settings.max_consecutive_failed_dag_runs_per_dag,
        dagrun_timeout=given.length("dagrun_timeout"),
        starts_paused=given.take("is_paused_upon_creation", settings.dags_are_paused_at_creation),
        macros={name: _constant(value) for name, value in macros.items()},
        details=given.rest() + Arguments(dict(made.default_args), "").rest(),
        file=parse.file,
        written=Written(made.place, frozenset(vars(made)), made.default_args),
    )


def _constant(value: Any) -> Any:
    """A user's macro is task code, so only plain values are kept."""
    return value if type(value) in (str, int, float, bool) else None


def _zone(made: DAG) -> tzinfo:
    """A DAG has the time zone of its start_date."""
    own, shared = vars(made).get("start_date"), made.default_args.get("start_date")
    as_date("start_date", own)
    wins = own and (own.tzinfo or current().version.default_args_date_the_dag or not shared)
    date = as_date("start_date", own if wins else shared)
    return airflow.as_zone(date.timezone) if date else current().version.settings.default_timezone


def _timetable(given: Arguments, zone: tzinfo, dated: bool, catchup: bool) -> Timetable:
    version = current().version
    names = [name for name in ("schedule", "schedule_interval", "timetable") if name in given.left]
    if len(names) > 1:
        raise AirtimeError(f"Give either {names[0]} or {names[1]}, not both.")
    schedule = given.left.pop(names[0]) if names else version.default_schedule
    if isinstance(schedule, list | tuple | set | airflow.Asset):
        if not isinstance(schedule, airflow.Asset) and any(type(it) is str for it in schedule):
            raise AirtimeError("A schedule that is a list can hold only assets, and no strings.")
        current().note(airflow.ASSETS, given.place)
        timetable: Timetable = simple.Never("only when its assets are updated")
    else:
        timetable = _as_timetable(known("The schedule", schedule), zone, given.place)
    if not dated and version.schedule_needs_start_date and names and schedule:
        raise AirtimeError(f"On {version}, a DAG with a schedule needs a start_date.")
    if not dated and not version.schedule_needs_start_date and catchup and schedule is not None:
        raise AirtimeError("With catchup=True, a DAG needs a start_date to catch up from.")
    return timetable


def _as_timetable(schedule: Any, zone: tzinfo, place: str) -> Timetable:
    version = current().version
    if isinstance(schedule, airflow.BuiltIn) and type(schedule).__module__ == airflow.__name__:
        return schedule.inner
    if isinstance(schedule, airflow.Timetable):
        return Custom.wrap(schedule, place)
    if schedule == "@continuous":
        raise Undecidable("The schedule", place, "airtime does not simulate @continuous.")
    if schedule is None or schedule == "@once":
        return simple.Once(version) if schedule else simple.Never()
    step = airflow.as_step(schedule, zone)
    always = isinstance(step, Delta) and version.timedelta_always_has_intervals
    if always or version.settings.create_cron_data_intervals:
        return DataIntervals(step, version)
    return Triggers(step, version)


def _tasks(made: DAG, start: datetime | None, end: datetime | None) -> dict[str, Task]:
    above = {name: tuple(sorted(op.upstream_task_ids)) for name, op in made.task_dict.items()}
    below = {name: tuple(sorted(op.downstream_task_ids)) for name, op in made.task_dict.items()}
    try:
        order = list(TopologicalSorter({**dict.fromkeys(above, ()), **above}).static_order())
    except CycleError as error:
        raise AirtimeError(f"The tasks form a cycle: {' >> '.join(error.args[1])}.") from None
    weights = {name: _weight(op) for name, op in made.task_dict.items()}
    tasks = {}
    for name in order:
        operator = made.task_dict[name]
        rule = Arguments.of(operator).take("weight_rule", "downstream")
        others = reachable(name, {"absolute": {}, "upstream": above}.get(rule, below))
        priority = weights[name] + sum(weights[other] for other in others)
        try:
            tasks[name] = _task(operator, made, priority, start, end)
        except AirtimeError as error:
            raise Invalid(str(error), operator.place) from None
    return tasks


def _weight(operator: BaseOperator) -> int:
    return int(Arguments.of(operator).take("priority_weight", 1, int))


def _task(
    operator: BaseOperator, made: DAG, priority: int, start: datetime | None, end: datetime | None
) -> Task:
    version, given = current().version, Arguments.of(operator)
    settings, children = version.settings, map(made.get_task, operator.downstream_task_ids)
    rules = {rule: rule for rule in RULES.split()}
    rules |= OLD_RULES if version.keeps_old_spellings else NEW_RULES
    waits = bool(given.take("wait_for_downstream"))
    backoff = given.take("retry_exponential_backoff", 0, int | float)
    params = made.params | dict(given.left.pop("params", None) or {})
    if operator.kind is Kind.BRANCH:
        current().note(BRANCH, operator.place)
    return Task(
        task_id=given.take("task_id"),
        operator=type(operator).__name__,
        kind=operator.kind,
        upstream=tuple(sorted(given.take("upstream_task_ids"))),
        downstream=tuple(sorted(given.take("downstream_task_ids"))),
        trigger_rule=rules[
            one_of("trigger_rule", given.take("trigger_rule", "all_success"), rules)
        ],
        start_date=max(filter(None, [given.date("start_date"), start]), default=None),
        end_date=min(filter(None, [given.date("end_date"), end]), default=None),
        retries=int(given.take("retries", settings.default_task_retries, int | str)),
        retry_delay=given.length("retry_delay", settings.default_task_retry_delay),
        backoff=2 if backoff is True else backoff or 1,
        max_retry_delay=given.length("max_retry_delay"),
        execution_timeout=given.length("execution_timeout"),
        depends_on_past=bool(given.take("depends_on_past")) or waits,
        ignore_first_depends_on_past=given.take(
            "ignore_first_depends_on_past", settings.ignore_first_depends_on_past_by_default
        ),
        wait_for_downstream=waits,
        priority=priority,
        max_active_tis_per_dag=given.take("max_active_tis_per_dag", given.take("task_concurrency")),
        is_setup=operator.is_setup,
        decides_run=_counts(operator) and not any(map(_counts, children)),
        code=code_of(operator, made),
        params={name: _plain(as_field(value).value) for name, value in params.items()},
        question=vars(operator).get("question"),
        details=given.rest(),
    )


def _counts(operator: BaseOperator) -> bool:
    return not operator.is_teardown or bool(operator.on_failure_fail_dagrun)


def _plain(value: Any) -> Any:
    return mark_in(value) or value
