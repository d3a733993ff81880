"""What a change does to the work of the runs after it, beside that of the old file left alone."""

from itertools import islice
from typing import NamedTuple

from airtime.analysis.compare.change import Change
from airtime.analysis.compare.playing import Story
from airtime.common import words
from airtime.judge.differences import Difference, Kind
from airtime.judge.what_if import date_readers, interval_readers, run_of, sentence, what_if, work_of

JUDGED = 60  # runs after the change
SAMPLED = 8  # runs of each schedule


class Judgement(NamedTuple):
    faults: list[str]
    is_the_same: bool = False  # so whatever happens to the dates, no work is lost or repeated


def judged(change: Change, story: Story) -> Judgement:
    """An edit to what a task runs is taken to be meant, unless it makes the task fail."""
    old, new = change.sides
    before, after = ([run for run in side if not run.is_empty] for side in story)
    if not (before and after):
        return Judgement([])
    last, newest = (run_of(runs[-1].interval, runs[-1].run_after) for runs in (before, after))
    found = what_if(work_of(old.dag, old.version, [last]), work_of(new.dag, new.version, [newest]))
    if found and found[0].kind is Kind.NEWLY_FAILING:
        said = _sentence(found[0], change)
        return Judgement([f"After the change, every run has this fault. {said}"])

    had_intervals, has_intervals = (it[-1].date < it[-1].interval.end for it in (before, after))
    if had_intervals == has_intervals:
        return Judgement([])
    if had_intervals and (readers := interval_readers(new.dag, new.version, newest)):
        return Judgement(
            [
                "Every run after the change has an empty data interval, and so would a backfill. "
                f"From then on there is nothing to process for {words.listing(readers)}."
            ]
        )
    if not _run_at_the_same_times(change) or len(after) > JUDGED:
        return Judgement([])
    found, tells = _beside_the_old_file(change, story)
    unedited = {
        name
        for name, task in old.dag.tasks.items()
        if name in new.dag.tasks and task.code == new.dag.tasks[name].code
    }
    changed = [it for it in found if it.kind is Kind.CHANGED and it.work.task_id in unedited]
    # Lost and repeated work is told by its dates. Other work in the newest run never ends.
    lasting = [it for it in changed if it.work.due == newest.run_after]
    faults = [_sentence(it, change) for it in lasting[:1]]
    return Judgement(faults, tells and not found)


def _sentence(difference: Difference, change: Change) -> str:
    """It quotes commands, which may have been made from a value that either file has read."""
    old, new = (side.loaded.secrets for side in change.sides)
    return old.cover_sentence(new.cover_sentence(sentence(difference)))


def _run_at_the_same_times(change: Change) -> bool:
    """A schedule with intervals is first due one step later than the same one without."""
    old, new = (
        [run.run_after for run in islice(side.runs_from(change.at), SAMPLED)]
        for side in change.sides
    )
    return old[:-1] == new[1:] or old[1:] == new[:-1]


def _beside_the_old_file(change: Change, story: Story) -> tuple[list[Difference], bool]:
    """Also whether these few runs can speak for all: each does work of its own, or all the same."""
    old, new = change.sides
    last, newest = story.before[-1], story.after[-1]
    until, wanted = newest.run_after, []
    for run in old.dag.timetable.runs(last.interval, old.dag.restriction, change.at):
        if run.run_after > until:
            break
        wanted.append(run_of(*run))
    made = [run_of(run.interval, run.run_after) for run in story.after if not run.is_empty]
    done = work_of(old.dag, old.version, [run_of(last.interval, last.run_after)])
    should = done + work_of(old.dag, old.version, wanted)
    found = what_if(should, done + work_of(new.dag, new.version, made))
    readers = date_readers(old.dag, old.version, made[-1])
    dated = [(work.task_id, work.deed.spelling) for work in should if work.task_id in readers]
    does_work = not all(task.is_empty for task in old.dag.tasks.values())
    return found, does_work and len(set(dated)) == len(dated)
