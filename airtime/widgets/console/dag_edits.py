"""Add, rename or remove a task, or change a dag_id, by editing the text of the DAG file.

A file may build its ids in any way. So each likely edit is tried, and one is kept only if the
file then loads with exactly the ids that were asked for.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from airtime.analysis.subject import Subject
from airtime.common import words
from airtime.common.errors import AirtimeError, one_of
from airtime.loading import edits
from airtime.loading.source import DagFile
from airtime.loading.standins.placing import valid_id
from airtime.model.definitions import Dag, Task
from airtime.model.loaded import Loaded
from airtime.model.rows import DagRow
from airtime.simulation.calls import spelt
from airtime.simulation.door import Simulation


def change_dag_id(sim: Simulation, row: DagRow, new: str) -> DagFile:
    if valid_id("dag_id", new) in sim.db.dags and sim.db.dags[new].listed:
        raise AirtimeError(f"There is already a DAG {new!r}.")
    return _first_that_gives(
        sim, row, _renamings(sim.file_of(row), row.dag_id, new), new, row.dag.tasks
    )


def rename_task(sim: Simulation, row: DagRow, old: str, new: str) -> DagFile:
    wanted = {*row.dag.tasks, _unused(row.dag, new)} - {one_of("task", old, row.dag.tasks)}
    file = _first_that_gives(sim, row, _renamings(sim.file_of(row), old, new), row.dag_id, wanted)
    for task in row.dag.tasks.values():
        if options := [option for option, path in _option_targets(task).items() if path == old]:
            file = _with_options_leading_to(file, task, options, new)
    return _first_that_gives(sim, row, [file], row.dag_id, wanted)


def add_task(sim: Simulation, row: DagRow, new: str) -> DagFile:
    wanted = {*row.dag.tasks, _unused(row.dag, new)}
    return _first_that_gives(sim, row, _additions(sim.file_of(row), new), row.dag_id, wanted)


def remove_task(sim: Simulation, row: DagRow, old: str) -> DagFile:
    wanted = row.dag.tasks.keys() - {one_of("task", old, row.dag.tasks)}
    return _first_that_gives(sim, row, _removals(sim.file_of(row), old), row.dag_id, wanted)


def broken_branches(sim: Simulation, before: Dag) -> Iterator[str]:
    """A warning for each branch that uses an id which the DAG had before an edit."""
    row = sim.db.dags.get(before.dag_id)
    if not row or (not row.listed and sim.db.parsed.get(before.file, Loaded()).problem):
        return
    tasks = row.dag.tasks if row.listed else {}
    gone = before.tasks.keys() - tasks.keys()
    for name, task in tasks.items():
        for option, path in _option_targets(task).items():
            if path in gone:
                yield (
                    f"The option {option!r} of {name} leads to {path!r}, which is no longer a "
                    "task, so choosing it fails. Change its options or its options_mapping."
                )
        if task.is_branch and name in before.tasks:
            for path in sorted(gone.intersection(before.tasks[name].downstream)):
                yield f"The branch {name} fails if its code still returns {path!r}."
    for (dag_id, name), script in sim.scripts.items():
        if dag_id == before.dag_id and script.follows:
            named = {name, *re.findall(r"[\w.-]+", " ".join(script.follows))}
            if stale := sorted(gone & named):
                yield (
                    f"behave(follows=...) for {name} uses {words.listing(map(repr, stale))}, "
                    f"which {dag_id} no longer has. Call behave again, with the new ids."
                )


def _option_targets(task: Task) -> dict[str, str]:
    """The task id that each option leads to, where a human chooses the branch."""
    if "HITLBranchOperator" not in task.classes or not (prompt := task.prompt):
        return {}
    return {option: prompt.options_mapping.get(option, option) for option in prompt.options}


def _with_options_leading_to(file: DagFile, branch: Task, options: list[str], new: str) -> DagFile:
    """The options keep their words, so a request that is waiting can still be answered."""
    name = branch.task_id.rpartition(".")[2]
    found = [
        node for node in edits.nodes(file) if isinstance(node, ast.Call) and _makes(node, name)
    ]
    if len(found) != 1 or not found[0].keywords or not branch.prompt:
        return file
    mapping = {**branch.prompt.options_mapping, **dict.fromkeys(options, new)}
    pairs = (f"{spelt(option)}: {spelt(path)}" for option, path in mapping.items())
    code = f"{{{', '.join(pairs)}}}"
    for keyword in found[0].keywords:
        if keyword.arg == "options_mapping":
            return edits.rewrite(file, [(keyword.value, code)])
    return edits.add_item(file, found[0].keywords[-1], f"options_mapping={code}")


def _unused(dag: Dag, task_id: str) -> str:
    if valid_id("task_id", task_id) in dag.tasks:
        raise AirtimeError(f"{dag.dag_id} already has a task {task_id!r}.")
    return task_id


def _first_that_gives(
    sim: Simulation, row: DagRow, files: Iterable[DagFile], dag_id: str, tasks: Iterable[str]
) -> DagFile:
    others = tuple(other for other in sim.files.values() if other.name != row.dag.file)
    for file in files:
        dag = Subject(file, dag_id, None, sim.variables, others).find(sim.version, sim.now)
        if dag and dag.tasks.keys() == set(tasks):
            return file
    raise AirtimeError(
        "airtime could not make this change for you. If the file builds its ids from a pattern, "
        "use an id that fits the pattern. Otherwise, make the change in the editor (the Code tab)."
    )


def _id_parts(file: DagFile, within: str) -> list[ast.Constant]:
    """The strings in the file that could be a part of an id, the longest first."""
    found = [node for node in edits.nodes(file) if isinstance(node, ast.Constant)]
    parts = [
        node
        for node in found
        if isinstance(node.value, str) and node.value and node.value in within
    ]
    whole = [node for node in parts if edits.source_of(file, node)[1:-1] == node.value]
    return sorted(whole, key=lambda node: -len(str(node.value)))


def _renamings(file: DagFile, old: str, new: str) -> Iterator[DagFile]:
    """A string may be the id or a part of it, as in f"sync_{table}". So may a function's name."""
    for text in _id_parts(file, old):
        head, _, tail = old.partition(str(text.value))
        yield edits.rewrite(file, [(text, spelt(new.removeprefix(head).removesuffix(tail)))])
    old, new = old.rpartition(".")[2], new.rpartition(".")[2]
    uses = [
        (node, new) for node in edits.nodes(file) if isinstance(node, ast.Name) and node.id == old
    ]
    file = edits.rewrite(file, uses)
    yield replace(file, text=file.text.replace(f"def {old}(", f"def {new}("))


