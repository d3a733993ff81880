"""What a change leaves out, and what it does twice.

Whatever either schedule does when left alone, such as skipping weekends, is not the change's fault.
An empty run covers nothing and repeats nothing. Those of the old file are no fault of the change.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, date, datetime, time
from itertools import pairwise
from typing import NamedTuple

from airtime.analysis.compare.change import Change
from airtime.analysis.compare.playing import Played, Story, series
from airtime.analysis.compare.work import Judgement, judged
from airtime.common.times import DAY
from airtime.timetables.base import Interval


class Faults(NamedTuple):
    by_interval: bool  # otherwise some runs have none, and the spans are those of their dates
    never_covered: list[Interval]
    covered_twice: list[Interval]
    ds_missed: list[date]
    ds_repeated: list[date]
    work: Judgement

    @property
    def in_dates(self) -> bool:
        return bool(self.never_covered or self.covered_twice or self.ds_missed or self.ds_repeated)

    @property
    def found(self) -> bool:
        return bool(self.work.faults) or (self.in_dates and not self.work.is_the_same)


def faults_in(change: Change, story: Story) -> Faults:
    before, made = ([run.interval for run in side] for side in story)
    done, after = ([run.interval for run in side if not run.is_empty] for side in story)
    played = sorted(before + after)
    resumed = next((span.start for span in after if span.start > before[-1].start), played[-1].end)
    until = max([resumed, *(run.interval.end for run in story.empty_after)])
    old, new = _left_alone(change, before, [*after, made[-1]], until)
    had, usual_old, usual_new = (Counter(map(_ds, spans)) for spans in (done + after, old, new))
    first, last = _ds(before[-1]), _ds(made[-1])
    missed = [day for day in usual_old & usual_new if first < day <= last and day not in had]
    same_dates = {span.start for span in done} & {span.start for span in after}
    on_both_sides = set(map(_ds, done)) & set(map(_ds, after))
    repeated = {day for day in on_both_sides if had[day] > max(usual_old[day], usual_new[day], 1)}
    repeated |= {when.date() for when in same_dates}

    by_interval = all(span.start < span.end for span in before + made)
    if by_interval:
        reach = max(played[-1].end, made[-1].end)  # empty runs at the end leave a gap too
        never = _without(_gaps([*played, Interval(reach, reach)]), _gaps(old) + _gaps(new))
        again = _without(done, _without(done, after)) + _overlaps(after)
        twice = _without(again, _overlaps(old) + _overlaps(new))
    else:  # a run stands for the time up to the next one, or else for the day of its ds
        turns = [Interval(one.start, following.start) for one, following in pairwise(old)]
        lacking = {span.start for span in new} - {span.start for span in played}
        skipped = [
            Interval(start, min(end, resumed))
            for start, end in turns
            if start in lacking and before[-1].start < start < resumed
        ]
        idle = [turn for turn in _empty_turns(change, story.after) if turn.start > resumed]
        never = _with_days(skipped + idle, missed)
        twice = _with_days([turn for turn in turns if turn.start in same_dates], repeated)
    uncovered = (span for span in old + new if any(a <= span.start < b for a, b in never))
    missed = sorted({*missed, *map(_ds, uncovered)} - had.keys())
    return Faults(by_interval, never, twice, missed, sorted(repeated), judged(change, story))


def _left_alone(
    change: Change, before: list[Interval], after: list[Interval], until: datetime
) -> tuple[list[Interval], list[Interval]]:
    """What each schedule has around the change. A timedelta keeps step with the old runs."""
    old, new = change.sides
    first_day = _midnight(min(_ds(before[-1]), _ds(after[0])))
    start = max((span.start for span in before if span.start <= first_day), default=before[0].start)
    return (
        series(old, before[0].start, until + max(DAY, old.period(change.at))),
        series(new, start, after[-1].end + DAY),
    )


def _empty_turns(change: Change, runs: list[Played]) -> list[Interval]:
    """The time from each empty run to the next run."""
    ends = [*(run.date for run in runs[1:]), runs[-1].date + change.sides[1].period(change.at)]
    return [Interval(run.date, end) for run, end in zip(runs, ends, strict=True) if run.is_empty]


def merged(spans: Iterable[Interval]) -> list[Interval]:
    """In order, with those that touch joined up."""
    joined: list[Interval] = []
    for span in sorted(spans):
        if joined and span.start <= joined[-1].end:
            joined[-1] = Interval(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined


def _ds(span: Interval) -> date:
    return span.start.date()


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def _with_days(spans: list[Interval], days: Iterable[date]) -> list[Interval]:
    """The spans, and the whole of each day on which none of them starts."""
    midnights = map(_midnight, set(days) - set(map(_ds, spans)))
    return merged([*spans, *(Interval(midnight, midnight + DAY) for midnight in midnights)])


def _gaps(spans: list[Interval]) -> list[Interval]:
    return [Interval(one.end, following.start) for one, following in pairwise(merged(spans))]


def _overlaps(spans: list[Interval]) -> list[Interval]:
    pairs = pairwise(sorted(spans))
    shared = (Interval(later.start, min(one.end, later.end)) for one, later in pairs)
    return [span for span in shared if span.start < span.end]


def _without(spans: list[Interval], holes: list[Interval]) -> list[Interval]:
    left, holes = [], merged(holes)
    for start, end in merged(spans):
        for hole in holes:
            if hole.start < end and start < hole.end:
                left.append(Interval(start, hole.start))
                start = hole.end
        left.append(Interval(start, end))
    return [span for span in left if span.start < span.end]
