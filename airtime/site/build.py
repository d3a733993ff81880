"""`airtime site`: put the pages, their scripts and Python into one folder."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.site import html, node, packages, pages, returning

RECORD = ".airtime-site"  # lists the files of a build, so that the next one removes no others
HEAD = "<!-- scripts and styles -->"  # their names are known only once they are made
# Pyodide's code for Node.js is never reached in a browser.
WORKER = (
    "--format=iife",
    "--external:node:*",
    "--external:ws",
    "--define:import.meta.url=location.href",
)


def build(folder: Path, included: Sequence[Path] = ()) -> None:
    """The folder is touched only once the whole site has been made elsewhere."""
    if folder.exists() and any(folder.iterdir()) and not (folder / RECORD).exists():
        raise AirtimeError(
            f"{folder} has files, and is not a site that airtime built. Name a new folder."
        )
    node.program("npm")
    os.environ["MPLBACKEND"] = "agg"  # or a notebook's plt.show() would open a window
    modules = _modules(included)
    planned = pages.site(included)
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(1) as beside:
        scratch = Path(temporary)
        site = scratch / "site"
        (site / "assets").mkdir(parents=True)
        head = beside.submit(_add_assets, scratch, site / "assets", modules)
        write_pages(site, html.render(planned, HEAD), head.result())
        publish(site, folder)


def _modules(included: Sequence[Path]) -> dict[str, bytes]:
    """A teacher's .py files, by the name that imports each."""
    modules: dict[str, bytes] = {}
    taken = {"airtime", *sys.stdlib_module_names, *metadata.packages_distributions()}
    for file in (file for file in included if file.suffix == ".py"):
        if file.stem in (*taken, *modules) or not file.stem.isidentifier():
            raise AirtimeError(f"Python could not import {file.name} by that name. Rename it.")
        modules[file.stem] = file.read_bytes()
    return modules


def _add_assets(scratch: Path, assets: Path, modules: Mapping[str, bytes]) -> str:
    web = node.install(scratch)
    return add_scripts(web, assets, packages.add_python(web, assets, modules))


def add_scripts(web: Path, assets: Path, settings: Mapping[str, Any]) -> str:
    """Returns the tags that a page's head needs."""
    node.esbuild(web, "worker.js", *WORKER, "--outfile=bundled/worker.js")
    worker = packages.add_asset(assets, "worker", (web / "bundled" / "worker.js").read_bytes())
    names = ("--entry-names=[name]-[hash]", "--chunk-names=part-[hash]")
    node.esbuild(
        web, "main.js", "site.css", "--format=esm", "--splitting", *names, f"--outdir={assets}"
    )
    (script,) = assets.glob("main-*.js")
    styles = [*assets.glob("main-*.css"), *assets.glob("site-*.css")]
    data = json.dumps({**settings, "core": settings["core"] | {"worker": worker}})
    data = data.replace("<", "\\u003c")
    return "\n".join(
        [
            *(f'<link rel="stylesheet" href="assets/{style.name}">' for style in styles),
            f'<script type="application/json" id="settings">{data}</script>',
            f'<script type="module" src="assets/{script.name}"></script>',
        ]
    )


def write_pages(site: Path, texts: Mapping[str, str], head: str) -> None:
    for name, text in texts.items():
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text(text.replace(HEAD, head, 1), encoding="utf-8")
    returning.provide_for(site)
    (site / ".nojekyll").touch()  # or GitHub Pages leaves out names that begin with "_"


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
