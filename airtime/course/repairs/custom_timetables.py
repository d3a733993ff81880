"""The repairs of lesson 08."""

from collections.abc import Iterator

from airtime.common.words import stamp
from airtime.course import facts, shop
from airtime.course.shop import dag3, runs
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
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


def _intervals(sim: Simulation) -> Iterator[str]:
    for run in runs(sim):
        span = " to ".join(map(stamp, run.interval or ()))
        yield f"a run for {span} that starts at {stamp(shop.start(run))}"


@repair(
    LESSON,
    brief="The shop now opens on Saturdays too, and its tills finish uploading at 03:00. Change "
    "this plugin so that each day from Monday to Saturday gets a run that covers that day and "
    "starts at 03:00 the next morning. Keep the name Nightly. It runs on Airflow 3.3.",
    starter=_plugin(closed=">= 6"),
    solution=_plugin("end.add(hours=3)", ">= 7"),
    hints=["isoweekday() is 6 on a Saturday.", "Move run_after, and leave the interval as it is."],
    now="2024-01-01",
    later=facts.in_the_long_run(_intervals),
)
def after_the_upload(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    sim.deploy(dag3("sales", sim.now, "Nightly()", catchup=True))
    return _intervals(shop.switch_on(sim, "2024-01-10 12:00"))
