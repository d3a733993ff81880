"""The names that Airflow gives a task's templates. Only those that are used are worked out."""

import datetime as dt
from copy import deepcopy
from dataclasses import dataclass
from enum import Enum
from types import NoneType
from typing import Any

import jinja2
import pendulum
from jinja2.sandbox import safe_range

from airtime.common.times import DAY, whole
from airtime.loading.catalogue.context import lacking, recorded
from airtime.loading.catalogue.old_names import NEIGHBOURS, OLD_NAMES
from airtime.loading.unknown import mark_in
from airtime.model.definitions import Dag, Task
from airtime.model.rows import RunType, TaskInstance
from airtime.model.run_facts import RunFacts
from airtime.model.states import State
from airtime.scheduler import params, xcoms
from airtime.scheduler.installation import Installation
from airtime.scheduler.templates.asset_events import TriggeringEvents
from airtime.scheduler.templates.macros import macros
from airtime.scheduler.templates.values import (
    FORMATS,
    AirflowObject,
    LazyNone,
    Placeholder,
    placeholders_met,
    shown,
)
from airtime.timetables.base import Restriction
from airtime.timetables.interval import DataIntervals
from airtime.versions import Version

DATED = {*FORMATS, "logical_date", "data_interval_start", "data_interval_end"}
DATA = (str, int, float, bool, NoneType, dt.date, dt.timedelta, pendulum.DateTime)
MAX_TURNS = 100_000
CONSTANTS = {"partition_key": None, "partition_date": None, "test_mode": False}
DagRunType = Enum("DagRunType", {kind.name: kind.value for kind in RunType}, type=str)  # type: ignore[misc]


class LacksName(jinja2.UndefinedError):
    """The name is one that another version of Airflow has."""


