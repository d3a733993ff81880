"""What the console's panels share: the simulation, what is selected, and the line of Python."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as w

from airtime.common import markup, words
from airtime.common.errors import AirtimeError
from airtime.model.rows import DagRow, Run, TaskInstance
from airtime.pictures import grid
from airtime.pictures.picture import Picture, paragraph
from airtime.simulation.door import Simulation
from airtime.simulation.remarks import RemarkKind
from airtime.simulation.steps import ProgressReport
from airtime.versions import WebUi
from airtime.widgets.base import Widget, labelled, show
from airtime.widgets.console.notebook_name import name_in_notebook

Code = Callable[[str], str]  # from the simulation's name, the method call as it would be typed
ALL_COPIES = -1
NEAR = 40  # runs to offer on each side of the selected one
MENU, LABEL = "370px", "48px"  # the width of a menu with its label, and of the label


class BaseConsole(Widget):
    """The part of the console that its panels use. `Console` adds the layout."""

    explains = True  # if not, the tabs show only what Airflow's own pages would

    def __init__(self, sim: Simulation) -> None:
        super().__init__()
        self.sim = sim
        self.dag, self.run, self.task = (
            labelled(w.Dropdown, label, MENU, LABEL) for label in ("DAG", "Run", "Task")
        )
        self.copy = labelled(w.Dropdown, "Copy", "160px", LABEL)
        self.run_mark, self.task_mark = (
            w.Dropdown(options=states, layout={"width": "88px"}, tooltip=f"The {of}'s new state")
            for of, states in (("run", self.web_ui.run_marks), ("task", ("success", "failed")))
        )
        self.painting = False
        for control in (self.dag, self.run, self.task, self.copy):
            self.watch(control, self.paint)

    def paint(self) -> None:
        raise NotImplementedError

    @property
    def web_ui(self) -> WebUi:
        return self.sim.version.web_ui

    @property
    def row(self) -> DagRow:
        if self.dag.value not in self.sim.db.dags:
            raise AirtimeError("This simulation has no DAG yet. Add one with its deploy method.")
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

    @property
    def map_index(self) -> int | None:
        """That of the chosen copy. None if the task is not mapped, or all its copies are chosen."""
        return None if self.copy.value in (None, ALL_COPIES) else int(self.copy.value)

    def chosen_instances(self) -> list[TaskInstance]:
        run = self.row.runs[self.target[1]]
        if not (instances := run.instances_of(self.task.value)):
            raise AirtimeError(f"This run has no instance of {self.task.value}.")
        return [ti for ti in instances if self.map_index in (None, ti.map_index)]

    def select(self, dag_id: str, run_id: str, task_id: str) -> None:
        self.dag.value = dag_id
        self.painting = True  # painting now would shorten the menu before the run is chosen
        try:
            offer(self.run, self._run_ids(), run_id)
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
        names = self._run_ids()
        kept = self.run.index and self.run.value in names
        place = names.index(self.run.value) if kept else 0
        near = sorted(
            {0, *range(max(0, place - NEAR), place + NEAR), len(names) - 1} & {*range(len(names))}
        )
        offer(self.run, [names[n] for n in near], names[place] if names else None)
        run = self.chosen_run if names else None
        in_run = (ti.task_id for ti in (run.instances() if run else ()))
        offer(self.task, list(dict.fromkeys([*(self.row.dag.tasks if rows else ()), *in_run])))
        copies = run.copies.get(self.task.value, ()) if run else ()
        numbers = ((str(ti.map_index), ti.map_index) for ti in copies)
        offer(self.copy, [("all", ALL_COPIES), *numbers])
        show(self.copy, bool(copies))

    def do(
        self, act: Callable[[Simulation], object], code: Code | None = None, more: str = ""
    ) -> None:
        """Take a step, and show what the simulation said."""
        sim, said, before = self.sim, list[str](), len(self.sim.steps)
        usual, sim.say = sim.say, said.append
        try:
            act(sim)
        finally:
            sim.say = usual
        outdated = outdated_notes(sim) if said else ()
        warnings = "".join(
            markup.para(text, "bad")
            for text in said
            if not isinstance(text, ProgressReport) and text not in outdated
        )
        self.message.show(self._receipt(before, code) + more + warnings)

    def _receipt(self, steps_before: int, code: Code | None) -> str:
        """The Python for the steps that were just taken."""
        name, calls = name_in_notebook(self.sim), self.sim.calls[steps_before:]
        lines = f"{name}.{code(name)}" if code else "\n".join(call.code(name) for call in calls)
        hint = f"Done. To run this line yourself, press Undo first. {name} is this simulation."
        return (markup.code(lines) if lines else "") + markup.para(hint * bool(calls), "muted")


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


def outdated_notes(sim: Simulation) -> set[str]:
    """The notes that a task's code is not run, where `behave` has since said what it does."""
    notes = (note for row in sim.db.dags.values() for note in sim.notes_on(row))
    with_dags = {row.dag.file for row in sim.db.dags.values()}
    current = tuple(note.removeprefix("Note, ") for note in notes)
    return {
        words.printable(remark.text)
        for remark in sim.remarks
        if remark.kind is RemarkKind.NOTE and remark.file in with_dags
        if not remark.text.endswith(current)
    }


def offer(dropdown: Any, options: Sequence[str | tuple[str, Any]], value: Any = None) -> None:
    """New options, each a text or a label and a value. The selection stays if it is among them."""
    values = [option if isinstance(option, str) else option[1] for option in options]
    wanted = next(
        (candidate for candidate in (value, dropdown.value, *values) if candidate in values), None
    )
    with dropdown.hold_sync():
        if tuple(options) != dropdown.options:
            dropdown.options = tuple(options)
        dropdown.value = wanted
