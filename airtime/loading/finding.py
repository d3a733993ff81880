"""Where the modules that a DAG file imports are found: among the deployed files, or on disk."""

from dataclasses import dataclass, field
from pathlib import Path

from airtime.common.linux import is_spelt_as_on_disk
from airtime.loading.source import DagFile, read


@dataclass
class Modules:
    importer: DagFile
    deployed: dict[str, DagFile]
    removed: frozenset[str]
    looked_for: set[str] = field(default_factory=set)  # by top-level name
    _from_disk: dict[object, DagFile | bool] = field(default_factory=dict)

    def find(self, path: str, roots: tuple[str, ...] = ()) -> DagFile | bool:
        """A file, or True for a folder. `roots` are what the file has added to sys.path."""
        self.looked_for.add(top_level_name(path))
        for name in (path, f"plugins/{path}"):
            if name in self.removed:
                raise ModuleNotFoundError(f"{name} has been removed from the DAGs folder.")
            if name in self.deployed:
                return self.deployed[name]
            if any(other.startswith(f"{name}/") for other in self.deployed):
                return True
        if (path, roots) not in self._from_disk:
            self._from_disk[path, roots] = self._on_disk(path, roots)
        return self._from_disk[path, roots]

    def plugins(self) -> list[DagFile]:
        names = {name for name in self.deployed if name.startswith("plugins/")}
        for root in self._folders():
            names |= {path.relative_to(root).as_posix() for path in root.glob("plugins/**/*.py")}
        found = (self.find(name.removeprefix("plugins/")) for name in sorted(names))
        return [
            file for file in found if isinstance(file, DagFile) and "AirflowPlugin" in file.text
        ]

    def _folders(self) -> list[Path]:
        """The importing file's folder, the DAGs folder around it, and the project above that."""
        if (path := self.importer.path) is None:
            return []
        dags = next((folder for folder in path.parents if folder.name == "dags"), path.parent)
        return [path.parent, dags, dags.parent]

    def _on_disk(self, path: str, roots: tuple[str, ...]) -> DagFile | bool:
        """The folder above is searched only if it is a project's, with a folder called dags."""
        folders = self._folders()
        own = folders if folders and folders[1].name == "dags" else folders[:1]
        places = [(root, path) for root in (*map(Path, roots), *own, *self.importer.packages)]
        for root, name in (*places, *((root, f"plugins/{path}") for root in folders)):
            if not is_spelt_as_on_disk(root, name):
                continue
            if (root / name).is_dir():
                return True
            if name.endswith(".py") and (root / name).is_file():
                return DagFile(read(root / name).text, name, root / name)
        return False


def top_level_name(path: str) -> str:
    return path.partition("/")[0].removesuffix(".py")
