"""Follow a value through the user's code, to the schedules, DAGs and tasks that it can change.

The order of the lines is ignored, so in doubt a value reaches too far rather than not far enough.
It is followed together with its *path*: the keys under which it lies in the value at hand. So in
{"email": value, "start_date": day}, it does not reach the start date.
"""

import ast
import types
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from airtime.loading.flow.makers import LINKS, SCHEDULE, makes_a_dag, makes_a_task
from airtime.loading.flow.outline import (
    Definition,
    Function,
    Outline,
    name_of,
)

Path = tuple[object, ...]
Calls = tuple[ast.AST, ...]  # those that have not yet returned, the innermost first
Line = tuple[str, int]

ANY = "*"  # in a path: a key or position that is not known
DEEPEST = 6  # of paths and of calls
MOST_WAYS = 8  # to one expression that are told apart. More are taken together.
DATES = {"start_date", "end_date", ANY}
ADDS_AN_ITEM = {"add", "append", "insert", "setdefault"}
ADDS_ITEMS = {"extend", "update"}
CHANGES = {*ADDS_AN_ITEM, *ADDS_ITEMS, "clear", "pop", "remove"}


@dataclass
class Reach:
    dates: bool = False  # a schedule, catchup, or a DAG's first or last date
    dags: set[Line] = field(default_factory=set)  # lines that may or may not make a DAG
    tasks: bool = False  # which tasks there are, or their order
    arguments: bool = False  # any other argument of a DAG or a task
    is_tested: bool = False  # by `if`, `or` and the like
    is_lost: bool = False  # it goes where it cannot be followed, such as into a task's code
    lines: set[Line] = field(default_factory=set)  # all that it has a bearing on

    @property
    def decides(self) -> bool:
        return self.dates or bool(self.dags)

    @property
    def matters(self) -> bool:
        return self.decides or self.tasks or self.arguments or self.is_tested or self.is_lost


def _key(node: ast.AST) -> object:
    return node.value if isinstance(node, ast.Constant) else ANY


def _under(key: object, path: Path) -> list[Path]:
    """Where the value lies in the item with that key. Nowhere, if it is in another item."""
    return [path[1:]] if not path or ANY in (key, path[0]) or key == path[0] else []


