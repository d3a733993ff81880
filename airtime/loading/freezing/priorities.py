"""A task's priority: its own weight, plus those of the tasks that its weight_rule names."""

from functools import reduce
from operator import or_

from airtime.loading.freezing.arguments import Arguments
from airtime.loading.standins.dag import DAG


def priorities(dag: DAG, given: dict[str, Arguments]) -> dict[str, int]:
    """`given` has each task after those upstream of it."""
    order = list(given)
    above = {name: task.upstream_task_ids for name, task in dag.task_dict.items()}
    below = {name: task.downstream_task_ids for name, task in dag.task_dict.items()}
    weights = {name: int(given[name].take("priority_weight", 1, int)) for name in order}
    by_rule = {
        "absolute": weights,
        "upstream": _summed(weights, above, order),
        "downstream": _summed(weights, below, order[::-1]),
    }
    rules = {name: str(given[name].take("weight_rule", "downstream")) for name in order}
    return {name: by_rule.get(rule, by_rule["downstream"])[name] for name, rule in rules.items()}


def _summed(
    weights: dict[str, int], edges: dict[str, set[str]], order: list[str]
) -> dict[str, int]:
    """Each task's weight, plus those of all that it reaches.

    For speed in a large DAG, a set of tasks is a number with one bit for each task.
    """
    reaches: dict[str, int] = {}
    with_weight: dict[int, int] = {}
    for position, name in enumerate(order):
        reaches[name] = reduce(or_, (reaches[other] for other in edges[name]), 1 << position)
        with_weight[weights[name]] = with_weight.get(weights[name], 0) | 1 << position
    return {
        name: sum(weight * (reached & tasks).bit_count() for weight, tasks in with_weight.items())
        for name, reached in reaches.items()
    }
