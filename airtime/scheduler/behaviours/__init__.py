"""What each kind of operator would do, one kind to a file. A new file here is found by itself."""

import importlib
import pkgutil
from functools import cache

from airtime.model.definitions import Task
from airtime.scheduler.behaviours.branch import Branch
from airtime.scheduler.behaviours.protocol import Behaviour
from airtime.scheduler.behaviours.work import Work
from airtime.scheduler.installation import Script


def of(task: Task, script: Script) -> Behaviour:
    """That of the nearest of the task's classes to have one. Any other task is ordinary work,
    or a branch if `behave` has told it what to follow."""
    known = _by_operator()
    for name in task.classes:
        if name in known:
            return known[name]
    return Work() if script.follows is None else Branch()


@cache
def _by_operator() -> dict[str, Behaviour]:
    modules = (
        importlib.import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__)
    )
    classes = (
        value for module in modules for value in vars(module).values() if type(value) is type
    )
    kinds = [kind for kind in classes if issubclass(kind, Behaviour)]
    return {operator: kind() for kind in kinds for operator in kind.operators}
