"""Jinja templates, rendered in a sandbox with the names that Airflow gives a task."""

import datetime as dt
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any

import jinja2
import pendulum
from dateutil import relativedelta
from jinja2 import meta
from jinja2.sandbox import SandboxedEnvironment

from airtime.errors import AirtimeError
from airtime.scheduler.rows import Database, Run, RunType, State, TaskInstance, Try
from airtime.times import DAY
from airtime.timetables.base import Restriction

FORMATS: dict[str, Callable[[Any], str]] = {
    "ds": lambda when: when.strftime("%Y-%m-%d"),
    "ds_nodash": lambda when: when.strftime("%Y%m%d"),
    "ts": lambda when: when.isoformat(),
    "ts_nodash": lambda when: when.strftime("%Y%m%dT%H%M%S"),
    "ts_nodash_with_tz": lambda when: when.isoformat().replace("-", "").replace(":", ""),
}
DATED = {*FORMATS, "logical_date", "data_interval_start", "data_interval_end"}
OLD_NAMES = {  # each with what to write on Airflow 3
    "execution_date": "logical_date",
    **{f"{it}.execution_date": "logical_date" for it in ("dag_run", "ti", "task_instance")},
    "next_execution_date": "data_interval_end",
    "prev_execution_date": "prev_data_interval_start_success",
    "prev_execution_date_success": "prev_data_interval_start_success",
    **{f"next_{ds}": f"data_interval_end | {ds}" for ds in ("ds", "ds_nodash")},
    **{f"prev_{ds}": f"prev_data_interval_start_success | {ds}" for ds in ("ds", "ds_nodash")},
    **{
        f"{day}_{ds}": f"(logical_date {sign} macros.timedelta(1)) | {ds}"
        for day, sign in (("yesterday", "-"), ("tomorrow", "+"))
        for ds in ("ds", "ds_nodash")
    },
}
UNSIMULATED = {"var", "conn", "conf", "inlets", "outlets", "inlet_events", "outlet_events"}
UNSIMULATED |= {"triggering_asset_events", "triggering_dataset_events", "test_mode"}


