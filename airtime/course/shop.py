"""Short ways to write the shop's DAG files, to play them, and to read off what happened."""

import re
import textwrap
from datetime import date, datetime

from airtime.common.errors import AirtimeError
from airtime.common.times import DAY, SECOND, When, whole
from airtime.loading.source import DagFile
from airtime.model.rows import Run
from airtime.model.states import FINISHED, State
from airtime.simulation.door import Simulation

HOUR, MINUTE = 3600 * SECOND, 60 * SECOND
LOAD = 'BashOperator(task_id="load", bash_command="load {{ ds }}")'
IMPORTS = {
    "timedelta(": "from datetime import timedelta",
    "=datetime": "from datetime import datetime",
    "pendulum.": "import pendulum",
    "DAG(": "from airflow import DAG",
    "BashOperator(": "from airflow.operators.bash import BashOperator",
    "ApprovalOperator(": "from airflow.providers.standard.operators.hitl import ApprovalOperator",
    "CronDataIntervalTimetable(": "from airflow.timetables.interval import "
    "CronDataIntervalTimetable",
    "CronTriggerTimetable(": "from airflow.timetables.trigger import CronTriggerTimetable",
    "Nightly(": "from nightly import Nightly",
}


def dag(
    dag_id: str, start: datetime | str, schedule: str | None, tasks: str = LOAD, **more: object
) -> DagFile:
    """`start`, and the values of `more`, may be code. So may a schedule that has a bracket."""
    arguments = [f'"{dag_id}"', f"start_date={start if isinstance(start, str) else spelt(start)}"]
    arguments.append(
        f"schedule={schedule}" if schedule is None or "(" in schedule else f'schedule="{schedule}"'
    )
    arguments += [f"{name}={value}" for name, value in more.items()]
    head = f"with DAG({', '.join(arguments)}):"
    if len(head) > 96:
        head = "with DAG(\n" + "".join(f"    {argument},\n" for argument in arguments) + "):"
    body = f"{head}\n{textwrap.indent(textwrap.dedent(tasks).strip(), '    ')}\n"
    code = re.sub(r"\{\{.*?\}\}", "", body)
    imports = "".join(f"{line}\n" for use, line in IMPORTS.items() if use in code)
    imports = imports.replace("timedelta\nfrom datetime import datetime", "datetime, timedelta")
    return DagFile(f"{imports}\n{body}")


def dag3(
    dag_id: str, start: datetime | str, schedule: str | None, tasks: str = LOAD, **more: object
) -> DagFile:
    """The same, with the imports of a file that is only for Airflow 3."""
    imports, _, body = dag(dag_id, start, schedule, tasks, **more).text.partition("\n\n")
    imports = imports.replace("\nfrom airflow import DAG", "")
    imports = imports.replace("airflow.operators.", "airflow.providers.standard.operators.")
    return DagFile(f"{imports}\nfrom airflow.sdk import DAG\n\n{body}")


def spelt(day: datetime, zone: str | None = None) -> str:
    parts = f"{day.year}, {day.month}, {day.day}" + f", {day.hour}" * bool(day.hour)
    return f'pendulum.datetime({parts}, tz="{zone}")' if zone else f"datetime({parts})"


def chain(*names: str) -> str:
    lines = [f'{name} = BashOperator(task_id="{name}", bash_command="{name}")' for name in names]
    return "\n".join([*lines, " >> ".join(names)])


def deployed(airflow: str, now: datetime, *files: DagFile, **config: object) -> Simulation:
    sim = Simulation(airflow, now, config, say=lambda _: None)
    for file in files:
        sim.deploy(file)
    return sim


def switch_on(sim: Simulation, until: When | None = None) -> Simulation:
    """Unpause every DAG, and wait until then or for an hour."""
    listed = [name for name, row in sim.db.dags.items() if row.listed]
    if not listed:
        raise AirtimeError("The file makes no DAG.")
    for dag_id in listed:
        sim.unpause(dag_id)
    sim.run_until(until or sim.now + HOUR)
    return sim


def played(
    airflow: str, file: DagFile, unpaused: datetime, until: datetime | None = None
) -> Simulation:
    return switch_on(deployed(airflow, unpaused, file), until)


def runs(sim: Simulation) -> list[Run]:
    return sorted(sim.db.all_runs(), key=lambda run: run.number)


def start(run: Run) -> datetime:
    return whole(run.first_start or run.created_at)


def dated(run: Run) -> datetime:
    return run.logical_date or run.run_after


def days(sim: Simulation) -> set[date]:
    return {dated(run).date() for run in runs(sim)}


def week(first: datetime, count: int) -> list[date]:
    return [(first + DAY * number).date() for number in range(count)]


def succeeded(sim: Simulation) -> int:
    return sum(run.state is State.SUCCESS for run in runs(sim))


def states(run: Run) -> str:
    found = (
        (name, ti.state if ti.state in FINISHED else "not started")
        for name, ti in run.tasks.items()
    )
    return ", ".join(f"{name}: {state}" for name, state in found)


def commands(run: Run) -> list[str]:
    return [" ".join(ti.rendered.split()) for ti in run.tasks.values() if ti.rendered]
