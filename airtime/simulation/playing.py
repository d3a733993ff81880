"""`play`: a new simulation with its files deployed and unpaused, in one line."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from airtime.common.errors import AirtimeError, one_of
from airtime.common.times import When, to_utc
from airtime.common.words import printable, stamp
from airtime.loading.source import AnySource, DagFile, as_file
from airtime.simulation.door import Simulation
from airtime.simulation.remarks import RemarkKind


def play(
    *dag_files: AnySource,
    airflow: str | float = "3.3",
    unpaused: When | None = None,
    until: When | None = None,
    config: Mapping[str, object] | None = None,
    variables: Mapping[str, Any] | None = None,
    pools: Mapping[str, int] | None = None,
    paused: str | Collection[str] = (),
    takes: Mapping[str, timedelta | str] | None = None,
    fails: Mapping[str, int] | None = None,
    follows: Mapping[str, str | Sequence[str]] | None = None,
    returns: Mapping[str, bool] | None = None,
    run_tasks: bool = False,
) -> Simulation:
    """Deploy the files, unpause every DAG that is not in `paused`, and let time pass.

    `unpaused` is by default the earliest start_date, and `until` is an hour after it.
    `takes`, `fails`, `follows` and `returns` are those of `Simulation.behave`, by task id.
    """
    files = _with_different_names(dag_files)

    def deployed(now: datetime) -> Simulation:
        sim = Simulation(airflow, now, config, variables, say=lambda _: None, run_tasks=run_tasks)
        for file in files:
            sim.deploy(file)
        return sim

    end = None if until is None else to_utc(until)
    if unpaused is None:
        unpaused = _earliest_start(deployed(end or Simulation().now), end)
    sim = deployed(to_utc(unpaused))
    if end and end < sim.now:
        raise AirtimeError(f"until, {stamp(end)}, is before unpaused, {stamp(sim.now)}.")
    if sim.db.dags:
        _behave(sim, takes=takes, fails=fails, follows=follows, returns=returns)
        names = [paused] if isinstance(paused, str) else paused
        left_paused = [one_of("DAG", name, sim.db.dags) for name in names]
        for pool, slots in (pools or {}).items():
            sim.set_pool(pool, slots)
        for dag_id in sim.db.dags:
            if dag_id not in left_paused:
                sim.unpause(dag_id)
        sim.run_until(end or sim.now + timedelta(hours=1))
    sim.say = print
    for text in _worth_saying(sim):
        sim.say(printable(text))
    return sim


def _with_different_names(sources: Sequence[AnySource]) -> list[DagFile]:
    """Two files with one name would be one file and its edit."""
    if not sources:
        raise AirtimeError("Give play a DAG file, as in airtime.play(sales).")
    files: dict[str, DagFile] = {}
    for number, file in enumerate(map(as_file, sources), 1):
        name = file.name
        if name in files:
            name = f"{name.removesuffix('.py')}_{number}.py"
        files[name] = as_file(file, name)
    return list(files.values())


def _earliest_start(sim: Simulation, end: datetime | None) -> datetime:
    starts = (row.dag.restriction.earliest for row in sim.db.dags.values())
    return min(filter(None, [*starts, end]), default=sim.now)


def _behave(sim: Simulation, **options: Mapping[str, Any] | None) -> None:
    """A task id stands for that task in each DAG that has it."""
    tasks = [(row.dag_id, task_id) for row in sim.db.dags.values() for task_id in row.dag.tasks]
    wanted: dict[str, dict[str, Any]] = {}
    for option, by_task in options.items():
        if not isinstance(by_task, Mapping | None):
            raise AirtimeError(f'{option} needs a task id, as in {option}={{"load": {by_task!r}}}.')
        for task_id, value in (by_task or {}).items():
            one_of("task", task_id, [name for _, name in tasks])
            wanted.setdefault(task_id, {})[option] = value
    for dag_id, task_id in tasks:
        if task_id in wanted:
            sim.behave(dag_id, task_id, **wanted[task_id])


def _worth_saying(sim: Simulation) -> list[str]:
    """A note that a task's code is not run is left out if `play` was told what that code does."""
    errors = [remark.text for remark in sim.remarks if remark.kind is not RemarkKind.NOTE]
    notes = [note for row in sim.db.dags.values() for note in sim.notes_on(row)]
    return list(dict.fromkeys([*errors, *notes]))
