"""JupyterLite, built and set up as one plain notebook to a page."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jupyterlite_pyodide_kernel.constants import PYODIDE_KERNEL_PLUGIN_ID

from airtime.site.packages import run
from airtime.site.pages import Notebook, for_the_site

EXTENSIONS = ("@jupyterlite/pyodide-kernel-extension", "@jupyter-widgets/jupyterlab-manager")
# The kernel installs each of these unless it is told that they are there.
AT_HAND = ("micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython")
SWITCHED_OFF = (
    # Its shared folder of files works only over https, and sends a file's content to the host
    # whenever the browser passes it by, as after a forced reload.
    "@jupyterlite/application-extension:service-worker-manager",
    "@jupyterlab/cell-toolbar-extension",
    "@jupyter-notebook/notebook-extension:scroll-output",
)
NOT_IN_THE_TOOLBAR = (
    "save",
    "cut",
    "copy",
    "paste",
    "run",
    "interrupt",
    "restart-and-run",
    "cellType",
    "kernelName",
    "executionProgress",
    "kernelStatus",
)
SETTINGS = {
    "@jupyter-notebook/application-extension:top": {"visible": "no"},
    "@jupyterlab/notebook-extension:panel": {
        "toolbar": [
            *({"name": name, "disabled": True} for name in NOT_IN_THE_TOOLBAR),
            {"name": "insert", "label": "Add a cell"},
            {"name": "restart", "label": "Restart Python"},
        ]
    },
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    "@jupyterlab/apputils-extension:sessionDialogs": {"skipKernelRestartDialog": True},
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},  # static/copies.js saves
    "@jupyterlab/notebook-extension:tracker": {
        "windowingMode": "none",
        "showEditorForReadOnlyMarkdown": False,
    },
}
HEAD = """<link rel="stylesheet" href="../airtime/lesson.css">
<script type="module" src="../airtime/lesson.js"></script>
"""


def build(notebooks: Mapping[str, Notebook], scratch: Path) -> Path:
    """Returns the folder of the site."""
    contents, site = scratch / "lite" / "files", scratch / "site"
    contents.mkdir(parents=True)
    for name, notebook in notebooks.items():
        text = json.dumps(for_the_site(notebook))
        (contents / f"{name}.ipynb").write_text(text, encoding="utf-8")
    command = (sys.executable, "-m", "jupyterlite_core", "build", "--apps=notebooks")
    slim = ("--no-sourcemaps", "--no-unused-shared-packages")
    run(*command, *slim, "--output-dir", site, cwd=contents.parent)
    return site


def kernel_wheels(site: Path) -> list[Path]:
    """The kernel's own Python. Of its two stand-ins for ipywidgets' extension, the later wins."""
    return sorted((site / "extensions" / EXTENSIONS[0]).rglob("*.whl"))


def configure(site: Path, python: Mapping[str, Any]) -> None:
    file = site / "jupyter-lite.json"
    content = json.loads(file.read_bytes())
    config = content["jupyter-config-data"]
    kernel = {
        "pyodideUrl": "./airtime/kernel.js",
        "disablePyPIFallback": True,
        "loadPyodideOptions": {"packages": AT_HAND, "airtime": python},
    }
    config |= {
        "exposeAppInBrowser": True,
        "federated_extensions": [
            each for each in config["federated_extensions"] if each["name"] in EXTENSIONS
        ],
        "disabledExtensions": SWITCHED_OFF,
        "litePluginSettings": {PYODIDE_KERNEL_PLUGIN_ID: kernel},
        "settingsOverrides": SETTINGS,
    }
    file.write_text(json.dumps(content, indent=1), encoding="utf-8")
    page = site / "notebooks" / "index.html"
    html = page.read_text(encoding="utf-8")
    page.write_text(html.replace("</head>", f"{HEAD}</head>"), encoding="utf-8")
