"""Files, as a DAG file gets them: it may read, and what it would write is left out."""

import configparser
import inspect
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from airtime.loading.parse import current
from airtime.loading.unknown import Unknown, looked_up, mark_in, stand_in_for

Function = Callable[..., Any]
LOOKS = ("exists", "glob", "is_dir", "is_file", "iterdir", "rglob", "stat")
CHANGES = ("chmod", "hardlink_to", "mkdir", "rename", "replace", "rmdir", "symlink_to", "touch")


def look(real: Function, /, *args: Any, **kwargs: Any) -> Any:
    """What is not on this disk may well be on Airflow's."""
    if mark := mark_in([args, kwargs]):
        return stand_in_for(mark)
    given = (getattr(real, "__self__", None), *args)
    path = next((os.fspath(name) for name in given if isinstance(name, str | os.PathLike)), ".")
    if os.path.abspath(path) in current().unwritten:  # noqa: PTH100
        return looked_up(f"the new contents of {path}")
    try:
        found = real(*args, **kwargs)
        items = list(found) if inspect.isgenerator(found) or type(found) is map else found
    except (FileNotFoundError, PermissionError):
        items = None
    if items or items in ("", b""):
        return items if items is found else iter(items)
    current().note(f"{path} was not found here, so its contents are unknown.")
    return looked_up(path)


def change(call: str, path: Any, /, *_: object, **__: object) -> Unknown:
    current().leave_out(call)
    if isinstance(path, str | os.PathLike) and not mark_in(path):
        current().unwritten.add(os.path.abspath(path))  # noqa: PTH100
    return looked_up(f"{call}(…)")


def open_file(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
    """Airflow's machine reads text as UTF-8."""
    if mark_in(mode) or set(mode) & set("wax+"):
        return change("open", file)
    if "b" not in mode and len(args) < 2:
        kwargs["encoding"] = kwargs.get("encoding") or "utf-8"
    opened = look(open, file, mode, *args, **kwargs)
    return current().afterwards.enter_context(opened)


def _read(mode: str, path: Path, encoding: str | None = None, errors: str | None = None) -> Any:
    opened = open_file(path, mode, encoding=encoding, errors=errors)
    return opened if isinstance(opened, Unknown) else opened.read()


CONFIG_LOOKUPS = (
    *("get", "getint", "getfloat", "getboolean", "items", "options", "sections"),
    *("has_option", "has_section"),
)


class ConfigParser(configparser.ConfigParser):
    """The real one passes over a missing file in silence. This one then answers with stand-ins."""

    def read(self, *args: Any, **kwargs: Any) -> Any:
        if isinstance(found := look(super().read, *args, **kwargs), Unknown):
            for name in CONFIG_LOOKUPS:
                setattr(self, name, found)
        return found

    def __getitem__(self, key: str) -> Any:
        return vars(self).get("get", super().__getitem__)(key)


def _on_a_path(swap: Function) -> Function:
    """Both `path.unlink` and `Path.unlink`."""
    return lambda _, owner: swap if isinstance(owner, type) else partial(swap, owner)


# For each method, a function from the real one and its owner to what the file gets.
METHODS: tuple[tuple[type, dict[str, Function]], ...] = (
    (
        Path,
        {
            **dict.fromkeys(LOOKS, lambda real, _: partial(look, real)),
            **{
                name: _on_a_path(partial(change, f"Path.{name}"))
                for name in (*CHANGES, "unlink", "write_bytes", "write_text")
            },
            "open": _on_a_path(open_file),
            "read_text": _on_a_path(partial(_read, "r")),
            "read_bytes": _on_a_path(partial(_read, "rb")),
        },
    ),
)
