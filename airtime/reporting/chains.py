"""Follow a wait from cause to cause, across DAGs, and find the deadlocks on the way."""

from collections import defaultdict
from collections.abc import Iterator

from airtime.common import words
from airtime.model.rows import DagRow, Run, TaskInstance
from airtime.reporting.causes import link_of
from airtime.reporting.experiments import Part
from airtime.reporting.links import Link, Waiter, first_few, name_of
from airtime.scheduler.installation import Installation

MOST_FOLLOWED = 2000
MOST_TOLD = 10
CAUSES_AT_ONCE = 4

Chain = dict[Waiter, Link]


def chain_from(airflow: Installation, first: Waiter) -> Chain:
    chain: Chain = {}
    left = [first]
    while left and len(chain) < MOST_FOLLOWED:
        if (waiter := left.pop()) not in chain:
            chain[waiter] = link_of(airflow, waiter)
            left += reversed(chain[waiter].causes)
    return chain


def told(chain: Chain) -> Iterator[Part]:
    """A long chain shows only its two ends. A sentence about another run says which."""
    first = next(iter(chain))
    order = _in_order(chain, first)
    half, place = MOST_TOLD // 2, _place_of(first)
    for number, waiter in enumerate(order):
        if half <= number < len(order) - half:
            if number == half:
                yield f"({words.count(len(order) - MOST_TOLD, 'step')} not shown here.)"
            continue
        prefix = ""
        if _place_of(waiter) is not place and not isinstance(waiter, DagRow):
            is_task = isinstance(waiter, TaskInstance)
            run = waiter.run if isinstance(waiter, TaskInstance) else waiter
            prefix = f"In {run.owner.dag_id}{f', in {run}' * is_task}: "
        place = _place_of(waiter)
        for sentence in dict.fromkeys(chain[waiter].sentences):
            yield prefix + sentence if isinstance(sentence, str) else sentence
            prefix = ""
    if cycle := deadlock(chain):
        rest = ", which waits for ".join(map(name_of, [*cycle[1:], cycle[0]]))
        if len(cycle) > MOST_TOLD:
            rest = (
                f"others that wait for it in turn: {', '.join(first_few(map(name_of, cycle[1:])))}"
            )
        yield f"This is a deadlock: {name_of(cycle[0])} waits for {rest}."
        yield "Only a timeout, or a change from outside, can end it."


def _in_order(chain: Chain, first: Waiter) -> list[Waiter]:
    """Each is followed by its causes. If there are many, only the first few are listed."""
    order: dict[Waiter, None] = {}
    left = [first]
    while left:
        if (waiter := left.pop()) in chain and waiter not in order:
            order[waiter] = None
            left += reversed(chain[waiter].causes[:CAUSES_AT_ONCE])
    return list(order)


def _place_of(waiter: Waiter) -> Run | DagRow:
    return waiter.run if isinstance(waiter, TaskInstance) else waiter


def deadlock(chain: Chain) -> list[Waiter]:
    """A circle of waits, none of which anything outside the circle can end."""
    blocked = dict(chain)
    waiting_for = defaultdict(list)
    for waiter, link in chain.items():
        for cause in link.causes:
            waiting_for[cause].append(waiter)
    left = list(chain)
    while left:
        waiter = left.pop()
        if waiter in blocked and chain[waiter].is_freed(lambda cause: cause not in blocked):
            del blocked[waiter]
            left += waiting_for[waiter]
    path: list[Waiter] = []
    step = next(iter(blocked), None)
    while step and step not in path:
        path.append(step)
        step = next((cause for cause in chain[step].causes if cause in blocked), None)
    return path[path.index(step) :] if step else []
