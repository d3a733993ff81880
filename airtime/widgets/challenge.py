"""Repair a DAG file: the brief, the verdict, hints, and at last a solution."""

from dataclasses import replace

from airtime.common import markup
from airtime.exercises.challenges import Challenge
from airtime.exercises.credit import Checked, fingerprint
from airtime.exercises.handin import HandIn
from airtime.exercises.progress import ProgressStore, whose
from airtime.exercises.verdicts import Verdict
from airtime.exercises.workspace import workspace
from airtime.loading import edits
from airtime.loading.source import AnySource, as_file
from airtime.pictures.picture import Picture, heading, paragraph
from airtime.widgets.base import Html, Widget, row, show
from airtime.widgets.focus import focusable

NOT_ATTEMPTED = "Not attempted yet. Change the file above, then run it."
CLAIM = "This is my answer"
HOW_TO_CLAIM = f"If it is your work, click “{CLAIM}” under the brief, or add mine=True to check()."
HOW_TO_RESTART = (
    "Copy this, and paste it over all the text of your file. One click selects all of it."
)
LEARNER_CHANGED = "The learner has changed, so nothing was saved. Check the name, and try again."
# Jupyter marks a cell whose text has changed since it ran. Its verdict is about the old text.
STYLE = """<style>
.airtime-edited, .jp-mod-dirty .airtime-verdict { display: none; }
.jp-mod-dirty .airtime-edited { display: block; }
.airtime-whole pre { user-select: all; -webkit-user-select: all; }
</style>"""
EDITED = markup.para("The file has changed. Run it to check it.", "aside airtime-edited")


