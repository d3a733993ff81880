"""TaskGroup: it puts its id before those of its tasks, and stands for them beside `>>`."""

from collections.abc import Iterator
from typing import Any, Self

from airtime.common.errors import AirtimeError
from airtime.loading.catalogue import validation
from airtime.loading.parse import current
from airtime.loading.standins.links import Node
from airtime.loading.standins.placing import (
    groups_from,
    prefix_of,
    surroundings,
    unused_id,
    valid_id,
    with_parsed_dates,
)
from airtime.loading.standins.records import GroupRecord
from airtime.loading.unknown import Unknown, known, mark_in


class TaskGroup(Node):
    __slots__ = ("_airtime",)

    def __init__(self, group_id: str, prefix_group_id: bool = True, **given: Any) -> None:
        validation.check_group(group_id, given | {"prefix_group_id": prefix_group_id})
        self.dag, parent = surroundings(given.get("dag"), given.get("parent_group"))
        if self.dag is None:
            known("Which DAG a task group belongs to", [given, current().last_result])
            raise AirtimeError("A TaskGroup must be made inside a DAG.")
        self.dag._airtime.doubt_tasks(group_id)
        outer_prefix = prefix_of(parent)
        name = valid_id("group_id", group_id)
        free_name = unused_id(self.dag, name, outer_prefix)
        if free_name != name and not given.get("add_suffix_on_collision") and "?" not in name:
            raise AirtimeError(f"The id {group_id!r} is already used in {self.dag.dag_id!r}.")
        self.group_id: str = outer_prefix + free_name
        self.dag._airtime.group_ids.add(self.group_id)
        self._airtime = GroupRecord(parent, f"{self.group_id}." if prefix_group_id else "")
        inherited = parent.default_args if parent else {}
        self.default_args: dict[str, Any] = inherited | with_parsed_dates(given.get("default_args"))

    def __enter__(self) -> Self:
        current().open_groups.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        current().open_groups.pop()

    def __iter__(self) -> Iterator[Any]:
        tasks = list(self._airtime.members.values())
        for task in tasks:
            group, rule = task._airtime.parent, vars(task).get("trigger_rule")
            if group._airtime.mapping and not mark_in(rule) and rule == "always":
                raise AirtimeError("In a mapped group, no task can have the trigger rule always.")
        return iter(tasks)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Unknown(f"group.{name}")

    @property
    def roots(self) -> list[Any]:
        inside = self._airtime.members.keys()
        return [task for task in self if inside.isdisjoint(task.upstream_task_ids)]

    @property
    def leaves(self) -> list[Any]:
        """What follows a group does not wait for its teardowns."""
        return _leaves({task.task_id: task for task in self})

    def _relate(self, others: list[Node], upstream: bool) -> None:
        """Only the tasks that it has now get the arrows."""
        ends = self.roots if upstream else self.leaves
        if not (ends or upstream) and current().version.empty_group_passes_arrows_on:
            around = (g.leaves or list(g._airtime.above.values()) for g in groups_from(self))
            ends = next(filter(None, around), []) or _leaves(self.dag.task_dict)
        for other in others:
            self._hear_of(other, upstream)
        for task in ends:
            task._relate(others, upstream)

    def _hear_of(self, other: Node, upstream: bool) -> None:
        if upstream and not isinstance(other, TaskGroup):
            self._airtime.above |= {task.task_id: task for task in other.roots}


def _leaves(members: dict[str, Any]) -> list[Any]:
    last = (
        task for task in members.values() if members.keys().isdisjoint(task.downstream_task_ids)
    )
    return list(dict.fromkeys(work for task in last for work in _last_work(task, members)))


def _last_work(task: Any, members: dict[str, Any]) -> Iterator[Any]:
    """The task itself, or in place of a teardown the work that only teardowns follow."""
    if not task.is_teardown:
        yield task
        return
    for above in (members[name] for name in sorted(task.upstream_task_ids) if name in members):
        below = (members[name] for name in above.downstream_task_ids if name in members)
        if above.is_teardown or (not above.is_setup and all(each.is_teardown for each in below)):
            yield from _last_work(above, members)
