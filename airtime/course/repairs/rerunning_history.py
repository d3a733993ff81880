"""The repairs of lesson 06."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common import words
from airtime.course import facts, shop
from airtime.course.shop import HOUR, dag3
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("06_rerunning_history")


YESTERDAY = "{{ (macros.datetime.now() - macros.timedelta(days=1)) | ds }}"
BY_THE_CLOCK = dag3(
    "sales",
    datetime(2024, 1, 1),
    "@daily",
    f'BashOperator(\n    task_id="load",\n    bash_command="load {YESTERDAY}",\n)',
    catchup=True,
)


def _nightly_loads(sim: Simulation) -> Iterator[str]:
    return facts.timed(sim, "load", since="2024-01-02")


@repair(
    LESSON,
    brief="On Airflow 3.3, the run of each midnight (UTC) is to load the day before. That works "
    "while runs are on time. Make it hold as well for runs that catch up, and for a run that is "
    "cleared days later.",
    starter=BY_THE_CLOCK,
    solution=BY_THE_CLOCK.replace(YESTERDAY, "{{ macros.ds_add(ds, -1) }}"),
    hints=[
        "The clock moves on, but a run's logical date never does.",
        "On Airflow 3, ds is the day of the tick, as text. macros.ds_add(ds, n) moves it.",
    ],
    now="2024-01-03 09:00",
    later=facts.in_the_long_run(_nightly_loads),
)
def safe_to_rerun(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    yield from _nightly_loads(shop.switch_on(sim, "2024-01-06 09:00"))
    for run in facts.due(sim, since="2024-01-02")[:1]:
        sim.clear(run.owner.dag_id, run.run_id)
        sim.run_until(sim.now + HOUR)
        again = words.listing(facts.calls_in(run, "load"))
        yield f"“{again}” when the run of 2 January is cleared"
