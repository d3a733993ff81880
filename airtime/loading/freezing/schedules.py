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
from airtime.loading.unknown import known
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


def _schedule_names(given: dict[str, Any]) -> list[str]:
    """The one that Airflow uses comes first, even if it is schedule_interval=None."""
    names: list[str] = [
        name for name in ("timetable", "schedule_interval", "schedule") if name in given
    ]
    return names[1:] if len(names) > 1 and given.get("timetable", True) is None else names


def timetable_of(given: Arguments, zone: tzinfo, has_start_date: bool, catchup: bool) -> Timetable:
    version = current().version
    names = _schedule_names(given.left)
    if len(names) > 1:
        with_a_value = [name for name in names if known("The schedule", given.left[name])]
        if len(with_a_value) > 1:
            raise AirtimeError(f"Give either {with_a_value[-1]} or {with_a_value[-2]}, not both.")
        current().note(f"{names[-1]} has no effect, because {names[0]} is given too.", given.place)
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
        return simple.Continuous(version)
    if schedule is None or schedule == "@once":
        return simple.Once(version) if schedule else simple.Never()
    step = airflow.as_step(schedule, zone)
    always = isinstance(step, Delta) and version.timedelta_always_has_intervals
    if always or version.settings.create_cron_data_intervals:
        return DataIntervals(step, version)
    return Triggers(step, version)


def assets_of(dag: DAG) -> tuple[Condition | None, str | None]:
    """The assets that it waits for, or else why they are not known."""
    schedule = next((vars(dag)[name] for name in _schedule_names(vars(dag))), None)
    if isinstance(schedule, assets.AssetOrTimeSchedule):
        schedule = schedule.assets
    elif not isinstance(schedule, ON_ASSETS):
        return None, None
    if condition := assets.condition_of(schedule):
        return condition, None
    current().note(str(caveats.UNKNOWN_ASSETS), dag._airtime.place)
    return None, caveats.UNKNOWN_ASSETS.clause
