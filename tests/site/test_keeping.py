"""Answers and edits outlive a reload, the browser, the next learner and the next build."""

import shutil

import lab
import pytest
import website
from helpers import ROOT, dag
from playwright.sync_api import expect
from website import cell, cell_with, download, open_page, retype, wait_until_ready

from airtime.exercises.handin import HandIn
from airtime.exercises.workspace import workspace

pytestmark = pytest.mark.slow
REPAIR = "half_past_six"
MINE = "# my own work"
EARLIER = "The earlier edition"


def type_name(page, name):
    box = page.get_by_label("Your name").first
    box.fill(name)
    box.press("Enter")
    expect(cell(page, REPAIR)).to_contain_text(f"Saving answers for {name}.")
    wait_until_ready(page)


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def editor(page):
    cell(page, REPAIR).scroll_into_view_if_needed()
    return cell(page, REPAIR).locator(".cm-content")


def test_progress_outlives_the_browser_and_moves_to_an_installed_kit(chromium, host, tmp_path):
    with website.returning_visitor(chromium, tmp_path / "profile") as context:
        first, second = (open_page(context, host, "00_start") for _ in range(2))
        type_name(first, "Zoë")
        expect(cell(second, REPAIR)).to_contain_text("Saving answers for Zoë.")
        wait_until_ready(second)
        lab.answer(cell_with(first, '"first_start"'))
        lab.answer(cell_with(second, '"late_switch"'))
        retype(cell(second, REPAIR), MINE)
        before = download(first, tmp_path / "before.json")
    assert before.name == "Zoë"
    assert [(each.name, each.seed) for each in before.attempts] == [
        ("first_start", "Zoë"),
        ("late_switch", "Zoë"),
    ]
    with website.returning_visitor(chromium, tmp_path / "profile") as context:
        page = open_page(context, host, "00_start")
        expect(editor(page)).to_contain_text(MINE)
        download(page, tmp_path / "after.json")
        type_name(page, "A second learner")
        assert download(page, tmp_path / "second.json") == ("A second learner", [])
    assert (tmp_path / "after.json").read_bytes() == (tmp_path / "before.json").read_bytes()
    assert workspace().progress.load((tmp_path / "after.json").read_bytes()) == 2
    assert workspace().progress.read().dumps().encode() == (tmp_path / "after.json").read_bytes()


def test_edits_follow_their_learner(learner, host):
    page = open_page(learner, host, "00_start")
    retype(cell(page, REPAIR), MINE)
    type_name(page, "lerner")
    expect(editor(page)).to_contain_text(MINE)
    type_name(page, "learner")
    expect(editor(page)).not_to_contain_text(MINE)
    click(page, "I only corrected my name")
    click(page, "Yes, those answers are mine")
    expect(editor(page)).to_contain_text(MINE)
    wait_until_ready(page)
    click(page, "Start afresh")
    expect(editor(page)).not_to_contain_text(MINE)
    wait_until_ready(page)
    page.get_by_label("Switch to").first.select_option(index=1)
    expect(editor(page)).to_contain_text(MINE)


def test_a_file_of_the_first_release_loads_and_survives_a_reload(learner, host, tmp_path):
    stored = ROOT / "tests" / "stored" / "progress-1.json"
    page = open_page(learner, host, "00_start")
    with page.expect_file_chooser() as chooser:
        click(page, "Load (")
    chooser.value.set_files(stored)
    expect(page.get_by_text("Loaded progress-1.json")).to_be_visible()
    page.reload()
    wait_until_ready(page)
    assert download(page, tmp_path / "again.json") == HandIn.loads(stored.read_bytes())


def test_a_lesson_can_be_taken_in_a_browser_that_refuses_storage(learner, host, tmp_path):
    learner.add_init_script(
        """for (const name of ["indexedDB", "localStorage", "sessionStorage"]) {
            Object.defineProperty(window, name, {
                get() { throw new DOMException("", "SecurityError"); },
            });
        }"""
    )
    page = open_page(learner, host, "00_start")
    expect(page.get_by_text("This browser could not save")).to_be_visible()
    lab.answer(cell_with(page, '"late_switch"'))
    assert len(download(page, tmp_path / "mine.json").attempts) == 1


@pytest.fixture
def publish(host, built, tmp_path):
    """The host begins with an earlier edition. Calling this puts the real build in its place."""
    host.folder = shutil.copytree(built, tmp_path / "earlier")
    for file in host.folder.glob("*.html"):
        html = file.read_text(encoding="utf-8").replace('build" content="', 'build" content="0')
        file.write_text(html.replace("</h1>", f" {EARLIER}</h1>"), encoding="utf-8")
    return lambda: setattr(host, "folder", built)


def test_a_returning_learner_gets_the_new_lesson_and_keeps_their_edit(learner, host, publish):
    page = open_page(learner, host, "00_start")
    expect(page.locator("h1")).to_contain_text(EARLIER)
    retype(cell(page, REPAIR), MINE)
    page.close()
    publish()
    page = learner.new_page()
    page.goto(f"{host.url}00_start.html", wait_until="commit")
    expect(page.locator("h1")).not_to_contain_text(EARLIER)
    expect(editor(page)).to_contain_text(MINE)


def test_the_next_lesson_of_another_build_is_loaded_whole(learner, host, publish):
    page = open_page(learner, host, "00_start")
    page.evaluate("window.isEarlier = true")
    publish()
    website.go_to(page, "05_renames")
    expect(page.locator("h1")).not_to_contain_text(EARLIER)
    assert page.evaluate("window.isEarlier") is None


@pytest.mark.parametrize("asset", ["main", "site", "wasm"])
def test_a_page_whose_asset_has_gone_loads_the_new_build(learner, host, publish, asset):
    file = host.folder / "your_dag.html"
    html = file.read_text(encoding="utf-8")
    file.write_text(html.replace(f"assets/{asset}-", "assets/gone-"), encoding="utf-8")
    host.delayed = ("gone-*",)
    page = learner.new_page()
    page.goto(f"{host.url}your_dag.html", wait_until="commit")
    publish()
    host.go_on.set()
    page.locator("h1", has_not_text=EARLIER).wait_for()
    wait_until_ready(page)


def test_a_pasted_dag_outlives_that_reload_and_is_then_forgotten(learner, host, publish):
    page = open_page(learner, host, "your_dag")
    box = page.get_by_placeholder("Paste a whole DAG file")
    box.fill(dag())
    publish()
    page.evaluate("dispatchEvent(new Event('airtime:missing'))")
    page.locator("h1", has_not_text=EARLIER).wait_for()
    wait_until_ready(page)
    expect(box).to_have_value(dag())
    click(page, "Explain")
    expect(page.locator("main")).to_contain_text("When sales runs")
    assert "sales" not in page.evaluate("JSON.stringify(sessionStorage)")
