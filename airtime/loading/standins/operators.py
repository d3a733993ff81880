"""Operators. They keep their arguments and their arrows. Reading a file never runs their code."""

import inspect
from abc import ABCMeta
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from types import MappingProxyType
from typing import Any, ClassVar, Self

from airtime.common.errors import AirtimeError
from airtime.loading.catalogue import spellings, validation
from airtime.loading.parse import current
from airtime.loading.sandbox.guard import USERS_MODULE
from airtime.loading.standins import expanding
from airtime.loading.standins.links import Node, cross_downstream
from airtime.loading.standins.placing import (
    groups_from,
    prefix_of,
    surroundings,
    valid_id,
    with_parsed_dates,
)
from airtime.loading.standins.records import OperatorKind, TaskRecord
from airtime.loading.standins.results import XComArg, operators_in
from airtime.loading.unknown import Unknown, mark_in
from airtime.model.expansion import Expansion

BRANCHES = {"BaseBranchOperator", "BranchPythonOperator", "BranchPythonVirtualenvOperator"}
BRANCHES |= {"BranchExternalPythonOperator"}
SAME_FOR_ALL_COPIES = {  # the scheduler reads these before a task expands
    *("task_id", "owner", "trigger_rule", "depends_on_past", "wait_for_downstream", "queue"),
    *("retries", "retry_delay", "retry_exponential_backoff", "execution_timeout"),
    *("pool_slots", "priority_weight", "weight_rule", "inlets", "outlets"),
}


class TakesDefaults(ABCMeta):
    """default_args reach the arguments of a subclass's own __init__ too."""

    _airtime_kind: OperatorKind

    def __call__(cls, /, *args: Any, **given: Any) -> Any:
        airflow_class = cls._airtime_kind.airflow_class
        if args and cls.__module__ != USERS_MODULE and airflow_class:
            raise AirtimeError(f"{cls.__name__} takes only keyword arguments, such as task_id=.")
        taken = _defaults(cls, given)
        accepted = _only_arguments(cls)
        passed = {name: taken[name] for name in taken if accepted is None or name in accepted}
        operator = super().__call__(*args, **passed | given)
        for name in taken.keys() - passed.keys():  # Airflow gives these to the base's __init__
            vars(operator).setdefault(name, taken[name])
        fields = operator.template_fields
        templated = [vars(operator).get(name) for name in fields if not isinstance(fields, str)]
        cross_downstream(operators_in(templated), operator)
        return operator


def _defaults(cls: Any, given: dict[str, Any]) -> dict[str, Any]:
    dag, group = surroundings(given.get("dag"), given.get("task_group"))
    defaults = (dag.default_args if dag else {}) | (group.default_args if group else {})
    defaults |= with_parsed_dates(given.get("default_args"))
    wanted = _arguments(cls)
    return {name: value for name, value in defaults.items() if name in wanted or mark_in(name)}


def _arguments(cls: Any) -> frozenset[str]:
    kind = cls._airtime_kind
    takes = ["BaseOperator", kind.airflow_class or "BaseOperator", *kind.classes]
    return _own_arguments(cls) | spellings.arguments_of(takes)


@lru_cache(maxsize=256)
def _own_arguments(cls: type) -> frozenset[str]:
    inits = (vars(base)["__init__"] for base in cls.__mro__[:-1] if "__init__" in vars(base))
    return frozenset(name for init in inits for name in inspect.signature(init).parameters)


@lru_cache(maxsize=256)
def _only_arguments(cls: Any) -> frozenset[str] | None:
    """Those of its __init__, unless that takes any."""
    parameters = inspect.signature(cls.__init__).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return None if takes_any else frozenset(parameters)


class BaseOperator(Node, metaclass=TakesDefaults):
    __slots__ = ("_airtime",)
    _airtime_kind = OperatorKind()
    template_fields: ClassVar[Any] = ()
    template_ext: ClassVar[Any] = ()
    template_fields_renderers: ClassVar[Any] = MappingProxyType({})

    def __init__(self, /, *args: Any, **given: Any) -> None:
        validation.check_operator(type(self).__name__, self._airtime_kind.airflow_class, given)
        self._join(given)
        if self.dag and self.dag._airtime.blocks.collects:
            self.dag._airtime.blocks.add_task(self)

    def _join(self, given: dict[str, Any]) -> None:
        """Take its place in its DAG and its group."""
        dag, group = surroundings(given.pop("dag", None), given.pop("task_group", None))
        vars(self).update(given)
        task_id = given.get("task_id", mark_in(list(given)))
        self.task_id: str = prefix_of(group) + valid_id("task_id", task_id)
        self.upstream_task_ids: set[str] = set()
        self.downstream_task_ids: set[str] = set()
        self.is_setup = self.is_teardown = False
        self._airtime = TaskRecord(current().place(), group)
        self.dag = dag
        if dag:
            dag._airtime.doubt_tasks(task_id)
        if group:
            group._airtime.add(self)
        cross_downstream(operators_in(given), self)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        airflow_class = self._airtime_kind.airflow_class
        if airflow_class and not name.startswith("_"):
            spellings.check_attribute(airflow_class, name)
        return Unknown(f"task.{name}")

    @property
    def dag(self) -> Any:
        return vars(self).get("dag")

    @dag.setter
    def dag(self, dag: Any) -> None:
        if dag:
            dag.add_task(self)

    @property
    def roots(self) -> list[Any]:
        return [self]

    @property
    def upstream_list(self) -> list[Any]:
        return [self.dag.get_task(name) for name in sorted(self.upstream_task_ids)]

    @property
    def downstream_list(self) -> list[Any]:
        return [self.dag.get_task(name) for name in sorted(self.downstream_task_ids)]

    @property
    def output(self) -> XComArg:
        return XComArg(self)

    @classmethod
    def partial(cls, **fixed: Any) -> "Partial":
        return Partial(cls, fixed)

    def as_setup(self) -> Self:
        self.is_setup = True
        return self

    def as_teardown(self, *, setups: Any = None, on_failure_fail_dagrun: Any = None) -> Self:
        self.is_teardown, self.trigger_rule = True, "all_done_setup_success"
        if on_failure_fail_dagrun is not None:
            self.on_failure_fail_dagrun = on_failure_fail_dagrun
        listed: Any = [setups] if isinstance(setups, Node | Unknown) else setups
        for setup in listed or ():
            setup.as_setup() >> self
        return self

    def __enter__(self) -> Any:
        return self.dag._airtime.blocks.enter([self])

    def __exit__(self, *_: object) -> None:
        self.dag._airtime.blocks.leave()


