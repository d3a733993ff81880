"""The tab in which a DAG file is edited by hand, and how any edit is saved."""

from dataclasses import replace

import ipywidgets as w

from airtime.common import markup
from airtime.common.errors import AirtimeError
from airtime.loading import edits
from airtime.loading.source import DagFile
from airtime.simulation.calls import spelt
from airtime.simulation.door import Simulation
from airtime.simulation.remarks import load_failure
from airtime.widgets.base import Html, labelled, row, show
from airtime.widgets.console import dag_edits
from airtime.widgets.console.base import BaseConsole, Panel, offer
from airtime.widgets.console.drafts import Draft, Drafts

CLASH = (
    "The file has changed since you started typing, and your text does not have the change below. "
    "Overwrite the file with your text, or discard your changes."
)


class Editor(Panel):
    """It shows the selected DAG's file. It has a menu of files only if one of them has no DAG."""

    title = "Code"

    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.drafts = Drafts(console.sim)
        self.file = labelled(w.Dropdown, "File")
        self.text = w.Textarea(tooltip="The text of the file", layout={"flex": "1 1 auto"})
        self.numbers = Html(layout={"flex": "0 0 auto"}).add_class("airtime-line-numbers")
        self.trouble, self._status = Html(), Html()
        self._overwrite = console.button("Overwrite the file", self._save_over)
        self._followed_dag = None
        console.watch(self.file, console.paint)
        console.watch(self.text, self._typed)
        top = row(
            self.file,
            console.button("Save", self._save, button_style="primary"),
            self._overwrite,
            console.button("Discard changes", self._discard),
            self._status,
        )
        page = w.HBox([self.numbers, self.text]).add_class("airtime-editor")
        self.box.children = [top, self.trouble, page]

    @property
    def _stored(self) -> DagFile:
        if self.file.value is None:
            raise AirtimeError("This simulation has no file yet. Add one with its deploy method.")
        return self.console.sim.files[self.file.value]

    def paint(self) -> None:
        sim, dag_id = self.console.sim, self.console.dag.value
        file_of = {dag.dag_id: dag.dag.file for dag in sim.db.dags.values()}
        has_menu = not sim.files.keys() <= {*file_of.values()}
        follows = dag_id != self._followed_dag or not has_menu
        offer(self.file, list(sim.files), file_of.get(dag_id) if follows else None)
        self._followed_dag = dag_id
        show(self.file, has_menu)
        self.text.disabled = self.file.value is None
        self.text.value = "" if self.text.disabled else self.drafts.of(self._stored).text
        self._paint_around_text()

    def _typed(self) -> None:
        if not self.console.painting:
            self.drafts.write(self._stored, self.text.value)
            self._paint_around_text()

    def _paint_around_text(self) -> None:
        """The box is as tall as its text, so that the line numbers scroll with it."""
        lines = self.text.value.count("\n") + 1
        self.text.rows = lines + 1
        self.numbers.show(markup.tag("div", "\n".join(map(str, range(1, lines + 1))), "muted"))
        clash = problem = status = ""
        if self.file.value is not None:
            sim, file = self.console.sim, self._stored
            draft = self.drafts.of(file)
            if draft.base.text != file.text:
                clash = markup.para(CLASH, "bad") + markup.diff(edits.diff(draft.base, file, 0))
            if (loaded := sim.db.parsed.get(file.name)) and loaded.problem:
                problem = markup.para(load_failure(sim.version, file, loaded.problem), "bad")
            status = file.name + " · not saved" * (draft.text != file.text)
        show(self._overwrite, bool(clash))
        self.trouble.show(problem + clash)
        self._status.show(markup.tag("span", status, "muted"))

    def _save(self) -> None:
        if self.drafts.of(self._stored).base.text != self._stored.text:
            raise AirtimeError("Not saved: that would undo another change to the file. See below.")
        self._save_over()

    def _save_over(self) -> None:
        file, typed = self._stored, self.text.value
        save(self.console, replace(file, text=typed))
        self.drafts.was_saved(Draft(file, typed))
        self.console.paint()

    def _discard(self) -> None:
        self.drafts.discard(self._stored)
        self.console.paint()


def save(console: BaseConsole, new: DagFile) -> None:
    old = console.sim.files[new.name]
    if old.text == new.text:
        raise AirtimeError("The file has not changed, so there is nothing to save.")
    before, after = map(spelt, edits.replacement(old, new))
    edited = f".files[{spelt(new.name)}].replace({before}, {after})"
    dags = [row.dag for row in console.sim.db.dags.values() if row.listed]

    def deploy(sim: Simulation) -> None:
        sim.deploy(new)
        for dag in dags:
            for warning in dag_edits.broken_branches(sim, dag):
                sim.say(warning)

    console.do(deploy, lambda name: f"deploy({name}{edited})", markup.diff(edits.diff(old, new, 0)))
