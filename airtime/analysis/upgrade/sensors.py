"""An ExternalTaskSensor finds the other DAG's run by logical date, and an upgrade moves those."""

import ast
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from airtime.analysis.findings import Finding, line_of
from airtime.analysis.forecast import Coming
from airtime.common import words
from airtime.loading import edits
from airtime.loading.source import DagFile
from airtime.model.definitions import Dag
from airtime.timetables.base import NoAnswer, Restriction
from airtime.timetables.ticks import Cron
from airtime.versions import AIRFLOW_2 as OLD
from airtime.versions import AIRFLOW_3 as NEW

SENSOR = "ExternalTaskSensor"


class Side(NamedTuple):
    """One version's DAGs of the file, and the coming runs of the one with the sensor."""

    dags: Mapping[str, Dag]
    runs: list[Coming]


class Change(NamedTuple):
    text: str
    finds_no_run: bool = False


def findings(file: DagFile, dag: Dag, old: Side, new: Side) -> Iterator[Finding]:
    pairs = [(one, other) for one in old.runs for other in new.runs if one.start == other.start]
    moved = [pair for pair in pairs if pair[0].info.interval.start != pair[1].info.interval.start]
    for task in dag.tasks.values():
        if task.operator != SENSOR:
            continue
        given = _arguments(file, dag, task.task_id)
        name, delta = getattr(given.get("external_dag_id"), "value", ""), _delta(given)
        others = [side.dags[name] for side in (old, new) if name in side.dags]
        title = f"The {SENSOR} {task.task_id!r}"
        if delta is not None and len(others) == 2 and all(map(_follows_cron, others)):
            compared = (_compare(title, others, delta, *pair) for pair in pairs)
            change = next(filter(None, compared), None)
        elif moved:
            was, will_be = (words.stamp(run.info.interval.start) for run in moved[0])
            change = Change(
                f"An {SENSOR} works out the date that it looks for from this DAG's logical date, "
                f"which moves from {was} to {will_be}. So the date that it looks for moves too: "
                "check it against the other DAG's runs, or keep the dates of both DAGs."
            )
        else:
            continue
        if change:
            yield Finding(
                "upgrade-sensor",
                "error" if change.finds_no_run else "warning",
                line_of(task.code.place) or line_of(dag.written.place),
                change.text,
                dag.dag_id,
            )


def _compare(
    title: str, others: list[Dag], delta: timedelta, one: Coming, other: Coming
) -> Change | None:
    dates = [run.info.interval.start - delta for run in (one, other)]
    was, will_be = map(_due, others, dates)
    if was is None or was == will_be:
        return None
    absent = will_be is None or will_be > max(was, other.start)
    if will_be is None:
        outcome = "finds no run, because no run has that date"
    elif absent:
        outcome = f"finds no run, because that run is not due until {words.stamp(will_be)}"
    else:
        outcome = f"finds another run, the one due at {words.stamp(will_be)}"
    how = "With its execution_delta, it" if delta else "It"
    return Change(
        f"{title} starts at {words.stamp(one.start)}. On {OLD} it finds the run of "
        f"{others[0].dag_id} that is due at {words.stamp(was)}. {how} looks on {NEW} for the "
        f"logical date {words.stamp(dates[1])}, and {outcome}. Keep the dates of both DAGs.",
        absent,
    )


def _follows_cron(dag: Dag) -> bool:
    """The dates of any other schedule depend on the runs that it has had."""
    return isinstance(getattr(dag.timetable, "step", None), Cron)


def _due(dag: Dag, logical_date: datetime) -> datetime | None:
    """When the scheduled run with that date falls due, if the schedule has one."""
    try:
        run = dag.timetable.next_run(None, Restriction(logical_date, None, True), logical_date)
    except NoAnswer:
        return None
    return run.run_after if run and run.interval.start == logical_date else None


def _arguments(file: DagFile, dag: Dag, task_id: str) -> dict[str | None, ast.expr]:
    """Of the sensor with that id. If several DAGs have one, of the first below this DAG's line."""
    number = edits.call_number(file, dag)
    line = 0 if number is None else edits.dag_calls(file)[number].lineno
    for call in sorted(edits.calls(file, SENSOR), key=lambda call: call.lineno < line):
        given = {word.arg: word.value for word in call.keywords}
        if f".{task_id}".endswith(f".{getattr(given.get('task_id'), 'value', '')}"):
            return given
    return {}


def _delta(given: Mapping[str | None, ast.expr]) -> timedelta | None:
    """None unless it is written out in numbers."""
    if None in given or "execution_date_fn" in given:
        return None
    if (call := given.get("execution_delta")) is None:
        return timedelta()
    if not isinstance(call, ast.Call) or not ast.unparse(call.func).endswith("timedelta"):
        return None
    try:
        named = {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
        return timedelta(*map(ast.literal_eval, call.args), **named)
    except (ValueError, TypeError):
        return None
