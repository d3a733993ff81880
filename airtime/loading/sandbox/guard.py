"""A reading, from start to end: it can change nothing, and leaves the kernel as it was.

The first guard is that a file can import only what computes (real_modules.py). This is the second.
Python announces each effect to an audit hook, which stops any that slipped by. Both are meant for
ordinary files, and neither would hold a hostile one.
"""

import decimal
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import pendulum

from airtime.loading.parse import READING, Parse, current

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
EFFECTS = ("os.", "shutil.", "socket.", "subprocess.", "sqlite3.", "_thread.", "webbrowser.")
ONLY_LOOKING = ("os.listdir", "os.scandir", "os.walk")
CACHING = ("open", "os.mkdir", "os.rename")
USERS_MODULE = __name__  # what a user's class gives as its module, since @dataclass looks it up


class Stopped(PermissionError):
    """An effect that was not carried out."""


@contextmanager
def reading(parse: Parse) -> Iterator[Parse]:
    _install_hook()
    with (
        parse.afterwards,
        warnings.catch_warnings(action="ignore"),
        decimal.localcontext(decimal.Context()),
        pendulum.test_local_timezone(pendulum.UTC),
    ):
        token = READING.set(parse)
        try:
            yield parse
        finally:
            READING.reset(token)


@cache
def _install_hook() -> None:
    """Python cannot remove a hook, so there is one, which does nothing outside a reading."""

    def stop_effects(event: str, args: tuple[Any, ...]) -> None:
        if current(None) is None:
            return
        if event in CACHING and sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
            return  # Python keeps the bytecode of a library that is imported for the first time
        writes = event == "open" and args[2] & WRITING
        if writes or (event.startswith(EFFECTS) and event not in ONLY_LOOKING):
            raise Stopped(f"{event} is not carried out while a DAG file is read")

    sys.addaudithook(stop_effects)


def put_back_later(owner: object, name: str) -> None:
    """A file may patch a library's class or setting. That lasts until the reading ends."""
    attributes = vars(owner)
    had, value = name in attributes, attributes.get(name)

    def put_back() -> None:
        if had and attributes.get(name) is not value:
            setattr(owner, name, value)
        elif not had and name in attributes:
            delattr(owner, name)

    current().afterwards.callback(put_back)
