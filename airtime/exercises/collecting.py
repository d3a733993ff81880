"""The hand-ins in a folder or a zip, and whose they are. What is odd goes into the remarks."""

import io
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.exercises.dice import tidy
from airtime.exercises.handin import MAX_BYTES, Attempt, HandIn
from airtime.exercises.misconceptions import Misconception

MAX_FILES, MAX_TOTAL, MAX_DEPTH = 10_000, 200_000_000, 2  # a course site's zip may hold zips
UNREADABLE = (AirtimeError, OSError, BadZipFile, EOFError, RuntimeError, ValueError, zlib.error)


class Learner(NamedTuple):
    name: str
    file: str
    attempts: set[Attempt]


class TooMuchError(Exception):
    """Unlike a bad file, this ends the reading."""


def learners_in(root: Path, remarks: list[str]) -> list[Learner]:
    if not root.exists():
        raise AirtimeError(f"There is no folder or zip {root.absolute()}.")
    reader = _Reader(remarks)
    base, paths = (root, sorted(root.rglob("*"))) if root.is_dir() else (root.parent, [root])
    try:
        for path in filter(Path.is_file, paths):
            reader.take(path.relative_to(base).as_posix(), partial(_open, path))
    except TooMuchError:
        raise AirtimeError(
            f"{root.absolute()} is too large: a report reads up to {MAX_FILES:,} files, of "
            f"{MAX_TOTAL:,} bytes in all."
        ) from None
    files = sorted(reader.found, key=lambda file: (-len(file.attempts), not file.name))
    return _merged(_without_copied(_without_early(files, remarks), remarks), remarks)


@dataclass
class _Reader:
    remarks: list[str]
    found: list[Learner] = field(default_factory=list)
    files: int = 0
    size: int = 0

    def take(self, file: str, opener: Callable[[], IO[bytes]], depth: int = 0) -> None:
        parts = file.replace("\\", "/").split("/")
        file = _one_line(file)
        if any(part == "__MACOSX" or (part[:1] == "." and part.strip(".")) for part in parts):
            return
        is_zip = file.lower().endswith(".zip") and depth < MAX_DEPTH
        try:
            data = self._read(opener, MAX_TOTAL if is_zip else MAX_BYTES)
            if is_zip:
                self._unpack(file, data, depth + 1)
                return
            name, attempts = HandIn.loads(data)
            if not attempts:
                raise AirtimeError("It has no answers.")
            self.found.append(Learner(_one_line(name.strip()), file, set(map(_safe, attempts))))
        except UNREADABLE as error:
            self.remarks.append(_one_line(f"{file} is left out. {error}"))

    def _read(self, opener: Callable[[], IO[bytes]], most: int) -> bytes:
        self.files += 1
        if self.files > MAX_FILES:
            raise TooMuchError
        with opener() as stream:
            data = stream.read(most + 1)
        self.size += len(data)
        if self.size > MAX_TOTAL:
            raise TooMuchError
        return data

    def _unpack(self, file: str, data: bytes, depth: int) -> None:
        with ZipFile(io.BytesIO(data)) as archive:
            for entry in archive.infolist():
                inside = f"{file}/{entry.filename}"
                if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others unpack unbounded
                    self.remarks.append(f"{_one_line(inside)} is left out. Unzip it first.")
                elif not entry.is_dir():
                    self.take(inside, partial(archive.open, entry), depth)


def _one_line(text: str) -> str:
    """Control characters are spelt out, so no text can steer a terminal or add a line or a cell."""
    return re.sub(r"[\n\t\u2028\u2029]", lambda it: ascii(it[0])[1:-1], words.printable(text))


def _safe(attempt: Attempt) -> Attempt:
    texts: dict[str, Any] = {
        key: _one_line(value) for key, value in vars(attempt).items() if isinstance(value, str)
    }
    tested = tuple(Misconception._make(map(_one_line, each)) for each in attempt.tested)
    return replace(attempt, **texts, tested=tested)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _without_early(files: list[Learner], remarks: list[str]) -> list[Learner]:
    """A file with no name, all of which is in another, was downloaded earlier."""
    kept: list[Learner] = []
    for learner in files:
        later = next((other for other in kept if learner.attempts <= other.attempts), None)
        if later and not learner.name:
            remarks.append(_repeats(learner, later))
        else:
            kept.append(learner)
    return kept


def _without_copied(files: list[Learner], remarks: list[str]) -> list[Learner]:
    """Nobody can tell who gave an answer that is in the files of two learners."""
    owners = defaultdict[Attempt, set[str | int]](set)
    for number, learner in enumerate(files):
        for attempt in learner.attempts:
            owners[attempt].add(tidy(learner.name) or number)
    copied = {attempt for attempt, names in owners.items() if len(names) > 1}
    if sharing := [learner.file for learner in files if learner.attempts & copied]:
        remarks.append(
            f"{words.listing(sharing)} have different names, but share "
            f"{words.count(len(copied), 'attempt')}, perhaps because a progress folder was copied. "
            "What they share counts for none of them. If two of the files are from the same "
            "learner, remove the older one."
        )
    return [learner._replace(attempts=learner.attempts - copied) for learner in files]


def _merged(files: list[Learner], remarks: list[str]) -> list[Learner]:
    """Files that share an attempt are one learner's. Those that share only a name stay apart."""
    learners: list[Learner] = []
    owners: dict[Attempt, Learner] = {}
    names: Counter[str] = Counter()
    for learner in files:
        if owner := next(
            (owners[attempt] for attempt in learner.attempts if attempt in owners), None
        ):
            owner.attempts.update(learner.attempts)
            remarks.append(_repeats(learner, owner))
        else:
            name = learner.name or learner.file
            names[tidy(name)] += 1
            if (number := names[tidy(name)]) > 1:
                name = f"{name} ({number})"
                remarks.append(
                    f"{learner.file} has the same name in it as another file. It counts as {name}."
                )
            owner = learner._replace(name=name)
            learners.append(owner)
        owners |= dict.fromkeys(learner.attempts, owner)
    return learners


def _repeats(learner: Learner, other: Learner) -> str:
    return f"{learner.file} repeats answers of {other.file}, so the two count once."
