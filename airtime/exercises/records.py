"""The progress folder: a record for each learner, and a note of whose turn it is.

A record is a folder of hand-in files, one for each change, written whole and never touched again.
So two kernels need no lock, and neither can lose what the other wrote. The first record is the
progress folder itself, and the later ones are folders in it. Beside its hand-in files a record
has notes, such as the hints taken so far. A note can be replaced, and is not handed in.
"""

import json
import re
import sys
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from airtime.common.errors import AirtimeError
from airtime.common.files import write_whole
from airtime.exercises.handin import Attempt, HandIn

FIRST = ""  # the key of the first record
TURN = "current"  # this file has the id of its folder, and the key of the record in use
# The website keeps a learner's edits apart from the folder. Two notes tie them to a record.
EDITED = "edited"  # the website writes it at the first edit
JOINED = "joined"  # the keys, as JSON, of records whose edits this one takes over
Writer = Callable[[Path, bytes], None]


@dataclass
class Records:
    """What the folder will not take stays in memory, and is tried again at the next change."""

    folder: Path
    write: Writer = write_whole
    warning: str | None = None  # for the learner, while something is not saved
    _unsaved: dict[str, HandIn] = field(default_factory=dict)
    _unsaved_turn: str | None = None
    _unsaved_notes: dict[Path, bytes] = field(default_factory=dict)

    def current(self) -> str:
        """A copy of the folder is somebody else's, so it begins with an empty record."""
        if self._unsaved_turn is not None:
            return self._unsaved_turn
        try:
            note = (self.folder / TURN).read_text(encoding="ascii", errors="replace")
        except OSError:
            return FIRST
        turn = re.fullmatch(rf"{self._folder_id()}:(\w*)", note)
        return turn[1] if turn else f"copy_{self._folder_id()}"

    def _folder_id(self) -> int:
        """The folder's inode, which a rename keeps and a copy changes. A browser has none."""
        return 0 if sys.platform == "emscripten" else self.folder.stat().st_ino

    def all(self) -> dict[str, HandIn]:
        stored = (path.parent.name for path in self.folder.glob("*/*.json"))
        keys = {FIRST, self.current(), *self._unsaved, *stored}
        return {key: self.read(key) for key in sorted(keys)}

    def read(self, key: str) -> HandIn:
        parts = [part for part in self._parts(key).values() if part]
        return _joined([*parts, self._unsaved.get(key, HandIn("", []))])

    def damaged(self, key: str) -> list[Path]:
        return [path for path, part in self._parts(key).items() if part is None]

    def _parts(self, key: str) -> dict[Path, HandIn | None]:
        parts: dict[Path, HandIn | None] = dict.fromkeys(sorted((self.folder / key).glob("*.json")))
        for path in parts:
            with suppress(AirtimeError, OSError):
                parts[path] = HandIn.loads(path.read_bytes())
        return parts

    def add(self, part: HandIn) -> str | None:
        """Add to the record in use. Returns a warning if it could not be saved."""
        key = self.current()
        self._unsaved[key] = _joined([self._unsaved.get(key, HandIn("", [])), part])
        return self._save()

    def note(self, name: str) -> str:
        """A note of the record in use. It is empty if there is none."""
        return self._read_note(self._note_path(name)).decode(errors="replace")

    def has_edits(self, key: str) -> bool:
        return bool(self._read_note(self.folder / key / f"{EDITED}.note"))

    def add_note(self, name: str, text: str) -> None:
        self._unsaved_notes[self._note_path(name)] = text.encode(errors="replace")
        self._save()

    def copy_notes(self, key: str) -> None:
        """From that record to the one in use."""
        record = self.folder / key
        for path in {*record.glob("*.note"), *self._unsaved_notes}:
            if path.parent == record:
                copy = self.folder / self.current() / path.name
                self._unsaved_notes[copy] = self._read_note(path)
        self._save()

    def take_edits(self, *keys: str) -> None:
        """From those records to the one in use."""
        if edited := [key for key in keys if self.has_edits(key)]:
            self.add_note(EDITED, "yes")
            self.add_note(JOINED, json.dumps(edited))

    def _note_path(self, name: str) -> Path:
        return self.folder / self.current() / f"{quote(name, safe='', errors='replace')}.note"

    def _read_note(self, path: Path) -> bytes:
        with suppress(OSError):
            return self._unsaved_notes.get(path) or path.read_bytes()
        return b""

    def switch(self, key: str) -> str | None:
        self._unsaved_turn = key
        return self._save()

    def _save(self) -> str | None:
        self.warning = None
        if self._unsaved_turn is None and not any(self.folder.glob(TURN)):
            self._unsaved_turn = FIRST
        try:
            self.folder.mkdir(exist_ok=True)
            if self._unsaved_turn is not None:
                self.write(self.folder / TURN, f"{self._folder_id()}:{self._unsaved_turn}".encode())
                self._unsaved_turn = None
            for key in list(self._unsaved):
                self.write(_next_file(self.folder / key), self._unsaved[key].dumps().encode())
                del self._unsaved[key]
            for path in list(self._unsaved_notes):
                path.parent.mkdir(exist_ok=True)
                self.write(path, self._unsaved_notes[path])
                del self._unsaved_notes[path]
        except OSError as error:
            self.warning = (
                f"Your progress cannot be saved in {self.folder}: {error.strerror}. It is kept "
                "only for now, so click “Download my progress” before you leave."
            )
        return self.warning


def _next_file(record: Path) -> Path:
    record.mkdir(exist_ok=True)
    numbers = (int(path.name[:6]) for path in record.glob("[0-9]" * 6 + "-*.json"))
    return record / f"{max(numbers, default=-1) + 1:06}-{uuid.uuid4().hex}.json"


def _joined(parts: Iterable[HandIn]) -> HandIn:
    """The last name given, and every attempt."""
    name, attempts = "", set[Attempt]()
    for part in parts:
        name = part.name or name
        attempts.update(part.attempts)
    return HandIn(name, sorted(attempts))
