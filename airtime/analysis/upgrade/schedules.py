"""The edit that keeps a DAG's dates: what Airflow 2 assumed, written out.

Only what the file spells out is edited. A value that is looked up may be None or "@once" in
another environment, and a timetable would reject that.
"""

import ast
import re
from collections.abc import Iterator

from airtime.common.errors import AirtimeError
from airtime.loading import edits
from airtime.loading.source import DagFile
from airtime.model.definitions import Dag
from airtime.timetables.interval import DataIntervals
from airtime.timetables.ticks import Cron

CRON = re.compile(r"@(hourly|daily|weekly|monthly|quarterly|yearly)|\S+( +\S+){4,5}")
LOOKUP = re.compile(r"(Variable|environ|conf)\.get|getenv|environ\[")


class NoEdit(AirtimeError):
    """The message says why."""


def loses_intervals(old: Dag, new: Dag) -> bool:
    return isinstance(old.timetable, DataIntervals) and not isinstance(new.timetable, DataIntervals)


def loses_catchup(old: Dag, new: Dag) -> bool:
    return old.timetable.periodic and old.restriction.catchup > new.restriction.catchup


def with_intervals(file: DagFile, call: int, old: Dag) -> DagFile:
    """The schedule of that DAG(...), in the timetable that Airflow 2 made of it."""
    assert isinstance(old.timetable, DataIntervals)
    step, written = old.timetable.step, edits.argument(file, call, *edits.SCHEDULE)
    kind = type(step).__name__
    name, zone = f"{kind}DataIntervalTimetable", ""
    if isinstance(step, Cron):
        zone = f", timezone={_zone(file, call, step)}"
    if written:
        nodes = _to_wrap(file, written.value, kind)
        file = edits.rewrite(
            file, [(node, f"{name}({edits.source_of(file, node)}{zone})") for node in nodes]
        )
    elif old.written.arguments.isdisjoint(edits.SCHEDULE) and kind == "Delta":
        file = edits.with_import(file, "datetime", "timedelta")
        file = edits.with_argument(file, call, "schedule", f"{name}(timedelta(days=1))")
    else:
        raise NoEdit("its schedule is not written in the DAG's own arguments")
    if "pendulum" in zone:
        file = edits.with_import(file, "pendulum")
    return edits.with_import(file, "airflow.timetables.interval", name)


def _to_wrap(file: DagFile, schedule: ast.expr, kind: str) -> list[ast.expr]:
    """The whole value if it is of this kind whatever happens, or else each literal that is."""
    values = list(_values(file, schedule))
    literals = [value for value, _ in values if _kind(value) == kind]
    if len(literals) == len(values):
        return [schedule]
    if not literals or any(is_shared for value, is_shared in values if value in literals):
        raise NoEdit("its schedule may be something else in another environment")
    return literals


def _values(
    file: DagFile, node: ast.expr, names: tuple[str, ...] = ()
) -> Iterator[tuple[ast.expr, bool]]:
    """What the expression may give, and whether other code sees that value under its name."""
    match node:
        case ast.IfExp(body=one, orelse=other):
            yield from (value for each in (one, other) for value in _values(file, each, names))
            return
        case ast.Name(id=name) if name not in names and (given := _assigned(file, name)):
            yield from (value for each in given for value in _values(file, each, (*names, name)))
            return
        case ast.Call() if re.search(r"(Variable|environ)\.get$|getenv$", ast.unparse(node.func)):
            named = [word.value for word in node.keywords if (word.arg or "").startswith("default")]
            for default in [*node.args[1:2], *named]:
                yield from _values(file, default, names)
    reads = [
        each.id
        for each in edits.nodes(file)
        if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)
    ]
    yield node, any(reads.count(name) > 1 for name in names)


def _assigned(file: DagFile, name: str) -> list[ast.expr]:
    """Its values, if only plain assignments give it one."""
    values, bindings = [], 0
    for node in edits.nodes(file):
        match node:
            case ast.Assign([ast.Name(target)], value) | ast.AnnAssign(
                ast.Name(target), value=ast.expr() as value
            ):
                values += [value] * (target == name)
            case ast.Name(target, ast.Store()) | ast.arg(target):
                bindings += target == name
            case ast.alias():
                bindings += (node.asname or node.name) in (name, "*")
    return values if len(values) == bindings else []


def _kind(node: ast.expr) -> str | None:
    match node:
        case ast.Constant(str(text)) if CRON.fullmatch(text.strip()):
            return "Cron"
        case ast.JoinedStr(parts):
            text = "".join(str(it.value) if isinstance(it, ast.Constant) else "0" for it in parts)
            return "Cron" if CRON.fullmatch(text) else None
        case ast.Call(func) if re.search(r"(timedelta|relativedelta|duration)$", ast.unparse(func)):
            return "Delta"
    return None


def _zone(file: DagFile, call: int, cron: Cron) -> str:
    """As code. It is that of the start_date, which may come from outside the file."""
    own = edits.argument(file, call, "start_date")
    starts = [own.value] if own else edits.shared(file, "start_date")
    if any(_is_looked_up(file, start) for start in starts):
        raise NoEdit("its time zone may be another one in another environment")
    offset = cron.zone.utcoffset(None)
    return f"pendulum.FixedTimezone({offset.total_seconds():.0f})" if offset else f'"{cron.zone}"'


def _is_looked_up(file: DagFile, node: ast.expr, seen: frozenset[str] = frozenset()) -> bool:
    names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)} - seen
    return bool(LOOKUP.search(ast.unparse(node))) or any(
        _is_looked_up(file, value, seen | names)
        for name in names
        for value in _assigned(file, name)
    )
