"""Small edits to the text of a DAG file, which leave the rest of it as it was written."""

import ast
import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from itertools import takewhile
from operator import eq

from airtime.loading.source import DagFile
from airtime.model.definitions import Dag

Change = tuple[ast.AST, str | None]  # None takes out an argument, an element or a decorator
SCHEDULE = ("schedule", "schedule_interval", "timetable")


def nodes(file: DagFile) -> Iterator[ast.AST]:
    return iter(_nodes(file.text))


@lru_cache(maxsize=8)
def _nodes(text: str) -> tuple[ast.AST, ...]:
    return tuple(ast.walk(ast.parse(text)))


def strings(file: DagFile) -> list[ast.AST]:
    """Each whole string and f-string, except for those that only document something."""
    skipped: set[ast.AST] = set()
    for node in nodes(file):
        if isinstance(node, ast.JoinedStr):
            skipped |= set(ast.walk(node)) - {node}
        elif isinstance(node, ast.Expr) or (
            isinstance(node, ast.keyword) and re.fullmatch(r"doc(_\w+)?", node.arg or "")
        ):
            skipped.add(node.value)
    return [
        node
        for node in nodes(file)
        if node not in skipped
        and (isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", None), str))
    ]


def span(text: str, node: ast.AST) -> tuple[int, int]:
    """Python counts a node's columns in bytes."""
    lines, at = text.split("\n"), vars(node)

    def offset(line: int, column: int) -> int:
        before = sum(len(each) + 1 for each in lines[: line - 1])
        return before + len(lines[line - 1].encode()[:column].decode())

    return offset(at["lineno"], at["col_offset"]), offset(at["end_lineno"], at["end_col_offset"])


def source_of(file: DagFile, node: ast.AST) -> str:
    return file.text[slice(*span(file.text, node))]


def splice(file: DagFile, start: int, end: int, new: str) -> DagFile:
    """A line that this leaves blank goes too."""
    before, after = file.text[:start], file.text[end:]
    head, (tail, _, rest) = before.rpartition("\n")[2], after.partition("\n")
    if not (head + new + tail).strip():
        before, after = before.removesuffix(head), rest
    return replace(file, text=before + new + after)


def rewrite(file: DagFile, changes: Iterable[Change]) -> DagFile:
    placed = [(span(file.text, node), new) for node, new in changes]
    for (start, end), new in sorted(placed, key=lambda pair: pair[0], reverse=True):
        file = _drop(file, start, end) if new is None else splice(file, start, end, new)
    return file


def drop_item(file: DagFile, item: ast.AST) -> DagFile:
    return rewrite(file, [(item, None)])


def _drop(file: DagFile, start: int, end: int) -> DagFile:
    """With one of the commas beside it, or with its @."""
    before, after = file.text[:start].rstrip(" "), file.text[end:]
    if after.startswith(","):
        end += len(after) - len(after[1:].lstrip(" "))
    elif before.endswith((",", "@")):
        start = len(before) - 1
    return splice(file, start, end, "")


def add_item(file: DagFile, last: ast.AST, new: str) -> DagFile:
    """After the last argument or element, and on a line of its own if that one is."""
    start, end = span(file.text, last)
    indent = file.text[:start].rpartition("\n")[2]
    return splice(file, end, end, f", {new}" if indent.strip() else f",\n{indent}{new}")


def calls(file: DagFile, *names: str) -> list[ast.Call]:
    """Of a function or class by its last name, from the top of the file down."""
    found = [
        node
        for node in nodes(file)
        if isinstance(node, ast.Call)
        and getattr(node.func, "attr", getattr(node.func, "id", None)) in names
    ]
    return sorted(found, key=lambda call: call.lineno)


def dag_calls(file: DagFile) -> list[ast.Call]:
    return calls(file, "DAG", "dag")


def call_number(file: DagFile, dag: Dag) -> int | None:
    """Which DAG(...) in the file made this DAG. Unlike its line, that outlasts an edit."""
    places = [f"line {call.lineno}" for call in dag_calls(file)]
    return places.index(dag.written.place) if dag.written.place in places else None


def argument(file: DagFile, call: int | None, *names: str) -> ast.keyword | None:
    keywords = () if call is None else dag_calls(file)[call].keywords
    return next((keyword for keyword in keywords if keyword.arg in names), None)


def shared(file: DagFile, name: str) -> list[ast.expr]:
    """The values that the file's dicts, default_args among them, give to this key."""
    found: list[ast.expr] = []
    for node in nodes(file):
        if isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
            found += [value for key, value in pairs if getattr(key, "value", None) == name]
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "dict":
            found += [keyword.value for keyword in node.keywords if keyword.arg == name]
    return found


def with_argument(file: DagFile, call: int, name: str, code: str | None) -> DagFile:
    """The DAG's argument set to that code, or taken out."""
    dag_call = dag_calls(file)[call]
    if old := argument(file, call, *(SCHEDULE if name == "schedule" else [name])):
        if code is None:
            return drop_item(file, old)
        return rewrite(
            file, [(old, f"{name}={code}") if old.arg == "timetable" else (old.value, code)]
        )
    if code is None:
        return file
    if given := [*dag_call.args, *dag_call.keywords]:
        return add_item(file, max(given, key=lambda node: span(file.text, node)), f"{name}={code}")
    return rewrite(file, [(dag_call, f"{ast.unparse(dag_call.func)}({name}={code})")])


def spread_out(file: DagFile, call: int) -> DagFile:
    """A DAG(...) that is on one line, with each argument on its own."""
    dag_call = dag_calls(file)[call]
    if dag_call.lineno != dag_call.end_lineno:
        return file
    line = file.text.split("\n")[dag_call.lineno - 1]
    indent = line.removesuffix(line.lstrip())
    arguments = (*dag_call.args, *dag_call.keywords)
    given = "".join(f"{indent}    {source_of(file, node)},\n" for node in arguments)
    return rewrite(file, [(dag_call, f"{source_of(file, dag_call.func)}(\n{given}{indent})")])


def with_import(file: DagFile, module: str, name: str | None = None) -> DagFile:
    """It goes after the first block of imports, unless the file has it."""
    if imports(file, module, name):
        return file
    body = ast.parse(file.text).body
    is_import = [isinstance(node, ast.Import | ast.ImportFrom) for node in body] + [False]
    last = is_import.index(False, is_import.index(True)) - 1 if any(is_import) else 0
    lines = file.text.split("\n")
    line = f"from {module} import {name}" if name else f"import {module}"
    lines.insert(body[last].end_lineno or 0 if any(is_import) else 0, line)
    return replace(file, text="\n".join(lines))


def imports(file: DagFile, module: str, name: str | None = None) -> bool:
    return any(
        (getattr(node, "module", None), alias.name) == ((module, name) if name else (None, module))
        for node in ast.parse(file.text).body
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
        if not alias.asname
    )


def zone_code(zone: tzinfo) -> str:
    """As pendulum takes it: a name, or a number of hours."""
    offset = zone.utcoffset(None)
    return f"{offset.total_seconds() / 3600:g}" if offset else f'"{zone}"'


def date_code(file: DagFile, when: datetime, zone: tzinfo) -> str:
    """With the file's own datetime if that will do, and otherwise with pendulum."""
    parts = list(when.astimezone(zone).timetuple()[:6])
    while len(parts) > 3 and not parts[-1]:
        parts.pop()
    numbers = ", ".join(map(str, parts))
    if zone is UTC and imports(file, "datetime", "datetime"):
        return f"datetime({numbers})"
    return f"pendulum.datetime({numbers}, tz={zone_code(zone)})"


def with_start_date(file: DagFile, call: int, when: datetime, zone: tzinfo) -> DagFile:
    """In default_args too, or the tasks would keep the old one."""
    code = date_code(file, when, zone)
    if code.startswith("pendulum."):
        file = with_import(file, "pendulum")
    values = shared(file, "start_date")
    file = rewrite(file, [(value, code) for value in values])
    if argument(file, call, "start_date") or not values:
        return with_argument(file, call, "start_date", code)
    return file


def replacement(old: DagFile, new: DagFile) -> tuple[str, str]:
    """The short pair of texts with which old.replace() gives the new file."""
    before, after = (re.findall(r"\w+|\W", file.text) for file in (old, new))
    head = sum(1 for _ in takewhile(bool, map(eq, before, after)))
    tail = sum(1 for _ in takewhile(bool, map(eq, before[head:][::-1], after[head:][::-1])))
    while True:
        first, second = ("".join(tokens[head : len(tokens) - tail]) for tokens in (before, after))
        if not (head or tail) or (first and old.text.count(first) == 1):
            return first, second
        head, tail = max(0, head - 1), max(0, tail - 1)


def line_before(old: DagFile, new: DagFile, line: int) -> int:
    """Where a line of the edited file was before the edit."""
    before, after = old.text.split("\n"), new.text.split("\n")
    for tag, start, end, first, last in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if first < line <= last and tag == "equal":
            return start + line - first
        if first < line <= last and start < end:
            (nearest,) = difflib.get_close_matches(after[line - 1], before[start:end], 1, 0)
            return before.index(nearest, start) + 1
    return line


def diff(old: DagFile, new: DagFile, context: int = 1) -> str:
    lines = difflib.unified_diff(old.text.split("\n"), new.text.split("\n"), n=context, lineterm="")
    return "\n".join(" …" if line.startswith("@@") else line for line in list(lines)[3:])
