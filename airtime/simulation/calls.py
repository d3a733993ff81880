"""A step as a person would type it: a call of one of Simulation's methods."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from airtime.common import words
from airtime.loading.source import DagFile

DEFAULT_OPTIONS = (("reprocess", "none"), ("user", "admin"), ("returns", True))


class Call(NamedTuple):
    method: str
    args: tuple[object, ...]
    options: Mapping[str, object]

    @property
    def deployed_file(self) -> DagFile | None:
        return next((arg for arg in self.args if isinstance(arg, DagFile)), None)

    def code(self, sim_name: str = "sim") -> str:
        """The line of Python, without the options that are empty or at their default."""
        options = [
            f"{name}={spelt(value)}"
            for name, value in self.options.items()
            if value is not None and (value or name in ("returns", "map_index"))
            if (name, value) not in DEFAULT_OPTIONS
        ]
        return f"{sim_name}.{self.method}({', '.join([*map(spelt, self.args), *options])})"


def call(method: str, *args: object, **options: object) -> Call:
    return Call(method, args, options)


def spelt(value: object) -> str:
    """An argument, as it would be typed. A file's text is too long, so `source` stands for it."""
    if isinstance(value, DagFile):
        return f"source, file={value.name!r}"
    if isinstance(value, datetime):
        return f'"{value:%Y-%m-%d} {words.clock(value)}"'
    if isinstance(value, list):
        return f"[{', '.join(map(spelt, value))}]"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return repr(value).removeprefix("datetime.")
