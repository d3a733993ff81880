"""How two tasks stand to each other in mapped task groups."""

from airtime.model.definitions import Task
from airtime.model.expansion import MappedGroup

NEED_ONLY_ONE = ("one_success", "one_failed", "one_done")  # these may look at every item's copy


def shared_groups(task: Task, other: Task) -> list[MappedGroup]:
    own = [group.group_id for group in task.mapped_groups]
    return [group for group in other.mapped_groups if group.group_id in own]


def go_in_pairs(parent: Task, child: Task) -> bool:
    """Of two tasks in one group: whether each copy of the child waits only for its own parent."""
    is_level = len(parent.mapped_groups) == len(child.mapped_groups) == 1
    return is_level and child.trigger_rule not in NEED_ONLY_ONE
