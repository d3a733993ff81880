"""The controls that change history, and those that edit the DAG file."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any

import ipywidgets as w
from dateutil import parser

from airtime.common import markup
from airtime.common.errors import AirtimeError
from airtime.common.times import DAY, SECOND, to_utc
from airtime.loading import edits
from airtime.loading.source import DagFile
from airtime.simulation.calls import spelt
from airtime.simulation.door import Simulation
from airtime.versions import VERSIONS
from airtime.widgets.base import checkbox, labelled, row
from airtime.widgets.console import dag_edits
from airtime.widgets.console.base import BaseConsole, offer

LABEL = "60px"


def rows(console: BaseConsole, panels: Sequence[str]) -> Iterator[Any]:
    history, edit = "history" in panels, "edit" in panels
    yield row(console.run, *(_run_tools(console) if history else ()))
    if history or edit:
        yield row(console.task, *(_task_tools(console) if history else ()))
    if "backfill" in panels:
        yield row(*_backfill_tools(console))
        yield row(*_trigger_tools(console))
    if edit:
        yield row(*_edit_tools(console))
    if "upgrade" in panels and console.sim.version.name != (newest := VERSIONS[-1].name):
        yield row(console.button(f"Upgrade to {newest}", lambda: console.do(Simulation.upgrade)))


def _mark_as_menu(console: BaseConsole, states: Sequence[str], mark: Callable[[str], None]) -> Any:
    """A menu that acts when its button is pressed."""
    state = w.Dropdown(options=states, layout={"width": "88px"}, tooltip="The state to mark")
    return w.HBox([console.button("Mark as", lambda: mark(state.value)), state])


def _run_tools(console: BaseConsole) -> Iterator[Any]:
    def mark(state: str) -> None:
        console.do(lambda sim: sim.mark_run(*console.target, state))

    yield console.button("Clear run", lambda: console.do(lambda sim: sim.clear(*console.target)))
    yield _mark_as_menu(console, console.web_ui.run_marks, mark)
    yield console.button("Delete", lambda: console.do(lambda sim: sim.delete_run(*console.target)))


def _task_tools(console: BaseConsole) -> Iterator[Any]:
    downstream = checkbox("clear downstream too", True)

    def clear() -> None:
        console.do(lambda sim: sim.clear(*console.target, console.task.value, downstream.value))

    def mark(state: str) -> None:
        console.do(lambda sim: sim.mark_task(*console.target, console.task.value, state))

    yield console.button("Clear task", clear)
    yield _mark_as_menu(console, ["success", "failed"], mark)
    yield downstream


def _backfill_tools(console: BaseConsole) -> Iterator[Any]:
    today = f"{console.sim.now:%Y-%m-%d}"
    first = labelled(w.Text, "From", "200px", LABEL, placeholder=today)
    last = labelled(w.Text, "to", "166px", placeholder=today)
    again = labelled(w.Dropdown, "reprocess", options=["none", "failed", "completed"])

    def backfill() -> None:
        if not (first.value.strip() and last.value.strip()):
            raise AirtimeError("A backfill needs two logical dates: type them beside From and to.")
        start, end = to_utc(first.value), to_utc(last.value)
        if console.web_ui.backfills_whole_last_day and _has_no_time(last.value):
            end += DAY - SECOND
        console.do(lambda sim: sim.backfill(console.row.dag_id, start, end, again.value))

    yield from (first, last, console.button("Backfill", backfill), again)


def _has_no_time(date: str) -> bool:
    """What the text leaves out, dateutil takes from `default`."""
    read = {parser.parse(date, default=datetime(2000, 1, 1, hour)).hour for hour in (0, 1)}
    return len(read) > 1


def _trigger_tools(console: BaseConsole) -> Iterator[Any]:
    date = labelled(w.Text, "Date", "370px", LABEL, placeholder="its logical date, or else now")

    def trigger() -> None:
        console.do(lambda sim: sim.trigger(console.row.dag_id, date.value.strip() or sim.now))

    yield from (date, console.button("Trigger", trigger, tooltip="Start a run by hand"))


def _edit_tools(console: BaseConsole) -> Iterator[Any]:
    box, task = labelled(w.Text, "New id", "370px", LABEL), console.task

    def new_id() -> str:
        if not box.value.strip():
            raise AirtimeError("Type the new id into the box first.")
        return str(box.value.strip())

    def edit(change: Callable[..., DagFile], *ids: str) -> None:
        save(console, change(console.sim, console.row, *ids))
        for chooser in (console.dag, task):
            offer(chooser, chooser.options, ids[-1])

    yield box
    yield console.button("Rename task", lambda: edit(dag_edits.rename_task, task.value, new_id()))
    yield console.button("Add task", lambda: edit(dag_edits.add_task, new_id()))
    yield console.button("Remove task", lambda: edit(dag_edits.remove_task, task.value))
    yield console.button("Change dag_id", lambda: edit(dag_edits.change_dag_id, new_id()))


def save(console: BaseConsole, new: DagFile) -> None:
    old = console.sim.files[new.name]
    if old.text == new.text:
        raise AirtimeError("The file is as it was, so there is nothing to save.")
    before, after = map(spelt, edits.replacement(old, new))
    name = console.sim_name
    code = f"{name}.deploy({name}.files[{spelt(new.name)}].replace({before}, {after}))"
    dags = [row.dag for row in console.sim.db.dags.values() if row.listed]

    def deploy(sim: Simulation) -> None:
        sim.deploy(new)
        for dag in dags:
            for warning in dag_edits.broken_branches(sim, dag):
                sim.say(warning)

    console.do(deploy, code, markup.diff(edits.diff(old, new, 0)))
