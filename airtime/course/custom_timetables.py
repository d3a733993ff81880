"""The exercises of lesson 08."""

from dataclasses import replace
from datetime import datetime

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import dag3, deployed, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.pictures.picture import paragraph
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
SUBCLASS = """

class {name}(Nightly):
    description = "{name} days"
"""


def _plugin(due: str = "end", closed: str = "", more: str = "") -> DagFile:
    skip = f"\n        while start.isoweekday() {closed}:\n            start = start.add(days=1)"
    text = CLASS.format(due=due, skip=skip if closed else "") + more + PLUGIN
    return DagFile(text, "plugins/nightly.py")


def _deployed(plugin: DagFile, day: datetime) -> Simulation:
    return deployed("3.3", day, plugin, dag3("sales", day, "Nightly()", catchup=True))


@question(
    LESSON,
    [
        "First find the start and the end of the first interval.",
        "DagRunInfo has two parts. Which of them says when the run may start?",
    ],
)
def late_run_after(dice: Dice) -> Variant:
    saturday, hours = dice.monday() + 5 * DAY, dice.between(4, 9)
    plugin = _plugin(f"end.add(hours={hours})", closed="> 5")
    sim = shop.switch_on(_deployed(plugin, saturday), saturday + 4.5 * DAY)
    first = runs(sim)[0]
    return Variant(
        f"A DAG on Airflow 3.3 has this timetable, and its start_date is {stamp(saturday)}. When "
        "does its first run start?",
        plugin,
        shop.start(first),
        {
            "run_after_is_the_end": shop.dated(first) + DAY,
            "runs_on_its_date": shop.dated(first),
            "starts_at_start_date": saturday,
        },
        "The loop moves past the weekend, so the first interval is Monday. It ends on Tuesday at "
        f"00:00. The scheduler waits for run_after, which this timetable puts {hours} hours later.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    [
        "The loop decides on which days an interval can start. Each interval is one day long.",
        "Look at run_after. On which day does the run for Monday start?",
    ],
)
def working_days(dice: Dice) -> Variant:
    monday, closed = dice.monday(), dice.between(2, 5)
    plugin = _plugin(closed=f"in ({closed}, 7)")
    sim = shop.switch_on(_deployed(plugin, monday), monday + 6.9 * DAY)
    name = f"{monday + (closed - 1) * DAY:%A}"
    return Variant(
        f"Another shop is closed on {name}s and Sundays. Its DAG on Airflow 3.3 has this "
        f"timetable, and its start_date is {stamp(monday)}. On which days of that week does a run "
        "start?",
        plugin,
        {shop.start(run).date() for run in runs(sim)},
        {"runs_on_its_date": shop.days(sim)},
        f"Every day except {name} and Sunday gets an interval. Its run starts at run_after, which "
        "is the midnight at the end of that day. So a run starts on the day after each open day, "
        "even if the shop is closed then.",
        sim.timeline(),
        among=shop.week(monday, 7),
    )


@question(
    LESSON,
    [
        "The scheduler does not run DAG files. It gets only the name of a timetable's class.",
        "Which names does the plugin list?",
    ],
)
def no_plugin(dice: Dice) -> Variant:
    day, name = dice.day(), dice.pick(["Delivery", "Bakery", "Market"])
    plugin = _plugin(more=SUBCLASS.format(name=name))
    ids = dice.shuffled(["orders", "refunds", "stock"])
    listed, unlisted, plain = (
        replace(dag3(dag_id, day, schedule), name=f"{dag_id}.py")
        for dag_id, schedule in zip(ids, ("Nightly()", "Nightly()", "@daily"), strict=True)
    )
    unlisted = replace(unlisted, text=unlisted.text.replace("Nightly", name))
    sim = deployed("3.3", day, plugin, listed, unlisted, plain)
    return Variant(
        f"This file is in the plugins folder of Airflow 3.3. There are three DAGs, each in its own "
        f"file: {ids[0]} has schedule=Nightly(), {ids[1]} has schedule={name}(), and {ids[2]} has "
        'schedule="@daily". Which DAGs does Airflow load?',
        plugin,
        set(sim.db.dags),
        {"timetable_just_works": set(ids)},
        f"The scheduler finds a timetable by the name of its class, among the classes that plugins "
        f"list. {name} is not listed, and it does not help that its parent class is. So the file "
        f"of {ids[1]} has an import error. Airflow's own schedules need no plugin.",
        paragraph(sim.remarks[0].text, RED),
        among=sorted(ids),
    )
