"""What a lesson's cells need from one another, and which share a screen with a question."""

import ast
import builtins
import re

SCREEN = 520  # pixels of notebook below the end of a question, in a window of 1280 by 720
FOLDED = re.compile(r"<details>\s*<summary>[^<]*</summary>.*</details>", re.DOTALL)


def is_question(cell):
    return cell.cell_type == "code" and "airtime.ask(" in cell.source


def is_widget(cell):
    calls = r"airtime\.(ask|challenge|console|explore\w*|incident|progress)\("
    return cell.cell_type == "code" and bool(re.search(calls, cell.source))


def is_about_jupyter(cell):
    return "jupyter" in cell.metadata.get("tags", ())


def below_questions(cells):
    """The cells that follow a question, in its section and on its screen.

    Each is taken at its least height: text as one line, and code with no output.
    """
    room = 0
    for cell in cells:
        if is_question(cell):
            room = SCREEN
        elif cell.cell_type == "markdown" and cell.source.startswith("#"):
            room = 0
        elif room > 0:
            yield cell
            room -= 40 if cell.cell_type == "markdown" else 22 + 17 * len(cell.source.splitlines())


def names(cell):
    """Those that a code cell binds, and those that it needs from earlier cells."""
    if cell.source.startswith("%%dag"):
        return {cell.source.split()[1]}, {"airtime"}
    bound, read, parameters = set(), set(), set()
    for statement in ast.parse(cell.source).body:
        own = parameters if isinstance(statement, ast.FunctionDef) else bound
        for node in ast.walk(statement):
            if isinstance(node, ast.Name):
                (read if isinstance(node.ctx, ast.Load) else own).add(node.id)
            elif isinstance(node, ast.arg):
                parameters.add(node.arg)
            elif isinstance(node, ast.FunctionDef | ast.alias):
                bound.add(node.name)
    return bound, read - bound - parameters - set(dir(builtins))
