"""The Python that goes to the browser: Pyodide's core, and archives of packages."""

import gzip
import hashlib
import json
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from airtime.launcher import PACKAGE
from airtime.site import archives, node

# Each is an archive of its own, fetched from the site when one of its modules is first imported.
RARE = {
    "jsonschema": (
        "jsonschema",
        "jsonschema_specifications",
        "referencing",
        "rpds",
        "attr",
        "attrs",
    ),
    "pytz": ("pytz",),
    "yaml": ("yaml", "_yaml"),
}
ON_DEMAND = ("pandas", "matplotlib")  # from Pyodide's own distribution, when a cell needs them
DISTRIBUTION = "https://cdn.jsdelivr.net/pyodide/v{version}/full"
COMPILED = "rpds-py"  # the only other package that cannot do without its compiled part
NOT_FOR_A_BROWSER = ("ipython", "jupyterlab", "jupyterlab-widgets", "rich", "widgetsnbextension")
NOT_CARRIED = (".so", ".pyd", ".dll", ".dylib", ".pyc", ".pyi", ".c", ".ipynb", "/RECORD")
FOLDERS_NOT_CARRIED = {"tests", "web"}


def add_python(web: Path, assets: Path, modules: Mapping[str, bytes]) -> dict[str, Any]:
    """`modules` are a teacher's. Returns the settings that web/python.js starts with."""
    core, work = web / "node_modules" / "pyodide", web / "python"
    work.mkdir()
    lock = json.loads((core / "pyodide-lock.json").read_bytes())
    version = json.loads((core / "package.json").read_bytes())["version"]
    names = carried(lock["info"]["python"])
    files = installed_files(names) | archives.read(fetch_compiled(lock, work))
    files |= {f"{name}.py": source for name, source in modules.items()}
    archives.write(work / "packages.zip", files)
    archives.write(work / "stdlib.zip", archives.read(core / "python_stdlib.zip"))
    # This also proves that the kit, and a teacher's modules, can be imported in Pyodide.
    script = Path(__file__).with_name("bytecode.mjs")
    node.run(node.program("node"), script, core, work, *modules, cwd=work)
    parts = split(archives.read(work / "packages.zip"))
    packed = {name: add_asset(assets, name, archives.pack(part)) for name, part in parts.items()}
    return {
        "core": {
            "wasm": add_asset(assets, "wasm", (core / "pyodide.asm.wasm").read_bytes()),
            "stdlib": add_asset(assets, "stdlib", (work / "stdlib.zip").read_bytes()),
            "packages": packed.pop("packages"),
        },
        "rare": packed,
        "rareModules": {module: name for name, group in RARE.items() for module in group},
        "onDemand": on_demand(lock, names, DISTRIBUTION.format(version=version)),
        "lock": {"info": lock["info"], "packages": {}},
        "exercises": list(modules),
    }


def add_asset(assets: Path, name: str, content: bytes) -> dict[str, object]:
    """As web/download.js wants it. A host might inflate a file whose name ends in .gz."""
    file = assets / f"{name}-{hashlib.sha256(content).hexdigest()[:12]}.bin"
    size = file.write_bytes(gzip.compress(content, 6, mtime=0))
    return {"url": f"{assets.name}/{file.name}", "size": size}


def split(files: Mapping[str, bytes]) -> dict[str, dict[str, bytes]]:
    """Into each rare archive, and "packages" for the rest."""
    homes = {module: name for name, group in RARE.items() for module in group}
    parts: dict[str, dict[str, bytes]] = {}
    for path, content in files.items():
        parts.setdefault(homes.get(path.partition("/")[0], "packages"), {})[path] = content
    return parts


def carried(python: str) -> list[str]:
    """What the kit needs, as it is installed here."""
    browser = {"sys_platform": "emscripten", "platform_system": "Emscripten", "os_name": "posix"}
    browser |= {"python_full_version": python, "python_version": python.rpartition(".")[0]}
    found, waiting = set[str](), ["airtime-kit"]
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in (*found, *ON_DEMAND, *NOT_FOR_A_BROWSER):
            found.add(name)
            needs = map(Requirement, metadata.requires(name) or ())
            waiting += [
                need.name for need in needs if not need.marker or need.marker.evaluate(browser)
            ]
    return sorted(found)


def on_demand(
    lock: Mapping[str, Any], at_hand: Collection[str], address: str
) -> dict[str, dict[str, str]]:
    """For pandas and for matplotlib: the address and the hash of each wheel that it takes."""

    def wheels(name: str) -> Iterator[tuple[str, str]]:
        if (name := canonicalize_name(name)) not in at_hand:
            package = lock["packages"][name]
            yield f"{address}/{package['file_name']}", package["sha256"]
            for needed in package["depends"]:
                yield from wheels(needed)

    return {name: dict(wheels(name)) for name in ON_DEMAND}


def installed_files(names: Iterable[str]) -> dict[str, bytes]:
    """Without compiled parts: pendulum, PyYAML and MarkupSafe then use their plain Python."""
    files = {f"airtime/{path.relative_to(PACKAGE).as_posix()}": path for path in PACKAGE.rglob("*")}
    for name in set(names) - {"airtime-kit", COMPILED}:
        files |= {str(file): Path(file.locate()) for file in metadata.files(name) or ()}
    return {
        name: path.read_bytes()
        for name, path in files.items()
        if not name.startswith("..")
        and not name.endswith(NOT_CARRIED)
        and FOLDERS_NOT_CARRIED.isdisjoint(name.split("/")[:-1])
        and path.is_file()
    }


def fetch_compiled(lock: Mapping[str, Any], folder: Path) -> Path:
    """The wheel that is made for Pyodide alone, and so is not installed here."""
    info = lock["info"]
    pip = (sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:")
    platform = f"--platform=pyemscripten_{info['abi_version']}_wasm32"
    node.run(*pip, platform, f"--python-version={info['python']}", COMPILED, cwd=folder)
    return next(folder.glob("*.whl"))
