"""A stand-in for a package, or for something that came out of one. A call to it is left out."""

from types import FunctionType
from typing import Any

from airtime.loading.parse import current
from airtime.loading.sandbox.pythons import STANDARD
from airtime.loading.standins import operators
from airtime.loading.standins.dag import DAG
from airtime.loading.standins.links import Node
from airtime.loading.unknown import Unknown, name_and_place

OPERATOR_ENDINGS = ("Operator", "Sensor", "SensorAsync", "OperatorAsync")
# A call to these only writes to a log, or asks what Airflow's machine would answer otherwise.
HARMLESS = {"getpass", "inspect", "logging", "platform", "pprint", "random", "secrets", "traceback"}
HARMLESS |= {"uuid", "warnings"}


class Imported(Unknown):
    """Its name is how the file got it, such as boto3.client(…).list_buckets."""

    def __getattribute__(self, name: str) -> Any:
        if name.startswith("__"):
            return super().__getattribute__(name)
        path = name_and_place(self)[0]
        is_data = "." in path and (hasattr(str, name) or name in ("items", "keys", "values"))
        return (Unknown if is_data else Imported)(f"{path}.{name}")

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        parse, name = current(), name_and_place(self)[0]
        if "task_id" in kwargs and not args:
            return _task(name, kwargs)
        package, last = name.partition(".")[0], name.rpartition(".")[2]
        is_class = last[:1].isupper()
        is_standard = package in STANDARD or not name.count(".")
        if package not in HARMLESS and (is_standard or not is_class):
            parse.leave_out(name)
        result = Imported(f"{name}(…)")
        if package not in HARMLESS:
            parse.last_result = str.__str__(result)
        _note_a_maker(result, args, kwargs)
        given = [value for value in (*args, *kwargs.values()) if isinstance(value, DAG | Node)]
        builds = "group_id" in kwargs or not (is_class or is_standard or "(" in name)
        dags = [value for value in given if isinstance(value, DAG)] or parse.open_dags[-1:]
        adds_tasks = (given and not is_standard) or (builds and package != "airflow")
        for dag in dags if adds_tasks else ():
            dag._airtime.doubt_tasks(result)
        return result

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        """A class built on a stand-in is one too, apart from the attributes that it sets."""
        base = name_and_place(self)[0]

        def new(cls: type, /, *args: object, **kwargs: Any) -> Any:
            if "task_id" in kwargs and base.endswith(OPERATOR_ENDINGS):
                return operators.like(cls.__name__, [base])(**kwargs)
            return Imported(f"{base}.{cls.__name__}")(*args, **kwargs)

        methods = {"__new__": new, "__init_subclass__": lambda *_, **__: None}
        return (BuiltOnAStandIn(base, (), methods),)


def _note_a_maker(result: Imported, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    """A call that airtime cannot see into may make a DAG, unless it plainly does something else."""
    parse, name = current(), name_and_place(result)[0].removesuffix("(…)")
    package, last = name.partition(".")[0], name.rpartition(".")[2]
    if package in STANDARD or package.startswith("pydantic"):  # its classes only hold data
        return
    if "dag" in name.lower() or not {"dag_id", "schedule", "schedule_interval"}.isdisjoint(kwargs):
        parse.makers[name] = str.__str__(result)
    elif len(args) == 1 and isinstance(args[0], FunctionType | type):  # a decorator
        parse.makers.pop(name.removesuffix("(…)"), None)
    elif package != "airflow" and not last[:1].isupper() and parse.is_at_own_top_level():
        parse.makers[name] = str.__str__(result)


class BuiltOnAStandIn(operators.TakesDefaults):
    """The type of such a class. Whatever the class lacks, its base may have."""

    __call__ = type.__call__

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Imported(f"{cls.__mro__[-2].__name__}.{cls.__name__}.{name}")


def _task(name: str, given: dict[str, Any]) -> Any:
    """Whatever takes a task_id is taken to be a task. Only an operator is sure to be one."""
    operator = name.removesuffix(".partial").rpartition(".")[2]
    guess = None if operator.endswith(OPERATOR_ENDINGS) else str.__str__(Imported(name))
    kind = operators.like(operator, [name.removesuffix(".partial")], guess)
    return kind.partial(**given) if name.endswith(".partial") else kind(**given)
