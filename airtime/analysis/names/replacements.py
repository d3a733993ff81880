"""What to write in place of a name that a version lacks, given the schedule of the DAG."""

from datetime import UTC, datetime
from itertools import pairwise

from airtime.common.times import DAY, SECOND
from airtime.loading.catalogue.old_names import NEIGHBOURS, OLD_NAMES
from airtime.model.definitions import Dag
from airtime.timetables.interval import DataIntervals
from airtime.timetables.ticks import Cron, Delta

INSTEAD = {  # where no expression gives the same value
    "conf": "Tasks can no longer read it from the context. Keep the setting in a Variable.",
    "triggering_dataset_events": "Use triggering_asset_events, whose keys are assets.",
    "triggering_asset_events": "Use triggering_dataset_events, whose keys are URIs.",
    "dag_run.id": "Use run_id, which with the dag_id also identifies a run.",
    "dag_run.run_after": "Use data_interval_end, which is the same in most scheduled runs.",
    "dag_run.dag": "For dag_run.dag.dag_id, write dag_run.dag_id. Or take dag from the context.",
    "dag_run.get_task_instance": "For the state of a task, use ti.get_task_states().",
    "dag_run.get_task_instances": "For the states of the tasks, use ti.get_task_states().",
    "dag_run.get_previous_dagrun": "Use ti.get_previous_dagrun().",
    "dag.schedule_interval": "Keep the schedule in a constant, and pass that on in params.",
    "dag.following_schedule": "Use data_interval_end for the tick that ends this run's interval.",
}
WITH_CRONITER = "Work it out from logical_date with croniter, in a macro or a function of your own."
KEEP_INTERVALS = (
    " That is the date that it had on Airflow 2 only if the DAG keeps its data intervals."
)
SAMPLE = 400  # ticks: over a year of daily ones, and so both clock changes


def same_value(name: str, dag: Dag) -> str | None:
    """An expression that gives in this DAG's scheduled runs what the name gave on Airflow 2."""
    if name not in NEIGHBOURS:
        return OLD_NAMES.get(name)
    step = getattr(dag.timetable, "step", None)
    if name.startswith("next"):
        if step is None:
            return None
        if isinstance(dag.timetable, DataIntervals) or not _names_its_timetable(dag):
            return OLD_NAMES[name]
        date = _one_step_away(step, "+")
    elif step and (isinstance(dag.timetable, DataIntervals) or not _names_its_timetable(dag)):
        date = _one_step_away(step, "-")
    else:
        return None
    return f"({date} | {NEIGHBOURS[name]})" if date and NEIGHBOURS[name] else date


def advice(name: str, same: str | None, dag: Dag, in_python: bool) -> str:
    """What to do about a name that a version lacks. `same` is its same_value()."""
    if not same and name in NEIGHBOURS:
        return f"Airflow 3 has no exact replacement for it on this schedule. {WITH_CRONITER}"
    if not same:
        return INSTEAD.get(name, f"airtime knows of no replacement for {name}.")
    if not in_python:
        text = f"Write {same} instead."
    elif same.isidentifier():
        text = f"Take {same} from the context instead."
    else:
        text = f"Work it out as a template does with {same}."
    if name.endswith("_success"):
        return f"{text} Like the old name, it has no date until a run has succeeded."
    moves = hasattr(dag.timetable, "step") and not _names_its_timetable(dag)
    return text + KEEP_INTERVALS * (moves and ("logical_date" in same or "(ds," in same))


def _names_its_timetable(dag: Dag) -> bool:
    """A cron string or a timedelta had data intervals on Airflow 2, whatever it has now."""
    return any(task.code.names_a_timetable for task in dag.tasks.values())


def _one_step_away(step: Cron | Delta, sign: str) -> str | None:
    """Only evenly spaced ticks can be reached from one another by arithmetic."""
    ticks = [step.after(datetime(2024, 1, 1, tzinfo=UTC))]
    while len(ticks) < SAMPLE and ticks[-1].year < 2029:
        ticks.append(step.after(ticks[-1]))
    if isinstance(step, Cron) and len(ticks) == SAMPLE and ticks[-1] - ticks[0] < 366 * DAY:
        if step.expression.split()[2:5] != ["*"] * 3:
            return None  # the sample may have missed the days that it leaves out
        if not step.every_hour and _changes_clocks(step):
            return None
    if len(gaps := {later - earlier for earlier, later in pairwise(ticks)}) == 1:
        gap = gaps.pop()
        units = (("days", DAY), ("hours", DAY / 24), ("minutes", 60 * SECOND), ("seconds", SECOND))
        unit, size = next((pair for pair in units if not gap % pair[1]), units[-1])
        return f"(logical_date {sign} macros.timedelta({unit}={gap / size:.15g}))"
    zone = getattr(step, "zone", UTC)
    local = [tick.astimezone(zone).replace(tzinfo=None) for tick in ticks]
    method = "add" if sign == "+" else "subtract"
    if not (amount := _calendar_gap(local)):
        return None
    if local == [tick.replace(tzinfo=None) for tick in ticks]:
        return f"logical_date.{method}({amount})"
    return f"logical_date.in_timezone('{zone}').{method}({amount}).in_timezone('UTC')"


def _changes_clocks(cron: Cron) -> bool:
    return len({datetime(2024, month, 1, tzinfo=cron.zone).utcoffset() for month in (1, 7)}) > 1


def _calendar_gap(ticks: list[datetime]) -> str | None:
    """Such as days=7 or months=1, on the wall clock."""
    if len({tick.time() for tick in ticks}) > 1:
        return None
    days = {(later - earlier).days for earlier, later in pairwise(ticks)}
    months = {12 * (b.year - a.year) + b.month - a.month for a, b in pairwise(ticks)}
    if len(days) == 1:
        return f"days={days.pop()}"
    same_day = len({tick.day for tick in ticks}) == 1
    return f"months={months.pop()}" if same_day and len(months) == 1 else None
