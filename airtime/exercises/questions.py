"""A question is a function from dice to a variant, whose answer the simulator works out."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Any, Literal

from airtime.common import words
from airtime.common.errors import AirtimeError, one_of
from airtime.common.times import to_utc
from airtime.exercises.dice import Dice, tidy
from airtime.exercises.misconceptions import Misconception
from airtime.loading.source import AnySource, as_file
from airtime.pictures.picture import Picture

THROWS = 50
QUOTES = "\"'`“”„«»「」\u2018\u2019\u201a\u00b4"
BOXES = {  # for each form of typed answer: a label, and an example
    "time": ("Date and time, in UTC", "2025-01-31 08:30"),
    "day": ("Date", "2025-01-31"),
    "count": ("How many", "a number"),
    "text": ("Your answer", "a word or two"),
}


@dataclass
class Variant:
    """An answer is text, a count, a date or a datetime; or, with `among`, a set of those.

    `mistakes` has what each misconception would answer. One that the course knows can be
    given by its name.
    """

    text: str
    dag_file: AnySource
    answer: Any
    mistakes: Mapping[Any, Any]
    reason: str
    picture: Picture
    typed: bool = False
    among: Sequence[Any] = ()


@dataclass(frozen=True)
class Question:
    name: str
    lesson: str
    hints: tuple[str, ...]
    make: Callable[[Dice], Variant]
    known: Mapping[str, Misconception] = field(default_factory=dict, compare=False)  # by name
    built_in: bool = False  # otherwise it is a teacher's own

    @cached_property
    def misconceptions(self) -> set[str]:
        return {mistake.name for mistake in self.serve("").wrong.values()}

    def serve(self, seed: object) -> "Served":
        """The dice are thrown again until the right answer and all the wrong ones differ."""
        for throw in range(THROWS):
            dice = Dice(self.name, seed, throw)
            variant = self.make(dice)
            if not isinstance(variant, Variant):
                raise AirtimeError(f"{self.name} must return a Variant, but gave {variant!r}.")
            answers = [shown(answer) for answer in (variant.answer, *variant.mistakes.values())]
            if len(set(map(tidy, answers))) == len(answers):
                named = [self._misconception(key) for key in variant.mistakes]
                wrong = dict(zip(answers[1:], named, strict=True))
                return Served(self, variant, answers[0], wrong, dice.shuffled(answers))
        raise AirtimeError(
            f"In {THROWS} variants of {self.name}, two answers were always the same: {answers}."
        )

    def _misconception(self, key: object) -> Misconception:
        if isinstance(key, Misconception):
            return key
        return self.known[one_of("misconception", key, self.known)]


@dataclass(frozen=True)
class Served:
    """One learner's variant, with every answer as it is shown."""

    question: Question
    variant: Variant
    right: str
    wrong: Mapping[str, Misconception]
    options: Sequence[str]

    @property
    def form(self) -> Literal["choice", "pick", "time", "day", "count", "text"]:
        answer = self.variant.answer
        if not self.variant.typed:
            return "pick" if self.variant.among else "choice"
        if isinstance(answer, str):
            return "text"
        if isinstance(answer, datetime):
            return "time"
        return "day" if isinstance(answer, date) else "count"

    @property
    def code(self) -> str:
        """The DAG file, without its imports."""
        text = as_file(self.variant.dag_file).text
        return re.sub(r"(?m)^(from \S+ )?import (\([^)]*\)|.*)\n", "", text).strip()

    def read(self, typed: str) -> str:
        """What was typed, as that answer is shown."""
        if self.form == "text":
            for key in (tidy, _as_words):
                if len(same := [text for text in self.options if key(text) == key(typed)]) == 1:
                    return same[0]
            return typed.strip()
        typed = _unwrapped(typed)
        if self.form == "count":
            if not re.fullmatch(r"\d{1,9}|\d{1,3}(,\d{3})+", number := typed.strip()):
                raise AirtimeError(f"Type a whole number, such as 3, not {typed!r}.")
            return shown(int(number.replace(",", "")))
        as_in_a_picture = re.match(r"(?i)\s*([a-z]{3,9},? ){1,2}\d\d?( \d\d?:\d\d)?\s*$", typed)
        when = to_utc(f"{typed} {self.variant.answer.year}" if as_in_a_picture else typed)
        if self.form == "time" and not re.search(r"(?i)\d:\d|\d ?[ap]m", typed):
            raise AirtimeError(f'Give the time of day too, as in "{when:%Y-%m-%d} 08:30".')
        return shown(when if self.form == "time" else when.date())


def _unwrapped(typed: str) -> str:
    """Without quotes around it, or the punctuation that ends a sentence."""
    return typed.strip().lstrip(f"{QUOTES} ").rstrip(f"{QUOTES} .,;:!?。")


def _as_words(typed: str) -> str:
    """So `Up for retry.` is up_for_retry. A minus sign before a number stays."""
    return re.sub(r"(?<=[^\W\d])[-_ ](?=[^\W\d])", " ", _unwrapped(tidy(typed)))


def shown(answer: Any) -> str:
    if isinstance(answer, datetime):
        return words.stamp(to_utc(answer))
    if isinstance(answer, date):
        return f"{answer:%a %Y-%m-%d}"
    if isinstance(answer, set | frozenset):
        return words.listing(map(shown, sorted(answer)))
    return str(answer)
