"""The tabs that are lists: the DAGs, the rows of the database, and the scheduler's log."""

from functools import partial
from typing import Any

import ipywidgets as w

from airtime.common import markup, words
from airtime.model.rows import DagRow, Run, TaskInstance
from airtime.pictures import grid, states
from airtime.pictures.picture import Picture, paragraph
from airtime.reporting import copies
from airtime.simulation.remarks import RemarkKind
from airtime.widgets.base import Html, checkbox, labelled, row
from airtime.widgets.console.base import BaseConsole, Panel, outdated_notes

PAGE, LOG_LINES = 12, 200
HIDDEN = "not in the Grid"


class DagList(Panel):
    title = "DAGs"

    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self._top = Html()
        self.lines: dict[str, Any] = {}

    def paint(self) -> None:
        sim = self.console.sim
        asking = len(sim.awaiting_input)
        top = [markup.para(f"Required Actions: {asking}", "aside")] * bool(asking)
        outdated = outdated_notes(sim)
        top += [
            markup.para(remark.text, "aside" if remark.kind is RemarkKind.NOTE else "bad")
            for remark in sim.remarks
            if words.printable(remark.text) not in outdated
            if self.console.explains or remark.kind is RemarkKind.LOAD_FAILURE
        ]
        listed = [dag for dag in sim.db.dags.values() if dag.listed]
        self._top.show("".join(top) + markup.para("No DAG is listed.") * (not listed))
        self.box.children = [self._top, *map(self._line, listed)]

    def _line(self, dag: DagRow) -> Any:
        if dag.dag_id not in self.lines:
            switch = w.ToggleButton(layout={"width": "90px", "flex": "0 0 auto"})
            self.console.watch(switch, partial(self._flip, dag.dag_id, switch))
            self.lines[dag.dag_id] = w.HBox(
                [switch, Html()], layout={"flex_flow": "row nowrap", "align_items": "center"}
            )
        switch, text = self.lines[dag.dag_id].children
        switch.value, switch.tooltip = not dag.is_paused, f"Pause or unpause {dag.dag_id}"
        switch.description, switch.icon = (
            ("paused", "toggle-off") if dag.is_paused else ("on", "toggle-on")
        )
        text.show(markup.tag("b", dag.dag_id) + markup.tag("span", _about(dag), "muted"))
        return self.lines[dag.dag_id]

    def _flip(self, dag_id: str, switch: Any) -> None:
        if not self.console.painting:
            self.console.do(lambda sim: (sim.unpause if switch.value else sim.pause)(dag_id))

    def still(self) -> Picture:
        listed = (dag for dag in self.console.sim.db.dags.values() if dag.listed)
        return paragraph("\n".join(dag.dag_id + _about(dag) for dag in listed))


def _about(dag: DagRow) -> str:
    due = dag.next_run_after()
    parts = [dag.dag.timetable.describe(), words.count(len(dag.runs), "run")]
    return " · ".join(["", *parts, *([f"next due {words.stamp(due)}"] if due else [])])


class Browse(Panel):
    """Lists the database's runs and task instances, whatever the files say.

    Airflow 2 has these lists under Browse. In Airflow 3 they are pages of their own.
    """

    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.table = w.ToggleButtons(
            options=["Task instances", "DAG runs"], style={"button_width": "115px"}
        )
        self.only_hidden = checkbox(f"only rows that are {HIDDEN}")
        self.page = labelled(w.BoundedIntText, "Page", "110px", value=1, min=1)
        self.html = Html()
        for control in (self.table, self.only_hidden, self.page):
            console.watch(control, console.paint)
        self.box.children = [row(self.table, self.only_hidden, self.page), self.html]

    def label(self) -> str:
        return self.console.web_ui.rows_title

    def paint(self) -> None:
        sim, of_runs = self.console.sim, self.table.value == "DAG runs"
        runs = sorted(sim.db.all_runs(), key=lambda run: -run.number)
        every: list[Any] = runs if of_runs else [ti for run in runs for ti in run.tasks.values()]
        hidden = [record for record in every if sim.view(grid.is_hidden, record)]
        rows = hidden if self.only_hidden.value else every
        self.page.max = max(1, -(-len(rows) // PAGE))
        rows = rows[(self.page.value - 1) * PAGE :][:PAGE]
        head = (
            ["run_type", sim.version.logical_date_column] if of_runs else ["task_id", "try_number"]
        )
        marks = [HIDDEN * sim.view(grid.is_hidden, record) for record in rows]
        cells = [[*_cells(record), mark] for record, mark in zip(rows, marks, strict=True)]
        table = markup.table(
            ["dag_id", "run_id", *head, "state", ""],
            cells,
            [n for n, mark in enumerate(marks) if mark],
        )
        total = (
            f"The database has {words.count(len(every), 'row')} here, newest first. "
            f"Rows that are {HIDDEN}: {len(hidden):,}."
        )
        self.html.show(markup.para(total, "muted") + table)


def _cells(record: Run | TaskInstance) -> list[object]:
    if isinstance(record, Run):
        date = words.stamp(record.logical_date) if record.logical_date else ""
        return [record.owner.dag_id, record.run_id, record.run_type, date, record.state]
    return [
        record.run.owner.dag_id,
        record.run.run_id,
        record.name,
        record.try_number,
        states.name(copies.state_of(record)),
    ]


class Log(Panel):
    title = "Log"

    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.html = Html(layout={"max_height": "380px", "overflow": "auto"})
        self.box.children = [self.html]

    def paint(self) -> None:
        latest = reversed(self.console.sim.log_entries[-LOG_LINES:])
        rows = [
            (words.moment(time).replace(" ", "\xa0"), dag_id or "", reason)
            for time, dag_id, reason in latest
        ]
        self.html.show(
            markup.para("The newest event is first.", "muted")
            + markup.table(("UTC", "DAG", "event"), rows)
        )
