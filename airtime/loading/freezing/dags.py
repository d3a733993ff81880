"""From the objects that a file built to the definitions that the scheduler uses."""

import re
from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from operator import or_
from typing import Any

from airtime.common.errors import AirtimeError, one_of
from airtime.common.times import utc
from airtime.loading.catalogue import spellings
from airtime.loading.freezing.custom import Custom
from airtime.loading.freezing.taskcode import code_of
from airtime.loading.parse import current
from airtime.loading.standins import timetables as airflow
from airtime.loading.standins.dag import DAG, as_date, params_from
from airtime.loading.standins.hitl import HITLOperator, as_field, check_defaults
from airtime.loading.standins.operators import CAVEATS, BaseOperator
from airtime.loading.unknown import Undecidable, Unknown, known, mark_in, name_and_place
from airtime.model.definitions import Dag, Note, Task, Written
from airtime.timetables import simple
from airtime.timetables.base import Restriction, Timetable
from airtime.timetables.interval import DataIntervals
from airtime.timetables.ticks import Delta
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
FOR_EVER = 5000 * 365 * 86400  # seconds: past any simulation, and still on the calendar
ON_ASSETS = (list, tuple, set, airflow.Asset)
BOOKKEEPING = {"dag", "place", "task_dict", "group_ids", "entered", "prompt", "default_args"}
BOOKKEEPING |= {"suffixes", "doubted_by"}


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
    are_airflows: bool = True  # an operator that is not known may give a name its own meaning

    @classmethod
    def of(cls, made: DAG | BaseOperator) -> "Arguments":
        left = {name: value for name, value in vars(made).items() if name not in BOOKKEEPING}
        for name in NOT_SIMULATED.keys() & left.keys():
            if mark_in(left[name]) or left[name]:
                current().note(NOT_SIMULATED[name], made.place)
        return cls(left, made.place, isinstance(made, DAG) or bool(made._airflows))

    def take(self, name: str, default: Any = None, kind: Any = object) -> Any:
        value = self.left.pop(name, None)
        if mark_in(value):
            current().note(f"{name} comes from a stand-in, so {default} is assumed.", self.place)
            return default
        if value is not None and not isinstance(value, kind):
            if self.are_airflows:
                raise Invalid(f"{name} cannot be {value!r}.", self.place)
            return default
        return default if value is None else value

    def length(self, name: str, default: float | None = None) -> Any:
        """Only a delay may be a number of seconds."""
        value = self.take(name, default, timedelta | int | float if "delay" in name else timedelta)
        if value is None:
            return None
        seconds = value.total_seconds() if isinstance(value, timedelta) else value
        return timedelta(seconds=min(seconds, FOR_EVER))

    def date(self, name: str) -> datetime | None:
        value = self.left.pop(name, None)
        if not self.are_airflows and not isinstance(value, datetime):
            return None
        return value and utc(as_date(name, value))

    def rest(self, only: Container[str] | None = None) -> str:
        """The arguments that nothing took, without what differs from one parse to the next."""
        kept = [pair for pair in self.left.items() if only is None or pair[0] in only]
        return re.sub(r" at 0x\w+", "", repr(sorted(kept, key=lambda pair: str(pair[0]))))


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
        start = start or airflow.inward(as_date("start_date", shared_start))
    timetable = _timetable(given, zone, bool(start or shared_start), catchup)
    if not isinstance(timetable, simple.Never):
        check_defaults(made.params)
    tasks = _tasks(made, start, end)
    starts = [start, *(task.start_date for task in tasks.values())]
    ends = [task.end_date for task in tasks.values()]
    if made.doubted_by or (parse.looped_over and not tasks):  # unseen tasks get default_args too
        shared = Arguments(dict(made.default_args), made.place)
        starts.append(start or shared.date("start_date"))
        ends.append(min(filter(None, [shared.date("end_date"), end]), default=None))
    if all(ends):
        end = max(filter(None, [end, *ends]), default=None)
    own = (given.left.pop(name, None) for name in ("user_defined_macros", "user_defined_filters"))
    macros = {name: value for each in own if isinstance(each, dict) for name, value in each.items()}
    active_tasks = given.take("max_active_tasks", settings.max_active_tasks_per_dag, int)
    return Dag(
        dag_id=given.take("dag_id"),
        timetable=timetable,
        zone=zone,
        restriction=Restriction(min(filter(None, starts), default=None), end, catchup),
        tasks=tasks,
        max_active_runs=given.take("max_active_runs", settings.max_active_runs_per_dag, int),
        max_active_tasks=given.take("concurrency", 0, int) or active_tasks,
        max_consecutive_failed_dag_runs=given.take("max_consecutive_failed_dag_runs", 0, int)
        or settings.max_consecutive_failed_dag_runs_per_dag,
        dagrun_timeout=given.length("dagrun_timeout"),
        starts_paused=given.take("is_paused_upon_creation", settings.dags_are_paused_at_creation),
        macros={name: _constant(value) for name, value in macros.items()},
        details=given.rest() + Arguments(dict(made.default_args), "").rest(),
        file=parse.file,
        written=Written(made.place, frozenset(vars(made)), made.default_args),
        unknown_tasks=tuple(map(_unknown_tasks, made.doubted_by)),
        unsimulated="assets are not simulated" if _has_assets(made) else None,
    )


