"""A console that shows what Airflow's own pages would, and explains nothing."""

from collections.abc import Callable, Sequence

from airtime.pictures.picture import Picture, paragraph
from airtime.simulation.door import Simulation
from airtime.widgets.console import list_tabs, picture_tabs
from airtime.widgets.console.assets_tab import Assets
from airtime.widgets.console.pools_tab import Pools
from airtime.widgets.console.widget import Console


class PlainDagList(list_tabs.DagList):
    def paint(self) -> None:
        super().paint()
        self._top.show("")  # the simulator's remarks


class PlainGrid(picture_tabs.Grid):
    def _why_selected(self) -> str:
        return ""


class PlainPools(Pools):
    def _names(self) -> list[str]:
        """Airflow lists only the pools that exist."""
        return list(self.console.sim.db.pools)

    def _over_time(self) -> Picture:
        """That picture would name a deadlock."""
        return paragraph("")


class PlainAssets(Assets):
    def _over_time(self) -> Picture:
        """That picture would say what each sensor misses."""
        return paragraph("")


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
        super().__init__(sim, ["dags", "grid", "graph", "browse", "pools", "assets", "code"])
        self._all_panels = {
            **self._all_panels,
            "dags": PlainDagList(self),
            "grid": PlainGrid(self),
            "pools": PlainPools(self),
            "assets": PlainAssets(self),
        }
        self.paint()
