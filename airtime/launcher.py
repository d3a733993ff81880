"""Open the lessons in JupyterLab."""

import hashlib
import json
import os
from pathlib import Path

from airtime.common.errors import AirtimeError
from airtime.common.files import write_whole
from airtime.course.lessons import LESSONS

PACKAGE = Path(__file__).parent
# A checkout has its lessons beside the package. An installed kit has them inside it.
IS_INSTALLED = (PACKAGE / "notebooks").is_dir()
NOTEBOOKS = (PACKAGE if IS_INSTALLED else PACKAGE.parent) / "notebooks"
USUAL_FOLDER = "~/airtime-lessons"
RECORD = ".airtime-lessons.json"  # a hash of each notebook, as it was copied


def lessons_in(folder: str | None) -> Path:
    """The folder to open. An installed kit's lessons are copied out."""
    if not IS_INSTALLED and folder is None:
        return NOTEBOOKS
    target = Path(folder or USUAL_FOLDER).expanduser().absolute()
    try:
        kept = copy_lessons(NOTEBOOKS, target)
    except OSError as error:
        raise AirtimeError(f"Cannot copy the lessons to {target}: {error}. Try --folder.") from None
    print(f"Your lessons are in {target}.")
    for name in kept:
        print(f"{name} has your changes, so it is kept. Rename it to get this release's too.")
    return target


def copy_lessons(source: Path, target: Path) -> list[str]:
    """Returns the notebooks that have a newer release, but that the learner has changed."""
    target.mkdir(parents=True, exist_ok=True)
    before = _recorded(target / RECORD)
    copied, kept = dict(before), []
    for notebook in sorted(source.glob("*.ipynb")):
        copy, released = target / notebook.name, _hash(notebook)
        present = _hash(copy) if copy.exists() else None
        if present in (None, released, copied.get(notebook.name)):
            if present != released:
                write_whole(copy, notebook.read_bytes())
            copied[notebook.name] = released
        elif copied.get(notebook.name) != released:
            kept.append(notebook.name)
    if copied != before:
        write_whole(target / RECORD, json.dumps(copied).encode())
    return kept


def _recorded(record: Path) -> dict[str, str]:
    """Without a record, every notebook that differs counts as the learner's, and is kept."""
    try:
        return dict(json.loads(record.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def launch(folder: Path, options: list[str]) -> None:
    """The settings in jupyter/ switch off the question about news, and add `widgets.saving`."""
    from jupyterlab.labapp import LabApp

    settings = [os.environ.get("JUPYTER_CONFIG_PATH"), str(PACKAGE / "jupyter")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    first = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{LESSONS[0]}.ipynb"]
    LabApp.launch_instance([*first, *options])  # type: ignore[no-untyped-call]
