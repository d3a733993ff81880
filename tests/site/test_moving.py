"""A learner uses the JupyterLite site, and the teacher then publishes this one at its address."""

import os
import subprocess
from pathlib import Path

import lab
import nbformat
import pytest
import website
from helpers import ROOT
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
JUPYTERLITE = "d4ed5ff"  # a commit whose site was JupyterLite
ADDRESS = "notebooks/index.html?path=00_start.ipynb"
STORED = """async () => {
    const { name, version } = (await indexedDB.databases()).find(it => /^Jupyter/.test(it.name));
    const result = request => new Promise(done => request.onsuccess = () => done(request.result));
    const database = await result(indexedDB.open(name));
    const files = await result(database.transaction("files").objectStore("files").getAll());
    database.close();
    return { version, files };
}"""


@pytest.fixture
def old_site(tmp_path):
    """Built from the history, in an environment of its own. AIRTIME_OLD_SITE names one to use."""
    if existing := os.environ.get("AIRTIME_OLD_SITE"):
        return Path(existing)
    source, site = tmp_path / "source", tmp_path / "old site"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, source], check=True)
    subprocess.run(["git", "checkout", "--quiet", JUPYTERLITE], cwd=source, check=True)
    command = ["uv", "run", "--isolated", "--no-dev", "--extra=site", "airtime", "site", site]
    subprocess.run(command, cwd=source, check=True)
    return site


def old_cell(page, text):
    return page.locator(
        ".jp-CodeCell", has=page.locator(".jp-InputArea-editor", has_text=text)
    ).first


def old_run(page, text):
    cell = old_cell(page, text)
    cell.locator(".airtime-run").click()
    cell.locator(".airtime-run[aria-busy=false]").wait_for()
    return cell


def old_edit(page, text):
    expect(page.locator("#airtime-status")).to_have_text("Python is ready.")
    website.retype(old_cell(page, "%%dag mine"), f"%%dag mine\n{text}")
    expect(page.get_by_role("button", name="Start the lesson again")).to_be_visible()


def test_answers_edited_lessons_and_links_carry_over(learner, host, built, old_site, tmp_path):
    host.folder = old_site
    old = learner.new_page()
    old.goto(host.url + ADDRESS)
    old_edit(old, "# set aside")
    old.get_by_role("button", name="Start the lesson again").click()
    copy = old.get_by_role("link", name="Your copy of").get_attribute("href")
    old_edit(old, "# edited")
    old_run(old, "airtime.progress()").get_by_label("Your name").fill("Zoë")
    old.keyboard.press("Enter")
    lab.answer(old_run(old, '"first_start"'))
    assert len(website.download(old, tmp_path / "before.json").attempts) == 1
    stored = old.evaluate(STORED)

    host.folder = built  # the old tab stays open
    page = learner.new_page()
    page.goto(f"{host.url}notebooks/{copy}", wait_until="commit")
    page.wait_for_url("**/00_start.html#earlier")
    website.wait_until_ready(page)
    website.download(page, tmp_path / "after.json")
    assert (tmp_path / "after.json").read_bytes() == (tmp_path / "before.json").read_bytes()
    lab.answer(old_run(old, '"late_switch"'))
    assert len(website.download(page, tmp_path / "both.json").attempts) == 2

    page.get_by_label("Your name").first.fill("A second learner")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saving answers for A second learner").first).to_be_visible()
    texts = []
    for link in page.locator("#earlier a").all():
        with page.expect_download() as saving:
            link.click()
        notebook = nbformat.read(saving.value.path(), as_version=4)
        nbformat.validate(notebook)
        texts += [cell.source for cell in notebook.cells if cell.source.startswith("%%dag mine")]
    assert sorted(texts) == ["%%dag mine\n# edited", "%%dag mine\n# set aside"]
    assert page.evaluate(STORED) == stored
    assert page.evaluate("navigator.serviceWorker.getRegistrations()") == []

    # The old page is still in the cache, and its script is the first to expire.
    page.evaluate("fetch('airtime/lesson.js', {cache: 'reload'}).then(script => script.text())")
    page.goto(host.url + ADDRESS, wait_until="commit")
    page.wait_for_url("**/00_start.html")
