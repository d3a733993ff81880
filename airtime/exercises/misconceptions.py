"""A mistaken rule, and the true one."""

from typing import NamedTuple


class Misconception(NamedTuple):
    name: str
    belief: str
    truth: str
