"""The tab in which a DAG file is edited by hand."""

from dataclasses import replace

import ipywidgets as w

from airtime.common import markup
from airtime.common.errors import AirtimeError
from airtime.loading import edits
from airtime.loading.source import DagFile
from airtime.simulation.remarks import load_failure
from airtime.widgets.base import Html, labelled, row, show
from airtime.widgets.console.base import BaseConsole, Panel, offer
from airtime.widgets.console.drafts import Draft, Drafts
from airtime.widgets.console.toolbars import save

CLASH = (
    "The file has changed in the very place where you typed. Its change is below, and your text "
    "lacks it. Overwrite the file with your text, or discard your changes."
)


class Editor(Panel):
    title = "Code"

    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.drafts = Drafts(console.sim)
        self.file = labelled(w.Dropdown, "File")
        self.text = w.Textarea(tooltip="The text of the file", layout={"flex": "1 1 auto"})
        self.numbers = Html(layout={"flex": "0 0 auto"}).add_class("airtime-line-numbers")
        self.trouble, self._status = Html(), Html()
        self._overwrite = console.button("Overwrite the file", self._save_over)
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
            name = self.console.sim_name
            raise AirtimeError(f"There is no file yet. Deploy one with {name}.deploy().")
        return self.console.sim.files[self.file.value]

    def paint(self) -> None:
        offer(self.file, [(name, name) for name in self.console.sim.files])
        self.text.disabled = self.file.value is None
        self.text.value = "" if self.text.disabled else self.drafts.of(self.file.value).text
        self._paint_around_text()

    def _typed(self) -> None:
        if not self.console.painting:
            self.drafts.write(self._stored.name, self.text.value)
            self._paint_around_text()

    def _paint_around_text(self) -> None:
        """The box is as tall as its text, so that the line numbers scroll with it."""
        lines = self.text.value.count("\n") + 1
        self.text.rows = lines + 1
        self.numbers.show(markup.tag("div", "\n".join(map(str, range(1, lines + 1))), "muted"))
        clash = problem = status = ""
        if self.file.value is not None:
            sim, file = self.console.sim, self._stored
            draft = self.drafts.of(file.name)
            if draft.base != file.text:
                change = edits.diff(replace(file, text=draft.base), file, 0)
                clash = markup.para(CLASH, "bad") + markup.diff(change)
            if (loaded := sim.db.parsed.get(file.name)) and loaded.problem:
                problem = markup.para(load_failure(sim.version, file, loaded.problem), "bad")
            status = "not saved" * (draft.text != file.text)
        show(self._overwrite, bool(clash))
        self.trouble.show(problem + clash)
        self._status.show(markup.tag("span", status, "muted"))

    def _save(self) -> None:
        if self.drafts.of(self._stored.name).base != self._stored.text:
            raise AirtimeError("Not saved: that would take back a change to the file. See below.")
        self._save_over()

    def _save_over(self) -> None:
        file, typed = self._stored, self.text.value
        save(self.console, replace(file, text=typed))
        self.drafts.was_saved(file.name, Draft(file.text, typed))
        self.console.paint()

    def _discard(self) -> None:
        self.drafts.discard(self._stored.name)
        self.console.paint()
