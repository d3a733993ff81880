"""DAG and TaskGroup: they collect the operators that are made inside them."""

import re
from datetime import datetime
from typing import Any, Self

from airtime.dagfile import validation
from airtime.dagfile.edits import SCHEDULE
from airtime.dagfile.outside import aware, timezone
from airtime.dagfile.parse import current
from airtime.dagfile.standins.links import Node
from airtime.dagfile.unknown import Undecidable, Unknown, known
from airtime.errors import AirtimeError


def valid_id(what: str, value: Any) -> str:
    if not isinstance(known(f"A {what}", value), str) or not re.fullmatch(r"[\w.-]{1,250}", value):
        raise AirtimeError(
            f"{value!r} is not a valid {what}. Use up to 250 letters, digits, dots, dashes "
            "and underscores."
        )
    return str(value)


def dated(arguments: dict[str, Any], zone: Any = None) -> dict[str, Any]:
    """A copy of `default_args`, in which Airflow lets the two dates be text."""
    copy = dict(known("default_args", arguments) if isinstance(arguments, str) else arguments)
    for name in ("start_date", "end_date"):
        if isinstance(known(name, copy.get(name)), str):
            copy[name] = timezone.parse(copy[name], zone)
    return copy


def as_date(what: str, value: Any) -> Any:
    if known(what, value) is not None and not isinstance(value, datetime):
        raise AirtimeError(f"{what} must be a datetime, as in datetime(2024, 1, 1), not {value!r}.")
    return value and aware(value)


class DAG:
    """Its arguments become attributes, since a file may still set them afterwards."""

    def __init__(self, *args: Any, **given: Any) -> None:
        if len(args) > 1 and not current().version.keeps_old_spellings:
            raise AirtimeError(f"On {current().version}, name each argument of DAG after its id.")
        given |= dict(zip(("dag_id", "description", "schedule"), args, strict=False))
        validation.check_dag(given)
        vars(self).update(given)
        self.dag_id = valid_id("dag_id", given["dag_id"])
        self.default_args = dated(given.get("default_args") or {})
        self.params = {**(given.get("params") or {}), **self.default_args.pop("params", {})}
        self.task_dict: dict[str, Any] = {}
        self.group_ids: set[str] = set()
        self.place = current().place()
        self.entered = False
        current().dags.append(self)

    def __enter__(self) -> Self:
        self.entered = vars(self).get("auto_register", True)
        current().open_dags.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        current().open_dags.pop()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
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
        from airtime.dagfile.standins.decorators import task

        return lambda function=None, **given: task(function, dag=self, **given)

    def has_task(self, task_id: str) -> bool:
        return task_id in self.task_dict

    def get_task(self, task_id: str) -> Any:
        return self.task_dict[task_id]

    def set_dependency(self, upstream_task_id: str, downstream_task_id: str) -> None:
        self.get_task(upstream_task_id).link_to(self.get_task(downstream_task_id))

    def add_tasks(self, tasks: list[Any]) -> None:
        for task in tasks:
            self.add_task(task)

    def add_task(self, task: Any) -> None:
        if self.task_dict.setdefault(task.task_id, task) is not task:
            raise AirtimeError(
                f"{self.dag_id!r} already has a task {task.task_id!r}. Give each its own task_id."
            )
        vars(task)["dag"] = self

    def unused(self, name: str, prefix: str) -> str:
        """A function that is called again gets the ids name__1, name__2, and so on."""
        stem, number = re.sub(r"__\d+$", "", name), 0
        while prefix + name in self.task_dict or prefix + name in self.group_ids:
            number += 1
            name = f"{stem}__{number}"
        return name


def surroundings(dag: Any = None, group: Any = None) -> tuple[Any, Any]:
    """The DAG and group that something belongs to: those given, or those of the `with` blocks."""
    parse = current()
    known("Which DAG a task belongs to", dag)
    dag = dag or (group and group.dag) or next(reversed(parse.open_dags), None)
    return dag, group or next((g for g in reversed(parse.open_groups) if g.dag is dag), None)


class TaskGroup(Node):
    def __init__(self, group_id: str, prefix_group_id: bool = True, **given: Any) -> None:
        self.dag, self.parent = surroundings(given.get("dag"), given.get("parent_group"))
        if self.dag is None:
            raise AirtimeError("A TaskGroup must be made inside a DAG.")
        outer = self.parent.prefix if self.parent else ""
        free = self.dag.unused(valid_id("group_id", group_id), outer)
        if free != group_id and not given.get("add_suffix_on_collision"):
            raise AirtimeError(f"The id {group_id!r} is already used in {self.dag.dag_id!r}.")
        self.group_id: str = outer + free
        self.dag.group_ids.add(self.group_id)
        self.prefix: str = f"{self.group_id}." if prefix_group_id else ""
        inherited = self.parent.default_args if self.parent else {}
        self.default_args: dict[str, Any] = inherited | dated(given.get("default_args") or {})
        self.members: dict[str, Any] = {}

    def __enter__(self) -> Self:
        current().open_groups.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        current().open_groups.pop()

    def add(self, task: Any) -> None:
        self.members[task.task_id] = task
        if self.parent:
            self.parent.add(task)

    @property
    def roots(self) -> list[Any]:
        return [t for t in self.members.values() if t.upstream_task_ids.isdisjoint(self.members)]

    @property
    def leaves(self) -> list[Any]:
        """What follows a group does not wait for its teardowns."""
        work = {name: task for name, task in self.members.items() if not task.is_teardown}
        return [task for task in work.values() if task.downstream_task_ids.isdisjoint(work)]
