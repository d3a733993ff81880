"""Compile a DAG file so that Python asks operations.py wherever it would misjudge a stand-in.

| the file has    | it becomes                           |
| `f(x)`          | `__call__(f, x)`                     |
| `table[key]`    | `__item__(table, key)`               |
| `x is None`     | `__compare__("Is", x, None) is True` |
| `path.unlink`   | `__attribute__(path, "unlink")`      |
| `f"{day:%-d}"`  | `f"{__formatted__(day, '%-d')}"`     |
| `Class.x = 1`   | `__patched__(Class, "x").x = 1`      |
| `except Error:` | `except __real_classes__(Error):`    |
| `for x in xs:`  | `for x in __limited__(xs):`          |
| `while test:`   | `while __turn__(turns) and test:`    |
"""

import ast
from functools import lru_cache
from types import CodeType

from airtime.loading.sandbox.operations import COMPARISONS, SWAPPED_NAMES
from airtime.loading.sandbox.pythons import parsed

READ_THEIR_CALLER = ("super", "globals", "locals", "vars", "dir")
NO_CONVERSION = -1  # in an f-string: no !r, !s or !a


@lru_cache(maxsize=4096)
def compiled(text: str, name: str) -> CodeType:
    tree = Rewriter().visit(parsed(text, name))
    return compile(ast.fix_missing_locations(tree), name, "exec", dont_inherit=True)


def _helper(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _with_import_check(statement: ast.stmt) -> list[ast.stmt]:
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return [statement]
    module = getattr(statement, "module", None) or statement.names[0].name
    check = ast.Expr(_helper("__may_be_missing__", ast.Constant(module)))
    return [statement, ast.copy_location(check, statement)]


class Rewriter(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if getattr(node.func, "id", None) not in READ_THEIR_CALLER:
            node.args.insert(0, node.func)
            node.func = ast.Name("__call__", ast.Load())
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        parts = getattr(node.slice, "elts", [node.slice])
        plain = isinstance(node.slice, ast.Constant) or any(type(p) is ast.Slice for p in parts)
        if plain or not isinstance(node.ctx, ast.Load):
            return node
        return ast.copy_location(_helper("__item__", node.value, node.slice), node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        test = type(node.ops[0]).__name__
        if len(node.ops) == 1 and test in COMPARISONS:
            node.left = _helper("__compare__", ast.Constant(test), node.left, *node.comparators)
            node.ops, node.comparators = [ast.Is()], [ast.Constant(True)]
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        name = ast.Constant(node.attr)
        if not isinstance(node.ctx, ast.Load):
            node.value = _helper("__patched__", node.value, name)
        elif node.attr in SWAPPED_NAMES:
            return ast.copy_location(_helper("__attribute__", node.value, name), node)
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        self.generic_visit(node)
        if node.format_spec and node.conversion == NO_CONVERSION:
            node.value = _helper("__formatted__", node.value, node.format_spec)
            node.format_spec = None
        return node

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = _helper("__limited__", node.iter)
        return node

    visit_comprehension = visit_For

    def visit_While(self, node: ast.While) -> list[ast.AST]:
        self.generic_visit(node)
        turns = f"__turns_{node.lineno}__"
        start = ast.Assign([ast.Name(turns, ast.Store())], _helper("__turns__"))
        node.test = ast.BoolOp(
            ast.And(), [_helper("__turn__", ast.Name(turns, ast.Load())), node.test]
        )
        return [ast.copy_location(start, node), node]

    def visit_Try(self, node: ast.Try) -> ast.AST:
        """If a file is ready for a package to be missing, that it is there is only a guess."""
        caught = " ".join(ast.unparse(handler.type) for handler in node.handlers if handler.type)
        if "ImportError" in caught or "ModuleNotFoundError" in caught:
            node.body = [step for statement in node.body for step in _with_import_check(statement)]
        return self.generic_visit(node)

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        self.generic_visit(node)
        node.type = node.type and _helper("__real_classes__", node.type)
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        """A pattern only looks like code."""
        pattern, node.pattern = node.pattern, ast.MatchAs()
        self.generic_visit(node)
        node.pattern = pattern
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        """@dataclass may look for ClassVar in an annotation's text, so that word stays first."""
        annotation = node.annotation
        if isinstance(annotation, ast.Subscript) and "ClassVar" in ast.unparse(annotation.value):
            node.annotation = annotation.value
        return self.generic_visit(node)
