"""What airtime itself keeps about a DAG, a task group or an operator.

A stand-in's attributes belong to the DAG file: they are its arguments, whatever a subclass sets,
and Airflow's own names such as `task_id`. Everything else is in one record, in the slot
`_airtime`. A slot is no part of `vars()`, so an argument called `place` or `prompt` is the user's.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from airtime.loading.standins.blocks import Blocks
from airtime.loading.unknown import mark_in
from airtime.model.definitions import Prompt
from airtime.model.expansion import Expansion


@dataclass
class DagRecord:
    place: str
    is_registered: bool = False  # by a `with` block
    group_ids: set[str] = field(default_factory=set)
    suffixes: Counter[str] = field(default_factory=Counter)  # the last that each id was given
    doubted_by: list[str] = field(default_factory=list)  # stand-ins that may add tasks or arrows
    blocks: Blocks = field(default_factory=Blocks)

    def doubt_tasks(self, because_of: object) -> None:
        """If the value holds a stand-in, the DAG's tasks may not be the real ones."""
        if (mark := mark_in(because_of)) and mark not in self.doubted_by:
            self.doubted_by.append(mark)


@dataclass
class GroupRecord:
    parent: Any  # the group around this one, or None
    prefix: str  # of its members' ids
    members: dict[str, Any] = field(default_factory=dict)  # with those of the groups inside it
    above: dict[str, Any] = field(default_factory=dict)  # the tasks with an arrow into it
    mapping: Expansion | None = None
    guess: str | None = None  # a stand-in that its lists may rest on

    def add(self, task: Any) -> None:
        self.members[task.task_id] = task
        if self.parent:
            self.parent._airtime.add(task)


@dataclass
class TaskRecord:
    place: str
    parent: Any = None  # its group
    prompt: Prompt | None = None
    mapping: Expansion | None = None
    guess: str | None = None  # a stand-in that its lists may rest on
    is_decorated: bool = False
    has_condition: bool = False  # from @task.run_if or @task.skip_if


@dataclass(frozen=True)
class OperatorKind:
    """The record of an operator's class, in `_airtime_kind`. A user's subclass inherits it."""

    airflow_class: str | None = "BaseOperator"  # whose arguments it takes; None if not known
    classes: tuple[str, ...] = ()  # those of Airflow's that it is built on, the nearest first
    guessed_from: str | None = None  # a stand-in that took a task_id, and may be no task
    is_task_flavour: bool = False  # such as @task.bash
