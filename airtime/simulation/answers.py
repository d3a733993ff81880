"""Finish an answer of `why`: simulate each suggestion before offering it, and look back in time."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import islice

from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.model.rows import Run, RunType, TaskInstance
from airtime.model.states import FINISHED, State
from airtime.reporting import why
from airtime.reporting.causes import link_of
from airtime.reporting.experiments import Fix, LookBack, Part, Suggestion
from airtime.reporting.ledger import coming_runs
from airtime.scheduler import loop
from airtime.scheduler.installation import Installation
from airtime.simulation.steps import History

LONGEST_WAIT = timedelta(days=7)  # after that, a fix has not worked. It is a sensor's usual timeout
MOST_EVENTS = 3000  # after that, a fix is too slow to check, and nothing is said about it


def sentences(history: History, parts: Iterable[Part]) -> Iterator[str]:
    """Only the first look back is taken, because each plays the history again."""
    has_looked_back = False
    for part in list(parts):
        if isinstance(part, str):
            yield part
        elif isinstance(part, Suggestion):
            yield from _checked(history, part)
        elif not has_looked_back:
            has_looked_back = True
            yield from _look_back(history, part)


def _look_back(history: History, question: LookBack) -> Iterator[str]:
    """It is too late for the suggestions of that time, so they are left out."""
    then = history.copy_at(question.when).installation
    row = then.db.dags.get(question.dag_id)
    if parts := list(why.active_runs(then, row.live_runs() if row else [])):
        yield f"This was the situation at {words.stamp(question.when)}:"
        yield from (part for part in parts if isinstance(part, str))


def _checked(history: History, suggestion: Suggestion) -> list[str]:
    failure: list[str] = []
    for fix in suggestion.fixes:
        try:
            worked, evidence = history.try_out(partial(_play, suggestion, fix))
        except AirtimeError:  # Airflow would reject it, or it is too much to simulate
            continue
        if worked:
            return [fix.text, evidence]
        failure = failure or [suggestion.if_none_works, f"In that test, {evidence}"]
    return failure


def _play(suggestion: Suggestion, fix: Fix, airflow: Installation) -> tuple[bool, str]:
    """Whether the fix works, and a sentence on what happened."""
    subject, began = suggestion.subject, airflow.now
    row = subject.owner if isinstance(subject, Run) else subject.run.owner
    coming = list(islice(coming_runs(airflow, row), suggestion.later_runs))
    give_up_at = (coming[-1].run_after if coming else began) + LONGEST_WAIT
    loop.take_step(airflow, fix.act)
    for _ in range(MOST_EVENTS):
        later = _in_later_runs(subject, began)[: len(coming)]
        # A later task that a branch skipped, or whose upstream task failed, shows nothing.
        watched = [subject, *(ti for ti in later if ti.try_number or ti.state not in FINISHED)]
        failed = [each for each in watched if each.state in FINISHED - {State.SUCCESS}]
        waiting = [each for each in watched if each.state not in FINISHED]
        if failed or (not waiting and len(later) == len(coming)):
            break
        due = loop.next_instant(airflow, airflow.db.dags.values())
        if due is None or due > give_up_at:
            break
        loop.advance(airflow, due, lambda _: None)
    else:
        raise AirtimeError("That is too much to simulate.")
    if failed or waiting:
        return False, str(link_of(airflow, [*failed, *waiting][0]).sentences[0])
    name = subject if isinstance(subject, Run) else subject.task_id
    more = sum(each.state is State.SUCCESS for each in later)
    also = f", here and in {words.count(more, 'later run')}" if more else ""
    return True, f"airtime tested this by simulating it, and {name} succeeded{also}."


def _in_later_runs(subject: Run | TaskInstance, after: datetime) -> list[TaskInstance]:
    """The same task, in the scheduled runs that became due after that time."""
    if isinstance(subject, Run):
        return []
    return [
        ti
        for run in subject.run.owner.by_date
        if run.run_after > after and run.run_type is RunType.SCHEDULED
        for ti in run.instances_of(subject.task_id)
    ]
