"""Archives, as the content of each name in them."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path


def read(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path: Path, files: Mapping[str, bytes]) -> None:
    """A zip file with no dates, so that the same files give the same bytes. It is not compressed:
    gzip of the whole is smaller, and a browser inflates that faster than Python could."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), content)


def pack(files: Mapping[str, bytes]) -> bytes:
    """What web/worker.js unpacks: a line of JSON with each file's size, and then the files."""
    names = sorted(files)
    sizes = json.dumps({name: len(files[name]) for name in names})
    return b"".join([sizes.encode(), b"\n", *(files[name] for name in names)])
