"""Values that a task gets only in a run, and how a task or a group expands over them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

RETURN_KEY = "return_value"


@dataclass(frozen=True)
class UsersFunction:
    """A callable of a DAG file, with the globals of its reading. Call it only in the sandbox."""

    name: str
    function: Any = field(compare=False, repr=False)
    parse: Any = field(compare=False, repr=False)  # that reading


class Reference:
    """Airflow's XComArg, or another value that is filled in when a try starts."""

    def parts(self) -> tuple["Reference", ...]:
        return ()

    def results(self) -> Iterator["Result"]:
        """The XComs that it is made from."""
        for part in self.parts():
            yield from part.results()


@dataclass(frozen=True)
class Result(Reference):
    task_id: str
    key: str = RETURN_KEY

    def results(self) -> Iterator["Result"]:
        yield self


@dataclass(frozen=True)
class Mapped(Reference):
    """`.map(function)`, once or several times."""

    source: Reference
    functions: tuple[UsersFunction, ...]

    def parts(self) -> tuple[Reference, ...]:
        return (self.source,)


@dataclass(frozen=True)
class Zipped(Reference):
    sources: tuple[Reference, ...]
    fill: tuple[Any, ...] = field(default=(), compare=False)  # holds the fillvalue, if one is given

    def parts(self) -> tuple[Reference, ...]:
        return self.sources


@dataclass(frozen=True)
class Joined(Reference):
    """`.concat(...)`."""

    sources: tuple[Reference, ...]

    def parts(self) -> tuple[Reference, ...]:
        return self.sources


@dataclass(frozen=True)
class GroupArgument(Reference):
    """What one copy of a mapped group gets for a parameter."""

    group_id: str
    name: str


@dataclass(frozen=True)
class RunParam(Reference):
    """An argument of a @dag function: the run's conf, or else the param."""

    name: str


@dataclass(frozen=True)
class Expansion:
    """`.expand(**by_keyword)`, or else `.expand_kwargs(dicts)`."""

    # Each is a list, a dict, a Reference, or the mark of a stand-in.
    by_keyword: Mapping[str, Any] | None = field(default=None, compare=False)
    dicts: Any = field(default=None, compare=False)  # likewise; a list holds dicts and References
    strict: bool = True  # a dict may not repeat an argument of partial()
    text: str = field(default="", repr=False)  # compared in place of the file's own objects

    @property
    def sources(self) -> list[Any]:
        """The number of copies is the product of their lengths."""
        return [self.dicts] if self.by_keyword is None else list(self.by_keyword.values())

    @property
    def length(self) -> int | None:
        """The number of copies, if the file alone settles it."""
        length = 1
        for source in self.sources:
            if not isinstance(source, list | tuple | dict):
                return None
            length *= len(source)
        return length


@dataclass(frozen=True)
class MappedGroup:
    group_id: str
    mapping: Expansion


@dataclass(frozen=True)
class Call:
    """The callable of a PythonOperator or a @task, and its op_args and op_kwargs."""

    function: UsersFunction
    args: Any  # as the file gave them, but with a Reference for each XComArg
    kwargs: Any
    is_decorated: bool  # then expand() adds to kwargs, and not to the operator's arguments


def references(value: Any) -> Iterator[Reference]:
    """Those that are anywhere in a value."""
    if isinstance(value, Reference):
        yield value
    elif isinstance(value, dict | list | tuple | set):
        for item in value.values() if isinstance(value, dict) else value:
            yield from references(item)
