"""A DAG file's own `import`. It leaves sys.modules alone, so a real Airflow is untouched.

A name is looked up in this order: Airflow's stand-ins; the standard library and the date
libraries, which are real; the user's other files; and last an inert stand-in, even for a
package that is installed, so that reading a file calls no service through it.
"""

import builtins
import importlib
import sys
from collections.abc import Callable, Sequence
from enum import IntEnum, StrEnum
from functools import cache
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any

from airtime.dagfile import language, library, outside, spellings
from airtime.dagfile.freeze import NEW_RULES, OLD_RULES, RULES
from airtime.dagfile.library import REAL
from airtime.dagfile.parse import FILE_KEY, current
from airtime.dagfile.source import DagFile
from airtime.dagfile.standins import dag, decorators, hitl, links, operators, timetables
from airtime.dagfile.unknown import Undecidable, Unknown

Find = Callable[[str, tuple[str, ...]], DagFile | bool]
WEEK = "MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY"
OFFERED = {
    dag: "DAG TaskGroup",
    decorators: "dag task task_group setup teardown",
    links: "Label chain chain_linear cross_downstream",
    operators: "BaseOperator BashOperator EmptyOperator PythonOperator",
    hitl: "Param HITLOperator ApprovalOperator HITLBranchOperator HITLEntryOperator",
    outside: "Variable conf days_ago",
    timetables: "AirflowPlugin Asset asset DagRunInfo DataInterval TimeRestriction Timetable "
    "CronDataIntervalTimetable CronTriggerTimetable DeltaDataIntervalTimetable OnceTimetable "
    "DeltaTriggerTimetable EventsTimetable MultipleCronTriggerTimetable NullTimetable",
}


@cache
def stand_ins() -> dict[str, Any]:
    """By name alone: the catalogue of names says which module offers which."""
    found = {name: getattr(home, name) for home, names in OFFERED.items() for name in names.split()}
    for old, new in (("Dataset", "Asset"), ("DatasetAlias", "Asset"), ("AssetAlias", "Asset")):
        found[old] = found[new]
    return found | {
        "DummyOperator": operators.EmptyOperator,
        "XComArg": lambda operator, key=None: operator.output,
        "AssetOrTimeSchedule": timetables.asset_or_time,
        "DatasetOrTimeSchedule": timetables.asset_or_time,
        "TriggerRule": StrEnum("TriggerRule", " ".join([RULES, *OLD_RULES, *NEW_RULES]).upper()),
        "WeightRule": StrEnum("WeightRule", "DOWNSTREAM UPSTREAM ABSOLUTE"),
        "WeekDay": IntEnum("WeekDay", WEEK),
        "ParamsDict": dict,
    }


class AirflowModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        module, inner = self.__name__, f"{self.__name__}.{name}"
        if name == "__version__" or inner == "airflow.version.version":
            return f"{current().version.name}.0"
        if name.startswith("__"):
            raise AttributeError(name)
        is_package = module in ("airflow", "airflow.models", "airflow.utils")
        if (
            name.islower()
            and inner in spellings.modules()
            and (is_package or name not in stand_ins())
        ):
            return AirflowModule(inner)
        spellings.check_name(module, name)
        if name == "timezone":
            return AirflowModule(inner)
        if name == "TIMEZONE":
            return timetables.outward_zone(current().version.settings.default_timezone)
        if module.endswith(".timezone") and name in vars(outside.timezone):
            return getattr(outside.timezone, name)
        if name in stand_ins():
            return stand_ins()[name]
        if name.endswith(("Operator", "Sensor", "SensorAsync")):
            return operators.like(name, checked=not spellings.is_provider(module))
        return type(name, (Exception,), {}) if module.endswith("exceptions") else Unknown(name)


class Importer:
    """The modules of one parse. `find` gives a user's file, by its path and the sys.path."""

    def __init__(self, find: Find, quiet: bool) -> None:
        self._find = find
        self._modules: dict[str, Any] = library.twins().copy()
        self._modules["importlib"] = library.twin_of(importlib, import_module=self.module)
        self._modules["sys"] = library.twin_of(sys, path=[], modules=self._modules)
        self._builtins = language.BUILTINS | {"__import__": self}
        if quiet:
            self._builtins["print"] = lambda *_, **__: None

    def run(self, file: DagFile, name: str) -> ModuleType:
        current().files[file.name] = file
        module = self._modules[name] = ModuleType(name)
        package = name if file.name.endswith("__init__.py") else name.rpartition(".")[0]
        vars(module).update(__file__=file.location, __package__=package, **{FILE_KEY: file.name})
        vars(module)["__builtins__"] = self._builtins
        exec(language.compiled(file.text, file.name), vars(module))
        return module

    def plugin(self, file: DagFile) -> ModuleType:
        """Airflow names a plugin's module after its file, in whatever folder it is."""
        name = PurePosixPath(file.name).stem
        return self._modules.get(name) or self.run(file, name)

    def __call__(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if level:
            package = globals["__package__"].split(".")
            name = ".".join(filter(None, [*package[: len(package) - level + 1], name]))
        module = self.module(name) if name else ModuleType("")
        if not fromlist:
            return self.module(name.partition(".")[0])
        self._prepare(module, name, fromlist)
        return module

    def _prepare(self, module: Any, name: str, wanted: Sequence[str]) -> None:
        """Make sure that `from name import wanted` finds its submodules."""
        if isinstance(module, Unknown | AirflowModule):
            if "*" in wanted:
                place = current().place()
                raise Undecidable("What * imports", place, f"airtime has a stand-in for {name}.")
        elif name.partition(".")[0] in REAL:
            builtins.__import__(name, fromlist=wanted)
        else:
            for part in wanted:
                if part != "*" and not hasattr(module, part):
                    inner = f"{name}.{part}".lstrip(".")
                    if self._find_module(inner) or not hasattr(module, "__file__"):
                        setattr(module, part, self.module(inner))

    def module(self, name: str) -> Any:
        top = name.partition(".")[0]
        if name in self._modules:
            return self._modules[name]
        if top == "airflow":
            spellings.check_module(name)
            return AirflowModule(name)
        if top in REAL:
            return importlib.import_module(name)
        parent, _, last = name.rpartition(".")
        holder = self.module(parent) if parent else None
        if name in self._modules:  # its package has just imported it
            return self._modules[name]
        found = self._find_module(name)
        if isinstance(found, DagFile):
            module: Any = self.run(found, name)
        else:
            module = self._modules[name] = ModuleType(name) if found else Unknown(name)
            if not found:
                current().stood_in.add(top)
        if holder is not None:
            setattr(holder, last, module)
        return module

    def _find_module(self, name: str) -> DagFile | bool:
        """A file, or True for a folder."""
        path = name.replace(".", "/")
        roots = tuple(str(it) for it in self._modules["sys"].path if not isinstance(it, Unknown))
        found = (self._find(it, roots) for it in (f"{path}/__init__.py", f"{path}.py", path))
        return next(filter(None, found), False)
