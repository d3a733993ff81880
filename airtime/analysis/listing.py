"""The files of a DAGs folder that Airflow looks at, once .airflowignore has had its say."""

import os
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

IGNORE_FILE = ".airflowignore"


class Regexp(NamedTuple):
    """Airflow 2's default. It is searched for in the path from the top of the DAGs folder."""

    pattern: re.Pattern[str]
    root: Path

    def ignores(self, path: Path) -> bool | None:
        return True if self.pattern.search(path.relative_to(self.root).as_posix()) else None


class Glob(NamedTuple):
    """Airflow 3's default, as in git. With a slash inside, it counts from its own folder."""

    pattern: GitIgnoreSpec
    anchor: Path | None

    def ignores(self, path: Path) -> bool | None:
        name = path.relative_to(self.anchor or path.parent).as_posix()
        return self.pattern.check_file(name + "/" * path.is_dir()).include


Rule = Regexp | Glob


def dags_folder(folder: Path) -> Path | None:
    """The nearest that is called dags, from this folder upwards."""
    return next((each for each in (folder, *folder.parents) if each.name == "dags"), None)


def listed_files(root: Path, wanted: Collection[Path], syntax: str) -> list[Path]:
    """Those that are wanted, or under a wanted folder. No folder is entered twice by a link."""
    ends, on_the_way = set(wanted), {folder for path in wanted for folder in path.parents}
    found, seen = [], {root.resolve()}
    inherited: dict[Path, list[Rule]] = {root: []}

    def is_listed(path: Path, rules: list[Rule]) -> bool:
        is_wanted = path in on_the_way or not ends.isdisjoint((path, *path.parents))
        return is_wanted and not _is_ignored(path, rules)

    for place, subfolders, names in os.walk(root, followlinks=True):
        folder = Path(place)
        rules = [*inherited[folder], *_rules_in(folder, dags_folder(folder) or root, syntax)]
        for name in sorted(subfolders):
            if is_listed(folder / name, rules) and (folder / name).resolve() not in seen:
                seen.add((folder / name).resolve())
                inherited[folder / name] = rules
        subfolders[:] = sorted(name for name in subfolders if folder / name in inherited)
        paths = (folder / name for name in names if name.endswith((".py", ".zip")))
        found += [path for path in paths if is_listed(path, rules) and _can_hold_code(path)]
    return found


def _can_hold_code(path: Path) -> bool:
    return path.is_file() and (path.suffix == ".py" or zipfile.is_zipfile(path))


def _rules_in(folder: Path, root: Path, syntax: str) -> Iterator[Rule]:
    """Airflow passes over a pattern that makes no sense."""
    if not (folder / IGNORE_FILE).is_file():
        return
    for line in (folder / IGNORE_FILE).read_text("utf-8", errors="replace").splitlines():
        if not (pattern := re.sub(r"\s*#.*", "", line)):
            continue
        with suppress(re.error, ValueError):
            if syntax == "regexp":
                yield Regexp(re.compile(pattern), root)
            elif pattern.strip() != "/":
                anchor = folder if "/" in pattern.rstrip("/") else None
                yield Glob(GitIgnoreSpec.from_lines([pattern]), anchor)


def _is_ignored(path: Path, rules: list[Rule]) -> bool:
    """The last rule that matches decides."""
    verdicts = (rule.ignores(path) for rule in reversed(rules))
    return next((verdict for verdict in verdicts if verdict is not None), False)
