"""From a DAG's schedule and start_date to its timetable and its time zone."""

from datetime import tzinfo
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.loading.freezing import caveats
from airtime.loading.freezing.arguments import Arguments
from airtime.loading.freezing.custom import Custom
from airtime.loading.parse import current
from airtime.loading.standins import assets
from airtime.loading.standins import timetables as airflow
from airtime.loading.standins.dag import DAG
from airtime.loading.standins.placing import as_date
from airtime.loading.unknown import Undecidable, known
from airtime.model.assets import Condition
from airtime.timetables import simple
from airtime.timetables.base import Timetable
from airtime.timetables.interval import DataIntervals
from airtime.timetables.ticks import Delta
from airtime.timetables.trigger import Triggers

ON_ASSETS = (list, tuple, set, assets.BaseAsset)


def zone_of(dag: DAG) -> tzinfo:
    """A DAG has the time zone of its start_date."""
    own, from_defaults = vars(dag).get("start_date"), dag.default_args.get("start_date")
    as_date("start_date", own)
    own_wins = own and (
        own.tzinfo or current().version.default_args_date_the_dag or not from_defaults
    )
    date = as_date("start_date", own if own_wins else from_defaults)
    return airflow.as_zone(date.timezone) if date else current().version.settings.default_timezone


def timetable_of(given: Arguments, zone: tzinfo, has_start_date: bool, catchup: bool) -> Timetable:
    version = current().version
    names = [name for name in ("schedule", "schedule_interval", "timetable") if name in given.left]
    if len(names) > 1:
        raise AirtimeError(f"Give either {names[0]} or {names[1]}, not both.")
    schedule = assets.time_part(given.left.pop(names[0])) if names else version.default_schedule
    if isinstance(schedule, ON_ASSETS):
        timetable: Timetable = simple.Never("only when its assets are updated")
    else:
        timetable = _as_timetable(known("The schedule", schedule), zone, given.place)
    if not has_start_date and version.schedule_needs_start_date and names and schedule:
        raise AirtimeError(f"On {version}, a DAG with a schedule needs a start_date.")
    if (
        not has_start_date
        and not version.schedule_needs_start_date
        and catchup
        and schedule is not None
    ):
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


def assets_of(dag: DAG) -> tuple[Condition | None, str | None]:
    """The assets that it waits for, or else why they are not known."""
    schedule = vars(dag).get("schedule", vars(dag).get("timetable"))
    if isinstance(schedule, assets.AssetOrTimeSchedule):
        schedule = schedule.assets
    elif not isinstance(schedule, ON_ASSETS):
        return None, None
    if condition := assets.condition_of(schedule):
        return condition, None
    current().note(str(caveats.UNKNOWN_ASSETS), dag._airtime.place)
    return None, caveats.UNKNOWN_ASSETS.clause
