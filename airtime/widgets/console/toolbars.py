"""The controls that change history, and those that edit the DAG file."""

import json
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

import ipywidgets as w
from dateutil import parser

from airtime.common.errors import AirtimeError
from airtime.common.times import DAY, SECOND, to_utc
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation
from airtime.versions import VERSIONS
from airtime.widgets.base import checkbox, labelled, row, show
from airtime.widgets.console import dag_edits
from airtime.widgets.console.base import LABEL, MENU, BaseConsole, offer
from airtime.widgets.console.editor import save
from airtime.widgets.console.fields import reject

ON_A_RUN = ("clear_run", "mark_run", "delete_run")
ON_A_TASK = ("clear_task", "mark_task")
EDITS = ("rename_task", "add_task", "remove_task", "change_dag_id")
TRIGGERS = ("trigger", "trigger_date", "trigger_conf")
TOOLS = (*ON_A_RUN, *ON_A_TASK, "backfill_dates", *TRIGGERS, *EDITS, "upgrade")
GROUPS = {
    "history": (*ON_A_RUN, *ON_A_TASK),
    "clear": ("clear_run", "clear_task"),
    "mark": ("mark_run", "mark_task"),
    "backfill": ("backfill_dates", "trigger_date"),
    "edit": EDITS,
}
A_CONF = '{"city": "Oslo"}'
PICTURES = ("grid", "graph", "gantt")
OF_A_TASK = ("xcom", "task_log", *ON_A_TASK)


