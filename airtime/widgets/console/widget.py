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
from airtime.widgets.base import Html, row, show
from airtime.widgets.console import (
    editor,
    list_tabs,
    picture_tabs,
    required_actions,
    task_tabs,
    toolbars,
)
from airtime.widgets.console.assets_tab import Assets
from airtime.widgets.console.base import BaseConsole, Panel
from airtime.widgets.console.pools_tab import Pools
from airtime.widgets.console.style import STYLE

TABS: dict[str, Callable[[BaseConsole], Panel]] = {
    "dags": list_tabs.DagList,
    "grid": picture_tabs.Grid,
    "graph": picture_tabs.Graph,
    "gantt": picture_tabs.Gantt,
    "xcom": task_tabs.XCom,
    "task_log": task_tabs.TaskLog,
    "browse": list_tabs.Browse,
    "required_actions": required_actions.RequiredActions,
    "pools": Pools,
    "assets": Assets,
    "code": editor.Editor,
    "log": list_tabs.Log,
}
WAITS = {"+1 hour": timedelta(hours=1), "+1 day": DAY}
CLOCK = ("next_event", *WAITS)
PANELS = (*TABS, *toolbars.GROUPS, *toolbars.TOOLS, *CLOCK)


class Console(BaseConsole):
    def __init__(
        self,
        sim: Simulation,
        panels: Sequence[str],
        hides_empty: bool = False,
        above: Sequence[Html] = (),
    ) -> None:
        super().__init__(sim)
        self.add_class("airtime-console")
        self._opened_at = len(sim.steps)
        self._hides_empty = hides_empty
        self._all_panels = {name: TABS[name](self) for name in panels if name in TABS}
        self.panels = self._all_panels  # those that are shown
        self.tabs = w.Tab([panel.box for panel in self.panels.values()])
        self.watch(self.tabs, self.paint, "selected_index")
        self._clock = Html(layout={"flex": "1 1 auto"})
        button = partial(self.button, repeatable=True)
        self._back = [button("Undo", self._undo), self.button("Reset", self._reset)]
        forward = {
            "next_event": button("Next event", self._next_event),
            **{name: button(name, partial(self._wait, span)) for name, span in WAITS.items()},
        }
        named = [name for name in CLOCK if name in panels] or CLOCK
        top = row(self._clock, *(forward[name] for name in named), *self._back)
        self._tools = toolbars.Toolbars(self, panels)
        self.message.add_class("airtime-last-step")
        self.tell("Each click shows the line of Python that does the same.", "muted")
        style = w.HTML(STYLE, layout={"display": "none"})
        self.lay_out(style, *above, top, *self._tools.rows, self.message, self.tabs)
        sim.watchers.append(self.guarded(self.paint))
        self.paint()

    def open_tab(self, name: str) -> Panel:
        self.tabs.selected_index = list(self.panels).index(name)
        return self.panels[name]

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
            self.offer_choices()
            show(self.dag, len(self.dag.options) > 1)
            self._tools.paint()
            self._offer_tabs()
            self.tabs.titles = [panel.label() for panel in self.panels.values()]
            self._front().paint()
        finally:
            self.painting = False

    def _shows(self, name: str) -> bool:
        return not self._hides_empty or self._all_panels[name].has_content()

    def _offer_tabs(self) -> None:
        """The tab in front stays in front when others come and go."""
        shown = {name: panel for name, panel in self._all_panels.items() if self._shows(name)}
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
            raise AirtimeError("There is no next event: no run, task or timeout is due.")
        self._wait(due - self.sim.now)

    def _undo(self) -> None:
        if len(self.sim.steps) > self._opened_at:
            self.do(Simulation.undo, lambda _: "undo()")

    def _reset(self) -> None:
        steps = self._opened_at
        self.do(lambda sim: sim.go_back_to(steps), lambda _: f"go_back_to({steps})")

    def still(self) -> Picture:
        tabs = " | ".join(self.tabs.titles)
        return (
            paragraph(f"The console at {words.stamp(self.sim.now)}: {tabs}", MUTED)
            + self._front().still()
        )


def console(sim: Simulation, panels: Sequence[str] | None = None) -> Console:
    """`panels` names the tabs, in order, and the controls. Without it, all are shown,
    but "pools" and "assets" only once the simulation has some, and "xcom" and "task_log" only if
    it runs task code."""
    if not isinstance(sim, Simulation):
        raise AirtimeError(f"The console needs an airtime.Simulation, not {type(sim).__name__}.")
    names = [
        one_of("panel", panel, PANELS)
        for panel in ([panels] if isinstance(panels, str) else panels or PANELS)
    ]
    return Console(sim, names if TABS.keys() & names else ["grid", *names], not panels)
