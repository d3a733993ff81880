"""Operators. They keep their arguments and their arrows, and their code is never run."""

import inspect
from abc import ABCMeta
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from types import MappingProxyType, SimpleNamespace
from typing import Any, ClassVar, Self

from airtime.common.errors import AirtimeError
from airtime.loading.catalogue import spellings, validation
from airtime.loading.parse import current
from airtime.loading.sandbox.guard import USERS_MODULE
from airtime.loading.standins.dag import dated, surroundings, valid_id
from airtime.loading.standins.links import Node, cross_downstream
from airtime.loading.unknown import Unknown, known, mark_in

CAVEATS = {  # by Airflow's class
    "BaseSensorOperator": "A sensor's waiting is not simulated: it counts as an ordinary task.",
    "ShortCircuitOperator": "A short circuit's code is not run: it skips nothing.",
    "LatestOnlyOperator": "LatestOnlyOperator is not simulated: it skips nothing.",
    "TriggerDagRunOperator": "Triggering another DAG is not simulated: that DAG gets no run.",
    "SubDagOperator": "A SubDAG is not simulated: it counts as one ordinary task.",
}
BRANCHES = {"BaseBranchOperator", "BranchPythonOperator", "BranchPythonVirtualenvOperator"}
BRANCHES |= {"BranchExternalPythonOperator"}
MAPPING = "Task mapping is not simulated: a mapped task counts as one."
TEARDOWN = "Setup and teardown keep their arrows, but clearing and marking treat them as any task."


class TakesDefaults(ABCMeta):
    """default_args reach the arguments of a subclass's own __init__ too."""

    def __call__(cls, /, *args: Any, **given: Any) -> Any:
        if args and cls.__module__ != USERS_MODULE and getattr(cls, "_airflows", None):
            raise AirtimeError(f"{cls.__name__} takes only keyword arguments, such as task_id=.")
        dag, group = surroundings(given.get("dag"), given.get("task_group"))
        defaults = (dag.default_args if dag else {}) | (group.default_args if group else {})
        defaults |= dated(given.get("default_args"))
        takes = ["BaseOperator", getattr(cls, "_airflows", None) or "BaseOperator"]
        wanted = _own_arguments(cls) | spellings.arguments_of(takes)
        made = super().__call__(
            *args, **{k: v for k, v in defaults.items() if k in wanted or mark_in(k)} | given
        )
        fields = made.template_fields
        templated = [vars(made).get(name) for name in fields if not isinstance(fields, str)]
        cross_downstream(list(_outputs(templated)), made)
        return made


@lru_cache(maxsize=256)
def _own_arguments(cls: type) -> frozenset[str]:
    inits = (vars(base)["__init__"] for base in cls.__mro__[:-1] if "__init__" in vars(base))
    return frozenset(name for init in inits for name in inspect.signature(init).parameters)


class BaseOperator(Node, metaclass=TakesDefaults):
    _airflows: ClassVar[str | None] = "BaseOperator"  # the real class; None if it is not known
    _classes: ClassVar[tuple[str, ...]] = ()  # those of Airflow's classes that it is built on
    _guessed_from: str | None = None  # a stand-in that took a task_id, and may be no task
    template_fields: ClassVar[Any] = ()
    template_ext: ClassVar[Any] = ()
    template_fields_renderers: ClassVar[Any] = MappingProxyType({})

    def __init__(self, /, *args: Any, **given: Any) -> None:
        validation.check_operator(type(self).__name__, self._airflows, given)
        dag, group = surroundings(given.pop("dag", None), given.pop("task_group", None))
        vars(self).update(given)
        task_id = given.get("task_id", mark_in(list(given)))
        self.task_id: str = (group.prefix if group else "") + valid_id("task_id", task_id)
        self.upstream_task_ids: set[str] = set()
        self.downstream_task_ids: set[str] = set()
        self.is_setup = self.is_teardown = False
        self.place = current().place()
        self.dag = dag
        if dag:
            dag.doubt_tasks(task_id)
        if group:
            group.add(self)
        cross_downstream(list(_outputs(given)), self)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if self._airflows and not name.startswith("_"):
            spellings.check_attribute(self._airflows, name)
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

    def link_to(self, child: "BaseOperator") -> None:
        dag = self.dag or child.dag
        if dag is None:
            known("Which DAG a task belongs to", current().last_result)
        if dag is None or (child.dag or dag) is not dag:
            raise AirtimeError(f"{self.task_id!r} and {child.task_id!r} must be in the same DAG.")
        dag.add_tasks([task for task in (self, child) if task.dag is None])
        self.downstream_task_ids.add(child.task_id)
        child.upstream_task_ids.add(self.task_id)

    @classmethod
    def partial(cls, **fixed: Any) -> Any:
        def expand(*lists: Any, **mapped: Any) -> Any:
            current().note(MAPPING)
            task = like(cls.__name__, cls._classes)(**fixed, **mapped)
            cross_downstream(list(_outputs(lists)), task)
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
        self._before = set(surroundings()[0].task_dict)
        return self

    def __exit__(self, *_: object) -> None:
        """`with teardown:` puts the tasks of the block between it and its setups."""
        tasks = surroundings()[0].task_dict
        new = (task for name, task in tasks.items() if name not in self._before)
        work = [task for task in new if not (task.is_setup or task.is_teardown)]
        first = [task for task in work if not task.upstream_task_ids] or work[:1]
        last = [task for task in work if not task.downstream_task_ids] or work[-1:]
        ends = [self, *self.upstream_list, *self.downstream_list]
        cross_downstream([it for it in ends if it.is_setup], first)
        cross_downstream(last, [it for it in ends if it.is_teardown])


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


def _outputs(value: Any) -> Iterator[Output]:
    if isinstance(value, Output):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _outputs(item)


class EmptyOperator(BaseOperator):
    _classes = ("EmptyOperator",)


class BashOperator(BaseOperator):
    _airflows = "BashOperator"


class PythonOperator(BaseOperator):
    _airflows = "PythonOperator"


def airflows_own(name: str) -> Any:
    """Only these have their arguments checked."""
    return _operator(name, spellings.bases_of(name), name)


def like(name: str, bases: Sequence[str] = (), guessed_from: str | None = None) -> Any:
    """An operator that airtime does not know may take any argument, and is an ordinary task."""
    is_sensor = any(each.endswith(("Sensor", "SensorAsync")) for each in (name, *bases))
    kind = _operator(name, (*bases, *["BaseSensorOperator"] * is_sensor), None)
    return TakesDefaults(name, (kind,), {"_guessed_from": guessed_from}) if guessed_from else kind


@cache
def _operator(name: str, bases: tuple[str, ...], airflows: str | None) -> type:
    if "LatestOnlyOperator" in bases:
        bases = ("LatestOnlyOperator",)
    elif BRANCHES.intersection(bases):
        bases = (*bases, "BaseBranchOperator")
    return TakesDefaults(name, (BaseOperator,), {"_airflows": airflows, "_classes": bases})
