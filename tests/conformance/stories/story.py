"""What every random story needs: seeded dice, and a way to write itself down."""

from __future__ import annotations

import json
import random
from datetime import datetime
from typing import Any

Step = dict[str, Any]


class Story:
    """The same seed always tells the same story."""

    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)

    def some(self, chance: float, **arguments: object) -> dict[str, Any]:
        """Keep each argument with that chance."""
        return {key: value for key, value in arguments.items() if self.dice.random() < chance}


def scenario(head: dict[str, Any], steps: list[Step]) -> str:
    return "\n[[steps]]\n".join(map(table, [head, *steps]))


def keywords(arguments: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in arguments.items())


def table(values: dict[str, Any]) -> str:
    def spelt(value: object) -> str:
        if isinstance(value, datetime):
            return f"{value:%Y-%m-%dT%H:%M:%SZ}"
        if isinstance(value, dict):
            return "{" + keywords({key: spelt(item) for key, item in value.items()}) + "}"
        return f"'''\n{value}'''" if "\n" in str(value) else json.dumps(value)

    return "".join(f"{key} = {spelt(value)}\n" for key, value in values.items())
