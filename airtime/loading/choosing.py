"""Which version of Airflow a file was written for."""

import ast
from collections.abc import Callable, Iterator

from airtime.loading.catalogue import spellings
from airtime.loading.source import DagFile
from airtime.model.loaded import Loaded, Use
from airtime.versions import VERSIONS, Version


def version_for(file: DagFile, loaded_on: Callable[[Version], Loaded] | None = None) -> Version:
    """The newest that has what the file imports.

    Given `loaded_on`, it is the newest of those that does not reject the file. If they all do, it
    is one that has the file's spellings, so the error that is shown is the file's real mistake.
    """
    imports = list(_imports(file.text))
    lacking = {version.name: _faults(imports, version) for version in VERSIONS}
    fewest = min(lacking.values())
    fitting = [version for version in reversed(VERSIONS) if lacking[version.name] == fewest]
    if not loaded_on or len(fitting) == 1:
        return fitting[0]
    for version in fitting:
        loaded = loaded_on(version)
        if not (loaded.problem and loaded.problem.certain) or loaded.unregistered:
            return version
    return min(fitting, key=lambda version: _faults(list(loaded_on(version).uses), version))


def _faults(uses: list[Use], version: Version) -> int:
    return sum(bool(spellings.fault(use, version)) for use in uses)


def _imports(text: str) -> Iterator[Use]:
    """Those from Airflow that always run. One under `try` or `if` may be for another version."""
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for node in statements:
        if isinstance(node, ast.Import):
            names = (alias.name for alias in node.names)
            yield from (Use("", "module", "", name) for name in names if _is_airflows(name))
        elif isinstance(node, ast.ImportFrom) and _is_airflows(module := node.module or ""):
            yield Use("", "module", "", module)
            yield from (Use("", "name", module, alias.name) for alias in node.names)


def _is_airflows(module: str) -> bool:
    return module.partition(".")[0] == "airflow"
