"""Packages that a browser gets at the moment when they are first imported."""

import hashlib
import io
import sysconfig
import zipfile
import zlib
from collections.abc import Mapping
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

from airtime.common.errors import AirtimeError

GZIP = 31  # how zlib names that format


class Fetcher:
    """For sys.meta_path. `worker` is the object that web/worker.js hands over."""

    def __init__(self, settings: Mapping[str, Any], worker: Any) -> None:
        self._settings, self._worker = settings, worker
        self._installed: set[str] = set()

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name in self._settings["rareModules"]:
            self._add_archive(self._settings["rareModules"][name])
        elif name in self._settings["onDemand"]:
            self._add_wheels(name)
        else:
            return None
        invalidate_caches()
        return PathFinder.find_spec(name)

    def _add_archive(self, name: str) -> None:
        """From the site. A DAG file may import it, and Python may write nothing while one is read.
        So the worker unpacks it."""
        address = self._settings["rare"][name]["url"]
        if (handed := self._worker.handed(name)) is not None:
            self._worker.unpack(handed.to_bytes())
            return
        for past_the_cache in (False, True):
            try:
                content = zlib.decompress(self._fetch(address, past_the_cache), GZIP)
            except zlib.error:
                continue
            self._worker.unpack(content)
            return
        self._worker.missing(name)  # the page says so, and ends this Python
        raise AirtimeError(f"The package {name} could not be downloaded.")

    def _add_wheels(self, name: str) -> None:
        """Nothing is unpacked until all has come, so a broken connection leaves no half package."""
        wheels = {}
        for address, sha256 in self._settings["onDemand"][name].items():
            if address not in self._installed:
                wheels[address] = self._fetch(address, False)
                if hashlib.sha256(wheels[address]).hexdigest() != sha256:
                    raise AirtimeError(
                        f"This needs {name}, which could not be downloaded from {address}. Check "
                        "your connection, and try again. sim.rows() and sim.sql_rows() give "
                        "tables without a download."
                    )
        for wheel in wheels.values():
            zipfile.ZipFile(io.BytesIO(wheel)).extractall(sysconfig.get_path("purelib"))
        self._installed.update(wheels)

    def _fetch(self, address: str, past_the_cache: bool) -> bytes:
        """Empty if it fails."""
        content = self._worker.fetch(address, past_the_cache)
        return b"" if content is None else bytes(content.to_bytes())
