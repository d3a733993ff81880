"""Operators. They keep their arguments and their arrows, and their code is never run."""

import inspect
from abc import ABCMeta
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from types import MappingProxyType, SimpleNamespace
from typing import Any, ClassVar, Self

from airtime.common.errors import AirtimeError
from airtime.loading.catalogue import spellings, validation
from airtime.loading.parse import current
from airtime.loading.sandbox.guard import USERS_MODULE
from airtime.loading.standins.links import Node, cross_downstream
from airtime.loading.standins.placing import (
    prefix_of,
    surroundings,
    valid_id,
    with_parsed_dates,
)
from airtime.loading.standins.records import OperatorKind, TaskRecord
from airtime.loading.unknown import Unknown, mark_in

BRANCHES = {"BaseBranchOperator", "BranchPythonOperator", "BranchPythonVirtualenvOperator"}
BRANCHES |= {"BranchExternalPythonOperator"}
MAPPING = "Task mapping is not simulated: a mapped task has one row for all its copies."
TEARDOWN = (
    "Setup and teardown tasks keep their dependencies, but clearing and marking treat them as "
    "ordinary tasks."
)


class TakesDefaults(ABCMeta):
    """default_args reach the arguments of a subclass's own __init__ too."""

    _airtime_kind: OperatorKind

    def __call__(cls, /, *args: Any, **given: Any) -> Any:
        airflow_class = cls._airtime_kind.airflow_class
        if args and cls.__module__ != USERS_MODULE and airflow_class:
            raise AirtimeError(f"{cls.__name__} takes only keyword arguments, such as task_id=.")
        dag, group = surroundings(given.get("dag"), given.get("task_group"))
        defaults = (dag.default_args if dag else {}) | (group.default_args if group else {})
        defaults |= with_parsed_dates(given.get("default_args"))
        takes = ["BaseOperator", airflow_class or "BaseOperator", *cls._airtime_kind.classes]
        wanted = _own_arguments(cls) | spellings.arguments_of(takes)
        taken = {name: value for name, value in defaults.items() if name in wanted or mark_in(name)}
        accepted = _only_arguments(cls)
        passed = {name: taken[name] for name in taken if accepted is None or name in accepted}
        operator = super().__call__(*args, **passed | given)
        for name in taken.keys() - passed.keys():  # Airflow gives these to the base's __init__
            vars(operator).setdefault(name, taken[name])
        fields = operator.template_fields
        templated = [vars(operator).get(name) for name in fields if not isinstance(fields, str)]
        cross_downstream(list(_outputs(templated)), operator)
        return operator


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
        dag, group = surroundings(given.pop("dag", None), given.pop("task_group", None))
        vars(self).update(given)
        task_id = given.get("task_id", mark_in(list(given)))
        self.task_id: str = prefix_of(group) + valid_id("task_id", task_id)
        self.upstream_task_ids: set[str] = set()
        self.downstream_task_ids: set[str] = set()
        self.is_setup = self.is_teardown = False
        self._airtime = TaskRecord(current().place())
        self.dag = dag
        if dag:
            dag._airtime.doubt_tasks(task_id)
        if group:
            group._airtime.add(self)
        cross_downstream(list(_outputs(given)), self)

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
    def output(self) -> "Output":
        return Output(self)

    @classmethod
    def partial(cls, **fixed: Any) -> Any:
        def expand(*lists: Any, **mapped: Any) -> Any:
            current().note(MAPPING)
            task = like(cls.__name__, cls._airtime_kind.classes)(**fixed, **mapped)
            cross_downstream(list(_outputs(lists)), task)
            task._airtime.maps_over_nothing = has_an_empty_list(*lists, *mapped.values())
            return task

        return SimpleNamespace(expand=expand, expand_kwargs=expand)

    def as_setup(self) -> Self:
        self.is_setup = True
        return self

    def as_teardown(self, *, setups: Any = (), on_failure_fail_dagrun: bool = False) -> Self:
        current().note(TEARDOWN)
        self.is_teardown, self.trigger_rule = True, "all_done_setup_success"
        self.on_failure_fail_dagrun = on_failure_fail_dagrun
        for setup in setups if isinstance(setups, list | tuple) else [setups]:
            setup.as_setup().set_downstream(self)
        return self

    def __enter__(self) -> Self:
        self._airtime.ids_before_block = frozenset(surroundings()[0].task_dict)
        return self

    def __exit__(self, *_: object) -> None:
        """`with teardown:` puts the tasks of the block between it and its setups."""
        tasks = surroundings()[0].task_dict
        new = (task for name, task in tasks.items() if name not in self._airtime.ids_before_block)
        work = [task for task in new if not (task.is_setup or task.is_teardown)]
        first = [task for task in work if not task.upstream_task_ids] or work[:1]
        last = [task for task in work if not task.downstream_task_ids] or work[-1:]
        ends = [self, *self.upstream_list, *self.downstream_list]
        cross_downstream([task for task in ends if task.is_setup], first)
        cross_downstream(last, [task for task in ends if task.is_teardown])


class Output(Node):
    """What a task returns. Passing it to another task draws an arrow."""

    def __init__(self, *operators: BaseOperator) -> None:
        self.operators = list(operators)
        self.operator = operators[0]

    @property
    def roots(self) -> list[Any]:
        return self.operators

    def __getitem__(self, key: object) -> Self:
        return self

    map = __getitem__

    def zip(self, *others: "Output", **_: object) -> "Output":
        return Output(*self.operators, *(task for other in others for task in other.operators))

    concat = zip

    def __iter__(self) -> Iterator[Any]:
        raise AirtimeError(
            "A task's result has no value yet while the file is read: use .expand()."
        )

    def __repr__(self) -> str:
        return f"{{{{ ti.xcom_pull(task_ids={self.operator.task_id!r}) }}}}"

    def __getattr__(self, name: str) -> Any:
        if name not in ("as_setup", "as_teardown"):
            raise AttributeError(f"A task's result has no {name} while the file is read.")
        return lambda **options: getattr(self.operator, name)(**options).output

    def __enter__(self) -> Any:
        return self.operator.__enter__()

    def __exit__(self, *_: object) -> None:
        self.operator.__exit__()


def has_an_empty_list(*values: Any) -> bool:
    return any(type(value) in (list, tuple, dict) and not value for value in values)


def _outputs(value: Any) -> Iterator[Output]:
    if isinstance(value, Output):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _outputs(item)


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
