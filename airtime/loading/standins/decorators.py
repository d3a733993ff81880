"""@task and @task_group: a function that, when called, adds to the DAG."""

import builtins
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any, Self

from airtime.common.errors import AirtimeError
from airtime.loading.catalogue import spellings, validation
from airtime.loading.parse import current
from airtime.loading.standins import expanding
from airtime.loading.standins.groups import TaskGroup
from airtime.loading.standins.operators import Partial, PythonOperator, task_flavour
from airtime.loading.standins.placing import (
    prefix_of,
    surroundings,
    unused_id,
)
from airtime.loading.standins.results import Later, Output, operators_in
from airtime.loading.unknown import mark_in
from airtime.model.expansion import Expansion, GroupArgument

Function = Callable[..., Any]
FLAVOURS = {  # of @task, with the class of Airflow's that each is built on
    "sensor": ["BaseSensorOperator"],
    "short_circuit": ["ShortCircuitOperator"],
    **{
        name: ["BaseBranchOperator"]
        for name in ("branch", "branch_virtualenv", "branch_external_python")
    },
}


@dataclass
class Decorated:
    """A function under @task or @task_group."""

    function: Function
    given: dict[str, Any]  # to the decorator
    fixed: dict[str, Any] = field(default_factory=dict)  # by .partial(), for the function

    def __post_init__(self) -> None:
        self.__name__ = getattr(self.function, "__name__", "task")
        self.__wrapped__ = self.function

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._make(args, kwargs, None)

    def override(self, **given: Any) -> Self:
        return replace(self, given=self.given | given)

    def partial(self, **fixed: Any) -> Self:
        self._check_names(fixed)
        for name in fixed.keys() & self.fixed.keys():
            raise AirtimeError(f"partial() is given {name} twice.")
        return replace(self, fixed=self.fixed | fixed)

    def expand(self, **lists: Any) -> Any:
        self._check_names(lists)
        if not self._takes_any():
            expanding.check_lists(lists)
        return self._make((), self.fixed, expanding.by_keyword(lists, self._taken()))

    def expand_kwargs(self, kwargs: Any, *, strict: bool = True) -> Any:
        return self._make((), self.fixed, expanding.by_dicts(kwargs, strict))

    def _parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.function).parameters

    def _takes_any(self) -> bool:
        """Then Airflow checks neither names nor types."""
        return any(each.kind is each.VAR_KEYWORD for each in self._parameters().values())

    def _check_names(self, given: dict[str, Any]) -> None:
        if not self._takes_any():
            expanding.check_names(self.__name__, given, self._parameters())

    def _taken(self) -> set[str]:
        """The names that expand() cannot have."""
        return set(self.fixed)

    def _make(self, args: tuple[Any, ...], kwargs: dict[str, Any], over: Expansion | None) -> Any:
        raise NotImplementedError


@dataclass
class DecoratedTask(Decorated):
    flavour: str = ""
    multiple_outputs: bool | None = None
    is_setup: bool = False
    as_teardown: dict[str, Any] | None = None  # the options of @teardown
    has_condition: bool = False

    def _check_names(self, given: dict[str, Any]) -> None:
        for name in sorted(given.keys() & spellings.context_names()):
            raise AirtimeError(
                f"partial() and expand() cannot take {name}: a task gets that from Airflow."
            )
        super()._check_names(given)

    def _taken(self) -> set[str]:
        return {"task_id", *self.given}

    def _make(self, args: tuple[Any, ...], kwargs: dict[str, Any], over: Expansion | None) -> Any:
        dag, group = surroundings(self.given.get("dag"), self.given.get("task_group"))
        name, rule = self.given.get("task_id", self.__name__), self.given.get("trigger_rule")
        if not over:
            if self.fixed:
                raise AirtimeError("After partial(), call expand() or expand_kwargs().")
            if "multiple_outputs" in self.given:
                raise AirtimeError("Give multiple_outputs to @task, and not to override().")
            validation.check_task_call(self.function, args, kwargs)
        if self.as_teardown is not None and rule is not None:
            raise AirtimeError("A teardown has a trigger rule of its own: remove trigger_rule.")
        if over and not mark_in(rule) and rule == "always" and _holds_a_result(over):
            raise AirtimeError("With the trigger rule always, a task cannot expand over a result.")
        if dag and not mark_in(name):
            name = unused_id(dag, name, prefix_of(group))
        kind: Any = PythonOperator
        if self.flavour:
            kind = task_flavour(self.flavour, FLAVOURS.get(self.flavour, ()))
        given = self.given | {
            "task_id": name,
            "python_callable": self.function,
            "op_args": args,
            "op_kwargs": kwargs,
        }
        several = self.multiple_outputs
        given["multiple_outputs"] = _returns_a_dict(self.function) if several is None else several
        operator = Partial(kind, given).over(over) if over else kind(**given)
        operator._airtime.is_decorated, operator._airtime.has_condition = True, self.has_condition
        operator.is_setup = self.is_setup
        if self.as_teardown is not None:
            operator.as_teardown(**self.as_teardown)
        return operator.output


