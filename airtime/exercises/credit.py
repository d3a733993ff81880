"""Whose work the text of a repair is.

A cell keeps its text when the next learner sits down. So each attempt at a repair has a fingerprint
of its text, and a text that another record has is recorded only if the learner says it is theirs.
"""

import ast
import hashlib
import re
import warnings
from collections.abc import Iterable
from typing import NamedTuple

from airtime.exercises.handin import HandIn


class Checked(NamedTuple):
    """One text for one repair, and whether it passed."""

    repair: str
    fingerprint: str
    right: bool

    def is_in(self, record: HandIn) -> bool:
        return any(self == (it.name, it.fingerprint, it.right) for it in record.attempts)

    def earlier_author(self, others: Iterable[HandIn]) -> HandIn | None:
        """The record that checked it last. An attempt with no fingerprint may be any text."""
        found = [
            (attempt, record)
            for record in others
            for attempt in record.attempts
            if (attempt.kind, attempt.name) == ("challenge", self.repair)
            and (
                attempt.fingerprint == self.fingerprint
                or (not attempt.fingerprint and attempt.right and self.right)
            )
        ]
        return max(found)[1] if found else None


def fingerprint(text: str) -> str:
    """The same for texts that differ only in white space, comments, docstrings or quotes."""
    try:
        with warnings.catch_warnings(action="ignore"):
            code = ast.unparse(_WithoutDocstrings().visit(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        code = re.sub(r"#.*", "", text)
    return hashlib.sha256("".join(code.split()).encode(errors="replace")).hexdigest()[:16]


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node
