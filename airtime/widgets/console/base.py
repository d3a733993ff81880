"""What the console's panels share: the simulation, what is selected, and the line of Python."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as w

from airtime.common import markup
from airtime.common.errors import AirtimeError
from airtime.model.rows import DagRow, Run
from airtime.pictures import grid
from airtime.pictures.picture import Picture, paragraph
from airtime.simulation.door import Simulation
from airtime.simulation.steps import ProgressReport
from airtime.versions import WebUi
from airtime.widgets.base import Widget, labelled, show
from airtime.widgets.console.notebook_name import name_in_notebook

NEAR = 40  # runs to offer on each side of the selected one
ALREADY_DONE = "That is done. To do it from a cell instead: copy the line, press Undo, and run it."


class BaseConsole(Widget):
    """The part of the console that its panels use. `Console` adds the layout."""

    def __init__(self, sim: Simulation) -> None:
        super().__init__()
        self.sim = sim
        self.dag = labelled(w.Dropdown, "DAG", "auto", "60px")
        self.run = labelled(w.Dropdown, "Run", "370px", "60px")
        self.task = labelled(w.Dropdown, "Task", "370px", "60px")
        self.painting = False
        for control in (self.dag, self.run, self.task):
            self.watch(control, self.paint)

    def paint(self) -> None:
        raise NotImplementedError

    @property
    def web_ui(self) -> WebUi:
        return self.sim.version.web_ui

    @property
    def row(self) -> DagRow:
        if self.dag.value not in self.sim.db.dags:
            raise AirtimeError(f"There is no DAG yet. Deploy one with {self.sim_name}.deploy().")
        return self.sim.db.dags[self.dag.value]

    @property
    def chosen_run(self) -> Run | None:
        return self.row.runs.get(self.run.value)

    @property
    def target(self) -> tuple[str, str]:
        if not self.chosen_run:
            raise AirtimeError(
                "This DAG has no run yet. Unpause it or trigger it, and let time pass."
            )
        return self.dag.value, self.run.value

    def select(self, dag_id: str, run_id: str, task_id: str) -> None:
        self.dag.value = dag_id
        self.painting = True  # painting now would shorten the menu before the run is chosen
        try:
            offer(self.run, [(name, name) for name in self._run_ids()], run_id)
        finally:
            self.painting = False
        self.paint()
        offer(self.task, self.task.options, task_id)

    def _run_ids(self) -> list[str]:
        """The run ids of the selected DAG, newest first."""
        runs = self.sim.view(grid.in_order, self.row) if self.dag.value else []
        return [run.run_id for run in reversed(runs)]

    def offer_choices(self) -> None:
        """The selection follows the newest run, until the learner chooses an older one."""
        rows = sorted(self.sim.db.dags.values(), key=lambda row: not row.listed)
        offer(
            self.dag, [(row.dag_id + " (no file)" * (not row.listed), row.dag_id) for row in rows]
        )
        show(self.dag, len(rows) > 1)
        names = self._run_ids()
        kept = self.run.index and self.run.value in names
        place = names.index(self.run.value) if kept else 0
        near = sorted(
            {0, *range(max(0, place - NEAR), place + NEAR), len(names) - 1} & {*range(len(names))}
        )
        offer(self.run, [(names[n], names[n]) for n in near], names[place] if names else None)
        run = self.chosen_run if names else None
        tasks = dict.fromkeys([*(self.row.dag.tasks if rows else ()), *(run.tasks if run else ())])
        offer(self.task, [(name, name) for name in tasks])

    @property
    def sim_name(self) -> str:
        return name_in_notebook(self.sim)

    def do(
        self, act: Callable[[Simulation], object], code: str | None = None, more: str = ""
    ) -> None:
        """Take a step, and show the line of Python for it with whatever the simulation said."""
        sim, said, before = self.sim, list[str](), len(self.sim.steps)
        usual, sim.say = sim.say, said.append
        try:
            act(sim)
        finally:
            sim.say = usual
        line = code or "\n".join(call.code(self.sim_name) for call in sim.calls[before:])
        remarks = [text for text in said if not isinstance(text, ProgressReport)]
        warnings = "".join(markup.para(text, "bad") for text in remarks)
        hint = markup.para(ALREADY_DONE * (len(sim.steps) > before), "muted")
        self.message.show((markup.code(line) if line else "") + more + warnings + hint)


class Panel:
    """A tab. Only the one in front is painted."""

    title = ""

    def __init__(self, console: BaseConsole) -> None:
        self.console = console
        self.box = w.VBox()

    def label(self) -> str:
        return self.title

    def has_content(self) -> bool:
        """A tab that nobody asked for by name is shown only while this holds."""
        return True

    def paint(self) -> None:
        raise NotImplementedError

    def still(self) -> Picture:
        return paragraph("")


def offer(dropdown: Any, options: Sequence[tuple[str, Any]], value: Any = None) -> None:
    """New options, with the selection kept if it is still among them."""
    values = [option_value for _, option_value in options]
    wanted = next(
        (candidate for candidate in (value, dropdown.value, *values) if candidate in values), None
    )
    with dropdown.hold_sync():
        if tuple(options) != dropdown.options:
            dropdown.options = tuple(options)
        dropdown.value = wanted