@dataclass(slots=True)
class Context:
    """A name such as `dag` comes from the method `value_of_dag`, if there is one.

    Without a task instance, this is the context of a DAG's first run, of which less is known.
    """

    version: Version
    now: dt.datetime
    dag: Dag
    task: Task
    run: RunFacts
    ti: TaskInstance | None = None
    airflow: Installation | None = None  # given along with `ti`
    used_a_placeholder: bool = False
    turns: int = 0

    def values(self, names: frozenset[str]) -> dict[str, Any]:
        """The values that a template gets for these names. Airflow's win over the DAG's macros."""
        with placeholders_met():  # and forgotten, since one that is only on offer may go unused
            return self._values(names)

    def _values(self, names: frozenset[str]) -> dict[str, Any]:
        real, own = recorded(self.version.name), self.task.code.macros
        found = {}
        for name in names:
            undated = name in real.only_with_a_date and not self.run.logical_date
            if name in real.names and not undated:
                found[name] = self._value(name)
            elif name in own:
                found[name] = self.placeholder(name) if own[name] is None else own[name]
            elif name == "range":
                found[name] = self.range
            elif undated:
                found[name] = self._undefined(f"this run has no logical date, so it has no {name}")
            elif name in lacking(self.version.name):
                found[name] = self._lacked(name)
        return found

    def placeholder(self, name: str) -> Placeholder:
        self.used_a_placeholder = True
        return Placeholder(name)

    def _undefined(self, why: str, error: type = jinja2.UndefinedError) -> Any:
        return getattr(jinja2, self.task.code.jinja.undefined)(why, exc=error)

    def _lacked(self, name: str) -> Any:
        instead = f"; use {OLD_NAMES[name]}" if OLD_NAMES.get(name) else ""
        error = LacksName if name in lacking(self.version.name) else jinja2.UndefinedError
        return self._undefined(f"{self.version} has no {name}{instead}", error)

    def _value(self, name: str) -> Any:
        if name in DATED:
            start, end = self.run.interval or (None, None)
            ends = {"data_interval_start": start, "data_interval_end": end}
            date = shown(ends.get(name, self.run.logical_date))
            return FORMATS[name](date) if name in FORMATS else date
        if name.startswith("prev_") and name.endswith("_success"):
            return self._previous_success(name)
        if name in OLD_NAMES:
            return self._old(name)
        if name in CONSTANTS:
            return CONSTANTS[name]
        make = getattr(self, f"value_of_{name}", None)
        return make() if make else self.placeholder(name)

    def _previous_success(self, name: str) -> Any:
        earlier = self.ti.run.owner.runs_before(self.run.logical_date) if self.ti else ()
        run = next((run for run in earlier if run.state is State.SUCCESS), None)
        if run is None:
            return LazyNone(name) if name in recorded(self.version.name).lazy else None
        return shown(RunFacts.of(run).dates()[name.removeprefix("prev_").removesuffix("_success")])

    def _old(self, name: str) -> Any:
        kind, _, form = name.partition("_")
        date, timetable = self.run.logical_date, self.dag.timetable
        if date and kind in ("yesterday", "tomorrow"):
            date += DAY if kind == "tomorrow" else -DAY
        elif date and name in NEIGHBOURS and self.run.run_type is not RunType.MANUAL:
            if kind == "next":
                info = timetable.next_run(
                    self.run.interval, Restriction(None, None, True), self.now
                )
                date = info.interval.start if info else None
            else:
                date = timetable.step.before(date) if isinstance(timetable, DataIntervals) else None
        return FORMATS[form](date) if date and form in FORMATS else shown(date)

    def _object(self, owner: str, known: dict[str, Any]) -> AirflowObject:
        """It has the attributes that the real one has, and no others."""
        names = recorded(self.version.name).attributes[owner]
        has = {name: value for name, value in known.items() if name in names}
        return AirflowObject(owner, self._other_attribute, has)

    def _other_attribute(self, dotted: str) -> Any:
        owner, _, name = dotted.partition(".")
        if dotted in recorded(self.version.name).names:
            return self.placeholder(dotted)
        may_be_its_own = owner == "task" or (
            owner == "dag" and name in self.task.code.dag_attributes
        )
        if may_be_its_own and dotted not in lacking(self.version.name):
            return self.placeholder(dotted)
        return self._lacked(dotted)

    def value_of_run_id(self) -> str:
        return self.run.run_id

    def value_of_macros(self) -> AirflowObject:
        return macros(self.now, self.placeholder)

    def value_of_triggering_asset_events(self) -> TriggeringEvents | Placeholder:
        if self.ti is None:
            return self.placeholder("triggering_asset_events")
        return TriggeringEvents(self.ti.run.consumed, self.placeholder)

    def value_of_var(self) -> dict[str, Placeholder]:
        return {kind: self.placeholder(f"var.{kind}") for kind in ("value", "json")}

    def value_of_dag(self) -> AirflowObject:
        dag, given = self.dag, self.task.code.dag_attributes
        known = {name: value for name, value in given.items() if type(value) in (str, int, bool)}
        if (start := given.get("start_date")) and isinstance(start, dt.datetime):
            known["start_date"] = shown(
                start.replace(tzinfo=start.tzinfo or dag.zone).astimezone(dt.UTC)
            )
        zone = pendulum.instance(self.now.astimezone(dag.zone)).timezone
        known |= {"dag_id": dag.dag_id, "timezone": zone, "catchup": dag.restriction.catchup}
        return self._object("dag", known)

    def value_of_task(self) -> AirflowObject:
        task = self.task
        known = {"task_id": task.task_id, "dag_id": self.dag.dag_id, "retries": task.retries}
        return self._object("task", known)

    def value_of_dag_run(self) -> AirflowObject:
        """Its dates are plain datetimes, without pendulum's methods."""
        run, as_enum = self.run, recorded(self.version.name).run_type_is_an_enum
        known: dict[str, Any] = {name: date and whole(date) for name, date in run.dates().items()}
        conf = self._data("dag_run.conf", dict(self.ti.run.conf)) if self.ti else {}
        known |= {
            "dag_id": self.dag.dag_id,
            "run_id": run.run_id,
            "run_type": DagRunType(run.run_type.value) if as_enum else run.run_type.value,
            "external_trigger": run.run_type is RunType.MANUAL,
            "conf": self.placeholder("dag_run.conf") if self._may_be_configured else conf,
        }
        return self._object("dag_run", known)

    @property
    def _may_be_configured(self) -> bool:
        """Whoever triggers a run may give it a conf, which also adds to its params."""
        if self.ti and self.ti.run.conf:
            return bool(mark_in(list(self.ti.run.conf)))
        return self.ti is None and self.run.run_type in (RunType.MANUAL, RunType.OPERATOR_TRIGGERED)

    def value_of_params(self) -> dict[str, Any] | Placeholder:
        if self._may_be_configured or mark_in(list(self.task.params)):
            return self.placeholder("params")
        given = params.of(self.ti.run, self.task) if self.ti else self.task.params
        return {name: self._data(f"params.{name}", value) for name, value in given.items()}

    def _data(self, name: str, value: Any) -> Any:
        """A copy of plain data. Any other object is the user's code, which is never run."""
        if type(value) is dict:
            return {key: self._data(f"{name}.{key}", item) for key, item in value.items()}
        if type(value) in (list, tuple):
            return type(value)(self._data(name, item) for item in value)
        if isinstance(value, dt.datetime) and type(value) is not pendulum.DateTime:
            return dt.datetime.combine(value.date(), value.timetz())
        return value if type(value) in DATA and not mark_in(value) else self.placeholder(name)

    def range(self, *limits: int) -> Any:
        """Loops within loops could take hours, so past a limit their result is unknown."""
        turns = safe_range(*limits)
        self.turns += len(turns)
        return turns if self.turns <= MAX_TURNS else self.placeholder("range")

    def value_of_task_instance_key_str(self) -> str:
        last = self._value("ds_nodash") if self.run.logical_date else self.run.run_id
        return f"{self.dag.dag_id}__{self.task.task_id}__{last}"

    def value_of_ti(self) -> AirflowObject:
        ti, date = self.ti, self.run.logical_date
        plain_date = date and whole(date)
        known = {
            "task_id": self.task.task_id,
            "dag_id": self.dag.dag_id,
            "run_id": self.run.run_id,
            "try_number": ti.try_number if ti else 1,
            "max_tries": ti.max_tries if ti else self.task.retries,
            "map_index": ti.map_index if ti else -1,
            "execution_date": plain_date,
            "logical_date": plain_date,
            "xcom_pull": self._xcom_pull,
        }
        return self._object("ti", known)

    value_of_task_instance = value_of_ti

    def _xcom_pull(self, task_ids: Any = None, *args: Any, **kwargs: Any) -> Any:
        if self.ti and self.airflow:
            pull = xcoms.Reader(self.airflow, self.ti, self.placeholder).pull
            return deepcopy(pull(task_ids, *args, **kwargs))
        if isinstance(task_ids, list | tuple):
            return [self._xcom_pull(name) for name in task_ids]
        return self.placeholder(f"XCom of {task_ids}")
