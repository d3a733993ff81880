"""The edits that take a DAG file from Airflow 2 to 3 without anyone having to decide anything."""

import ast
import re
from collections.abc import Iterator, Mapping
from datetime import datetime, time, timedelta, tzinfo

from airtime.analysis.findings import place_at
from airtime.analysis.names import mentions
from airtime.analysis.upgrade.blockers import Blocker
from airtime.loading import edits
from airtime.loading.catalogue import spellings
from airtime.loading.source import DagFile
from airtime.model.code import Function, Template
from airtime.model.definitions import Dag
from airtime.model.loaded import Use
from airtime.versions import AIRFLOW_3 as NEW

ARGUMENTS = {  # None for one that can simply go
    "schedule_interval": "schedule",
    "timetable": "schedule",
    "concurrency": "max_active_tasks",
    "task_concurrency": "max_active_tis_per_dag",
    "fail_stop": "fail_fast",
    "execution_date": "logical_date",
    "use_task_execution_day": "use_task_logical_date",
    "use_task_execution_date": "use_task_logical_date",
    **dict.fromkeys(["provide_context", "default_view", "orientation"]),
}
OUTRANK_THE_NEW = {"concurrency", "execution_date"}  # Airflow 2 obeys these, if given both
MODULES = {
    "airflow.operators.dummy": "airflow.operators.empty",
    "airflow.operators.dagrun": "airflow.operators.trigger_dagrun",
    "airflow.sensors.base_sensor": "airflow.sensors.base",
    "airflow.datasets": "airflow.sdk",
    "airflow.utils.weekday": "airflow.providers.standard.utils.weekday",
}
HOMES = dict.fromkeys(["chain", "cross_downstream"], "airflow.models.baseoperator")
CLASSES = {"DummyOperator": "EmptyOperator", "Dataset": "Asset"}


def respelt(
    file: DagFile, blockers: list[Blocker], today: datetime, zone: tzinfo
) -> tuple[DagFile, list[Blocker]]:
    """The file without the blockers that a rule can fix, and the blockers that are left."""
    changes: dict[ast.AST, str | None] = {}
    left, dates = [], _fixed_dates(file, today, zone)
    gone = {"apply_defaults", *(["days_ago"] if dates is not None else [])}
    for blocker in blockers:
        found = {} if blocker.file else dict(_changes(file, blocker, gone))
        changes |= found
        if not found:
            left.append(blocker)
    if dates and any(each.use.name == "days_ago" and not each.file for each in blockers):
        changes |= {call: edits.date_code(file, when, zone) for call, when in dates.items()}
        left = [each for each in left if each.file or each.use.name != "days_ago"]
    file = edits.rewrite(file, changes.items())
    if any(new and new.startswith("pendulum.") for new in changes.values()):
        file = edits.with_import(file, "pendulum")
    return file, left


def _changes(file: DagFile, blocker: Blocker, gone: set[str]) -> Iterator[edits.Change]:
    use = blocker.use
    for node in edits.nodes(file):
        if isinstance(node, ast.Call) and use.kind == "argument" and use.name in ARGUMENTS:
            given = {word.arg: word for word in node.keywords}
            if use.name in given and given[use.name].lineno == blocker.line:
                yield from _new_argument(file, given, use.name)
        elif isinstance(node, ast.ImportFrom) and node.lineno == blocker.line:
            yield from _new_import(file, node, gone)


def _new_argument(
    file: DagFile, given: Mapping[str | None, ast.keyword], old: str
) -> Iterator[edits.Change]:
    """Where a call has both spellings, the one that Airflow 2 obeys stays."""
    new = ARGUMENTS[old]
    if new is None or (new in given and old not in OUTRANK_THE_NEW):
        yield given[old], None
        return
    yield given[old], new + edits.source_of(file, given[old]).removeprefix(old)
    if new in given:
        yield given[new], None


