"""Sliders over two DAGs, one of which waits for the other with an ExternalTaskSensor."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from airtime.pictures import across
from airtime.pictures.picture import Picture, legend
from airtime.simulation.door import Simulation
from airtime.versions import VERSIONS, Version, version_named
from airtime.widgets.explorer.frame import choice
from airtime.widgets.explorer.panel import Panel
from airtime.widgets.explorer.widget import BOTH

IMPORTS = """from datetime import datetime, timedelta
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.sensors.external_task import ExternalTaskSensor

"""
DAGS = """with DAG("load", schedule="{load}",
        start_date=datetime(2024, 1, 1)):
    BashOperator(task_id="copy", bash_command="copy.sh")
with DAG("report", schedule="{report}",
        start_date=datetime(2024, 1, 2)):
    ExternalTaskSensor(task_id="wait",
        external_dag_id="load", timeout=4 * 3600,
        execution_delta={delta})
"""
SCHEDULES = ("0 0 * * *", "0 2 * * *", "0 3 * * *", "0 6 * * *", "0 */12 * * *", "0 */6 * * *")
HOURS = range(-3, 25)
START, NOW = datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 1, 4, 11, tzinfo=UTC)


class SensorExplorer(Panel):
    def __init__(
        self,
        versions: Sequence[Version],
        controls: Sequence[str],
        start: Mapping[str, object] | None,
    ) -> None:
        self._versions = versions
        deltas = [(f"{hours} hour{'s' * (abs(hours) != 1)}", hours) for hours in HOURS]
        deltas[HOURS.index(0)] = ("None", 0)
        super().__init__(
            {
                "load": choice("load's schedule", SCHEDULES, "0 2 * * *"),
                "report": choice("report's schedule", SCHEDULES, "0 3 * * *"),
                "execution_delta": choice("execution_delta", deltas, 0),
            },
            controls,
            start,
        )

    def code(self) -> str:
        load, report, hours = (control.value for control in self.controls.values())
        delta = f"timedelta(hours={hours})" if hours else None
        return DAGS.format(load=load, report=report, delta=delta)

    def diagram(self) -> Picture:
        picture, keys = Picture(()), dict[str, Any]()
        for version in self._versions:
            sim = Simulation(version.name, START, say=lambda _: None)
            sim.deploy(IMPORTS + self.code(), "waiting.py")
            sim.behave("load", "copy", takes=timedelta(minutes=30))
            sim.unpause("load")
            sim.unpause("report")
            sim.run_until(NOW)
            part, its_keys = sim.view(across.one_sensor, START, NOW)
            picture += part
            keys.update(its_keys)
        foot = Picture.of(lambda width: across.axis_over(START, NOW, width).foot())
        return picture + foot + legend(keys.items())


def explore_sensor(
    *,
    airflow: str | float = BOTH,
    controls: Sequence[str] = ("load", "report", "execution_delta"),
    start: Mapping[str, object] | None = None,
) -> SensorExplorer:
    """Sliders for two schedules and an execution_delta: which run does the sensor look for?"""
    versions = VERSIONS if airflow == BOTH else [version_named(airflow)]
    return SensorExplorer(versions, controls, start)
