"""A DAG file's own `import`. It leaves sys.modules alone, so a real Airflow is untouched.

A name is looked up in this order: Airflow's stand-ins; the libraries of real_modules.py; the user's
other files; and last a stand-in, even for a package that is installed.
"""

import ast
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any

from airtime.loading.catalogue import spellings
from airtime.loading.parse import FILE_KEY, current
from airtime.loading.sandbox import operations, pythons, real_modules
from airtime.loading.sandbox.rewriting import compiled
from airtime.loading.source import DagFile
from airtime.loading.standins.modules import AirflowModule
from airtime.loading.standins.packages import Imported
from airtime.loading.unknown import Unknown, mark_in, stand_in_for
from airtime.model.definitions import Note

Find = Callable[[str, tuple[str, ...]], DagFile | bool]
OFTEN_MISSPELT = ("airflow", "datetime", "logging", "pandas", "pathlib", "pendulum", "requests")


class Importer:
    """The modules of one reading. `find` gives a user's file, by its path and the sys.path."""

    def __init__(self, find: Find) -> None:
        self._find = find
        self._builtins = operations.BUILTINS | {"__import__": self}
        self._modules: dict[str, Any] = {
            name: ModuleType(name) for name in ("builtins", "importlib")
        }
        vars(self._modules["builtins"]).update(self._builtins)
        vars(self._modules["importlib"]).update(
            import_module=self._import_module, __getattr__=partial(_inside, "importlib")
        )
        vars(self.module("sys")).update(path=[], modules=self._modules)

    def run(self, file: DagFile, name: str) -> ModuleType:
        current().files[file.name] = file
        module = self._modules[name] = ModuleType(name)
        package = name if file.name.endswith("__init__.py") else name.rpartition(".")[0]
        vars(module).update(__file__=file.location, __package__=package, **{FILE_KEY: file.name})
        vars(module)["__builtins__"] = self._builtins
        try:
            exec(compiled(file.text, file.name), vars(module))
        except BaseException:
            del self._modules[name]
            raise
        return module

    def plugin(self, file: DagFile) -> ModuleType:
        """Airflow names a plugin's module after its file, in whatever folder it is."""
        name = PurePosixPath(file.name).stem
        return self._modules.get(name) or self.run(file, name)

    def __call__(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if mark := mark_in(name):
            return stand_in_for(mark)
        if level:
            package = globals["__package__"].split(".")
            name = ".".join(filter(None, [*package[: len(package) - level + 1], name]))
        module = self.module(name) if name else ModuleType("")
        if not fromlist:
            return self.module(name.partition(".")[0])
        if isinstance(module, Unknown | AirflowModule):
            return _for_star(module, globals) if "*" in fromlist else module
        if not real_modules.is_library(name):
            self._import_submodules(module, name, fromlist)
        return module

    def _import_module(self, name: str, package: str | None = None) -> Any:
        if mark := mark_in([name, package]):
            return stand_in_for(mark)
        return self.module(f"{package}{name}" if name.startswith(".") else name)

    def _import_submodules(self, module: Any, name: str, wanted: Sequence[str]) -> None:
        for part in wanted:
            inner = f"{name}.{part}".lstrip(".")
            if part != "*" and part not in vars(module) and (not name or self._find_module(inner)):
                setattr(module, part, self.module(inner))

    def module(self, name: str) -> Any:
        if name in self._modules:
            return self._modules[name]
        if name.partition(".")[0] == "airflow":
            spellings.check_module(name)
            return AirflowModule(name)
        if real_modules.is_library(name):
            _doubt_if_removed(name.partition(".")[0])
            return self._modules.setdefault(name, real_modules.library_module(name, self.module))
        parent, _, last = name.rpartition(".")
        holder = self.module(parent) if parent else None
        if name in self._modules:  # its package has just imported it
            return self._modules[name]
        found = self._find_module(name)
        if isinstance(found, DagFile) and (parent or found.text.strip()):
            module: Any = self.run(found, name)
        else:
            module = self._modules[name] = _folder(name) if found else _missing(name)
        if holder is not None:
            setattr(holder, last, module)
        return module

    def _find_module(self, name: str) -> DagFile | bool:
        """A file, or True for a folder."""
        path = name.replace(".", "/")
        roots = tuple(str(root) for root in self._modules["sys"].path if not mark_in(root))
        found = (self._find(each, roots) for each in (f"{path}/__init__.py", f"{path}.py", path))
        return next(filter(None, found), False)


def _inside(module: str, name: str) -> Unknown:
    if name.startswith("__"):
        raise AttributeError(name)
    return Imported(f"{module}.{name}")


def _folder(name: str) -> ModuleType:
    """It may only share its name with a package, as a project's docker/ does."""
    module = ModuleType(name)
    vars(module)["__getattr__"] = partial(_inside, name)
    return module


def _doubt_if_removed(package: str) -> None:
    for python, removed in pythons.REMOVED.items():
        if package in removed:
            said = f"Python {python} removed {package}. From there on, this may be an import error."
            current().doubts.append(Note(current().place(), said))


def _missing(name: str) -> Unknown:
    parse, package = current(), name.partition(".")[0]
    parse.stood_in.add(package)
    near = get_close_matches(name, OFTEN_MISSPELT, n=1, cutoff=0.85)
    if near and near[0] != name:
        question = f"Was {near[0]} meant? If no package is called {name}, this is an import error."
        parse.doubts.append(Note(parse.place(), question))
    return Imported(name)


def _for_star(module: Any, namespace: dict[str, Any]) -> ModuleType:
    """What `import *` brings from a stand-in: each name that the file would otherwise lack."""
    tree = ast.parse(current().files[namespace[FILE_KEY]].text)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    wanted = used - namespace.keys() - operations.BUILTINS.keys()
    if isinstance(module, AirflowModule) and (offered := spellings.modules().get(module.__name__)):
        wanted = used.intersection(offered.split())
    brought = ModuleType("*")
    vars(brought).update({name: getattr(module, name) for name in sorted(wanted)})
    return brought
