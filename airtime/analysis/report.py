"""What `explain` gives, for a file or a folder. facts.py has the same as JSON."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo
from functools import cached_property
from pathlib import Path
from typing import Any

from airtime.analysis import answers, facts
from airtime.analysis.document import (
    Block,
    Diagnostic,
    Diff,
    Document,
    Heading,
    Items,
    Summary,
    Table,
    Text,
)
from airtime.analysis.findings import SEVERITIES, Finding
from airtime.analysis.project import Case, CheckedFile, Project
from airtime.analysis.rules import RULES, coverage
from airtime.analysis.upgrade.outcome import upgrade_of
from airtime.analysis.upgrade.patch import patch
from airtime.common import words
from airtime.timetables.base import Interval
from airtime.versions import AIRFLOW_2, AIRFLOW_3

MAX_IN_FULL = 2  # DAGs that each get a table of their runs
MAX_IN_BRIEF = 10  # DAGs of a folder that each get a row, unless notes are asked for
MAX_LISTED = 8  # of the things that a loop in a file can multiply
ASK_FOR_NOTES = "use --notes, or .with_notes()"


@dataclass(repr=False)
class Report(Document):
    project: Project
    findings: list[Finding]  # worst first, without those that are ignored
    shows_notes: bool = False

    def __post_init__(self) -> None:
        self.secrets = self.project.secrets

    def with_notes(self) -> "Report":
        """The same report, with every note, DAG and assumption."""
        return replace(self, shows_notes=True)

    @property
    def problem(self) -> str | None:
        """Why a file has no answer: it does not load, or its dates are unknown."""
        said = {file.path: why for file in self.project.files if (why := facts.problem(file))}
        if said and not self.project.is_one_file:
            return f"There is no answer for {words.some(list(said))}."
        return next(map(self.secrets.hide, said.values()), None)

    @property
    def patched(self) -> str | None:
        """The one file's whole text after the upgrade's edit. For a folder, see `patch`."""
        return upgrade_of(self.project.files[0]).patched if self.project.is_one_file else None

    def patch(self) -> bytes:
        """The upgrade's edits to the files on disk, for `git apply`."""
        edits = {
            path: text
            for file in self.project.files
            if (path := file.file.path) and path.is_file() and (text := upgrade_of(file).patched)
        }
        return patch(edits, self.project.root or Path())

    @property
    def summary(self) -> str:
        files = self.project.files
        counts = Counter(found.severity for found in self.findings)
        tally = [words.count(counts[each], each) for each in SEVERITIES if counts[each]]
        versions = words.listing(sorted({str(file.version) for file in files}))
        said = (
            f"{words.listing(tally) if tally else 'No findings'} "
            f"({words.count(len(self._cases), 'DAG')} in {words.count(len(files), 'file')}, "
            f"on {versions})."
        )
        if names := facts.not_checked(self.project, self.findings):
            said += f" {words.count(len(names), 'file')} could not be checked in full: "
            said += f"{words.listing(names)}."
        return self.secrets.hide(said)

    def facts(self) -> dict[str, Any]:
        return facts.of_project(self.project, self.findings) | {"summary": self.summary}

    def blocks(self) -> Iterator[Block]:
        project = self.project
        yield from self.diagnostics()
        yield from self._other_notes()
        yield from self._runs()
        assumed = answers.project_assumptions(project)
        if project.is_one_file or project.dag_id:
            assumed += answers.file_assumptions(project.files[0])
            yield from _about_one_file(project.files[0])
        else:
            yield from _section("For the whole folder", facts.for_all(project))
            if self.shows_notes:
                assumed += facts.assumed_by_file(project)
            else:
                assumed.append(f"For what is assumed of each file, {ASK_FOR_NOTES}.")
        yield Heading("Assumptions")
        yield Items([f"It is {words.stamp(project.now)}.", *assumed])
        yield Summary(self.summary)

    def diagnostics(self) -> Iterator[Diagnostic]:
        for found in self._in_full:
            source = self._source(found.file, found.line) if found.line else ""
            yield Diagnostic(
                found.text, found.severity, found.code, found.file, found.line, source, found.fix
            )

    @cached_property
    def _cases(self) -> list[Case]:
        return [case for file in self.project.files for case in file.dags]

    @cached_property
    def _in_full(self) -> list[Finding]:
        """Notes are left out, but for the first of each code in a report on one file."""
        first = {found.code: found for found in reversed(self.findings)}
        return [
            found
            for found in self.findings
            if found.severity != "note"
            or self.shows_notes
            or (self.project.is_one_file and found is first[found.code])
        ]

    def _other_notes(self) -> Iterator[Block]:
        shown = set(self._in_full)
        counts = Counter(found.code for found in self.findings if found not in shown)
        lines = [
            f"[{code}], {words.count(count, 'time')}: {RULES[code].about.splitlines()[0]}"
            for code, count in counts.items()
        ]
        return _section(f"Notes (to see each, {ASK_FOR_NOTES})", lines)

    def _source(self, path: str, line: int) -> str:
        text = next((file.file.text for file in self.project.read if file.path == path), "")
        if not text and self.project.root:  # a module or a template that a DAG file uses
            with suppress(OSError):
                text = Path(path).read_text(encoding="utf-8", errors="replace")
        return "".join(text.split("\n")[line - 1 : line]).strip()

    def _runs(self) -> Iterator[Block]:
        project, cases = self.project, self._cases
        if (project.is_one_file or project.dag_id) and len(cases) <= MAX_IN_FULL:
            for case in cases:
                yield from _when_it_runs(case)
        elif cases and (project.is_one_file or self.shows_notes or len(cases) <= MAX_IN_BRIEF):
            yield Heading("When the DAGs run (for more, name one with --dag-id, or dag_id=)")
            yield Table([["DAG", "next start", "schedule"], *map(_in_brief, cases)])
        asked = [
            f"{case.dag.dag_id}: " * (len(cases) > 1) + " ".join(case.at.sentences)
            for case in cases
            if case.at
        ]
        yield from _section("At the time that you asked about", asked)


