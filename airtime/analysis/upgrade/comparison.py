"""What moving a DAG file from Airflow 2 to Airflow 3 changes, and the edit that prevents it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import zip_longest
from typing import NamedTuple

from airtime.analysis.forecast import Forecast
from airtime.analysis.names import mentions
from airtime.analysis.subject import Subject
from airtime.analysis.upgrade import mending, sensors
from airtime.analysis.upgrade.blockers import Blocker, blockers
from airtime.common import words
from airtime.loading import edits
from airtime.loading.catalogue.spellings import FIXES
from airtime.model.definitions import Dag
from airtime.timetables.base import RunInfo
from airtime.timetables.interval import DataIntervals
from airtime.versions import AIRFLOW_2 as OLD
from airtime.versions import AIRFLOW_3 as NEW
from airtime.versions import Version

COMPARED = 8  # runs
DEPLOY_FIRST = (
    f"Deploy the timetable on {OLD}, before the upgrade. Once {NEW} has made a run without it, "
    "naming it skips an interval. To fill that gap, delete the runs whose interval is an instant, "
    "and backfill from the last date that Airflow 2 covered."
)


class Upgrade(NamedTuple):
    changes: list[str]
    edit: str | None = None  # as a diff; checked by simulating it
    edited: str | None = None  # the whole file after it
    blockers: list[str] = []  # noqa: RUF012  The changes that stop it respelt, or fail a task.


def upgrade(
    subject: Subject, unpaused: datetime, now: datetime, known: Forecast | None = None
) -> Upgrade:
    """`known` is a forecast of the subject that has been made already, on either version."""
    if not (dag := subject.find(OLD, now)):
        return Upgrade([f"There is nothing to compare. {_trouble(subject, OLD, now)}"])

    def forecast(wanted: Subject, version: Version) -> Forecast:
        same = known and (known.subject, known.version.name) == (wanted, version.name)
        return known if known and same else Forecast(wanted, version, unpaused)

    respelt, fatal, by_hand = _made_to_load(subject, dag, now)
    lost = mentions.lost_names(dag, NEW)
    fatal += [_about_lost_name(mention) for mention in lost if mention.fails and mention.certain]
    doubts = [
        _about_lost_name(mention) for mention in lost if not (mention.fails and mention.certain)
    ]
    if by_hand or not respelt.find(NEW, now):
        return Upgrade([*fatal, *doubts, _cannot_compare(respelt, by_hand, now)], blockers=fatal)

    old, new = forecast(subject, OLD), forecast(respelt, NEW)
    sides = (
        sensors.Side(each.subject.loaded(each.version, now).defined, each.after(now, COMPARED))
        for each in (old, new)
    )
    sensor_findings = list(sensors.findings(subject.file, dag, *sides))
    fatal += [finding.text for finding in sensor_findings if finding.finds_no_run]
    moves = list(_differences(old, new, now))
    changes = [
        *fatal,
        *doubts,
        *moves,
        *(finding.text for finding in sensor_findings if not finding.finds_no_run),
    ]
    if "task_concurrency" in dag.written.default_args:
        changes.append(
            f"{NEW} ignores task_concurrency in default_args. {FIXES['task_concurrency']}"
        )
    if old.is_stuck(now):
        changes.append(f"It has no next run on {OLD}, so there are no dates to keep.")
        return Upgrade(changes, blockers=fatal)
    if not changes:
        return Upgrade(["Its scheduled runs keep their dates."])

    file = mending.with_new_names(respelt.file, replace(new.dag, timetable=dag.timetable))
    if moves and (call := edits.call_number(subject.file, dag)) is not None:
        file = mending.with_old_dates(file, call, old.dag, new.dag)
    edited = replace(subject, file=file)
    if file == subject.file and not moves:
        changes.append("Its scheduled runs keep their dates, but the rest needs mending by hand.")
    elif _keeps_dates(edited, old, new, now):
        changes += _about_the_edit(edited, new.dag, now)
        return Upgrade(changes, edits.diff(subject.file, file), file.text, fatal)
    else:
        changes.append("airtime found no small edit that keeps all of this as it is.")
    return Upgrade(changes, blockers=fatal)


def _made_to_load(
    subject: Subject, dag: Dag, now: datetime
) -> tuple[Subject, list[str], list[str]]:
    """The subject respelt for Airflow 3, why it did not load, and the places to mend by hand."""
    if subject.find(NEW, now):
        return subject, [], []
    found = blockers(subject, subject.loaded(OLD, now))
    file, left = mending.respelt(subject.file, found, now, dag.zone)
    respelt, said, places = replace(subject, file=file), [*map(str, found)], _places(left)
    problem = respelt.loaded(NEW, now).problem
    if problem and problem.certain:
        place = problem.place
        if line := re.fullmatch(r"line (\d+)", place):
            place = f"line {edits.line_before(subject.file, file, int(line[1]))}"
        if not any(place == each.place or each.message in problem.message for each in left):
            said.append(f"{place}: {problem.message}")
            places.append(place)
    if said:
        said[0] = f"It does not load on {NEW}. {said[0]}"
    return respelt, said, places


def _places(found: list[Blocker]) -> list[str]:
    return list(dict.fromkeys(each.place for each in found))


def _cannot_compare(subject: Subject, by_hand: list[str], now: datetime) -> str:
    if not by_hand:
        return _trouble(subject, NEW, now)
    return (
        f"airtime has no edit for {words.listing(by_hand)}. Mend that by hand, and then explain "
        "the file again to compare its dates."
    )


def _trouble(subject: Subject, version: Version, now: datetime) -> str:
    problem = subject.loaded(version, now).problem
    if problem and problem.certain:
        return f"It does not load on {version}. {problem}"
    return f"On {version}: {problem or 'the file makes no such DAG.'}"


def _keeps_dates(edited: Subject, old: Forecast, new: Forecast, now: datetime) -> bool:
    """Whether the edit keeps the dates of this DAG, and of any other that its line makes."""
    if not edited.find(NEW, now):
        return False
    same = edited.file == new.subject.file
    after = new if same else Forecast(edited, NEW, old.unpaused)
    siblings = [
        dag
        for dag in old.subject.loaded(OLD, now).dags
        if dag.written.place == old.dag.written.place and dag.dag_id != old.dag.dag_id
    ]
    others_kept = _schedules(siblings) <= _schedules(edited.loaded(NEW, now).dags)
    return others_kept and _dates(after, now) == _dates(old, now)


def _about_the_edit(edited: Subject, new: Dag, now: datetime) -> Iterator[str]:
    """`new` is the DAG as Airflow 3 would have it, if it were only made to load."""
    loaded = edited.loaded(NEW, now).defined
    dag = loaded[new.dag_id]
    if left := dict.fromkeys(each.name for each in mentions.lost_names(dag, NEW)):
        yield f"The edit leaves {words.listing(left)}, to be mended by hand."
    if isinstance(dag.timetable, DataIntervals) and not isinstance(new.timetable, DataIntervals):
        yield DEPLOY_FIRST
    if (problem := edited.loaded(OLD, now).problem) and problem.certain:
        reason = problem.message.partition(". ")[0].removesuffix(".")
        yield f"One part of the edit has to wait for the upgrade. {reason}."
    if any(other.written.place != dag.written.place for other in loaded.values()):
        yield "The edit is for this DAG. Others in the file may need their own."


def _schedules(dags: Iterable[Dag]) -> set[object]:
    """For the other DAGs that the edited line makes, as in a loop."""
    return {(dag.dag_id, dag.timetable.describe(), dag.restriction) for dag in dags}


def _dates(forecast: Forecast, now: datetime) -> object:
    """catchup counts even where it makes no difference today: it will after a pause."""
    dag = forecast.dag
    return (
        dag.restriction.catchup and dag.timetable.periodic,
        forecast.backlog,
        forecast.after(now, COMPARED),
    )


def _differences(old: Forecast, new: Forecast, now: datetime) -> Iterator[str]:
    was, will_be = old.dag.timetable.describe(), new.dag.timetable.describe()
    if was != will_be:
        yield f"It is set to run {was} on {OLD}, and {will_be} on {NEW}."
    elif old.dag.restriction.catchup != new.dag.restriction.catchup and old.dag.timetable.periodic:
        yield (
            f"catchup is not set, so it goes from {old.dag.restriction.catchup} to "
            f"{new.dag.restriction.catchup}."
        )
    if old.backlog.runs != new.backlog.runs:
        yield f"Unpausing starts {old.backlog} on {OLD}, and {new.backlog} on {NEW}."
    before, after = old.after(now, COMPARED), new.after(now, COMPARED)
    if [run.start for run in before] != [run.start for run in after]:
        pairs = zip_longest(*([words.stamp(run.start) for run in side] for side in (before, after)))
        one, other = next(pair for pair in pairs if pair[0] != pair[1])
        yield f"Runs start at other times: {one or 'never'} on {OLD}, {other or 'never'} on {NEW}."
    same_start = ((a, b) for a in before for b in after if a.start == b.start and a.info != b.info)
    first, other_first = old.backlog.first, new.backlog.first
    if pair := next(same_start, None):
        yield _other_dates(
            f"The run that starts at {words.stamp(pair[0].start)}", pair[0].info, pair[1].info
        )
    elif first and other_first and first != other_first:
        yield _other_dates("The first run after unpausing", first, other_first)


def _other_dates(run: str, old: RunInfo, new: RunInfo) -> str:
    return f"{run} has {_covering(old)} on {OLD}, and {_covering(new)} on {NEW}."


def _covering(run: RunInfo) -> str:
    start, end = run.interval
    return (
        f"ds {start:%Y-%m-%d} and "
        f"{f'an interval of {words.length(end - start)}' if start < end else 'no interval'}"
    )


def _about_lost_name(lost: mentions.Mention) -> str:
    if not lost.fails:
        outcome = "so the code goes on without its value"
    else:
        outcome = "so it fails" if lost.certain else "so it fails if the operator renders it"
    return (
        f"{lost.place}: The {lost.used_in} uses {lost.name}, which {NEW} lacks, {outcome}. "
        f"{lost.advice}"
    )
