"""Who the learner is, and what they have done."""

import uuid
import zlib
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import RLock

from airtime.common.errors import AirtimeError
from airtime.common.files import write_whole
from airtime.common.times import DAWN
from airtime.common.words import printable
from airtime.exercises.dice import tidy
from airtime.exercises.handin import Attempt, HandIn
from airtime.exercises.misconceptions import Misconception
from airtime.exercises.records import Records, Writer

ON_DISK = (
    "Your answers are saved beside the lessons. If you use Binder, download them before you "
    "leave, because Binder keeps nothing."
)


class ProgressStore:
    """The progress in one folder. A change returns a warning if it could not be saved."""

    def __init__(self, folder: Path, write: Writer = write_whole, where: str = ON_DISK) -> None:
        self.folder, self.where = folder, where
        self.records = Records(folder, write)
        self.watchers: list[Callable[[], None]] = []  # called after each change
        self._writing = RLock()  # JupyterLab may run a widget's callback beside a cell
        self._latest = DAWN  # the time of the last attempt

    def read(self) -> HandIn:
        """The record in use."""
        return self.records.read(self.records.current())

    def others(self) -> dict[str, HandIn]:
        """The other records that have attempts or edits, by key."""
        mine = self.records.current()
        return {
            key: it
            for key, it in self.records.all().items()
            if key != mine and (it.attempts or self.records.has_edits(key))
        }

    def has_work(self) -> bool:
        """Whether the record in use has attempts or edits."""
        return bool(self.read().attempts) or self.records.has_edits(self.records.current())

    def hints_taken(self, learner: HandIn, kind: str, name: str, seed: str = "") -> int:
        """By the learner whose record is in use. The attempts of a loaded file count too."""
        exercise = _exercise(kind, name, seed)
        noted = self.records.note(f"{exercise}.hints")
        counts = [
            it.hints for it in learner.attempts if _exercise(it.kind, it.name, it.seed) == exercise
        ]
        return max([int(noted) if noted.isdecimal() else 0, *counts])

    def take_hints(self, count: int, kind: str, name: str, seed: str = "") -> None:
        with self._writing:
            self.records.add_note(f"{_exercise(kind, name, seed)}.hints", str(count))

    def kept_text(self, repair: str) -> str:
        """The text that this learner checked last."""
        return self.records.note(f"{repair}.py")

    def keep_text(self, repair: str, text: str) -> None:
        with self._writing:
            self.records.add_note(f"{repair}.py", text)

    def _change(self, key: str | None = None, part: HandIn | None = None) -> str | None:
        """Switch to the record with this key, and then add the part."""
        with self._writing:
            warning = None if key is None else self.records.switch(key)
            warning = warning if part is None else self.records.add(part)
        for watcher in self.watchers:
            watcher()
        return warning

    def set_name(self, name: str) -> str | None:
        """Say who is here. Answers given under no name are theirs; those under another are not."""
        name, here = printable(name.strip()), self.read()
        if not name or name == here.name:
            return None
        if tidy(name) == tidy(here.name) or (here.attempts and not here.name):
            return self.rename(self.records.current(), name)
        theirs = [
            (kept.attempts[-1:], len(kept.attempts), key)
            for key, kept in self.records.all().items()
            if tidy(kept.name) == tidy(name)
        ]
        if theirs:
            return self.switch(max(theirs)[-1])
        return self.rename(uuid.uuid4().hex if here.name else self.records.current(), name)

    def rename(self, key: str, name: str) -> str | None:
        """Go on with this record, under this name."""
        return self._change(key, HandIn(name, []))

    def claim(self, key: str) -> str | None:
        """Take over a record that has a mistyped name. If two are joined, both are also kept."""
        name, attempts = self.read()
        mine = self.records.current()
        joined = attempts + self.records.read(key).attempts if attempts else []
        with self._writing:
            if attempts:
                self.records.switch(uuid.uuid4().hex)
                self.records.copy_notes(mine)
                self.records.copy_notes(key)
                self.records.take_edits(mine, key)
            else:
                self.records.switch(key)
                self.records.take_edits(mine)
        return self._change(part=HandIn(name, joined))

    def switch(self, key: str) -> str | None:
        return self._change(key)

    def start_afresh(self) -> str | None:
        """An empty record under the same name. The old one stays."""
        return self.rename(uuid.uuid4().hex, self.read().name)

    def record(
        self,
        kind: str,
        name: str,
        lesson: str,
        answer: str,
        right: bool,
        *,
        seed: str = "",
        misconception: str = "",
        hints: int = 0,
        tested: tuple[Misconception, ...] = (),
        fingerprint: str = "",
    ) -> str | None:
        # Attempts are sorted by time, and the clock of Windows or a browser moves in steps.
        self._latest = max(datetime.now(UTC), self._latest + timedelta(microseconds=1))
        time, key = self._latest.isoformat(timespec="microseconds"), uuid.uuid4().hex
        seed, answer = (text.encode(errors="replace").decode() for text in (seed, answer))
        result = right, misconception, hints, tested, fingerprint
        attempt = Attempt(time, key, kind, name, lesson, seed, answer, *result)
        return self._change(part=HandIn("", [attempt]))

    def load(self, data: bytes) -> int:
        """Add a downloaded file to the learner's record. Returns how many attempts were new."""
        theirs, here = HandIn.loads(data), self.read()
        if theirs.name and here.name and tidy(theirs.name) != tidy(here.name):
            raise AirtimeError(
                f"That file belongs to {theirs.name}, but the name here is {here.name}. To load "
                f"it, first type {theirs.name} as your name."
            )
        if not here.name:
            self.set_name(theirs.name)
        new = {*theirs.attempts} - {*self.read().attempts}
        self._change(part=HandIn("", sorted(new)))
        return len(new)


def _exercise(kind: str, name: str, seed: str) -> str:
    """Each variant for practice is an exercise of its own. A lesson's question is only one."""
    return f"{kind}.{name}.{zlib.crc32(seed.encode(errors='replace')) if kind == 'practice' else 0}"


def whose(learner: HandIn) -> str:
    """What an exercise says about the record that it writes to."""
    how = "Type your name in this lesson's “Your name” box."
    if learner.name:
        return f"Saving answers for {learner.name}. Not you? {how}"
    return f"Saving answers with no name. {how}"


def first_answers(attempts: Iterable[Attempt]) -> dict[str, Attempt]:
    """The first answer to each question, by its name. Practice does not count."""
    asked = sorted((attempt for attempt in attempts if attempt.kind == "question"), reverse=True)
    return {attempt.name: attempt for attempt in asked}
