"""Where the modules that a DAG file imports are found: among the deployed files, or on disk.

The order is that of Airflow's sys.path: the folders of --path, config/, plugins/, and the DAGs
folder. A file's own sub-folder is not searched, nor is the folder above the DAGs folder.
"""

import os
import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from airtime.common.linux import is_spelt_as_on_disk
from airtime.loading.source import DagFile, archive_around, read

Found = DagFile | bool  # True is for a folder with no __init__.py
Folders = tuple[str, ...]  # a sys.path
DEPLOYED = "dags"  # stands for the DAGs folder, if that is not on disk
LEVELS_ABOVE = 3  # the DAGs folder, in which a team's own package is looked for
SETS_THE_PATH = re.compile(rb"PYTHONPATH|astro-runtime|astrocrpublic|ap-airflow")


def root_of(file: DagFile) -> Path | None:
    """The nearest folder above that is called dags, or else the one that its name starts from."""
    if not file.path:
        return None
    start = file.path.parents[min(file.name.count("/"), len(file.path.parents) - 1)]
    return next((folder for folder in file.path.parents if folder.name == "dags"), start)


@dataclass
class Modules:
    importer: DagFile
    root: Path | None = None
    deployed: dict[str, DagFile] = field(default_factory=dict)
    removed: frozenset[str] = frozenset()
    looked_for: set[str] = field(default_factory=set)  # by top-level name
    _found: dict[tuple[str, Folders], Found] = field(default_factory=dict)
    _plugins: list[DagFile] | None = None
    _from_disk: dict[tuple[Path, str], Found] = field(default_factory=dict)

    @property
    def sys_path(self) -> list[str]:
        """What a file starts with. The last stands for config/ and plugins/ as well."""
        archive = self.importer.path and archive_around(self.importer.path.parent)
        folders = [archive, *self.importer.packages, self.root or DEPLOYED]
        return [Path(folder).as_posix() for folder in folders if folder]

    def would_find_the_same(self, deployed: dict[str, DagFile], removed: frozenset[str]) -> bool:
        """With other files deployed. The disk is not read again."""
        other = replace(self, deployed=deployed, removed=removed, _found={}, _plugins=None)
        return (
            removed == self.removed
            and all(_text(other.find(*key)) == _text(old) for key, old in list(self._found.items()))
            and (
                self._plugins is None
                or [*map(_text, self._plugins)] == [*map(_text, other.plugins())]
            )
        )

    def find(self, module: str, folders: Folders) -> Found:
        """A package or a module in an earlier folder wins. A bare folder counts only at the end."""
        path = module.replace(".", "/")
        self.looked_for.add(top_level_name(path))
        if (module, folders) not in self._found:
            names = (f"{path}/__init__.py", f"{path}.py")
            files = (
                self._look(folder, name) for folder in self._searched(folders) for name in names
            )
            bare = (self._look(folder, path) for folder in self._searched(folders))
            self._found[module, folders] = next(filter(None, files), False) or any(bare)
        return self._found[module, folders]

    def _searched(self, folders: Folders) -> list[Path]:
        root, searched = self.root or Path(DEPLOYED), []
        for folder in (Path(os.path.normpath(each)) for each in folders):
            if folder == root:
                searched += [
                    home / name for name in ("config", "plugins") for home in self._homes()
                ]
            searched.append(folder)
        return searched

    def _homes(self) -> list[Path]:
        """Where Airflow's own folder may be. A root with another name than dags may be it."""
        root = self.root or Path(DEPLOYED)
        return [root.parent] if root.name == "dags" else [root, root.parent]

    def _look(self, folder: Path, name: str) -> Found:
        """A deployed file takes the place of the one on disk."""
        root, known_as = self.root or Path(DEPLOYED), name
        is_plugin = folder.name == "plugins" and folder.parent in self._homes()
        if is_plugin or folder.is_relative_to(root):
            known_as = (
                f"plugins/{name}" if is_plugin else (folder / name).relative_to(root).as_posix()
            )
            if known_as in self.removed:
                raise ModuleNotFoundError(f"{known_as} has been removed from the DAGs folder.")
            if known_as in self.deployed:
                return self.deployed[known_as]
            if not name.endswith(".py") and any(
                n.startswith(f"{known_as}/") for n in self.deployed
            ):
                return True
        if (folder, name) not in self._from_disk:
            self._from_disk[folder, name] = folder.is_absolute() and _on_disk(
                folder, name, known_as
            )
        return self._from_disk[folder, name]

    def plugins(self) -> list[DagFile]:
        if self._plugins is None:
            folders = [home / "plugins" for home in self._homes()]
            names = {
                (folders[0], n[len("plugins/") :])
                for n in self.deployed
                if n.startswith("plugins/")
            }
            for folder in filter(Path.is_absolute, folders):
                names |= {(folder, p.relative_to(folder).as_posix()) for p in folder.rglob("*.py")}
            kept = (pair for pair in sorted(names) if f"plugins/{pair[1]}" not in self.removed)
            found = (self._look(*pair) for pair in kept)
            self._plugins = [
                f for f in found if isinstance(f, DagFile) and "AirflowPlugin" in f.text
            ]
        return self._plugins

    def elsewhere(self, module: str, wanted_by: Path | None) -> Path | None:
        """The folder of the repository that has a module which Airflow does not find."""
        if not self.root or not wanted_by:
            return None
        inside = [each for each in wanted_by.parents if each.is_relative_to(self.root)]
        above = self.root.parents[:LEVELS_ABOVE]
        for folder in (*inside, *(each / sub for each in above for sub in ("", "src"))):
            with suppress(OSError):
                path = folder.joinpath(*module.split("."))
                files = (path.with_suffix(".py"), path / "__init__.py")
                holds_it = wanted_by.is_relative_to(path) and folder == self.root.parent
                if holds_it or any(each.is_file() and each != wanted_by for each in files):
                    return folder
        return None

    def project_sets_the_path(self) -> bool:
        """Whether the project's image may have more folders on its path, as Astronomer's has."""
        files = (
            file
            for home in self._homes()
            for pattern in ("Dockerfile*", "*compose*.y*ml")
            for file in home.glob(pattern)
        )
        with suppress(OSError):
            return any(SETS_THE_PATH.search(file.read_bytes()) for file in files)
        return False


def _text(found: Found) -> object:
    return (found.name, found.text) if isinstance(found, DagFile) else found


def _on_disk(folder: Path, name: str, known_as: str) -> Found:
    path = folder / name
    if archive := archive_around(folder):
        inside = zipfile.Path(archive, path.relative_to(archive).as_posix())
        is_folder = zipfile.Path(archive, f"{path.relative_to(archive).as_posix()}/").exists()
        is_file = inside.exists()
    elif is_spelt_as_on_disk(folder, name):
        is_folder, is_file = path.is_dir(), path.is_file()
    else:
        return False
    if name.endswith(".py"):
        return is_file and DagFile(read(path).text, known_as, path)
    return is_folder


def top_level_name(path: str) -> str:
    return path.partition("/")[0].removesuffix(".py")
