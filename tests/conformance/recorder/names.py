"""List what a DAG file can import from this Airflow, and what its classes take and have.

Run with the Python of an environment that has apache-airflow:

    python names.py airtime/loading/names

A module maps to its public names, or to null where DAG files so seldom use it that any name
is let through. "refused" has the types of plain value that an argument was tried with and turned
down, and "checks" says which of the other mistakes in MISTAKES this version turns down.
"""

from __future__ import annotations

import atexit
import importlib
import inspect
import json
import logging
import os
import re
import shutil
import sys
import tempfile
import warnings
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

os.environ["AIRFLOW_HOME"] = tempfile.mkdtemp(prefix="airtime-")
atexit.register(shutil.rmtree, os.environ["AIRFLOW_HOME"], ignore_errors=True)
logging.disable()

LISTED = re.compile(
    r"airflow(\.(sdk(\.timezone)?|models|decorators|datasets|operators|sensors|hooks"
    r"|utils\.(dates|helpers|decorators|trigger_rule|timezone)"
    r"|timetables\.\w+|(providers\.standard\.)?operators\.(bash|python|empty|dummy|hitl)\w*))?"
)
UNLISTED = re.compile(r"\._|\.(providers\.(?!standard)|example_dags|migrations|api_|www\.|cli\.)")
OPERATORS = re.compile(r"airflow\.(providers\.standard\.)?(operators|sensors)\.\w+")
CLASSES = {
    "DAG": "airflow",
    "BaseOperator": "airflow.models.baseoperator",
    "TaskGroup": "airflow.utils.task_group",
    "CronTriggerTimetable": "airflow.timetables.trigger",
}
SAMPLES = {  # by type. An empty value often takes another path than the rest
    "NoneType:empty": [None],
    "bool": [True],
    "bool:empty": [False],
    "int": [1, 60],
    "int:empty": [0],
    "float": [1.0, 1.5],
    "str": ["x", "1", "2024-01-01"],
    "list": [["x"], [print]],
    "tuple": [("x",), (print,)],
    "set": [{"x"}],
    "dict": [{"x": "x"}],
}
JUDGED_BY_VALUE = {  # where a sample could fail for what it holds, and not for its type
    *("schedule", "schedule_interval", "timetable", "deadline", "access_control", "resources"),
    *("inlets", "outlets", "dag", "task_group", "parent_group", "allowed_run_types"),
    *("start_date", "end_date", "dag_id", "task_id", "group_id", "trigger_rule", "weight_rule"),
}
MISTAKES = {
    "a group's default_args of None": (
        "BaseOperator(task_id='t', dag=(dag := DAG('a', schedule=None)), "
        "task_group=TaskGroup('g', default_args=None, dag=dag)).dag"
    ),
    "params that are not JSON": "DAG('a', schedule=None, params={'x': datetime(2024, 1, 1)})",
    "a naive pendulum date": "DAG('a', schedule='@daily', start_date=pendulum.naive(2024, 1, 1))",
    "a parameter after a context name": (
        "task(lambda ds, x: 0, task_id='t', dag=DAG('a', schedule=None))(1, 1).operator.dag"
    ),
}


def module_names(root: Path) -> set[str]:
    """Those on disk, and those that a package makes up to forward an old spelling."""
    files = (path.relative_to(root.parent).with_suffix("") for path in root.rglob("*.py"))
    found = {".".join(file.parts).removesuffix(".__init__") for file in files}
    found = {name for name in found if not UNLISTED.search(name)}
    for name in sorted(found):
        if (root.parent / name.replace(".", "/")).is_dir() and name.count(".") < 3:
            with suppress(Exception):
                importlib.import_module(name)
    made_up = {name for name in sys.modules if re.match(r"airflow\.", name)}
    return {name for name in found | made_up if not UNLISTED.search(name)}


def offers(module: object, name: str) -> bool:
    try:
        return hasattr(module, name)
    except ImportError:
        return False


def arguments_of(kind: type) -> list[str]:
    """Those that it declares, and those that it picks out of **kwargs."""
    init = inspect.unwrap(kind.__init__)
    picked = []
    with suppress(OSError, TypeError):
        picked = re.findall(r'kwargs\.pop\(\s*"([a-z]\w+)"', inspect.getsource(init))
    declared = [name for name in inspect.signature(init).parameters if name != "self"]
    return [name for name in declared + picked if name != "kwargs"]


def lineage(kind: type, base: type) -> tuple[type, ...]:
    """The class, and those between it and BaseOperator."""
    return tuple(each for each in kind.__mro__ if issubclass(each, base) and each is not base)


def operators(modules: set[str], base: type) -> dict[str, type]:
    """Airflow's own operators and sensors."""
    found = {}
    for module in sorted(filter(OPERATORS.fullmatch, modules)):
        with suppress(ImportError):
            for name, kind in vars(importlib.import_module(module)).items():
                if isinstance(kind, type) and issubclass(kind, base) and kind is not base:
                    found[name] = kind
    return found


def required_by(kinds: tuple[type, ...]) -> set[str]:
    """Those with no default, unless a class further down may supply them."""
    found, below = set(), ""
    for kind in kinds:
        init = inspect.unwrap(kind.__init__)
        if "__init__" in vars(kind) and not init.__qualname__.startswith("BaseOperator."):
            for name, parameter in list(inspect.signature(init).parameters.items())[1:]:
                named = parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
                if named and parameter.default is parameter.empty and name not in below:
                    found.add(name)
            below += inspect.getsource(init)
    return found


