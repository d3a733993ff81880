"""Text that was typed in the editor and is not saved."""

from typing import NamedTuple

from airtime.loading import edits
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation


class Draft(NamedTuple):
    base: DagFile  # as it was when the typing started
    text: str

    def following(self, file: DagFile) -> "Draft":
        """With the file's change too, unless the typing has touched the text that changed."""
        if file.text == self.base.text:
            return self
        old, new = edits.replacement(self.base, file)
        return Draft(file, self.text.replace(old, new)) if self.text.count(old) == 1 else self


class Drafts:
    """An edit from elsewhere goes into the draft too. A save that is undone is a draft again."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._drafts: dict[str, Draft] = {}
        self._saved: dict[int, Draft] = {}  # by how many steps the simulation had after the save
        sim.watchers.append(self._follow_files)

    def of(self, file: DagFile) -> Draft:
        return self._drafts.get(file.name, Draft(file, file.text))

    def write(self, file: DagFile, text: str) -> None:
        self._drafts[file.name] = self.of(file)._replace(text=text)

    def discard(self, file: DagFile) -> None:
        self._drafts.pop(file.name, None)

    def was_saved(self, draft: Draft) -> None:
        self.discard(draft.base)
        self._saved[len(self._sim.steps)] = draft

    def _follow_files(self) -> None:
        while self._saved and max(self._saved) > len(self._sim.steps):
            _, undone = self._saved.popitem()
            latest = self._drafts.get(undone.base.name, undone)
            self._drafts[undone.base.name] = Draft(undone.base, latest.text)
        for name, file in self._sim.files.items():
            if name in self._drafts:
                self._drafts[name] = self._drafts[name].following(file)
