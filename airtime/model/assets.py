"""Assets (on Airflow 2, datasets), and the conditions on them that a DAG can wait for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Asset:
    """A label for some data. Airflow never looks at the data itself."""

    name: str | None  # None in a reference by URI
    uri: str | None  # None in a reference by name
    shown: str | None = field(default=None, compare=False)  # where the URI may hold a password

    def __str__(self) -> str:
        return self.shown or self.uri or self.name or ""

    def assets(self) -> Iterator["Asset"]:
        yield self

    def is_met(self, is_updated: Callable[["Asset"], bool]) -> bool:
        return is_updated(self)


@dataclass(frozen=True)
class Several:
    """A list or `&`, which needs all its parts; or `|`, which needs one."""

    needs_all: bool
    parts: tuple["Condition", ...]

    def __str__(self) -> str:
        texts = (f"({part})" if isinstance(part, Several) else str(part) for part in self.parts)
        return (" and " if self.needs_all else " or ").join(texts)

    def assets(self) -> Iterator[Asset]:
        return (asset for part in self.parts for asset in part.assets())

    def is_met(self, is_updated: Callable[[Asset], bool]) -> bool:
        return (all if self.needs_all else any)(part.is_met(is_updated) for part in self.parts)


Condition = Asset | Several
