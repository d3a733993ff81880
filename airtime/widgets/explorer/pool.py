"""Sliders over a pool that three sensors share with the task that they wait for."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from airtime.common import words
from airtime.pictures import slots
from airtime.pictures.picture import Picture
from airtime.simulation.door import Simulation
from airtime.versions import version_named
from airtime.widgets.explorer.frame import choice
from airtime.widgets.explorer.panel import Panel

HEAD = """from datetime import datetime
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.sensors.external_task import ExternalTaskSensor

monday = datetime(2024, 1, 1)
"""
DAGS = """with DAG("load", schedule="@once", start_date=monday):
    fetch = BashOperator(task_id="fetch", bash_command="a")  # 20 minutes
    fetch >> BashOperator(task_id="copy", bash_command="b",  # 15 minutes
        pool="db")  # db has {slots}
with DAG("report", schedule="@once", start_date=monday):
    for n in (1, 2, 3):
        ExternalTaskSensor(task_id=f"wait_{{n}}", pool="db",
            external_dag_id="load", {mode})
"""
MODES = {"poke": 'mode="poke"', "reschedule": 'mode="reschedule"', "deferrable": "deferrable=True"}
POOL, MOST_SLOTS = "db", 5
START, NOW = datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 1, 1, 1, tzinfo=UTC)


class PoolExplorer(Panel):
    def __init__(
        self, airflow: str, controls: Sequence[str], start: Mapping[str, object] | None
    ) -> None:
        self._airflow = airflow
        super().__init__(
            {
                "slots": choice("slots in the pool", range(1, MOST_SLOTS + 1), 4),
                "mode": choice("sensors' mode", list(MODES), "poke"),
            },
            controls,
            start,
        )

    def code(self) -> str:
        size = words.count(self.controls["slots"].value, "slot")
        return DAGS.format(slots=size, mode=MODES[self.controls["mode"].value])

    def diagram(self) -> Picture:
        sim = Simulation(self._airflow, START, say=lambda _: None)
        sim.set_pool(POOL, self.controls["slots"].value)
        sim.deploy(HEAD + self.code(), "waiting.py")
        sim.behave("load", "fetch", takes=timedelta(minutes=20))
        sim.behave("load", "copy", takes=timedelta(minutes=15))
        sim.unpause("load")
        sim.unpause("report")
        sim.run_until(NOW)
        return sim.view(slots.of_a_finished_simulation, POOL, START, NOW)


def explore_pool(
    *,
    airflow: str | float = "3.3",
    controls: Sequence[str] = ("slots", "mode"),
    start: Mapping[str, object] | None = None,
) -> PoolExplorer:
    """Sliders for a pool's slots and its sensors' mode: who holds each slot, and who waits?"""
    return PoolExplorer(version_named(airflow).name, controls, start)
