"""The exercises of lesson 08."""

from datetime import datetime

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, dag3, deployed, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.pictures.picture import heading, paragraph
from airtime.pictures.shapes import RED
from airtime.simulation.door import Simulation

LESSON = Lesson("08_custom_timetables")
CLASS = """from airflow.plugins_manager import AirflowPlugin
from airflow.timetables.base import DagRunInfo, DataInterval, Timetable


class Nightly(Timetable):
    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        last = last_automated_data_interval
        start = last.end if last else restriction.earliest{skip}
        end = start.add(days=1)
        return DagRunInfo(run_after={due}, data_interval=DataInterval(start, end))
"""
PLUGIN = """

class ShopPlugin(AirflowPlugin):
    name = "shop"
    timetables = [Nightly]
"""


def _plugin(due: str = "end", closed: str = "", registered: bool = True) -> DagFile:
    skip = f"\n        while start.isoweekday() {closed}:\n            start = start.add(days=1)"
    text = CLASS.format(due=due, skip=skip if closed else "") + PLUGIN * registered
    return DagFile(text, "plugins/nightly.py")


def _deployed(plugin: DagFile, day: datetime) -> Simulation:
    return deployed("3.3", day, plugin, dag3("sales", day, "Nightly()", catchup=True))


@question(
    LESSON,
    ["DagRunInfo has two parts.", "One says what the run is about, the other when it may start."],
)
def late_run_after(dice: Dice) -> Variant:
    day = dice.day()
    plugin = _plugin(f"end.add(hours={dice.between(2, 9)})")
    sim = shop.switch_on(_deployed(plugin, day), day + 2.5 * DAY)
    return Variant(
        f"A DAG on Airflow 3.3 has this timetable, and its start_date is {stamp(day)}. When does "
        "its first run start?",
        plugin,
        shop.start(runs(sim)[0]),
        {"run_after_is_the_end": day + DAY, "runs_on_its_date": shop.dated(runs(sim)[0])},
        "The scheduler waits for run_after. The interval only labels the run.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    [
        "The loop moves the start of an interval, not its end.",
        "A run starts at the end of its interval.",
    ],
)
def working_days(dice: Dice) -> Variant:
    monday, first_closed = dice.monday(), dice.between(5, 6)
    plugin = _plugin(closed=f">= {first_closed}")
    sim = shop.switch_on(_deployed(plugin, monday), monday + 6.9 * DAY)
    return Variant(
        f"A DAG on Airflow 3.3 has this timetable, and its start_date is {stamp(monday)}. "
        "isoweekday() is 1 on a Monday. On which days of that week does a run start?",
        plugin,
        {shop.start(run).date() for run in runs(sim)},
        {"runs_on_its_date": shop.days(sim)},
        "Each working day's run starts at the midnight that ends it, so none waits over "
        "the weekend.",
        sim.timeline(),
        among=shop.week(monday, 7),
    )


@question(LESSON, ["The scheduler never imports your DAG file.", "How would it find this class?"])
def no_plugin(dice: Dice) -> Variant:
    day, wait = dice.day(), dice.between(2, 5)
    plugin = _plugin(registered=False)
    sim = _deployed(plugin, day)
    mended = shop.switch_on(_deployed(_plugin(), day), day + wait * DAY + HOUR)

    def outcome(sim: Simulation) -> str:
        return f"{len(runs(sim))} runs" if sim.db.dags else "An import error, and no DAG"

    return Variant(
        f"Apart from its imports, this is all of nightly.py. A DAG file on Airflow 3.3 has "
        f"schedule=Nightly(). What is there {wait} days after its start_date?",
        plugin,
        outcome(sim),
        {"timetable_just_works": outcome(mended)},
        "No AirflowPlugin lists the class.",
        paragraph(sim.remarks[0].text, RED) + heading("With a plugin:", "") + mended.timeline(),
    )
