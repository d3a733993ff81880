"""A rule is one function with a code, a severity and a docstring.

It takes a Case (one DAG), a CheckedFile or the Project, as its annotation says, and yields what it
finds. Its docstring says what that is and why it matters. `Example:` and `Instead:` follow, each
with indented code, which the tests run. See docs/rules.md for what that code may leave out.
"""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from airtime.analysis.findings import Severity


class Found(NamedTuple):
    """What a rule yields."""

    place: str  # such as "line 3" or "line 3 of common.py", or empty for the whole file
    text: str
    fix: str = ""
    severity: Severity | None = None  # if this case is milder than the rule's worst


Check = TypeVar("Check", bound=Callable[[Any], Iterator[Found]])


class Rule(NamedTuple):
    code: str  # users write it in their files and their CI, so it is never renamed
    severity: Severity
    check: Callable[[Any], Iterator[Found]]
    takes: str  # "Case", "CheckedFile" or "Project"
    about: str
    options: str  # of `airtime explain`, for the example
    example: str
    instead: str

    @property
    def summary(self) -> str:
        return " ".join(self.about.partition("\n\n")[0].split())

    def __str__(self) -> str:
        """As Markdown."""
        options = f", with `{self.options}`" if self.options else ""
        return (
            f"## {self.code}\n\n{self.severity.capitalize()}. {self.about}\n\n"
            f"Example{options}:\n\n```python\n{self.example}\n```\n\n"
            f"Instead:\n\n```python\n{self.instead}\n```\n"
        )


RULES: dict[str, Rule] = {}
DOCSTRING = re.compile(r"(.+?)\n\nExample(?:, with (.+?))?:\n(.+?)\n\n?Instead:\n(.+)", re.DOTALL)


def rule(code: str, severity: Severity) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        if not (parts := DOCSTRING.fullmatch(inspect.getdoc(check) or "")):
            raise ValueError(f"The docstring of {code} needs an Example: and an Instead:.")
        (takes,) = (each.annotation for each in inspect.signature(check).parameters.values())
        about, options, *codes = parts.groups("")
        example, instead = (textwrap.dedent(each).strip() for each in codes)
        RULES[code] = Rule(code, severity, check, takes.__name__, about, options, example, instead)
        return check

    return register
