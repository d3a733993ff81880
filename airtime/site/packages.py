"""The Python that goes to the browser: Pyodide's core, and one archive of every package."""

import shutil
import subprocess
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from jupyterlite_pyodide_kernel.constants import PYODIDE_CDN_URL, PYODIDE_VERSION
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from airtime.common.errors import AirtimeError
from airtime.launcher import PACKAGE

# Each file of Pyodide's core, and its name on the site. Not every host knows what .mjs is.
CORE = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": "pyodide.asm.js",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
    "python_stdlib.zip": "python_stdlib.zip",
}
WANTED = ("airtime-kit", "ipython")
ON_DEMAND = ("pandas", "matplotlib")  # from Pyodide's own distribution, when a cell needs them
COMPILED = "rpds-py"  # the only other package that cannot do without its compiled part
NOT_FOR_A_BROWSER = ("jupyterlab", "jupyterlab-widgets", "widgetsnbextension", "jedi", "psutil")
NOT_CARRIED = (".so", ".pyd", ".dll", ".dylib", ".pyc", ".pyi", ".c", ".ipynb")


def run(*command: str | Path, cwd: Path) -> None:
    """A tool's output is shown only if it fails."""
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = "\n".join((done.stdout + done.stderr).splitlines()[-15:])
        raise AirtimeError(f"The site was not built. {Path(command[0]).stem} said:\n{said}")


def _from_nodejs(program: str) -> str:
    if not (found := shutil.which(program)):
        raise AirtimeError(f"A site needs {program}, which is not on PATH. Install Node.js.")
    return found


def fetch_core(scratch: Path) -> Path:
    """From npm, at the version that the kernel was made for. Returns its folder."""
    (scratch / "package.json").write_text("{}", encoding="utf-8")  # or npm looks higher up
    run(
        _from_nodejs("npm"),
        "install",
        "--ignore-scripts",
        f"pyodide@{PYODIDE_VERSION}",
        cwd=scratch,
    )
    return scratch / "node_modules" / "pyodide"


def add_bytecode(core: Path, folder: Path, exercises: Iterable[str]) -> None:
    """This also proves that the kit, and a teacher's modules, can be imported in Pyodide."""
    script = Path(__file__).with_name("bytecode.mjs")
    run(_from_nodejs("node"), script, core, folder, *exercises, cwd=folder)


def carried(python: str) -> list[str]:
    """What the kit and the kernel need, as it is installed here."""
    browser = {"sys_platform": "emscripten", "platform_system": "Emscripten", "os_name": "posix"}
    browser |= {"python_full_version": python, "python_version": python.rpartition(".")[0]}
    found, waiting = set[str](), list(WANTED)
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in (*found, *ON_DEMAND, *NOT_FOR_A_BROWSER):
            found.add(name)
            needs = map(Requirement, metadata.requires(name) or ())
            waiting += [
                need.name for need in needs if not need.marker or need.marker.evaluate(browser)
            ]
    return sorted(found)


def on_demand(lock: Mapping[str, Any], at_hand: Collection[str]) -> dict[str, dict[str, str]]:
    """For pandas and for matplotlib: the address and the hash of each wheel that it takes."""

    def wheels(name: str) -> Iterator[tuple[str, str]]:
        if (name := canonicalize_name(name)) not in at_hand:
            package = lock["packages"][name]
            yield f"{PYODIDE_CDN_URL}/{package['file_name']}", package["sha256"]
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
        if path.is_file() and not name.startswith("..") and not name.endswith(NOT_CARRIED)
    }


def fetch_wheels(lock: Mapping[str, Any], scratch: Path) -> list[Path]:
    """What is made for Pyodide alone, and so is not installed here."""
    info, micropip = lock["info"], f"micropip=={lock['packages']['micropip']['version']}"
    pip = (sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:")
    platform = f"--platform=pyemscripten_{info['abi_version']}_wasm32"
    run(*pip, platform, f"--python-version={info['python']}", COMPILED, micropip, cwd=scratch)
    return sorted(scratch.glob("*.whl"))
