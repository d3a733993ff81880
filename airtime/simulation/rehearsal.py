"""A simulation of the schedule alone: every task succeeds at once, and nothing can be undone."""

from dataclasses import replace
from datetime import datetime
from functools import partial

from airtime.loading.folder import Folder
from airtime.model.definitions import Dag
from airtime.model.loaded import Loaded
from airtime.model.rows import DagRow, RunType
from airtime.model.states import State
from airtime.scheduler import limits, loop, runs
from airtime.scheduler.installation import Installation
from airtime.simulation.state import ReadOnly
from airtime.timetables.base import RunInfo

MAX_SKIPPED_RUNS = limits.MAX_RUNS  # history may skip as many runs as a simulation may play


class Rehearsal(ReadOnly):
    """It takes over the folder. Every DAG starts paused. `only` leaves out the other DAGs."""

    def __init__(self, folder: Folder, now: datetime, only: str | None = None) -> None:
        folder.dags_in = partial(_with_instant_tasks, only)
        self._airflow = Installation.new(folder, now)
        loop.take_step(self._airflow, lambda _: None)

    @property
    def _installation(self) -> Installation:
        return self._airflow

    def unpause(self, row: DagRow, succeeded_up_to: RunInfo | None = None) -> None:
        """Given a run, history skips ahead, as if that run and every earlier one had succeeded.

        The scheduler plans from the latest run alone, so only that one is written.
        """

        def act(airflow: Installation) -> None:
            if latest := succeeded_up_to:
                run = runs.new_run(airflow, row, RunType.SCHEDULED, latest.interval.start, *latest)
                runs.set_state(airflow, run, State.SUCCESS)
            airflow.set_paused(row, False)

        loop.take_step(self._airflow, act)

    def run_until(self, when: datetime) -> None:
        if when > self.now:
            limits.check_schedules(self._airflow, when)
            loop.advance(self._airflow, when, lambda _: None)

    def run_to_next_event(self) -> bool:
        """Returns whether there was one."""
        if due := self.next_event:
            loop.advance(self._airflow, due, lambda _: None)
        return due is not None


def _with_instant_tasks(only: str | None, loaded: Loaded) -> list[Dag]:
    """Its DAGs, registered timetable or not, with tasks that take no time and cannot fail."""

    def emptied(dag: Dag) -> Dag:
        tasks = {
            name: replace(
                task,
                classes=("EmptyOperator",),
                upstream=(),
                downstream=(),
                outlets=(),
                depends_on_past=False,
                decides_run=True,
                mapping=None,
                mapped_groups=(),
                is_setup=False,
                is_teardown=False,
                has_callback=False,
                fields={},
            )
            for name, task in dag.tasks.items()
        }
        return replace(dag, tasks=tasks, starts_paused=True, indirect={})

    dags = loaded.defined
    return [emptied(dags[only])] if only in dags else list(map(emptied, dags.values()))
