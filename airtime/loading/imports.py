"""A DAG file's own `import`. It leaves sys.modules alone, so a real Airflow is untouched.

A name is looked up in this order: Airflow's stand-ins; the libraries of real_modules.py; the user's
other files; and last a stand-in, even for a package that is installed.
"""

import ast
import os
from collections.abc import Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from airtime.loading.catalogue import spellings
from airtime.loading.finding import Found, Modules
from airtime.loading.parse import FILE_KEY, current
from airtime.loading.sandbox import operations, pythons, real_modules
from airtime.loading.sandbox.rewriting import compiled
from airtime.loading.source import DagFile
from airtime.loading.standins.modules import AirflowModule
from airtime.loading.standins.packages import Imported
from airtime.loading.unknown import Unknown, mark_in, stand_in_for
from airtime.model.definitions import Note

OFTEN_MISSPELT = ("airflow", "datetime", "logging", "pandas", "pathlib", "pendulum", "requests")


class Importer:
    """The modules of one reading."""

    def __init__(self, files: Modules) -> None:
        self._files = files
        self._builtins = operations.BUILTINS | {"__import__": self}
        self._modules: dict[str, Any] = {
            name: ModuleType(name) for name in ("builtins", "importlib")
        }
        vars(self._modules["builtins"]).update(self._builtins)
        vars(self._modules["importlib"]).update(
            import_module=self._import_module, __getattr__=partial(_inside, "importlib")
        )
        vars(self.module("sys")).update(path=files.sys_path, modules=self._modules)

    def run(self, file: DagFile, name: str) -> ModuleType:
        current().files[file.name] = file
        module = self._modules[name] = ModuleType(name)
        package = name if file.name.endswith("__init__.py") else name.rpartition(".")[0]
        vars(module).update(__file__=file.location, __package__=package, **{FILE_KEY: file.name})
        vars(module)["__builtins__"] = self._builtins
        try:
            code = compiled(file.text, file.name)
            if newer := pythons.newer_syntax(file.text):
                pythons.needs(newer[0], "The syntax", current().name_line(file.name, newer[1]))
            exec(code, vars(module))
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
            package = [part for part in globals["__package__"].split(".") if part]
            if level > len(package):
                raise ImportError(
                    "This relative import has no package to start from: Airflow does not import a "
                    "DAG file as part of one. Write the module's path from the DAGs folder."
                )
            name = ".".join(filter(None, [*package[: len(package) - level + 1], name]))
        self._check_place(name)
        module = self.module(name)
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
            inner = f"{name}.{part}"
            if part != "*" and part not in vars(module) and self._find_module(inner):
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

    def _find_module(self, name: str) -> Found:
        folders = (str(each) for each in self._modules["sys"].path if not mark_in(each))
        return self._files.find(name, tuple(folders))

    def _check_place(self, name: str) -> None:
        """Say so if a module is in the repository, but not where Airflow looks for it."""
        parse, files, top = current(), self._files, name.partition(".")[0]
        if top == "airflow" or real_modules.is_library(top) or self._find_module(top):
            return
        frame = parse.frame()
        file = frame and parse.files.get(frame.f_globals[FILE_KEY])
        if not files.root or not (folder := files.elsewhere(name, file.path if file else None)):
            return
        path, place = self._modules["sys"].path, parse.place()
        shown = Path(os.path.relpath(folder, files.root.parent)).as_posix()
        where = "the folder above the DAGs folder" if shown == "." else f"{shown}/"
        is_inside = folder.is_relative_to(files.root)
        if any(
            mark_in(each) or not Path(each).is_absolute() or not Path(each).exists()
            for each in path
        ) or (not is_inside and files.project_sets_the_path()):
            path.append(folder.as_posix())
            said = f"The project adds to Python's path, so `{top}` ({place}) was read from {where}."
            parse.assume(top, said)
        elif is_inside or folder / top == files.root:
            raise ModuleNotFoundError(
                f"No module named {top!r}. It is in {where}, where Airflow does not look. Write "
                "the module's path from the DAGs folder. If that folder is on Airflow's "
                "PYTHONPATH, give it with --path."
            )
        else:
            parse.own_packages[top] = folder.as_posix()
            said = (
                f"Your package `{top}` ({place}) was not read: it is outside the DAGs folder. "
                f"If Airflow has it, give the folder that holds `{top}` with --path."
            )
            parse.assume(top, said)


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
    parse.stood_in.add(parse.secrets.cover(package))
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
