"""The parts of an answer that the rows alone cannot give.

They stand among the sentences, and simulation/answers.py turns each into sentences by simulating.
"""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from airtime.model.rows import Run, TaskInstance
from airtime.scheduler.installation import Installation


class Fix(NamedTuple):
    text: str  # said only if it works
    act: Callable[[Installation], object]


class Suggestion(NamedTuple):
    """The first of the fixes that makes `subject` succeed is offered."""

    subject: Run | TaskInstance
    fixes: tuple[Fix, ...]
    if_none_works: str
    later_runs: int = 0  # the task must not fail in this many of the coming runs either


class LookBack(NamedTuple):
    """What were this DAG's active runs doing at a time in the past?"""

    dag_id: str
    when: datetime


Part = str | Suggestion | LookBack
