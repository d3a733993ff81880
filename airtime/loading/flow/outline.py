"""The user's files as a syntax tree that can be walked upwards, and from a name to its uses."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
Texts = tuple[tuple[str, str], ...]  # each file's name and text


class Span(NamedTuple):
    file: str
    start: tuple[int, int]  # line and column
    end: tuple[int, int]


class Position(NamedTuple):
    file: str
    parent: ast.AST
    scope: ast.AST  # the function, class or module around it


def name_of(node: ast.AST) -> str:
    """The last name in `tools.make` or `tools.make(...)`."""
    if isinstance(node, ast.Call):
        return name_of(node.func)
    return str(getattr(node, "id", None) or getattr(node, "attr", ""))


def is_task(function: ast.AST) -> bool:
    """Whether it is under @task, or a flavour of that."""
    decorators = (getattr(each, "func", each) for each in getattr(function, "decorator_list", ()))
    return any("task" in map(name_of, ast.walk(each)) for each in decorators)


class FileOutline:
    """The code of tasks and callbacks is left out, since reading a file does not run it."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.tree = name, ast.parse(text)
        self.positions: dict[ast.AST, Position] = {}
        self.spans: dict[Span, ast.AST] = {}
        self.reads: dict[str, list[ast.Name]] = defaultdict(list)
        self.attributes: dict[str, list[ast.Attribute]] = defaultdict(list)
        self.definitions: dict[str, list[Definition]] = defaultdict(list)
        self.imported: dict[str, str] = {}  # each name that an import binds, and what it was called
        self.bound: set[tuple[ast.AST, str]] = set()  # a scope, and a name that it has of its own
        self.used_later: set[str] = set()  # by the code that is left out
        self._shared: set[tuple[ast.AST, str]] = set()  # by `global` or `nonlocal`
        self._run_later = _run_later(self.tree)
        waiting: list[tuple[ast.AST, ast.AST]] = [(self.tree, self.tree)]
        for parent, scope in waiting:
            for node in self._children(parent):
                inner = isinstance(parent, Definition) and node not in parent.decorator_list
                self._add(node, parent, parent if inner else scope)
                waiting.append((node, parent if inner else scope))
        self.bound -= self._shared

    def _children(self, node: ast.AST) -> list[ast.AST]:
        if isinstance(node, Function) and (is_task(node) or node.name in self._run_later):
            self.used_later.update(map(name_of, ast.walk(node)))
            return list(node.decorator_list)
        return [each for each in ast.iter_child_nodes(node) if each._fields or each._attributes]

    def _add(self, node: ast.AST, parent: ast.AST, scope: ast.AST) -> None:
        self.positions[node] = Position(self.name, parent, scope)
        if isinstance(node, ast.expr | ast.stmt):
            end = (node.end_lineno or 0, node.end_col_offset or 0)
            self.spans[Span(self.name, (node.lineno, node.col_offset), end)] = node
        match node:
            case ast.Name(name, ast.Load()):
                self.reads[name].append(node)
            case ast.Name(name) | ast.arg(name):
                self.bound.add((scope, name))
            case ast.Attribute(_, name, ast.Load()):
                self.attributes[name].append(node)
            case ast.FunctionDef(name) | ast.ClassDef(name):
                self.definitions[name].append(node)
            case ast.alias(name, other):
                self.imported[other or name.partition(".")[0]] = name
            case ast.Global(names) | ast.Nonlocal(names):
                self._shared |= {(scope, name) for name in names}


def _run_later(tree: ast.Module) -> set[str]:
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    handed_over = {
        name_of(keyword.value)
        for call in calls
        for keyword in call.keywords
        if (keyword.arg or "").endswith(("_callable", "_callback"))
    }
    return {"execute", "poke"} | (handed_over - set(map(name_of, calls)))


_file_outline = lru_cache(maxsize=128)(FileOutline)


class Outline:
    """Of all the files of a reading. A function or an attribute is known by its name alone."""

    def __init__(self, texts: Texts) -> None:
        self.files = {name: _file_outline(name, text) for name, text in texts}
        self.at: dict[ast.AST, Position] = {}
        self.used_later: set[str] = set()
        for file in self.files.values():
            self.at |= file.positions
            self.used_later |= file.used_later

    def node(self, span: Span) -> ast.AST | None:
        """The smallest piece of code that holds the span."""
        spans = self.files[span.file].spans
        if span in spans:
            return spans[span]
        around = (each for each in spans if each.start <= span.start and span.end <= each.end)
        return next((spans[each] for each in reversed(list(around))), None)

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.at:
            node = self.at[node].parent
            yield node

    def home(self, name: str, node: ast.AST) -> ast.AST:
        """The scope that the name belongs to, where that node uses it."""
        file, _, scope = self.at[node]
        while scope in self.at and (scope, name) not in self.files[file].bound:
            scope = self.at[scope].scope
        return scope

    def reads(self, name: str, node: ast.AST) -> Iterator[ast.expr]:
        """The uses of a name that `node` binds, in this file and in those that import it."""
        own, home = self.files[self.at[node].file], self.home(name, node)
        yield from (each for each in own.reads.get(name, ()) if self.home(name, each) is home)
        if isinstance(home, ast.ClassDef):
            yield from self.attributes(name)
        for file in self.files.values() if home is own.tree else ():
            for alias, original in file.imported.items() if file is not own else ():
                if original in (name, "*"):
                    yield from file.reads.get(name if alias == "*" else alias, ())
            for each in file.attributes.get(name, ()):
                if name_of(each.value) in file.imported or isinstance(each.value, ast.Attribute):
                    yield each

    def attributes(self, name: str) -> list[ast.Attribute]:
        return [each for file in self.files.values() for each in file.attributes.get(name, ())]

    def called(self, call: ast.AST) -> str:
        """The name of what is called, before any `import ... as`."""
        name = name_of(call)
        return self.files[self.at[call].file].imported.get(name, name)

    def _defined(self, name: str) -> list[Definition]:
        return [each for file in self.files.values() for each in file.definitions.get(name, ())]

    def definitions(self, call: ast.AST) -> list[Definition]:
        """The user's functions and classes that this may call."""
        name = self.called(call)
        found = self._defined(name)
        if name == "__init__":  # of a base of the class around it
            bases = {name_of(b) for each in self.around(call) for b in getattr(each, "bases", ())}
            return [each for base in bases for each in self._defined(base)]
        if isinstance(getattr(call, "func", None), ast.Attribute):
            return found
        return [each for each in found if not isinstance(self.at[each].scope, ast.ClassDef)]


outline_of = lru_cache(maxsize=8)(Outline)
