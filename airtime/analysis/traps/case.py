"""What a check is given, and what it finds."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from airtime.analysis.findings import Finding, Severity
from airtime.analysis.forecast import Coming, Forecast
from airtime.analysis.names import mentions
from airtime.loading import edits
from airtime.model.code import Template
from airtime.model.definitions import Dag
from airtime.model.loaded import Loaded
from airtime.timetables.ticks import Cron, Delta


class Trap(NamedTuple):
    place: str
    title: str
    effect: str
    fix: str
    severity: Severity
    code: str  # names the kind of trap, and stays the same when its words change

    def finding(self, dag_id: str) -> Finding:
        text = f"{self.title}. {self.effect} Fix: {self.fix}"
        return Finding.at(self.place, self.code, self.severity, text, dag_id)


@dataclass
class Case:
    dag: Dag
    loaded: Loaded
    forecast: Forecast
    now: datetime
    coming: list[Coming]
    new: bool = True  # or else it has been running

    def place(self, *names: str, shared: bool = False) -> str:
        """The line of one of the DAG's arguments, or of that key of default_args."""
        file = self.forecast.subject.file
        own = None if shared else edits.argument(file, edits.call_number(file, self.dag), *names)
        found = own or next(iter(edits.shared(file, names[0])), None)
        return f"line {found.lineno}" if found else self.dag.written.place

    @cached_property
    def used(self) -> set[str]:
        return mentions.used(self.dag)

    def template(self, *names: str) -> str | None:
        """The line of a template that uses one of these names."""
        uses = mentions.uses(self.dag, names) if self.used.intersection(names) else ()
        return next((use.place for use in uses if isinstance(use.code, Template)), None)

    @property
    def step(self) -> Cron | Delta | None:
        return getattr(self.dag.timetable, "step", None)
