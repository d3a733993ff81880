"""The arrows between tasks: `>>`, and the functions that draw many at once."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.loading.parse import current
from airtime.loading.unknown import Unknown, known, may_be_tasks


class Node:
    """Anything that can stand beside `>>`."""

    @property
    def roots(self) -> list[Any]:
        """The operators that an arrow into this one reaches."""
        raise NotImplementedError

    @property
    def leaves(self) -> list[Any]:
        return self.roots

    def set_downstream(self, task_or_task_list: Any, edge_modifier: object = None) -> None:
        cross_downstream(self, task_or_task_list)

    def set_upstream(self, task_or_task_list: Any, edge_modifier: object = None) -> None:
        cross_downstream(task_or_task_list, self)

    def __rshift__(self, other: Any) -> Any:
        self.set_downstream(other)
        return other

    def __lshift__(self, other: Any) -> Any:
        self.set_upstream(other)
        return other

    def __rrshift__(self, other: Any) -> Any:
        self.set_upstream(other)
        return self

    def __rlshift__(self, other: Any) -> Any:
        self.set_downstream(other)
        return self


class Label(Node):
    """Words on an arrow. The arrow passes through."""

    def __init__(self, label: str) -> None:
        self.above: list[Any] = []
        self.below: list[Any] = []

    @property
    def roots(self) -> list[Any]:
        return self.below

    @property
    def leaves(self) -> list[Any]:
        return self.above


def _nodes(value: Any) -> Iterator[Node]:
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, Unknown):
            may_be_tasks(item)
        elif isinstance(item, Node):
            yield item
        else:
            raise AirtimeError(
                f">> links tasks, or flat lists of them, and not a {type(item).__name__}. "
                "A @task function becomes a task when it is called."
            )


def _link(parent: Any, child: Any) -> None:
    dag = parent.dag or child.dag
    if dag is None:
        known("Which DAG a task belongs to", current().last_result)
    if dag is None or (child.dag or dag) is not dag:
        raise AirtimeError(f"{parent.task_id!r} and {child.task_id!r} must be in the same DAG.")
    dag.add_tasks([task for task in (parent, child) if task.dag is None])
    parent.downstream_task_ids.add(child.task_id)
    child.upstream_task_ids.add(parent.task_id)


def cross_downstream(from_tasks: Any, to_tasks: Any) -> None:
    for above, below in product(_nodes(from_tasks), _nodes(to_tasks)):
        if isinstance(below, Label):
            below.above += above.leaves
        if isinstance(above, Label):
            above.below += below.roots
        for parent, child in product(above.leaves, below.roots):
            _link(parent, child)


def chain_linear(*stages: Any) -> None:
    for above, below in pairwise(stages):
        cross_downstream(above, below)


def chain(*stages: Any) -> None:
    """Two lists side by side are linked item by item."""
    for above, below in pairwise(stages):
        pairs: Iterable[tuple[Any, Any]] = [(above, below)]
        if isinstance(above, list | tuple) and isinstance(below, list | tuple):
            if len(above) != len(below):
                raise AirtimeError(
                    "In chain(), two lists next to each other must have the same length."
                )
            pairs = zip(above, below, strict=True)
        for pair in pairs:
            cross_downstream(*pair)
