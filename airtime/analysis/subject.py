"""The DAG that a question is about, and all that is needed to load it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from airtime.common.errors import AirtimeError, one_of
from airtime.loading.choosing import version_for
from airtime.loading.folder import Folder, Memory
from airtime.loading.source import DagFile, package_folder
from airtime.model.definitions import Dag
from airtime.model.loaded import Loaded
from airtime.model.rows import DagRow
from airtime.model.window import ALWAYS
from airtime.options import settings_from
from airtime.simulation.door import Simulation
from airtime.simulation.state import ReadOnly
from airtime.versions import Version, version_named


class StillFolder(Folder):
    """Its files are read at one time, and give the same ever after."""

    def __init__(self, read_at: datetime, *given: Any) -> None:
        super().__init__(*given)
        self.read_at = read_at

    @cached_property
    def _still(self) -> dict[str, Loaded]:
        found = super().read(self.read_at).items()
        return {name: replace(each, read_clock=None, holds_during=ALWAYS) for name, each in found}

    def read(self, now: datetime) -> dict[str, Loaded]:
        return self._still


@dataclass(frozen=True)
class Subject:
    file: DagFile
    dag_id: str | None = None  # or else the first by name
    config: Mapping[str, object] | None = None
    variables: Mapping[str, Any] | None = None
    others: tuple[DagFile, ...] = ()  # files that it imports
    path: Sequence[str | os.PathLike[str]] = ()  # folders of the user's packages
    memory: Memory = field(default_factory=Memory, compare=False, repr=False)
    read_at: datetime | None = None  # if given, the only time that the file's code sees

    @property
    def no_dag(self) -> str:
        return (
            f"{self.file.name} makes no DAG. A function under @dag has to be called, and any "
            "other DAG has to be in a `with`, or have a name at the top level."
        )

    def _files(self) -> list[DagFile]:
        packages = tuple(map(package_folder, self.path))
        return [replace(file, packages=packages) for file in (*self.others, self.file)]

    def deployed(self, version: Version, now: datetime) -> Simulation:
        sim = Simulation(
            version.name, now, self.config, self.variables, say=lambda _: None, memory=self.memory
        )
        sim.silence_files()
        for file in self._files():
            sim.deploy(file)
        return sim

    def folder(self, version: Version) -> Folder:
        """One answer takes many forecasts, so they share what was read, and read it silently."""
        config, _ = settings_from(self.config, self.variables)
        given = (version_named(version.name, config), self.variables or {}, self.memory)
        folder = StillFolder(self.read_at, *given) if self.read_at else Folder(*given)
        folder.may_print = False
        for file in self._files():
            folder.save(file, file)
        return folder

    def loaded(self, version: Version, now: datetime) -> Loaded:
        return self.folder(version).read(now).get(self.file.name, Loaded())

    def find(self, version: Version, now: datetime) -> Dag | None:
        """Even one whose timetable no plugin registers."""
        dags = self.loaded(version, now).defined
        return dags.get(self.dag_id or min(dags, default=""))

    def newest_version(self, now: datetime) -> Version:
        return version_for(self.file, lambda version: self.loaded(version, now))

    def row_in(self, sim: ReadOnly) -> DagRow:
        names = [name for name, row in sim.db.dags.items() if row.dag.file == self.file.name]
        if not names:
            raise AirtimeError(" ".join(remark.text for remark in sim.remarks) or self.no_dag)
        return sim.db.dags[one_of("DAG", self.dag_id or names[0], names)]
