"""Traps in when a DAG runs, and in the dates that its runs are given."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

from airtime.analysis.traps.case import Case, Trap
from airtime.common import words
from airtime.common.times import DAY, clock_changes
from airtime.common.words import stamp
from airtime.loading import edits
from airtime.timetables.simple import Never
from airtime.timetables.ticks import Cron, Delta

YEAR = 365 * DAY
DAG_ONLY = ("catchup", "schedule", "schedule_interval", "max_active_runs")


def no_room(case: Case) -> Iterator[Trap]:
    """To Airflow a limit of 0 is a limit like any other, and does not mean "no limit"."""
    dag = case.dag
    if dag.max_active_runs < 1:
        yield Trap(
            case.place("max_active_runs"),
            f"max_active_runs={dag.max_active_runs} does not allow any run",
            "No run ever starts.",
            "Write max_active_runs=1 or more. To stop a DAG, pause it.",
            "error",
            "no-room-for-runs",
        )
    if dag.max_active_tasks < 1 and any(not task.is_empty for task in dag.tasks.values()):
        yield Trap(
            case.place("max_active_tasks", "concurrency"),
            f"max_active_tasks={dag.max_active_tasks} does not allow any task",
            "Its tasks stay scheduled, and never start.",
            "Write max_active_tasks=1 or more. To stop a DAG, pause it.",
            "error",
            "no-room-for-tasks",
        )


def moving_start_date(case: Case) -> Iterator[Trap]:
    if case.loaded.start_date_moves and not isinstance(case.dag.timetable, Never):
        effect = "No run ever starts: the first one moves away each time that the file is read."
        if case.coming:
            effect = (
                f"Runs do start (the next at {stamp(case.coming[0].start)}), but which dates "
                "get a run after a pause or an outage depends on when the file is read."
            )
        fix = (
            f"Write a fixed date, such as start_date=datetime({case.now.year}, "
            f"{case.now.month}, 1)."
        )
        yield Trap(
            case.place("start_date"),
            "start_date moves with the clock",
            effect,
            fix,
            "warning" if case.coming else "error",
            "moving-start-date",
        )


def ignored_default_args(case: Case) -> Iterator[Trap]:
    dag, backlog = case.dag, case.forecast.backlog
    actual = {"catchup": dag.restriction.catchup, "max_active_runs": dag.max_active_runs}
    flood = f", and unpausing starts {backlog}" if case.new else ""
    for name in DAG_ONLY:
        own = dag.written.arguments & ({name} if name in actual else set(edits.SCHEDULE))
        if name in dag.written.default_args and not own:
            state = (
                f"{name} is {actual[name]}"
                if name in actual
                else f"it runs {dag.timetable.describe()}"
            )
            yield Trap(
                case.place(name, shared=True),
                f"{name} has no effect inside default_args",
                f"On {case.forecast.version} {state}{flood}.",
                f"Move {name.removesuffix('_interval')} into DAG(...). default_args are for tasks.",
                "warning",
                "ignored-default-args",
            )


def unasked_catchup(case: Case) -> Iterator[Trap]:
    written, backlog = case.dag.written, case.forecast.backlog
    if (
        case.new
        and "catchup" not in {*written.arguments, *written.default_args}
        and backlog.runs > 1
        and backlog.first
    ):
        yield Trap(
            written.place,
            f"catchup is not set, and on {case.forecast.version} that means True",
            f"Unpausing starts {backlog}, back to {stamp(backlog.first.interval.start)}.",
            "Write catchup=False, or catchup=True if you want them all.",
            "warning",
            "unasked-catchup",
        )


def either_day(case: Case) -> Iterator[Trap]:
    """Cron runs on a day that matches its day of month or its day of week. 1#1 is an exception."""
    if isinstance(cron := case.step, Cron) and len(fields := cron.expression.split()) == 5:
        month, date, weekday = fields[3], fields[2], fields[4]

        def days(date: str, weekday: str) -> set[datetime]:
            return set(_ticks(Cron.parse(f"0 0 {date} {month} {weekday}", UTC), case.now))

        if not {date, weekday} & {"*", "?"} and "#" not in weekday:
            by_date, by_weekday = days(date, "*"), days("*", weekday)
            either, both = days(date, weekday), by_date & by_weekday
            if either != both:
                yield Trap(
                    case.place(*edits.SCHEDULE),
                    "day of month and day of week are both set, so a day that matches either one "
                    "gets a run",
                    f"It runs on {len(either)} days in the next year, of which "
                    f"{len(both)} match both.",
                    "Put * in one of the two. For the first Monday of a month, write 1#1 as the "
                    "day of week.",
                    "warning",
                    "either-day",
                )


def _ticks(cron: Cron, now: datetime) -> Iterator[datetime]:
    tick = cron.after(now)
    while tick < now + YEAR:
        yield tick
        tick = cron.after(tick)


