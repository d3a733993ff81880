"""The repairs of lesson 11."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common import words
from airtime.common.times import DAY, SECOND
from airtime.course import shop
from airtime.course.shop import HOUR, MINUTE, dag
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free, Scene
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("11_sensors")
VERSIONS = ("2.11", "3.3")
JANUARY = datetime(2024, 1, 1)


def with_sensor_import(file: DagFile) -> DagFile:
    imports, _, body = file.text.partition("\n\n")
    return DagFile(
        f"{imports}\nfrom airflow.sensors.external_task import ExternalTaskSensor\n\n{body}"
    )


def _sales(start: datetime, hour: int) -> DagFile:
    return dag("sales", start, f"0 {hour} * * *", catchup=False)


def _report(start: datetime, hour: int, *options: str) -> DagFile:
    arguments = ['task_id="wait"', 'external_dag_id="sales"', 'external_task_id="load"', *options]
    lines = [
        "wait = ExternalTaskSensor(",
        *(f"    {argument}," for argument in arguments),
        ")",
        'wait >> BashOperator(task_id="send", bash_command="send report")',
    ]
    return with_sensor_import(
        dag("report", start, f"0 {hour} * * *", "\n".join(lines), catchup=False)
    )


def _delta(hours: int) -> str:
    return f"execution_delta=timedelta(hours={hours})"


SIX_HOURS = "timeout=timedelta(hours=6)"


@repair(
    LESSON,
    brief="The DAG sales, which is in another file, starts its task load at 02:00 each day. From "
    "06:00 on, report must send as soon as that morning's load has succeeded, and never "
    "without it. The run of report must fail as soon as load fails, or at noon if load is "
    "still not done. Each of these may happen up to five minutes late. The file must work "
    "on Airflow 2.11 and 3.3.",
    starter=_report(JANUARY, 6, _delta(-4), SIX_HOURS),
    solution=_report(JANUARY, 6, _delta(4), SIX_HOURS, 'failed_states=["failed"]'),
    hints=[
        "The sensor looks for the run of sales whose logical date is its own logical date minus "
        "execution_delta.",
        "A sensor notices a failure only if failed_states includes it.",
    ],
    now="2024-01-09 23:00",
    airflow=VERSIONS,
    picture=Simulation.across,
    free=Free(
        dag_ids=True,
        task_ids=True,
        retries=True,
        manual_runs=True,
        catchup=True,
        hour=True,
        before="2024-01-10",
        late=5 * MINUTE,
    ),
)
def report_after_the_load(sim: Simulation, file: DagFile) -> Iterator[Scene]:
    sim.deploy(file)
    sim.deploy(_sales(JANUARY, 2), "the_shops_sales.py")
    shop.switch_on(sim, "2024-01-10")
    for ends, fails in (
        (3 * HOUR, 0),
        (6 * HOUR + SECOND, 0),  # just after the first poke, so it waits for a whole poke_interval
        (8 * HOUR + MINUTE, 0),
        (12 * HOUR - 2 * MINUTE, 0),
        (8 * HOUR, 1),
        (13 * HOUR, 0),
    ):
        yield Scene(
            f"When load {'fails' if fails else 'succeeds'} at {words.clock(sim.now + ends)}"
        )
        sim.behave("sales", "load", takes=ends - 2 * HOUR, fails=fails)
        sim.run_until(sim.now + DAY)
    sim.behave("sales", "load")
