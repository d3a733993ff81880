"""Predict first; then see the picture, and the reason."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any

import ipywidgets as w

from airtime.common import markup
from airtime.common.errors import AirtimeError
from airtime.exercises.handin import HandIn
from airtime.exercises.practice import to_practise
from airtime.exercises.progress import ProgressStore, first_answers, whose
from airtime.exercises.questions import BOXES, Question, Served, shown
from airtime.exercises.workspace import workspace
from airtime.pictures.picture import Picture, heading, listing, paragraph
from airtime.widgets.base import Html, Widget, checkbox, labelled, row, show
from airtime.widgets.focus import focusable


class Quiz(Widget):
    """Exercises whose answers are recorded: first one of this kind, and then more as practice."""

    check_label = "Check my prediction"
    unanswered = "Make your prediction first. You can learn from a wrong one too."

    def __init__(self, store: ProgressStore, kind: str, seed: str | None = None) -> None:
        super().__init__()
        self._first_kind, self._first_seed = kind, seed
        self._store, self._unsaved, self._whose = store, Html(), Html()
        self._text = Html()
        self._top, self._result = focusable(self._text), focusable(self.message)
        self._hints, self._reveal, self._form = Html(), Html(), w.VBox()
        self._exhibit, self._sequel = w.VBox(), w.VBox()  # widgets before and after the answer
        self.check = self.button(self.check_label, self._check, button_style="primary")
        self.hint = self.button("Hint", self._hint)
        self.again = self.button("Show the reason again", self._explain_again)
        self.another = self.button("Try another", self._another)
        asking = self._top, self._exhibit, self._form, row(self.check, self.hint, self.again)
        feedback = self._hints, self._result, self._unsaved, self._reveal, self._sequel
        self.lay_out(*asking, *feedback, row(self.another), self._whose)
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
        self.served, self._kind = self._present(learner, self._seed), kind
        self.inputs = self._form.children = self._inputs()
        for part in (self.message, self._unsaved, self._reveal):
            part.show("")
        self._whose.show(markup.para(whose(learner), "muted"))
        self._show_hints(learner)
        self._set_open(True)
        earlier = first_answers(learner.attempts).get(self.served.question.name)
        if earlier and kind == "question":
            how = "was right" if earlier.right else "was not right"
            then = f"Your first answer {how}" if earlier.answer else "You asked to see the answer"
            self.tell(f"You have met this question before. {then}.")
            show(self.again, True)

    @property
    def _learner_has_changed(self) -> bool:
        return self._record != self._store.records.current()

    def _follow_learner(self) -> None:
        """A new learner begins again. A new name gives new dates to a question not yet begun."""
        begun = not self._open or self._hinted or any(control.value for control in self.inputs)
        learner = self._store.read()
        if self._learner_has_changed or (not begun and self._name != learner.name):
            self._pose(self._first_kind, learner)
        self._whose.show(markup.para(whose(learner), "muted"))

    def _is_still_the_learner(self) -> bool:
        """Another notebook may have switched to a learner whose name this widget does not show."""
        if not self._learner_has_changed:
            return True
        self._follow_learner()
        self.tell("The learner has changed, so nothing was saved. Check the name, and try again.")
        self._result.focus()
        return False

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
        show(self.again, False)

    @property
    def _exercise(self) -> tuple[str, str, str]:
        return self._kind, self.served.question.name, self._seed

    def _show_hints(self, learner: HandIn) -> None:
        """All that this learner has taken for this exercise, in any widget."""
        hints = self.served.question.hints
        self._hinted = min(self._store.hints_taken(learner, *self._exercise), len(hints))
        self._hints.show(
            "".join(markup.para(f"Hint: {hint}", "aside") for hint in hints[: self._hinted])
        )
        self.hint.description = "Hint" if self._hinted < len(hints) else "Show the answer"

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
        if self._hinted == len(self.served.question.hints):
            self._close("")
        elif self._open and self._is_still_the_learner():
            learner = self._store.read()
            taken = self._store.hints_taken(learner, *self._exercise)
            self._store.take_hints(max(taken, self._hinted + 1), *self._exercise)
            self._show_hints(learner)

    def _explain_again(self) -> None:
        """For a question that was answered before. It is not a new attempt."""
        if self._open and self._is_still_the_learner():
            self._finish("")

    def _finish(self, answer: str) -> None:
        self._explain(answer)
        self._result.focus()
        self._set_open(False)

    def _close(self, answer: str) -> None:
        """A second click that was already on its way does nothing."""
        if not self._open or not self._is_still_the_learner():
            return
        self._show_hints(self._store.read())
        served, question = self.served, self.served.question
        right, mistake = answer == served.right, served.wrong.get(answer)
        verdict = "✓ Right." if right else f"✗ Not right. You said: {answer.removesuffix('.')}."
        if mistake:
            verdict += (
                f" That answer comes from this wrong idea: “{mistake.belief}” {mistake.truth}"
            )
        if answer:
            self.tell(verdict, "good" if right else "bad")
        else:
            self.tell("You asked to see the answer.")
        self._finish(answer)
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
        self._top.focus()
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
        said = f"The answer: {served.right.removesuffix('.')}. {served.variant.reason}"
        reason = "".join(markup.para(part, "aside") for part in said.split("\n\n"))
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
    """New variants, most often on your own mistakes. By default, from the lessons begun."""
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
