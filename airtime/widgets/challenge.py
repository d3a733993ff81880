"""Repair a DAG file: the brief, a starter, hints, and at last a solution."""

from dataclasses import replace

from airtime.common import markup
from airtime.exercises.challenges import Challenge
from airtime.exercises.progress import ProgressStore
from airtime.exercises.verdicts import Verdict
from airtime.exercises.workspace import workspace
from airtime.loading import edits
from airtime.loading.source import AnySource
from airtime.pictures.picture import Picture, heading, paragraph
from airtime.widgets.base import Html, Widget, row


class Repair(Widget):
    def __init__(self, task: Challenge, store: ProgressStore) -> None:
        super().__init__()
        self.task, self.starter, self._hinted = task, task.starter, 0
        self._store = store
        brief, self._hints = Html(), Html()
        starter = (
            "<details><summary>The file to start "
            f"from</summary>{markup.code(task.starter.text)}</details>"
        )
        brief.show(markup.tag("h4", "Repair") + markup.para(task.brief) + starter)
        self._button = self.button("Hint" if task.hints else "Show a solution", self._hint)
        self.lay_out(brief, row(self._button), self._hints, self.message)

    def _hint(self) -> None:
        task, self._hinted = self.task, self._hinted + 1
        shown = [markup.para(f"Hint: {hint}", "aside") for hint in task.hints[: self._hinted]]
        if self._hinted > len(task.hints):
            shown += [
                markup.para("One solution:"),
                markup.diff(edits.diff(task.starter, task.solution)),
            ]
            self._button.disabled = True
        elif self._hinted == len(task.hints):
            self._button.description = "Show a solution"
        self._hints.show("".join(shown))

    def check(self, dag_file: AnySource) -> Verdict:
        """Simulate the file, and judge only what the brief asks for."""
        task, verdict = self.task, self.task.check(dag_file)
        if verdict.passed is None:
            return verdict
        warning = self._store.record(
            "challenge", task.name, task.lesson, verdict.message, verdict.passed, hints=self._hinted
        )
        return replace(verdict, warning=warning)

    def still(self) -> Picture:
        return heading("Repair", "") + paragraph(self.task.brief)


def challenge(name: str) -> Repair:
    return Repair(workspace().catalogue.challenge_named(name), workspace().progress)


def repair_cell(name: str, text: str) -> Widget:
    """What a %%repair cell shows: the brief, the verdict on its text, and the hints."""
    repair = challenge(name)
    verdict, shown = repair.check(text), Html()
    shown.show(markup.para(verdict.message) + (verdict.picture.html() if verdict.picture else ""))
    repair.children = (*repair.children[:2], shown, *repair.children[2:])
    return repair
