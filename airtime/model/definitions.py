"""What the scheduler knows of a DAG."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, tzinfo
from typing import Any, NamedTuple

from airtime.common.words import printable
from airtime.model.assets import Asset, Condition
from airtime.model.code import TaskCode
from airtime.model.expansion import Call, Expansion, MappedGroup
from airtime.timetables.base import Restriction, Timetable

DEFAULT_POOL = "default_pool"


class Note(NamedTuple):
    """Something in a file that airtime does not simulate, or had to assume."""

    place: str
    text: str

    def __str__(self) -> str:
        return printable(f"{self.place}: {self.text}")


class Field(NamedTuple):
    """One Param of a form."""

    value: Any
    description: str | None
    schema: Mapping[str, Any]
    required: bool = False  # it has no default

    def fault(self, value: Any) -> str | None:
        """Why the value does not fit. With an empty registry, a $ref fetches nothing."""
        from jsonschema import FormatChecker, SchemaError, ValidationError, validate
        from referencing import Registry
        from referencing.exceptions import Unresolvable

        try:
            validate(value, dict(self.schema), format_checker=FormatChecker(), registry=Registry())
        except (ValidationError, SchemaError, Unresolvable) as error:
            return str(getattr(error, "message", error))
        return None


@dataclass(frozen=True)
class Prompt:
    """What a human-in-the-loop task asks, and what it does with the answer."""

    subject: str
    body: str | None
    options: tuple[str, ...]
    defaults: tuple[str, ...] | None
    multiple: bool
    form: Mapping[str, Field]
    assigned_users: Mapping[str, str]  # names by id
    timeout: timedelta | None
    options_mapping: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Task:
    task_id: str
    operator: str
    classes: tuple[str, ...]  # its operator's, the nearest first; these choose its behaviour
    arguments: Mapping[str, Any]  # those that its operator adds to BaseOperator's, as plain data
    upstream: tuple[str, ...]
    downstream: tuple[str, ...]
    trigger_rule: str
    start_date: datetime | None
    end_date: datetime | None
    retries: int
    retry_delay: timedelta
    backoff: float  # what each retry's delay is multiplied by
    max_retry_delay: timedelta | None
    execution_timeout: timedelta | None
    depends_on_past: bool
    ignore_first_depends_on_past: bool
    wait_for_downstream: bool
    priority: int
    max_active_tis_per_dag: int | None
    pool: str
    pool_slots: int
    outlets: tuple[Asset, ...]
    is_setup: bool
    decides_run: bool  # a leaf, if teardowns are ignored
    code: TaskCode
    params: Mapping[str, Any]
    prompt: Prompt | None
    details: str  # its other arguments, so that an edit to one counts as an edit
    unsimulated: str | None = None  # why its outcome is not known, as a clause
    is_teardown: bool = False
    on_failure_fail_dagrun: bool = False
    mapping: Expansion | None = None
    mapped_groups: tuple[MappedGroup, ...] = ()  # those around it, the nearest first
    call: Call | None = field(default=None, compare=False)
    multiple_outputs: bool = False
    do_xcom_push: bool = True
    max_active_tis_per_dagrun: int | None = None
    has_callback: bool = False  # one that Airflow calls even for an EmptyOperator
    fields: Mapping[str, Field] = field(default_factory=dict)  # its params, with their schemas

    @property
    def is_mapped(self) -> bool:
        return bool(self.mapping or self.mapped_groups)

    @property
    def is_empty(self) -> bool:
        return "EmptyOperator" in self.classes

    @property
    def needs_no_worker(self) -> bool:
        return self.is_empty and not self.outlets and not self.has_callback

    @property
    def is_branch(self) -> bool:
        return "BaseBranchOperator" in self.classes

    def covers(self, logical_date: datetime | None) -> bool:
        """Whether a run of that date gets an instance of this task."""
        return logical_date is None or (
            (self.start_date or logical_date) <= logical_date <= (self.end_date or logical_date)
        )


class Written(NamedTuple):
    """How the file wrote a DAG. The scheduler never looks at this."""

    place: str
    arguments: frozenset[str]
    default_args: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Dag:
    dag_id: str
    timetable: Timetable
    zone: tzinfo
    restriction: Restriction
    tasks: Mapping[str, Task]  # each after those upstream of it
    max_active_runs: int
    max_active_tasks: int
    max_consecutive_failed_dag_runs: int
    dagrun_timeout: timedelta | None
    starts_paused: bool
    macros: Mapping[str, Any]
    details: str
    file: str
    written: Written = field(compare=False)
    assets: Condition | None = None  # it runs when these are updated
    unknown_tasks: tuple[Note, ...] = ()  # why `tasks` may not be the real ones
    unsimulated: str | None = None  # why its runs are not all known, as a clause
    file_order: tuple[str, ...] = field(default=(), compare=False)  # of its tasks' ids
    fail_fast: bool = False
    params: Mapping[str, Field] = field(default_factory=dict)
    render_template_as_native_obj: bool = False
    indirect: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False)  # setups

    @property
    def schedule_zone(self) -> tzinfo:
        """A cron timetable may have a zone of its own."""
        return getattr(getattr(self.timetable, "step", None), "zone", self.zone)

    def as_stored(self) -> object:
        """What makes a DAG version. Airflow stores only a prompt's text and form."""
        prompts = {name: task.prompt for name, task in self.tasks.items() if task.prompt}
        tasks = {
            name: replace(task, prompt=None, arguments={}) for name, task in self.tasks.items()
        }
        stored = {
            name: (prompt.subject, prompt.body, prompt.form) for name, prompt in prompts.items()
        }
        return replace(self, tasks=tasks), stored

    def below(self, task_id: str) -> set[str]:
        """The tasks downstream of this one, however far."""
        return reachable(task_id, {name: task.downstream for name, task in self.tasks.items()})


def reachable(start: str, edges: Mapping[str, tuple[str, ...]]) -> set[str]:
    found: set[str] = set()
    left = list(edges.get(start, ()))
    while left:
        if (name := left.pop()) not in found:
            found.add(name)
            left += edges[name]
    return found
