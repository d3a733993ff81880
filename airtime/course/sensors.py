"""The exercises of lesson 11."""

from datetime import datetime

from airtime.common.times import DAY, whole
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, dag, deployed, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.rows import Run, TaskInstance
from airtime.simulation.door import Simulation

LESSON = Lesson("11_sensors")
VERSIONS = ("2.11", "3.3")
JANUARY = datetime(2024, 1, 1)


def with_sensor_import(file: DagFile) -> DagFile:
    imports, _, body = file.text.partition("\n\n")
    return DagFile(
        f"{imports}\nfrom airflow.sensors.external_task import ExternalTaskSensor\n\n{body}"
    )


def in_one_file(first: DagFile, second: DagFile) -> DagFile:
    """Both DAGs, under the imports of the second."""
    imports, _, body = second.text.partition("\n\n")
    return DagFile("\n\n".join([imports, first.text.partition("\n\n")[2].strip(), body]))


def runs_of(sim: Simulation, dag_id: str) -> list[Run]:
    return [run for run in runs(sim) if run.owner.dag_id == dag_id]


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


def _sensor(sim: Simulation) -> TaskInstance:
    return runs_of(sim, "report")[-1].tasks["wait"]


def _looked_for(sim: Simulation) -> datetime:
    sought = _sensor(sim).sought
    assert sought
    return sought.dates[0]


@question(
    LESSON,
    ["What is the logical date of the sensor's own run?", "Nothing tells it when sales runs."],
)
def run_looked_for(dice: Dice) -> Variant:
    day, early, late = dice.day(), dice.between(1, 4), dice.between(5, 9)
    file = in_one_file(_sales(day, early), _report(day, late))
    sim = shop.played("3.3", file, day, day + (late + 1) * HOUR)
    return Variant(
        f"On Airflow 3.3, a run of report starts at {stamp(day + late * HOUR)}. That morning's "
        "run of sales has succeeded. Which logical date of sales does wait look for?",
        file,
        _looked_for(sim),
        {"sensor_waits_for_latest_run": shop.dated(runs_of(sim, "sales")[-1])},
        "It looks for its own logical date. No run of sales has that date, or ever will.",
        sim.across("sales", "report"),
        typed=True,
    )


@question(
    LESSON,
    [
        "On Airflow 2.11, a daily run has the date at which its interval began.",
        "Start from that date, and not from the clock.",
    ],
)
def date_with_a_delta(dice: Dice) -> Variant:
    day, early, late = dice.day(), dice.between(1, 4), dice.between(6, 9)
    file, added = (
        in_one_file(_sales(day, early), _report(day, late, _delta(hours)))
        for hours in (late - early, early - late)
    )
    starts = day + DAY + late * HOUR
    sim, adding, dated_by_the_clock = (
        shop.played(airflow, dag_file, day, starts + HOUR)
        for airflow, dag_file in (("2.11", file), ("2.11", added), ("3.3", file))
    )
    return Variant(
        f"On Airflow 2.11, a run of report starts at {stamp(starts)}. Which logical date of sales "
        "does wait look for?",
        file,
        _looked_for(sim),
        {
            "delta_is_added": _looked_for(adding),
            "runs_on_its_date": _looked_for(dated_by_the_clock),
        },
        f"Its own run is dated {stamp(shop.dated(_sensor(sim).run))}, and execution_delta is "
        "taken away from that.",
        sim.across("sales", "report"),
        typed=True,
    )


def _after_a_failed_load(file: DagFile, day: datetime) -> Simulation:
    sim = deployed("3.3", day, file)
    sim.behave("sales", "load", fails=1)
    return shop.switch_on(sim, day + DAY)


def _gives_up(sim: Simulation) -> datetime:
    end = _sensor(sim).end_date
    assert end
    return whole(end)


@question(
    LESSON,
    ["Which states of load has the sensor been told about?", "Is a timeout like any other error?"],
)
def load_has_failed(dice: Dice) -> Variant:
    day, hour, hours = dice.day(), dice.between(5, 8), dice.between(2, 4)
    limit, retries = f"timeout=timedelta(hours={hours})", f"retries={dice.between(1, 2)}"

    def both(*options: str) -> DagFile:
        return in_one_file(_sales(day, 2), _report(day, hour, _delta(hour - 2), *options))

    file = both(limit, retries)
    sim, noticing, retrying = (
        _after_a_failed_load(dag_file, day)
        for dag_file in (
            file,
            both(limit, 'failed_states=["failed"]'),
            both(f"execution_{limit}", retries),
        )
    )
    return Variant(
        f"On Airflow 3.3, load fails, and nobody mends it. At {stamp(day + hour * HOUR)}, wait "
        "starts to look for it. When does wait end as failed, with no try to come?",
        file,
        _gives_up(sim),
        {
            "sensor_sees_failure": _gives_up(noticing),
            "sensor_timeout_is_retried": _gives_up(retrying),
        },
        "To the sensor, a failed load is one that has not succeeded yet. It pokes until its "
        "timeout, and that is not retried.",
        sim.gantt("report"),
    )
