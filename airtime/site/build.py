"""`airtime site`: put JupyterLite, Python, the notebooks and a front page into one folder."""

import hashlib
import json
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.course.lessons import LESSONS
from airtime.exercises.including import include
from airtime.launcher import NOTEBOOKS
from airtime.site import archives, lite, packages, pages
from airtime.site.front import front_page
from airtime.site.pages import Notebook

STATIC = Path(__file__).with_name("static")
RECORD = ".airtime-site"  # lists the files of a build, so that the next one removes no others


def build(folder: Path, included: Sequence[Path] = ()) -> None:
    """The folder is touched only once the whole site has been made elsewhere."""
    if folder.exists() and any(folder.iterdir()) and not (folder / RECORD).exists():
        raise AirtimeError(
            f"{folder} has files, and is not a site that airtime built. Name a new folder."
        )
    notebooks = gather(included)
    modules = _modules(included)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        core = packages.fetch_core(scratch)
        site = lite.build(notebooks, scratch)
        shutil.copytree(STATIC, site / "airtime")
        lite.configure(site, _add_python(site, core, modules, scratch))
        (site / "index.html").write_text(front_page(notebooks), encoding="utf-8")
        (site / ".nojekyll").touch()  # or GitHub Pages leaves out names that begin with "_"
        publish(site, folder)


def gather(included: Sequence[Path]) -> dict[str, Notebook]:
    """Every page, by name. A file of exercises gets one, unless a notebook has its name."""
    notebooks = {name: pages.read(NOTEBOOKS / f"{name}.ipynb") for name in LESSONS}
    notebooks[pages.PASTE] = pages.paste_page()
    written = {file.stem for file in included if file.suffix == ".ipynb"}
    for file in included:
        if file.suffix not in (".py", ".ipynb"):
            raise AirtimeError(f"--include takes a .py file or a notebook, and {file} is neither.")
        if file.stem in notebooks and (file.suffix == ".ipynb" or file.stem not in written):
            raise AirtimeError(f"The site already has a page called {file.stem}. Rename {file}.")
        if file.suffix == ".ipynb":
            notebooks[file.stem] = pages.read(file)
            continue
        added = include(file)
        if (added.questions or added.challenges) and file.stem not in written:
            notebooks[file.stem] = pages.exercises_page(added)
    return notebooks


def _modules(included: Sequence[Path]) -> dict[str, bytes]:
    """A teacher's .py files, by the name that imports each."""
    modules: dict[str, bytes] = {}
    taken = {"airtime", *sys.stdlib_module_names, *metadata.packages_distributions()}
    for file in (file for file in included if file.suffix == ".py"):
        if file.stem in (*taken, *modules) or not file.stem.isidentifier():
            raise AirtimeError(f"Python could not import {file.name} by that name. Rename it.")
        modules[file.stem] = file.read_bytes()
    return modules


def _add_python(
    site: Path, core: Path, modules: Mapping[str, bytes], scratch: Path
) -> dict[str, Any]:
    """Returns the settings that static/kernel.js starts it with."""
    folder = site / "airtime"
    for name, published in packages.CORE.items():
        shutil.copyfile(core / name, folder / published)
    lock = json.loads((core / "pyodide-lock.json").read_bytes())
    names = packages.carried(lock["info"]["python"])
    files = packages.installed_files(names)
    for wheel in (*lite.kernel_wheels(site), *packages.fetch_wheels(lock, scratch)):
        files |= archives.read(wheel)
    files |= {f"{name}.py": source for name, source in modules.items()}
    archive = folder / "packages.zip"
    archives.write(archive, files)
    packages.add_bytecode(core, folder, modules)
    return {
        "archive": f"{archive.name}?{hashlib.sha256(archive.read_bytes()).hexdigest()[:12]}",
        "lock": {"info": lock["info"], "packages": {}},
        "onDemand": packages.on_demand(lock, names),
        "exercises": list(modules),
    }


def publish(site: Path, folder: Path) -> None:
    """What somebody else put in the folder, such as a CNAME file, stays."""
    record = folder / RECORD
    old = set(record.read_text(encoding="utf-8").splitlines()) if record.exists() else set()
    new = {path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()}
    folder.mkdir(parents=True, exist_ok=True)
    record.write_text("\n".join(sorted(old | new)), encoding="utf-8")
    shutil.copytree(site, folder, dirs_exist_ok=True)
    for path in list(folder.rglob("*")):
        if path.relative_to(folder).as_posix() in old - new:
            path.unlink()
    record.write_text("\n".join(sorted(new)), encoding="utf-8")
