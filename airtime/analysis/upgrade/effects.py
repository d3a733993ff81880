"""What the upgrade does to one DAG's work, judged on a few of its runs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from airtime.analysis.history import last_runs
from airtime.analysis.names import mentions
from airtime.analysis.upgrade.schedules import loses_catchup
from airtime.common import words
from airtime.common.times import SECOND
from airtime.judge.differences import Difference, Kind
from airtime.judge.what_if import date_readers, run_of, sentence, what_if, work_of
from airtime.model.definitions import Dag
from airtime.model.rows import RunType
from airtime.model.run_facts import RunFacts
from airtime.timetables.base import Interval, NoAnswer, RunInfo
from airtime.versions import AIRFLOW_2 as OLD
from airtime.versions import AIRFLOW_3 as NEW

COMPARED = 3  # runs
Runs = tuple[list[RunFacts], list[RunFacts]]  # on Airflow 2, and on Airflow 3


class Effect(NamedTuple):
    text: str
    changes_work: bool
    fails: bool = False


@dataclass
class DagUpgrade:
    before: Dag
    after: Dag | None  # None if the file cannot be made to load
    now: datetime
    triggers: frozenset[bool] = frozenset()  # for the tasks that trigger it: with a date or not
    is_stuck: bool = False  # it never runs on Airflow 2, so it has no dates to keep

    @cached_property
    def dates(self) -> Effect | None:
        """The names that Airflow 3 lacks are another matter, so the old tasks get the new dates."""
        if not (new := self.after) or self.is_stuck:
            return None
        was, will_be = self.before.timetable.describe(), new.timetable.describe()
        if was != will_be:
            return Effect(f"It is set to run {was} on {OLD}, and {will_be} on {NEW}.", True)
        moved = None
        for old_runs, new_runs in self._scheduled(new):
            if old_runs != new_runs:
                said = _other_dates(old_runs, new_runs)
                work = (work_of(self.before, OLD, runs) for runs in (old_runs, new_runs))
                if found := what_if(*work):
                    return Effect(f"{said} {sentence(found[0])}", True)
                same = "Its tasks do the same work" if self._reads_dates else "No task takes a date"
                moved = moved or Effect(f"{said} {same}, so no work is lost or repeated.", False)
        return moved

    @cached_property
    def catchup(self) -> Effect | None:
        if not self.after or self.is_stuck or not loses_catchup(self.before, self.after):
            return None
        if not self.after.timetable.periodic:
            return None
        said = f"catchup is not set, so it goes from True to False on {NEW}."
        if self._reads_dates:
            return Effect(f"{said} After a pause or an outage, the missed dates get no run.", True)
        return Effect(f"{said} No task takes a date, so the next run does the same work.", False)

    @cached_property
    def undated(self) -> Effect | None:
        """In the runs that an asset or another DAG starts."""
        for who, (_, runs) in self._caused(self.after) if self.after else ():
            if not runs[0].logical_date and (found := self.without_a_date(runs[0])):
                what = sentence(found[0])
                said = f"On {NEW}, a run that {who} starts has no dates. {what}"
                return Effect(said, True, found[0].kind is Kind.NEWLY_FAILING)
        return None

    def without_a_date(self, run: RunFacts) -> list[Difference]:
        assert self.after
        dated = run_of(_triggered_at(self.now, self.after), self.now, run.run_type)
        return what_if(*(work_of(self.after, NEW, [each]) for each in (dated, run)))

    def objection_to(self, edited: Dag) -> str | None:
        """Why this DAG on Airflow 3 would not do the old work."""
        old = self.before
        if old.timetable.describe() != edited.timetable.describe():
            return f"It would run {edited.timetable.describe()}."
        if loses_catchup(old, edited) and self._reads_dates:
            return "It would not catch up on missed dates."
        # A task with a name that is left to fix by hand is judged by its dates, as it was written.
        left = {each.use.task.task_id for each in mentions.lost_names(edited, NEW)}
        fixed = replace(edited, tasks={k: v for k, v in edited.tasks.items() if k not in left})
        unfixed = replace(
            old, tasks={k: v for k, v in old.tasks.items() if k in left}, unknown_tasks=()
        )
        caused = (runs for _, runs in self._caused(edited))
        for old_runs, new_runs in (*self._scheduled(edited), *caused):
            got = work_of(fixed, NEW, new_runs) + work_of(unfixed, OLD, new_runs)
            if found := what_if(work_of(old, OLD, old_runs), got):
                return sentence(found[0])
        return None

    @cached_property
    def _reads_dates(self) -> bool:
        run = run_of(Interval(self.now, self.now), self.now)
        return bool(date_readers(self.before, OLD, run))

    def _scheduled(self, new: Dag) -> Iterator[Runs]:
        """The next runs. If they differ, also those at which the day, month and year all end."""
        new_year = datetime(self.now.year + 1, 1, 1, tzinfo=UTC) - SECOND
        for when in (self.now, new_year):
            if not (last := self._last_run_by(when)):
                return
            old_runs, new_runs = (
                [
                    run_of(*run)
                    for run in islice(
                        dag.timetable.runs(last.interval, dag.restriction, when), COMPARED
                    )
                ]
                for dag in (self.before, new)
            )
            if old_runs:
                yield old_runs, new_runs
            if old_runs == new_runs:
                return

    def _last_run_by(self, when: datetime) -> RunInfo | None:
        """On Airflow 2. The first run, if none is due by then."""
        timetable, dates = self.before.timetable, self.before.restriction
        try:
            first = timetable.next_run(None, dates, self.now) if timetable.periodic else None
        except NoAnswer:
            return None
        return first and last_runs(self.before, first, when)[-1]

    def _caused(self, new: Dag) -> Iterator[tuple[str, Runs]]:
        """The runs that the files themselves cause, each with what starts it."""
        now = self.now
        was, will_be = (_triggered_at(now, dag) for dag in (self.before, new))
        if self.before.assets:
            old_run = run_of(was, now, RunType.DATASET_TRIGGERED)
            yield "an asset", ([old_run], [run_of(None, now, RunType.ASSET_TRIGGERED)])
        for has_a_date in sorted(self.triggers):
            run = run_of(will_be if has_a_date else None, now, RunType.OPERATOR_TRIGGERED)
            yield "TriggerDagRunOperator", ([run_of(was, now, RunType.MANUAL)], [run])


def _triggered_at(now: datetime, dag: Dag) -> Interval:
    """A timetable of one's own may have no interval for such a run, on either version."""
    try:
        return dag.timetable.manual_interval(now)
    except NoAnswer:
        return Interval(now, now)


def _other_dates(old: list[RunFacts], new: list[RunFacts]) -> str:
    for one, other in zip(old, new, strict=False):
        was, will_be = words.stamp(one.run_after), words.stamp(other.run_after)
        if was != will_be:
            return f"Runs start at other times: {was} on {OLD}, {will_be} on {NEW}."
        if one != other:
            return (
                f"The run that starts at {was} has {_covering(one)} on {OLD}, and "
                f"{_covering(other)} on {NEW}."
            )
    return f"Its schedule ends with another run on {NEW}."


def _covering(run: RunFacts) -> str:
    assert run.interval
    start, end = run.interval
    interval = f"an interval of {words.length(end - start)}" if start < end else "no interval"
    return f"ds {start:%Y-%m-%d} and {interval}"
