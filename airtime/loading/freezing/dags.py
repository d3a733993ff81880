"""From a DAG that a file built to the definition that the scheduler uses."""

from typing import Any

from airtime.common.errors import AirtimeError
from airtime.loading.freezing.arguments import Arguments, Invalid, as_fields
from airtime.loading.freezing.schedules import assets_of, timetable_of, zone_of
from airtime.loading.freezing.tasks import tasks_of
from airtime.loading.parse import current
from airtime.loading.standins import timetables as airflow
from airtime.loading.standins.dag import DAG
from airtime.loading.standins.params import check_defaults
from airtime.loading.standins.placing import as_date
from airtime.loading.unknown import known, name_and_place
from airtime.model import setups
from airtime.model.definitions import Dag, Note, Written
from airtime.timetables import simple
from airtime.timetables.base import Restriction


def freeze(dag: DAG) -> Dag:
    try:
        return _freeze(dag)
    except Invalid:
        raise
    except AirtimeError as error:
        raise Invalid(str(error), dag._airtime.place) from None


def _freeze(dag: DAG) -> Dag:
    parse, given = current(), Arguments.of(dag)
    settings, zone = parse.version.settings, zone_of(dag)
    catchup = bool(known("catchup", given.left.pop("catchup", settings.catchup_by_default)))
    start, end = given.date("start_date"), given.date("end_date")
    default_start = dag.default_args.get("start_date")
    if parse.version.default_args_date_the_dag:
        start = start or airflow.inward(as_date("start_date", default_start))
    timetable = timetable_of(given, zone, bool(start or default_start), catchup)
    if not isinstance(timetable, simple.Never):
        check_defaults(dag.params)
    tasks = tasks_of(dag, start, end)
    starts = [start, *(task.start_date for task in tasks.values())]
    ends = [task.end_date for task in tasks.values()]
    if dag._airtime.doubted_by or (parse.looped_over and not tasks):
        # Tasks that airtime cannot see would get their dates from default_args too.
        defaults = Arguments(dict(dag.default_args), dag._airtime.place)
        starts.append(start or defaults.date("start_date"))
        ends.append(min(filter(None, [defaults.date("end_date"), end]), default=None))
    if all(ends):
        end = max(filter(None, [end, *ends]), default=None)
    user_defined = (
        given.left.pop(name, None) for name in ("user_defined_macros", "user_defined_filters")
    )
    macros = {
        name: value
        for each in user_defined
        if isinstance(each, dict)
        for name, value in each.items()
    }
    assets, unsimulated = assets_of(dag)
    active_tasks = given.take("max_active_tasks", settings.max_active_tasks_per_dag, int)
    active_runs = given.take("max_active_runs", settings.max_active_runs_per_dag, int)
    if isinstance(timetable, simple.Continuous) and active_runs > 1:
        known("max_active_runs", vars(dag).get("max_active_runs"))
        raise AirtimeError("With the schedule @continuous, a DAG needs max_active_runs=1.")
    return Dag(
        dag_id=given.take("dag_id"),
        timetable=timetable,
        zone=zone,
        restriction=Restriction(min(filter(None, starts), default=None), end, catchup),
        tasks=tasks,
        max_active_runs=active_runs,
        max_active_tasks=given.take("concurrency", 0, int) or active_tasks,
        max_consecutive_failed_dag_runs=given.take("max_consecutive_failed_dag_runs", 0, int)
        or settings.max_consecutive_failed_dag_runs_per_dag,
        dagrun_timeout=given.length("dagrun_timeout"),
        starts_paused=given.take("is_paused_upon_creation", settings.dags_are_paused_at_creation),
        macros={name: _constant(value) for name, value in macros.items()},
        indirect=setups.indirect_upstream(tasks),
        file_order=tuple(dag.task_dict),
        fail_fast=bool(given.take("fail_fast", False) or given.take("fail_stop", False)),
        params=as_fields(dag.params),
        render_template_as_native_obj=bool(given.take("render_template_as_native_obj", False)),
        details=given.rest() + Arguments(dict(dag.default_args), "").rest(),
        file=parse.file,
        written=Written(dag._airtime.place, frozenset(vars(dag)), dag.default_args),
        unknown_tasks=tuple(map(_unknown_tasks, dag._airtime.doubted_by)),
        assets=assets,
        unsimulated=unsimulated,
    )


def _unknown_tasks(mark: str) -> Note:
    name, place = name_and_place(mark)
    return Note(place, f"Which tasks it has depends on {name}, whose value airtime does not know.")


def _constant(value: Any) -> Any:
    """A user's macro is task code, so only plain values are kept."""
    return value if type(value) in (str, int, float, bool) else None
