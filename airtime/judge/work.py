"""Work is what a person would find in the logs: what each try ran, when, and how it ended."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta, tzinfo
from enum import Enum, auto
from functools import lru_cache
from typing import Any, NamedTuple

from airtime.common.times import whole
from airtime.judge import functions, shell
from airtime.judge.copies import copy_of
from airtime.model.definitions import Task
from airtime.model.reasons import Why
from airtime.model.rows import Run, TaskInstance, TryLog
from airtime.model.states import State
from airtime.simulation.door import Simulation
from airtime.versions import VERSIONS

STEERING = frozenset(  # these only decide whether and when other tasks run
    {
        "BaseBranchOperator",
        "BaseSensorOperator",
        "EmptyOperator",
        "HITLOperator",
        "LatestOnlyOperator",
        "ShortCircuitOperator",
        "TriggerDagRunOperator",
    }
)
NO_TIME = timedelta()
RUN_FAILURES = (
    Why.RUN_FAILED,
    Why.RUN_FAILED_BEFORE_TEARDOWN,
    Why.RUN_DEADLOCKED,
    Why.RUN_TIMED_OUT,
)


class Sort(Enum):
    COMMAND = auto()  # one command of a shell script, or an operator with its arguments
    CODE = auto()  # Python, which is not run, so it is known only by its run's dates
    STEERING = auto()
    RUN_FAILURE = auto()


class Deed(NamedTuple):
    """What a try does. A script of several commands is several deeds."""

    sort: Sort
    job: str  # the same on every day: the program of a command, or else the task's id
    text: str  # to show: supplied values have their names
    spelling: str  # equal for two deeds that are the same
    is_harmless: bool = False
    env: str = ""


class Work(NamedTuple):
    deed: Deed
    dag_id: str
    task_id: str
    pool: str
    run_id: str
    due: datetime  # its run's run_after
    is_scheduled: bool
    logical_date: datetime | None
    zone: tzinfo
    version: str
    start: datetime
    end: datetime | None
    outcome: State | None
    is_retry: bool = False
    told_to_fail: bool = False
    holds_a_slot_for: timedelta = NO_TIME  # of a sensor

    @property
    def has_failed(self) -> bool:
        return self.outcome in (State.FAILED, State.UP_FOR_RETRY)


def work_in(sim: Simulation) -> list[Work]:
    """Everything that has been done so far, oldest first."""
    return sorted([*_tries(sim), *_run_failures(sim)], key=lambda work: work.start)


def _tries(sim: Simulation) -> Iterator[Work]:
    for ti in sim.db.all_tasks():
        is_retry = False
        held = _longest_in_a_slot(sim, ti) if "BaseSensorOperator" in ti.task.classes else NO_TIME
        for log in ti.tries or _without_a_worker(ti):
            for deed in deeds(copy_of(log.task, ti.map_index), dict(log.rendered)):
                if deed.sort is not Sort.COMMAND:
                    dates = map(whole, ti.run.interval or ())
                    deed = deed._replace(spelling=" ".join([deed.spelling, *map(str, dates)]))
                yield _work(sim, ti.run, deed, log.start, log.end, log.outcome)._replace(
                    task_id=ti.task_id,
                    pool=log.task.pool,
                    is_retry=is_retry,
                    told_to_fail=log.told_to_fail,
                    holds_a_slot_for=held,
                )
            is_retry = log.outcome is State.UP_FOR_RETRY


def _without_a_worker(ti: TaskInstance) -> list[TryLog]:
    """The scheduler marks an EmptyOperator as a success by itself."""
    if ti.task.needs_no_worker and ti.state is State.SUCCESS:
        return [TryLog(ti.task, ti.since, False, (), ti.since, ti.state)]
    return []


def _longest_in_a_slot(sim: Simulation, ti: TaskInstance) -> timedelta:
    spans = [(spell.start, spell.end) for spell in ti.spells if spell.state is State.RUNNING]
    spans += [(ti.since, sim.now)] if ti.state is State.RUNNING else []
    return max((whole(end) - whole(start) for start, end in spans), default=NO_TIME)


def _run_failures(sim: Simulation) -> Iterator[Work]:
    """Not where a task was told to fail, since the failure of that try says it all."""
    for time, dag_id, reason in sim.log_entries:
        row = sim.db.dags.get(dag_id or "") if reason.why in RUN_FAILURES else None
        run = row and row.runs.get(reason.facts[0])
        if run and not any(log.told_to_fail for ti in run.tasks.values() for log in ti.tries):
            deed = Deed(Sort.RUN_FAILURE, "", str(reason), "")
            yield _work(sim, run, deed, time, time, State.FAILED)


def _work(
    sim: Simulation,
    run: Run,
    deed: Deed,
    start: datetime,
    end: datetime | None,
    outcome: State | None,
) -> Work:
    return Work(
        deed=deed,
        dag_id=run.owner.dag_id,
        task_id="",
        pool="",
        run_id=run.run_id,
        due=whole(run.run_after),
        is_scheduled=run.run_type.is_of_the_schedule,
        logical_date=run.logical_date,
        zone=run.made_from.schedule_zone,
        version=VERSIONS[0].name if start < (sim.db.upgraded_at or start) else sim.version.name,
        start=whole(start),
        end=end and whole(end),
        outcome=outcome,
    )


def deeds(task: Task, rendered: Mapping[str, str]) -> list[Deed]:
    """What the task does, given the text that each of its templates gave."""
    found, secrets = _deeds(task, rendered), task.code.secrets
    if not secrets:
        return found
    return [
        deed._replace(text=secrets.cover(deed.text)) if deed.sort is Sort.COMMAND else deed
        for deed in found
    ]


def _deeds(task: Task, rendered: Mapping[str, str]) -> list[Deed]:
    name, script = task.task_id, task.code.command
    if STEERING.intersection(task.classes):
        return [Deed(Sort.STEERING, name, task.operator, task.operator, is_harmless=True)]
    code = [functions.read(each) for each in task.code.functions if not each.is_callback]
    gives_a_script = task.operator == "@task.Bash"
    if gives_a_script and code and code[0].returns and "{" not in code[0].returns:
        script = code[0].returns
    lists = list(filter(None, [task.mapping, *task.mapped_groups]))  # that `copy_of` cannot read
    if script is not None and not lists:
        env = _filled(task.arguments.get("env"), rendered)
        return _commands(rendered.get(script, script), str(env or ""))
    given = sorted(_filled(dict(task.arguments), rendered).items())
    arguments = ", ".join(f"{key}={value!r}" for key, value in given if key != "python_callable")
    text = f"{task.operator}({arguments})"
    if lists:
        return [Deed(Sort.CODE, name, f"a copy of {name}", f"{text} {lists} {code}")]
    if not code and not task.code.unread_functions:
        return [Deed(Sort.COMMAND, name, text, text)]
    is_harmless = bool(code) and all(each.is_harmless for each in code) and not gives_a_script
    spelling = "\n".join([text, *(each.spelling for each in code)])
    return [Deed(Sort.CODE, name, f"the Python code of {name}", spelling, is_harmless)]


@lru_cache(maxsize=4096)
def _commands(script: str, env: str) -> list[Deed]:
    calls = shell.calls(script) or shell.calls("true")
    return [Deed(Sort.COMMAND, *call, env) for call in calls]


def _filled(value: Any, rendered: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item, rendered) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_filled(item, rendered) for item in value]
    return rendered.get(value, value) if isinstance(value, str) else value
