"""@dag, @task and @task_group: a function that, when called, adds to the DAG."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial, wraps
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.loading.catalogue import validation
from airtime.loading.parse import current
from airtime.loading.standins.dag import DAG, TaskGroup, params_from, surroundings
from airtime.loading.standins.operators import MAPPING, PythonOperator, like
from airtime.loading.unknown import known, mark_in

Function = Callable[..., Any]
FLAVOURS = {  # of @task, with the class of Airflow's that each is built on
    "sensor": ["BaseSensorOperator"],
    "short_circuit": ["ShortCircuitOperator"],
    **{
        name: ["BaseBranchOperator"]
        for name in ("branch", "branch_virtualenv", "branch_external_python")
    },
}


@dataclass(frozen=True, repr=False)
class DagParam:
    """An argument of a @dag function. It has its value only in a run."""

    name: str

    def __repr__(self) -> str:
        return f"{{{{ params.{self.name} }}}}"


def dag(dag_id: Any = "", *args: Any, **given: Any) -> Any:
    place = current().place()

    def decorate(function: Function) -> Function:
        @wraps(function)
        def build(*values: Any, **named: Any) -> DAG:
            known("The function under @dag", function)
            call = inspect.signature(function).bind(*values, **named)
            call.apply_defaults()
            validation.check_params(dict(call.arguments))
            with DAG(
                dag_id if mark_in(dag_id) or dag_id else function.__name__, *args, **given
            ) as made:
                made.params, made.place = params_from(made.params, call.arguments), place
                call.arguments.update({name: DagParam(name) for name in call.arguments})
                function(**call.arguments)
            return made

        return build

    if inspect.isfunction(dag_id):
        if current().version.dag_decorator_needs_brackets:
            raise AirtimeError(f"On {current().version}, @dag needs its brackets: write @dag().")
        return dag()(dag_id)
    return decorate


@dataclass
class Decorated:
    """A function under @task or @task_group."""

    function: Function
    make: Callable[["Decorated", tuple[Any, ...], dict[str, Any]], Any]
    given: dict[str, Any]
    fixed: dict[str, Any] = field(default_factory=dict)
    then: Function = lambda made: made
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
        return replace(self, is_mapped=True)(*lists, **mapped)

    expand_kwargs = expand


def _make_task(flavour: str, it: Decorated, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    owner, group = surroundings(it.given.get("dag"), it.given.get("task_group"))
    name = it.given.get("task_id", it.__name__)
    validation.check_task_call(it.function, args, kwargs, mapped=it.is_mapped)
    if owner and not mark_in(name):
        name = owner.unused(name, group.prefix if group else "")
    operator: Any = PythonOperator
    if flavour:
        operator = like(f"@task.{flavour.title().replace('_', '')}", FLAVOURS.get(flavour, ()))
    call = {"task_id": name, "python_callable": it.function, "op_args": args, "op_kwargs": kwargs}
    return operator(**it.given | call).output


def _make_group(it: Decorated, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    given: dict[str, Any] = {"group_id": it.__name__, "add_suffix_on_collision": True} | it.given
    with TaskGroup(**given) as group:
        result = it.function(*args, **kwargs)
    return group if result is None else result


@dataclass(frozen=True)
class TaskDecorator:
    """@task, and every flavour of it: @task.bash, @task.branch, and those of providers."""

    flavour: str = ""
    dag: DAG | None = None  # as in @dag.task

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
    return _marked(function, lambda made: made.as_setup())


def teardown(function: Any = None, **options: Any) -> Any:
    if function is None:
        return partial(teardown, **options)
    return _marked(function, lambda made: made.as_teardown(**options))
