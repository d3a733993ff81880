"""The answer to `compare`: in words, as a picture, and as data."""

import os
from collections.abc import Iterator, Mapping
from datetime import date
from itertools import groupby
from typing import Any

from airtime import options
from airtime.analysis.compare import drawing, empty
from airtime.analysis.compare.change import Change
from airtime.analysis.compare.faults import Faults, faults_in
from airtime.analysis.compare.playing import Played, Story, play
from airtime.analysis.compare.remedies import Remedy, remedies
from airtime.analysis.document import Block, Document, Heading, Text
from airtime.analysis.history import Unknown
from airtime.common import markup, words
from airtime.common.times import When
from airtime.loading.source import AnySource
from airtime.pictures.picture import STILLS, Picture, heading, paragraph
from airtime.pictures.shapes import MUTED, TEXT, Ink
from airtime.timetables.base import Interval

LISTED = 5


def compare(
    old: AnySource,
    new: AnySource,
    at: When,
    airflow: str | float = "3.3",
    *,
    dag_id: str | None = None,
    config: Mapping[str, object] | None = None,
    variables: Mapping[str, Any] | None = None,
) -> "Comparison":
    """Rehearse a change: the old file has been running, and the new one replaces it at `at`.

    With airflow="upgrade", Airflow goes from 2.11 to 3.3 at that moment, and `new` may be the
    same file as `old`. Name a `dag_id` if the old file has more than one DAG.
    """
    return Comparison(Change.of(old, new, at, airflow, dag_id, config, variables))


