"""Ways to make a change with no gap and no repeat. Each is offered only once it has been played."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from typing import Any, NamedTuple

from airtime.analysis.compare.change import Change
from airtime.analysis.compare.faults import Faults, faults_in
from airtime.analysis.compare.playing import Backfill, play
from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.common.times import SECOND

KEEPS_INTERVALS = {"scheduler.create_cron_data_intervals": True}
KEEPS_CATCHUP = {"scheduler.catchup_by_default": True}
TRIED_RUNS = 3  # of each schedule, after which to try deploying
MARGIN = timedelta(minutes=1)


class Remedy(NamedTuple):
    text: str
    data: dict[str, Any]  # enough to play it again


def remedies(change: Change, faults: Faults) -> list[Remedy]:
    """At most one of each kind, the least work first."""
    if not faults.found:
        return []
    kinds = (_settings(change), _times(change), _backfills(change, faults))
    return [remedy for kind in kinds if (remedy := next(kind, None))]


def _is_clean(change: Change, backfill: Backfill | None = None) -> bool:
    try:
        return not faults_in(change, play(change, backfill)).found
    except AirtimeError:  # such as a backfill that Airflow refuses
        return False


def _settings(change: Change) -> Iterator[Remedy]:
    if not change.is_upgrade:
        return
    for settings in (KEEPS_INTERVALS, KEEPS_CATCHUP, KEEPS_INTERVALS | KEEPS_CATCHUP):
        if settings.keys().isdisjoint(change.config) and _is_clean(change.with_settings(settings)):
            named = words.listing(f"{key.partition('.')[2]} = True" for key in settings)
            yield Remedy(
                f"Before the upgrade, set {named} under [scheduler]. An airflow.cfg that "
                f"{change.versions[0]} generated says so already, if you keep it.",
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
        if _is_clean(replace(change, at=when)):
            yield Remedy(
                f"Make the change at {words.stamp(when)} instead.",
                {"kind": "deploy_at", "at": when.isoformat()},
            )


def _backfills(change: Change, faults: Faults) -> Iterator[Remedy]:
    if not faults.never_covered:
        return
    dag = change.sides[1].dag
    start, end = faults.never_covered[0].start, faults.never_covered[-1].end
    looks_back = any(task.depends_on_past for task in dag.tasks.values())
    plan = Backfill(max(change.at, end), start, end - SECOND, "failed" if looks_back else "none")
    if _is_clean(change, plan):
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
