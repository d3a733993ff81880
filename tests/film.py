"""Film the first lesson's sliders in JupyterLab, for the README.

python tests/film.py
"""

import io
import tempfile
from pathlib import Path

import lab
from helpers import ROOT
from PIL import Image

# A slider, a key, and how often it is pressed. They end where they began, so that the film loops.
MOVES = [
    ("now", "ArrowRight", 16),
    ("unpaused", "ArrowRight", 16),
    ("catchup", "ArrowRight", 1),
    ("unpaused", "ArrowLeft", 16),
    ("catchup", "ArrowLeft", 1),
    ("now", "ArrowLeft", 16),
]
STEP, REST = 110, 1300  # milliseconds


def frames(page):
    explorer = page.locator(".airtime-explorer").first
    for name, key, presses in MOVES:
        for press in range(1, presses + 1):
            explorer.get_by_role("slider", name=name).press(key)
            page.wait_for_timeout(400)
            picture = Image.open(io.BytesIO(explorer.screenshot())).convert("RGB")
            yield picture, REST if press == presses else STEP


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        lab.server(Path(folder)) as info,
        lab.browser() as chromium,
    ):
        pictures, times = zip(*frames(lab.open_lesson(chromium, info, height=800)), strict=True)
    palette = pictures[len(pictures) // 2].quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (picture.quantize(palette=palette, dither=0) for picture in pictures)
    path = ROOT / "docs" / "explorer.gif"
    first.save(path, save_all=True, append_images=rest, duration=times, loop=0)
