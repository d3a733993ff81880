"""DAG and @dag: a DAG collects the operators that are made inside it."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, Self

from airtime.common.errors import AirtimeError
from airtime.loading.catalogue import spellings, validation
from airtime.loading.edits import SCHEDULE
from airtime.loading.parse import current
from airtime.loading.standins.decorators import TaskDecorator
from airtime.loading.standins.params import params_from
from airtime.loading.standins.placing import (
    unused_id,
    valid_id,
    with_parsed_dates,
)
from airtime.loading.standins.records import DagRecord
from airtime.loading.standins.results import DagParam
from airtime.loading.unknown import Undecidable, Unknown, known, mark_in, name_and_place


class DAG:
    """Its arguments become attributes, since a file may still set them afterwards."""

    __slots__ = ("__dict__", "__weakref__", "_airtime")

    def __init__(self, /, *args: Any, **given: Any) -> None:
        if len(args) > 1 and not current().version.dag_takes_positional_arguments:
            raise AirtimeError(f"On {current().version}, name each argument of DAG after its id.")
        given |= dict(zip(("dag_id", "description", "schedule"), args, strict=False))
        validation.check_dag(given)
        known("What DAG(...) is given", list(given))
        default_args = given.get("default_args")
        known(
            "default_args", list(default_args) if isinstance(default_args, dict) else default_args
        )
        vars(self).update(given)
        self.dag_id = valid_id("dag_id", given["dag_id"])
        if mark := mark_in(given["dag_id"]):
            while any(other.dag_id == self.dag_id for other in current().dags):
                self.dag_id += "?"
            name = name_and_place(mark)[0]
            current().note(f"The dag_id is unknown where it shows ?, which comes from {name}.")
        self.default_args = with_parsed_dates(default_args or None)
        self.params = params_from(given.get("params"), self.default_args.pop("params", None))
        self.task_dict: dict[str, Any] = {}
        self._airtime = DagRecord(current().place())
        current().dags.append(self)

    def __enter__(self) -> Self:
        self._airtime.is_registered = vars(self).get("auto_register", True)
        current().open_dags.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        current().open_dags.pop()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        spellings.check_attribute("DAG", name)
        return Unknown(f"dag.{name}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name in SCHEDULE:
            cause = f"{name} is set after the DAG is made. Give it in DAG(...)."
            raise Undecidable("The schedule", current().place(), cause)
        super().__setattr__(name, value)

    @property
    def tasks(self) -> list[Any]:
        return list(self.task_dict.values())

    @property
    def task_ids(self) -> list[str]:
        return list(self.task_dict)

    @property
    def roots(self) -> list[Any]:
        return [task for task in self.tasks if not task.upstream_task_ids]

    @property
    def leaves(self) -> list[Any]:
        return [task for task in self.tasks if not task.downstream_task_ids]

    @property
    def task(self) -> Any:
        return TaskDecorator(dag=self)

    def has_task(self, task_id: str) -> bool:
        return task_id in self.task_dict

    def get_task(self, task_id: str) -> Any:
        return task_id if mark_in(task_id) else self.task_dict[task_id]

    def set_dependency(self, upstream_task_id: str, downstream_task_id: str) -> None:
        self.get_task(upstream_task_id).set_downstream(self.get_task(downstream_task_id))

    def add_tasks(self, tasks: list[Any]) -> None:
        for task in tasks:
            self.add_task(task)

    def add_task(self, task: Any) -> None:
        """Two ids clash only if both are known, and both belong to what is sure to be a task."""
        if isinstance(task, Unknown):
            return self._airtime.doubt_tasks(task)
        validation.check_fail_fast(vars(self), vars(task))
        other = self.task_dict.get(task.task_id, task)
        if other is not task and (task._airtime_kind.guessed_from or "?" in task.task_id):
            task.task_id = unused_id(self, task.task_id)
        elif other is not task and other._airtime_kind.guessed_from:
            task.upstream_task_ids |= other.upstream_task_ids
            task.downstream_task_ids |= other.downstream_task_ids
        elif other is not task or task.task_id in self._airtime.group_ids:
            kind = "task" if other is not task else "task group"
            raise AirtimeError(
                f"{self.dag_id!r} already has a {kind} {task.task_id!r}. Give each its own task_id."
            )
        self.task_dict[task.task_id] = task
        self._airtime.doubt_tasks(task._airtime_kind.guessed_from)
        vars(task)["dag"] = self
        return None


def dag(dag_id: Any = "", *args: Any, **given: Any) -> Any:
    """@dag: calling the function makes the DAG."""
    place = current().place()

    def decorate(function: Callable[..., Any]) -> Callable[..., DAG]:
        @wraps(function)
        def build(*values: Any, **named: Any) -> DAG:
            known("The function under @dag", function)
            call = inspect.signature(function).bind(*values, **named)
            call.apply_defaults()
            validation.check_params(dict(call.arguments))
            chosen_id = dag_id if mark_in(dag_id) or dag_id else function.__name__
            with DAG(chosen_id, *args, **given) as new_dag:
                new_dag.params = params_from(new_dag.params, call.arguments)
                new_dag._airtime.place = place
                call.arguments.update({name: DagParam(name) for name in call.arguments})
                function(**call.arguments)
            return new_dag

        return build

    if inspect.isfunction(dag_id):
        if current().version.dag_decorator_needs_brackets:
            raise AirtimeError(f"On {current().version}, @dag needs its brackets: write @dag().")
        return dag()(dag_id)
    return decorate
