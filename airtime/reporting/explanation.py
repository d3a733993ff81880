"""An answer in words."""

from dataclasses import dataclass

from airtime.common.markup import escape, plain
from airtime.common.words import printable


@dataclass(frozen=True, repr=False)
class Explanation:
    """`runs` has the ids of the runs that started at the time asked about."""

    version: str
    sentences: tuple[str, ...]
    runs: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "sentences", tuple(map(printable, self.sentences)))

    def __repr__(self) -> str:
        return f"{self.version}: " + "\n".join(self.sentences)

    def _repr_html_(self) -> str:
        first, *rest = map(escape, "\n".join(self.sentences).split("\n"))
        return plain(f"<p><b>{self.version}: {first}</b></p><p>{'<br>'.join(rest)}</p>")
