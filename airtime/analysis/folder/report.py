"""What `explain` gives for a folder: one line a DAG, what holds for all, and then the findings."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from airtime.analysis.findings import SEVERITIES, Finding
from airtime.analysis.folder.deployment import some
from airtime.analysis.folder.links import BETWEEN_DAGS
from airtime.analysis.folder.patch import patch
from airtime.analysis.report import OF_DATES, Block, Kind, Report, as_html, as_text
from airtime.common import markup, words
from airtime.versions import Version

SHOWN = 5  # wordings of one code, on the page: the JSON has them all


class Row(NamedTuple):
    dag_id: str | None  # None for a file whose DAGs are not known
    file: str
    next_start: datetime | None
    findings: list[Finding]  # worst first

    @property
    def worst(self) -> str | None:
        return self.findings[0].severity if self.findings else None

    @property
    def codes(self) -> list[str]:
        return list(dict.fromkeys(found.code for found in self.findings))

    def rank(self) -> tuple[list[int], str, str]:
        counts = Counter(found.severity for found in self.findings)
        return [-counts[severity] for severity in SEVERITIES], self.dag_id or "", self.file


@dataclass(repr=False)
class FolderReport:
    root: Path | None  # None for files that are not on disk
    version: Version
    now: datetime
    files: list[Report] = field(default_factory=list)  # each with its findings between DAGs too
    dag_ids: dict[str, list[str]] = field(default_factory=dict)  # by file
    for_all: list[str] = field(default_factory=list)
    without_dags: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)

    @property
    def findings(self) -> list[Finding]:
        return [found for _, found in self._located()]

    @property
    def problem(self) -> str | None:
        names = [report.file for report in self.files if report.problem]
        return f"There is no answer for {some(names)}." if names else None

    def patch(self) -> bytes:
        """The upgrade's edits to the files on disk, for `git apply`."""
        if not (root := self.root):
            return b""
        edits = {root / report.file: report.patched for report in self.files if report.patched}
        return patch({path: text for path, text in edits.items() if path.is_file()}, root)

    def rows(self) -> list[Row]:
        """Worst first."""
        rows = []
        for report in self.files:
            starts = {dag.dag_id: dag.next_runs[0].start for dag in report.dags if dag.next_runs}
            for name in self.dag_ids.get(report.file) or [""]:
                own = [found for found in report.findings if found.dag_id in (name, None)]
                rows.append(Row(name or None, report.file, starts.get(name), own))
        return sorted(rows, key=Row.rank)

    def _located(self) -> list[tuple[str, Finding]]:
        """Worst first, and within that, those between DAGs first."""
        pairs = [(report.file, found) for report in self.files for found in report.findings]
        return sorted(
            pairs,
            key=lambda pair: (SEVERITIES.index(pair[1].severity), pair[1].code not in BETWEEN_DAGS),
        )

    def blocks(self) -> Iterator[Block]:
        rows = self.rows()
        dags = words.count(sum(row.dag_id is not None for row in rows), "DAG")
        files = words.count(len(self.files), "file")
        yield Kind.HEADING, f"{dags} in {files}, on {self.version}, at {words.stamp(self.now)}"
        head = ["worst", "DAG", "next start, UTC", "findings"]
        yield Kind.TABLE, rows and [head, *map(_cells, rows)]
        yield Kind.HEADING, self.for_all and "For the whole folder"
        yield Kind.LIST, self.for_all
        groups: dict[tuple[str, str], list[tuple[str, Finding]]] = defaultdict(list)
        for file, found in self._located():
            groups[found.severity, found.code].append((file, found))
        for (severity, code), group in groups.items():
            yield Kind.HEADING, f"{severity} [{code}], {words.count(len(group), 'time')}"
            yield Kind.LIST, _said_once(group, code, severity)
        asked = [
            f"{dag.dag_id}: {' '.join(dag.at.sentences)}"
            for report in self.files
            for dag in report.dags
            if dag.at
        ]
        yield Kind.HEADING, asked and "At the time that you asked about"
        yield Kind.LIST, asked
        yield Kind.HEADING, "Assumptions"
        yield Kind.LIST, self.assumptions

    def data(self) -> dict[str, Any]:
        return {
            "folder": self.root and str(self.root),
            "airflow": self.version.name,
            "now": self.now.isoformat(timespec="seconds"),
            "dags": [
                {"dag_id": row.dag_id, "file": row.file, "worst": row.worst, "codes": row.codes}
                for row in self.rows()
            ],
            "for_all": self.for_all,
            "diagnostics": [{"file": file, **found._asdict()} for file, found in self._located()],
            "files": [report.data() for report in self.files],
            "without_dags": self.without_dags,
            "assumptions": self.assumptions,
        }

    def __repr__(self) -> str:
        text = "\n".join(as_text(kind, content) for kind, content in self.blocks() if content)
        return words.printable(text.strip())

    def _repr_html_(self) -> str:
        page = "".join(as_html(kind, content) for kind, content in self.blocks() if content)
        return markup.STYLE + markup.plain(page)


def _cells(row: Row) -> list[str]:
    start = words.stamp(row.next_start).removesuffix(" UTC") if row.next_start else "-"
    name = row.dag_id or f"({row.file})"
    return [row.worst or "ok", " ".join(name.splitlines()), start, ", ".join(row.codes)]


def _said_once(group: list[tuple[str, Finding]], code: str, severity: str) -> list[str]:
    """Findings with the same words share an entry. What one setting mends gets one example."""
    places: dict[str, dict[str, None]] = defaultdict(dict)
    for file, found in group:
        places[found.text][f"{file}:{found.line}" if found.line else file] = None
    entries = [f"{some(list(where))}: {text}" for text, where in places.items()]
    limit = 1 if code in OF_DATES else SHOWN
    if len(entries) <= limit or (code in BETWEEN_DAGS and severity != "note"):
        return entries
    rest = dict.fromkeys(place for where in list(places.values())[limit:] for place in where)
    return [*entries[:limit], f"Also at {some(list(rest))}. The JSON has each in full."]
