"""The DAGs folder: the files that have been deployed, and what each gives when it is read.

A file is read again only when it is saved, when a file that it imports is, or when the clock
would tell it something else.
"""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import reduce
from operator import attrgetter
from pathlib import Path
from typing import Any

from airtime.loading.finding import Modules, root_of, top_level_name
from airtime.loading.loader import Loader
from airtime.loading.source import DagFile
from airtime.model.definitions import Dag
from airtime.model.loaded import Loaded
from airtime.model.window import ALWAYS, Window
from airtime.versions import Version

KEPT_READINGS = 512  # of one file that reads the clock


@dataclass
class Readings:
    """The readings of one file, between two edits."""

    loader: Loader
    first: Loaded
    later: deque[Loaded] = field(default_factory=lambda: deque(maxlen=KEPT_READINGS))

    def at(self, now: datetime) -> Loaded:
        for loaded in (self.first, *reversed(self.later)):
            if loaded.holds_during.covers(now):
                return loaded
        self.later.append(self.loader.load_again(self.first, now))
        return self.later[-1]


@dataclass
class Memory:
    """What has been read, so that a replay finds the same. Undo leaves it."""

    readings: dict[object, list[Readings]] = field(default_factory=dict)
    # Files with a loop that never ends. They are not read again, whatever the version.
    endless: dict[object, Readings] = field(default_factory=dict)


class Folder:
    __slots__ = (
        "_edits",
        "_holds_during",
        "_imports",
        "_loaded",
        "_memory",
        "_removed",
        "_unread",
        "dags_in",
        "files",
        "may_print",
        "root",
        "variables",
        "version",
    )

    def __init__(
        self,
        version: Version,
        variables: Mapping[str, Any],
        memory: Memory,
        root: Path | None = None,
    ) -> None:
        """`root` is the DAGs folder on disk. Without it, each file's path says where that is."""
        self.root = root
        self.version = version
        self.variables = variables
        self.files: dict[str, DagFile] = {}
        self.dags_in: Callable[[Loaded], Iterable[Dag]] = attrgetter("dags")
        self.may_print = True
        self._memory = memory
        self._removed: set[str] = set()
        self._edits: dict[str, object] = {}  # for each file, the last
        self._unread: set[str] = set()  # since it, or a file that it imports, was edited
        self._imports: dict[str, set[str]] = {}
        self._loaded: dict[str, Loaded] = {}
        self._holds_during = ALWAYS

    def save(self, file: DagFile, edit: object) -> None:
        """`edit` identifies this change to the folder. Equal edits share their readings."""
        self.files[file.name] = file
        self._removed.discard(file.name)
        self._touch(file.name, edit)

    def remove(self, name: str, edit: object) -> None:
        del self.files[name]
        self._removed.add(name)
        self._touch(name, edit)

    def read_as(self, version: Version) -> None:
        self.version = version
        self._unread |= self.files.keys()

    def _touch(self, name: str, edit: object) -> None:
        module = top_level_name(name.removeprefix("plugins/"))
        importers = (other for other, imports in self._imports.items() if module in imports)
        self._unread |= {name, *(self.files if name.startswith("plugins/") else importers)}
        self._edits[name] = edit

    def read(self, now: datetime) -> dict[str, Loaded]:
        """What each file gives. It is the very same dict for as long as nothing can change."""
        if not self._holds_during.covers(now):
            self._unread |= {
                name for name, loaded in self._loaded.items() if not loaded.holds_during.covers(now)
            }
        if self._unread:
            found = dict(self._loaded)
            for name in sorted(self._unread):
                found.pop(name, None)
                if name in self.files and might_hold_dags(self.files[name], self.version):
                    readings = self._readings(self.files[name], now)
                    found[name] = readings.at(now)
                    self._imports[name] = readings.loader.modules.looked_for
            windows = (loaded.holds_during for loaded in found.values() if loaded.read_clock)
            self._holds_during = reduce(Window.within, windows, ALWAYS)
            self._loaded, self._unread = {name: found[name] for name in sorted(found)}, set()
        return self._loaded

    def find_dag(self, dag: Dag, now: datetime) -> Dag | None:
        """The DAG as a worker finds it, when it reads the file for itself."""
        loaded = self.read(now).get(dag.file)
        found = self.dags_in(loaded) if loaded else ()
        return {each.dag_id: each for each in found}.get(dag.dag_id)

    def _readings(self, file: DagFile, now: datetime) -> Readings:
        """One text is read once for a version, for as long as it would import the same texts."""
        memory, root, removed = self._memory, self.root or root_of(file), frozenset(self._removed)
        edit = (file.name, self._edits[file.name], root)
        earlier = memory.readings.setdefault((self.version.name, self.version.settings, edit), [])
        for readings in earlier:
            if readings.loader.modules.would_find_the_same(self.files, removed):
                return readings
        loader = Loader(
            Modules(file, root, dict(self.files), removed), self.version, self.variables
        )
        stopped = memory.endless.get(edit)
        if stopped and stopped.loader.modules.would_find_the_same(self.files, removed):
            return stopped
        readings = Readings(loader, loader.load(now))
        if loader.is_endless:
            readings.first = replace(readings.first, holds_during=ALWAYS)
            memory.endless[edit] = readings
        elif self.may_print:
            print(loader.printed, end="")
        earlier.append(readings)
        return readings


def might_hold_dags(file: DagFile, version: Version | None = None) -> bool:
    """Airflow runs only a file with the words "airflow" and "dag". From 3 on, "asset" will do."""
    text = file.text.lower()
    by_asset = "asset" in text and not (version and version.name.startswith("2."))
    is_plugin = file.name.startswith("plugins/") and not (file.path and "dags" in file.path.parts)
    return ("dag" in text or by_asset) and "airflow" in text and not is_plugin
