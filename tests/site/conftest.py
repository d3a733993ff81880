import os
import re
import shutil

import lab
import pytest
import website
from helpers import ROOT, python
from playwright.sync_api import expect

expect.set_options(timeout=lab.PATIENCE)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The site, with the exercises that docs/teaching.md gives as its example."""
    if not (lab.CHROMIUM and shutil.which("npm")) and not os.environ.get("CI"):
        pytest.skip("the site's tests need Chromium and npm")
    folder = tmp_path_factory.mktemp("site")
    notes = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    example = re.search(r"(?s)# ours\.py\n.*?(?=```)", notes)[0]
    (folder / "ours.py").write_text(example, encoding="utf-8")
    command = ["site", "built", "--include", "ours.py"]
    python(f"from airtime.cli import main; raise SystemExit(main({command}))", cwd=folder)
    return folder / "built"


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
