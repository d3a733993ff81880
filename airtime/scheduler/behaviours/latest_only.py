"""LatestOnlyOperator: it skips its children, unless the next run is not due yet."""

from airtime.model.code import NotKnown
from airtime.model.outcomes import Failed, Outcome, Succeeded, Working
from airtime.model.rows import RunType
from airtime.scheduler.behaviours.branch import follow
from airtime.scheduler.behaviours.protocol import NO_TIME, Behaviour, Context
from airtime.timetables.base import Interval, NoAnswer, Restriction
from airtime.timetables.ticks import Cron


class LatestOnly(Behaviour):
    operators = ("LatestOnlyOperator",)

    def start(self, context: Context) -> Outcome:
        is_by_cron = isinstance(getattr(context.dag.timetable, "step", None), Cron)
        run = context.ti.run
        if is_by_cron and not run.interval and run.run_type is not RunType.MANUAL:
            return Failed(
                "its run has no interval, and with a cron schedule Airflow then raises an error"
            )
        try:
            paths = list(context.task.downstream) if _is_latest(context) else []
        except NoAnswer as failure:
            raise NotKnown(f"its timetable gave no answer ({failure})") from None
        return Working(NO_TIME, lambda: Succeeded(follow(context, paths)))


def _is_latest(context: Context) -> bool:
    """It asks the clock and the timetable, and never which runs there are."""
    run, now = context.ti.run, context.now
    if run.run_type is RunType.MANUAL:
        return True
    date = run.logical_date or run.run_after
    own = run.interval or Interval(date, date)
    from_own_start = context.airflow.version.latest_only_counts_its_own_interval
    limits = Restriction(own.end if from_own_start else None, None, catchup=True)
    following = context.dag.timetable.next_run(own, limits, now)
    if not following:
        return True
    return (own if from_own_start else following.interval).start < now <= following.interval.end
