"""The sensors that wait for the clock."""

from collections.abc import Iterable
from datetime import datetime, time, timedelta, tzinfo

from airtime.common.errors import AirtimeError
from airtime.common.times import DAY, SECOND, utc, whole
from airtime.model.outcomes import Outcome, Succeeded, Working
from airtime.scheduler.behaviours import sensor
from airtime.scheduler.behaviours.protocol import Behaviour, Context


class TimeDelta(Behaviour):
    """It counts from the end of the run's interval, and not from its own start."""

    operators = ("TimeDeltaSensor",)

    def start(self, context: Context) -> Outcome:
        run = context.ti.run
        moment = (run.interval.end if run.interval else run.run_after) + _length(context, "delta")
        if not sensor.is_deferrable(context):
            return sensor.poke(context, _until(context, moment))
        if moment < context.now:
            return Succeeded()
        has_limit = context.airflow.version.deferred_time_delta_times_out
        limit = sensor.timeout(context) if has_limit else None
        return sensor.defer(context, _until(context, moment), SECOND, limit)


class DateTime(Behaviour):
    operators = ("DateTimeSensor",)

    def start(self, context: Context) -> Outcome:
        target = _until(context, context.date(context.argument("target_time")))
        if sensor.is_deferrable(context):
            return sensor.defer(context, target, SECOND)
        return sensor.poke(context, target)


class TimeOfDay(Behaviour):
    """It uses today's date, and not the run's."""

    operators = ("TimeSensor", "TimeSensorAsync")

    def start(self, context: Context) -> Outcome:
        wanted, zone = context.argument("target_time"), context.dag.zone
        if not isinstance(wanted, time):
            raise AirtimeError(f"its target_time, {wanted!r}, is not a time of day")
        today = _until(context, _on_the_day_of(context.now, wanted, zone))
        if sensor.is_deferrable(context):
            return sensor.defer(context, today, SECOND)
        # Each worker reads the file, and with it the date. A rescheduled sensor has many workers.
        has_one_worker = context.option("mode") != "reschedule"
        if has_one_worker and context.airflow.version.time_sensor_fixes_its_day:
            return sensor.poke(context, today)

        def check(when: datetime) -> Outcome | None:
            return Succeeded() if when >= _on_the_day_of(when, wanted, zone) else None

        def each_day(since: datetime) -> Iterable[datetime]:
            days = ((context.ti.gives_up_at or since) - since).days + 2
            return (_on_the_day_of(since + n * DAY, wanted, zone) for n in range(min(days, 400)))

        return sensor.poke(context, sensor.Target(check, each_day))


class Wait(Behaviour):
    operators = ("WaitSensor",)

    def start(self, context: Context) -> Outcome:
        length = context.argument("time_to_wait")
        length = sensor.seconds(length if isinstance(length, timedelta) else length * 60)
        target = _until(context, context.now + length)
        return (
            sensor.defer(context, target, SECOND)
            if sensor.is_deferrable(context)
            else Working(length)
        )


def _length(context: Context, name: str) -> timedelta:
    if not isinstance(length := context.argument(name), timedelta):
        raise context.not_known(name)
    return timedelta(seconds=length.total_seconds())


def _until(context: Context, moment: datetime) -> sensor.Target:
    moment = context.ti.waits_until = whole(moment)
    return sensor.Target(lambda when: Succeeded() if when >= moment else None, lambda _: [moment])


def _on_the_day_of(when: datetime, wanted: time, zone: tzinfo) -> datetime:
    return utc(datetime.combine(when.astimezone(zone).date(), wanted, zone))