class Follower:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.reach = outline, Reach()
        self._waiting: list[tuple[ast.expr, Path, Calls]] = []
        self._ways: dict[ast.AST, set[tuple[Path, Calls]]] = defaultdict(set)
        self._seen: set[object] = set()  # the branches

    def start(self, node: ast.AST, calls: Calls) -> None:
        """Python may name a whole statement as the place where it tests or loops."""
        if isinstance(node, ast.Import | ast.ImportFrom):  # of a package that may be missing
            node = self.outline.at[node].parent
        if isinstance(node, ast.stmt):
            self.branch([node], calls)
        else:
            self.follow(node, (), calls)

    def finish(self) -> Reach:
        while self._waiting:
            self._step(*self._waiting.pop())
        return self.reach

    def follow(self, node: ast.AST, path: Path, calls: Calls) -> None:
        """The expression has the value in it."""
        if isinstance(node, ast.expr) and node in self.outline.at:
            ways = self._ways[node]
            calls = calls[:DEEPEST] if len(ways) < MOST_WAYS else ()
            path = path if len(path) < DEEPEST and len(ways) < 2 * MOST_WAYS else ()
            if (path, calls) not in ways:
                ways.add((path, calls))
                self._waiting.append((node, path, calls))

    def _line(self, node: ast.AST) -> Line:
        return self.outline.at[node].file, getattr(node, "lineno", 0)

    def _step(self, node: ast.expr, path: Path, calls: Calls) -> None:
        parent = self.outline.at[node].parent
        self.reach.lines |= {self._line(node), self._line(parent)}
        match parent:
            case ast.Dict(keys, values) if node in values:
                key = keys[values.index(node)]
                self.follow(parent, (_key(key), *path) if key else path, calls)
            case ast.Tuple(items):
                self.follow(parent, (items.index(node), *path), calls)
            case ast.List() | ast.Set() | ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                self.follow(parent, (ANY, *path), calls)
            case ast.DictComp(_, value) if node is value:
                self.follow(parent, (ANY, *path), calls)
            case ast.Subscript(value, key) if node is value and not isinstance(key, ast.Slice):
                for inner in _under(_key(key), path):
                    self.follow(parent, inner, calls)
            case ast.Attribute():
                self._attribute(parent, path, calls)
            case ast.Call(function) if node is not function:
                self._argument(parent, parent.args.index(node), path, calls)
            case ast.keyword(name):
                self._argument(self.outline.at[parent].parent, name, path, calls)
            case ast.Assign(targets):
                for target in targets:
                    self._assign(target, path, calls)
            case ast.AnnAssign(target) | ast.AugAssign(target) | ast.NamedExpr(target):
                self._assign(target, path, calls)
                self.follow(parent, path, calls)
            case ast.withitem(_, target) if target:
                self._assign(target, path, calls)
            case ast.arguments():  # a parameter's default
                named = [*parent.posonlyargs, *parent.args][::-1]
                pairs = [*zip(named, parent.defaults[::-1], strict=False)]
                for parameter, default in (
                    *pairs,
                    *zip(parent.kwonlyargs, parent.kw_defaults, strict=True),
                ):
                    if default is node:
                        self._bind(parameter.arg, parameter, path, ())
            case ast.Return() | ast.Yield() | ast.YieldFrom():
                self._return(parent, (ANY, *path) if type(parent) is ast.Yield else path, calls)
            case ast.For(target, items) | ast.comprehension(target, items) if (
                node is items and path
            ):
                if path[0] == ANY or not isinstance(path[0], str):  # a dict gives only its keys
                    self._assign(target, path[1:], calls)
            case ast.If() | ast.While() | ast.For() | ast.Match() | ast.Assert() if not path:
                self.reach.is_tested |= not isinstance(parent, ast.For)
                self.branch([parent], calls)
            case ast.comprehension(target):
                self._assign(target, (), calls)
                self.follow(self.outline.at[parent].parent, (), calls)
            case ast.IfExp(test) | ast.BoolOp(_, [test, *_]):
                tests = node is test or isinstance(parent, ast.BoolOp)
                self.reach.is_tested |= tests and not path
                if tests and not path:
                    self.branch([parent], calls)
                self.follow(parent, path, calls)
            case ast.Compare() | ast.FormattedValue() | ast.BinOp(_, ast.Mod()):
                self.follow(parent, (), calls)
            case ast.BinOp(_, ast.RShift() | ast.LShift()):
                self.reach.tasks = True
            case ast.expr():
                self.follow(parent, path, calls)
            case _:
                self.reach.is_lost = True

    def _attribute(self, node: ast.Attribute, path: Path, calls: Calls) -> None:
        call = self.outline.at[node].parent
        if not path or not isinstance(call, ast.Call) or call.func is not node:
            paths = _under(node.attr, path)
        elif node.attr in ("get", "pop", "setdefault") and call.args:
            paths = _under(_key(call.args[0]), path)
        else:
            views = {"items": [(ANY, 1, *path[1:])], "values": [(ANY, *path[1:])], "keys": []}
            paths = views.get(node.attr, [path])
        for inner in paths:
            self.follow(node, inner, calls)

    def _assign(self, target: ast.AST, path: Path, calls: Calls) -> None:
        self.reach.is_lost |= not isinstance(target, ast.Name | ast.Tuple)
        match target:
            case ast.Name(name):
                self._bind(name, target, path, calls)
            case ast.Attribute(owner, name):
                self.reach.dates |= name in SCHEDULE | DATES and "dag" in name_of(owner).lower()
                for read in self.outline.attributes(name):
                    self.follow(read, path, ())
            case ast.Subscript(owner, key):
                self._assign(owner, (_key(key), *path), calls)
            case ast.Starred(inner):
                self._assign(inner, (), calls)
            case ast.Tuple(items) | ast.List(items):
                for number, item in enumerate(items):
                    for inner_path in _under(number, path):
                        self._assign(item, inner_path, calls)

    def _bind(self, name: str, node: ast.AST, path: Path, calls: Calls) -> None:
        if node in self.outline.at:
            is_in_a_class = isinstance(self.outline.at[node].scope, ast.ClassDef)
            self.reach.is_lost |= is_in_a_class or name in self.outline.used_later
            is_local = isinstance(self.outline.home(name, node), Function)
            for read in self.outline.reads(name, node):
                self.follow(read, path, calls if is_local else ())

    def _return(self, node: ast.AST, path: Path, calls: Calls) -> None:
        """To the call that is known to have asked, or else to every use of the function."""
        function = self.outline.at[node].scope
        if calls:
            self.follow(calls[0], path, calls[1:])
        if isinstance(function, Function) and not (calls and name_of(calls[0]) == function.name):
            self._bind(function.name, function, path, ())
            if isinstance(self.outline.at[function].scope, ast.ClassDef):
                self._assign(ast.Attribute(ast.Name(""), function.name), path, ())

    def _argument(self, call: ast.AST, key: int | str | None, path: Path, calls: Calls) -> None:
        """`key` is the argument's position or name, or None for `**`."""
        if not isinstance(call, ast.Call):
            return
        self.reach.lines.add(self._line(call))
        name, definitions = self.outline.called(call), self.outline.definitions(call)
        named = path if key is None else (key, *path)
        if makes_a_task(self.outline, call):
            self.reach.arguments = True
            self.reach.tasks |= key == "task_id" or name in LINKS
            return
        for definition in definitions if call not in calls else ():
            self._enter(definition, call, named, calls)
        if makes_a_dag(self.outline, call):
            first, second = (*named, ANY, ANY)[:2]
            self.reach.arguments = True
            self.reach.dates |= first in (*SCHEDULE, *DATES, 2)
            self.reach.dates |= first == "default_args" and second in DATES
        elif name in ADDS_AN_ITEM | ADDS_ITEMS and isinstance(call.func, ast.Attribute):
            slot = _key(call.args[0]) if name == "setdefault" and call.args else ANY
            added = (slot, *path) if name in ADDS_AN_ITEM else named if key else path
            self._assign(call.func.value, added, calls)
        elif name in ("dict", "SimpleNamespace", "partial") and isinstance(key, str):
            self.reach.dates |= name == "partial" and key in SCHEDULE | DATES
            self.follow(call, named, calls)
        elif name in ("enumerate", "zip") and path:
            self.follow(call, (ANY, ANY, *path[1:]), calls)
        elif not definitions or hasattr(dict, name) or hasattr(str, name):
            self.follow(call, () if hasattr(str, name) else path, calls)

    def _enter(self, definition: Definition, call: ast.Call, named: Path, calls: Calls) -> None:
        """Give the value to the parameter that `named` starts with, or to all if it is empty."""
        if isinstance(definition, ast.ClassDef):
            for each in definition.body:
                if isinstance(each, Function) and each.name == "__init__":
                    return self._enter(each, call, named, calls)
            fields = [each.target for each in definition.body if isinstance(each, ast.AnnAssign)]
            for number, target in enumerate(fields):
                for path in _under(number, named) + _under(name_of(target), named):
                    self._assign(target, path, ())
            return self.follow(call, named, calls)
        given = definition.args
        ordered = [
            each for each in given.posonlyargs + given.args if each.arg not in ("self", "cls")
        ]
        is_spread = any(isinstance(each, ast.Starred) for each in call.args)
        named = () if is_spread and named and isinstance(named[0], int) else named
        taken = [
            (parameter, path)
            for number, parameter in enumerate([*ordered, *given.kwonlyargs])
            for path in _under(number, named) + _under(parameter.arg, named)
        ]
        if given.kwarg and not (taken and named):
            taken.append((given.kwarg, named))
        if given.vararg and not (taken and named):
            taken.append((given.vararg, (ANY, *named[1:])))
        for parameter, path in taken:
            self._bind(parameter.arg, parameter, path, (call, *calls))
        return None

    def branch(self, code: Iterable[ast.AST], calls: Calls) -> None:
        """The value decides whether this code runs, so it decides all that the code does."""
        for node in code:
            if node in self.outline.at and (node, calls[:1]) not in self._seen:
                self._seen.add((node, calls[:1]))
                self.reach.lines.add(self._line(node))
                self._depends(node, calls)
                if not isinstance(node, Function | ast.Lambda):
                    self.branch(ast.iter_child_nodes(node), calls)

    def _depends(self, node: ast.AST, calls: Calls) -> None:
        match node:
            case ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                self._assign(node, (), calls)
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                self._assign(node, (), calls)
            case ast.alias(name, other):
                self._bind(other or name, node, (), calls)
            case ast.FunctionDef(name):
                self._bind(name, node, (), calls)
                self._add_decorated_dags(node)
            case ast.BinOp(_, ast.RShift() | ast.LShift()):
                self.reach.tasks = True
            case ast.Return() | ast.Yield() | ast.Break() | ast.Continue():
                leaves_a_loop = isinstance(node, ast.Break | ast.Continue)
                if not leaves_a_loop:
                    self._return(node, (), calls)
                self._skips_the_rest(
                    node, ast.For | ast.While if leaves_a_loop else Function, calls
                )
            case ast.Call():
                self._depends_on_call(node, calls)

    def _skips_the_rest(self, node: ast.AST, of: type | types.UnionType, calls: Calls) -> None:
        for outer in self.outline.around(node):
            for block in (getattr(outer, name, None) for name in ("body", "orelse")):
                if isinstance(block, list) and node in block:
                    self.branch(block[block.index(node) + 1 :], calls)
            if isinstance(outer, of):
                return
            node = outer

    def _depends_on_call(self, call: ast.Call, calls: Calls) -> None:
        if makes_a_task(self.outline, call):
            self.reach.tasks = True
        elif makes_a_dag(self.outline, call):
            self.reach.dags.add(self._line(call))
        elif isinstance(call.func, ast.Attribute) and call.func.attr in CHANGES:
            dicts = [each for each in call.args if isinstance(each, ast.Dict)]
            keys = [_key(key) if key else ANY for each in dicts for key in each.keys]
            keys += [keyword.arg or ANY for keyword in call.keywords]
            paths: list[Path] = [(key,) for key in keys if call.func.attr == "update"]
            for path in paths or [()]:
                self._assign(call.func.value, path, calls)
        else:
            for each in self.outline.definitions(call):
                self._add_decorated_dags(each)
                inits = (part for part in each.body if getattr(part, "name", "") == "__init__")
                for function in inits if isinstance(each, ast.ClassDef) else [each]:
                    self.branch(getattr(function, "body", ()), (call, *calls))

    def _add_decorated_dags(self, definition: Definition) -> None:
        for decorator in definition.decorator_list:
            if makes_a_dag(self.outline, decorator):
                self.reach.dags.add(self._line(decorator))
