"""What `explain` gives: as a page, as text for a terminal, and as JSON."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from enum import Enum, auto
from typing import Any

from airtime.analysis.findings import Finding
from airtime.analysis.forecast import Backlog, Coming
from airtime.analysis.traps import Trap
from airtime.analysis.upgrade.comparison import Upgrade
from airtime.common import markup, words
from airtime.model.definitions import Note
from airtime.reporting.explanation import Explanation
from airtime.timetables.base import Interval
from airtime.versions import AIRFLOW_2, AIRFLOW_3, Version


class Kind(Enum):
    """Of a block of the report."""

    HEADING = auto()
    TEXT = auto()
    FINDING = auto()
    LIST = auto()
    TABLE = auto()
    DIFF = auto()


Block = tuple[Kind, Any]  # with its content
MAX_NOTES = 8  # of one kind, on the page: the JSON has them all
OF_DATES = ("upgrade-moves-dates", "upgrade-catchup")  # changes, which a sound DAG has too
NEVER_CHECKED = "what the tasks do when they run"


@dataclass
class DagReport:
    dag_id: str
    schedule: str
    zone: tzinfo
    next_runs: list[Coming]
    no_more_runs: str | None
    on_unpause: Backlog | None  # None if its timetable gives no answer
    at: Explanation | None
    traps: list[Trap]
    upgrade: Upgrade
    checked: list[str]
    unchecked: list[str]
    unknown_tasks: tuple[Note, ...]

    def blocks(self, all_clear: bool) -> Iterator[Block]:
        """`all_clear` says that nothing was found anywhere in the file."""
        yield Kind.HEADING, f"When {self.dag_id} runs"
        yield Kind.TEXT, self.schedule
        if backlog := self.on_unpause:
            which = "dated" if backlog.runs == 1 else "from the one dated"
            since = backlog.first and f", {which} {words.stamp(backlog.first.interval.start)}"
            yield Kind.TEXT, f"Unpausing starts {backlog}{since or ''}."
        if self.next_runs:
            yield Kind.TABLE, self._table()
        yield Kind.TEXT, self.no_more_runs
        if self.at:
            yield Kind.HEADING, "At the time that you asked about"
            yield Kind.TEXT, " ".join(self.at.sentences)
        if self.unknown_tasks:
            yield Kind.HEADING, "Its tasks are unknown"
            yield Kind.TEXT, "The dates above do not depend on them."
            yield Kind.LIST, _capped(self.unknown_tasks)
        if all_clear:
            yield (
                Kind.HEADING,
                f"No traps found{' in what could be checked' if self.unchecked else ''}",
            )
        else:
            yield Kind.HEADING, "What was checked"
        yield Kind.TEXT, f"Checked: {'; '.join(self.checked)}."
        yield Kind.TEXT, f"Not checked: {'; '.join([*_capped(self.unchecked), NEVER_CHECKED])}."
        yield Kind.HEADING, f"From {AIRFLOW_2} to {AIRFLOW_3.name}"
        yield Kind.LIST, self.upgrade.changes
        if self.upgrade.edit:
            yield (
                Kind.TEXT,
                f"With this edit, {AIRFLOW_3} gives the dates that {AIRFLOW_2.name} does:",
            )
            yield Kind.DIFF, self.upgrade.edit

    def _table(self) -> list[list[str]]:
        zones = list(dict.fromkeys([UTC, self.zone]))
        head = [*(f"next start, {zone}" for zone in zones), "ds"]
        rows = [[*head, *(f"data interval, {zone}" for zone in zones)]]
        for run in self.next_runs:
            starts = [words.stamp(run.start, zone).removesuffix(" UTC") for zone in zones]
            rows.append([*starts, run.ds, *(_span(run.info.interval, zone) for zone in zones)])
        return rows

    def data(self) -> dict[str, Any]:
        def times(run: Coming, zone: tzinfo) -> dict[str, str]:
            names = ("data_interval_start", "data_interval_end", "run_after", "start")
            values = (*run.info.interval, run.info.run_after, run.start)
            return {name: _iso(when, zone) for name, when in zip(names, values, strict=True)}

        backlog = self.on_unpause
        return {
            "dag_id": self.dag_id,
            "schedule": self.schedule,
            "timezone": str(self.zone),
            "next_runs": [
                {"ds": run.ds, **times(run, UTC), "local": times(run, self.zone)}
                for run in self.next_runs
            ],
            "no_more_runs": self.no_more_runs,
            "on_unpause": backlog and {"runs": backlog.runs, "exact": backlog.exact},
            "at": self.at and {"started": list(self.at.runs), "why": " ".join(self.at.sentences)},
            "traps": [trap._asdict() for trap in self.traps],
            "checked": self.checked,
            "unchecked": [*self.unchecked, NEVER_CHECKED],
            "unknown_tasks": [note._asdict() for note in self.unknown_tasks],
            "upgrade": self.upgrade.data(),
        }


@dataclass(repr=False)
class Report:
    file: str
    version: Version
    now: datetime
    problem: str | None = None  # an import error, or why the answer is unknown
    dags: list[DagReport] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    other_problems: list[str] = field(default_factory=list)  # import errors on other versions
    doubts: tuple[Note, ...] = ()
    not_carried_out: tuple[Note, ...] = ()
    findings: list[Finding] = field(default_factory=list)  # worst first, after ignores
    patched: str | None = None  # the file's text with the upgrade's edit, which is checked

    def blocks(self) -> Iterator[Block]:
        yield Kind.HEADING, f"{self.file} on {self.version}, at {words.stamp(self.now)}"
        findings = [found for found in self.findings if found.code not in OF_DATES]
        for finding in self.findings:
            yield Kind.FINDING, str(finding)
        for dag in self.dags:
            yield from dag.blocks(all_clear=not findings and not dag.unknown_tasks)
        if self.not_carried_out:
            yield Kind.HEADING, "Calls that were not carried out"
            yield (
                Kind.TEXT,
                "Airflow would make those that it reaches at every parse, twice a minute.",
            )
            yield Kind.LIST, _capped(self.not_carried_out)
        yield Kind.HEADING, self.assumptions and "Assumptions"
        yield Kind.LIST, self.assumptions

    def data(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "airflow": self.version.name,
            "now": _iso(self.now, UTC),
            "problem": self.problem,
            "other_problems": self.other_problems,
            "doubts": [note._asdict() for note in self.doubts],
            "findings": list(
                dict.fromkeys(f.sentence for f in self.findings if f.code not in OF_DATES)
            ),
            "diagnostics": [found._asdict() for found in self.findings],
            "patched": self.patched,
            "not_carried_out": [note._asdict() for note in self.not_carried_out],
            "dags": [dag.data() for dag in self.dags],
            "assumptions": self.assumptions,
        }

    def __repr__(self) -> str:
        text = "\n".join(_as_text(kind, content) for kind, content in self.blocks() if content)
        return words.printable(text.strip())

    def _repr_html_(self) -> str:
        page = "".join(_as_html(kind, content) for kind, content in self.blocks() if content)
        return markup.STYLE + markup.plain(page)


def _capped(items: Sequence[object]) -> list[str]:
    more = len(items) - MAX_NOTES
    return [*map(str, items[:MAX_NOTES]), *([f"and {more:,} more"] if more > 0 else [])]


def _span(interval: Interval, zone: tzinfo) -> str:
    first, last = (words.moment(end, zone) for end in interval)
    return f"{first} to {last}" if interval.start < interval.end else f"just {first}"


def _iso(when: datetime, zone: tzinfo) -> str:
    return when.astimezone(zone).isoformat(timespec="seconds")


def _as_html(kind: Kind, content: Any) -> str:
    if kind is Kind.TABLE:
        return f'<div class="wide">{markup.table(content[0], content[1:])}</div>'
    if kind is Kind.LIST:
        return f"<ul>{''.join(markup.tag('li', item) for item in content)}</ul>"
    if kind is Kind.DIFF:
        return markup.diff(content)
    if kind is Kind.HEADING:
        return markup.tag("h4", content)
    return markup.para(content, "bad" if kind is Kind.FINDING else "")


def _as_text(kind: Kind, content: Any) -> str:
    if kind is Kind.TABLE:
        widths = [max(map(len, column)) + 2 for column in zip(*content, strict=True)]
        return "\n".join("  " + "".join(map(str.ljust, row, widths)).rstrip() for row in content)
    if kind is Kind.LIST:
        return "\n".join(_wrapped(item, "  - ") for item in content)
    if kind is Kind.DIFF:
        return textwrap.indent(content, "    ")
    if kind is Kind.HEADING:
        return f"\n{content}"
    return _wrapped(content, "  ! " if kind is Kind.FINDING else "  ")


def _wrapped(content: str, bullet: str) -> str:
    return textwrap.fill(
        words.printable(content),
        98,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_on_hyphens=False,
    )