@dataclass
class Partial:
    """An operator with the arguments that all its copies share."""

    operator: Any
    fixed: dict[str, Any]

    def __post_init__(self) -> None:
        self._check(self.fixed)
        validation.check_pool_slots(self.fixed.get("pool_slots"))
        if "task_concurrency" in self.fixed:
            raise AirtimeError("A mapped task takes max_active_tis_per_dag, not task_concurrency.")
        if "task_id" not in self.fixed and not mark_in(list(self.fixed)):
            raise AirtimeError("partial() needs the argument task_id=.")

    def _check(self, given: dict[str, Any]) -> None:
        if self.operator._airtime_kind.airflow_class:
            expanding.check_names(self.operator.__name__, given, _arguments(self.operator))

    def expand(self, **lists: Any) -> Any:
        self._check(lists)
        expanding.check_lists(lists)
        taken = self.fixed.keys() | SAME_FOR_ALL_COPIES
        taken |= set() if current().version.expand_takes_a_pool else {"pool"}
        return self.over(expanding.by_keyword(lists, taken))

    def expand_kwargs(self, kwargs: Any, *, strict: bool = True) -> Any:
        return self.over(expanding.by_dicts(kwargs, strict))

    def over(self, expansion: Expansion) -> Any:
        """As in Airflow, the class's own __init__ does not run while the file is read."""
        expanding.check_whole_results(expansion)
        task = object.__new__(self.operator)
        defaults = _defaults(self.operator, self.fixed)
        expanded = expansion.by_keyword or {}
        task._join({n: value for n, value in defaults.items() if n not in expanded} | self.fixed)
        if any(group._airtime.mapping for group in groups_from(task._airtime.parent)):
            raise AirtimeError("A task cannot expand inside a group that expands.")
        task._airtime.mapping, task._airtime.guess = expansion, expanding.guess_behind()
        cross_downstream(operators_in(expansion.sources), task)
        return task


class EmptyOperator(BaseOperator):
    _airtime_kind = OperatorKind(classes=("EmptyOperator",))


class BashOperator(BaseOperator):
    _airtime_kind = OperatorKind("BashOperator")


class PythonOperator(BaseOperator):
    _airtime_kind = OperatorKind("PythonOperator")


def airflows_own(name: str) -> Any:
    """One of the operators that come with Airflow. Only these have their arguments checked."""
    return _operator_class(name, OperatorKind(name, spellings.bases_of(name)))


def like(name: str, bases: Sequence[str] = (), guessed_from: str | None = None) -> Any:
    """An operator that airtime does not know may take any argument, and is an ordinary task."""
    operator = _operator_class(name, _unknown_kind(name, bases))
    if not guessed_from:
        return operator
    kind = replace(operator._airtime_kind, guessed_from=guessed_from)
    return TakesDefaults(name, (operator,), {"_airtime_kind": kind})


def task_flavour(flavour: str, bases: Sequence[str]) -> Any:
    """The operator behind @task.bash, @task.branch and the like."""
    name = f"@task.{flavour.title().replace('_', '')}"
    return _operator_class(name, replace(_unknown_kind(name, bases), is_task_flavour=True))


def _unknown_kind(name: str, bases: Sequence[str]) -> OperatorKind:
    """Of a class that is not installed, there is only the name to go by."""
    is_sensor = any(each.endswith(("Sensor", "SensorAsync")) for each in (name, *bases))
    return OperatorKind(None, (*bases, "BaseSensorOperator") if is_sensor else tuple(bases))


@cache
def _operator_class(name: str, kind: OperatorKind) -> TakesDefaults:
    if "LatestOnlyOperator" in kind.classes:
        kind = replace(kind, classes=("LatestOnlyOperator",))
    elif BRANCHES.intersection(kind.classes):
        kind = replace(kind, classes=(*kind.classes, "BaseBranchOperator"))
    return TakesDefaults(name, (BaseOperator,), {"_airtime_kind": kind})
