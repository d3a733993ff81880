"""What moving a DAG file from Airflow 2 to Airflow 3 changes, and the edit that prevents it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from airtime.analysis.findings import place_at, split_place
from airtime.analysis.names import mentions
from airtime.analysis.project import CheckedFile, Project
from airtime.analysis.upgrade import mending, schedules
from airtime.analysis.upgrade.blockers import Blocker, blockers
from airtime.analysis.upgrade.effects import DagUpgrade
from airtime.common import words
from airtime.judge.what_if import run_of
from airtime.loading import edits
from airtime.loading.source import DagFile
from airtime.model.definitions import Dag
from airtime.model.loaded import Loaded, Problem
from airtime.model.rows import RunType
from airtime.versions import AIRFLOW_2 as OLD
from airtime.versions import AIRFLOW_3 as NEW
from airtime.versions import Version

DEPLOY_FIRST = (
    f"Deploy the timetable on {OLD}, before the upgrade. Once {NEW} has made a run without it, "
    "naming it skips an interval. To fill that gap, delete the runs whose interval is an instant, "
    "and backfill from the last date that Airflow 2 covered."
)
ONLY_THIS_DAG = "The edit is for this DAG. Others in the file may need their own."
KEEPS_ITS_DATES = "Its scheduled runs keep their dates."


class Patch(NamedTuple):
    file: DagFile | None
    advice: list[str]


class Upgrade:
    """Each part is worked out when it is first asked for, since each may read the file again."""

    def __init__(self, file: CheckedFile) -> None:
        self._file, self._now = file, file.project.now
        self._old = file.loaded_on(OLD)

    @cached_property
    def after(self) -> Loaded:
        """The file on Airflow 3, once what stops it from loading there has been respelt."""
        return self._read(self._respelt[0], NEW)

    @cached_property
    def hidden(self) -> Problem | None:
        """An import error on Airflow 3 that is none of the known spellings."""
        (respelt, left), problem = self._respelt, self.after.problem
        if self.after.defined or not (problem and problem.certain):
            return None
        place, (line, module) = problem.place, split_place(problem.place)
        if line and not module:
            place = place_at(edits.line_before(self._file.file, respelt, line))
        is_known = any(place == each.place or each.message in problem.message for each in left)
        return None if is_known else replace(problem, place=place)

    @cached_property
    def dags(self) -> dict[str, DagUpgrade]:
        project = self._file.project
        now = max(self._now, project.unpaused or self._now)
        return {
            name: DagUpgrade(
                dag,
                self.after.defined.get(name),
                now,
                _triggers_of(dag, project),
                self._is_stuck(dag),
            )
            for name, dag in self._old.defined.items()
        }

    @property
    def patched(self) -> str | None:
        """The whole file after the edit, if its runs then do the same work on Airflow 3."""
        return self._patch.file.text if self._patch.file else None

    @property
    def edit(self) -> str | None:
        return edits.diff(self._file.file, self._patch.file) if self._patch.file else None

    @property
    def advice(self) -> list[str]:
        return self._patch.advice

    def _read(self, file: DagFile, version: Version) -> Loaded:
        if file == self._file.file:
            return self._file.loaded_on(version)
        return replace(self._file.subject, file=file).loaded(version, self._now)

    @cached_property
    def _blockers(self) -> list[Blocker]:
        if not self._old.defined or self._file.loaded_on(NEW).defined:
            return []
        return blockers(self._file.subject, self._old)

    @cached_property
    def _respelt(self) -> tuple[DagFile, list[Blocker]]:
        """With the spellings that are left to fix by hand."""
        if not self._blockers:
            return self._file.file, []
        zone = next(iter(self._old.defined.values())).zone
        return mending.respelt(self._file.file, self._blockers, self._now, zone)

    def _is_stuck(self, dag: Dag) -> bool:
        """Whether its start_date runs away from its first run."""
        if not (self._old.start_date_moves and dag.timetable.periodic):
            return False
        first = next(dag.timetable.runs(None, dag.restriction, self._now), None)
        if not first or first.run_after <= self._now:
            return False
        then = self._file.subject.loaded(OLD, first.run_after).defined.get(dag.dag_id, dag)
        return (then.restriction.earliest or first.run_after) > first.interval.start

    def _never_runs(self, each: DagUpgrade) -> bool:
        """On Airflow 2, a schedule gives no run without a start_date that stands still."""
        dag = each.before
        return each.is_stuck or (dag.timetable.periodic and not dag.restriction.earliest)

    @cached_property
    def _patch(self) -> Patch:
        """Whatever goes wrong with one file, the others still get their edits."""
        try:
            return self._checked_edit()
        except Exception as error:
            why = self._file.project.secrets.cover_sentence(str(error))
            return Patch(None, [f"airtime could not check the upgrade: {why}"])

    def _checked_edit(self) -> Patch:
        if not self._old.defined:
            return Patch(None, [f"There is nothing to compare. {_trouble(self._old, OLD)}"])
        places = [each.place for each in (*self._respelt[1], self.hidden) if each]
        if by_hand := words.listing(dict.fromkeys(places)) if places else "":
            return Patch(None, [f"airtime has no edit for {by_hand}. Fix that by hand first."])
        asked = {case.dag.dag_id for case in self._file.dags} & self.dags.keys() or self.dags.keys()
        lines = {self.dags[name].before.written.place for name in asked}
        dags = [each for each in self.dags.values() if each.before.written.place in lines]
        if not all(each.after for each in dags):
            return Patch(None, [_trouble(self.after, NEW)])
        file, not_kept = self._edited(dags)
        if file == self._file.file and all(map(self._never_runs, dags)):
            return Patch(None, [f"It has no next run on {OLD}, so there are no dates to keep."])
        if file == self._file.file and not any(each.dates or each.catchup for each in dags):
            return Patch(None, [KEEPS_ITS_DATES])

        if self._has_a_supplied_zone(file):
            return Patch(None, ["airtime found no edit that leaves out the supplied time zone."])
        loaded = self._read(file, NEW)
        for each in dags:
            dag = loaded.defined.get(each.before.dag_id)
            if why := each.objection_to(dag) if dag else _trouble(loaded, NEW):
                said = f"airtime found no edit with which {each.before.dag_id} does the same work."
                return Patch(None, [*not_kept, f"{said} {why}"])
        if file == self._file.file:
            return Patch(None, not_kept)
        return Patch(file, [*not_kept, *self._about_the_edit(file, loaded, dags)])

    def _edited(self, dags: list[DagUpgrade]) -> tuple[DagFile, list[str]]:
        """With a sentence for each schedule that is left as it is."""
        file, not_kept = self._respelt[0], []
        pairs = [(each.before, each.after, self._never_runs(each)) for each in dags if each.after]
        file = mending.with_new_names(
            file, [replace(new, timetable=old.timetable) for old, new, _ in pairs]
        )
        calls = {
            edits.call_number(self._file.file, old): (old, new)
            for old, new, never_runs in pairs
            if not never_runs
            and (schedules.loses_catchup(old, new) or schedules.loses_intervals(old, new))
        }
        for call, (old, new) in calls.items():
            try:
                if call is None:
                    raise schedules.NoEdit("this file does not call DAG itself")
                if schedules.loses_catchup(old, new):
                    file = edits.with_argument(file, call, "catchup", "True")
                if schedules.loses_intervals(old, new):
                    file = schedules.with_intervals(file, call, old)
            except schedules.NoEdit as why:
                not_kept.append(f"airtime does not edit the schedule of {old.dag_id}: {why}.")
        return file, not_kept

    def _has_a_supplied_zone(self, edited: DagFile) -> bool:
        """Of all that an edit writes, only a time zone comes from a DAG and not from its text."""
        project, before = self._file.project, self._file.file.text
        zones = {str(dag.zone) for dag in self._old.defined.values()} - {"UTC"}
        added = [zone for zone in zones if zone in edited.text and zone not in before]
        supplied = str([*project.variables.values(), *project.config.values()]).lower()
        return any(zone.lower() in supplied for zone in added)

    def _about_the_edit(
        self, file: DagFile, loaded: Loaded, dags: list[DagUpgrade]
    ) -> Iterator[str]:
        edited = [replace(each, after=loaded.defined[each.before.dag_id]) for each in dags]
        lost = (mentions.lost_names(each.after, NEW) for each in edited if each.after)
        if left := dict.fromkeys(each.use.name for found in lost for each in found):
            yield f"The edit leaves {words.listing(left)}, which you need to fix by hand."
        name = "DataIntervalTimetable("
        if file.text.count(name) > self._file.file.text.count(name):
            yield DEPLOY_FIRST
            if any(each.decides for each in self._old.assumptions):
                yield "A schedule that is looked up, and not written here, still gets other dates."
        may_be_too_new = any(each.use.name != "schedule_interval" for each in self._blockers)
        if may_be_too_new and (problem := self._read(file, OLD).problem) and problem.certain:
            reason = problem.message.partition(". ")[0].removesuffix(".")
            yield f"One part of the edit has to wait for the upgrade. {reason}."
        by_hand = run_of(None, self._now, RunType.MANUAL)
        if undated := [each.before.dag_id for each in edited if each.without_a_date(by_hand)]:
            yield (
                f"On {NEW}, a manual run may have no logical date, with or without the edit. "
                f"The tasks of {words.some(undated)} use the run's dates, so give such a "
                "run a date."
            )
        if len(dags) < len(self.dags):
            yield ONLY_THIS_DAG


def upgrade_of(file: CheckedFile) -> Upgrade:
    """It is kept on the file, as a cached property would be."""
    if "upgrade" not in vars(file):
        vars(file)["upgrade"] = Upgrade(file)
    upgrade: Upgrade = vars(file)["upgrade"]
    return upgrade


def _triggers_of(dag: Dag, project: Project) -> frozenset[bool]:
    """Whether the runs that tasks trigger get a date.

    A DAG that nothing else starts may be triggered from a file that was not read.
    """
    is_likely = project.doubt and not (dag.timetable.periodic or dag.assets)
    triggers = project.triggers.get(dag.dag_id, [{}] if is_likely else [])
    return frozenset(given.get("logical_date", True) is not None for given in triggers)


def _trouble(loaded: Loaded, version: Version) -> str:
    if loaded.problem and loaded.problem.certain:
        return f"It does not load on {version}. {loaded.problem}"
    return f"On {version}: {loaded.problem or 'the file makes no such DAG.'}"
