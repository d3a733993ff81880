"""Sliders over a task that is mapped over the list that another task returns."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from airtime.pictures.picture import Picture, paragraph
from airtime.simulation.door import Simulation
from airtime.versions import version_named
from airtime.widgets.explorer.frame import choice
from airtime.widgets.explorer.panel import Panel

HEAD = """from datetime import datetime
from airflow import DAG
from airflow.decorators import task

monday = datetime(2024, 1, 1)
"""
DAG = """@task
def find(): return {tills}
@task
def load(till):
    if till in {broken}: raise ValueError("no answer")
@task
def report(): print("All tills are loaded.")

with DAG("tills", schedule="@once", start_date=monday):
    load.expand(till=find()) >> report()
"""
MOST = 5
START, NOW = datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 1, 1, 1, tzinfo=UTC)


class MappingExplorer(Panel):
    def __init__(
        self, airflow: str, controls: Sequence[str], start: Mapping[str, object] | None
    ) -> None:
        self._airflow = airflow
        super().__init__(
            {
                "length": choice("length of the list", range(MOST + 1), 3),
                "fails": choice("copy that fails", ["None", *map(str, range(MOST))], "None"),
            },
            controls,
            start,
        )

    def code(self) -> str:
        length, fails = (control.value for control in self.controls.values())
        return DAG.format(tills=list(range(length)), broken=[] if fails == "None" else [int(fails)])

    def diagram(self) -> Picture:
        sim = Simulation(self._airflow, START, say=lambda _: None, run_tasks=True)
        sim.deploy(HEAD + self.code(), "tills.py")
        sim.unpause("tills")
        sim.run_until(NOW)
        (run,) = sim.db.all_runs()
        copies = sum(ti.map_index >= 0 for ti in run.instances_of("load"))
        return sim.graph(copies=True) + paragraph(
            f"load has {copies} {'copy' if copies == 1 else 'copies'}, report ends as "
            f"{run.tasks['report'].state}, and the run as {run.state}."
        )


def explore_mapping(
    *,
    airflow: str | float = "3.3",
    controls: Sequence[str] = ("length", "fails"),
    start: Mapping[str, object] | None = None,
) -> MappingExplorer:
    """Sliders for a list's length and the copy that fails: what happens to the next task?"""
    return MappingExplorer(version_named(airflow).name, controls, start)
