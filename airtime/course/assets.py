"""The questions of lesson 13."""

from collections.abc import Iterable
from datetime import datetime

from airtime.common import words
from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.sensors import runs_of
from airtime.course.shop import HOUR, deployed, played
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.states import State
from airtime.simulation.door import Simulation

LESSON = Lesson("13_assets")
STOCK, REFUNDS = "s3://shop/stock", "s3://shop/refunds"
IMPORTS = """\
from datetime import datetime
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset
"""
REORDER = """
with DAG("reorder", schedule={schedule}):
    BashOperator(task_id="buy", bash_command="buy")
"""
DATED = """
with DAG("shelves", start_date={start}, schedule="0 {hour} * * *"):
    BashOperator(task_id="count", bash_command="count", outlets=[stock])

with DAG("reorder", schedule=[stock]):
    BashOperator(task_id="buy", bash_command="buy {{{{ ds }}}}")
    BashOperator(task_id="log", bash_command="log {{{{ dag_run.run_after | ds }}}}")
"""


def _file(dags: str) -> DagFile:
    """The DAGs, below the assets that they name."""
    named = {"stock": STOCK, "refunds": REFUNDS}
    assets = "".join(f'{name} = Asset("{uri}")\n' for name, uri in named.items() if name in dags)
    return DagFile(f"{IMPORTS}\n{assets}{dags}")


def _switched_on(schedule: str, day: datetime) -> Simulation:
    return played("3.3", _file(REORDER.format(schedule=schedule)), day + 6 * HOUR)


def _update_hourly(sim: Simulation, assets: Iterable[str]) -> int:
    """Returns the number of runs so far."""
    for asset in assets:
        sim.update_asset(asset)
        sim.run_until(sim.now + HOUR)
    return len(runs_of(sim, "reorder"))


@question(
    LESSON,
    [
        "A list waits for all its assets.",
        "The DAG remembers which assets have been updated, but not how many times. After each "
        "run, it needs a new update of both.",
    ],
)
def two_assets(dice: Dice) -> Variant:
    day, first, second = dice.day(), dice.between(2, 4), dice.between(3, 5)
    updates = [*[STOCK] * first, *[REFUNDS] * second, STOCK]
    sim, either, in_pairs = (
        _switched_on(schedule, day)
        for schedule in ("[stock, refunds]", "stock | refunds", "[stock, refunds]")
    )
    return Variant(
        f"On Airflow 3.3, this DAG is unpaused. First, stock is updated {first} times. Then "
        f"refunds is updated {second} times. Last, stock is updated once more. The updates are an "
        "hour apart. How many runs does the DAG get?",
        _file(REORDER.format(schedule="[stock, refunds]")),
        _update_hourly(sim, updates),
        {
            "list_of_assets_means_any": _update_hourly(either, updates),
            "one_run_for_each_update": _update_hourly(
                in_pairs, [STOCK, REFUNDS] * min(first + 1, second)
            ),
        },
        "A list waits until each of its assets has been updated since the last run. How often "
        "does not matter. So the first update of refunds starts a run. The other updates of "
        "refunds wait together, and the last update of stock starts the second run.",
        sim.across(),
    )


@question(
    LESSON,
    [
        "An update starts a run by putting an entry in the DAG's queue.",
        "Airflow puts nothing in the queue of a paused DAG.",
    ],
)
def updates_in_a_pause(dice: Dice) -> Variant:
    day, before, missed, after = dice.day(), *(dice.between(2, 4) for _ in range(3))
    sim, never_paused = (_switched_on("[stock]", day) for _ in range(2))
    _update_hourly(sim, [STOCK] * before)
    sim.pause("reorder")
    _update_hourly(sim, [STOCK] * missed)
    shop.switch_on(sim)
    return Variant(
        f"On Airflow 3.3, stock is updated {before} times while this DAG is unpaused, {missed} "
        f"times while it is paused, and {after} times after it is unpaused again. The updates are "
        "at least an hour apart. How many runs does the DAG get in all?",
        _file(REORDER.format(schedule="[stock]")),
        _update_hourly(sim, [STOCK] * after),
        {
            "paused_dag_catches_up_on_updates": _update_hourly(
                never_paused, [STOCK] * (before + missed + after)
            )
        },
        "An update puts nothing in the queue of a paused DAG, so unpausing starts no run. Only "
        f"the {before} updates before the pause and the {after} after it start one.",
        sim.across(),
        typed=True,
    )


@question(
    LESSON,
    [
        "ds is the day of the logical date. On Airflow 3, a run does not need to have one.",
        "The run of reorder may start when count has succeeded. Which day is that?",
    ],
)
def date_of_an_asset_run(dice: Dice) -> Variant:
    day, hour, hours = dice.day(), dice.between(22, 23), dice.between(3, 5)
    file = _file(DATED.format(start=shop.spelt(day), hour=hour))
    sim = deployed("3.3", day + hour * HOUR, file)
    sim.behave("shelves", "count", takes=hours * HOUR)
    shop.switch_on(sim, day + DAY + 6 * HOUR)
    (producer,), (consumer,) = runs_of(sim, "shelves"), runs_of(sim, "reorder")

    def both_dated(moment: datetime) -> str:
        return words.listing(f"“{name} {moment.date()}” runs" for name in consumer.tasks)

    return Variant(
        f"On Airflow 3.3, a run of shelves starts at {stamp(shop.start(producer))}, and its task "
        f"count takes {hours} hours. Then reorder gets a run. What do the tasks buy and log do?",
        file,
        words.listing(
            f"“{task.rendered}” runs" if task.state is State.SUCCESS else f"{name} fails"
            for name, task in consumer.tasks.items()
        ),
        {
            "asset_run_has_the_producers_date": both_dated(shop.dated(producer)),
            "every_run_has_a_date": both_dated(consumer.run_after),
        },
        "On Airflow 3, a run that an asset starts has no logical date. So ds is not defined, and "
        "buy fails. The run's run_after is the time of the update, which is after midnight. The "
        "date of the producer's run is not passed on.",
        sim.across(),
    )
