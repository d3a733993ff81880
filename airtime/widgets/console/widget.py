"""The console itself: the clock, the rows of tools, and the tabs."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial

import ipywidgets as w

from airtime.common import markup, words
from airtime.common.errors import AirtimeError, one_of
from airtime.common.times import DAY
from airtime.pictures.picture import Picture, paragraph
from airtime.pictures.shapes import MUTED
from airtime.simulation.door import Simulation
from airtime.widgets.base import Html, row
from airtime.widgets.console import editor, list_tabs, picture_tabs, required_actions, toolbars
from airtime.widgets.console.assets_tab import Assets
from airtime.widgets.console.base import BaseConsole, Panel
from airtime.widgets.console.pools_tab import Pools

TABS: dict[str, Callable[[BaseConsole], Panel]] = {
    "dags": list_tabs.DagList,
    "grid": picture_tabs.Grid,
    "graph": picture_tabs.Graph,
    "gantt": picture_tabs.Gantt,
    "browse": list_tabs.Browse,
    "required_actions": required_actions.RequiredActions,
    "pools": Pools,
    "assets": Assets,
    "code": editor.Editor,
    "log": list_tabs.Log,
}
TOOLS = ("history", "backfill", "edit", "upgrade")
PANELS = (*TABS, *TOOLS)
STYLE = """<style>
.airtime-console .jupyter-widget-tab > .lm-TabBar { flex: 0 0 auto; max-height: none; }
.airtime-console .jupyter-widget-tab > .lm-TabBar > .lm-TabBar-content { flex-wrap: wrap; }
.airtime-widget.airtime-console .jupyter-widget-tab > .lm-TabBar .lm-TabBar-tab { flex: 0 0 auto; }
.airtime-console .widget-select select { height: auto; }
.airtime-editor { max-height: 340px; overflow-y: auto; align-items: flex-start; }
.airtime-console .airtime-editor textarea, .airtime-line-numbers .muted {
  font: 13px/18px var(--jp-code-font-family); white-space: pre; padding: 4px 6px; }
.airtime-editor textarea { resize: none; overflow-y: hidden; }
.airtime-line-numbers .muted { text-align: right; margin-top: 1px; user-select: none; }
</style>"""


class Console(BaseConsole):
    def __init__(self, sim: Simulation, panels: Sequence[str], hides_empty: bool = False) -> None:
        super().__init__(sim)
        self.add_class("airtime-console")
        self._opened_at = len(sim.steps)
        self._hides_empty = hides_empty
        self._all_panels = {name: TABS[name](self) for name in panels if name in TABS}
        self.panels = self._all_panels  # those that are shown
        self.tabs = w.Tab([panel.box for panel in self.panels.values()])
        self.watch(self.tabs, self.paint, "selected_index")
        self._clock = Html(layout={"flex": "1 1 auto"})
        self._back = [self.button("Undo", self._undo), self.button("Reset", self._reset)]
        waits = {"+1 hour": timedelta(hours=1), "+1 day": DAY}
        forward = [self.button(label, partial(self._wait, span)) for label, span in waits.items()]
        top = row(self._clock, self.button("Next event", self._next_event), *forward, *self._back)
        self.message.layout.min_height = "66px"
        self.message.show(
            markup.para("Each click shows the line of Python that does the same.", "muted")
        )
        style = w.HTML(STYLE, layout={"display": "none"})
        self._asked_for, self._laid_out_for, self._head = panels, sim.version.name, (style, top)
        self._lay_out()
        sim.watchers.append(self.guarded(self.paint))
        self.paint()

    def _lay_out(self) -> None:
        tools = toolbars.rows(self, self._asked_for)
        self.lay_out(*self._head, self.dag, *tools, self.message, self.tabs)

    def _follow_the_version(self) -> None:
        """After an upgrade, or its undoing, the UI is another. The editor keeps its typed text."""
        if self._laid_out_for == self.sim.version.name:
            return
        self._laid_out_for = self.sim.version.name
        old = self._all_panels
        self._all_panels = {name: old[name] if name == "code" else TABS[name](self) for name in old}
        self.panels = {name: self._all_panels[name] for name in self.panels}
        self.tabs.children = [panel.box for panel in self.panels.values()]
        self._lay_out()

    def paint(self) -> None:
        """Setting a control's options fires its callback, which must not paint in turn."""
        if self.painting:
            return
        self.painting = True
        try:
            sim = self.sim
            self._opened_at = min(self._opened_at, len(sim.steps))
            for button in self._back:
                button.disabled = len(sim.steps) == self._opened_at
            down = " · the scheduler is down" * sim.scheduler_is_down
            self._clock.show(
                markup.tag("b", sim.version)
                + markup.tag("span", f" · {words.stamp(sim.now)}{down}")
            )
            self._follow_the_version()
            self.offer_choices()
            self._offer_tabs()
            self.tabs.titles = [panel.label() for panel in self.panels.values()]
            self._front().paint()
        finally:
            self.painting = False

    def _offer_tabs(self) -> None:
        """The tab in front stays in front when others come and go."""
        shown = {
            name: panel
            for name, panel in self._all_panels.items()
            if not self._hides_empty or panel.has_content()
        }
        if shown != self.panels:
            front, panels = self._front(), list(shown.values())
            self.panels = shown
            self.tabs.children = [panel.box for panel in panels]
            self.tabs.selected_index = panels.index(front) if front in panels else 0

    def _front(self) -> Panel:
        return list(self.panels.values())[self.tabs.selected_index or 0]

    def _wait(self, span: timedelta) -> None:
        self.do(lambda sim: sim.run_until(sim.now + span))

    def _next_event(self) -> None:
        if not (due := self.sim.next_event):
            raise AirtimeError("Nothing will happen by itself: no run, task or timeout is due.")
        self._wait(due - self.sim.now)

    def _undo(self) -> None:
        if len(self.sim.steps) > self._opened_at:
            self.do(Simulation.undo, f"{self.sim_name}.undo()")

    def _reset(self) -> None:
        code = f"{self.sim_name}.go_back_to({self._opened_at})"
        self.do(lambda sim: sim.go_back_to(self._opened_at), code)

    def still(self) -> Picture:
        tabs = " | ".join(self.tabs.titles)
        return (
            paragraph(f"The console at {words.stamp(self.sim.now)}: {tabs}", MUTED)
            + self._front().still()
        )


def console(sim: Simulation, panels: Sequence[str] | None = None) -> Console:
    """`panels` names the tabs, in order, and the rows of tools. Without it, all are shown,
    but "pools" and "assets" only once the simulation has some."""
    if not isinstance(sim, Simulation):
        raise AirtimeError(f"The console needs an airtime.Simulation, not {type(sim).__name__}.")
    names = [
        one_of("panel", panel, PANELS)
        for panel in ([panels] if isinstance(panels, str) else panels or PANELS)
    ]
    return Console(sim, names if TABS.keys() & names else ["grid", *names], not panels)
