"""Undo by construction: a row is saved when a step first changes it.

A check in every assignment would slow the whole scheduler. So before a step, each row is given a
guarded subclass of its own class. The first time that the step assigns to the row, or reads one
of its lists, dicts or sets (which it might then change), the guard saves the row and gives it its
plain class back. The rules know nothing of this.

An interrupt can come between any two lines. So a row is listed as unguarded before it loses its
guard and until after it has it back, and guarding it twice does no harm.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, TypeVar, get_origin

CONTAINERS = (dict, list, set)
Result = TypeVar("Result")


class Checkpoint:
    """What one step changed, as it was before. It is put back in place, so references stay good."""

    def __init__(self) -> None:
        self._values: list[tuple[object, dict[str, Any]]] = []
        self._contents: list[tuple[Any, Any]] = []

    def save(self, row: Any, inner_containers: Iterable[Any] = ()) -> None:
        """`row` is any object with __slots__."""
        values = {name: getattr(row, name) for name in row.__slots__}
        self._values.append((row, values))
        containers = [value for value in values.values() if type(value) in CONTAINERS]
        self._contents += [(each, each.copy()) for each in (*containers, *inner_containers)]

    def restore(self) -> None:
        for row, values in self._values:
            for name, value in values.items():
                setattr(row, name, value)
        for container, content in self._contents:
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(content)


class Journal:
    """Guards the rows of one database."""

    def __init__(self) -> None:
        self.unguarded: list[Row] = []  # made or saved since the last step began
        self.checkpoint: Checkpoint | None = None  # only during a step

    def record(self, checkpoint: Checkpoint, step: Callable[[], Result]) -> Result:
        """Each row that the step changes is first saved in the checkpoint.

        If this raises, the caller must call `roll_back`.
        """
        for row in self.unguarded:
            plain: type = type(row)
            object.__setattr__(row, "__class__", _guarded(plain))
        self.unguarded.clear()
        self.checkpoint = checkpoint
        result = step()
        self.checkpoint = None
        return result

    def roll_back(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = None
        checkpoint.restore()


@dataclass(slots=True, eq=False)
class Row:
    """Anything that a step may change."""

    journal: Journal = field(repr=False)

    def __post_init__(self) -> None:
        self.journal.unguarded.append(self)

    def inner_containers(self) -> Iterable[Any]:
        """The lists, dicts and sets that it keeps inside another one."""
        return ()


@cache
def _guarded(plain: type[Row]) -> type[Row]:
    if "__setattr__" in vars(plain):  # it has its guard already
        return plain

    def save(row: Row) -> None:
        if checkpoint := row.journal.checkpoint:
            row.journal.unguarded.append(row)
            object.__setattr__(row, "__class__", plain)
            checkpoint.save(row, row.inner_containers())

    def assign(row: Row, name: str, value: object) -> None:
        save(row)
        object.__setattr__(row, name, value)

    def container(name: str) -> property:
        slot = getattr(plain, name)

        def take_out(row: Row) -> object:
            save(row)
            return slot.__get__(row)

        return property(take_out, slot.__set__)

    names = [each.name for each in fields(plain) if get_origin(each.type) in CONTAINERS]
    guards = {"__setattr__": assign} | {name: container(name) for name in names}
    return type(plain.__name__, (plain,), {"__slots__": (), **guards})
