"""Compile what a lesson imports, once, so that no learner's browser has to.

Bytecode is good for one version of Python only. So this runs in Pyodide itself, under Node.js,
while the site is built. bytecode.mjs starts it.
"""

import json
import marshal
import sys
from collections.abc import Iterable
from importlib import import_module
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path

import airtime
from airtime.common.errors import AirtimeError
from airtime.exercises.workspace import COURSE
from airtime.site import archives, ipython

# Python takes a file with this header on trust, and does not compare it with its source.
HEADER = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
IMPORTED_LATER = ("airtime.site.browser", "airtime.site.sharing", "jinja2.ext", "pprint")
IMPORTED_BY_A_FILE = ("_ast_unparse", "_strptime", "jsonschema", "pytz", "yaml")


def add_to(stdlib: str, packages: str, exercises: Iterable[str]) -> None:
    """The first two are the paths of zip files. `exercises` names a teacher's modules."""
    sys.modules.update(ipython.modules())
    for name in {*airtime.__all__} - {"class_report"}:  # which needs pandas
        getattr(airtime, name)
    import_module(COURSE).new_catalogue()
    for name in exercises:
        _try_out(name)
    for name in (*IMPORTED_LATER, *IMPORTED_BY_A_FILE):
        import_module(name)
    _compile(Path(stdlib), Path(json.__file__).parents[1])
    _compile(Path(packages), Path(airtime.__file__).parents[1])


def _try_out(module: str) -> None:
    """Every page imports it, so one that fails would stop the whole site."""
    try:
        import_module(module)
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise AirtimeError(
            f"{module}.py cannot be imported in a browser. {type(error).__name__}: {cause}. It has "
            "only the kit's packages and the included files there, and pandas or matplotlib only "
            "inside a function."
        ) from None


def _compile(archive: Path, home: Path) -> None:
    """Bytecode takes the place of source, to keep the download small. Only airtime keeps both."""
    files = archives.read(archive)
    imported = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    for name in [name for name in files if name.endswith(".py") and str(home / name) in imported]:
        code = compile(files[name], home / name, "exec", dont_inherit=True)
        if name.startswith("airtime/"):
            files[cache_from_source(name)] = HEADER + marshal.dumps(code)
        else:
            files[f"{name}c"] = HEADER + marshal.dumps(code)
            del files[name]
    archives.write(archive, files)
