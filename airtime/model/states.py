"""The states of runs and task instances."""

from enum import StrEnum


class State(StrEnum):
    """A task instance's state, which may also be None. A run has only the first four."""

    QUEUED = "queued"
    RUNNING = "running"
    SUCCESS = "success"
    FAILED = "failed"
    SCHEDULED = "scheduled"
    RESTARTING = "restarting"
    UP_FOR_RETRY = "up_for_retry"
    UP_FOR_RESCHEDULE = "up_for_reschedule"
    DEFERRED = "deferred"
    AWAITING_INPUT = "awaiting_input"
    UPSTREAM_FAILED = "upstream_failed"
    SKIPPED = "skipped"
    REMOVED = "removed"


GOOD = frozenset({State.SUCCESS, State.SKIPPED})
BAD = frozenset({State.FAILED, State.UPSTREAM_FAILED})
FINISHED = GOOD | BAD | {State.REMOVED}
SCHEDULABLE = frozenset({None, State.UP_FOR_RETRY, State.UP_FOR_RESCHEDULE})