def uneven_intervals(case: Case) -> Iterator[Trap]:
    """Such as Friday's, on a schedule of weekdays."""
    lengths = {
        run.info.interval.end - run.info.interval.start: run for run in reversed(case.coming)
    }
    used = case.template("ds", "ds_nodash")
    uneven = lengths and max(lengths) > max(1.5 * DAY, 1.5 * min(lengths))
    if used and uneven and not case.template("data_interval_end", "next_ds", "next_execution_date"):
        run = lengths[max(lengths)]
        yield Trap(
            used,
            "some runs cover several days, and ds names only the first",
            f"The run with ds {run.ds} covers {words.length(max(lengths))}, and starts only at "
            f"{stamp(run.start)}.",
            "Read from {{ data_interval_start }} to {{ data_interval_end }}.",
            "warning",
            "uneven-intervals",
        )


def ds_in_utc(case: Case) -> Iterator[Trap]:
    zone = case.dag.schedule_zone
    local = [f"{run.info.interval.start.astimezone(zone):%Y-%m-%d}" for run in case.coming]
    used = case.template("ds", "ds_nodash")
    if used and local and all(day != run.ds for day, run in zip(local, case.coming, strict=True)):
        run, code = case.coming[0], edits.zone_code(zone).replace('"', "'")
        yield Trap(
            used,
            "ds is a date in UTC",
            f"The run dated {stamp(run.info.interval.start, zone)} has ds {run.ds}.",
            f"For the local date, write {{{{ logical_date.in_timezone({code}) | ds }}}}.",
            "warning",
            "ds-in-utc",
        )


def drifting_timedelta(case: Case) -> Iterator[Trap]:
    zone, step = case.dag.zone, case.step
    if isinstance(step, Delta) and not step.shortest_gap() % DAY and case.coming:
        first = case.coming[0].start
        for change, _ in islice(clock_changes(first, first + YEAR, zone), 1):
            for later in case.forecast.after(change, 1):
                yield Trap(
                    case.place(*edits.SCHEDULE),
                    "a timedelta ignores clock changes",
                    f"A run starts at {stamp(first, zone)}, and one at {stamp(later.start, zone)}.",
                    "To keep the local time, use a cron expression.",
                    "warning",
                    "drifting-timedelta",
                )


def skipped_hour(case: Case) -> Iterator[Trap]:
    if isinstance(cron := case.step, Cron) and not cron.every_hour:
        for change, _ in clock_changes(case.now + DAY, case.now + YEAR, cron.zone):
            starts = [_wall(run.start, cron) for run in case.forecast.after(change - DAY, 6)]
            due = (
                islice(_ticks(replace(cron, zone=UTC), starts[0]), len(starts) - 1)
                if starts
                else ()
            )
            for lost in islice((tick for tick in due if tick not in starts), 1):
                after = next((start for start in starts if start > lost), None)
                yield Trap(
                    case.place(*edits.SCHEDULE),
                    "a clock change affects this schedule",
                    f"On {lost:%Y-%m-%d} no run starts at {lost:%H:%M} local time."
                    + (f" The next starts on {after:%Y-%m-%d at %H:%M}." if after else ""),
                    "Choose a time of day away from the clock change, or schedule in UTC.",
                    "warning",
                    "skipped-hour",
                )


def _wall(when: datetime, cron: Cron) -> datetime:
    return when.astimezone(cron.zone).replace(tzinfo=UTC)


def runs_without_tasks(case: Case) -> Iterator[Trap]:
    tasks, first = case.dag.tasks.values(), case.forecast.backlog.first
    infos = [*filter(None, [first]), *(run.info for run in case.coming)]
    empty = [info for info in infos if not any(task.covers(info.interval.start) for task in tasks)]
    if tasks and empty and not (case.loaded.start_date_moves or case.dag.unknown_tasks):
        yield Trap(
            case.place("start_date", shared=True),
            "some runs are outside the dates of every task",
            f"The run dated {stamp(empty[0].interval.start)} turns green and runs nothing.",
            "Give start_date and end_date once, in DAG(...), and not to the tasks.",
            "error",
            "runs-without-tasks",
        )


def empty_interval(case: Case) -> Iterator[Trap]:
    instant = case.coming and all(
        run.info.interval[0] == run.info.interval[1] for run in case.coming
    )
    if (
        case.step
        and instant
        and case.template("data_interval_end")
        and (used := case.template("data_interval_start"))
    ):
        yield Trap(
            used,
            "the data interval is an instant",
            f"In the next run both of its ends are {stamp(case.coming[0].info.interval.end)}, "
            "so it covers no time.",
            "Schedule with CronDataIntervalTimetable or DeltaDataIntervalTimetable.",
            "warning",
            "empty-interval",
        )


def reads_the_clock(case: Case) -> Iterator[Trap]:
    used = case.template(*(f"macros.datetime.{name}" for name in ("now", "utcnow", "today")))
    if used and not isinstance(case.dag.timetable, Never):
        yield Trap(
            used,
            "a task reads the clock, not its run's dates",
            "A run that is late, cleared or backfilled works on the wrong day.",
            "Use {{ ds }}, or the two ends of the data interval.",
            "warning",
            "reads-the-clock",
        )
