"""From the folders, paths and cells that were given, to the files of one DAGs folder."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from airtime.analysis.folder.listing import python_files
from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.loading.source import AnySource, DagFile, as_file, read
from airtime.versions import VERSIONS


def is_folder(source: object) -> bool:
    is_path = isinstance(source, str | os.PathLike)
    return is_path and os.path.isdir(os.path.expanduser(str(source)))  # noqa: PTH111, PTH112


@dataclass
class Sources:
    """Each file goes by its path from the folder that holds them all."""

    folders: list[Path]
    root: Path | None = None
    files: dict[str, DagFile] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)  # with the reason
    listed: dict[str, set[str]] = field(default_factory=dict)  # what each version looks at

    @property
    def import_folders(self) -> list[Path]:
        """Airflow imports from the DAGs folder, and from the plugins folder beside it."""
        roots = [*self.folders, *filter(None, [self.root])]
        plugins = [root.parent / "plugins" for root in roots]
        return list(dict.fromkeys([*roots, *filter(Path.is_dir, plugins)]))


def gather(given: Sequence[AnySource]) -> Sources:
    folders, named, cells = [], [], []
    for source in given:
        if is_folder(source):
            folders.append(_full_path(source))
        elif isinstance(source, os.PathLike) or (isinstance(source, str) and "\n" not in source):
            named.append(_full_path(source))
        else:
            cells.append(as_file(source))
    if missing := [path for path in named if not path.exists()]:
        raise AirtimeError(f"There is no file or folder {missing[0]}.")
    homes = [*folders, *(path.parent for path in named)]
    if len(drives := sorted({home.drive.upper() for home in homes})) > 1:
        raise AirtimeError(
            f"These files are on {words.listing(drives)}, so no single DAGs folder holds them all. "
            "Copy them to one drive."
        )
    root = Path(os.path.commonpath(homes)) if homes else None
    sources = Sources(folders, root)
    for version in VERSIONS:
        paths = [*named, *(path for folder in folders for path in python_files(folder, version))]
        sources.listed[version.name] = {_add(sources, path) for path in paths}
    for number, cell in enumerate(cells, 1):
        name = cell.name if cell.name not in sources.files else f"{cell.name[:-3]}_{number}.py"
        sources.files[name] = replace(cell, name=name)
        for names in sources.listed.values():
            names.add(name)
    return sources


def _full_path(source: object) -> Path:
    return Path(os.path.abspath(Path(str(source)).expanduser()))  # noqa: PTH100  Links stay.


def _add(sources: Sources, path: Path) -> str:
    name = path.relative_to(sources.root or path.parent).as_posix()
    if name not in sources.files:
        try:
            sources.files[name] = replace(read(path), name=name)
        except AirtimeError as error:
            sources.unreadable[name] = str(error)
    return name
