"""The one door to the simulator."""

import copy
import json
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any

from airtime.common import words
from airtime.common.errors import AirtimeError, Refused, one_of, suggest, whole_number
from airtime.common.times import When, to_utc, whole
from airtime.loading.folder import Memory
from airtime.loading.source import AnySource, DagFile, as_file, file_name
from airtime.model.reasons import Why
from airtime.model.rows import Pool, Run
from airtime.model.states import State
from airtime.options import not_simulated_sentence, settings_from
from airtime.scheduler import actions, assets, backfill, processor, upgrade
from airtime.scheduler.actions import find_dag
from airtime.scheduler.behaviours import human
from airtime.scheduler.installation import Installation, Script
from airtime.simulation import remarks
from airtime.simulation.calls import Call, call
from airtime.simulation.steps import History, Step, waiting_until
from airtime.simulation.views import RunName, Views
from airtime.versions import VERSIONS, version_named


class Simulation(Views):
    """One Airflow, with a clock that moves only when it is told to.

    Times without a zone are in UTC. `config` has airflow.cfg values, as "section.key" or
    "AIRFLOW__SECTION__KEY".
    `variables` has the Airflow Variables and environment variables that DAG files may read.
    `say` is told of import errors, of what is not simulated, and of progress.
    With `run_tasks`, the callables of Python tasks are called. They can change nothing outside.
    """

    def __init__(
        self,
        airflow: str | float = "3.3",
        now: When = "2024-01-10 08:30",
        config: Mapping[str, object] | None = None,
        variables: Mapping[str, Any] | None = None,
        say: Callable[[str], None] = print,
        *,
        run_tasks: bool = False,
        memory: Memory | None = None,  # the kit's own: readings to share with other simulations
    ) -> None:
        config, not_simulated = settings_from(config, variables)
        known = copy.deepcopy(dict(variables or {}))
        version, run_tasks = version_named(airflow, config), _truth("run_tasks", run_tasks)
        self._history = History(version, to_utc(now), known, memory, run_tasks)
        self._config = dict(config or {})
        self.say = say
        self.watchers: list[Callable[[], None]] = []  # called after each change
        if not_simulated:
            say(not_simulated_sentence(not_simulated))

    def __repr__(self) -> str:
        dags, runs = (
            self.db.dags.values(),
            words.count(len([*self.db.all_runs()]), "run"),
        )
        counts = f"{words.count(len(dags), 'DAG')}, {runs}"
        return f"{self._installation.version} at {words.stamp(self.now)}: {counts}"

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any] | None:
        """In a notebook, a simulation shows its runs."""
        listed = sum(row.listed for row in self.db.dags.values())
        if not listed:
            return None
        return (self.timeline() if listed == 1 else self.across())._repr_mimebundle_()

    # DAG files

    def deploy(self, source: AnySource, file: str | None = None) -> None:
        """Save a file in the DAGs folder. One with the same name is replaced: that is an edit."""
        saved = as_file(source, file)
        edit = self._history.edit_token(saved)
        self._take(call("deploy", saved), lambda airflow: airflow.folder.save(saved, edit))

    def remove(self, file: str | DagFile) -> None:
        """Delete a file from the DAGs folder."""
        name, edit = file.name if isinstance(file, DagFile) else file_name(file), object()
        if name not in self._installation.folder.files:
            raise Refused(
                f"There is no file {name!r}. {suggest(name, self._installation.folder.files)}"
            )
        self._take(call("remove", name), lambda airflow: airflow.folder.remove(name, edit))

    def silence_files(self) -> None:
        """From now on, what a file prints while it is read is not shown."""
        self._installation.folder.may_print = False

    def behave(
        self,
        dag_id: str,
        task_id: str,
        takes: timedelta | str | None = None,
        fails: int = 0,
        follows: str | Sequence[str] | None = None,
        skips: bool = False,
        returns: bool = True,
        ready_at: When | None = None,
    ) -> None:
        """Say what a task's code would do, in the tries that start from now on.

        Each takes `takes` (or 60 seconds), and in each run the first `fails` tries fail. With
        `skips`, the others skip themselves. A branch task `follows` the task ids given, which may
        be templates. A short circuit `returns` true or false. A sensor that looks outside Airflow
        finds what it wants from `ready_at` on, even in a try that has begun.
        """
        takes = None if takes is None else _length("takes", takes)
        paths = follows if follows is None else _texts("follows", follows)
        ready = None if ready_at is None else whole(to_utc(ready_at))
        switches = _truth("skips", skips), _truth("returns", returns)
        script = Script(takes, whole_number("fails", fails, 0), paths, *switches, ready)
        self._warn_if_missing(dag_id, task_id)
        options = script._replace(follows=copy.copy(follows))._asdict()
        asked = call("behave", dag_id, task_id, **options)
        task = (dag_id, task_id)
        self._take(asked, lambda airflow: airflow.executor.scripts.update({task: script}))

    def set_pool(self, pool: str, slots: int, include_deferred: bool = False) -> None:
        """Create a pool, or change one. With -1 slots it has no limit."""
        if not isinstance(pool, str) or not pool.strip():
            raise AirtimeError(f"A pool's name is text, such as 'database', not {pool!r}.")
        new = Pool(whole_number("slots", slots, -1), _truth("include_deferred", include_deferred))
        asked = call("set_pool", pool, slots, include_deferred=include_deferred)
        self._take(asked, lambda airflow: airflow.db.pools.update({pool: new}))

    def update_asset(self, asset: str) -> None:
        """Tell Airflow from outside that an asset has been updated. Give its URI, or its name."""
        (name,) = _texts("asset", [asset])
        self._take(
            call("update_asset", name), lambda airflow: assets.update_from_outside(airflow, name)
        )

    def _warn_if_missing(self, dag_id: str, task_id: str) -> None:
        """It is no error, since the task may yet be deployed."""
        if dag_id not in self.db.dags:
            name, hint = dag_id, suggest(dag_id, self.db.dags)
        elif task_id not in (tasks := self.db.dags[dag_id].dag.tasks):
            name, hint = task_id, suggest(task_id, tasks)
        else:
            return
        self.say(f"There is no {name!r} yet, so this has no effect now. {hint}")

    # Switches and the clock

    def unpause(self, dag_id: str) -> None:
        self._take(
            call("unpause", dag_id),
            lambda airflow: airflow.set_paused(find_dag(airflow, dag_id), False),
        )

    def pause(self, dag_id: str) -> None:
        self._take(
            call("pause", dag_id),
            lambda airflow: airflow.set_paused(find_dag(airflow, dag_id), True),
        )

    def stop_scheduler(self) -> None:
        """An outage of the scheduler and the DAG processor. Running tasks still finish."""
        self._take(call("stop_scheduler"), lambda airflow: airflow.set_outage(True))

    def start_scheduler(self) -> None:
        self._take(call("start_scheduler"), lambda airflow: airflow.set_outage(False))

    def upgrade(self) -> None:
        """From Airflow 2.11 to 3.3, keeping the files, the rows and `config`.

        A setting that `config` does not name gets the new default.
        """
        to = version_named(VERSIONS[-1].name, self._config)
        self._take(call("upgrade"), lambda airflow: upgrade.upgrade(airflow, to))

    def run_until(self, when: When) -> None:
        """Let time pass, up to and including that second."""
        to = to_utc(when)
        if to <= self.now:
            self.say(f"It is already {words.stamp(self.now)}, so nothing changes.")
            return
        self._record(waiting_until(to, self.say))

    # History

    def trigger(
        self, dag_id: str, logical_date: When | None = None, conf: Mapping[str, Any] | None = None
    ) -> None:
        """Start a run by hand. Its tasks see `conf`, which also replaces the values of params."""
        given = _json_dict("conf", conf)
        date = None if logical_date is None else to_utc(logical_date)
        asked = call("trigger", dag_id, logical_date=date, conf=given)
        self._take(
            asked, lambda airflow: actions.trigger(airflow, find_dag(airflow, dag_id), date, given)
        )

    def backfill(
        self,
        dag_id: str,
        start: When,
        end: When,
        reprocess: str = "none",
        max_active_runs: int | None = None,
    ) -> None:
        """Make the runs whose logical dates lie from `start` to `end`, both included."""
        first, last = to_utc(start), to_utc(end)
        again = one_of("way to reprocess called", reprocess, backfill.REPROCESS)
        limit = max_active_runs
        if limit is not None:
            whole_number("max_active_runs", limit, 1)
        logged = len(self._installation.log.entries)
        self._take(
            call("backfill", dag_id, first, last, reprocess=again, max_active_runs=limit),
            lambda airflow: backfill.backfill(
                airflow, find_dag(airflow, dag_id), first, last, again, limit
            ),
        )
        for entry in self._installation.log.entries[logged:]:
            if entry.reason.why is Why.BACKFILL_LEFT:
                self.say(str(entry.reason))

    def clear(
        self,
        dag_id: str,
        run: RunName,
        task_id: str | None = None,
        downstream: bool = False,
        latest_version: bool = False,
        map_index: int | None = None,
    ) -> None:
        """Make a run, one of its tasks, or one copy of a mapped task run again."""
        if map_index is not None:
            whole_number("map_index", map_index, -1)
            if task_id is None:
                raise AirtimeError("map_index names one copy of a task, so give task_id too.")
        options = {"task_id": task_id, "downstream": downstream, "latest_version": latest_version}
        asked = call("clear", dag_id, run, **options, map_index=map_index)
        self._change_run(
            asked, dag_id, run, actions.clear, task_id, downstream, latest_version, map_index
        )

    def mark_run(self, dag_id: str, run: RunName, state: str) -> None:
        new = State(one_of("run state", state, ("queued", "running", "success", "failed")))
        self._change_run(call("mark_run", dag_id, run, state), dag_id, run, actions.mark_run, new)

    def mark_task(
        self, dag_id: str, run: RunName, task_id: str, state: str, map_index: int | None = None
    ) -> None:
        """Without `map_index`, every copy of a mapped task is marked."""
        if map_index is not None:
            whole_number("map_index", map_index, -1)
        new = State(one_of("mark called", state, ("success", "failed")))
        asked = call("mark_task", dag_id, run, task_id, state, map_index=map_index)
        self._change_run(asked, dag_id, run, actions.mark_task, task_id, new, map_index)

    def delete_run(self, dag_id: str, run: RunName) -> None:
        self._change_run(call("delete_run", dag_id, run), dag_id, run, actions.delete_run)

    def delete_dag(self, dag_id: str) -> None:
        asked = call("delete_dag", dag_id)
        self._take(asked, lambda airflow: actions.delete_dag(airflow, find_dag(airflow, dag_id)))

    def respond(
        self,
        dag_id: str,
        run: RunName,
        task_id: str,
        options: str | Sequence[str],
        user: str = "admin",
        params: Mapping[str, Any] | None = None,
    ) -> None:
        """Answer a Required Action, as the user with that id."""
        chosen = _texts("options", options)
        form = _json_dict("params", params)

        def answer(airflow: Installation, found: Run) -> None:
            human.respond(airflow, actions.find_task(found, task_id), chosen, str(user), form)

        asked = call("respond", dag_id, run, task_id, chosen, user=user, params=form)
        self._change_run(asked, dag_id, run, answer)

    def undo(self) -> None:
        """Take back the last step."""
        if not self._history.steps:
            raise AirtimeError("There is nothing to undo.")
        self.go_back_to(len(self._history.steps) - 1)

    def go_back_to(self, steps: int) -> None:
        """Keep only that many steps."""
        self._history.go_back_to(whole_number("steps", steps, 0))
        self._changed()

    def copy(self) -> "Simulation":
        """A simulation that has taken the same steps, and goes its own way from here."""
        twin = copy.copy(self)
        twin._history, twin.watchers, twin.say = self._history.copy(), [], lambda _: None
        return twin

    def _change_run(
        self, asked: Call, dag_id: str, run: RunName, act: Callable[..., None], *args: object
    ) -> None:
        def find(airflow: Installation) -> Run:
            return actions.find_run(find_dag(airflow, dag_id), run)

        self._take(asked, lambda airflow: act(airflow, find(airflow), *args))

    def _take(self, asked: Call, act: Callable[[Installation], object]) -> None:
        code = asked.code()

        def act_and_log(airflow: Installation) -> None:
            act(airflow)
            airflow.log.record(None, Why.PERSON, code)

        self._record(Step(asked, act_and_log))

    def _record(self, step: Step) -> None:
        """Take the step. Say the remarks that are new, and every one on a file that it deploys."""
        airflow, deployed = self._installation, step.call.deployed_file
        parsed_before, known = airflow.db.parsed, remarks.on_timetables(airflow)
        known += remarks.on_task_code(airflow)
        self._history.take(step)
        changed = processor.changed_files(parsed_before, airflow.db.parsed)
        known += remarks.on_files(airflow, parsed_before, changed)
        if deployed:
            changed = sorted({*changed, deployed.name})
            known = [remark for remark in known if remark.file != deployed.name]
        else:  # only a deploy is a reason to say that no file is read
            known += remarks.on_passed_over(airflow)
        for remark in remarks.all_remarks(airflow, changed):
            if remark not in known:
                self.say(words.printable(remark.text))
        self._changed()

    def _changed(self) -> None:
        for watcher in tuple(self.watchers):
            watcher()


def _texts(what: str, value: Any) -> list[str]:
    items = list(value) if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) for item in items):
        raise AirtimeError(f"{what} must be text, or a list of texts, not {value!r}.")
    return items


def _json_dict(what: str, value: Any) -> dict[str, Any]:
    try:
        return dict(json.loads(json.dumps({**({} if value is None else value)})))
    except (TypeError, ValueError) as error:
        raise AirtimeError(f"{what} must be a dict that JSON can hold: {error}.") from None


def _length(what: str, value: object) -> timedelta:
    if found := re.fullmatch(
        r"(\d{1,6}(?:\.\d+)?) *(second|minute|hour|day)s?", str(value).strip()
    ):
        return timedelta(**{f"{found[2]}s": float(found[1])})
    if not isinstance(value, timedelta) or value < timedelta():
        raise AirtimeError(f'{what} must be like "5 minutes" or timedelta(hours=3), not {value!r}.')
    return value


def _truth(what: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise AirtimeError(f"{what} must be True or False, not {value!r}.")
    return value
