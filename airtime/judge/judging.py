"""Takes two plays through the awkward story, and compares them as they go."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from airtime.common import words
from airtime.judge import sentences, story
from airtime.judge.differences import Difference, Kind, differences
from airtime.judge.free import Free
from airtime.judge.play import Event, Play
from airtime.judge.standard import Standard
from airtime.judge.work import Sort, Work, work_in

CLOCK_CHANGE = timedelta(hours=1)


class Comparison(NamedTuple):
    differences: list[Difference]
    sentence: str | None  # on the first of them; None if the work is the same
    version: str  # of the Airflow on which that happened
    wanted: list[Work]
    got: list[Work]

    def lines(self) -> tuple[list[str], list[str]]:
        """The work that was wanted, and the work that was done, from the first difference on."""
        if not self.differences:
            return [], []
        since = self.differences[0].start
        wanted, got = ([it for it in side if it.start >= since] for side in (self.wanted, self.got))
        return list(map(sentences.line, wanted)), list(map(sentences.line, got))

    @property
    def unseen(self) -> list[str]:
        """The tasks that run Python code, and so were judged only by their runs' dates."""
        return sorted({work.task_id for work in self.got if work.deed.sort is Sort.CODE})


class Judge:
    """It takes over the wanted play, in which each task should have had a chance to run."""

    def __init__(self, wanted: Play, free: Free) -> None:
        sim, self._wanted = wanted.sim, wanted
        self._standard = Standard(work_in(sim), free)
        self._parts: list[tuple[list[Event], list[Work]]] = []
        self._play([Event(sim.now)])
        self._play(list(story.troubles(sim, self._standard)))
        self._horizon = sim.now + story.LONG
        self._play([story.ordinary_days(sim)])
        self._pause, _ = story.longest_pause(sim, self._horizon)

    def _play(self, events: list[Event]) -> None:
        self._wanted.follow(events)
        self._parts.append((events, work_in(self._wanted.sim)))

    def compare(self, got: Play) -> Iterator[Comparison]:
        """As it is now, after the troubles, and after a long time. To stop early saves time."""
        standard, sim = self._standard, got.sim
        for events, wanted in self._parts:
            got.follow(events)
            done = work_in(sim)
            found = differences(standard, wanted, done, sim.began, sim.now)
            sentence, version = None, sim.version.name
            if found:
                sentence, version = self._sentence(found[0], got), found[0].work.version
            elif events is self._parts[-1][0]:
                sentence = self._stops(got)
            yield Comparison(found, sentence, version, *map(standard.judged, (wanted, done)))

    def _sentence(self, difference: Difference, got: Play) -> str:
        text = sentences.sentence(difference, got.sim, self._standard.free)
        play = self._wanted if difference.kind is Kind.LOST else got
        scene = play.scene_at(difference.work.start)
        return f"{scene}, {text[0].lower()}{text[1:]}" if scene else text

    def _stops(self, got: Play) -> str | None:
        pause, since = story.longest_pause(got.sim, self._horizon)
        if pause <= self._pause + CLOCK_CHANGE:
            return None
        return f"After the run due at {words.stamp(since)}, none is due for {words.length(pause)}."