class Toolbars:
    """The rows above the tabs. A control is in them if `panels` names something that uses it."""

    def __init__(self, console: BaseConsole, panels: Sequence[str]) -> None:
        self._console, button = console, console.button
        today = f"{console.sim.now:%Y-%m-%d}"
        self._downstream = checkbox("clear downstream too", True)
        self._first = labelled(w.Text, "From", "200px", LABEL, placeholder=today)
        self._last = labelled(w.Text, "to", "166px", placeholder=today)
        self._again = labelled(w.Dropdown, "reprocess", options=["none", "failed", "completed"])
        self._date = labelled(w.Text, "Date", MENU, LABEL, placeholder="logical date; empty is now")
        self._conf = labelled(w.Text, "conf", MENU, LABEL, placeholder=f"JSON, as in {A_CONF}")
        self._new_id = labelled(w.Text, "New id", MENU, LABEL)
        self._upgrade = button(
            f"Upgrade to {VERSIONS[-1].name}", partial(console.do, Simulation.upgrade)
        )
        on_run, on_task = self._on_run, self._on_task
        clear_task = button("Clear task", lambda: on_task(Simulation.clear, self._downstream.value))
        mark_run = button(
            "Mark run as", lambda: on_run(Simulation.mark_run, console.run_mark.value)
        )
        mark_task = button(
            "Mark task as", lambda: on_task(Simulation.mark_task, console.task_mark.value)
        )
        trigger = button("Trigger", self._trigger, tooltip="Start a manual run of this DAG")
        on_a_dag = [*PICTURES, *OF_A_TASK, "code", *(tool for tool in TOOLS if tool != "upgrade")]
        layout: list[list[tuple[Any, Sequence[str]]]] = [
            [
                (console.dag, on_a_dag),
                (self._date, ["trigger_date"]),
                (self._conf, ["trigger_conf"]),
                (trigger, TRIGGERS),
            ],
            [
                (console.run, [*PICTURES, *ON_A_RUN, *OF_A_TASK]),
                (button("Clear run", partial(on_run, Simulation.clear)), ["clear_run"]),
                (w.HBox([mark_run, console.run_mark]), ["mark_run"]),
                (button("Delete run", partial(on_run, Simulation.delete_run)), ["delete_run"]),
            ],
            [
                (console.task, [*OF_A_TASK, "rename_task", "remove_task"]),
                (console.copy, OF_A_TASK),
                (clear_task, ["clear_task"]),
                (self._downstream, ["clear_task"]),
                (w.HBox([mark_task, console.task_mark]), ["mark_task"]),
            ],
            [
                (part, ["backfill_dates"])
                for part in (self._first, self._last, self._again, button("Backfill", self._fill))
            ],
            [
                (self._new_id, ["rename_task", "add_task", "change_dag_id"]),
                (button("Rename task", self._rename_task), ["rename_task"]),
                (button("Add task", partial(self._create, dag_edits.add_task)), ["add_task"]),
                (button("Remove task", self._remove_task), ["remove_task"]),
                (
                    button("Change dag_id", partial(self._create, dag_edits.change_dag_id)),
                    ["change_dag_id"],
                ),
            ],
            [(self._upgrade, ["upgrade"])],
        ]
        wanted = {tool for name in panels for tool in GROUPS.get(name, [name])}
        rows = ([part for part, users in line if wanted.intersection(users)] for line in layout)
        self.rows = [row(*parts) for parts in rows if parts]

    def paint(self) -> None:
        """After an upgrade, the UI is that of the new version."""
        console = self._console
        offer(console.run_mark, console.web_ui.run_marks)
        show(self._upgrade, console.sim.version.name != VERSIONS[-1].name)

    def _on_run(self, method: Callable[..., None], *args: object, **more: object) -> None:
        self._console.do(lambda sim: method(sim, *self._console.target, *args, **more))

    def _on_task(self, method: Callable[..., None], *args: object) -> None:
        self._on_run(method, self._console.task.value, *args, map_index=self._console.map_index)

    def _trigger(self) -> None:
        dag, date = self._console.row, self._date.value.strip()
        conf = _read_conf(self._conf.value)

        def trigger(sim: Simulation) -> None:
            while not date and dag.run_on(sim.now):  # a real clock does not stand still
                sim.run_until(sim.now + SECOND)
            sim.trigger(dag.dag_id, date or sim.now, conf=conf)

        self._console.do(trigger)

    def _fill(self) -> None:
        console, first, last = self._console, self._first.value, self._last.value
        if not (first.strip() and last.strip()):
            raise AirtimeError('A backfill needs two logical dates. Type them in "From" and "to".')
        start, end = to_utc(first), to_utc(last)
        if console.web_ui.backfills_whole_last_day and _has_no_time(last):
            end += DAY - SECOND
        console.do(lambda sim: sim.backfill(console.row.dag_id, start, end, self._again.value))

    def _rename_task(self) -> None:
        self._create(dag_edits.rename_task, self._console.task.value)

    def _remove_task(self) -> None:
        console = self._console
        save(console, dag_edits.remove_task(console.sim, console.row, console.task.value))

    def _create(self, change: Callable[..., DagFile], *old: str) -> None:
        """Make an edit that brings in the new id, and select the task or DAG that has it."""
        console, new = self._console, self._new_id.value.strip()
        if not new:
            raise AirtimeError('Type an id in "New id" first.')
        save(console, change(console.sim, console.row, *old, new))
        for menu in (console.dag, console.task):
            offer(menu, menu.options, new)


def _read_conf(typed: str) -> dict[str, Any] | None:
    if not typed.strip():
        return None
    advice = f"Write a JSON object with double quotes, such as {A_CONF}. No run was triggered."
    try:
        conf = json.loads(typed, parse_constant=reject)
    except json.JSONDecodeError as error:
        fault = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        raise AirtimeError(f"conf is not valid JSON: {fault}. {advice}") from None
    except (ValueError, RecursionError) as error:
        raise AirtimeError(f"conf is not valid JSON: {error}. {advice}") from None
    if not isinstance(conf, dict):
        raise AirtimeError(f"conf must have names and values. {advice}")
    return conf


def _has_no_time(date: str) -> bool:
    """dateutil takes the parts that the text leaves out from `default`."""
    read = {parser.parse(date, default=datetime(2000, 1, 1, hour)).hour for hour in (0, 1)}
    return len(read) > 1
