"""Who the learner is, and what they have done. A change returns a warning if it is not saved."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from threading import RLock

from airtime.common.errors import AirtimeError
from airtime.common.words import printable
from airtime.exercises.dice import Dice, tidy
from airtime.exercises.handin import Attempt, HandIn
from airtime.exercises.misconceptions import Misconception
from airtime.exercises.questions import QUESTIONS, Question
from airtime.exercises.records import Records

FOLDER = Path(".airtime-progress").absolute()
WRONG, RELATED, UNSEEN = 16, 6, 2  # how much more often practice serves such a question
WATCHERS: list[Callable[[], None]] = []  # called after an attempt, a rename, a load and a switch

_records_in = cache(Records)  # one for a folder, since it holds what could not be saved
_WRITING = RLock()  # JupyterLab may run a widget's callback beside a cell


def records() -> Records:
    return _records_in(FOLDER)


def read() -> HandIn:
    return records().read(records().current())


def _change(key: str | None = None, part: HandIn | None = None) -> str | None:
    """Switch to the record with this key, and then add the part."""
    with _WRITING:
        warning = None if key is None else records().switch(key)
        warning = warning if part is None else records().add(part)
    for watcher in WATCHERS:
        watcher()
    return warning


def set_name(name: str) -> str | None:
    """Say who is here. Answers given under no name are theirs; those under another are not."""
    name, here = printable(name.strip()), read()
    if not name or name == here.name:
        return None
    if tidy(name) == tidy(here.name) or (here.attempts and not here.name):
        return rename(records().current(), name)
    theirs = [
        (kept.attempts[-1], len(kept.attempts), key)
        for key, kept in records().all().items()
        if kept.attempts and tidy(kept.name) == tidy(name)
    ]
    if theirs:
        return switch(max(theirs)[-1])
    return rename(uuid.uuid4().hex if here.name else records().current(), name)


def rename(key: str, name: str) -> str | None:
    """Go on with this record, under this name."""
    return _change(key, HandIn(name, []))


def claim(key: str) -> str | None:
    """That record is this learner's too, under a mistyped name. Joining two leaves both."""
    name, attempts = read()
    if not attempts:
        return rename(key, name)
    return _change(uuid.uuid4().hex, HandIn(name, attempts + records().read(key).attempts))


def switch(key: str) -> str | None:
    return _change(key)


def start_afresh() -> str | None:
    """An empty record under the same name. The old one stays."""
    return rename(uuid.uuid4().hex, read().name)


def record(
    kind: str,
    name: str,
    lesson: str,
    answer: str,
    right: bool,
    *,
    seed: str = "",
    misconception: str = "",
    hints: int = 0,
) -> str | None:
    time, key = datetime.now(UTC).isoformat(timespec="microseconds"), uuid.uuid4().hex
    tested = () if kind == "challenge" else _tested_by_own(name, seed)
    seed, answer = (text.encode(errors="replace").decode() for text in (seed, answer))
    attempt = Attempt(
        time, key, kind, name, lesson, seed, answer, right, misconception, hints, tested
    )
    return _change(part=HandIn("", [attempt]))


def _tested_by_own(name: str, seed: str) -> tuple[Misconception, ...]:
    """The report may run without a teacher's own question, so its misconceptions go along."""
    question = QUESTIONS.get(name)
    if question is None or question.make.__module__.startswith("airtime."):
        return ()
    return tuple(question.serve(seed).wrong.values())


def load(data: bytes) -> int:
    """Add a downloaded file to the learner's record. Returns how many attempts were new."""
    theirs, here = HandIn.loads(data), read()
    if theirs.name and here.name and tidy(theirs.name) != tidy(here.name):
        raise AirtimeError(
            f"That file is {theirs.name}'s, and the name here is {here.name}. To load it, type "
            f"{theirs.name} as your name first."
        )
    if not here.name:
        set_name(theirs.name)
    new = {*theirs.attempts} - {*read().attempts}
    _change(part=HandIn("", sorted(new)))
    return len(new)


def first_answers(attempts: Iterable[Attempt]) -> dict[str, Attempt]:
    """To each question of a lesson. Practice does not count."""
    asked = sorted((attempt for attempt in attempts if attempt.kind == "question"), reverse=True)
    return {attempt.name: attempt for attempt in asked}


def to_practise(questions: Sequence[Question], attempts: Sequence[Attempt]) -> Question:
    """Most often one that tests a misconception which the learner has shown, and not yet undone."""
    asked = [attempt for attempt in attempts if attempt.kind != "challenge"]
    latest = {attempt.name: attempt for attempt in asked}
    held = {attempt.misconception for attempt in latest.values() if attempt.misconception}

    def weight(question: Question) -> int:
        last = latest.get(question.name)
        if last and not last.right:
            return WRONG
        return RELATED if held and held & question.misconceptions else 1 if last else UNSEEN

    others = [
        other for other in questions if not asked or other.name != asked[-1].name
    ] or questions
    dice = Dice(*(attempt.id for attempt in asked[-1:]))
    return dice.pick([question for question in others for _ in range(weight(question))])
