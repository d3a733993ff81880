"""Which execution_delta might make an ExternalTaskSensor find the other DAG's run?"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import islice

from airtime.common.words import stamp
from airtime.model.definitions import Dag
from airtime.model.rows import DagRow, Run, TaskInstance
from airtime.model.states import FINISHED
from airtime.reporting.coming_dates import NoRun, run_to_come
from airtime.reporting.experiments import Fix, Part, Suggestion
from airtime.reporting.ledger import Fate, Line
from airtime.scheduler import actions
from airtime.scheduler.installation import Installation

# Of the sensor's own DAG:
RUNS_COMPARED = 14  # for these, the other schedule must have the date that a delta points to
RUNS_SIMULATED = 3  # and in these, the sensor must also find that run in time


def better_delta(
    airflow: Installation, sensor: TaskInstance, row: DagRow, lines: list[Line]
) -> Iterator[Part]:
    """Aim at the latest run that is dated no later than the sensor's (or else at the first run).

    With data intervals that run may be due much later, so the second choice is the latest run that
    is due no later than the sensor's.
    """
    own, sought = sensor.run.logical_date, sensor.sought
    lines = [
        line
        for line in lines
        if line.fate is not Fate.MISSED and (not line.run or line.run.run_type.is_of_the_schedule)
    ]
    if not own or not lines or not sought or len(sought.dates) > 1 or row is sensor.run.owner:
        return
    nearest = max((line.date for line in lines if line.date <= own), default=lines[0].date)
    due = (line.date for line in lines if line.run_after <= sensor.run.run_after)
    deltas = [own - nearest, own - max(due, default=nearest)]
    misses = {delta: _first_miss(airflow, sensor.run, row, delta) for delta in deltas}
    fixes = tuple(
        Fix(
            f"{_change(sensor, delta)} finds the run dated {stamp(own - delta)}.",
            partial(_set_delta, sensor, delta),
        )
        for delta, miss in misses.items()
        if not miss
    )
    if fixes:
        no_use = "airtime tested an execution_delta for the nearest run, and that is not enough."
        yield Suggestion(sensor, fixes, no_use, RUNS_SIMULATED)
    else:
        yield (
            "The two schedules do not line up: an execution_delta that fits this run would find "
            f"nothing for the run of {sensor.run.owner.dag_id} dated {misses[deltas[0]]}."
        )


def _change(sensor: TaskInstance, delta: timedelta) -> str:
    change = f"execution_delta={as_code(delta)}" if delta else "With no execution_delta, it"
    if sensor.task.arguments.get("execution_date_fn"):
        return f"In place of its execution_date_fn, {change[0].lower()}{change[1:]}"
    return change


def _set_delta(sensor: TaskInstance, delta: timedelta, airflow: Installation) -> None:
    """Act as if the file had been edited. Then clear the sensor, here and wherever it waits."""
    row, name, dags_in = sensor.run.owner, sensor.task_id, airflow.folder.dags_in

    def edited(dag: Dag) -> Dag:
        if dag.dag_id != row.dag_id or name not in dag.tasks:
            return dag
        task = dag.tasks[name]
        arguments = {**task.arguments, "execution_delta": delta, "execution_date_fn": None}
        return replace(dag, tasks={**dag.tasks, name: replace(task, arguments=arguments)})

    old, new = row.dag, edited(row.dag)
    row.dag = new
    airflow.folder.dags_in = lambda loaded: [
        new if dag is old else edited(dag) for dag in dags_in(loaded)
    ]
    others = (ti for run in row.running for ti in run.instances_of(name))
    waiting = [ti for ti in others if ti.sought and ti.state not in FINISHED]
    for ti in dict.fromkeys([sensor, *waiting]):
        actions.reset(airflow, ti.run, [ti])


def _first_miss(airflow: Installation, run: Run, row: DagRow, delta: timedelta) -> str | None:
    dag = run.owner.dag
    for info in islice(
        dag.timetable.runs(run.interval, dag.restriction, airflow.now), RUNS_COMPARED
    ):
        date = info.interval.start - delta
        if date > airflow.now and run_to_come(airflow, row, date) is NoRun.NEVER:
            return stamp(info.interval.start)
    return None


def as_code(delta: timedelta) -> str:
    """Such as "timedelta(hours=-1, minutes=-30)"."""
    sign, left, parts = "-" * (delta < timedelta()), abs(delta), []
    for unit in ("days", "hours", "minutes", "seconds", "microseconds"):
        number, left = divmod(left, timedelta(**{unit: 1}))
        parts += [f"{unit}={sign}{number}"] if number else []
    return f"timedelta({', '.join(parts)})"
