"""Run a page's cells, and keep what each shows."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from airtime.common.markup import escape
from airtime.course.lessons import LESSONS
from airtime.exercises.progress import ProgressStore
from airtime.exercises.workspace import workspace
from airtime.site import prose, stills
from airtime.site.browser import IN_THE_BROWSER
from airtime.site.pages import Cell, Page
from airtime.site.shell import Shell
from airtime.widgets.explorer.widget import Explorer

MAGIC = re.compile(r"\s*%%(dag|edit|repair) +(\w+)")
SETUP = re.compile(r"import airtime *(#.*)?")
PICTURE = re.compile("<img|<svg|airtime-widget")


class Block(NamedTuple):
    """A cell, as HTML."""

    kind: str  # "prose", or a cell's data-kind
    html: str  # the prose, or the highlighted source
    key: str = ""
    output: str = ""
    saved: Sequence[str] = ()  # the addresses of images that only the notebook has


def blocks(page: Page, pages: Sequence[Page]) -> list[Block]:
    made: list[Block] = []
    shell, wants_frames = Shell(), page.name == LESSONS[0]
    notebook = (page.file or Path()).absolute()
    with _as_a_new_learner():
        for cell in page.cells:
            source = cell["source"]
            if cell["cell_type"] == "markdown":
                image = partial(prose.image_address, notebook, cell.get("attachments", {}))
                made.append(Block("prose", prose.text(source, partial(_link, page, pages), image)))
            elif cell["cell_type"] == "raw":
                made.append(Block("prose", f"<pre>{escape(source)}</pre>"))
            else:
                output = ""
                for shown in shell.run(source, unasked=True):
                    if "widget" not in shown:
                        output += shown["html"]
                        continue
                    widget = shell.widget(shown["widget"])
                    if wants_frames and isinstance(widget, Explorer):
                        output, wants_frames = output + stills.frames(widget), False
                    else:
                        output += stills.still(widget)
                saved = _saved(cell) if page.kind == "teacher" else []
                saved *= not PICTURE.search(output)
                key = _key(cell, [block.key for block in made])
                made.append(Block(_kind(source), prose.highlighted(source), key, output, saved))
    return made


@contextmanager
def _as_a_new_learner() -> Iterator[None]:
    """The page shows no answers of whoever builds it, and a cell leaves no file behind."""
    before = workspace().progress
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        workspace().progress = ProgressStore(Path(folder) / "progress", where=IN_THE_BROWSER)
        try:
            yield
        finally:
            workspace().progress = before


def _kind(source: str) -> str:
    if magic := MAGIC.match(source):
        return "repair" if magic[1] == "repair" else "file"
    return "setup" if SETUP.fullmatch(source.strip()) else "kit"


def _key(cell: Cell, taken: Sequence[str]) -> str:
    """A learner's edits are kept under it, so it should be the same in the next build."""
    magic = MAGIC.match(cell["source"])
    key: str = magic[2] if magic else cell.get("id", "cell")
    free, number = key, 1
    while free in ("scratch", *taken):
        number += 1
        free = f"{key}-{number}"
    return free


def _saved(cell: Cell) -> list[str]:
    images = (prose.embedded(output.get("data", {})) for output in cell.get("outputs", ()))
    return list(filter(None, images))


def _link(origin: Page, pages: Sequence[Page], address: str) -> str:
    """A link to a notebook leads to its page. Of two with one name, to that of the same author."""
    parts = urlsplit(address)
    if parts.scheme or parts.netloc:
        return address if parts.scheme in ("", "http", "https", "mailto") else "#"
    name, by_teacher = Path(unquote(parts.path)).name, origin.kind == "teacher"
    for page in sorted(pages, key=lambda page: (page.kind == "teacher") != by_teacher):
        if page.file and page.file.name == name:
            return page.address + (parts.fragment and f"#{parts.fragment}")
    return address
