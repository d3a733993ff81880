"""One diff for many files, which `git apply` takes. No file is written."""

import difflib
import io
import re
import tokenize
from collections.abc import Iterator, Mapping
from pathlib import Path

RENAMES = "For plain renames, use ruff: ruff check --select AIR3,F401 --fix --unsafe-fixes"


def patch(edits: Mapping[Path, str], root: Path) -> bytes:
    """Paths count from the working folder if it holds all the files, and else from `root`."""
    texts = {path.resolve(): text for path, text in edits.items()}
    base = Path.cwd().resolve()
    if not all(path.is_relative_to(base) for path in texts):
        base = root.resolve()
    return b"".join(
        line
        for path, text in sorted(texts.items())
        if path.is_relative_to(base)
        for line in _diff(path.relative_to(base).as_posix(), path.read_bytes(), text)
    )


def _diff(name: str, before: bytes, text: str) -> Iterator[bytes]:
    old = io.BytesIO(before).readlines()
    encoding, _ = tokenize.detect_encoding(io.BytesIO(before).readline)
    new = _with_endings_of(old, io.BytesIO(text.encode(encoding)).readlines())
    was, now = (_quoted(f"{side}/{name}") for side in "ab")
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, was, now):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(name: str) -> bytes:
    """As git writes a name. After one with a space, a tab says where it ends."""
    plain = name.encode(errors="surrogateescape")
    escaped = re.sub(rb'[^ -~]|["\\]', lambda found: b"\\%03o" % found[0][0], plain)
    return (plain if escaped == plain else b'"%s"' % escaped) + b"\t" * (" " in name)


def _with_endings_of(old: list[bytes], new: list[bytes]) -> list[bytes]:
    """A line that stays keeps its own ending. A new one gets that of the file's first line."""
    ending = b"\r\n" if old[0].endswith(b"\r\n") else b"\n"
    lines = [line.replace(b"\n", ending) for line in new]
    plain = [line.replace(b"\r\n", b"\n") for line in old]
    for source, target, size in difflib.SequenceMatcher(None, plain, new).get_matching_blocks():
        lines[target : target + size] = old[source : source + size]
    return lines
