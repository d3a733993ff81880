"""The difference of two plays: work that is lost, repeated, changed or newly failing."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple

from airtime.common.times import DAWN, DAY, to_utc
from airtime.judge.standard import Standard
from airtime.judge.work import Sort, Work

POKE = timedelta(minutes=1)  # how long a sensor usually takes to notice something
PATIENCE = 2 * DAY  # for work whose time is free


class Kind(Enum):
    """The first four are often causes of the others."""

    FLOOD = auto()
    HOLDS_A_SLOT = auto()
    TOO_MANY_AT_ONCE = auto()
    NEWLY_FAILING = auto()
    LOST = auto()
    REPEATED = auto()
    ADDED = auto()
    CHANGED = auto()  # its command, its DAG, its task, its pool or its outcome
    MOVED = auto()  # to a run that is due at another time
    EARLY = auto()
    LATE = auto()


class Difference(NamedTuple):
    kind: Kind
    work: Work  # the wanted work if it is lost, and otherwise the work that was done
    wanted: Work | None = None  # what it should have been like
    number: int = 0  # of runs in a flood, or of tasks at once

    @property
    def start(self) -> datetime:
        return min(self.work.start, (self.wanted or self.work).start)

    def order(self) -> tuple[datetime, int]:
        """By time, but a cause comes before the effects of the same day."""
        is_a_cause = self.kind.value < Kind.LOST.value
        return self.start - DAY * is_a_cause, self.kind.value


def differences(
    standard: Standard, wanted: list[Work], got: list[Work], began: datetime, now: datetime
) -> list[Difference]:
    """In the order in which to tell them. Both plays have gone on from `began` until `now`."""
    free, should, did = standard.free, standard.judged(wanted), standard.judged(got)
    since = to_utc(free.before) if free.before else DAWN
    found = [*_newly_failing(standard, wanted, got), *_unlike(standard, should, did, now)]
    found = [it for it in found if max(it.work.due, (it.wanted or it.work).due) >= since]
    if free.before and not free.flood and not any(_flood(wanted, began)):
        found += _flood(got, began)
    if not any(_holding_slots(wanted)):
        found += _holding_slots(got)
    if free.at_once:
        found += _too_many(did, free.at_once, now)
    return sorted(found, key=Difference.order)


def _unlike(
    standard: Standard, should: list[Work], did: list[Work], now: datetime
) -> Iterator[Difference]:
    """Pair off the work that is the same, then the work that is alike. The rest has no partner."""
    free, key, run_of = standard.free, standard.key, standard.run_of
    ends = sorted(work.end for work in should if work.end and work.task_id)
    times_wanted = Counter(work.deed.spelling for work in should)
    wanted_as = {key(work): work for work in reversed(should)}

    def ready(work: Work) -> datetime:
        """Work that a sensor held back could have started when the work before it ended."""
        place = bisect_right(ends, work.start)
        return ends[place - 1] if place and work.start - ends[place - 1] < POKE else work.start

    def timing(wanted: Work, work: Work) -> Kind | None:
        if not free.keeps_the_time or work.start == wanted.start:
            return None
        if work.start < ready(wanted):
            return Kind.EARLY
        latest = now if free.late is None else max(wanted.start, ready(wanted) + free.late)
        return Kind.LATE if work.start > latest else None

    def pairs(
        by: Callable[[Work], Hashable], fits: Callable[[Work, Work], bool] = lambda *_: True
    ) -> Iterator[tuple[Work, Work]]:
        waiting: dict[Hashable, list[Work]] = defaultdict(list)
        for work in extra:
            waiting[by(work)].append(work)
        unpaired = []
        for wanted in missing:
            others = waiting[by(wanted)]
            if partner := next((work for work in others if fits(wanted, work)), None):
                others.remove(partner)
                yield wanted, partner
            else:
                unpaired.append(wanted)
        missing[:], extra[:] = unpaired, [work for works in waiting.values() for work in works]

    def is_near(wanted: Work, work: Work) -> bool:
        are_scheduled = wanted.is_scheduled or work.is_scheduled
        return abs(wanted.due - work.due) < (DAY if are_scheduled else DAY / 24)

    def is_dated(work: Work) -> bool:
        """Whether it is the work of one run alone, such as "load 2024-01-05"."""
        return times_wanted[work.deed.spelling] == 1 and any(map(str.isdigit, work.deed.spelling))

    missing, extra = list(should), list(did)
    for wanted, work in pairs(key, lambda wanted, work: not timing(wanted, work)):
        outcomes_differ = wanted.end and work.end and wanted.outcome is not work.outcome
        if outcomes_differ or wanted.deed.env not in ("", work.deed.env):
            yield Difference(Kind.CHANGED, work, wanted)
    for wanted, work in pairs(key, is_near):
        yield Difference(
            timing(wanted, work) or Kind.LATE, work, wanted._replace(start=ready(wanted))
        )

    for likeness in (
        lambda work: (run_of(work), work.deed.spelling),
        lambda work: (run_of(work), work.deed.job),
        lambda work: (run_of(work), work.task_id),
    ):
        yield from (Difference(Kind.CHANGED, work, it) for it, work in pairs(likeness, is_near))
    for wanted, work in pairs(
        lambda work: work.deed.spelling if work.deed.sort is Sort.COMMAND else work.deed.job,
        lambda wanted, work: is_near(wanted, work) or is_dated(work),
    ):
        yield Difference(Kind.MOVED, work, wanted)

    # What has only just fallen due may yet be done, by one file or by the other.
    patience = free.late if free.keeps_the_time and free.late is not None else PATIENCE
    yield from (Difference(Kind.LOST, work) for work in missing if now - work.start > patience)
    dated = {work.deed.spelling: work for work in should if is_dated(work)}
    for work in extra:
        first = dated.get(work.deed.spelling) or (work.is_scheduled and wanted_as.get(key(work)))
        if first and first.start <= work.start:
            yield Difference(Kind.REPEATED, work)
        elif free.keeps_the_time or now - work.start > patience:
            yield Difference(Kind.ADDED, work)


def _newly_failing(standard: Standard, wanted: list[Work], got: list[Work]) -> Iterator[Difference]:
    def run(work: Work) -> Hashable:
        return standard.run_of(work) or work.due

    troubled = {run(work) for work in wanted if work.has_failed}
    for work in got:
        if work.has_failed and not work.told_to_fail and run(work) not in troubled:
            yield Difference(Kind.NEWLY_FAILING, work)


def _flood(done: list[Work], began: datetime) -> Iterator[Difference]:
    """Unpausing may start one old run of a DAG: the latest that was due."""
    old: dict[str, dict[str, Work]] = defaultdict(dict)
    for work in done:
        if work.due <= began:
            old[work.dag_id][work.run_id] = work
    for runs in old.values():
        if len(runs) > 1:
            yield Difference(Kind.FLOOD, next(iter(runs.values())), number=len(runs))


def _holding_slots(done: list[Work]) -> Iterator[Difference]:
    for work in done:
        if work.holds_a_slot_for > POKE:
            yield Difference(Kind.HOLDS_A_SLOT, work)


def _too_many(done: Sequence[Work], limit: int, now: datetime) -> Iterator[Difference]:
    ends = sorted(work.end or now for work in done)
    starts = [work.start for work in done]
    for work in done:
        at_once = bisect_right(starts, work.start) - bisect_right(ends, work.start)
        if at_once > limit:
            yield Difference(Kind.TOO_MANY_AT_ONCE, work, number=at_once)
