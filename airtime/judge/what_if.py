"""A what-if is two lists of runs, and the difference of their work. When it is done is free.

Every task is taken to run as soon as its run is due, so only its templates have to be rendered.
That is quick enough to do for every DAG of a folder.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from airtime.common.times import DAWN, DAY
from airtime.judge import functions
from airtime.judge.copies import working_tasks
from airtime.judge.differences import Difference, Kind, differences
from airtime.judge.free import Free
from airtime.judge.standard import Standard
from airtime.judge.work import Deed, Sort, Work, deeds
from airtime.model.definitions import Dag, Task
from airtime.model.rows import RunType
from airtime.model.run_facts import RunFacts
from airtime.model.states import State
from airtime.scheduler.templates.context import Context
from airtime.scheduler.templates.sandbox import RenderError, render_in
from airtime.timetables.base import Interval
from airtime.versions import Version

ANOTHER_TIME = timedelta(days=400, hours=1, minutes=1)  # every part of a date is different then
FOLLOW_THE_DATE = frozenset({"ExternalTaskSensor", "ExternalTaskMarker"})
UNKNOWN_TASKS = "the tasks that are not known"


def what_if(wanted: list[Work], got: list[Work]) -> list[Difference]:
    """The work that is newly failing, lost, repeated, added or changed. Failures come first."""
    if not wanted:
        return []
    failing = {work.task_id for work in wanted if work.has_failed}
    long_after = max(work.start for work in wanted + got) + 7 * DAY
    found = differences(Standard(wanted, Free(when=True)), wanted, got, DAWN, long_after)
    found = [each for each in found if each.work.task_id not in failing]
    return sorted(found, key=lambda each: each.kind is not Kind.NEWLY_FAILING)


def run_of(interval: Interval | None, due: datetime, kind: RunType = RunType.SCHEDULED) -> RunFacts:
    """Without an interval, it has no logical date either."""
    date = interval.start if interval else None
    return RunFacts(f"run__{due.isoformat()}", kind, date, interval, due, due)


def work_of(dag: Dag, version: Version, runs: Iterable[RunFacts]) -> list[Work]:
    """What the DAG's tasks would do in these runs."""
    return [
        Work(
            deed=deed,
            dag_id="",  # the same work under another id is still the same
            task_id=task_id,
            pool="",
            run_id=run.run_id,
            due=run.run_after,
            is_scheduled=True,
            logical_date=run.logical_date,
            zone=dag.schedule_zone,
            version=version.name,
            start=run.run_after,
            end=run.run_after,
            outcome=outcome,
        )
        for run in runs
        for task_id, deed, outcome in _tries(dag, version, run)
    ]


def date_readers(dag: Dag, version: Version, run: RunFacts) -> list[str]:
    """The tasks that would do other work if the run had other dates."""
    start, end = (date + ANOTHER_TIME for date in run.interval or [run.run_after] * 2)
    return _changed(dag, version, run, run_of(Interval(start, end), end))


def interval_readers(dag: Dag, version: Version, run: RunFacts) -> list[str]:
    """The tasks that read both ends of the run's data interval."""
    start, end = run.interval or [run.run_after] * 2
    earlier = run._replace(interval=Interval(start - ANOTHER_TIME, end))
    later = run._replace(interval=Interval(start, end + ANOTHER_TIME))
    read_the_end = _changed(dag, version, run, later)
    return [name for name in _changed(dag, version, run, earlier) if name in read_the_end]


def sentence(difference: Difference) -> str:
    kind, work, wanted, _ = difference
    task = f"The task {work.task_id}"
    if kind is Kind.NEWLY_FAILING:
        return f"{task} fails: {work.deed.text.removesuffix('.')}."
    if work.deed.sort is Sort.CODE:
        return (
            f"airtime cannot see what {work.task_id} will do with the dates of its run, so it "
            "judges that work by those dates."
        )
    text = work.deed.text
    if wanted:
        return f"{task} runs “{text}” in place of “{wanted.deed.text}”."
    if kind is Kind.LOST:
        return f"{task} misses a run of “{text}”."
    return f"{task} runs “{text}”{' twice' if kind is Kind.REPEATED else ' as well'}."


def _changed(dag: Dag, version: Version, run: RunFacts, other: RunFacts) -> list[str]:
    one, two = (
        {(name, deed.spelling) for name, deed, _ in _tries(dag, version, each)}
        for each in (run, other)
    )
    return sorted({name for name, _ in one ^ two})


def _tries(dag: Dag, version: Version, run: RunFacts) -> Iterator[tuple[str, Deed, State]]:
    for task in working_tasks(dag):
        name = task.task_id
        try:
            done = list(_deeds(Context(version, run.run_after, dag, task, run)))
        except RenderError as error:
            yield name, Deed(Sort.COMMAND, name, error.cause, "fails"), State.FAILED
        else:
            yield from ((name, deed, State.SUCCESS) for deed in done)
    if dag.unknown_tasks:
        yield UNKNOWN_TASKS, _by_dates(UNKNOWN_TASKS, run, set()), State.SUCCESS


def _deeds(context: Context) -> Iterator[Deed]:
    """Only what may depend on the run counts, since each version spells the rest in its own way."""
    task, rendered = context.task, {}
    unseen = _unseen_dates(task)
    for text, _, certain, _ in task.code.templates:
        context.used_a_placeholder = False
        try:
            rendered[text] = render_in(context, text)
        except RenderError:
            if certain:
                raise
            rendered[text] = text
        if context.used_a_placeholder or rendered[text] == text:
            unseen |= _dates_in_tags(text)
    if unseen:
        yield _by_dates(task.task_id, context.run, unseen)
    if (
        task.code.command is not None
        and not task.is_mapped
        and "BaseSensorOperator" not in task.classes
    ):
        yield from (
            deed._replace(spelling=f"{deed.spelling} {deed.env}", env="")
            for deed in deeds(task, rendered)
        )
    else:
        values = " ".join(" ".join(rendered.values()).split())
        yield Deed(
            Sort.COMMAND, task.task_id, task.code.secrets.cover(values) or task.task_id, values
        )


def _unseen_dates(task: Task) -> set[str]:
    """The dates that it may use in code or in a file that airtime cannot run."""
    code = task.code
    read = (functions.dates_taken(each) for each in code.functions if not each.is_callback)
    lists = str([task.mapping, task.mapped_groups]) if task.is_mapped else ""
    named = _dates_in_tags(lists).union(*read)
    follows_the_date = FOLLOW_THE_DATE.intersection(task.classes) or any(
        name.startswith("use_task_") and value for name, value in task.arguments.items()
    )
    unread = [name for name in code.unread_functions if not name.endswith("callback")]
    if follows_the_date or unread or code.missing_files or "AIRFLOW_CTX" in (code.command or ""):
        return named | {functions.ANY_DATE}
    return named


def _dates_in_tags(text: str) -> set[str]:
    tags = " ".join(re.findall(r"\{[{%].*?[%}]\}", text, re.DOTALL))
    return set(filter(functions.DATE.fullmatch, re.findall(r"\w+", tags)))


def _by_dates(name: str, run: RunFacts, names: set[str]) -> Deed:
    named_both = {"data_interval_start", "data_interval_end"} <= names
    return Deed(Sort.CODE, name, name, f"{run.logical_date} {run.interval if named_both else ''}")