def attributes_of(kind: type) -> set[str]:
    """Those of the class, and those that any of its methods sets."""
    found = set(dir(kind))
    for each in kind.__mro__:
        with suppress(OSError, TypeError):
            found |= set(re.findall(r"\bself\.(\w+)(?::[^=\n]+)? = ", inspect.getsource(each)))
    return found


def stored_by(kind: type, base: type) -> set[str]:
    """The arguments that reach the serialized DAG, some of them under another name."""
    fields = {*kind.get_serialized_fields(), *kind.template_fields, "python_callable", "params"}
    fields |= {name.removeprefix("_").removeprefix("has_") for name in fields}
    fields |= {"mode"} if "reschedule" in fields else set()
    return fields & {name for each in (*lineage(kind, base), base) for name in arguments_of(each)}


def error_of(make, *args) -> Exception | None:
    """What stops the DAG that `make` returns from reaching the database."""
    from airflow.serialization import serialized_objects

    codec = (
        getattr(serialized_objects, "DagSerialization", None) or serialized_objects.SerializedDAG
    )
    try:
        codec.to_dict(make(*args))
    except Exception as error:
        return error
    return None


def refused_by(classes: dict[str, type], owner: str) -> dict[str, str]:
    """A type counts only if all its samples fail, and an error names the argument."""

    def make(name: str, value: object) -> object:
        given = {name: value}
        own = given if owner == "DAG" else {}
        with classes["DAG"]("a", schedule=None, start_date=datetime(2024, 1, 1), **own) as dag:
            if owner != "DAG":
                classes[owner](**{"group_id" if owner == "TaskGroup" else "task_id": "t"}, **given)
        return dag

    def refuses(name: str, values: list[object]) -> bool:
        errors = [error_of(make, name, value) for value in values]
        about_type = (e for e in errors if type(e).__name__ in ("TypeError", "ValidationError"))
        return all(errors) and any(re.search(rf"\b{name}\b", str(error)) for error in about_type)

    found = {
        name: [kind for kind, values in SAMPLES.items() if refuses(name, values)]
        for name in sorted(set(arguments_of(classes[owner])) - JUDGED_BY_VALUE)
    }
    return {name: " ".join(kinds) for name, kinds in found.items() if kinds}


def spelt(names) -> str:
    return " ".join(sorted(name for name in set(names) if not name.startswith("__")))


def about_classes(modules: set[str]) -> dict[str, object]:
    """An operator's arguments and attributes are those that it adds to BaseOperator's."""
    import pendulum
    from airflow.decorators import task

    classes = {name: getattr(importlib.import_module(home), name) for name, home in CLASSES.items()}
    base = classes["BaseOperator"]
    own = operators(modules, base)
    lines = {name: lineage(kind, base) for name, kind in own.items()}
    common = attributes_of(base) | set(dir(base(task_id="t")))
    scope = {**classes, "datetime": datetime, "pendulum": pendulum, "task": task}
    decorated = task(lambda: 0).operator_class.__mro__
    context = next(
        sys.modules[k.__module__] for k in decorated if k.__name__ == "DecoratedOperator"
    )
    return {
        "arguments": {
            name: spelt(
                {word for each in line for word in arguments_of(each)} - {*arguments_of(base)}
            )
            for name, line in lines.items()
        }
        | {name: spelt(arguments_of(kind)) for name, kind in classes.items()},
        "required": {name: spelt(required_by(line)) for name, line in lines.items()},
        "bases": {name: " ".join(each.__name__ for each in line) for name, line in lines.items()},
        "attributes": {name: spelt(attributes_of(kind) - common) for name, kind in own.items()}
        | {"BaseOperator": spelt(common), "DAG": spelt(dir(classes["DAG"]("a", schedule=None)))},
        "stored": {
            name: spelt(stored_by(k, base) - stored_by(base, base)) for name, k in own.items()
        }
        | {"BaseOperator": spelt(stored_by(base, base))},
        "refused": {
            name: refused_by(classes, name) for name in ("DAG", "TaskGroup", "BaseOperator")
        },
        "checks": {name: bool(error_of(eval, code, scope)) for name, code in MISTAKES.items()},
        "context": spelt(context.KNOWN_CONTEXT_KEYS),
    }


def main() -> None:
    airflow = importlib.import_module("airflow")
    warnings.showwarning = lambda *_: None
    names = module_names(Path(airflow.__file__).parent)
    listed = {name: importlib.import_module(name) for name in names if LISTED.fullmatch(name)}
    # Many names are only imported on request, so ask each module for every word in sight.
    packages = [*listed.values(), sys.modules["airflow.operators"], sys.modules["airflow.utils"]]
    text = " ".join(Path(m.__file__).read_text() for m in packages if vars(m).get("__file__"))
    words = sorted(set(re.findall(r"\b[A-Za-z]\w+", text)))
    modules = dict.fromkeys(sorted(names))
    for name, module in listed.items():
        modules[name] = " ".join(word for word in words if offers(module, word))
    series = ".".join(version("apache-airflow").split(".")[:2])
    text = json.dumps(about_classes(names) | {"modules": modules}, indent=0)
    Path(sys.argv[1], f"{series}.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
