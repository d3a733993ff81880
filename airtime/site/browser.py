"""What the kit does differently in a browser. static/kernel.js calls `start` before any cell."""

import hashlib
import io
import json
import sys
import sysconfig
import zipfile
from collections.abc import Callable, Mapping
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

import comm
from IPython.core.getipython import get_ipython
from js import XMLHttpRequest
from pyodide.ffi import JsException, jsnull
from pyodide_kernel.comm import Comm
from tqdm import tqdm

import airtime
from airtime.common.errors import AirtimeError
from airtime.common.files import write_whole
from airtime.exercises.progress import ProgressStore
from airtime.exercises.workspace import workspace

IN_THE_BROWSER = "Answers are saved in this browser only: download them to keep them safe."


def start(settings_json: str, progress: str, keep: Callable[[str, str], None]) -> None:
    """Files last only as long as the page, so each one of progress is also given to `keep`."""

    def write(path: Path, data: bytes) -> None:
        write_whole(path, data)
        keep(str(path.relative_to(progress)), data.decode())

    settings = json.loads(settings_json)
    workspace().progress = ProgressStore(Path(progress), write, IN_THE_BROWSER)
    sys.meta_path.append(OnDemand(settings["onDemand"]))
    comm.create_comm = NullKeepingComm
    sys.setrecursionlimit(400)  # so that Python usually stops before the browser's stack does
    tqdm.monitor_interval = 0  # which needs a thread
    get_ipython().Completer.use_jedi = False  # type: ignore[union-attr]
    get_ipython().push({"airtime": airtime})  # type: ignore[union-attr]  # so a form can run first
    for module in settings["exercises"]:
        import_module(module)


def before_cell(asked: bool) -> None:
    """static/running.js says whether the learner asked for the cell that runs next."""
    workspace().unasked = not asked


class NullKeepingComm(Comm):  # type: ignore[misc]
    """Pyodide turns None into undefined, which JSON leaves out. So a widget's value would never
    go back to None, and a hidden button would never come back."""

    def publish_msg(self, msg_type: str, data: object = None, **rest: object) -> None:
        super().publish_msg(msg_type, _with_nulls(data or {}), **rest)


def _with_nulls(value: object) -> object:
    if isinstance(value, dict):
        return {key: _with_nulls(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_with_nulls(each) for each in value]
    return jsnull if value is None else value


class OnDemand:
    """Downloads a heavy package at the moment when it is first imported."""

    def __init__(self, wheels: Mapping[str, Mapping[str, str]]) -> None:
        self._wheels = wheels  # for each package, the address and the hash of all that it needs
        self._installed: set[str] = set()

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self._wheels:
            return None
        wanted = self._wheels[name].items()
        # Nothing is unpacked until all has come, so a broken connection leaves no half package.
        wheels = [_download(name, *wheel) for wheel in wanted if wheel[0] not in self._installed]
        for wheel in wheels:
            zipfile.ZipFile(io.BytesIO(wheel)).extractall(sysconfig.get_path("purelib"))
        self._installed.update(self._wheels[name])
        invalidate_caches()
        return PathFinder.find_spec(name)


def _download(package: str, address: str, sha256: str) -> bytes:
    """An import cannot await, so this request blocks."""
    problem = AirtimeError(
        f"This needs {package}, which could not be downloaded from {address}. Check your "
        "connection, and try again. sim.rows() and sim.sql_rows() give tables without a download."
    )
    request = XMLHttpRequest.new()
    request.open("GET", address, False)
    request.responseType = "arraybuffer"
    try:
        request.send()
    except JsException:
        raise problem from None
    content: bytes = request.response.to_bytes()
    if hashlib.sha256(content).hexdigest() != sha256:
        raise problem
    return content
