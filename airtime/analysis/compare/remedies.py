"""Ways to make a change that loses and repeats no work. Each is played before it is offered."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from typing import Any, NamedTuple

from airtime.analysis.compare.change import Change
from airtime.analysis.compare.faults import Faults, faults_in
from airtime.analysis.compare.playing import Backfill, Story, play
from airtime.analysis.upgrade.settings import RESET_SETTINGS
from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.common.times import SECOND
from airtime.loading import edits

KEEPS_INTERVALS = {"scheduler.create_cron_data_intervals": True}
KEEPS_CATCHUP = {"scheduler.catchup_by_default": True}
TRIED_RUNS = 3  # of each schedule, to try as the moment of deploying or as the start_date
MARGIN = timedelta(minutes=1)


class Remedy(NamedTuple):
    text: str
    data: dict[str, Any]  # enough to play it again


def remedies(change: Change, story: Story, faults: Faults) -> list[Remedy]:
    """At most one of each kind, the least work first."""
    if not faults.found:
        return []
    kinds = (
        _settings(change),
        _times(change),
        _backfills(change, faults),
        _start_dates(change, story, faults),
    )
    return [remedy for kind in kinds if (remedy := next(kind, None))]


def _if_clean(change: Change, backfill: Backfill | None = None) -> Story | None:
    """The runs of the change, if they have no fault."""
    try:
        story = play(change, backfill)
        return None if faults_in(change, story).found else story
    except AirtimeError:  # such as a backfill that Airflow refuses
        return None


def _settings(change: Change) -> Iterator[Remedy]:
    if not change.is_upgrade:
        return
    for settings in (KEEPS_INTERVALS, KEEPS_CATCHUP, KEEPS_INTERVALS | KEEPS_CATCHUP):
        if settings.keys().isdisjoint(change.config) and _if_clean(change.with_settings(settings)):
            named = words.listing(f"{key.partition('.')[2]} = True" for key in settings)
            yield Remedy(
                f"Before the upgrade, set {named} under [scheduler]. An airflow.cfg that "
                f"{change.versions[0]} generated already has these values. {RESET_SETTINGS}",
                {"kind": "config", "config": dict(settings)},
            )


def _times(change: Change) -> Iterator[Remedy]:
    """What a change does depends on which runs fell due before it, so try just after each."""
    due = {
        when
        for side in change.sides
        for run in islice(side.runs_from(change.at), TRIED_RUNS)
        for when in (run.interval.start, run.run_after)
    }
    for when in sorted(tick + MARGIN for tick in due if tick >= change.at):
        if _if_clean(replace(change, at=when)):
            yield Remedy(
                f"Make the change at {words.stamp(when)} instead.",
                {"kind": "deploy_at", "at": when.isoformat()},
            )


def _backfills(change: Change, faults: Faults) -> Iterator[Remedy]:
    if not faults.never_covered:
        return
    dag, _, version = change.sides[1]
    start, end = faults.never_covered[0].start, faults.never_covered[-1].end
    ended = any(task.end_date and task.end_date < end - SECOND for task in dag.tasks.values())
    if ended and version.backfill_is_a_command:
        return  # it makes the task instances, but never starts one past its task's end_date
    looks_back = any(task.depends_on_past for task in dag.tasks.values())
    plan = Backfill(max(change.at, end), start, end - SECOND, "failed" if looks_back else "none")
    if _if_clean(change, plan):
        when = "After the change" if plan.at == change.at else f"At {words.stamp(plan.at)}"
        yield Remedy(
            f"{when}, backfill {dag.dag_id} from {words.stamp(plan.start)} to "
            f"{words.stamp(plan.end)}{', reprocessing failed runs' * looks_back}.",
            {
                "kind": "backfill",
                "at": plan.at.isoformat(),
                "dag_id": dag.dag_id,
                "start": plan.start.isoformat(),
                "end": plan.end.isoformat(),
                "reprocess": plan.reprocess,
            },
        )


def _start_dates(change: Change, story: Story, faults: Faults) -> Iterator[Remedy]:
    """A later start_date can hold back, or empty, the runs that repeat. Try the next dates."""
    new, file = change.sides[1], change.edited.file
    call = edits.call_number(file, new.dag)
    if call is None or not (faults.covered_twice or faults.ds_repeated):
        return
    for run in islice(new.runs_from(story.before[-1].interval.end), TRIED_RUNS):
        date = run.interval.start
        later = edits.with_start_date(file, call, date, new.dag.zone)
        if mended := _if_clean(replace(change, edited=replace(change.edited, file=later))):
            also = ", in default_args too" if edits.shared(file, "start_date") else ""
            count = len(mended.empty_after)
            still = f" Airflow still makes {words.count(count, 'empty run')} before that date."
            yield Remedy(
                f"In the new file, set start_date to {edits.date_code(file, date, new.dag.zone)}"
                f"{also}.{still if count else ''}",
                {"kind": "start_date", "dag_id": new.dag.dag_id, "start_date": date.isoformat()},
            )