class Repair(Widget):
    """`in_cell` is for %%repair, whose widget stands below the file and shows the verdict too."""

    def __init__(self, task: Challenge, store: ProgressStore, in_cell: bool = False) -> None:
        super().__init__()
        self.task, self.starter = task, task.starter
        self.verdict, self._text = Verdict(None, NOT_ATTEMPTED), task.starter.text
        self._store, self._in_cell = store, in_cell
        self._record = store.records.current()  # the one that the widget shows
        self._checked: Checked | None = None
        self._is_starter_shown = not in_cell
        brief, edited, self._verdict, self._picture = Html(), Html(), Html(), Html()
        self._whose, self._hints, self._files = Html(), Html(), Html()
        brief.show(STYLE + markup.tag("h4", "Repair") + markup.para(task.brief))
        self.claim = self.button(CLAIM, self._claim, button_style="primary")
        self.restart = self.button("Show the starter file", self._show_starter)
        self.hint = self.button("Hint", self._hint)
        edited.show(EDITED if in_cell else "")
        self._result = focusable(self._verdict, row(self.claim, self.restart), self._picture)
        self._result.add_class("airtime-verdict")
        self._hint_box, self._file_box = focusable(self._hints), focusable(self._files)
        help_ = row(self.hint), self._hint_box, self._file_box
        self.lay_out(brief, edited, self._result, self.message, *help_, self._whose)
        self._paint()
        store.watchers.append(self.guarded(self._paint))

    def check(self, dag_file: AnySource, mine: bool = False) -> Verdict:
        """Judge the file. A new text counts as an attempt, unless it may be another learner's.

        `mine` says that it is this learner's work, whoever checked the same text before.
        """
        file = as_file(dag_file, self.starter.name)
        verdict = self.task.check(file)
        with self._busy:
            self._text, self._checked = file.text, None
            if verdict.passed is None:
                self.verdict = replace(verdict, message=NOT_ATTEMPTED)
            else:
                self.verdict = verdict
                self._checked = Checked(self.task.name, fingerprint(file.text), verdict.passed)
            doubt = self._doubt(self._store.read())
            if mine or not (doubt or workspace().unasked):
                self._save()
            self._paint()
            doubt = self._why_not_counted(self._store.read())
        warning = f"{doubt} {HOW_TO_CLAIM}" if doubt else self._store.records.warning
        return replace(verdict, warning=warning)

    def _doubt(self, learner: HandIn) -> str:
        """Why the text may not be this learner's work."""
        if not self._checked or self._checked.is_in(learner):
            return ""
        author = self._checked.earlier_author(self._store.others().values())
        if not author:
            return ""
        who = author.name or "a learner with no name"
        if author.name == learner.name:
            return "This text was checked before, under an earlier record."
        return f"This text may be the work of {who}, who did this repair here before."

    def _why_not_counted(self, learner: HandIn) -> str:
        if not self._checked or self._checked.is_in(learner):
            return ""
        said = f"It is not saved as an answer for {learner.name or 'you'}."
        return f"{self._doubt(learner) or 'You have not run this text yourself yet.'} {said}"

    def _save(self) -> None:
        """The text is kept too, since the next learner may type over it."""
        task, checked, learner = self.task, self._checked, self._store.read()
        if not checked:
            return
        self._store.keep_text(task.name, self._text)
        if not checked.is_in(learner):
            self._store.record(
                "challenge",
                task.name,
                task.lesson,
                self.verdict.message,
                checked.right,
                hints=self._hints_taken(learner),
                fingerprint=checked.fingerprint,
            )

    def _hints_taken(self, learner: HandIn) -> int:
        """The solution counts as one more hint."""
        return self._store.hints_taken(learner, "challenge", self.task.name)

    def _is_still_the_learner(self) -> bool:
        """Another notebook may have switched to a learner whose name this widget does not show."""
        is_same = self._record == self._store.records.current()
        self._paint()
        self.tell("" if is_same else LEARNER_CHANGED)
        return is_same

    def _claim(self) -> None:
        if self._is_still_the_learner():
            self._save()
            self._result.focus()

    def _hint(self) -> None:
        if self._is_still_the_learner():
            taken = min(self._hints_taken(self._store.read()), len(self.task.hints)) + 1
            self._store.take_hints(taken, "challenge", self.task.name)
            self._paint()
            if self.hint.disabled:
                self._hint_box.focus()

    def _show_starter(self) -> None:
        self._is_starter_shown = True
        self._paint()
        self._file_box.focus()

    def _paint(self) -> None:
        self._record, learner = self._store.records.current(), self._store.read()
        verdict, not_counted = "", self._why_not_counted(learner)
        if self._in_cell:
            kind = {True: "good", False: "bad", None: "aside"}[self.verdict.passed]
            verdict = markup.para(self.verdict.message, kind)
            self._picture.show(self.verdict.picture.html() if self.verdict.picture else "")
        self._verdict.show(verdict + markup.para(not_counted, "aside"))
        warning = markup.para(self._store.records.warning, "bad")
        self._whose.show(warning + markup.para(whose(learner), "muted"))
        show(self.claim, bool(not_counted))
        self._paint_hints(self._hints_taken(learner))
        self._paint_files()

    def _paint_hints(self, taken: int) -> None:
        task = self.task
        shown = [markup.para(f"Hint: {hint}", "aside") for hint in task.hints[:taken]]
        if taken > len(task.hints):
            shown += [
                markup.para("One solution:"),
                markup.diff(edits.diff(task.starter, task.solution)),
            ]
        self.hint.description = "Hint" if taken < len(task.hints) else "Show a solution"
        self.hint.disabled = taken > len(task.hints)
        self._hints.show("".join(shown))

    def _paint_files(self) -> None:
        """Texts to copy. airtime itself never changes a cell."""
        first_line = f"%%repair {self.task.name}\n" if self._in_cell else ""

        def to_copy(title: str, text: str, is_open: bool) -> str:
            code = markup.code(first_line + text.strip())
            how = markup.para(HOW_TO_RESTART, "muted")
            return (
                f'<details class="airtime-whole"{" open" * is_open}>'
                f"{markup.tag('summary', title)}{how}{code}</details>"
            )

        files, own = [], self._store.kept_text(self.task.name)
        if self._is_starter_shown:
            files.append(to_copy("The starter file", self.starter.text, self._in_cell))
        if own and own != self._text:
            files.append(to_copy("The file that you checked last", own, False))
        self._files.show("".join(files))
        show(self.restart, not self._is_starter_shown and self.verdict.passed is not None)

    def still(self) -> Picture:
        verdict = self.verdict.message if self._in_cell else ""
        return heading("Repair", "") + paragraph(f"{self.task.brief}\n{verdict}")


def challenge(name: str) -> Repair:
    return Repair(workspace().catalogue.challenge_named(name), workspace().progress)


def repair_cell(name: str, text: str) -> Repair:
    """What a %%repair cell shows: the brief, the verdict on its text, and the hints."""
    repair = Repair(workspace().catalogue.challenge_named(name), workspace().progress, in_cell=True)
    repair.check(text)
    return repair
