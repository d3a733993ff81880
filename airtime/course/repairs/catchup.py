"""The repairs of lesson 02."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common.times import DAY
from airtime.course import facts, shop
from airtime.course.shop import dag, runs
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("02_catchup")


MOVING = dag(
    "sales",
    "datetime.now() - timedelta(days=3)",
    "@daily",
    default_args='{"catchup": True, "max_active_runs": 2}',
)


@repair(
    LESSON,
    brief="It is 10 January 2024, on Airflow 2.11. Load every day from 1 January on, each once, "
    "and keep up from then on, even if it is some days before the DAG is unpaused. "
    "The warehouse can take at most two loads at a time.",
    starter=MOVING,
    solution=dag("sales", datetime(2024, 1, 1), "@daily", catchup=True, max_active_runs=2),
    hints=[
        "start_date must name the first day, and stay there.",
        "Is the limit in a place where the DAG sees it?",
    ],
    now="2024-01-10 09:00",
    airflow=["2.11"],
    later=facts.in_the_long_run(facts.daily_loads),
)
def gentle_catchup(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    late = sim.copy()
    yield from _gently(shop.switch_on(sim, "2024-01-12 09:00"))
    late.run_until("2024-02-15 09:00")
    for fact in _gently(shop.switch_on(late, late.now + DAY)):
        yield f"if it is unpaused on 15 February, {fact}"


def _gently(sim: Simulation) -> Iterator[str]:
    yield from facts.daily_loads(sim)
    loads = [
        spell
        for run in runs(sim)
        for ti in run.tasks.values()
        if facts.calls("load", ti.rendered)
        for spell in ti.spells
        if spell.state == "running"
    ]
    at_once = (sum(other.start <= one.start < other.end for other in loads) for one in loads)
    most = max(at_once, default=0)
    yield f"{most if most > 2 else 'at most 2'} loads at a time"
