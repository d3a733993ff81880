"""What `explain` knows before any rule is applied: the files, their DAGs and their coming runs.

One file is a project of one file. explaining.py builds a project, and the rules and the report
only read it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from airtime.analysis.forecast import Coming, Forecast
from airtime.analysis.names import mentions
from airtime.analysis.subject import Subject
from airtime.common import words
from airtime.common.secrets import Secrets
from airtime.loading import edits
from airtime.loading.folder import might_hold_dags
from airtime.loading.source import DagFile
from airtime.model.code import Template
from airtime.model.definitions import Dag
from airtime.model.loaded import Loaded, Problem
from airtime.reporting.explanation import Explanation
from airtime.timetables.ticks import Cron, Delta
from airtime.versions import VERSIONS, Version

TRIGGER = "TriggerDagRunOperator"

# It is given the files and what is being done to them, and hands the files back one by one.
Progress = Callable[[Sequence["CheckedFile"], str], Iterable["CheckedFile"]]


def no_progress(files: Sequence["CheckedFile"], _: str) -> Iterable["CheckedFile"]:
    return files


@dataclass(eq=False, repr=False)
class Project:
    now: datetime
    root: Path | None = None  # None if no file is on disk
    is_whole: bool = False  # every file under the root was given
    is_one_file: bool = False  # as opposed to a folder or a list
    named: Version | None = None  # the version that was asked for
    supplied_config: Mapping[str, object] = field(default_factory=dict)
    config: Mapping[str, object] = field(default_factory=dict)  # the same, as settings_from has it
    not_simulated: Sequence[str] = ()  # names of settings
    variables: Mapping[str, Any] = field(default_factory=dict)
    new: bool = True  # or else the DAGs have been running
    unpaused: datetime | None = None
    at: datetime | None = None
    dag_id: str | None = None  # the only DAG to report on
    ignore: Sequence[str] = ()  # codes of findings
    progress: Progress = no_progress
    read: list["CheckedFile"] = field(default_factory=list)  # all that may make a DAG
    files: list["CheckedFile"] = field(default_factory=list)  # those to report on
    without_dags: list[str] = field(default_factory=list)  # modules that certainly make none
    listed: dict[str, set[str]] = field(default_factory=dict)  # the files that each version reads

    @cached_property
    def version(self) -> Version:
        """That of most files, and the newest of those that tie."""
        used = [file.version.name for file in self.files]
        return self.named or max(reversed(VERSIONS), key=lambda each: used.count(each.name))

    @cached_property
    def dags(self) -> dict[str, "Case"]:
        """Every DAG that was read, whether or not it is reported on."""
        return {case.dag.dag_id: case for file in self.read for case in file.cases}

    @cached_property
    def triggers(self) -> dict[str, list[Mapping[str, Any]]]:
        """For each DAG that tasks trigger, the arguments of those tasks."""
        found: dict[str, list[Mapping[str, Any]]] = {}
        for task in (task for case in self.dags.values() for task in case.dag.tasks.values()):
            if TRIGGER in task.classes:
                name = str(task.arguments.get("trigger_dag_id"))
                found.setdefault(name, []).append(task.arguments)
        return found

    @cached_property
    def names(self) -> list[str]:
        """Of its files, DAGs and tasks."""
        dags = [case.dag for case in self.dags.values()]
        ids = (name for dag in dags for name in (dag.dag_id, *dag.tasks))
        return [*(file.path for file in self.read), *ids]

    @cached_property
    def secrets(self) -> Secrets:
        written = [*self.names, *(file.file.text for file in self.read)]
        return Secrets(self.variables, self.supplied_config, written)

    @cached_property
    def doubt(self) -> str | None:
        """Why there may be more DAGs than these, as a clause."""
        if unread := [file.name for file in self.read if file.may_hide_dags]:
            return f"the DAGs of {words.some(unread)} are not known"
        return None if self.is_whole else "only a part of the DAGs folder was given"


@dataclass(eq=False, repr=False)
class CheckedFile:
    project: Project
    subject: Subject
    path: str  # to show: from the working folder, if the file is under it
    version: Version = VERSIONS[-1]
    unreadable: str | None = None  # why airtime does not have its text
    dags: list["Case"] = field(default_factory=list)  # those to check
    failures: list[str] = field(default_factory=list)  # a sentence for each DAG that cannot be
    _loaded: dict[str, Loaded] = field(default_factory=dict)

    @property
    def file(self) -> DagFile:
        return self.subject.file

    @property
    def name(self) -> str:
        """Its path from the root."""
        return self.file.name

    @property
    def loaded(self) -> Loaded:
        return self.loaded_on(self.version)

    def loaded_on(self, version: Version) -> Loaded:
        if version.name not in self._loaded:
            self._loaded[version.name] = self._read(version)
        return self._loaded[version.name]

    @cached_property
    def cases(self) -> list["Case"]:
        return [Case(dag, self) for dag in self.loaded.defined.values()]

    @property
    def may_hide_dags(self) -> bool:
        """It gave no DAG, but might once it is fixed, or with what airtime was not given."""
        loaded = self.loaded
        is_assumed = loaded.own_packages or any(each.decides for each in loaded.assumptions)
        return not loaded.defined and bool(loaded.problem or is_assumed)

    def _read(self, version: Version) -> Loaded:
        """Whatever goes wrong with one file, the others are still read."""
        if not might_hold_dags(self.file, version):
            return Loaded()
        try:
            if not (reason := self.unreadable):
                return self.subject.loaded(version, self.project.now)
        except Exception as error:
            reason = f"airtime cannot read {self.name}: {error}"
        return Loaded(problem=Problem(self.name, reason, certain=False))


@dataclass(eq=False, repr=False)
class Case:
    """One DAG."""

    dag: Dag
    file: CheckedFile
    forecast: Forecast = field(init=False)  # these three are set for each of `file.dags`
    coming: list[Coming] = field(init=False)
    at: Explanation | None = field(init=False)  # what it does at the time that was asked about

    @property
    def project(self) -> Project:
        return self.file.project

    @property
    def loaded(self) -> Loaded:
        return self.file.loaded

    @property
    def version(self) -> Version:
        return self.file.version

    @property
    def new(self) -> bool:
        return self.project.new

    @property
    def now(self) -> datetime:
        """The time from which its coming runs are counted."""
        return max(self.project.now, self.project.unpaused or self.project.now)

    @property
    def step(self) -> Cron | Delta | None:
        return getattr(self.dag.timetable, "step", None)

    @cached_property
    def secrets(self) -> Secrets:
        """The supplied values that its file has read."""
        if not (read := self.loaded.secrets):
            return read
        templates = (each for task in self.dag.tasks.values() for each in task.code.templates)
        from_files = (each.text for each in templates if each.file)
        return read.also({}, [*self.project.names, *from_files])

    @cached_property
    def used(self) -> set[str]:
        return mentions.used(self.dag)

    def place(self, *names: str, shared: bool = False) -> str:
        """The line of one of the DAG's arguments, or of that key of default_args."""
        file = self.file.file
        own = None if shared else edits.argument(file, edits.call_number(file, self.dag), *names)
        found = own or next(iter(edits.shared(file, names[0])), None)
        return f"line {found.lineno}" if found else self.dag.written.place

    def template(self, *names: str) -> str | None:
        """The line of a template that uses one of these names."""
        uses = mentions.uses(self.dag, names) if self.used.intersection(names) else ()
        return next((use.place for use in uses if isinstance(use.code, Template)), None)
