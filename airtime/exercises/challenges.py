"""A challenge is a story that a DAG file is put through, and the work that it must lead to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.common.times import When
from airtime.exercises import facts
from airtime.exercises.faults import Check, failures, faults
from airtime.exercises.verdicts import Verdict
from airtime.judge import Comparison, Free, Judge, Play, Scene
from airtime.loading import edits
from airtime.loading.source import AnySource, DagFile, as_file
from airtime.pictures.picture import Picture, heading, listing
from airtime.simulation.door import Simulation

LISTED = 4
SOLVED = "✓ Solved: your file does what the brief asks for."
Story = Callable[[Simulation, DagFile], Iterable[object] | None]
Sequel = Callable[[Simulation], Iterable[object] | None]


class Outcome(NamedTuple):
    """What a story or its sequel led to. A sequel is too long to have a picture."""

    play: Play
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
    free: Free = field(default_factory=Free)

    def check(self, dag_file: AnySource) -> Verdict:
        """What is wanted is whatever the solution leads to, so any file that does so passes."""
        file = as_file(dag_file, self.starter.name)
        if file.text.split() == self.starter.text.split():
            return Verdict(None, "Not attempted yet: change the file, run it, and check again.")
        try:
            has_facts = any(outcome.facts for outcome in self._wanted)
            verdict = self._by_facts(file) if has_facts else self._by_work(file)
        except AirtimeError as error:
            verdict = Verdict(False, f"✗ Not yet. {error}")
        return replace(verdict, changes=edits.diff(self.starter, file))

    def _by_facts(self, file: DagFile) -> Verdict:
        picture = None
        for wanted, got in zip(self._wanted, self._play(file), strict=True):
            miss = _new_fault(wanted.faults, got.faults)
            if miss := miss or facts.first_difference(wanted.facts, got.facts):
                same = facts.in_common(wanted.facts, got.facts)
                both = _side_by_side(wanted, got, wanted.facts[same:], got.facts[same:])
                return _not_yet(got.version, miss, both)
            picture = got.picture or picture
        return Verdict(True, SOLVED, picture)

    def _by_work(self, file: DagFile) -> Verdict:
        """Every version gets through one part of the story before any goes on to the next."""
        plays = list(zip(self._judges, self._wanted, list(self._play(file)), strict=False))
        for part in zip(*(judge.compare(got.play) for judge, _, got in plays), strict=True):
            for found, (_, wanted, got) in zip(part, plays, strict=True):
                new = faults(got.play.sim)
                new.pop(failures, None)  # the judge knows which failures are the story's own
                if fault := _new_fault(wanted.faults, new):
                    return _not_yet(found.version, fault, _side_by_side(wanted, got, [], []))
                if found.sentence:
                    both = _side_by_side(wanted, got, *found.lines())
                    return _not_yet(found.version, found.sentence, both)
        return Verdict(True, SOLVED + _unseen(found), got.picture)

    @cached_property
    def _wanted(self) -> list[Outcome]:
        return list(self._play(self.solution))

    @cached_property
    def _judges(self) -> list[Judge]:
        """From plays of their own, so that an interrupt leaves none half played."""
        outcomes = list(self._play(self.solution))[: len(self.airflow)]
        return [Judge(wanted.play, self.free) for wanted in outcomes]

    def _play(self, file: DagFile) -> Iterator[Outcome]:
        """Yields outcomes one by one, so that a file that is wrong at once is not played on."""
        plays = [Play(_stopping_at_a_problem(version, self.now)) for version in self.airflow]
        for play in plays:
            outcome, picture = _outcome(play, self.story(play.sim, file)), None
            with suppress(AirtimeError):  # a wrong file may lack what the picture is to show
                picture = self.picture(play.sim)
            yield outcome._replace(picture=picture)
        if self.later:
            yield from (_outcome(play, self.later(play.sim)) for play in plays)


def _outcome(play: Play, told: Iterable[object] | None) -> Outcome:
    found = []
    for item in () if told is None else told:
        if isinstance(item, Scene):
            play.begin(item)
        else:
            found.append(str(item))
    return Outcome(play, play.sim.version.name, found, faults(play.sim), None)


def _stopping_at_a_problem(version: str, now: When) -> Simulation:
    def stop(_: str) -> None:
        if any(loaded.problem for loaded in sim.db.parsed.values()):
            raise AirtimeError(sim.remarks[0].text)

    sim = Simulation(version, now, say=stop)
    return sim


def _new_fault(wanted: dict[Check, str], got: dict[Check, str]) -> str | None:
    return next((fault for kind, fault in got.items() if kind not in wanted), None)


def _not_yet(version: str, sentence: str, picture: Picture) -> Verdict:
    return Verdict(False, f"✗ Not yet, on Airflow {version}. {sentence}", picture)


def _unseen(found: Comparison) -> str:
    if not found.unseen:
        return ""
    tasks = words.listing(found.unseen)
    return f" airtime does not run Python code, so it checked only when {tasks} would run."


def _side_by_side(
    wanted: Outcome, got: Outcome, wanted_lines: list[str], got_lines: list[str]
) -> Picture:
    """The pictures, and the lines from where the two first differ."""

    def side(title: str, outcome: Outcome, lines: list[str]) -> Picture:
        part = heading(title, "") + outcome.picture if outcome.picture else heading(title, "")
        if wanted_lines or got_lines:
            part += listing("\n".join(lines[:LISTED]) or "nothing more")
        return part

    return side("Wanted", wanted, wanted_lines) + side("Got", got, got_lines)
