"""The kinds of cell in a lesson, and what each needs from the others."""

import ast
import builtins

FILE_CELLS = ("%%dag ", "%%edit ", "%%repair ")


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def is_file(cell):
    return cell.cell_type == "code" and cell.source.startswith(FILE_CELLS)


def is_question(cell):
    return cell.cell_type == "code" and "airtime.ask(" in cell.source


def is_about_jupyter(cell):
    return "jupyter" in cell.metadata.get("tags", ())


def lines(notebook):
    """How many lines of the kit it has, and how many of Airflow. Blank lines do not count."""
    kit = airflow = 0
    for cell in code_cells(notebook):
        filled = sum(bool(line.strip()) for line in cell.source.splitlines())
        if is_file(cell):
            airflow += filled - 1
        else:
            kit += filled
    return kit, airflow


def teaching_below(cells, question):
    """The cells after a question, up to the next heading."""
    for cell in cells[cells.index(question) + 1 :]:
        if cell.cell_type == "markdown" and cell.source.startswith("#"):
            return
        yield cell


def names(cell):
    """Those that a code cell binds, and those that it needs from earlier cells."""
    if is_file(cell):
        kind, name, *more = cell.source.partition("\n")[0].partition("#")[0].split()
        return set() if kind == "%%repair" else {name}, set(more if kind == "%%edit" else ())
    found = [node for node in ast.walk(ast.parse(cell.source)) if isinstance(node, ast.Name)]
    bound = {node.id for node in found if isinstance(node.ctx, ast.Store)}
    return bound, {node.id for node in found} - bound - {"airtime", *dir(builtins)}