def _lists(file: DagFile) -> list[ast.List | ast.Tuple]:
    return [
        node for node in edits.nodes(file) if isinstance(node, ast.List | ast.Tuple) and node.elts
    ]


def _additions(file: DagFile, new: str) -> Iterator[DagFile]:
    """One more name in a list that tasks are made from, or else one more operator."""
    for last in (names.elts[-1] for names in _lists(file)):
        if isinstance(getattr(last, "value", None), str):
            for cut in [0, *(n + 1 for n, letter in enumerate(new) if letter in "_.-")]:
                yield edits.add_item(file, last, spelt(new[cut:]))
    if "import BashOperator" not in file.text:
        file = edits.with_import(file, "airflow.operators.bash", "BashOperator")
    task = f'BashOperator(task_id={spelt(new)}, bash_command="true"'
    for node in edits.nodes(file):
        if isinstance(node, ast.With | ast.FunctionDef):
            lines = file.text.split("\n")
            lines.insert(node.end_lineno or 0, f"{' ' * node.body[0].col_offset}{task})")
            yield replace(file, text="\n".join(lines))
    yield replace(file, text=f"{file.text.rstrip()}\n{task}, dag=dag)\n")


def _removals(file: DagFile, old: str) -> Iterator[DagFile]:
    """One name less in a list; or the operator goes, and the arrows close the gap."""
    items = ((names, item) for names in _lists(file) for item in names.elts)
    for names, item in items:
        if isinstance(text := getattr(item, "value", None), str) and text in old:
            yield edits.drop_item(file, item)
            rest = (edits.source_of(file, node) for node in names.elts if node is not item)
            yield edits.rewrite(file, [(names, f"[{', '.join(rest)}]")])  # ("a") is no tuple
    tree, name = ast.parse(file.text), old.rpartition(".")[2]
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.Assign | ast.Expr)]
    bound = {
        ast.unparse(node.targets[0])
        for node in statements
        if isinstance(node, ast.Assign) and _makes(node.value, name)
    }
    changes: list[edits.Change] = []
    for statement in statements:
        left = _without(statement.value, name, bound)
        if left is None or (left is not statement.value and isinstance(left, ast.Name | ast.List)):
            changes.append((statement, ""))
        elif left is not statement.value:
            changes.append((statement.value, ast.unparse(left).replace("'", '"')))
    yield edits.rewrite(file, changes)


def _makes(node: ast.expr, name: str) -> bool:
    if not isinstance(node, ast.Call):
        return False
    ids = [
        getattr(keyword.value, "value", None)
        for keyword in node.keywords
        if keyword.arg == "task_id"
    ]
    return ids == [name] or ast.unparse(node.func) == name


def _without(node: ast.expr, name: str, bound: set[str]) -> ast.expr | None:
    """The expression without the task: the same object if it lacks it, None if nothing is left."""
    if _makes(node, name) or (isinstance(node, ast.Name) and node.id in bound):
        return None
    if isinstance(node, ast.BinOp):
        left, right = _without(node.left, name, bound), _without(node.right, name, bound)
        if (left, right) != (node.left, node.right):
            return ast.BinOp(left, node.op, right) if left and right else left or right
    if isinstance(node, ast.List):
        kept = [item for item in node.elts if _without(item, name, bound)]
        if kept != node.elts:
            return ast.List(kept, ast.Load()) if kept else None
    return node
