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

from airtime.loading.finding import Modules, top_level_name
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
    imports: set[str]  # the top-level names that it looked for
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

    readings: dict[object, Readings] = field(default_factory=dict)
    # Files with a loop that never ends. They are not read again, whatever the version.
    endless: dict[object, Loaded] = field(default_factory=dict)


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
        self._edits: dict[str, object] = {}  # for each file, the last that could change its DAGs
        self._unread: set[str] = set()  # since that edit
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
        self._edits |= dict.fromkeys(self._unread, edit)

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
                    found[name], self._imports[name] = readings.at(now), readings.imports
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
        memory, edit = self._memory, (file.name, self._edits[file.name])
        if (self.version.name, edit) not in memory.readings:
            modules = Modules(file, dict(self.files), frozenset(self._removed))
            loader = Loader(file, self.version, self.variables, modules.find, modules.plugins)
            first = memory.endless.get(edit) or loader.load(now)
            if loader.is_endless:
                first = memory.endless[edit] = replace(first, holds_during=ALWAYS)
            elif self.may_print:
                print(loader.printed, end="")
            memory.readings[self.version.name, edit] = Readings(loader, modules.looked_for, first)
        return memory.readings[self.version.name, edit]


def might_hold_dags(file: DagFile, version: Version | None = None) -> bool:
    """Airflow runs only a file with the words "airflow" and "dag". From 3 on, "asset" will do."""
    text = file.text.lower()
    by_asset = "asset" in text and not (version and version.name.startswith("2."))
    return (
        ("dag" in text or by_asset) and "airflow" in text and not file.name.startswith("plugins/")
    )
