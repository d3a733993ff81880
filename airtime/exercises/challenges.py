"""A challenge is a story that a DAG file is put through, and the facts that it must lead to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile, zip_longest
from operator import eq
from typing import NamedTuple

from airtime.common.errors import AirtimeError
from airtime.common.times import When
from airtime.exercises.faults import Check, faults
from airtime.exercises.verdicts import Verdict
from airtime.loading import edits
from airtime.loading.source import AnySource, DagFile, as_file
from airtime.pictures.picture import Picture, heading, listing
from airtime.simulation.door import Simulation

LISTED = 4
Story = Callable[[Simulation, DagFile], Iterable[object]]
Sequel = Callable[[Simulation], Iterable[object]]


class Outcome(NamedTuple):
    """What a story or its sequel led to. A sequel is too long to have a picture."""

    version: str
    facts: list[str]
    faults: dict[Check, str]
    picture: Picture | None


@dataclass(frozen=True)
class Challenge:
    name: str
    lesson: str
    brief: str
    starter: DagFile
    solution: DagFile
    hints: tuple[str, ...]
    story: Story
    airflow: Sequence[str]
    now: When
    picture: Callable[[Simulation], Picture]
    later: Sequel | None = None

    def check(self, dag_file: AnySource) -> Verdict:
        """What is wanted is whatever the solution leads to, so any file that does so passes."""
        file = as_file(dag_file, self.starter.name)
        if file.text.split() == self.starter.text.split():
            return Verdict(
                None, "Not attempted yet: change the file, run its cell, and check again."
            )
        return replace(self._judge(file), changes=edits.diff(self.starter, file))

    def _judge(self, file: DagFile) -> Verdict:
        outcomes, picture = zip(self._wanted, self._play(file), strict=True), None
        try:
            for wanted, got in outcomes:
                new = (fault for kind, fault in got.faults.items() if kind not in wanted.faults)
                if miss := next(new, None) or _first_difference(wanted.facts, got.facts):
                    said = f"✗ Not yet, on Airflow {got.version}. {miss}"
                    return Verdict(False, said, _side_by_side(wanted, got))
                picture = got.picture or picture
        except AirtimeError as error:
            return Verdict(False, f"✗ Not yet. {error}")
        return Verdict(True, "✓ Solved: your file does what the brief asks for.", picture)

    @cached_property
    def _wanted(self) -> list[Outcome]:
        return list(self._play(self.solution))

    def _play(self, file: DagFile) -> Iterator[Outcome]:
        """Yields outcomes one by one, so that a file that is wrong at once is not played on."""
        sims = {version: _stopping_at_a_problem(version, self.now) for version in self.airflow}
        for sim in sims.values():
            facts = list(map(str, self.story(sim, file)))
            yield Outcome(sim.version.name, facts, faults(sim), self.picture(sim))
        if self.later:
            for sim in sims.values():
                facts = list(map(str, self.later(sim)))
                yield Outcome(sim.version.name, facts, faults(sim), None)


def _stopping_at_a_problem(version: str, now: When) -> Simulation:
    def stop(_: str) -> None:
        if any(loaded.problem for loaded in sim.db.parsed.values()):
            raise AirtimeError(sim.remarks[0].text)

    sim = Simulation(version, now, say=stop)
    return sim


def _side_by_side(wanted: Outcome, got: Outcome) -> Picture | None:
    """Both pictures. If they look alike, the facts are listed from the first that differs."""
    if wanted.facts == got.facts:
        return got.picture
    same = len(list(takewhile(bool, map(eq, wanted.facts, got.facts))))

    def side(title: str, outcome: Outcome) -> Picture:
        part = heading(title, "") + outcome.picture if outcome.picture else heading(title, "")
        if str(wanted.picture) == str(got.picture):
            part += listing("\n".join(outcome.facts[same:][:LISTED]) or "nothing more")
        return part

    return side("Wanted", wanted) + side("Got", got)


def _first_difference(wanted: list[str], got: list[str]) -> str | None:
    for expected, actual in zip_longest(wanted, got):
        if expected != actual:
            if actual is None or (expected and actual in wanted and expected not in got):
                return f"Missing: {expected}."
            if (
                expected is None
                or (expected in got and actual not in wanted)
                or got.count(actual) > 1
            ):
                return f"Not wanted: {actual}."
            return f"Wanted: {expected}. Got: {actual}."
    return None
