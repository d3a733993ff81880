"""The files of a DAGs folder that Airflow looks at, once .airflowignore has had its say."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from airtime.versions import AIRFLOW_2, Version

IGNORE_FILE = ".airflowignore"


class Regexp(NamedTuple):
    """Airflow 2's rule. It is searched for in the path from the top of the DAGs folder."""

    pattern: re.Pattern[str]
    root: Path

    def ignores(self, path: Path) -> bool | None:
        return True if self.pattern.search(path.relative_to(self.root).as_posix()) else None


class Glob(NamedTuple):
    """Airflow 3's rule, which is git's. With a slash inside, it counts from its own folder."""

    pattern: GitIgnoreSpec
    anchor: Path | None

    def ignores(self, path: Path) -> bool | None:
        name = path.relative_to(self.anchor or path.parent).as_posix()
        return self.pattern.check_file(name + "/" * path.is_dir()).include


Rule = Regexp | Glob


def python_files(root: Path, version: Version) -> list[Path]:
    """Links are followed, but no folder is entered twice."""
    found, seen = [], {root.resolve()}
    inherited: dict[Path, list[Rule]] = {root: []}
    for place, subfolders, names in os.walk(root, followlinks=True):
        folder = Path(place)
        rules = [*inherited[folder], *_rules_in(folder, root, version)]
        for name in sorted(subfolders):
            if _is_ignored(folder / name, rules) or (folder / name).resolve() in seen:
                subfolders.remove(name)
            else:
                seen.add((folder / name).resolve())
                inherited[folder / name] = rules
        paths = (folder / name for name in names if name.endswith(".py"))
        found += [path for path in paths if path.is_file() and not _is_ignored(path, rules)]
    return sorted(found, key=lambda path: path.parts)  # Windows would ignore capitals


def _rules_in(folder: Path, root: Path, version: Version) -> Iterator[Rule]:
    """Airflow passes over a pattern that makes no sense."""
    if not (folder / IGNORE_FILE).is_file():
        return
    for line in (folder / IGNORE_FILE).read_text("utf-8", errors="replace").splitlines():
        if not (pattern := re.sub(r"\s*#.*", "", line)):
            continue
        with suppress(re.error, ValueError):
            if version.name == AIRFLOW_2.name:
                yield Regexp(re.compile(pattern), root)
            elif pattern.strip() != "/":
                anchor = folder if "/" in pattern.rstrip("/") else None
                yield Glob(GitIgnoreSpec.from_lines([pattern]), anchor)


def _is_ignored(path: Path, rules: list[Rule]) -> bool:
    """The last rule that matches decides."""
    verdicts = (rule.ignores(path) for rule in reversed(rules))
    return next((verdict for verdict in verdicts if verdict is not None), False)
