"""The controls that change history, and those that edit the DAG file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import ipywidgets as w

from airtime import markup
from airtime.analysis import refactor
from airtime.dagfile import edits
from airtime.dagfile.source import DagFile
from airtime.errors import AirtimeError
from airtime.scheduler.backfill import REPROCESS
from airtime.steps import spelt
from airtime.widgets.base import checkbox, labelled, row
from airtime.widgets.console.core import BaseConsole, Panel, offer

LABEL = "60px"


def rows(console: BaseConsole, panels: Sequence[str]) -> Iterator[Any]:
    history, edit = "history" in panels, "edit" in panels
    yield row(console.run, *(_run_tools(console) if history else ()))
    if history or edit:
        yield row(console.task, *(_task_tools(console) if history else ()))
    if "backfill" in panels:
        yield row(*_backfill_tools(console))
    if edit:
        yield row(*_edit_tools(console))


def _marker(console: BaseConsole, states: list[str], mark: Callable[[str], None]) -> Any:
    """A menu that acts when its button is pressed."""
    state = w.Dropdown(options=states, layout={"width": "88px"}, tooltip="The state to mark")
    return w.HBox([console.button("Mark as", lambda: mark(state.value)), state])


def _run_tools(console: BaseConsole) -> Iterator[Any]:
    states = [
        "success",
        "failed",
        "queued",
        *["running"] * console.sim.db.version.can_set_a_run_running,
    ]
    yield console.button("Clear run", lambda: console.do(lambda sim: sim.clear(*console.target)))
    yield _marker(
        console, states, lambda state: console.do(lambda sim: sim.mark_run(*console.target, state))
    )
    yield console.button("Delete", lambda: console.do(lambda sim: sim.delete_run(*console.target)))


def _task_tools(console: BaseConsole) -> Iterator[Any]:
    below, task = checkbox("clear downstream too"), console.task
    yield console.button(
        "Clear task",
        lambda: console.do(lambda sim: sim.clear(*console.target, task.value, below.value)),
    )
    yield _marker(
        console,
        ["success", "failed"],
        lambda state: console.do(lambda sim: sim.mark_task(*console.target, task.value, state)),
    )
    yield below


def _backfill_tools(console: BaseConsole) -> Iterator[Any]:
    today = f"{console.sim.now:%Y-%m-%d}"
    first = labelled(w.Text, "From", "200px", LABEL, placeholder=today)
    last = labelled(w.Text, "to", "166px", placeholder=today)
    again = labelled(w.Dropdown, "reprocess", options=list(REPROCESS))

    def backfill() -> None:
        if not (first.value.strip() and last.value.strip()):
            raise AirtimeError("A backfill needs two logical dates: type them beside From and to.")
        console.do(
            lambda sim: sim.backfill(console.row.dag_id, first.value, last.value, again.value)
        )

    def trigger() -> None:
        console.do(lambda sim: sim.trigger(console.row.dag_id, first.value.strip() or sim.now))

    about = "Start a run by hand. Its logical date is From, or else now."
    yield from (first, last, console.button("Backfill", backfill), again)
    yield console.button("Trigger", trigger, tooltip=about)


def _edit_tools(console: BaseConsole) -> Iterator[Any]:
    box = labelled(w.Text, "New id", "370px", LABEL)

    def new_id() -> str:
        if not box.value.strip():
            raise AirtimeError("Type the new id into the box first.")
        return str(box.value.strip())

    def edit(change: Callable[..., DagFile], *ids: str) -> None:
        save(console, change(console.sim.db, console.row, *ids))
        for chooser in (console.dag, console.task):
            offer(chooser, chooser.options, ids[-1])

    yield box
    yield console.button(
        "Rename task", lambda: edit(refactor.rename_task, console.task.value, new_id())
    )
    yield console.button("Add task", lambda: edit(refactor.add_task, new_id()))
    yield console.button("Remove task", lambda: edit(refactor.remove_task, console.task.value))
    yield console.button("Change dag_id", lambda: edit(refactor.change_dag_id, new_id()))


def save(console: BaseConsole, new: DagFile) -> None:
    old = console.sim.files[new.name]
    if old.text == new.text:
        raise AirtimeError("The file is as it was, so there is nothing to save.")
    before, after = map(spelt, edits.replacement(old, new))
    name = console.sim_name
    code = f"{name}.deploy({name}.files[{spelt(new.name)}].replace({before}, {after}))"
    console.do(lambda sim: sim.deploy(new), code, markup.diff(edits.diff(old, new, 0)))


class Editor(Panel):
    """Text that has not been saved is kept, for each file, whatever else happens."""

    title = "Code"

    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.file = labelled(w.Dropdown, "File")
        self.text = w.Textarea(rows=16, layout={"width": "auto"}, tooltip="The text of the file")
        self._shown: DagFile | None = None
        self._drafts: dict[str, str] = {}
        console.watch(self.file, console.paint)
        buttons = (
            console.button("Save", self._save, button_style="primary"),
            console.button("Discard changes", self._discard),
        )
        self.box.children = [row(self.file, *buttons), self.text]

    def paint(self) -> None:
        files = self.console.sim.files
        if self._shown and self.text.value != self._shown.text:
            self._drafts[self._shown.name] = self.text.value
        offer(self.file, [(name, name) for name in files])
        self._shown = files.get(self.file.value)
        self.text.value = self._drafts.pop(self.file.value, self._shown.text if self._shown else "")

    def _save(self) -> None:
        if not self._shown:
            raise AirtimeError("There is no file yet. Deploy one with sim.deploy().")
        save(self.console, replace(self._shown, text=self.text.value))

    def _discard(self) -> None:
        self.text.value = self._shown.text if self._shown else ""
