"""@task and @task_group: a function that, when called, adds to the DAG."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from airtime.loading.catalogue import validation
from airtime.loading.parse import current
from airtime.loading.standins.groups import TaskGroup
from airtime.loading.standins.operators import (
    MAPPING,
    PythonOperator,
    has_an_empty_list,
    task_flavour,
)
from airtime.loading.standins.placing import (
    prefix_of,
    surroundings,
    unused_id,
)
from airtime.loading.unknown import mark_in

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
    make: Callable[["Decorated", tuple[Any, ...], dict[str, Any]], Any]
    given: dict[str, Any]  # to the decorator
    fixed: dict[str, Any] = field(default_factory=dict)  # by .partial(), for the function
    then: Function = lambda output: output  # what @setup or @teardown does to the result
    is_mapped: bool = False

    def __post_init__(self) -> None:
        self.__name__ = getattr(self.function, "__name__", "task")
        self.__wrapped__ = self.function

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.then(self.make(self, args, self.fixed | kwargs))

    def override(self, **given: Any) -> "Decorated":
        return replace(self, given=self.given | given)

    def partial(self, **fixed: Any) -> "Decorated":
        return replace(self, fixed=self.fixed | fixed)

    def expand(self, *lists: Any, **mapped: Any) -> Any:
        current().note(MAPPING)
        if lists and self.make is _make_group:
            names = inspect.signature(self.function).parameters.keys() - self.fixed.keys()
            return self(**dict.fromkeys(names, lists[0]))
        made = replace(self, is_mapped=True)(*lists, **mapped)
        if self.make is not _make_group:
            made.operator._airtime.maps_over_nothing = has_an_empty_list(*lists, *mapped.values())
        return made

    expand_kwargs = expand


def _make_task(
    flavour: str, decorated: Decorated, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    dag, group = surroundings(decorated.given.get("dag"), decorated.given.get("task_group"))
    name = decorated.given.get("task_id", decorated.__name__)
    by_position = () if decorated.is_mapped else args  # expand_kwargs takes a list of keywords
    validation.check_task_call(decorated.function, by_position, kwargs, mapped=decorated.is_mapped)
    if dag and not mark_in(name):
        name = unused_id(dag, name, prefix_of(group))
    operator: Any = PythonOperator
    if flavour:
        operator = task_flavour(flavour, FLAVOURS.get(flavour, ()))
    call = {
        "task_id": name,
        "python_callable": decorated.function,
        "op_args": args,
        "op_kwargs": kwargs,
    }
    return operator(**decorated.given | call).output


def _make_group(decorated: Decorated, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    given: dict[str, Any] = {
        "group_id": decorated.__name__,
        "add_suffix_on_collision": True,
    } | decorated.given
    with TaskGroup(**given) as group:
        result = decorated.function(*args, **kwargs)
    return group if result is None else result


@dataclass(frozen=True)
class TaskDecorator:
    """@task, and every flavour of it: @task.bash, @task.branch, and those of providers."""

    flavour: str = ""
    dag: Any = None  # as in @dag.task

    def __call__(self, python_callable: Function | None = None, **given: Any) -> Any:
        if python_callable is None:
            return partial(self, **given)
        return Decorated(
            python_callable, partial(_make_task, self.flavour), {"dag": self.dag} | given
        )

    def __getattr__(self, flavour: str) -> Any:
        if flavour.startswith("__"):
            raise AttributeError(flavour)
        if flavour in ("run_if", "skip_if"):
            current().note(f"The condition of @task.{flavour} is not run: the task always runs.")
            return lambda *_, **__: lambda decorated: decorated
        return TaskDecorator("" if flavour == "python" else flavour, self.dag)


task = TaskDecorator()


def task_group(group_id: Any = None, **given: Any) -> Any:
    if inspect.isfunction(group_id):
        return Decorated(group_id, _make_group, given)
    named = given if group_id is None else given | {"group_id": group_id}
    return lambda function: Decorated(function, _make_group, named)


def _marked(function: Any, then: Function) -> Decorated:
    return replace(function if isinstance(function, Decorated) else task(function), then=then)


def setup(function: Any) -> Decorated:
    return _marked(function, lambda output: output.as_setup())


def teardown(function: Any = None, **options: Any) -> Any:
    if function is None:
        return partial(teardown, **options)
    return _marked(function, lambda output: output.as_teardown(**options))