class DecoratedGroup(Decorated):
    def _make(self, args: tuple[Any, ...], kwargs: dict[str, Any], over: Expansion | None) -> Any:
        usual: dict[str, Any] = {"group_id": self.__name__, "add_suffix_on_collision": True}
        with TaskGroup(**usual | self.given) as group:
            sources = self._expand(group, over) if over else []
            for name in self._expanded_names(over) if over else ():
                kwargs = kwargs | {name: Later(GroupArgument(group.group_id, name), sources)}
            result = self.function(*args, **kwargs)
            if sources:
                group.set_upstream(sources)
        return group if result is None else result

    def _expand(self, group: TaskGroup, over: Expansion) -> list[Any]:
        """Returns the tasks whose results it expands over."""
        expanding.check_whole_results(over)
        if current().version.rejects_nested_mapped_groups and Later in map(type, over.sources):
            raise AirtimeError("A group cannot expand over an argument of a group that expands.")
        group._airtime.mapping, group._airtime.guess = over, expanding.guess_behind()
        sources = over.dicts if isinstance(over.dicts, list | tuple) else over.sources
        return operators_in([source for source in sources if isinstance(source, Output)])

    def _expanded_names(self, over: Expansion) -> list[str]:
        if over.by_keyword:
            return list(over.by_keyword)
        if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in self._parameters().values()):
            raise AirtimeError("For expand_kwargs(), a group's function cannot have * or **.")
        return [name for name in self._parameters() if name not in self.fixed]


def _holds_a_result(over: Expansion) -> bool:
    """Airflow looks at the values of expand(), or at those of each dict in a list."""
    dicts = over.dicts if isinstance(over.dicts, list | tuple) else [over.by_keyword]
    values = (value for each in dicts if isinstance(each, dict) for value in each.values())
    return any(isinstance(value, Output) for value in values)


def _returns_a_dict(function: Any) -> bool:
    """By its annotation, which may be text."""
    if not inspect.isfunction(function):
        return False
    hint = function.__annotations__.get("return")
    if type(hint) is str:
        first, *rest = hint.partition("[")[0].split(".")
        found = inspect.unwrap(function).__globals__.get(first, getattr(builtins, first, None))
        is_one_type = "|" not in hint.rpartition("]")[2]
        hint = reduce(lambda owner, name: getattr(owner, name, None), rest, found)
        hint = hint if is_one_type else None
    kind = getattr(hint, "__origin__", hint)
    return isinstance(kind, type) and issubclass(kind, Mapping)


@dataclass(frozen=True)
class TaskDecorator:
    """@task, and every flavour of it: @task.bash, @task.branch, and those of providers."""

    flavour: str = ""
    dag: Any = None  # as in @dag.task

    def __call__(self, python_callable: Function | None = None, **given: Any) -> Any:
        if python_callable is None:
            return partial(self, **given)
        where = {"dag": self.dag} if self.dag else {}
        several = given.pop("multiple_outputs", None)
        return DecoratedTask(python_callable, where | given, {}, self.flavour, several)

    def __getattr__(self, flavour: str) -> Any:
        if flavour.startswith("__"):
            raise AttributeError(flavour)
        if flavour in ("run_if", "skip_if"):
            return lambda *_, **__: lambda marked: replace(_as_task(marked), has_condition=True)
        return TaskDecorator("" if flavour == "python" else flavour, self.dag)


task = TaskDecorator()


def task_group(group_id: Any = None, **given: Any) -> Any:
    if inspect.isfunction(group_id):
        return DecoratedGroup(group_id, given)
    named = given if group_id is None else given | {"group_id": group_id}
    return lambda function: DecoratedGroup(function, named)


def _as_task(function: Any) -> DecoratedTask:
    if isinstance(function, DecoratedGroup):
        raise AirtimeError("A task group cannot be a setup or a teardown, or have a condition.")
    return function if isinstance(function, DecoratedTask) else DecoratedTask(function, {})


def setup(function: Any) -> DecoratedTask:
    return replace(_as_task(function), is_setup=True)


def teardown(function: Any = None, *, on_failure_fail_dagrun: bool = False) -> Any:
    options = {"on_failure_fail_dagrun": on_failure_fail_dagrun}
    if function is None:
        return partial(teardown, **options)
    return replace(_as_task(function), as_teardown=options)
