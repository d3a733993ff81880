"""The exercises of lesson 13."""

from collections.abc import Iterable
from datetime import datetime

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, MINUTE, deployed, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.rows import Run
from airtime.simulation.door import Simulation

LESSON = Lesson("13_assets")
ORDERS, PRICES = "s3://shop/orders", "s3://shop/prices"
CLASSES = {"2.11": "Dataset", "3.3": "Asset"}


def _report(airflow: str, day: datetime, schedule: str, producer: str = "") -> DagFile:
    """A DAG that waits for assets, after the one that updates them if there is one."""
    kind, module = CLASSES[airflow], "airflow.sdk" if airflow == "3.3" else "airflow.datasets"
    named = {"orders": ORDERS, "prices": PRICES}
    assets = "".join(f'{name} = {kind}("{named[name]}")\n' for name in named if name in schedule)
    return DagFile(
        "from datetime import datetime\n"
        "from airflow import DAG\n"
        "from airflow.operators.bash import BashOperator\n"
        f"from {module} import {kind}\n\n{assets}\n{producer}"
        f'with DAG("report", start_date={shop.spelt(day)}, schedule={schedule}):\n'
        '    BashOperator(task_id="build", bash_command="build")\n'
    )


def _reports(sim: Simulation) -> list[Run]:
    return [run for run in runs(sim) if run.owner.dag_id == "report"]


def _update_hourly(sim: Simulation, assets: Iterable[str]) -> int:
    """Returns the number of runs so far."""
    for asset in assets:
        sim.update_asset(asset)
        sim.run_until(sim.now + HOUR)
    return len(_reports(sim))


@question(
    LESSON,
    ["Does a list mean all, or any?", "Airflow notes that an asset is updated, not how often."],
)
def two_assets(dice: Dice) -> Variant:
    airflow, day, times = dice.pick(list(CLASSES)), dice.day(), dice.between(2, 5)
    sim, either, in_pairs = (
        played(airflow, _report(airflow, day, schedule), day + 8 * HOUR)
        for schedule in ("[orders, prices]", "orders | prices", "[orders, prices]")
    )

    def counts(story: Simulation, afterwards: list[str]) -> str:
        before = _update_hourly(story, [ORDERS] * times)
        after = _update_hourly(story, afterwards) - before
        return f"{before} before prices is updated, and {after} after"

    return Variant(
        f"On Airflow {airflow}, this DAG is on. orders is updated {times} times, an hour apart. "
        "An hour later, prices is updated once. How many runs start?",
        _report(airflow, day, "[orders, prices]"),
        counts(sim, [PRICES]),
        {
            "list_of_assets_means_any": counts(either, [PRICES]),
            "one_run_for_each_update": counts(in_pairs, [PRICES, ORDERS] * times),
        },
        "The list waits for both. Then one run takes all the updates so far.",
        sim.across(),
    )


@question(
    LESSON,
    ["An update is queued for the DAGs that wait for it.", "Does a paused DAG wait for anything?"],
)
def updates_in_a_pause(dice: Dice) -> Variant:
    airflow, day = dice.pick(list(CLASSES)), dice.day()
    missed, later = dice.between(2, 5), dice.between(1, 3)
    file = _report(airflow, day, "[orders]")
    sim, never_paused = (played(airflow, file, day + 8 * HOUR) for _ in range(2))
    sim.pause("report")
    _update_hourly(sim, [ORDERS] * missed)
    shop.switch_on(sim)
    return Variant(
        f"On Airflow {airflow}, this DAG is paused while orders is updated {missed} times. An "
        f"hour after it is unpaused, the hourly updates go on, and orders gets {later} more. How "
        "many runs are there in all?",
        file,
        _update_hourly(sim, [ORDERS] * later),
        {
            "paused_dag_catches_up_on_updates": _update_hourly(
                never_paused, [ORDERS] * (missed + later)
            )
        },
        "Nothing was queued during the pause, so only a later update starts a run.",
        sim.across(),
        typed=True,
    )


@question(
    LESSON,
    ["report has no timetable to give it a date.", "Airflow 3 lets a run do without one."],
)
def date_of_an_asset_run(dice: Dice) -> Variant:
    day, hour, minutes = dice.day(), dice.between(1, 5), 10 * dice.between(1, 5)
    producer = (
        f'with DAG("orders", start_date={shop.spelt(day)}, schedule="0 {hour} * * *", '
        "catchup=False):\n"
        '    BashOperator(task_id="load", bash_command="load", outlets=[orders])\n\n'
    )
    due = day + 3 * DAY + hour * HOUR
    files = {airflow: _report(airflow, day, "[orders]", producer) for airflow in CLASSES}
    sims = {airflow: deployed(airflow, due, file) for airflow, file in files.items()}
    for sim in sims.values():
        sim.behave("orders", "load", takes=minutes * MINUTE)
        shop.switch_on(sim)

    def dates(dag_id: str) -> str:
        found = {
            airflow: next(run.logical_date for run in runs(sim) if run.owner.dag_id == dag_id)
            for airflow, sim in sims.items()
        }
        return "; ".join(
            f"on {airflow}, {stamp(date) if date else 'none'}" for airflow, date in found.items()
        )

    return Variant(
        f"A run of orders starts at {stamp(due)}, and load takes {minutes} minutes. That starts "
        "a run of report. What is its logical date, on Airflow 2.11 (where an Asset is a Dataset) "
        "and on 3.3?",
        files["3.3"],
        dates("report"),
        {"asset_run_has_the_producers_date": dates("orders")},
        "The date of the run of orders is not handed on. The picture shows 2.11.",
        sims["2.11"].across(),
    )
