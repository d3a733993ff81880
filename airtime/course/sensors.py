"""The questions of lesson 11."""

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
IMPORT = "from airflow.sensors.external_task import ExternalTaskSensor"
FETCH = 'BashOperator(task_id="fetch", bash_command="fetch")'


def in_one_file(first: DagFile, second: DagFile) -> DagFile:
    """Both DAGs, under the imports of both and that of the sensor."""
    heads, bodies = zip(*(file.text.split("\n\n", 1) for file in (first, second)), strict=True)
    imports = dict.fromkeys("\n".join([*heads, IMPORT]).splitlines())
    return DagFile("\n".join([*imports, "", *bodies]))


def runs_of(sim: Simulation, dag_id: str) -> list[Run]:
    return [run for run in runs(sim) if run.owner.dag_id == dag_id]


def _both(start: datetime, prices_cron: str, labels_hour: int, *options: str) -> DagFile:
    """The DAG prices, and the DAG labels, whose sensor waits for it."""
    arguments = ['task_id="wait"', 'external_dag_id="prices"', 'external_task_id="fetch"', *options]
    sensor = "\n".join(["ExternalTaskSensor(", *(f"    {it}," for it in arguments), ")"])
    return in_one_file(
        dag("prices", start, prices_cron, FETCH),
        dag("labels", start, f"0 {labels_hour} * * *", sensor),
    )


def _delta(hours: int) -> str:
    return f"execution_delta=timedelta(hours={hours})"


def _sensor(sim: Simulation) -> TaskInstance:
    return runs_of(sim, "labels")[-1].tasks["wait"]


def _looked_for(sim: Simulation) -> datetime:
    sought = _sensor(sim).sought
    assert sought
    return sought.dates[0]


@question(
    LESSON,
    [
        "What is the logical date of the sensor's own run?",
        "The sensor does not know the schedule of prices.",
    ],
)
def run_looked_for(dice: Dice) -> Variant:
    day, minute, hour = dice.day(), dice.pick([15, 30, 45]), dice.between(7, 11)
    file, due = _both(day, f"{minute} * * * *", hour), day + hour * HOUR
    sim = shop.played("3.3", file, day, due + HOUR / 6)
    latest = shop.dated(runs_of(sim, "prices")[-1])
    return Variant(
        f"On Airflow 3.3, a run of labels starts on time, at {stamp(due)}. Every run of prices so "
        "far has succeeded. Which logical date of prices does the sensor look for?",
        file,
        _looked_for(sim),
        {"sensor_waits_for_latest_run": latest},
        "The sensor looks for a run with exactly the same logical date as its own run. It does "
        f"not look for the latest run. prices runs only at {minute} minutes past the hour, so no "
        "run will ever have that date, and the sensor waits until its timeout.",
        sim.across("prices", "labels", start=due - 3 * HOUR),
        typed=True,
    )


@question(
    LESSON,
    [
        "A run that starts late keeps the logical date of its tick.",
        "Start from that logical date. A positive execution_delta looks back in time.",
    ],
)
def date_with_a_delta(dice: Dice) -> Variant:
    day, evening, early, delay = (
        dice.day(),
        dice.between(19, 22),
        dice.between(1, 4),
        dice.between(1, 3),
    )
    gap, due = 24 - evening + early, day + DAY + early * HOUR
    starts = due + delay * HOUR

    def both(hour: int, delta: int) -> DagFile:
        return _both(day, f"0 {evening} * * *", hour, _delta(delta))

    file = both(early, gap)
    sim, adding, by_the_clock = (
        shop.played("3.3", dag_file, starts)
        for dag_file in (file, both(early, -gap), both(early + delay, gap))
    )
    return Variant(
        f"On Airflow 3.3, labels was paused, so its run that was due at {stamp(due)} starts late, "
        f"at {starts:%H:%M}. Which logical date of prices does the sensor look for?",
        file,
        _looked_for(sim),
        {
            "delta_is_added": _looked_for(adding),
            "sensor_counts_from_the_clock": _looked_for(by_the_clock),
        },
        "The sensor looks for its own logical date minus execution_delta. Its run is dated "
        f"{stamp(due)}, however late it starts. {gap} hours before that is the evening before.",
        sim.across("prices", "labels"),
        typed=True,
    )


def _after_a_failure(file: DagFile, day: datetime) -> Simulation:
    sim = deployed("3.3", day, file)
    sim.behave("prices", "fetch", fails=1)
    return shop.switch_on(sim, day + DAY)


def _gives_up(sim: Simulation) -> datetime:
    end = _sensor(sim).end_date
    assert end
    return whole(end)


@question(
    LESSON,
    [
        "Does the file tell the sensor what to do if fetch fails?",
        "A sensor is tried again after an error, but not after its timeout.",
    ],
)
def load_has_failed(dice: Dice) -> Variant:
    day, hour, hours = dice.day(), dice.between(7, 10), dice.between(2, 4)
    limit, retries = f"timeout=timedelta(hours={hours})", f"retries={dice.between(1, 2)}"

    def both(*options: str) -> DagFile:
        return _both(day, "0 5 * * *", hour, _delta(hour - 5), *options)

    file = both(limit, retries)
    sim, noticing, retrying = (
        _after_a_failure(dag_file, day)
        for dag_file in (
            file,
            both(limit, 'failed_states=["failed"]'),
            both(f"execution_{limit}", retries),
        )
    )
    return Variant(
        "On Airflow 3.3, fetch has failed this morning, and nobody fixes it. The sensor starts at "
        f"{stamp(day + hour * HOUR)}. When does it end in the state failed?",
        file,
        _gives_up(sim),
        {
            "sensor_sees_failure": _gives_up(noticing),
            "sensor_timeout_is_retried": _gives_up(retrying),
        },
        "Without failed_states, the sensor asks only whether fetch has succeeded. So it keeps "
        f"poking until its timeout of {hours} hours is over. A sensor that times out is not "
        "retried, even if it has retries left.",
        sim.gantt("labels"),
    )