class Comparison(Document):
    def __init__(self, change: Change) -> None:
        self.change, self.secrets = change, change.secrets
        self.old, self.new = (side.dag for side in change.sides)
        self.story = Story([], [])
        self.faults: Faults | None = None
        self.unknown: str | None = None  # why there are no faults to give
        self.remedies: list[Remedy] = []
        try:
            self.story = play(change)
            self.faults = faults_in(change, self.story)
            self.remedies = remedies(change, self.story, self.faults)
        except Unknown as why:
            self.unknown = str(why)

    @property
    def starts_at_once(self) -> int:
        return sum(run.run_after <= self.change.at for run in self.story.after)

    @property
    def is_renamed(self) -> bool:
        return self.old.dag_id != self.new.dag_id

    @property
    def knows_tasks(self) -> bool:
        return not (self.old.unknown_tasks or self.new.unknown_tasks)

    @property
    def tasks_removed(self) -> list[str]:
        return sorted(self.old.tasks.keys() - self.new.tasks.keys()) if self.knows_tasks else []

    @property
    def tasks_added(self) -> list[str]:
        return sorted(self.new.tasks.keys() - self.old.tasks.keys()) if self.knows_tasks else []

    @property
    def verdict(self) -> str:
        """One of "faults", "clean" and "unknown"."""
        if not self.faults:
            return "unknown"
        if self.faults.found or self.is_renamed or self.tasks_removed:
            return "faults"
        return "clean" if self.knows_tasks and not self.change.sides[1].loaded.doubts else "unknown"

    def facts(self) -> dict[str, Any]:
        """As JSON can hold it. What is unknown is None, never an empty list."""
        faults, (old, new) = self.faults, self.change.sides
        return {
            "verdict": self.verdict,
            "unknown": self.unknown,
            "at": self.change.at.isoformat(),
            "airflow": "upgrade" if self.change.is_upgrade else new.version.name,
            "old_dag_id": old.dag.dag_id,
            "new_dag_id": new.dag.dag_id,
            "judged_by": faults and ("data_interval" if faults.by_interval else "ds"),
            "never_covered": faults and _iso(faults.never_covered),
            "covered_twice": faults and _iso(faults.covered_twice),
            "ds_missed": faults and [*map(str, faults.ds_missed)],
            "ds_repeated": faults and [*map(str, faults.ds_repeated)],
            "changed_work": faults and faults.work.faults,
            "empty_runs": faults and [run.date.isoformat() for run in self.story.empty_after],
            "starts_at_once": faults and self.starts_at_once,
            "dags_losing_history": [old.dag.dag_id] if self.is_renamed else [],
            "tasks_losing_history": self.tasks_removed if self.knows_tasks else None,
            "tasks_without_history": self.tasks_added if self.knows_tasks else None,
            "remedy": self.remedies[0].data if self.remedies else None,
            "other_remedies": [remedy.data for remedy in self.remedies[1:]],
            "assumptions": [*self._assumptions()],
        }

    def title(self) -> str:
        old, new = self.change.versions
        what = f"the upgrade from {old} to {new}" if self.change.is_upgrade else f"an edit on {new}"
        return f"{self.old.dag_id}: {what}, at {words.stamp(self.change.at)}"

    def findings(self) -> list[str]:
        """The worst first."""
        dates = self._dates(self.faults) if self.faults else [f"Dates: unknown. {self.unknown}"]
        doubts = (
            f"Unknown: the new file may not load. {doubt}"
            for doubt in self.change.sides[1].loaded.doubts
        )
        return [*map(self.secrets.hide, [*doubts, *dates, *self._history()])]

    def advice(self) -> list[str]:
        if not (self.faults and self.faults.found):
            return []
        if not self.remedies:
            return ["airtime found no fix that avoids both missed and repeated work."]
        first, *others = (remedy.text for remedy in self.remedies)
        return [f"A fix for the dates, checked by simulating it: {first}"] + [
            f"Or, also checked: {text}" for text in others
        ]

    def picture(self, shown: Interval | None = None) -> Picture:
        if not self.faults:
            return paragraph("The dates are unknown, so there is nothing to draw.")
        shown = shown or drawing.window(self.change, self.faults)
        alt = "The runs before the change, above the runs after it."
        return drawing.draw(self.change, self.story, self.faults, shown, alt)

    def blocks(self) -> Iterator[Block]:
        yield from self._above_the_picture()
        yield from self._below_the_picture()

    def _above_the_picture(self) -> list[Block]:
        tone = {"faults": "bad", "clean": "good", "unknown": ""}[self.verdict]
        first, *others = self.findings()
        return [Heading(self.title()), Text(first, tone), *map(Text, others)]

    def _below_the_picture(self) -> list[Block]:
        advice, details = self.advice(), self._details()
        return [
            Heading("What to do" if advice else ""),
            *map(Text, advice),
            Heading("Details"),
            *(Text(text, "muted") for text in details),
        ]

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        shown = (
            self._still().still() if os.environ.get(STILLS) else {"text/html": self._repr_html_()}
        )
        return shown | {"text/plain": repr(self)}

    def _still(self) -> Picture:
        """The page as one picture, since a notebook that is not trusted hides SVG."""

        def lines(texts: list[str], ink: Ink = TEXT) -> Picture:
            return paragraph(words.printable(self.secrets.hide("\n".join(texts))), ink)

        top = heading(words.printable(self.title()), "") + lines(self.findings())
        return top + self.picture() + lines(self.advice()) + lines(self._details(), MUTED)

    def _repr_html_(self) -> str | None:  # type: ignore[override]
        if os.environ.get(STILLS):
            return None
        blocks = [block.html() for block in self._shown()]
        if self.faults:
            blocks.insert(len(self._above_the_picture()), self.picture().html())
        return markup.STYLE + markup.plain("".join(blocks))

    def _dates(self, faults: Faults) -> Iterator[str]:
        yield from faults.work.faults
        if faults.in_dates and not faults.found:
            yield "The dates move, but the tasks do the same work, so none is lost or repeated."
        if not (faults.in_dates or faults.found):
            covered = "No time is left out or covered twice, and no" if faults.by_interval else "No"
            yield f"{covered} ds is missed or repeated."
        if faults.never_covered:
            yield f"Never covered: {_spans(faults.never_covered)}."
        if faults.covered_twice:
            yield f"Covered twice: {_spans(faults.covered_twice)}."
        if faults.ds_missed:
            getter = "task" if self.story.empty_after else "run"
            yield f"No {getter} gets ds {_days(faults.ds_missed)}."
        if faults.ds_repeated:
            yield f"Runs on both sides of the change get ds {_days(faults.ds_repeated)}."
        yield from self._empty_runs()
        if not faults.by_interval:
            before, after = (any(run.date == run.interval.end for run in s) for s in self.story)
            which = "" if before and after else f" {'before' if before else 'after'} the change"
            yield (
                f"The runs{which} have no data interval, so this is judged by ds and logical "
                "date. What time a task reads is up to its own code."
            )
        count, limit = self.starts_at_once, self.new.max_active_runs
        pace = f", {limit} at a time" if count > limit else ""
        runs = words.count(count, "run") if count else "No run"
        yield f"{runs} start{'s' * (count < 2)} at once{pace}."

    def _empty_runs(self) -> Iterator[str]:
        if runs := self.story.empty_after:
            first, last = (words.stamp(run.date) for run in (runs[0], runs[-1]))
            made = (
                f"{len(runs):,} runs are made but are empty, dated {first} to {last}"
                if len(runs) > 1
                else f"1 run is made but is empty, dated {first}"
            )
            yield (
                f"{made}. A run gets only the tasks whose start_date and end_date include its "
                "date. With none, it turns green and covers nothing."
            )
            if self.story.after[-1].is_empty and not empty.work_starts_after(
                self.new, runs[-1].date
            ):
                yield "The comparison stops there, but any later run is empty too."
        if earlier := [run for run in self.story.before if run.is_empty]:
            last = words.stamp(earlier[-1].date)
            yield (
                f"The old file has made empty runs, the last dated {last}. "
                "The work that they did not do is not counted against the change."
            )

    def _history(self) -> Iterator[str]:
        if self.is_renamed:
            yield (
                f"{self.new.dag_id} is a new DAG to Airflow. It starts with no history: the runs "
                f"so far stay under {self.old.dag_id}, which is no longer listed."
            )
        if not self.knows_tasks:
            yield "Which tasks keep their history is unknown, since not all the tasks are known."
        if self.tasks_removed:
            yield (
                "Removed from the DAG, so new runs do not have them: "
                f"{words.some(self.tasks_removed, LISTED)}."
            )
        if self.tasks_added:
            yield f"New to the DAG, so with no history: {words.some(self.tasks_added, LISTED)}."

    def _details(self) -> list[str]:
        if not self.faults:
            return [*self._assumptions()]
        return [
            f"The last run before the change {_run(self.story.before[-1])}.",
            f"The first run after it {_run(self.story.after[0])}.",
            " ".join(self._assumptions()),
        ]

    def _assumptions(self) -> Iterator[str]:
        yield "It is assumed that the old file has made every run, and that tasks succeed at once."
        if self.is_renamed:
            yield f"{self.new.dag_id} is assumed to be unpaused as soon as it is deployed."
        if self.change.is_upgrade:
            yield "The upgrade takes no time, and a setting not in config gets the new default."
        if any(side.loaded.unregistered for side in self.change.sides):
            yield "A plugin is assumed to register the timetable."
        if self.change.not_simulated:
            yield options.not_simulated_sentence(list(self.change.not_simulated))
        assumed = (each.sentence for side in self.change.sides for each in side.loaded.assumptions)
        yield from dict.fromkeys(assumed)
        notes = (str(note) for side in self.change.sides for note in side.loaded.notes)
        yield from dict.fromkeys(notes)


def _iso(spans: list[Interval]) -> list[list[str]]:
    return [[start.isoformat(), end.isoformat()] for start, end in spans]


def _span(span: Interval) -> str:
    return f"{words.stamp(span.start)} to {words.stamp(span.end)}"


def _spans(spans: list[Interval]) -> str:
    said = [f"{_span(span)} ({words.length(span.end - span.start)})" for span in spans]
    return words.some(said, LISTED)


def _days(days: list[date]) -> str:
    """All of them. Many days in a row are given by the first and the last."""
    parts = []
    for _, row in groupby(enumerate(days), lambda pair: pair[1].toordinal() - pair[0]):
        texts = [str(day) for _, day in row]
        parts += [f"{texts[0]} to {texts[-1]}"] if len(texts) > LISTED else texts
    return words.listing(parts)


def _run(run: Played) -> str:
    covers = f", and covers {_span(run.interval)}" if run.date < run.interval.end else ""
    does = ", and is empty" if run.is_empty else covers
    return f"starts {words.stamp(run.start)} with ds {run.date:%Y-%m-%d}{does}"
