"""A box to paste a DAG file into, with `explain`'s report and the sliders below it."""

import re
from typing import Any

import ipywidgets as w

from airtime import options
from airtime.analysis.explaining import explain
from airtime.common.errors import AirtimeError
from airtime.loading.source import as_file
from airtime.pictures.picture import Picture, heading, paragraph
from airtime.versions import VERSIONS
from airtime.widgets.base import Html, Widget, labelled, row, show
from airtime.widgets.explorer.model import EXAMPLE
from airtime.widgets.explorer.widget import explore

ABOUT = "Paste a whole DAG file, and press Explain."
CHANGED = "You have changed something. Press Explain to bring the report up to date."


class Paste(Widget):
    def __init__(self) -> None:
        super().__init__()
        self.text = w.Textarea(placeholder=ABOUT, tooltip="Your DAG file", rows=12)
        self.text.layout.width = "auto"
        versions = [(str(version), version.name) for version in VERSIONS]
        unnamed = ("chosen by its imports", "")
        self.airflow = labelled(w.Dropdown, "Version", options=[unnamed, *versions])
        self.at = labelled(
            w.Text, "Did a run start at", "380px", placeholder="2024-01-09 05:00 UTC (optional)"
        )
        self.variables = labelled(
            w.Textarea, "Variables", placeholder="NAME=value, one on each line (optional)", rows=1
        )
        self.report, self.sliders = Html(), w.VBox()
        self.dag_id = labelled(w.Dropdown, "Sliders for the DAG")
        self.watch(self.dag_id, self._choose)
        self._slide = self.button("Try changes with sliders", self._explore)
        buttons = row(
            self.button("Explain", self._explain, button_style="primary"),
            self.button("Use an example", self._use_example),
        )
        for control in (self.text, self.airflow, self.at, self.variables):
            self.watch(control, self._outdate)
        asked = (self.text, row(self.airflow, self.at), self.variables, buttons)
        self.lay_out(*asked, self.message, self.report, row(self.dag_id, self._slide), self.sliders)
        self._clear()

    def _clear(self) -> None:
        self.tell("")
        self.report.value, self.sliders.children = "", ()
        show(self._slide, False)
        show(self.dag_id, False)

    def _outdate(self) -> None:
        """A report stands only beside the text that it is about."""
        if self.report.value:
            self._clear()
            self.tell(CHANGED)

    def _use_example(self) -> None:
        if self.text.value.strip() and self.text.value != EXAMPLE.text:
            raise AirtimeError("Empty the box first: the example would replace your text.")
        self.text.value = EXAMPLE.text
        self._explain()

    def _variables(self) -> dict[str, str]:
        lines = list(filter(str.strip, self.variables.value.splitlines()))
        if any(re.match(r"\s*(variables\s*=|--var|\{)", line) for line in lines):
            raise AirtimeError("In the Variables box, write only NAME=value, one on each line.")
        return {
            name.strip(): re.sub(r"""^(['"])(.*)\1$""", r"\2", value.strip())
            for name, value in options.pairs(lines).items()
        }

    def _explain(self) -> None:
        self._clear()
        if not self.text.value.strip():
            raise AirtimeError(f"The box is empty. {ABOUT}")
        self.tell("Reading the file…")
        report = explain(
            as_file(self.text.value),
            self.airflow.value or None,
            at=self.at.value.strip() or None,
            variables=self._variables(),
        )
        self.tell("")
        self.report.value = report.with_notes()._repr_html_()
        if not report.problem:
            names = list(report.project.dags)
            chosen = self.dag_id.value
            self.dag_id.options = names
            self.dag_id.value = chosen if chosen in names else next(iter(names), None)
            show(self.dag_id, len(names) > 1)
            show(self._slide, True)

    def _choose(self) -> None:
        if self.sliders.children:
            self._explore()

    def _explore(self) -> None:
        airflow = self.airflow.value or "both"
        self.sliders.children = ()  # so that an error never leaves those of another DAG
        show(self._slide, True)
        self.sliders.children = (
            explore(
                self.text.value,
                airflow=airflow,
                dag_id=self.dag_id.value,
                variables=self._variables(),
            ),
        )
        show(self._slide, False)

    def state(self) -> dict[str, Any]:
        """It has no Variable's value, nor a name or a date that may have been made from one."""
        if not self.text.value.strip():
            raise AirtimeError("The box is empty. Paste a DAG file, and then share it.")
        shown = () if self._variables() else self.sliders.children
        return {
            "text": self.text.value,
            "airflow": self.airflow.value,
            "at": self.at.value,
            "dag": self.dag_id.index or 0,
            "sliders": shown[0].state().as_json() if shown else None,
        }

    def restore(self, text: str, airflow: str, at: str, dag: int) -> None:
        """Explains the file, and shows its sliders if it has a DAG."""
        self.text.value, self.airflow.value, self.at.value = text, airflow, at
        self._explain()
        if self.dag_id.options:
            self.dag_id.index = min(dag, len(self.dag_id.options) - 1)
            self.guarded(self._explore)()

    def still(self) -> Picture:
        return heading("Your own DAG", "") + paragraph(ABOUT)


def paste() -> Paste:
    """What is pasted is not saved, even with the notebook."""
    return Paste()
