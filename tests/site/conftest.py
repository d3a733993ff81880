import os
import re
import shutil
import time
from pathlib import Path

import lab
import pytest
import website
from helpers import ROOT, python
from playwright.sync_api import expect

expect.set_options(timeout=lab.PATIENCE)


@pytest.fixture(scope="session")
def built(tmp_path_factory, worker_id):
    """The site, with the exercises that docs/teaching.md gives as its example.

    The first worker that needs it builds it for all. AIRTIME_SITE names a build to use instead.
    """
    if not (lab.CHROMIUM and shutil.which("npm")) and not os.environ.get("CI"):
        pytest.skip("the site's tests need Chromium and npm")
    if existing := os.environ.get("AIRTIME_SITE"):
        return Path(existing).resolve()
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "the site"
    try:
        folder.mkdir()
    except FileExistsError:
        while not (folder / "ended").exists():
            time.sleep(0.2)
    else:
        try:
            build(folder)
        finally:
            (folder / "ended").touch()
    assert (folder / "built" / "index.html").exists(), "the build failed"
    return folder / "built"


def build(folder):
    notes = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    example = re.search(r"(?s)# ours\.py\n.*?(?=```)", notes)[0]
    (folder / "ours.py").write_text(example, encoding="utf-8")
    command = ["site", "built", "--include", "ours.py"]
    python(f"from airtime.cli import main; raise SystemExit(main({command}))", cwd=folder)


@pytest.fixture
def host(built):
    with website.hosting(built) as serving:
        yield serving


@pytest.fixture(scope="module")
def chromium(built):
    with lab.browser() as browser:
        yield browser


@pytest.fixture
def learner(chromium):
    context = website.visitor(chromium)
    yield context
    context.close()


@pytest.fixture
def rebuilt(host, tmp_path):
    """The host's own copy of the site, for a test to change."""
    host.folder = shutil.copytree(host.folder, tmp_path / "copy")
    return host.folder
