"""The repairs of lesson 08."""

from airtime.course import shop
from airtime.course.custom_timetables import CLASS, PLUGIN
from airtime.course.shop import dag3
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("08_custom_timetables")


def _plugin(due: str = "end", closed: str = "", registered: bool = True) -> DagFile:
    skip = f"\n        while start.isoweekday() {closed}:\n            start = start.add(days=1)"
    text = CLASS.format(due=due, skip=skip if closed else "") + PLUGIN * registered
    return DagFile(text, "plugins/nightly.py")


@repair(
    LESSON,
    brief="The shop now opens on Saturdays too, and its sales are uploaded by 03:00 the next "
    "morning. Change this plugin so that each day from Monday to Saturday gets one run. The "
    "run must cover that day, and start at 03:00 the next morning. Keep the name Nightly. "
    "The plugin runs on Airflow 3.3.",
    starter=_plugin(closed=">= 6"),
    solution=_plugin("end.add(hours=3)", ">= 7"),
    hints=[
        "isoweekday() is 6 on a Saturday, and 7 on a Sunday.",
        "Change run_after, and leave the data interval as it is.",
    ],
    now="2024-01-01",
    free=Free(manual_runs=True),
)
def after_the_upload(sim: Simulation, file: DagFile) -> None:
    command = "load --from {{ data_interval_start | ts }} --to {{ data_interval_end | ts }}"
    load = shop.LOAD.replace("load {{ ds }}", command)
    sim.deploy(file)
    sim.deploy(dag3("sales", sim.now, "Nightly()", load, catchup=True))
    shop.switch_on(sim, "2024-01-10 12:00")