def _section(heading: str, items: Iterable[object]) -> Iterator[Block]:
    if said := list(dict.fromkeys(map(str, items))):
        yield Heading(heading)
        yield Items(said) if len(said) > 1 else Text(said[0])


def _capped(items: Iterable[object]) -> list[str]:
    said = list(dict.fromkeys(map(str, items)))
    more = len(said) - MAX_LISTED
    return [*said[:MAX_LISTED], f"and {more:,} more, in the JSON"] if more > 0 else said


def _when_it_runs(case: Case) -> Iterator[Block]:
    answer = answers.answer(case)
    yield Heading(f"When {case.dag.dag_id} runs on {case.version}")
    said = answer.schedule
    if backlog := answer.on_unpause:
        which = "dated" if backlog.runs == 1 else "from the one dated"
        since = backlog.first and f", {which} {words.stamp(backlog.first.interval.start)}"
        said += f" Unpausing starts {backlog}{since or ''}."
    yield Text(said)
    if answer.next_runs:
        zones = list(dict.fromkeys([UTC, case.dag.schedule_zone]))
        head = [*(f"next start, {zone}" for zone in zones), "ds"]
        rows: list[Sequence[str]] = [[*head, *(f"data interval, {zone}" for zone in zones)]]
        for run in answer.next_runs:
            starts = [words.stamp(run.start, zone).removesuffix(" UTC") for zone in zones]
            rows.append([*starts, run.ds, *(_span(run.info.interval, zone) for zone in zones)])
        yield Table(rows)
    yield Text(answer.no_more_runs or "")


def _in_brief(case: Case) -> list[str]:
    answer = answers.answer(case)
    if answer.next_runs:
        return [case.dag.dag_id, words.stamp(answer.next_runs[0].start), answer.schedule]
    return [case.dag.dag_id, "-", f"{answer.schedule} {answer.no_more_runs}"]


def _span(interval: Interval, zone: tzinfo) -> str:
    first, last = (words.moment(end, zone) for end in interval)
    return f"{first} to {last}" if interval.start < interval.end else f"just {first}"


def _about_one_file(file: CheckedFile) -> Iterator[Block]:
    left_out = "Calls that were not carried out (Airflow makes those it reaches at every parse)"
    yield from _section(left_out, _capped(file.loaded.not_carried_out))
    if not file.dags:
        return
    unknown = _capped(note for case in file.dags for note in case.dag.unknown_tasks)
    yield from _section("Its tasks are unknown. The dates above do not depend on them.", unknown)
    upgrade = upgrade_of(file)
    if file.loaded_on(AIRFLOW_2).defined and (upgrade.advice or upgrade.edit):
        yield Heading(f"From {AIRFLOW_2} to {AIRFLOW_3.name}")
        yield Items(upgrade.advice)
    if upgrade.edit:
        yield Text(f"With this edit, {AIRFLOW_3} gives the dates that {AIRFLOW_2.name} does:")
        yield Diff(upgrade.edit)
    checked = dict.fromkeys(each for case in file.dags for each in coverage.checked(case))
    unchecked = dict.fromkeys(each for case in file.dags for each in coverage.unchecked(case))
    yield Heading("What was checked")
    yield Text(f"Checked: {'; '.join(checked)}.")
    yield Text(f"Not checked: {'; '.join([*unchecked, facts.NEVER_CHECKED])}.")
