"""One link in a chain of waits: what to say of a task, a run or a DAG, and what holds it up."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from airtime.model.rows import DagRow, Run, TaskInstance
from airtime.reporting.experiments import Part

Waiter = TaskInstance | Run | DagRow
CanMove = Callable[[Waiter], bool]


class Link(NamedTuple):
    """`is_freed` is told which of the causes can move, and says whether that is enough."""

    sentences: Sequence[Part]
    causes: Sequence[Waiter] = ()
    is_freed: Callable[[CanMove], bool] = lambda _: True


def needing_all(sentences: Sequence[Part], causes: Sequence[Waiter]) -> Link:
    return Link(sentences, causes, lambda can_move: all(map(can_move, causes)))


def needing_one(sentences: Sequence[Part], causes: Sequence[Waiter]) -> Link:
    return Link(sentences, causes, lambda can_move: not causes or any(map(can_move, causes)))


def joined(*links: Link) -> Link:
    return Link(
        [sentence for link in links for sentence in link.sentences],
        [cause for link in links for cause in link.causes],
        lambda can_move: all(link.is_freed(can_move) for link in links),
    )


def said(*sentences: Part) -> Link:
    return Link(sentences)


def name_of(waiter: Waiter) -> str:
    if isinstance(waiter, TaskInstance):
        return f"{waiter.run.owner.dag_id}.{waiter.name}"
    if isinstance(waiter, Run):
        return f"the run {waiter} of {waiter.owner.dag_id}"
    return waiter.dag_id


def first_few(names: Iterable[str], most: int = 4) -> list[str]:
    every = list(names)
    return every if len(every) <= most + 1 else [*every[:most], f"{len(every) - most:,} more"]
