"""The standard library, the date libraries and YAML, as a DAG file gets them.

A module is real only if it is listed here as one that computes. Any other is a stand-in, so a
module that nobody thought of can do no harm.
"""

import glob
import importlib
import itertools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy, deepcopy
from functools import partial
from types import ModuleType
from typing import Any

from airtime.common.linux import with_slashes
from airtime.loading.parse import current
from airtime.loading.sandbox import clock, disk
from airtime.loading.sandbox.guard import put_back_later
from airtime.loading.sandbox.lookups import Environ
from airtime.loading.sandbox.loops import limited
from airtime.loading.sandbox.pythons import NEWER_NAMES, STANDARD, needs
from airtime.loading.standins.packages import Imported
from airtime.loading.unknown import Unknown, looked_up, mark_in, stand_in_for

# These hold on to a value, or pass it along, without looking into it.
CARRY_THEIR_ARGUMENTS = """
    __future__ abc collections contextlib copy dataclasses enum functools graphlib heapq itertools
    operator types typing
"""
# These work something out from a value. Given a stand-in, they give one back.
COMPUTE = """
    ast base64 binascii bisect calendar codecs configparser csv datetime decimal difflib errno
    fnmatch fractions glob hashlib hmac html io ipaddress json keyword math numbers os pathlib
    posixpath re shlex stat statistics string struct textwrap time tomllib unicodedata urllib
    zlib zoneinfo croniter dateutil pendulum pytz yaml
"""
REAL = {*CARRY_THEIR_ARGUMENTS.split(), *COMPUTE.split(), "sys"}
WRITTEN_IN_C = {"_csv", "_hashlib", "_io", "_struct", "posix", "nt", "ntpath", "genericpath"}
READ_THEIR_ARGUMENTS = {*COMPUTE.split(), *WRITTEN_IN_C}

# Of these modules, only the constants and the functions named are real.
ONLY = {
    "os": {"PathLike", "error", "fsdecode", "fsencode", "fspath", "getcwd"},
    "sys": {"exc_info", "exit", "getsizeof", "intern"},
}
LEFT_OUT = {"urllib.request", "calendar.setfirstweekday", "codecs.register", "csv.field_size_limit"}
LEFT_OUT |= {"csv.register_dialect", "pendulum.freeze", "pendulum.travel", "pendulum.travel_to"}
LEFT_OUT |= {"zoneinfo.reset_tzpath"}


def _looking_at_disk(module: ModuleType, *names: str) -> dict[str, Any]:
    return {name: partial(disk.look, getattr(module, name)) for name in names}


def _giving_paths(module: ModuleType, *names: str) -> dict[str, Any]:
    """A file may well split a path at "/", or join the parts of a bucket's address as a path."""

    def give(real: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        mark = mark_in([args, kwargs])
        return stand_in_for(mark) if mark else with_slashes(real(*args, **kwargs))

    return {name: partial(give, getattr(module, name)) for name in names}


def _glob(*args: Any, **kwargs: Any) -> Any:
    return with_slashes(disk.look(glob.glob, *args, **kwargs))


def _with_loop_limit(real: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **kwargs: limited(real(*args, **kwargs))


@contextmanager
def _stay_in_folder(_: object) -> Iterator[None]:
    current().leave_out("contextlib.chdir")
    yield


def _expand_variables(path: Any) -> Any:
    mark = mark_in(path)
    return stand_in_for(mark) if mark else looked_up(str(path)) if "$" in str(path) else path


SWAPPED: dict[str, dict[str, Any]] = clock.FUNCTIONS | {
    "codecs": {"open": lambda file, mode="r", *_, **__: disk.open_file(file, mode)},
    "configparser": dict.fromkeys(("ConfigParser", "RawConfigParser"), disk.ConfigParser),
    "contextlib": {"chdir": _stay_in_folder},
    "glob": {"glob": _glob, "iglob": lambda *args, **kwargs: iter(_glob(*args, **kwargs))},
    "io": {"open": disk.open_file},
    "itertools": {name: _with_loop_limit(getattr(itertools, name)) for name in ("count", "cycle")},
    "os": _looking_at_disk(os, "listdir", "scandir", "stat", "walk")
    | _giving_paths(os, "fspath", "getcwd")
    | {"linesep": "\n", "name": "posix", "sep": "/"}
    | {"environ": Environ(), "getenv": Environ().get, "putenv": Environ().__setitem__},
    "os.path": _looking_at_disk(os.path, "exists", "getmtime", "getsize", "isdir", "isfile")
    | _giving_paths(os.path, "abspath", "expanduser", "join", "normpath", "realpath", "relpath")
    | {"expandvars": _expand_variables, "sep": "/"},
    "sys": {"argv": ("airflow",), "platform": "linux"},
}


def library_module(name: str, importer: Callable[[str], Any]) -> Any:
    """A new module each time, so that what a file sets on it is gone with the reading."""
    package = name.partition(".")[0]
    if package == "typing_extensions":
        return importer("typing") if name == package else Unknown(name)
    if package not in REAL or name in LEFT_OUT:
        return Imported(name)
    real, swapped = importlib.import_module(name), SWAPPED.get(name, {})
    _keep_settings(real)

    def attribute(part: str) -> Any:
        if part in swapped:
            return swapped[part]
        if f"{name}.{part}" in NEWER_NAMES:
            needs(NEWER_NAMES[f"{name}.{part}"], f"{name}.{part}", current().place())
            return Imported(f"{name}.{part}")
        if part == "__all__":
            return getattr(real, part, [each for each in vars(real) if not each.startswith("_")])
        if not hasattr(real, part) and not part.startswith("_") and _is_module(f"{name}.{part}"):
            return importer(f"{name}.{part}")
        value = getattr(real, part)
        if isinstance(value, ModuleType):
            inner = f"{name}.{part}"
            return importer(inner if inner in sys.modules else value.__name__)
        if name == "sys" and part.strip("_") in ("stdin", "stdout", "stderr"):
            return Unknown(f"sys.{part}")
        if type(value) in (dict, list, set):  # what the file adds to it is gone with the reading
            return vars(module).setdefault(part, copy(value))
        unlisted = callable(value) and part not in ONLY.get(name, {part})
        return Imported(f"{name}.{part}") if unlisted or f"{name}.{part}" in LEFT_OUT else value

    module = ModuleType(name)
    vars(module)["__getattr__"] = attribute
    return module


def is_library(name: str) -> bool:
    package = name.partition(".")[0]
    return package in STANDARD or package in (*REAL, "typing_extensions")


def _is_module(name: str) -> bool:
    try:
        importlib.import_module(name)
    except ImportError:
        return False
    return True


def _keep_settings(real: ModuleType) -> None:
    """Two libraries have settings that change what they compute, so a file may change them."""
    package = sys.modules[real.__name__.partition(".")[0]]
    if package.__name__ == "pendulum":
        for name in ("_LOCALE", "_WEEK_STARTS_AT", "_WEEK_ENDS_AT"):
            put_back_later(package, name)
    elif package.__name__ == "yaml":
        classes = (value for value in vars(package).values() if isinstance(value, type))
        for kind in {base for each in classes for base in each.__mro__}:
            for name in (name for name in dir(kind) if name.startswith("yaml_")):
                put_back_later(kind, name)
                if isinstance(registry := vars(kind).get(name), dict):
                    setattr(kind, name, deepcopy(registry) if "resolvers" in name else {**registry})