class Blank:
    """Whatever only the real system knows. It renders as its name in angle brackets."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> "Blank":
        if name.startswith(("_", "jinja_", "unsafe_", "alters_")):
            raise AttributeError(name)
        return Blank(f"{self._name}.{name}")

    def _same(self, *_: object, **__: object) -> "Blank":
        return self

    __getitem__ = __call__ = __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = _same

    def __iter__(self) -> Iterator["Blank"]:
        return iter([self])

    def __str__(self) -> str:
        return f"⟨{self._name}⟩"


class Partly(Blank):
    """An object of which airtime knows some attributes."""

    def __init__(self, name: str, /, **known: Any) -> None:
        vars(self).update(known, _name=name)


def shown(when: dt.datetime | None) -> Any:
    """As pendulum, in whole seconds."""
    return when and pendulum.DateTime(
        when.year, when.month, when.day, when.hour, when.minute, when.second, 0, pendulum.UTC
    )


def _ds_add(ds: str, days: int) -> str:
    return (dt.date.fromisoformat(str(ds)) + days * DAY).isoformat()


def _ds_format(ds: str, input_format: str, output_format: str) -> str:
    return dt.datetime.strptime(str(ds), input_format).strftime(output_format)


class Names:
    """Only the names that a template uses are worked out."""

    def __init__(self, db: Database, ti: TaskInstance, attempt: Try) -> None:
        self.db, self.ti, self.run, self.dag, self.task = db, ti, ti.run, attempt.dag, attempt.task

    def look_up(self, name: str) -> Any:
        if name in self.dag.macros:
            return Blank(name) if self.dag.macros[name] is None else self.dag.macros[name]
        return self._airflows(name)

    def _airflows(self, name: str) -> Any:
        run, version = self.run, self.db.version
        if name in DATED:
            if not run.logical_date or not run.interval:
                return jinja2.StrictUndefined(f"this run has no logical date, so it has no {name}")
            date = shown(getattr(run.interval, name.rpartition("_")[2], run.logical_date))
            return FORMATS[name](date) if name in FORMATS else date
        if name in OLD_NAMES:
            if not version.keeps_old_spellings:
                return jinja2.StrictUndefined(f"{version} has no {name}; use {OLD_NAMES[name]}")
            return self._old(name)
        if name.startswith("prev_") and name.endswith("_success"):
            return self._previous_success(name[5:-8])
        if name in UNSIMULATED:
            return Blank(name)
        make = getattr(self, f"the_{name}", None)
        return make() if make else jinja2.StrictUndefined(name=name)

    def _previous_success(self, what: str) -> Any:
        earlier = self.run.owner.runs_before(self.run.logical_date)
        run = next((run for run in earlier if run.state is State.SUCCESS), None)
        return run and getattr(_dag_run(run), what)

    def _old(self, name: str) -> Any:
        kind, _, form = name.partition("_")
        run, date = self.run, self.run.logical_date
        if name.endswith("_success"):
            return self._previous_success("logical_date")
        if date and kind in ("yesterday", "tomorrow"):
            date += DAY if kind == "tomorrow" else -DAY
        elif date and kind != "execution" and run.run_type is not RunType.MANUAL:
            timetable = self.dag.timetable
            if kind == "next":
                info = timetable.next_run(run.interval, Restriction(None, None, True), self.db.now)
                date = info.interval.start if info else None
            else:
                date = timetable.step.before(date) if hasattr(timetable, "step") else None
        return FORMATS[form](date) if date and form in FORMATS else shown(date)

    def the_run_id(self) -> str:
        return self.run.run_id

    def the_dag(self) -> Partly:
        return Partly("dag", dag_id=self.dag.dag_id, timezone=self.dag.zone)

    def the_task(self) -> Partly:
        return Partly("task", task_id=self.task.task_id, dag_id=self.dag.dag_id)

    def the_dag_run(self) -> Partly:
        found = _dag_run(self.run)
        vars(found)["execution_date"] = self._airflows("execution_date")
        if not self.db.version.has_run_after:
            vars(found)["run_after"] = jinja2.StrictUndefined(f"{self.db.version} has no run_after")
        return found

    def the_params(self) -> dict[str, Any]:
        return dict(self.task.params)

    def the_task_instance_key_str(self) -> str:
        last = self.look_up("ds_nodash" if self.run.logical_date else "run_id")
        return f"{self.dag.dag_id}__{self.task.task_id}__{last}"

    def the_ti(self) -> Partly:
        ti, names = self.ti, {"dag_id": self.dag.dag_id, "run_id": self.run.run_id}
        counts = {"try_number": ti.try_number, "max_tries": ti.max_tries, "map_index": -1}
        rest = {"xcom_pull": self._xcom_pull, "execution_date": self._airflows("execution_date")}
        return Partly("ti", task_id=ti.task_id, **names, **counts, **rest)

    the_task_instance = the_ti

    def _xcom_pull(self, task_ids: Any = None, *_: object, **__: object) -> Any:
        """Only a human's answer, or a chosen path, is known."""
        if isinstance(task_ids, list | tuple):
            return [self._xcom_pull(name) for name in task_ids]
        other = self.run.tasks.get(task_ids)
        if other and other.result:
            return other.result.value
        unknown = other and other.state is State.SUCCESS and not other.task.question
        return Blank(f"XCom of {task_ids}") if unknown or task_ids is None else None

    def the_macros(self) -> Partly:
        def clock(tz: dt.tzinfo | None = None) -> dt.datetime:
            now = self.db.now.replace(microsecond=0)
            return now.astimezone(tz) if tz else now.replace(tzinfo=None)

        readers = dict.fromkeys(("now", "utcnow", "today"), staticmethod(clock))
        return Partly(
            "macros",
            ds_add=_ds_add,
            ds_format=_ds_format,
            timedelta=dt.timedelta,
            datetime=type("datetime", (dt.datetime,), readers),
            dateutil=Partly("dateutil", relativedelta=_RELATIVEDELTA),
        )


_RELATIVEDELTA = SimpleNamespace(**{n: getattr(relativedelta, n) for n in relativedelta.__all__})


def _dag_run(run: Run) -> Partly:
    start, end = run.interval or (None, None)
    dates = {"logical_date": run.logical_date, "run_after": run.run_after}
    dates |= {"data_interval_start": start, "data_interval_end": end}
    dates |= {"start_date": run.start_date, "end_date": run.end_date}
    known = {"dag_id": run.owner.dag_id, "run_id": run.run_id, "run_type": run.run_type.value}
    return Partly("dag_run", conf={}, **known, **{name: shown(it) for name, it in dates.items()})


@cache
def _environment(own_filters: tuple[str, ...]) -> SandboxedEnvironment:
    environment = SandboxedEnvironment(undefined=jinja2.StrictUndefined)
    for name, form in FORMATS.items():
        environment.filters[name] = lambda when, form=form: None if when is None else form(when)
    environment.filters.update({name: Blank(name) for name in own_filters})
    return environment


@lru_cache(maxsize=1024)
def _compiled(text: str, own_filters: tuple[str, ...]) -> tuple[jinja2.Template, set[str]]:
    environment = _environment(own_filters)
    return environment.from_string(text), meta.find_undeclared_variables(environment.parse(text))


def render(text: str, db: Database, ti: TaskInstance, attempt: Try) -> str:
    if "{" not in text:
        return text
    names = Names(db, ti, attempt)
    try:
        template, used = _compiled(text, tuple(attempt.dag.macros))
        return template.render({name: names.look_up(name) for name in used})
    except Exception as error:
        raise AirtimeError(f"its template could not be rendered: {error}") from None


def render_task(db: Database, ti: TaskInstance, attempt: Try) -> str | None:
    """Render all of a task's templates. Returns its bash command, if it has one."""
    code = attempt.task.code
    for template in code.templates:
        render(template, db, ti, attempt)
    return code.command and render(code.command, db, ti, attempt)
