"""A sensor looks for something until it is there, in one of three ways.

In poke mode it keeps its slot between pokes. In reschedule mode it takes a slot for each poke.
When it is deferred, the triggerer checks for it, and it takes a slot only to begin and to end.
"""

import math
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import ClassVar, NamedTuple

from airtime.common import words
from airtime.common.times import SECOND, whole
from airtime.model.clock import LONGEST_WAIT
from airtime.model.code import NotKnown
from airtime.model.outcomes import (
    Failed,
    Outcome,
    Resume,
    Skipped,
    Succeeded,
    Waiting,
    Watch,
    Working,
)
from airtime.model.reasons import Why
from airtime.model.states import State
from airtime.scheduler.behaviours.protocol import Behaviour, Context
from airtime.scheduler.behaviours.work import scripted

USUAL_POKE_INTERVAL = 60
USUAL_TIMEOUT = 7 * 24 * 3600


class Target(NamedTuple):
    """What a sensor waits for. The two functions are as a Watch has them."""

    check: Callable[[datetime], Outcome | None]
    changes: Callable[[datetime], Iterable[datetime]] = lambda _: ()


class Sensor(Behaviour):
    """One that looks outside Airflow. `behave(ready_at=...)` says when it finds something."""

    operators: ClassVar[tuple[str, ...]] = ("BaseSensorOperator",)

    def start(self, context: Context) -> Outcome:
        context.assume_unless_told("airtime does not run a sensor's code")
        at_start, reschedules = scripted(context), _reschedules(context)

        def check(when: datetime) -> Outcome | None:
            outcome = scripted(context) if reschedules else at_start
            is_ready = (context.script.ready_at or when) <= when
            return outcome if is_ready or isinstance(outcome, Failed) else None

        def ready_at(_: datetime) -> Iterable[datetime]:
            return filter(None, [context.script.ready_at])

        if not is_deferrable(context):
            return poke(context, Target(check, ready_at))

        def check_from_the_triggerer(when: datetime) -> Outcome | None:
            return Succeeded() if (context.script.ready_at or when) <= when else None

        later = Target(check_from_the_triggerer, ready_at)
        deferred = defer(context, later, poke_interval(context), timeout(context))
        return _watch(context, Target(lambda when: check(when) or deferred))


def is_deferrable(context: Context) -> bool:
    task, version = context.task, context.airflow.version
    heeds_setting = any(name in task.classes for name in version.heed_default_deferrable)
    by_default = heeds_setting and version.settings.default_deferrable
    return bool(context.option("deferrable", by_default or task.operator.endswith("Async")))


def seconds(length: float | timedelta) -> timedelta:
    """A wait is rounded up to whole seconds."""
    number = length.total_seconds() if isinstance(length, timedelta) else length
    if not isinstance(number, int | float) or not number >= 0:
        raise NotKnown(f"airtime cannot read {length!r} as a length of time")
    return timedelta(seconds=math.ceil(min(number, LONGEST_WAIT)))


def poke_interval(context: Context, usual: float = USUAL_POKE_INTERVAL) -> timedelta:
    return max(seconds(context.option("poke_interval", usual)), SECOND)


def timeout(context: Context) -> timedelta:
    return seconds(context.option("timeout", USUAL_TIMEOUT))


def softened(context: Context, failure: Failed) -> Outcome:
    if context.option("soft_fail"):
        return Skipped(f"{failure.cause}, and it has soft_fail")
    return failure


def poke(context: Context, target: Target, every: timedelta | None = None) -> Outcome:
    """A timeout is noticed only at a poke, and is never retried."""
    ti, limit, every = context.ti, timeout(context), every or poke_interval(context)
    reschedules = _reschedules(context)
    deadline = ti.gives_up_at = whole((reschedules and ti.first_poke) or context.now) + limit
    timed_out = softened(context, _timed_out(limit, may_retry=False))
    hides_errors, never_fails = context.option("silent_fail"), context.option("never_fail")

    def check(when: datetime) -> Outcome | None:
        outcome = target.check(when)
        if isinstance(outcome, Failed) and hides_errors:
            outcome = None
        elif isinstance(outcome, Failed) and never_fails:
            outcome = Skipped(f"{outcome.cause}, and it has never_fail")
        return outcome or (timed_out if when >= deadline else None)

    def changes(since: datetime) -> Iterable[datetime]:
        return (*target.changes(since), deadline)

    def rest(when: datetime) -> Outcome:
        watch = Watch(when + every, every, check, changes)
        return Waiting(State.UP_FOR_RESCHEDULE, Why.RESCHEDULED, watch=watch)

    if reschedules:
        return _watch(context, Target(lambda when: check(when) or rest(when)))
    return _watch(context, Target(check, changes), every)


def defer(
    context: Context, target: Target, every: timedelta, limit: timedelta | None = None
) -> Waiting:
    """Whatever the triggerer finds, the task needs a worker again to end with it."""
    version, ti = context.airflow.version, context.ti
    ends: list[tuple[datetime, Outcome]] = []
    if limit:
        failure = _timed_out(limit, may_retry=version.retries_a_deferral_timeout)
        ends.append((context.now + limit, softened(context, failure)))
    if version.execution_timeout_spans_deferral and (allowed := context.task.execution_timeout):
        failure = Failed(f"it ran for longer than its execution_timeout, {words.length(allowed)}")
        ends.insert(0, ((ti.start_date or context.now) + allowed, failure))
    until, outcome = min(ends, key=lambda end: end[0], default=(None, None))
    ti.gives_up_at, ends_there = until, context.option("end_from_trigger")

    def check(when: datetime) -> Outcome | None:
        found = target.check(when)
        return found if ends_there else found and Resume(found)

    watch = Watch(whole(context.now), every, check, target.changes)
    return Waiting(State.DEFERRED, Why.DEFERRED, until, lambda: Resume(outcome), watch)


def _watch(context: Context, target: Target, every: timedelta = SECOND) -> Working:
    return Working(None, watch=Watch(whole(context.now), every, *target))


def _reschedules(context: Context) -> bool:
    return bool(context.option("mode") == "reschedule")


def _timed_out(limit: timedelta, may_retry: bool) -> Failed:
    return Failed(f"it found nothing before its timeout of {words.length(limit)}", may_retry)
