"""When a DAG runs, and the dates that its runs are given."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

from airtime.analysis.project import Case
from airtime.analysis.rules.registry import Found, rule
from airtime.common import words
from airtime.common.times import DAY, clock_changes
from airtime.common.words import stamp
from airtime.loading import edits
from airtime.timetables.simple import Never
from airtime.timetables.ticks import Cron, Delta

YEAR = 365 * DAY


@rule("no-room-for-runs", "error")
def no_room_for_runs(case: Case) -> Iterator[Found]:
    """`max_active_runs` is 0.

    To Airflow that is a limit like any other, and does not mean "no limit".

    Example:
        dag = DAG("sales", max_active_runs=0)
    Instead:
        dag = DAG("sales", max_active_runs=1)
    """
    if (limit := case.dag.max_active_runs) < 1:
        text = f"With max_active_runs={limit}, no run ever starts."
        yield Found(case.place("max_active_runs"), text, "Write 1 or more, or pause the DAG.")


@rule("no-room-for-tasks", "error")
def no_room_for_tasks(case: Case) -> Iterator[Found]:
    """`max_active_tasks` is 0.

    To Airflow that is a limit like any other, and does not mean "no limit".

    Example:
        with DAG("sales", max_active_tasks=0):
            BashOperator(task_id="load", bash_command="load")
    Instead:
        with DAG("sales", max_active_tasks=1):
            BashOperator(task_id="load", bash_command="load")
    """
    limit, tasks = case.dag.max_active_tasks, case.dag.tasks.values()
    if limit < 1 and not all(task.is_empty for task in tasks):
        text = f"With max_active_tasks={limit}, its tasks stay scheduled and never start."
        place = case.place("max_active_tasks", "concurrency")
        yield Found(place, text, "Write 1 or more, or pause the DAG.")


@rule("moving-start-date", "error")
def moving_start_date(case: Case) -> Iterator[Found]:
    """`start_date` moves with the clock.

    The first run can move away each time that Airflow reads the file. If runs start all the
    same, this is a note.

    Example, with --airflow 2.11:
        dag = DAG("sales", start_date=datetime.now(), schedule="@daily")
    Instead:
        dag = DAG("sales", start_date=datetime(2024, 1, 1), schedule="@daily")
    """
    dag, end = case.dag, case.dag.restriction.latest
    if not case.loaded.start_date_moves or isinstance(dag.timetable, Never) or dag.unsimulated:
        return
    place, text = case.place("start_date"), "start_date moves with the clock"
    fix = f"Write a fixed date, such as datetime({case.now.year}, {case.now.month}, 1)."
    if case.coming or case.forecast.backlog.runs or (end and end < case.now):
        text += ", so it decides anew after each pause or outage which dates get a run."
        yield Found(place, text, fix, "note")
    else:
        yield Found(place, f"{text}. No run ever starts: the first one keeps moving away.", fix)


@rule("ignored-default-args", "warning")
def ignored_default_args(case: Case) -> Iterator[Found]:
    """An argument of the DAG is written in `default_args`.

    Those are for tasks, so it has no effect. If the DAG has that value anyway, this is a note.

    Example:
        dag = DAG("sales", default_args={"max_active_runs": 1})
    Instead:
        dag = DAG("sales", max_active_runs=1)
    """
    dag, written = case.dag, case.dag.written
    actual = {"catchup": dag.restriction.catchup, "max_active_runs": dag.max_active_runs}
    for name in (*actual, "schedule", "schedule_interval"):
        own = written.arguments & ({name} if name in actual else set(edits.SCHEDULE))
        if name not in written.default_args or own:
            continue
        value, is_scheduled = written.default_args[name], dag.timetable.periodic
        if name in actual:
            state = f"{name} is {actual[name]}"
            is_harmless = value == actual[name] or (name == "catchup" and not is_scheduled)
        else:
            state, is_harmless = f"it runs {dag.timetable.describe()}", not (value or is_scheduled)
        if name == "catchup" and case.new:
            state += f", and unpausing starts {case.forecast.backlog}"
        text = f"{name} has no effect inside default_args. On {case.version} {state}."
        yield Found(
            case.place(name, shared=True),
            text,
            f"Move {name.removesuffix('_interval')} into DAG(...).",
            "note" if is_harmless else None,
            cause=text,  # default_args are often copied from file to file
        )


@rule("unasked-catchup", "warning")
def unasked_catchup(case: Case) -> Iterator[Found]:
    """A new DAG does not set `catchup`, and it is on by default.

    Unpausing the DAG starts a run for every date since its `start_date`.

    Example, with --airflow 2.11 --new:
        dag = DAG("sales", start_date=START, schedule="@daily")
    Instead:
        dag = DAG("sales", start_date=START, schedule="@daily", catchup=False)
    """
    written, backlog = case.dag.written, case.forecast.backlog
    is_set = "catchup" in {*written.arguments, *written.default_args}
    if case.new and not is_set and backlog.runs > 1 and backlog.first:
        yield Found(
            written.place,
            f"catchup is not set, and on {case.version} that means True. Unpausing starts "
            f"{backlog}, back to {stamp(backlog.first.interval.start)}.",
            "Write catchup=False, or catchup=True if you want them all.",
        )


@rule("either-day", "warning")
def either_day(case: Case) -> Iterator[Found]:
    """A cron expression sets both the day of month and the day of week.

    A day that matches either one gets a run, so there are far more runs than were meant.

    Example:
        dag = DAG("sales", start_date=START, schedule="0 9 1-7 * 1")
    Instead:
        dag = DAG("sales", start_date=START, schedule="0 9 * * 1#1")
    """
    if not isinstance(cron := case.step, Cron) or len(fields := cron.expression.split()) != 5:
        return
    date, month, weekday = fields[2:]

    def days(date: str, weekday: str) -> set[datetime]:
        return set(_ticks(Cron.parse(f"0 0 {date} {month} {weekday}", UTC), case.now))

    if not {date, weekday} & {"*", "?"} and "#" not in weekday:
        either, both = days(date, weekday), days(date, "*") & days("*", weekday)
        if either != both:
            yield Found(
                case.place(*edits.SCHEDULE),
                "Day of month and day of week are both set, so a day that matches either one gets "
                f"a run. It runs on {len(either)} days in the next year, of which {len(both)} "
                "match both.",
                "Put * in one of the two. For the first Monday of a month, write 1#1 as the day "
                "of week.",
            )


def _ticks(cron: Cron, now: datetime) -> Iterator[datetime]:
    tick = cron.after(now)
    while tick < now + YEAR:
        yield tick
        tick = cron.after(tick)


@rule("uneven-intervals", "note")
def uneven_intervals(case: Case) -> Iterator[Found]:
    """Some runs cover several days, and a template reads only `ds`.

    On a schedule of weekdays, no run has the `ds` of a Saturday or a Sunday.

    Example, with --airflow 2.11:
        with DAG("sales", start_date=START, schedule="0 6 * * 1-5"):
            BashOperator(task_id="load", bash_command="load {{ ds }}")
    Instead:
        with DAG("sales", start_date=START, schedule="0 6 * * 1-5"):
            BashOperator(task_id="load", bash_command="load {{ ds }} {{ data_interval_end }}")
    """
    runs = {run.info.interval.end - run.info.interval.start: run for run in reversed(case.coming)}
    used = case.template("ds", "ds_nodash")
    uneven = runs and max(runs) > 1.5 * max(DAY, min(runs))
    if used and uneven and not case.template("data_interval_end", "next_ds", "next_execution_date"):
        run = runs[max(runs)]
        yield Found(
            used,
            f"Some runs cover several days, and ds names only the first. The run with ds {run.ds} "
            f"covers {words.length(max(runs))}, and starts only at {stamp(run.start)}.",
            "Read from {{ data_interval_start }} to {{ data_interval_end }}.",
        )


@rule("ds-in-utc", "note")
def ds_in_utc(case: Case) -> Iterator[Found]:
    """`ds` is never the local date of the run.

    It is always a date in UTC, whatever the DAG's time zone is.

    Example:
        with DAG("sales", start_date=pendulum.datetime(2024, 1, 1, tz="Japan"), schedule="@daily"):
            BashOperator(task_id="load", bash_command="load {{ ds }}")
    Instead:
        with DAG("sales", start_date=pendulum.datetime(2024, 1, 1, tz="Japan"), schedule="@daily"):
            BashOperator(task_id="load", bash_command="load {{ logical_date.in_tz('Japan') | ds }}")
    """
    zone, runs, used = case.dag.schedule_zone, case.coming, case.template("ds", "ds_nodash")
    same = (f"{run.info.interval.start.astimezone(zone):%Y-%m-%d}" == run.ds for run in runs)
    if used and runs and not any(same):
        code = edits.zone_code(zone).replace('"', "'")
        yield Found(
            used,
            f"ds is a date in UTC. The run dated {stamp(runs[0].info.interval.start, zone)} has "
            f"ds {runs[0].ds}.",
            f"For the local date, write {{{{ logical_date.in_timezone({code}) | ds }}}}.",
        )


def _can_skip_ahead(case: Case) -> bool:
    """With a start_date that moves, a forecast has to play every run up to a later date."""
    return bool(case.coming) and not case.loaded.start_date_moves


@rule("drifting-timedelta", "note")
def drifting_timedelta(case: Case) -> Iterator[Found]:
    """A `timedelta` of whole days is used in a time zone that changes its clocks.

    The local time of the runs moves by an hour, twice a year.

    Example:
        start = pendulum.datetime(2024, 1, 1, 6, tz="Europe/Paris")
        dag = DAG("sales", start_date=start, schedule=timedelta(days=1))
    Instead:
        start = pendulum.datetime(2024, 1, 1, 6, tz="Europe/Paris")
        dag = DAG("sales", start_date=start, schedule="0 6 * * *")
    """
    zone, step = case.dag.zone, case.step
    if isinstance(step, Delta) and not step.shortest_gap() % DAY and _can_skip_ahead(case):
        first = case.coming[0].start
        for change, _ in islice(clock_changes(first, first + YEAR, zone), 1):
            for later in case.forecast.after(change, 1):
                yield Found(
                    case.place(*edits.SCHEDULE),
                    f"A timedelta ignores clock changes. A run starts at {stamp(first, zone)}, "
                    f"and one at {stamp(later.start, zone)}.",
                    "To keep the local time, use a cron expression.",
                )


@rule("skipped-hour", "warning")
def skipped_hour(case: Case) -> Iterator[Found]:
    """A run is due in the hour that the clocks skip in spring.

    That run can be lost. If it only starts an hour later, this is a note.

    Example:
        start = pendulum.datetime(2024, 1, 1, tz="Europe/Paris")
        dag = DAG("sales", start_date=start, schedule="30 2 * * *")
    Instead:
        start = pendulum.datetime(2024, 1, 1, tz="Europe/Paris")
        dag = DAG("sales", start_date=start, schedule="30 4 * * *")
    """
    if not isinstance(cron := case.step, Cron) or cron.every_hour or not _can_skip_ahead(case):
        return
    for change, _ in clock_changes(case.now + DAY, case.now + YEAR, cron.zone):
        runs = case.forecast.after(change - DAY, 6)
        starts = [run.start.astimezone(cron.zone).replace(tzinfo=UTC) for run in runs]
        due = (
            list(islice(_ticks(replace(cron, zone=UTC), starts[0]), len(runs) - 1)) if runs else []
        )
        for lost in islice((tick for tick in due if tick not in starts), 1):
            after = next((start for start in starts if start > lost), None)
            yield Found(
                case.place(*edits.SCHEDULE),
                f"The clocks change on {lost:%Y-%m-%d}, and no run starts at {lost:%H:%M} local "
                "time." + (f" The next starts on {after:%Y-%m-%d at %H:%M}." if after else ""),
                "Choose a time of day away from the clock change, or schedule in UTC.",
                "note" if after and after.date() == lost.date() else None,
            )


@rule("runs-without-tasks", "error")
def runs_without_tasks(case: Case) -> Iterator[Found]:
    """Some runs are outside the `start_date` and `end_date` of every task.

    Such a run turns green, and does nothing.

    Example:
        with DAG("sales", start_date=START, schedule="@daily"):
            BashOperator(task_id="load", bash_command="load", start_date=datetime(2024, 6, 1))
    Instead:
        with DAG("sales", start_date=datetime(2024, 6, 1), schedule="@daily"):
            BashOperator(task_id="load", bash_command="load")
    """
    tasks, first = case.dag.tasks.values(), case.forecast.backlog.first
    infos = [*([first] if first and case.new else []), *(run.info for run in case.coming)]
    empty = [info for info in infos if not any(task.covers(info.interval.start) for task in tasks)]
    if tasks and empty and not (case.loaded.start_date_moves or case.dag.unknown_tasks):
        yield Found(
            case.place("start_date", shared=True),
            f"The run dated {stamp(empty[0].interval.start)} is outside the dates of every task, "
            "so it turns green and runs nothing.",
            "Give start_date and end_date once, in DAG(...), and not to the tasks.",
        )


@rule("empty-interval", "warning")
def empty_interval(case: Case) -> Iterator[Found]:
    """Templates read both ends of a data interval that is an instant.

    The task covers no time. On Airflow 3 a cron string or a `timedelta` gives such intervals.

    Example:
        with DAG("sales", start_date=START, schedule="@daily"):
            BashOperator(task_id="a", bash_command="{{data_interval_start}} {{data_interval_end}}")
    Instead:
        with DAG("sales", start_date=START, schedule=CronDataIntervalTimetable("@daily", "UTC")):
            BashOperator(task_id="a", bash_command="{{data_interval_start}} {{data_interval_end}}")
    """
    intervals = [run.info.interval for run in case.coming]
    used = case.template("data_interval_end") and case.template("data_interval_start")
    if used and case.step and intervals and all(start == end for start, end in intervals):
        yield Found(
            used,
            "The data interval is an instant. In the next run both of its ends are "
            f"{stamp(intervals[0].end)}, so it covers no time.",
            "Schedule with CronDataIntervalTimetable or DeltaDataIntervalTimetable.",
        )


@rule("reads-the-clock", "warning")
def reads_the_clock(case: Case) -> Iterator[Found]:
    """A template of a scheduled DAG reads the clock, and not its run's dates.

    Runs that catch up all work on the same day. Without catchup, this is a note.

    Example:
        with DAG("sales", start_date=START, schedule="@daily", catchup=True):
            BashOperator(task_id="load", bash_command="load {{ macros.datetime.now() | ds }}")
    Instead:
        with DAG("sales", start_date=START, schedule="@daily", catchup=True):
            BashOperator(task_id="load", bash_command="load {{ ds }}")
    """
    used = case.template(*(f"macros.datetime.{name}" for name in ("now", "utcnow", "today")))
    if used and not isinstance(case.dag.timetable, Never):
        yield Found(
            used,
            "A task reads the clock, so a run that is late, cleared or backfilled works on the "
            "wrong day.",
            "Use {{ ds }}, or the two ends of the data interval.",
            None if case.dag.restriction.catchup else "note",
        )