def _new_import(file: DagFile, statement: ast.ImportFrom, gone: set[str]) -> Iterator[edits.Change]:
    """Nothing, unless each of its names has a new home or is no longer needed."""
    homes: dict[str, list[str]] = {}
    changes: list[edits.Change] = []
    for alias in statement.names:
        local, name = alias.asname or alias.name, CLASSES.get(alias.name, alias.name)
        uses = [node for node in edits.nodes(file) if getattr(node, "id", None) == local]
        if alias.name == "apply_defaults":
            changes += [(node, None) for node in uses]
        elif local not in gone:
            if home := _home(statement.module or "", name):
                renamed = f" as {alias.asname}" if alias.asname else ""
                homes.setdefault(home, []).append(name + renamed)
                changes += [(node, name) for node in uses if name != local and not renamed]
            elif uses:
                return
    lines = [f"from {home} import {', '.join(names)}" for home, names in homes.items()]
    if list(homes.values()) == [[ast.unparse(alias) for alias in statement.names]]:
        written = edits.source_of(file, statement)  # with its layout and comments
        lines = [written.replace(str(statement.module), next(iter(homes)), 1)]
    indent = " " * statement.col_offset
    yield statement, f"\n{indent}".join(lines) or ("pass" if indent else "")
    yield from changes


def _home(module: str, name: str) -> str | None:
    """The module of Airflow 3 that has the name. Often the old one only lost its suffix."""
    short = re.sub(r"_(operator|sensor|hook)$", "", module)
    for home in filter(None, (module, MODULES.get(short, short), HOMES.get(name))):
        uses = Use("", "module", "", home), Use("", "name", home, name)
        if not any(spellings.fault(use, NEW) for use in uses):
            return home
    return None


def _fixed_dates(file: DagFile, today: datetime, zone: tzinfo) -> dict[ast.AST, datetime] | None:
    """What each days_ago() gives today. None if one is not a start date, and so has to move."""
    starts: list[ast.expr] = edits.shared(file, "start_date")
    for node in edits.nodes(file):
        if isinstance(node, ast.keyword) and node.arg == "start_date":
            starts.append(node.value)
        elif isinstance(node, ast.Assign) and "start" in ast.unparse(node.targets[0]).lower():
            starts += [] if node.col_offset else [node.value]
    midnight = datetime.combine(today.astimezone(zone).date(), time(), zone)
    found: dict[ast.AST, datetime] = {}
    for call in edits.calls(file, "days_ago"):
        given = [*call.args, *(word.value for word in call.keywords)]
        days = getattr(given[0], "value", None) if len(given) == 1 else None
        if call not in starts or not isinstance(days, int):
            return None
        found[call] = midnight - timedelta(days)
    return found


def with_new_names(file: DagFile, dags: list[Dag]) -> DagFile:
    """In the strings that their tasks render, and the keys by which they read their context."""
    changes: dict[ast.AST, str | None] = {}
    for dag in dags:
        lost = mentions.lost_names(dag, NEW)
        changes |= dict(_new_keys(file, lost)) | dict(_new_templates(file, lost))
    return edits.rewrite(file, changes.items())


def _new_templates(file: DagFile, lost: list[mentions.Mention]) -> Iterator[edits.Change]:
    names, texts = dict[str, str](), set[str]()
    for use, new, _ in lost:
        if isinstance(use.code, Template):
            names |= {use.name: new} if new else {}
            texts.add(use.code.text)
    for node in edits.strings(file) if names else ():
        parts = [part.value for part in ast.walk(node) if isinstance(part, ast.Constant)]
        tagged = [part.strip() for part in parts if isinstance(part, str) and "{" in part]
        if any(part in text for part in tagged for text in texts):
            written = edits.source_of(file, node)
            quote = '"' if written.endswith("'") else "'"
            quoted = {old: new.replace("'", quote) for old, new in names.items()}
            yield node, mentions.renamed(written, quoted)


def _new_keys(file: DagFile, lost: list[mentions.Mention]) -> Iterator[edits.Change]:
    """Only a key that the context has under another name, and that is alone on its line."""
    for use, new, _ in lost:
        if isinstance(use.code, Function) and new and new.isidentifier():
            keys = [
                key
                for key in map(_key, edits.nodes(file))
                if key and (key.value, place_at(key.lineno)) == (use.name, use.place)
            ]
            if len(keys) == 1:
                yield keys[0], edits.source_of(file, keys[0]).replace(use.name, new)


def _key(node: ast.AST) -> ast.Constant | None:
    match node:
        case (
            ast.Subscript(slice=ast.Constant() as key, ctx=ast.Load())
            | ast.Call(func=ast.Attribute(attr="get"), args=[ast.Constant() as key, *_])
        ):
            return key
    return None
