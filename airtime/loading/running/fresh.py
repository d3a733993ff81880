"""Each try has a process of its own, so nothing that it changes in memory reaches the next one.

The file is therefore read again for a try, unless its code plainly has nowhere to keep anything.
"""

import datetime as dt
import dis
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from airtime.loading.finding import Modules, root_of
from airtime.loading.folder import Folder
from airtime.loading.loader import Loader
from airtime.loading.parse import FILE_KEY, Parse
from airtime.model.code import NotKnown
from airtime.model.definitions import Task
from airtime.model.expansion import Reference
from airtime.model.loaded import Loaded

FIXED = (str, bytes, int, float, type(None), dt.date, dt.timedelta)
MAY_KEEP = {"STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR", "IMPORT_NAME"}
REACH_ANYTHING = {"globals", "eval", "exec", "setattr", "getattr", "vars", "__dict__"}


def read_again(folder: Folder, read: Parse, dag_id: str, task_id: str) -> Task:
    """The same texts at the same time, and so the same task, made of new objects."""
    file = read.files[read.file]
    modules = Modules(file, folder.root or root_of(file), folder.files | read.files, frozenset())
    loaded = Loader(modules, read.version, folder.variables).load_again(Loaded(), read.now)
    for dag in reversed(loaded.dags):
        if dag.dag_id == dag_id and task_id in dag.tasks:
            return dag.tasks[task_id]
    raise NotKnown("its file did not give the same task when it was read again")


def is_plain(value: Any) -> bool:
    """Whether a copy of it shares nothing with the file."""
    if type(value) in (dict, list, tuple):
        return all(map(is_plain, value.values() if type(value) is dict else value))
    return isinstance(value, (*FIXED, Reference))


def keeps_nothing(value: Any, depth: int = 4) -> bool:
    if isinstance(value, FIXED):
        return True
    if isinstance(value, type):  # a library's class, or one of Airflow's errors
        return value.__module__.partition(".")[0] in ("datetime", "pendulum") or (
            issubclass(value, Exception) and value.__name__.startswith("Airflow")
        )
    if not isinstance(value, FunctionType) or FILE_KEY not in value.__globals__ or not depth:
        return False
    names = _globals_used(value.__code__)
    if names is None or value.__closure__ or vars(value):
        return False
    defaults = (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values())
    used = (value.__globals__[name] for name in names if name in value.__globals__)
    return all(keeps_nothing(each, depth - 1) for each in (*defaults, *used))


@lru_cache(maxsize=1024)
def _globals_used(code: CodeType) -> frozenset[str] | None:
    """None if the code may keep something in another way."""
    steps = list(dis.get_instructions(code))
    inner = [_globals_used(each) for each in code.co_consts if isinstance(each, CodeType)]
    if None in inner or any(step.opname in MAY_KEEP for step in steps):
        return None
    if not REACH_ANYTHING.isdisjoint(code.co_names):
        return None
    own = frozenset(step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    return own.union(*filter(None, inner))
