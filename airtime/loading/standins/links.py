"""The arrows between tasks: `>>`, and the functions that draw many at once."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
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

    def _relate(self, others: list["Node"], upstream: bool) -> None:
        """Draw the arrows of one operator. `upstream` says on which side the others are."""
        for other in others:
            other._hear_of(self, not upstream)
            for task in other.leaves if upstream else other.roots:
                _link(*((task, self) if upstream else (self, task)))

    def _hear_of(self, other: "Node", upstream: bool) -> None:
        """A label or a group remembers what is next to it."""

    def set_downstream(self, task_or_task_list: Any, edge_modifier: object = None) -> None:
        self._relate(list(_nodes(task_or_task_list)), upstream=False)

    def set_upstream(self, task_or_task_list: Any, edge_modifier: object = None) -> None:
        self._relate(list(_nodes(task_or_task_list)), upstream=True)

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
    """Words on an arrow. If that leaves a group, it starts from the whole group."""

    def __init__(self, label: str | None = None) -> None:
        self.above: list[Node] = []
        self.below: list[Node] = []

    @property
    def roots(self) -> list[Any]:
        return [task for node in self.below for task in node.roots]

    @property
    def leaves(self) -> list[Any]:
        return [task for node in self.above for task in node.leaves]

    def _relate(self, others: list[Node], upstream: bool) -> None:
        (self.above if upstream else self.below).extend(others)
        homes = {id(_group_of(node)) for node in (*self.above, *self.below)}
        if self.above and self.below and len(homes) > 1:
            self.above, self.below = (list(map(_widened, s)) for s in (self.above, self.below))
        for node in self.below if upstream else self.above:
            node._relate(others, upstream)

    def _hear_of(self, other: Node, upstream: bool) -> None:
        self._relate([other], upstream)


def _group_of(node: Any) -> Any:
    """The one that a task, its result or another group is directly in."""
    owner = node if hasattr(node, "_airtime") else next(iter(node.roots), None)
    return owner and owner._airtime.parent


def _widened(node: Any) -> Any:
    """A task's result stays as it is."""
    return (hasattr(node, "_airtime") and node._airtime.parent) or node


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
    below = list(_nodes(to_tasks))
    for above in _nodes(from_tasks):
        above._relate(below, upstream=False)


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
        elif isinstance(above, list | tuple) and isinstance(below, Node):
            below.set_upstream(above)
            continue
        for pair in pairs:
            cross_downstream(*pair)
