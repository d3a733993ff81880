"""Which calls make a DAG or a task, judged by their names and arguments."""

import ast

from airtime.loading.flow.outline import Outline, is_task, name_of

SCHEDULE = {"schedule", "schedule_interval", "timetable", "catchup"}
MAKES_A_DAG = {"DAG", "dag", "asset"}
TASK_ENDINGS = ("Operator", "Sensor", "Async", "TaskGroup", "expand", "expand_kwargs")
LINKS = {"chain", "chain_linear", "cross_downstream", "set_downstream", "set_upstream", "add_task"}


def makes_a_task(outline: Outline, call: ast.Call) -> bool:
    name = outline.called(call)
    return (
        name.endswith(TASK_ENDINGS)
        or (name == "__init__" and any(map(_is_an_operator, outline.around(call))))
        or name in LINKS
        or any(keyword.arg == "task_id" for keyword in call.keywords)
        or any(map(is_task, outline.definitions(call)))
    )


def makes_a_dag(outline: Outline, call: ast.AST) -> bool:
    name, definitions = outline.called(call), outline.definitions(call)
    if name == "__init__":  # as in super().__init__(...)
        definitions = [e for e in outline.around(call) if isinstance(e, ast.ClassDef)]
    elif not definitions:
        keywords = {keyword.arg for keyword in getattr(call, "keywords", ())}
        return name in MAKES_A_DAG or bool(keywords & SCHEDULE and name not in ("dict", "update"))
    bases = [base for each in definitions for base in getattr(each, "bases", ())]
    return any(name_of(base).lower().endswith("dag") for base in bases)


def _is_an_operator(node: ast.AST) -> bool:
    return any(name_of(base).endswith(TASK_ENDINGS) for base in getattr(node, "bases", ()))
