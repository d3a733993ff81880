"""What `explain` gives: as a page, as text for a terminal, and as JSON."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from enum import Enum, auto
from typing import Any

from airtime.analysis import headlines
from airtime.analysis.findings import Finding
from airtime.analysis.forecast import Backlog, Coming
from airtime.analysis.traps import Trap
from airtime.analysis.upgrade.comparison import ONLY_THIS_DAG, Upgrade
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
MAX_IN_FULL = 2  # DAGs. In a file with more, all but the first get a line each.
MAX_DIFF_LINES = 20
MAX_ASSUMPTIONS = 12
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

    def blocks(self) -> Iterator[Block]:
        yield Kind.HEADING, f"When {self.dag_id} runs"
        said = self.schedule
        if backlog := self.on_unpause:
            which = "dated" if backlog.runs == 1 else "from the one dated"
            since = backlog.first and f", {which} {words.stamp(backlog.first.interval.start)}"
            said += f" Unpausing starts {backlog}{since or ''}."
        yield Kind.TEXT, said
        if self.next_runs:
            yield Kind.TABLE, self._table()
        yield Kind.TEXT, self.no_more_runs
        if self.at:
            yield Kind.HEADING, "At the time that you asked about"
            yield Kind.TEXT, " ".join(self.at.sentences)

    def in_brief(self) -> str:
        coming = [f"Its next run starts at {words.stamp(run.start)}." for run in self.next_runs]
        answer = self.at.sentences if self.at else ()
        return " ".join([f"{self.dag_id}:", *(coming[:1] or [self.no_more_runs or ""]), *answer])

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
    edit: str | None = None  # the same, as a diff

    def blocks(self) -> Iterator[Block]:
        yield Kind.HEADING, f"{self.file} on {self.version}: {self.verdict}"
        for severity, text in headlines.folded(self.findings, name_dags=len(self.dags) > 1):
            yield Kind.FINDING if severity != "note" else Kind.TEXT, text
        in_full = len(self.dags) if len(self.dags) <= MAX_IN_FULL else 1
        for dag in self.dags[:in_full]:
            yield from dag.blocks()
        if rest := self.dags[in_full:]:
            yield Kind.HEADING, "Its other DAGs (name a dag_id for more)"
            yield Kind.LIST, [dag.in_brief() for dag in rest]
        if unknown := _once(dag.unknown_tasks for dag in self.dags):
            yield Kind.HEADING, "Its tasks are unknown. The dates above do not depend on them."
            yield Kind.LIST, _capped(unknown)
        yield from self._upgrade()
        if self.not_carried_out:
            yield Kind.HEADING, "Calls that were not carried out"
            yield (
                Kind.TEXT,
                "Airflow would make those that it reaches at every parse, twice a minute.",
            )
            yield Kind.LIST, _capped(self.not_carried_out)
        assumed = " ".join(_capped(self.assumptions, MAX_ASSUMPTIONS))
        yield Kind.HEADING, "Assumptions"
        yield Kind.TEXT, f"It is {words.stamp(self.now)}. {assumed}"
        if self.dags:
            checked = _capped(_once(dag.checked for dag in self.dags))
            unchecked = [*_capped(_once(dag.unchecked for dag in self.dags)), NEVER_CHECKED]
            yield Kind.TEXT, f"Checked: {'; '.join(checked)}. Not checked: {'; '.join(unchecked)}."

    @property
    def verdict(self) -> str:
        said = headlines.verdict(self.findings)
        if not self.dags or any(dag.traps or dag.unknown_tasks for dag in self.dags):
            return said
        if self.problem or self.other_problems or self.findings:
            return said
        partly = " in what could be checked" if any(dag.unchecked for dag in self.dags) else ""
        return f"No traps found{partly}."

    def _wrong(self) -> list[str]:
        """The findings in words, but for a change of dates, which a sound DAG has too."""
        return _once([[found.sentence for found in self.findings if found.code not in OF_DATES]])

    def _upgrade(self) -> Iterator[Block]:
        """What to do about it. What it changes is among the findings."""
        advice: dict[str, list[str]] = defaultdict(list)
        for dag in self.dags:
            for text in dag.upgrade.advice:
                advice[text].append(dag.dag_id)
        yield Kind.HEADING, self.dags and f"From {AIRFLOW_2} to {AIRFLOW_3.name}"
        yield (
            Kind.LIST,
            [
                text if len(names) == len(self.dags) else f"{', '.join(_capped(names))}: {text}"
                for text, names in advice.items()
                if not (self.edit and text == ONLY_THIS_DAG and len(self.dags) > 1)
            ],
        )
        if self.edit:
            lines = self.edit.split("\n")
            more = len(lines) - MAX_DIFF_LINES
            yield (
                Kind.TEXT,
                f"With this edit, {AIRFLOW_3} gives the dates that {AIRFLOW_2.name} does:",
            )
            yield Kind.DIFF, "\n".join(lines[:MAX_DIFF_LINES])
            if more > 0:
                yield (
                    Kind.TEXT,
                    f"The edit has {words.count(more, 'more line')}: see --patch, or .patched.",
                )

    def data(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "airflow": self.version.name,
            "now": _iso(self.now, UTC),
            "problem": self.problem,
            "other_problems": self.other_problems,
            "doubts": [note._asdict() for note in self.doubts],
            "findings": self._wrong(),
            "diagnostics": [found._asdict() for found in self.findings],
            "patched": self.patched,
            "not_carried_out": [note._asdict() for note in self.not_carried_out],
            "dags": [dag.data() for dag in self.dags],
            "assumptions": self.assumptions,
        }

    def __repr__(self) -> str:
        text = "\n".join(as_text(kind, content) for kind, content in self.blocks() if content)
        return words.printable(text.strip())

    def _repr_html_(self) -> str:
        page = "".join(as_html(kind, content) for kind, content in self.blocks() if content)
        return markup.STYLE + markup.plain(page)


def _once(lists: Iterable[Iterable[object]]) -> list[str]:
    return list(dict.fromkeys(str(item) for items in lists for item in items))


def _capped(items: Sequence[object], most: int = MAX_NOTES) -> list[str]:
    more = len(items) - most
    return [*map(str, items[:most]), *([f"and {more:,} more"] if more > 0 else [])]


def _span(interval: Interval, zone: tzinfo) -> str:
    first, last = (words.moment(end, zone) for end in interval)
    return f"{first} to {last}" if interval.start < interval.end else f"just {first}"


def _iso(when: datetime, zone: tzinfo) -> str:
    return when.astimezone(zone).isoformat(timespec="seconds")


def as_html(kind: Kind, content: Any) -> str:
    if kind is Kind.TABLE:
        return f'<div class="wide">{markup.table(content[0], content[1:])}</div>'
    if kind is Kind.LIST:
        return f"<ul>{''.join(markup.tag('li', item) for item in content)}</ul>"
    if kind is Kind.DIFF:
        return markup.diff(content)
    if kind is Kind.HEADING:
        return markup.tag("h4", content)
    return markup.para(content, "bad" if kind is Kind.FINDING else "")


def as_text(kind: Kind, content: Any) -> str:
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
