"""A rule is one function with a code, a severity and a docstring.

It takes a Case (one DAG) or a CheckedFile, as its annotation says, and yields what it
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
    cause: str = ""  # what it shares with others on other lines, if one fix serves them all


Check = TypeVar("Check", bound=Callable[[Any], Iterator[Found]])


class Example(NamedTuple):
    code: str
    options: str  # of `airtime explain`


class Rule(NamedTuple):
    code: str  # users write it in their files and their CI, so it is never renamed
    severity: Severity
    check: Callable[[Any], Iterator[Found]]
    takes: type
    doc: str
    about: str  # the docstring up to its examples
    example: Example
    instead: Example


RULES: dict[str, Rule] = {}
EXAMPLE = re.compile(r"^(?:Example|Instead)(?:, with (.+))?:\n", re.MULTILINE)


def rule(code: str, severity: Severity) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        doc = inspect.getdoc(check) or ""
        about, options, wrong, other_options, right = EXAMPLE.split(doc)
        example = Example(textwrap.dedent(wrong).strip(), options or "")
        instead = Example(textwrap.dedent(right).strip(), other_options or example.options)
        (takes,) = (each.annotation for each in inspect.signature(check).parameters.values())
        RULES[code] = Rule(code, severity, check, takes, doc, about.strip(), example, instead)
        return check

    return register
