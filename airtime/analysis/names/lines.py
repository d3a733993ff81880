"""The line of a DAG file on which a piece of a template is written."""

import ast
import io
import re
import tokenize
from contextlib import suppress
from functools import lru_cache

from airtime.analysis.findings import place_at, split_place
from airtime.model.code import TaskCode, Template
from airtime.model.syntax import nodes

TAG = re.compile(r"\{\{.*?(?:\}\}|$)|\{%.*?(?:%\}|$)")


@lru_cache(maxsize=16)
def without_comments(source: str) -> str:
    """With spaces in place of comments, so that all else stays where it is."""
    lines = source.split("\n")
    with suppress(SyntaxError, tokenize.TokenError):
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.COMMENT:
                row, column = token.start
                lines[row - 1] = lines[row - 1][:column].ljust(len(lines[row - 1]))
    return "\n".join(lines)


@lru_cache(maxsize=16)
def _code_lines(source: str) -> list[str]:
    """Without comments, and without docstrings."""
    lines = without_comments(source).split("\n")
    for node in nodes(source):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            rows = range(node.lineno - 1, node.end_lineno or node.lineno)
            if not lines[rows[0]][: node.col_offset].strip():
                for row in rows:
                    lines[row] = ""
    return lines


def place_of(code: TaskCode, template: Template, line: int, name: str = "") -> str:
    """Where that line of a template is written, or failing that, where its task is."""
    if template.file:
        return place_at(line, template.file)
    written = "".join(template.text.split("\n")[line - 1 : line]).strip()
    tags = [tag for tag in TAG.findall(written) if name in tag]
    return _find(
        code.source, code.place, (written, *tags[: 1 if name or len(tags) == 1 else 0], name)
    )


def place_of_text(code: TaskCode, text: str) -> str:
    return _find(code.source, code.place, (text,))


@lru_cache(maxsize=1024)
def _find(source: str, task: str, pieces: tuple[str, ...]) -> str:
    """A template is written in its task's call, or else given a name earlier in the file."""
    first, module = split_place(task)
    if module or not first:
        return task
    lines, last = _code_lines(source), _call_ends(source).get(first, first)
    in_call, earlier = range(first, last + 1), range(first - 1, 0, -1)
    tries = [(in_call, piece) for piece in pieces] + [
        (earlier, piece) for piece in pieces if "{" in piece
    ]
    for rows, piece in tries:
        pattern = re.compile(
            rf"(?<!\w){re.escape(piece)}(?!\w)" if piece.isidentifier() else re.escape(piece)
        )
        for row in rows if piece else ():
            if pattern.search("".join(lines[row - 1 : row])):
                return place_at(row)
    return task


@lru_cache(maxsize=16)
def _call_ends(source: str) -> dict[int, int]:
    """The last line of the longest call that starts on each line."""
    calls = (node for node in nodes(source) if isinstance(node, ast.Call))
    return dict(sorted((call.lineno, call.end_lineno or call.lineno) for call in calls))
