"""Execute the notebooks and store their outputs, with a PNG for each picture and widget.

python tests/refresh.py [NOTEBOOK...]
"""

import base64
import io
import os
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

from airtime.pictures.picture import STILLS

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


def execute(notebook, folder):
    """In an empty folder, so that no question has been answered."""
    client = NotebookClient(notebook, timeout=120, record_timing=False, store_widget_state=False)
    return client.execute(cwd=str(folder), env={**os.environ, STILLS: "1"})


def smaller(png):
    image, buffer = Image.open(io.BytesIO(base64.b64decode(png))), io.BytesIO()
    image.convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE, dither=0).save(
        buffer, "png", optimize=True
    )
    return base64.b64encode(buffer.getvalue()).decode()


def prepare_for_storing(notebook):
    """No cell looks as if it had run."""
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        for part in (cell, *cell.get("outputs", ())):
            if "execution_count" in part:
                part.execution_count = None
            if "image/png" in part.get("data", ()):
                part.data["image/png"] = smaller(part.data["image/png"])


if __name__ == "__main__":
    for path in sys.argv[1:] or NOTEBOOKS:
        with tempfile.TemporaryDirectory() as folder:
            notebook = execute(nbformat.read(path, as_version=4), folder)
        prepare_for_storing(notebook)
        nbformat.write(notebook, path)
        print("refreshed", path)
