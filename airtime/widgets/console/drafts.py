"""Text that was typed in the editor and is not saved, kept in step with the files."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from airtime.simulation.door import Simulation


class Draft(NamedTuple):
    base: str  # the file's text, which the typing started from
    text: str

    def on_top_of(self, base: str) -> "Draft":
        """With the file's changes too. If they clash with the typing, it stays as it is."""
        if base == self.base:
            return self
        changes = sorted({*_changes(self.base, self.text), *_changes(self.base, base)})
        if any(first.end >= second.start for first, second in pairwise(changes)):
            return self
        text = self.base
        for start, end, new in reversed(changes):
            text = text[:start] + new + text[end:]
        return Draft(base, text)


class Save(NamedTuple):
    steps: int  # how many the simulation had taken, with this one
    name: str
    draft: Draft


class Drafts:
    """An edit from elsewhere goes into the draft too. A save that is undone is a draft again."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._drafts: dict[str, Draft] = {}
        self._saves: list[Save] = []
        sim.watchers.append(self._follow_files)

    def of(self, name: str) -> Draft:
        text = self._sim.files[name].text
        return self._drafts.get(name, Draft(text, text))

    def write(self, name: str, text: str) -> None:
        self._drafts[name] = self.of(name)._replace(text=text)

    def discard(self, name: str) -> None:
        self._drafts.pop(name, None)

    def was_saved(self, name: str, draft: Draft) -> None:
        self.discard(name)
        self._saves.append(Save(len(self._sim.steps), name, draft))

    def _follow_files(self) -> None:
        while self._saves and self._saves[-1].steps > len(self._sim.steps):
            _, name, saved = self._saves.pop()
            typed_since = self._drafts.get(name, Draft(saved.text, saved.text))
            self._drafts[name] = Draft(saved.base, typed_since.on_top_of(saved.text).text)
        for name, file in self._sim.files.items():
            if name in self._drafts:
                self._drafts[name] = self._drafts[name].on_top_of(file.text)


class Change(NamedTuple):
    start: int
    end: int
    new: str


def _changes(old: str, new: str) -> Iterator[Change]:
    """Word by word, within the lines that differ."""
    for lines in _differences(old, new, r".*\n|.+"):
        for start, end, text in _differences(old[lines.start : lines.end], lines.new, r"\w+|\W"):
            yield Change(lines.start + start, lines.start + end, text)


def _differences(old: str, new: str, piece: str) -> Iterator[Change]:
    before, after = re.findall(piece, old), re.findall(piece, new)
    for tag, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            places = (len("".join(before[:count])) for count in (start, end))
            yield Change(next(places), next(places), "".join(after[first:last]))
