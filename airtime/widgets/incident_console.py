"""A console that shows what Airflow's own pages would, and explains nothing."""

from collections import Counter
from collections.abc import Callable, Sequence

from airtime.common import markup
from airtime.model.states import State
from airtime.simulation.door import Simulation
from airtime.widgets.base import Html
from airtime.widgets.console import editor, list_tabs, picture_tabs
from airtime.widgets.console.base import BaseConsole, Panel
from airtime.widgets.console.widget import Console


class PlainDagList(list_tabs.DagList):
    def paint(self) -> None:
        super().paint()
        self._top.show("")  # the simulator's remarks


class PlainGrid(picture_tabs.Grid):
    def _why_selected(self) -> str:
        return ""


class PlainPools(Panel):
    title = "Pools"

    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.html = Html()
        self.box.children = [self.html]

    def paint(self) -> None:
        db = self.console.sim.db
        slots = Counter[tuple[str, State | None]]()
        for run in db.all_runs():
            for task_id, task in run.owner.dag.tasks.items():
                if task_id in run.tasks:
                    slots[task.pool, run.tasks[task_id].state] += task.pool_slots
        rows = (
            (name, pool.slots, slots[name, State.RUNNING], slots[name, State.SCHEDULED])
            for name, pool in db.pools.items()
        )
        self.html.show(markup.table(("pool", "slots", "running", "scheduled"), rows))


class LooseConsole(Console):
    """Its simulation is in no cell, so it shows no lines of Python."""

    def __init__(self, sim: Simulation, panels: Sequence[str]) -> None:
        super().__init__(sim, panels)
        self.message.layout.min_height = None
        self.message.show("")

    def do(
        self, act: Callable[[Simulation], object], code: str | None = None, more: str = ""
    ) -> None:
        act(self.sim)
        self.message.show(more)


class IncidentConsole(LooseConsole):
    """It has no log, which would tell who did what, and why each task waits."""

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim, ["graph"])
        self.panels = {
            "dags": PlainDagList(self),
            "grid": PlainGrid(self),
            **self.panels,
            "browse": list_tabs.Browse(self),
            "pools": PlainPools(self),
            "code": editor.Editor(self),
        }
        self.tabs.children = [panel.box for panel in self.panels.values()]
        self.paint()
