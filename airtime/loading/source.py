"""The text of a DAG file, from wherever a learner has it."""

import os
import re
import textwrap
import zipfile
import zlib
from dataclasses import dataclass, replace
from importlib.util import decode_source
from pathlib import Path, PurePosixPath

from airtime.common.errors import AirtimeError
from airtime.common.words import printable

MAX_BYTES = 1_000_000


@dataclass(frozen=True, repr=False)
class DagFile:
    """What a %%dag cell binds. `name` is its path in the DAGs folder."""

    text: str
    name: str = "dag.py"
    path: Path | None = None  # on disk, where its neighbours are
    packages: tuple[Path, ...] = ()  # more folders that it may import from

    @property
    def location(self) -> str:
        return (self.path or PurePosixPath("dags", self.name)).as_posix()

    def replace(self, old: str, new: str) -> "DagFile":
        """The same file after an edit."""
        if old not in self.text:
            raise AirtimeError(f"{self.name} does not contain {old!r}, so nothing would change.")
        return replace(self, text=self.text.replace(old, new))

    def __repr__(self) -> str:
        return printable(self.text)


AnySource = str | os.PathLike[str] | DagFile


def as_file(source: AnySource, name: str | None = None) -> DagFile:
    if isinstance(source, str) and re.fullmatch(r"[^\n]+\.py", source.strip()):
        source = source.strip()
        source = Path(source)
    if isinstance(source, os.PathLike):
        source = read(Path(source))
    elif isinstance(source, str):
        _check_size("This text", len(source))
        text = source.removeprefix("\ufeff").replace("\r\n", "\n")
        source = DagFile(textwrap.dedent(text))
    elif not isinstance(source, DagFile):
        raise AirtimeError(
            f"A DAG file is text, a path or the name of a %%dag cell, not {type(source).__name__}."
        )
    return source if name is None else replace(source, name=file_name(name))


def file_name(name: object) -> str:
    path = PurePosixPath(str(name).replace("\\", "/"))
    if path.suffix != ".py":
        raise AirtimeError(f"Airflow reads only files that end in .py, and {name!r} does not.")
    return str(path)


def read(path: Path) -> DagFile:
    path = path.expanduser().absolute()
    try:
        text = decode_source(_bytes_of(path))
    except OSError as error:
        raise AirtimeError(f"Cannot read {path}: {error.strerror}.") from None
    except (SyntaxError, UnicodeError) as error:
        raise AirtimeError(f"Python cannot read {path.name} ({error}). Save it as UTF-8.") from None
    name = f"plugins/{path.name}" if path.parent.name == "plugins" else path.name
    return DagFile(text, name, path)


def zipped(path: Path, name: str) -> list[DagFile]:
    """The files that Airflow reads in a zip file: those at its top. `name` is the zip file's."""
    try:
        with zipfile.ZipFile(path) as archive:
            inside = [each for each in archive.namelist() if re.fullmatch(r"[^/]+\.py", each)]
    except (OSError, zipfile.BadZipFile) as error:
        raise AirtimeError(f"Cannot read the zip file {path}: {error}.") from None
    return [replace(read(path / each), name=f"{name}/{each}") for each in sorted(inside)]


def archive_around(path: Path) -> Path | None:
    """The zip file that a path leads into, as jobs.zip/sales.py does."""
    zips = (each for each in (path, *path.parents) if each.suffix == ".zip")
    return next(filter(Path.is_file, zips), None)


def _bytes_of(path: Path) -> bytes:
    if not (around := archive_around(path.parent)):
        _check_size(path.name, path.stat().st_size)
        return path.read_bytes()
    try:
        with zipfile.ZipFile(around) as archive:
            member = archive.getinfo(path.relative_to(around).as_posix())
            _check_size(path.name, member.file_size)
            return archive.read(member)
    except (KeyError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise AirtimeError(f"Cannot read {path}: {error}.") from None


def package_folder(folder: str | os.PathLike[str]) -> Path:
    path = Path(folder).expanduser().absolute()
    if not path.is_dir():
        raise AirtimeError(f"There is no folder {path} to import your packages from.")
    return path


def _check_size(what: str, size: int) -> None:
    if size > MAX_BYTES:
        raise AirtimeError(f"{what} has {size:,} bytes, and a DAG file may have {MAX_BYTES:,}.")
