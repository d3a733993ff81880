"""Predict first; then see the picture, and the reason."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any

import ipywidgets as w

from airtime.common import markup
from airtime.common.errors import AirtimeError
from airtime.exercises.handin import HandIn
from airtime.exercises.practice import to_practise
from airtime.exercises.progress import ProgressStore, first_answers
from airtime.exercises.questions import BOXES, Question, Served, shown
from airtime.exercises.workspace import workspace
from airtime.pictures.picture import Picture, heading, listing, paragraph
from airtime.widgets.base import Html, Widget, checkbox, labelled, row, show


class Quiz(Widget):
    """Exercises whose answers are recorded: first one of this kind, and then more as practice."""

    check_label = "Check my prediction"
    unanswered = "Make your prediction first. A wrong one teaches as much."

    def __init__(self, store: ProgressStore, kind: str, seed: str | None = None) -> None:
        super().__init__()
        self._first_kind, self._first_seed = kind, seed
        self._store, self._unsaved = store, Html()
        self._text, self._hints, self._reveal, self._form = Html(), Html(), Html(), w.VBox()
        self._exhibit, self._sequel = w.VBox(), w.VBox()  # widgets before and after the answer
        self.check = self.button(self.check_label, self._check, button_style="primary")
        self.hint = self.button("Hint", self._hint)
        self.another = self.button("Try another", self._another)
        buttons = row(self.check, self.hint, self.another)
        feedback = self._hints, self.message, self._unsaved, self._reveal, self._sequel
        self.lay_out(self._text, self._exhibit, self._form, buttons, *feedback)
        self._pose(kind, store.read())
        self._store.watchers.append(self.guarded(self._follow_learner))

    def _present(self, learner: HandIn, seed: str) -> Served:
        """Choose the exercise, and show what it asks."""
        raise NotImplementedError

    def _explain(self, answer: str) -> None:
        """Show the right answer, and the reason."""
        raise NotImplementedError

    def _practice_seed(self, learner: HandIn) -> str:
        return next(fresh_seeds(learner))

    def _pose(self, kind: str, learner: HandIn) -> None:
        if kind == "practice":
            self._seed = self._practice_seed(learner)
        else:
            self._seed = learner.name if self._first_seed is None else self._first_seed
        self._record, self._name = self._store.records.current(), learner.name
        self.served, self._kind, self._hinted = self._present(learner, self._seed), kind, 0
        self.inputs = self._form.children = self._inputs()
        for part in (self._hints, self.message, self._unsaved):
            part.show("")
        self._reveal.show("")
        self._set_open(True)
        earlier = first_answers(learner.attempts).get(self.served.question.name)
        if earlier and kind == "question":
            how = "right" if earlier.right else "not right" if earlier.answer else "to look"
            self.tell(f"You have met this question before, and your first answer was {how}.")

    @property
    def _learner_has_changed(self) -> bool:
        return self._record != self._store.records.current()

    def _follow_learner(self) -> None:
        """A new learner begins again. A new name gives new dates to a question not yet begun."""
        begun = not self._open or self._hinted or any(control.value for control in self.inputs)
        if self._learner_has_changed or (not begun and self._name != self._store.read().name):
            self._pose(self._first_kind, self._store.read())

    def _inputs(self) -> list[Any]:
        served = self.served
        if served.form == "pick":
            return [checkbox(shown(option)) for option in served.variant.among]
        if served.form == "choice":
            return [w.RadioButtons(options=served.options, value=None, layout={"width": "auto"})]
        label, example = BOXES[served.form]
        box = labelled(w.Text, label, "360px", placeholder=example)
        box.on_msg(self.guarded(self._check))  # it sends one when Enter is pressed
        return [box]

    def _set_open(self, is_open: bool) -> None:
        self._open = is_open
        for control in (*self.inputs, self.check, self.hint):
            control.disabled = not is_open
        show(self.another, not is_open)
        self._label_hint_button()

    def _label_hint_button(self) -> None:
        more = self._hinted < len(self.served.question.hints)
        self.hint.description = "Hint" if more else "Show the answer"

    def _check(self) -> None:
        served, first = self.served, self.inputs[0].value
        if served.form == "pick":
            boxes = zip(served.variant.among, self.inputs, strict=True)
            self._close(shown({option for option, box in boxes if box.value}))
        elif not first or not first.strip():
            raise AirtimeError(self.unanswered)
        else:
            self._close(first if served.form == "choice" else served.read(first))

    def _hint(self) -> None:
        hints = self.served.question.hints
        if self._hinted == len(hints):
            self._close("")
            return
        self._hinted += 1
        self._hints.show(
            "".join(markup.para(f"Hint: {hint}", "aside") for hint in hints[: self._hinted])
        )
        self._label_hint_button()

    def _close(self, answer: str) -> None:
        """A second click that was already on its way does nothing."""
        if not self._open:
            return
        if self._learner_has_changed:  # by a switch in another notebook
            self._follow_learner()
            self.tell("The learner has changed, so that was not recorded. Answer again.")
            return
        served, question = self.served, self.served.question
        right, mistake = answer == served.right, served.wrong.get(answer)
        verdict = (
            "✓ Right." if right else f"✗ You said: {answer.removesuffix('.')}." if answer else ""
        )
        if mistake:
            verdict += f" That follows from a mistaken rule: “{mistake.belief}” {mistake.truth}"
        self.tell(verdict, "good" if right else "bad")
        self._explain(answer)
        self._set_open(False)
        # The class report may be made without a teacher's question, so its misconceptions go along.
        tested = () if question.built_in else tuple(served.wrong.values())
        warning = self._store.record(
            self._kind,
            question.name,
            question.lesson,
            answer,
            right,
            seed=self._seed,
            misconception=mistake.name if mistake else "",
            hints=self._hinted,
            tested=tested,
        )
        self._unsaved.show(markup.para(warning, "bad"))

    def _another(self) -> None:
        self._pose("practice", self._store.read())


class Prediction(Quiz):
    """`choose` gives the learner a question."""

    def __init__(
        self,
        store: ProgressStore,
        choose: Callable[[HandIn], Question],
        kind: str,
        seed: str | None = None,
    ) -> None:
        self._choose = choose
        super().__init__(store, kind, seed)

    def _present(self, learner: HandIn, seed: str) -> Served:
        served = self._choose(learner).serve(seed)
        text = markup.para(served.variant.text)
        self._text.show(markup.tag("h4", "Predict") + text + markup.code(served.code))
        return served

    def _explain(self, answer: str) -> None:
        served = self.served
        reason = markup.para(f"The answer: {served.right}. {served.variant.reason}", "aside")
        self._reveal.show(reason + served.variant.picture.html())

    def still(self) -> Picture:
        served = self.served
        if served.form in BOXES:
            form = f"{BOXES[served.form][0]}: ____________"
        elif served.form == "pick":
            form = "   ".join(f"☐ {shown(option)}" for option in served.variant.among)
        else:
            form = "\n".join(f"○ {option}" for option in served.options)
        return (
            heading("Predict", "")
            + paragraph(served.variant.text)
            + listing(served.code)
            + paragraph(form)
        )


def fresh_seeds(learner: HandIn) -> Iterator[str]:
    name, attempts = learner
    used = {attempt.seed for attempt in attempts}
    return (seed for number in count(1) if (seed := f"{name} #{number}") not in used)


def ask(name: str, seed: object = None) -> Prediction:
    """The dates come from `seed`, or else from the name given to airtime.progress()."""
    question = workspace().catalogue.question_named(name)
    chosen = None if seed is None else str(seed)
    return Prediction(workspace().progress, lambda _: question, "question", chosen)


def practice(lessons: Iterable[str | int] | str | int | None = None) -> Prediction:
    """Fresh variants, leaning to your own mistakes. By default, from the lessons begun."""
    given = [lessons] if isinstance(lessons, str | int) else lessons or ()
    catalogue = workspace().catalogue
    named = set(map(catalogue.lesson_named, given))

    def choose(learner: HandIn) -> Question:
        met = {attempt.lesson for attempt in learner.attempts if attempt.kind != "practice"}
        begun = met & set(catalogue.lessons)
        wanted = named or begun or catalogue.lessons[:3]
        questions = [
            question for question in catalogue.questions.values() if question.lesson in wanted
        ]
        return to_practise(questions, learner.attempts)

    return Prediction(workspace().progress, choose, "practice")
