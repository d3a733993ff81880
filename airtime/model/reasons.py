"""Everything that happens, or fails to, has a reason. This is where each is put into words."""

from datetime import datetime, timedelta
from enum import Enum
from typing import Any, NamedTuple

from airtime.common import words


class Why(Enum):
    # What holds a whole DAG back
    PAUSED = "the DAG was paused"
    OUTAGE = "the scheduler was down"
    UNLISTED = "no DAG file defined it"
    MAX_ACTIVE_RUNS = "max_active_runs allows only {0} at a time"
    EDITED = "the DAG file had not been edited to make it due"
    REMADE = "that date had another run, which was deleted"

    # Why a run of the schedule never happened
    CATCHUP_OFF = "catchup is off, so Airflow jumps to the latest run that is due"
    EVENT_PASSED = "catchup is off, and an event that has passed is never run"
    CLOCK_CHANGE = "catchup is off, and the clock change made Airflow skip it"
    BEHIND_LATEST = "Airflow only looks forward from its latest scheduled or backfilled run"
    DELETED = "its run was deleted"

    # Why a task waits
    UPSTREAM = "its trigger rule, {0}, is not met yet by {1}"
    UPSTREAM_MISSING = "its upstream task {0} has no instance in this run"
    SETUP_UNFINISHED = "whatever its trigger rule is, its setup {0} must succeed first"
    WORK_UNFINISHED = "it is a teardown, and it waits for {0}, between its setup and itself"
    PAST_UNSUCCESSFUL = "it has depends_on_past, and in the run before, {0}, it is {1}"
    PAST_MISSING = "it has depends_on_past, and the run before, {0}, has no instance of it"
    PAST_DOWNSTREAM = "it has wait_for_downstream, and in the run before, {0}, {1} is {2}"
    RETRY_DELAY = "its next try is at {0}"
    NO_SLOT = "all {0} worker slots are busy (parallelism)"
    NO_POOL = "there is no pool called {0}"
    POOL_TOO_SMALL = "its pool_slots is {1}, and the pool {0} has only {2}"
    POOL_FULL = "the pool {0} has {1} of its {2} slots free, and it needs {3}"
    MAX_ACTIVE_TASKS = "max_active_tasks allows only {0} at a time"
    MAX_ACTIVE_TIS = "max_active_tis_per_dag allows only {0} at a time"
    MAX_ACTIVE_TIS_PER_RUN = "max_active_tis_per_dagrun allows only {0} at a time in a run"

    # The log: DAGs
    NEW_DAG = "Found a new DAG in {0}. It starts {1}."
    DAG_CHANGED = "Read an edit in {0}."
    NEW_VERSION = "Read an edit in {0}, and stored it as version {1}."
    DAG_GONE = (
        "{0} no longer defines this DAG, so it leaves the list of DAGs. Its history stays in the "
        "database."
    )
    DAG_BACK = "{0} defines this DAG again, and its history comes back with it."
    IMPORT_ERROR = "Cannot import {0}. {1}"
    AUTO_PAUSED = "Paused the DAG, because its last {0} runs failed."
    UPGRADED = "Migrated the database, and started {0} on it."
    PERSON = "{0}"

    # The log: assets
    ASSET_UPDATED = "{1} in {0} succeeded, which counts as an update of {2}."
    ASSET_MISSED = "The update of {0} was not queued for this DAG, because it is paused."

    # The log: runs
    RUN_FOR_ASSETS = "Created {0}, for the update of {1}."
    RUN_TRIGGERED = "Queued {0}: {1} in {2} triggered it."
    RUN_CREATED = "Created {0}: it was due at {1}."
    DATE_TAKEN = "Created no run for {0}: {1} already has that logical date."
    RUN_STARTED = "Started {0}."
    RUN_SUCCEEDED = "{0} succeeded: each of its leaf tasks succeeded or was skipped."
    RUN_SUCCEEDED_ANYWAY = (
        "{0} succeeded although {1} failed: only leaf tasks decide a run's state, and each of "
        "those succeeded or was skipped."
    )
    RUN_IGNORED_TEARDOWN = (
        "{0} succeeded although {1} failed: a teardown counts for a run's state only with "
        "on_failure_fail_dagrun=True."
    )
    RUN_FAILED_BEFORE_TEARDOWN = (
        "{0} failed, because {1} ended as {2}. It counts as a leaf task, since only teardowns "
        "come after it."
    )
    RUN_EMPTY = "{0} succeeded without running anything: it has no task instances."
    RUN_FAILED = (
        "{0} failed, because {1} ended as {2}, and it is a leaf task (it has no downstream task)."
    )
    RUN_DEADLOCKED = "{0} failed: none of its unfinished tasks can ever start."
    RUN_TIMED_OUT = "{0} failed: it ran for longer than its dagrun_timeout, {1}."
    RUN_MARKED = "{0} was marked {1} by hand."
    RUN_LEFT_TO_TEARDOWNS = (
        "{0} was marked {1} by hand, but that changed only its tasks. Airflow does not set the "
        "run's state, so that its teardowns can still run."
    )
    BACKFILL_LEFT = 'The backfill did not run {0} again, because reprocess is "{1}".'
    BACKFILL_STOPPED = "The backfill command stopped after a failure, and did not run {0}."

    # The log: tasks
    TASK_ADDED = "Added {1} to {0}: the DAG has that task now."
    TASK_REMOVED = "Marked {1} as removed in {0}: the DAG no longer has that task."
    TASK_RULED_OUT = "{1} in {0} is {2}: its trigger rule, {3}, can no longer be met."
    TASK_NOTHING_TO_MAP = "{1} in {0} is skipped: it is mapped over an empty list."
    TASK_SOURCE_ENDED = "{1} in {0} is {2}: it is mapped over the result of {3}, which is {4}."
    TASK_NO_LIST = "{1} in {0} is upstream_failed: the list that it is mapped over is missing."
    TASK_NOW_MAPPED = "Marked {1} as removed in {0}: the task is mapped, and this row has no index."
    COPY_REMOVED = "Marked {1} as removed in {0}: the list that it is mapped over has no such item."
    COPIES_NOT_KNOWN = (
        "How many copies {1} has in {0} is unknown: airtime does not know the list that it is "
        "mapped over. The run goes on as if the list had one item."
    )
    TASK_PASSED_OVER = "{1} in {0} is skipped: {2} did not choose it."
    TASK_NOT_KNOWN = (
        "What {1} in {0} would do is unknown: {2}. It is simulated as an ordinary task."
    )
    TASK_SKIPPED = "{1} in {0} is skipped: {2}."
    TASK_FAILED = "{1} in {0} failed: {2}."
    TASK_RETRIES = "{1} in {0} will be retried: {2}."
    TASK_STOPPED_FAST = "{1} in {0} is {2}: the DAG has {3}=True, and {4} failed."
    TASK_LOST_ITS_SETUP = "{1} in {0} is {2}, whatever its trigger rule is: its setup {3} is {4}."
    TASK_OUT_OF_TIME = "{1} in {0} is skipped: the run reached its dagrun_timeout, {2}."
    TASK_CLEARED_ALONG = "Cleared {1} in {0} too: setups and teardowns are cleared with their work."
    TASK_KILLED = "Stopped {1} in {0}: it became {2} while it was running."
    TASK_MARKED = "{1} in {0} was marked {2} by hand."
    RESCHEDULED = "{1} in {0} found nothing, and gives up its slot until its next poke."
    DEFERRED = "{1} in {0} is deferred: the triggerer waits for it, and it gives up its slot."
    ASKED = "{1} in {0} waits for a human, and gives up its worker slot."
    ANSWERED = "{2} answered {1} in {0}: {3}."
    DEFAULTED = "Nobody answered {1} in {0} in time, so it uses its defaults: {2}."


STILL_HOLDS = {  # the same reasons, in the present tense
    Why.PAUSED: "the DAG is paused",
    Why.OUTAGE: "the scheduler is down",
    Why.UNLISTED: "no DAG file defines it",
}


class Reason(NamedTuple):
    why: Why
    facts: tuple[Any, ...] = ()

    def __str__(self) -> str:
        return self.why.value.format(*map(_worded, self.facts))


def _worded(fact: Any) -> str:
    if isinstance(fact, datetime):
        return words.stamp(fact)
    if isinstance(fact, timedelta):
        return words.length(fact)
    if isinstance(fact, list | tuple):
        return words.listing(map(_worded, fact))
    return "without a state" if fact is None else str(fact)
