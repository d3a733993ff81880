"""What moving a DAG file from Airflow 2 to Airflow 3 changes, and the edit that prevents it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import zip_longest
from typing import NamedTuple

from airtime.analysis.findings import Finding, line_of, worst_first
from airtime.analysis.forecast import Forecast
from airtime.analysis.names import mentions
from airtime.analysis.subject import Subject
from airtime.analysis.traps import Case
from airtime.analysis.upgrade import mending, sensors
from airtime.analysis.upgrade.blockers import Blocker, blockers
from airtime.common import words
from airtime.loading import edits
from airtime.loading.catalogue.spellings import FIXES
from airtime.loading.folder import Memory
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
RESET_SETTINGS = (
    "On Airflow 3, `airflow config update --fix --all-recommendations` resets "
    "catchup_by_default and create_cron_data_intervals to False."
)
KEEP_THE_CONFIG = (
    f"If you keep the airflow.cfg that {OLD} generated, you keep the old behaviour, because it "
    f"sets catchup_by_default = True and create_cron_data_intervals = True. {RESET_SETTINGS}"
)
OLD_SETTINGS = {"scheduler.catchup_by_default": True, "scheduler.create_cron_data_intervals": True}
RUFF = "For plain renames of imports, use ruff's AIR3 rules: ruff check --select AIR3."
ONLY_THIS_DAG = "The edit is for this DAG. Others in the file may need their own."
KEEPS_ITS_DATES = "Its scheduled runs keep their dates."


class Upgrade(NamedTuple):
    findings: list[Finding]
    advice: list[str]
    edit: str | None = None  # as a diff; checked by simulating it
    edited: str | None = None  # the whole file after it

    @property
    def changes(self) -> list[str]:
        return [*_in_words(self.findings), *self.advice]

    @property
    def blockers(self) -> list[str]:
        """The changes that stop the file loading, or fail a task."""
        return _in_words([found for found in self.findings if found.severity == "error"])

    def data(self) -> dict[str, object]:
        return {
            "changes": self.changes,
            "edit": self.edit,
            "edited": self.edited,
            "blockers": self.blockers,
        }


def _in_words(findings: list[Finding]) -> list[str]:
    said = [found.sentence for found in findings]
    if findings and findings[0].code == "upgrade-import-error":
        said[0] = f"It does not load on {NEW}. {said[0]}"
    return said


def upgrade(
    subject: Subject,
    unpaused: datetime,
    now: datetime,
    known: Forecast | None = None,
    is_new: bool = True,
) -> Upgrade:
    """`known` is a forecast of the subject that has been made already, on either version."""
    if not (dag := subject.find(OLD, now)):
        return Upgrade([], [f"There is nothing to compare. {_trouble(subject, OLD, now)}"])

    def forecast(wanted: Subject, version: Version) -> Forecast:
        same = known and (known.subject, known.version.name) == (wanted, version.name)
        return known if known and same else Forecast(wanted, version, unpaused)

    spellings = [] if subject.find(NEW, now) else blockers(subject, subject.loaded(OLD, now))
    respelt, found, by_hand = _made_to_load(subject, dag, spellings, now)
    advice = [RUFF] if any(each.use.kind in ("module", "name") for each in spellings) else []
    found += [_about_lost_name(lost, dag) for lost in mentions.lost_names(dag, NEW)]
    if by_hand or not respelt.find(NEW, now):
        return Upgrade(worst_first(found), [*advice, _cannot_compare(respelt, by_hand, now)])

    old, new = forecast(subject, OLD), forecast(respelt, NEW)
    sides = (
        sensors.Side(each.subject.loaded(each.version, now).defined, each.after(now, COMPARED))
        for each in (old, new)
    )
    case = Case(dag, subject.loaded(OLD, now), old, now, old.after(now, COMPARED), is_new)
    moves = list(_moves(case, new))
    found = worst_first([*found, *moves, *sensors.findings(subject.file, dag, *sides)])
    if "task_concurrency" in dag.written.default_args:
        text = f"{NEW} ignores task_concurrency in default_args. {FIXES['task_concurrency']}"
        place = case.place("task_concurrency", shared=True)
        found.append(Finding.at(place, "upgrade-ignored-argument", "warning", text, dag.dag_id))
    if old.is_stuck(now):
        advice.append(f"It has no next run on {OLD}, so there are no dates to keep.")
        return Upgrade(found, advice)
    if not found:
        return Upgrade([], [KEEPS_ITS_DATES])
    if moves and _config_keeps_dates(respelt, old, now):
        advice.append(KEEP_THE_CONFIG)

    file = mending.with_new_names(respelt.file, [replace(new.dag, timetable=dag.timetable)])
    if moves and (call := edits.call_number(subject.file, dag)) is not None:
        file = mending.with_old_dates(file, call, old.dag, new.dag)
    edited = replace(subject, file=file)
    if file == subject.file and not moves:
        advice.append("Its scheduled runs keep their dates, but you need to fix the rest by hand.")
    elif _keeps_dates(edited, old, new, now):
        advice += _about_the_edit(edited, new.dag, now)
        return Upgrade(found, advice, edits.diff(subject.file, file), file.text)
    else:
        advice.append("airtime found no small edit that keeps all of this as it is.")
    return Upgrade(found, advice)


def _config_keeps_dates(respelt: Subject, old: Forecast, now: datetime) -> bool:
    """Whether the two settings are enough. They are not for a timedelta, or no schedule at all."""
    kept = replace(respelt, config={**OLD_SETTINGS, **(respelt.config or {})}, memory=Memory())
    if not kept.find(NEW, now):
        return False
    return _dates(Forecast(kept, NEW, old.unpaused), now) == _dates(old, now)


def _made_to_load(
    subject: Subject, dag: Dag, found: list[Blocker], now: datetime
) -> tuple[Subject, list[Finding], list[str]]:
    """The subject respelt for Airflow 3, why it did not load, and the places to mend by hand."""
    if subject.find(NEW, now):
        return subject, [], []
    file, left = mending.respelt(subject.file, found, now, dag.zone)
    respelt, places = replace(subject, file=file), _places(left)
    said = [(each.place, each.message) for each in found]
    problem = respelt.loaded(NEW, now).problem
    if problem and problem.certain:
        place = problem.place
        if line := line_of(place):
            place = f"line {edits.line_before(subject.file, file, line)}"
        if not any(place == each.place or each.message in problem.message for each in left):
            said.append((place, problem.message))
            places.append(place)
    errors = [Finding.at(place, "upgrade-import-error", "error", text) for place, text in said]
    return respelt, errors, places


def _places(found: list[Blocker]) -> list[str]:
    return list(dict.fromkeys(each.place for each in found))


def _cannot_compare(subject: Subject, by_hand: list[str], now: datetime) -> str:
    if not by_hand:
        return _trouble(subject, NEW, now)
    return (
        f"airtime has no edit for {words.listing(by_hand)}. Fix that by hand, and then explain "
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
        yield f"The edit leaves {words.listing(left)}, which you need to fix by hand."
    if isinstance(dag.timetable, DataIntervals) and not isinstance(new.timetable, DataIntervals):
        yield DEPLOY_FIRST
    if (problem := edited.loaded(OLD, now).problem) and problem.certain:
        reason = problem.message.partition(". ")[0].removesuffix(".")
        yield f"One part of the edit has to wait for the upgrade. {reason}."
    if any(other.written.place != dag.written.place for other in loaded.values()):
        yield ONLY_THIS_DAG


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


def _moves(case: Case, new: Forecast) -> Iterator[Finding]:
    """`case` is the DAG on Airflow 2."""
    old, dag = case.forecast, case.dag
    dates, catchup = list(_other_runs(old, new, case.now, case.new)), []
    was, will_be = old.dag.timetable.describe(), new.dag.timetable.describe()
    if was != will_be:
        dates.insert(0, f"It is set to run {was} on {OLD}, and {will_be} on {NEW}.")
    elif dag.restriction.catchup != new.dag.restriction.catchup and dag.timetable.periodic:
        catchup.append(
            f"catchup is not set, so it goes from {dag.restriction.catchup} to "
            f"{new.dag.restriction.catchup} on {NEW}."
        )
    if case.new and old.backlog.runs != new.backlog.runs:
        (catchup or dates).append(
            f"Unpausing starts {old.backlog} on {OLD}, and {new.backlog} on {NEW}."
        )
    for code, place, said in (
        ("upgrade-moves-dates", case.place(*edits.SCHEDULE), dates),
        ("upgrade-catchup", dag.written.place, catchup),
    ):
        if said:
            yield Finding.at(place, code, "warning", " ".join(said), dag.dag_id)


def _other_runs(old: Forecast, new: Forecast, now: datetime, is_new: bool) -> Iterator[str]:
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
    elif is_new and first and other_first and first != other_first:
        yield _other_dates("The first run after unpausing", first, other_first)


def _other_dates(run: str, old: RunInfo, new: RunInfo) -> str:
    return f"{run} has {_covering(old)} on {OLD}, and {_covering(new)} on {NEW}."


def _covering(run: RunInfo) -> str:
    start, end = run.interval
    return (
        f"ds {start:%Y-%m-%d} and "
        f"{f'an interval of {words.length(end - start)}' if start < end else 'no interval'}"
    )


def _about_lost_name(lost: mentions.Mention, dag: Dag) -> Finding:
    if not lost.fails:
        outcome = "so the code continues without its value"
    else:
        outcome = "so it fails" if lost.certain else "so it fails if the operator renders it"
    return Finding.at(
        lost.place,
        "upgrade-missing-name",
        "error" if lost.fails and lost.certain else "warning",
        f"The {lost.used_in} uses {lost.name}, which {NEW} does not have, {outcome}. {lost.advice}",
        dag.dag_id,
    )