def _unknown_tasks(mark: str) -> Note:
    name, place = name_and_place(mark)
    return Note(place, f"Which tasks it has depends on {name}, for which there is only a stand-in.")


def _has_assets(made: DAG) -> bool:
    schedule = vars(made).get("schedule")
    return isinstance(schedule, ON_ASSETS) or "has_assets" in getattr(schedule, "__dict__", ())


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
    if isinstance(schedule, ON_ASSETS):
        if not isinstance(schedule, airflow.Asset) and any(
            type(each) is str and not mark_in(each) for each in schedule
        ):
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
    given = {name: Arguments.of(made.task_dict[name]) for name in order}
    weights = {name: int(given[name].take("priority_weight", 1, int)) for name in order}
    sums = {
        "absolute": weights,
        "upstream": _summed(weights, above, order),
        "downstream": _summed(weights, below, order[::-1]),
    }
    tasks = {}
    for name in order:
        operator, rule = made.task_dict[name], given[name].take("weight_rule", "downstream")
        priority = sums.get(str(rule), sums["downstream"])[name]
        try:
            tasks[name] = _task(operator, given[name], made, priority, start, end)
        except AirtimeError as error:
            raise Invalid(str(error), operator.place) from None
    return tasks


def _summed(
    weights: dict[str, int], edges: dict[str, tuple[str, ...]], order: list[str]
) -> dict[str, int]:
    """Each task's weight, plus those of all that it reaches. A set of tasks is a number's bits."""
    reaches: dict[str, int] = {}
    with_weight: dict[int, int] = {}
    for place, name in enumerate(order):
        reaches[name] = reduce(or_, (reaches[other] for other in edges[name]), 1 << place)
        with_weight[weights[name]] = with_weight.get(weights[name], 0) | 1 << place
    return {
        name: sum(weight * (reached & tasks).bit_count() for weight, tasks in with_weight.items())
        for name, reached in reaches.items()
    }


def _task(
    operator: BaseOperator,
    given: Arguments,
    made: DAG,
    priority: int,
    start: datetime | None,
    end: datetime | None,
) -> Task:
    version = current().version
    common = spellings.arguments_of(["BaseOperator"]) | {"upstream_task_ids", "downstream_task_ids"}
    arguments = {name: _plain(value) for name, value in given.left.items() if name not in common}
    settings, children = version.settings, map(made.get_task, operator.downstream_task_ids)
    rules = {rule: rule for rule in RULES.split()}
    rules |= OLD_RULES if version.keeps_old_spellings else NEW_RULES
    waits = bool(given.take("wait_for_downstream"))
    backoff = given.take("retry_exponential_backoff", 0, int | float)
    params = params_from(made.params, given.left.pop("params", None))
    caveat = next((CAVEATS[base] for base in operator._classes if base in CAVEATS), None)
    if caveat or "BaseBranchOperator" in operator._classes:
        current().note(caveat or BRANCH, operator.place)
    if mark_in(pool := given.left.get("pool")) or pool not in (None, "default_pool"):
        caveat = caveat or NOT_SIMULATED["pool"]
    stored = operator._airflows and spellings.stored_arguments(operator._airflows)
    stored = stored and stored.union(map(str, type(operator).template_fields))
    return Task(
        task_id=given.take("task_id"),
        operator=type(operator).__name__,
        classes=operator._classes,
        arguments=arguments,
        upstream=tuple(sorted(given.take("upstream_task_ids"))),
        downstream=tuple(sorted(given.take("downstream_task_ids"))),
        trigger_rule=rules[
            one_of("trigger_rule", given.take("trigger_rule", "all_success"), rules)
        ],
        start_date=max(filter(None, [given.date("start_date"), start]), default=None),
        end_date=min(filter(None, [given.date("end_date"), end]), default=None),
        retries=_retries(given, settings.default_task_retries),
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
        prompt=operator.prompt if isinstance(operator, HITLOperator) else None,
        details=given.rest(only=stored or None),
        unsimulated=caveat and caveat[0].lower() + caveat[1:].partition(":")[0],
    )


def _retries(given: Arguments, default: int) -> int:
    """Airflow takes whatever int() does."""
    retries = given.left.get("retries")
    is_number = isinstance(retries, str) and str.strip(retries).isdecimal()
    return int(given.take("retries", default, str if is_number else int | float))


def _counts(operator: BaseOperator) -> bool:
    return not operator.is_teardown or bool(operator.on_failure_fail_dagrun)


def _plain(value: Any) -> Any:
    """Only data is kept. An object of the user's has code, which a template must not run."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, dict):
        return {_plain(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return (tuple if isinstance(value, tuple) else list)(map(_plain, value))
    is_data = type(value).__module__.partition(".")[0] in ("builtins", "datetime", "pendulum")
    return value if is_data and not callable(value) else str.__str__(Unknown(type(value).__name__))
