"""DAG and TaskGroup: they collect the operators that are made inside them."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any, Self

from airtime.common.errors import AirtimeError
from airtime.loading.catalogue import spellings, validation
from airtime.loading.edits import SCHEDULE
from airtime.loading.parse import current
from airtime.loading.sandbox.clock import aware
from airtime.loading.sandbox.lookups import timezone
from airtime.loading.standins.links import Node
from airtime.loading.unknown import MARK, Undecidable, Unknown, known, mark_in, name_and_place


def valid_id(what: str, value: Any) -> str:
    """The part of an id that comes from a stand-in is shown as a question mark."""
    if mark_in(value, depth=0):
        return MARK.sub("?", value)
    if not isinstance(value, str) or not re.fullmatch(r"[\w.-]{1,250}", value):
        raise AirtimeError(
            f"{value!r} is not a valid {what}. Use up to 250 letters, digits, dots, dashes "
            "and underscores."
        )
    return str.__str__(value)


def dated(arguments: Any) -> dict[str, Any]:
    """A copy of `default_args`, in which Airflow lets the two dates be text."""
    copy = {} if arguments is None else {**arguments}
    for name in ("start_date", "end_date"):
        if isinstance(copy.get(name), str):
            copy[name] = timezone.parse(copy[name])
    return copy


def as_date(what: str, value: Any) -> Any:
    if known(what, value) is not None and not isinstance(value, datetime):
        raise AirtimeError(f"{what} must be a datetime, as in datetime(2024, 1, 1), not {value!r}.")
    return value and aware(value)


class ParamsDict(dict[str, Any]):
    """Looking up a Param gives its value."""

    def __getitem__(self, name: str) -> Any:
        value = super().__getitem__(name)
        return value.field.value if type(value).__name__ == "Param" else value

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


def params_from(*values: Any) -> ParamsDict:
    return ParamsDict(pair for value in values if isinstance(value, dict) for pair in value.items())


class DAG:
    """Its arguments become attributes, since a file may still set them afterwards."""

    def __init__(self, /, *args: Any, **given: Any) -> None:
        if len(args) > 1 and not current().version.keeps_old_spellings:
            raise AirtimeError(f"On {current().version}, name each argument of DAG after its id.")
        given |= dict(zip(("dag_id", "description", "schedule"), args, strict=False))
        validation.check_dag(given)
        known("What DAG(...) is given", list(given))
        shared = given.get("default_args")
        known("default_args", list(shared) if isinstance(shared, dict) else shared)
        vars(self).update(given)
        self.dag_id = valid_id("dag_id", given["dag_id"])
        if mark := mark_in(given["dag_id"]):
            while any(other.dag_id == self.dag_id for other in current().dags):
                self.dag_id += "?"
            name = name_and_place(mark)[0]
            current().note(f"The dag_id is unknown where it shows ?, which comes from {name}.")
        self.default_args = dated(shared or None)
        self.params = params_from(given.get("params"), self.default_args.pop("params", None))
        self.task_dict: dict[str, Any] = {}
        self.group_ids: set[str] = set()
        self.suffixes = Counter[str]()
        self.doubted_by: list[str] = []  # stand-ins that may have added tasks or arrows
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
        if name.startswith("_"):
            raise AttributeError(name)
        spellings.check_attribute("DAG", name)
        return Unknown(f"dag.{name}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name in SCHEDULE:
            cause = f"{name} is set after the DAG is made. Give it in DAG(...)."
            raise Undecidable("The schedule", current().place(), cause)
        super().__setattr__(name, value)

    def doubt_tasks(self, because_of: object) -> None:
        if (mark := mark_in(because_of)) and mark not in self.doubted_by:
            self.doubted_by.append(mark)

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
        from airtime.loading.standins.decorators import TaskDecorator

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
            return self.doubt_tasks(task)
        other = self.task_dict.get(task.task_id, task)
        if other is not task and (task._guessed_from or "?" in task.task_id):
            task.task_id = self.unused(task.task_id, "")
        elif other is not task and other._guessed_from:
            task.upstream_task_ids |= other.upstream_task_ids
            task.downstream_task_ids |= other.downstream_task_ids
        elif other is not task or task.task_id in self.group_ids:
            kind = "task" if other is not task else "task group"
            raise AirtimeError(
                f"{self.dag_id!r} already has a {kind} {task.task_id!r}. Give each its own task_id."
            )
        self.task_dict[task.task_id] = task
        self.doubt_tasks(task._guessed_from)
        vars(task)["dag"] = self
        return None

    def unused(self, name: str, prefix: str) -> str:
        """A function that is called again gets the ids name__1, name__2, and so on."""
        stem = re.sub(r"__\d+$", "", name)
        while prefix + name in self.task_dict or prefix + name in self.group_ids:
            self.suffixes[prefix + stem] += 1
            name = f"{stem}__{self.suffixes[prefix + stem]}"
        return name


def surroundings(dag: Any = None, group: Any = None) -> tuple[Any, Any]:
    """The DAG and group that something belongs to: those given, or those of the `with` blocks."""
    parse, stand_in = current(), mark_in([dag, group], depth=1)
    dag, group = (None if isinstance(value, Unknown) else value for value in (dag, group))
    dag = dag or (group and group.dag) or next(reversed(parse.open_dags), None)
    if dag:
        dag.doubt_tasks(stand_in)
    return dag, group or next((g for g in reversed(parse.open_groups) if g.dag is dag), None)


class TaskGroup(Node):
    def __init__(self, group_id: str, prefix_group_id: bool = True, **given: Any) -> None:
        validation.check_group(group_id, given | {"prefix_group_id": prefix_group_id})
        self.dag, self.parent = surroundings(given.get("dag"), given.get("parent_group"))
        if self.dag is None:
            known("Which DAG a task group belongs to", [given, current().last_result])
            raise AirtimeError("A TaskGroup must be made inside a DAG.")
        self.dag.doubt_tasks(group_id)
        outer = self.parent.prefix if self.parent else ""
        name = valid_id("group_id", group_id)
        free = self.dag.unused(name, outer)
        if free != name and not given.get("add_suffix_on_collision") and "?" not in name:
            raise AirtimeError(f"The id {group_id!r} is already used in {self.dag.dag_id!r}.")
        self.group_id: str = outer + free
        self.dag.group_ids.add(self.group_id)
        self.prefix: str = f"{self.group_id}." if prefix_group_id else ""
        inherited = self.parent.default_args if self.parent else {}
        self.default_args: dict[str, Any] = inherited | dated(given.get("default_args"))
        self.members: dict[str, Any] = {}

    def __enter__(self) -> Self:
        current().open_groups.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        current().open_groups.pop()

    def __iter__(self) -> Iterator[Any]:
        return iter(list(self.members.values()))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Unknown(f"group.{name}")

    def add(self, task: Any) -> None:
        self.members[task.task_id] = task
        if self.parent:
            self.parent.add(task)

    @property
    def roots(self) -> list[Any]:
        inside = self.members.keys()
        return [task for task in self if inside.isdisjoint(task.upstream_task_ids)]

    @property
    def leaves(self) -> list[Any]:
        """What follows a group does not wait for its teardowns."""
        work = {name: task for name, task in self.members.items() if not task.is_teardown}
        return [task for task in work.values() if work.keys().isdisjoint(task.downstream_task_ids)]
