"""From the folders, paths and cells that were given, to the files of one DAGs folder."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from airtime.analysis.listing import dags_folder, listed_files
from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.loading.source import AnySource, DagFile, as_file, read, zipped
from airtime.versions import VERSIONS, version_named


@dataclass
class Sources:
    """Each file goes by its path from the root."""

    root: Path | None
    is_whole: bool
    files: dict[str, DagFile] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)  # with the reason
    given: set[str] = field(default_factory=set)  # by name, and not as part of a folder
    listed: dict[str, set[str]] = field(default_factory=dict)  # what each version looks at


def is_one_file(source: object) -> bool:
    if isinstance(source, list | tuple):
        return False
    if not _is_path(source):
        return True
    path = _full_path(source)
    return not os.path.isdir(path) and path.suffix != ".zip"  # noqa: PTH112  It may be any text.


def gather(source: AnySource | Sequence[AnySource], config: Mapping[str, object]) -> Sources:
    paths, cells = _paths_and_cells(source)
    root = _root(paths)
    sources = Sources(root, root is not None and any(root.is_relative_to(path) for path in paths))
    names: dict[Path, list[str]] = {}

    def names_in(found: list[Path]) -> set[str]:
        names.update({path: _add(sources, path) for path in found if path not in names})
        return {name for path in found for name in names[path]}

    sources.given = names_in([path for path in paths if not path.is_dir()])
    for number, cell in enumerate(cells, 1):
        name = cell.name if cell.name not in sources.files else f"{cell.name[:-3]}_{number}.py"
        sources.files[name] = replace(cell, name=name)
    in_cells = sources.files.keys() - sources.given
    for version in VERSIONS:
        syntax = version_named(version.name, config).settings.dag_ignore_file_syntax
        found = listed_files(root, paths, syntax) if root else []
        sources.listed[version.name] = in_cells | names_in(found)
    return sources


def _paths_and_cells(source: Any) -> tuple[list[Path], list[DagFile]]:
    if is_one_file(source):
        file = as_file(source)
        return ([_full_path(file.path)], []) if file.path and file is not source else ([], [file])
    given = source if isinstance(source, list | tuple) else [source]
    paths = [_full_path(each) for each in given if _is_path(each)]
    if missing := [path for path in paths if not path.exists()]:
        raise AirtimeError(f"There is no file or folder {missing[0]}.")
    return paths, [as_file(each) for each in given if not _is_path(each)]


def _is_path(source: object) -> bool:
    is_line = isinstance(source, str) and "\n" not in source and bool(source)
    return is_line or isinstance(source, os.PathLike)


def _full_path(source: object) -> Path:
    """Links are not followed."""
    return Path(os.path.abspath(os.path.expanduser(str(source))))  # noqa: PTH100, PTH111


def _root(paths: list[Path]) -> Path | None:
    """The nearest folder above them all that is called dags, or else the one that holds them."""
    if len(drives := sorted({path.drive.upper() for path in paths})) > 1:
        raise AirtimeError(
            f"These files are on {words.listing(drives)}, so no single DAGs folder holds them all. "
            "Copy them to one drive."
        )
    if not paths:
        return None
    common = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
    return dags_folder(common) or common


def _add(sources: Sources, path: Path) -> list[str]:
    """The names of the DAG files at a path. A zip file can hold several."""
    name = path.relative_to(sources.root or path.parent).as_posix()
    try:
        files = zipped(path, name) if path.suffix == ".zip" else [replace(read(path), name=name)]
    except AirtimeError as error:
        sources.unreadable[name] = str(error)
        files = [DagFile(_words_in(path), name, path)]
    sources.files |= {file.name: file for file in files}
    return [file.name for file in files]


def _words_in(path: Path) -> str:
    """Of a file that cannot be read as Python: which it has of the words that Airflow looks for."""
    sought = ["airflow", "dag", "asset"]
    with suppress(OSError):
        if path.suffix != ".zip":
            content = path.read_bytes().lower()
            sought = [word for word in sought if word.encode() in content]
    return f"# {' '.join(sought)}\n"
