"""The repair of lesson 16. Its work is all in commands, so the judge sees every part of it."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common.errors import AirtimeError
from airtime.common.times import DAY
from airtime.course import shop
from airtime.course.shop import HOUR, MINUTE
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Scene
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("16_passing_data")
TAKINGS = """
    commands = ["fetch north", "fetch south", "fetch west"]
    fetch = BashOperator(task_id="fetch", bash_command=" && ".join(commands))
    report = BashOperator(task_id="report", bash_command="report {{ dag_run.conf['day'] }}")
    fetch >> report
"""
STARTER = shop.dag("takings", datetime(2024, 1, 1), "@daily", TAKINGS, catchup=False)


@repair(
    LESSON,
    brief="Make fetch a mapped task, with one copy for each of the three commands, so that one "
    "shop's failure does not stop the others. report must run only after all three have "
    "succeeded. It must report on the day in the run's conf, or on the run's logical date if the "
    "conf has no day. Keep the schedule and the ids. The file must work on Airflow 2.11 and 3.3.",
    starter=STARTER,
    solution=STARTER.replace(
        '(task_id="fetch", bash_command=" && ".join(commands))',
        '.partial(task_id="fetch").expand(bash_command=commands)',
    ).replace("conf['day']", "conf.get('day', ds)"),
    hints=[
        "partial takes the arguments that all copies share, and expand takes the list.",
        "A scheduled run has an empty conf. In a template, dag_run.conf.get takes a key and a "
        "default, and the default can be ds.",
    ],
    now="2024-01-09 09:00",
    airflow=("2.11", "3.3"),
    picture=Simulation.grid,
)
def one_copy_for_each_shop(sim: Simulation, file: DagFile) -> Iterator[Scene]:
    sim.deploy(file)
    shop.switch_on(sim)
    for conf in ({"day": "2023-12-24"}, {"day": "2023-12-31"}, {"note": "again"}):
        yield Scene(f"When a run is triggered with the conf {conf}")
        sim.trigger("takings", sim.now, conf=conf)
        sim.run_until(sim.now + HOUR)
    yield Scene("When only the copy for the south fails")
    _fail_one_copy(sim)
    yield Scene("")
    sim.run_until(sim.now + DAY)


def _fail_one_copy(sim: Simulation) -> None:
    """The judge's own troubles fail all the copies of a task together."""
    sim.trigger("takings", sim.now)
    end = sim.now + HOUR
    while sim.now < end:
        sim.run_until(sim.now + MINUTE / 2)
        copies = shop.runs(sim)[-1].instances_of("fetch")
        for ti in copies:
            if len(copies) == 3 and "south" in (ti.rendered or ""):
                sim.mark_task("takings", ti.run.run_id, "fetch", "failed", map_index=ti.map_index)
                sim.run_until(end)
                return
    raise AirtimeError("fetch must be a mapped task, with one copy for each of the commands.")
