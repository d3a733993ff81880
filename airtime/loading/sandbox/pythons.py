"""A file is read as Python 3.11 reads it, so that its report is the same on any Python.

That is the oldest Python that the kit runs on. Both versions of Airflow run on it too. Newer syntax
is read if the kit's own Python can read it, and the need for that Python is stated.
"""

import ast
import io
import re
import sys
import tokenize
from copy import deepcopy
from functools import lru_cache

from airtime.loading.parse import current

OLDEST = (3, 11)
REMOVED = {  # standard modules, by the Python that no longer has them
    "3.12": {"asynchat", "asyncore", "distutils", "imp", "smtpd"},
    "3.13": {"aifc", "audioop", "cgi", "cgitb", "chunk", "crypt", "imghdr", "lib2to3", "mailcap"}
    | {"msilib", "nis", "nntplib", "ossaudiodev", "pipes", "sndhdr", "spwd", "sunau", "telnetlib"}
    | {"uu", "xdrlib"},
}
STANDARD = sys.stdlib_module_names.union(*REMOVED.values()) - {"annotationlib", "compression"}
NEWER_NAMES = {  # with the Python that brought each
    **dict.fromkeys(
        ("calendar.Day", "calendar.Month", "itertools.batched", "math.sumprod"), "3.12"
    ),
    **dict.fromkeys(("typing.TypeAliasType", "typing.override"), "3.12"),
    **dict.fromkeys(("copy.replace", "glob.translate", "math.fma"), "3.13"),
    **dict.fromkeys(("typing.ReadOnly", "typing.TypeIs"), "3.13"),
    **dict.fromkeys(("operator.is_none", "operator.is_not_none"), "3.14"),
}
NEWER_SYNTAX = {  # by the Python that brought it
    "3.14": r"(?i)(?<![\w'\"%-])(r?t|tr)['\"]|^\s*except [\w.]+,(?!.* as )",
    "3.13": r"\b(def|class|type) \w+\[[^\]]*=",
    "3.12": r"(?i)(?<![\w'\"%-])(r?f|fr)['\"].*\{|^\s*type \w+.*=|\b(def|class) \w+\[",
}
REWORDED = {  # what some Python says, and what is said for all
    r"^(float |integer )?(floor )?(division|modulo)( or modulo)?( by zero)?$": "division by zero",
    r"^day -?\d+ must be in range .*": "day is out of range for month",
    r"^(\w+ must be in \d+\.\.\d+), not .*": r"\1",
    r"^cannot use .* \((unhashable type: .*)\)$": r"\1",
    r"(too many values to unpack \(expected \d+), got \d+": r"\1",
    r"is not a container or iterable": "is not iterable",
    r"iterable argument is empty": "arg is an empty sequence",
    r"^.* is not in list$": "list.index(x): x not in list",
    r"^(.*) is an invalid keyword argument for (.*)": r"\2 got an unexpected keyword argument \1",
    r"\. Did you mean '\w+'\?$|; perhaps you escaped the end quote\?": "",
    r"\. Is this intended to be part of the string\?": ". Perhaps you forgot a comma?",
}


def wording(message: str) -> str:
    for pattern, usual in REWORDED.items():
        message = re.sub(pattern, usual, message)
    return message


def needs(python: str, what: str, place: str) -> None:
    said = f"{what} at {place} needs Python {python} or later, which Airflow is assumed to have."
    current().assume(f"Python {python}", said, place)


def python_for(error: SyntaxError, text: str) -> str | None:
    """The newer Python that the line with this error may be written for."""
    line = "".join(text.split("\n")[(error.lineno or 1) - 1 :][:1])
    line = "f'{" if error.msg.startswith("f-string") else line
    return next((name for name, form in NEWER_SYNTAX.items() if re.search(form, line)), None)


@lru_cache(maxsize=4096)
def newer_syntax(text: str) -> tuple[str, int] | None:
    """For a text that this Python can read and 3.11 cannot: the Python it needs, and the line."""
    if sys.version_info[:2] == OLDEST:
        return None
    try:
        ast.parse(text, feature_version=OLDEST)
        _check_f_strings(text)
    except SyntaxError as error:
        return python_for(error, text) or "3.12", error.lineno or 1
    return None


def parsed(text: str, name: str) -> ast.Module:
    tree = ast.parse(text, name)
    imports = (node for node in tree.body if getattr(node, "module", None) == "__future__")
    if not any("annotations" in ast.unparse(node) for node in imports):
        _EagerHints().visit(tree)
    return tree


def _check_f_strings(text: str) -> None:
    """`feature_version` lets through what Python 3.12 began to allow between the braces."""
    quotes: list[str] = []  # of the f-strings that are open
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind = tokenize.tok_name[token.type]
        is_literal = kind in ("FSTRING_MIDDLE", "FSTRING_END")
        for quote in quotes[:-1] if is_literal else quotes:
            forbidden = (quote, "\\", *"\n" * (len(quote) == 1))
            if kind == "COMMENT" or any(each in token.string for each in forbidden):
                raise SyntaxError("f-string", ("", token.start[0], 1, token.line))
        if kind == "FSTRING_START":
            quotes.append(token.string.lstrip("rRfF"))
        elif kind == "FSTRING_END":
            quotes.pop()


class _EagerHints(ast.NodeTransformer):
    """Python 3.14 works out a type hint only when asked. The others do it where it stands."""

    in_function = False  # where no Python works out a variable's hint

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        arguments = (each for each in ast.iter_child_nodes(node.args) if isinstance(each, ast.arg))
        hints = [hint for hint in (*(each.annotation for each in arguments), node.returns) if hint]
        if hints and not self._has_type_parameters(node):
            decorator = ast.Call(ast.Name("__hints__", ast.Load()), deepcopy(hints), [])
            node.decorator_list.append(ast.copy_location(decorator, node))
        return self._visit_scope(node, in_function=True)

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return self._visit_scope(node, in_function=False)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> list[ast.AST]:
        hint = ast.copy_location(ast.Expr(deepcopy(node.annotation)), node)
        return [node] if self.in_function else [node, hint]

    @staticmethod
    def _has_type_parameters(node: ast.AST) -> bool:
        """As in `def first[T](...)`. Outside the function, T does not exist."""
        return bool(getattr(node, "type_params", None))

    def _visit_scope(self, node: ast.AST, in_function: bool) -> ast.AST:
        outer, self.in_function = self.in_function, in_function
        self.generic_visit(node)
        self.in_function = outer
        return node
