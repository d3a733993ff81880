"""XComArg and its kin: values that a task gets only in a run."""

from collections.abc import Iterator
from typing import Any, Self

from airtime.common.errors import AirtimeError
from airtime.loading.parse import current
from airtime.loading.standins.links import Node
from airtime.loading.unknown import Unknown, known
from airtime.model import expansion as model


class Later:
    """Passing one to a task draws an arrow from each of its operators."""

    def __init__(self, reference: model.Reference, operators: list[Any]) -> None:
        self._reference = reference
        self._operators = operators

    def __repr__(self) -> str:
        return repr(self._reference)


class DagParam(Later):
    """An argument of a @dag function."""

    def __init__(self, name: str) -> None:
        super().__init__(model.RunParam(name), [])
        self.name = name

    def __repr__(self) -> str:
        return f"{{{{ params.{self.name} }}}}"


class Output(Later, Node):
    """An XComArg."""

    @property
    def roots(self) -> list[Any]:
        return self._operators

    def _relate(self, others: list[Node], upstream: bool) -> None:
        for operator in self._operators:
            operator._relate(others, upstream)

    def map(self, f: Any) -> "Output":
        if hasattr(type(f), "expand_kwargs"):
            raise AirtimeError("map() takes a plain function, and not one under @task.")
        source, functions = self._whole("map"), [users_function(f)]
        if isinstance(source, model.Mapped):
            functions[:0] = source.functions
            source = source.source
        return Output(model.Mapped(source, tuple(functions)), self._operators)

    def zip(self, *others: Any, fillvalue: Any = ...) -> "Output":
        fill = () if fillvalue is ... else (fillvalue,)
        sources, operators = self._with("zip", others)
        return Output(model.Zipped(sources, fill), operators)

    def concat(self, *others: Any) -> "Output":
        sources, operators = self._with("concat", others)
        return Output(model.Joined(sources), operators)

    def _whole(self, method: str) -> model.Reference:
        if isinstance(own := self._reference, model.Result) and own.key != model.RETURN_KEY:
            raise AirtimeError(
                f"{method}() works on all that a task returns, and not on its key {own.key!r}."
            )
        return own

    def _with(self, method: str, others: tuple[Any, ...]) -> tuple[tuple[Any, ...], list[Any]]:
        for other in others:
            if not isinstance(known(f"What {method}() is given", other), Output):
                raise AirtimeError(
                    f"{method}() takes the results of tasks, and not a {type(other).__name__}."
                )
        sources = (self._whole(method), *(other._reference for other in others))
        return sources, operators_in([self, *others])

    def __iter__(self) -> Iterator[Any]:
        raise AirtimeError(
            "A task's result has no value yet while the file is read: use .expand()."
        )

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"A task's result has no {name} while the file is read.")


class XComArg(Output):
    """One XCom of one task."""

    def __init__(self, operator: Any, key: str = model.RETURN_KEY) -> None:
        super().__init__(model.Result(operator.task_id, str.__str__(key)), [operator])
        self.operator, self.key = operator, key

    def __getitem__(self, key: object) -> "XComArg":
        if not isinstance(key, str):
            raise AirtimeError(
                f"In a task's result, [...] takes the key of an XCom, which is text, not {key!r}."
            )
        return XComArg(self.operator, key)

    def __str__(self) -> str:
        dag_id = self.operator.dag.dag_id if self.operator.dag else "adhoc_airflow"
        which = f"task_ids='{self.operator.task_id}', dag_id='{dag_id}', key='{self.key}'"
        return f"{{{{ task_instance.xcom_pull({which}) }}}}"

    def as_setup(self) -> Self:
        self.operator.as_setup()
        return self

    def as_teardown(self, **options: Any) -> Self:
        self.operator.as_teardown(**options)
        return self

    def __enter__(self) -> Any:
        return self.operator.__enter__()

    def __exit__(self, *_: object) -> None:
        self.operator.__exit__()


def users_function(function: Any) -> model.UsersFunction:
    name = None if isinstance(function, Unknown) else getattr(function, "__name__", None)
    return model.UsersFunction(name or type(function).__name__, function, current())


def laters_in(value: Any) -> Iterator[Later]:
    if isinstance(value, Later):
        yield value
    elif isinstance(value, dict | list | tuple | set):
        for item in value.values() if isinstance(value, dict) else value:
            yield from laters_in(item)


def operators_in(value: Any) -> list[Any]:
    """Those whose results are anywhere in a value."""
    return [operator for later in laters_in(value) for operator in later._operators]


def with_references(value: Any) -> Any:
    """The same value for the scheduler: each XComArg in it has become a Reference."""
    if isinstance(value, Later):
        return value._reference
    if next(laters_in(value), None) is None:
        return value
    if isinstance(value, dict):
        return {name: with_references(item) for name, item in value.items()}
    kind = next(kind for kind in (list, tuple, set) if isinstance(value, kind))
    return kind(map(with_references, value))
