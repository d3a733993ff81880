"""What only a browser can show of the widgets: double clicks, arrow keys, and a laptop's screen."""

from pathlib import Path

import lab
import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(not lab.CHROMIUM, reason="there is no Chromium on PATH")
expect.set_options(timeout=lab.PATIENCE)
CELLS = (
    "import airtime; airtime.explore()",
    """from airtime.widgets.base import Widget
counter, clicks = Widget(), []
add = counter.button("Add", lambda: clicks.append(1))
total = counter.button("Total", lambda: counter.tell(f"{len(clicks)} clicks"))
counter.lay_out(add, total, counter.message)
counter""",
    "airtime.ask('late_switch')",
    "airtime.progress()",
)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with lab.server(tmp_path_factory.mktemp("lab")) as info, lab.browser() as chromium:
        notebook = nbformat.read(Path(info["root_dir"], "00_start.ipynb"), 4)
        notebook.cells = list(map(nbformat.v4.new_code_cell, CELLS))
        nbformat.write(notebook, Path(info["root_dir"], "widgets.ipynb"))
        page = lab.open_lesson(chromium, info, "widgets", height=720)
        yield page
        lab.close(page)


def test_the_whole_explorer_fits_a_laptop(page):
    explorer = page.locator(".airtime-explorer")
    explorer.scroll_into_view_if_needed()
    expect(explorer).to_be_in_viewport(ratio=0.99)
    for name in ("Play", "Rewind"):
        expect(explorer.get_by_role("button", name=name)).to_be_in_viewport(ratio=0.99)


def test_a_double_click_counts_once_and_two_clicks_twice(page):
    add, total = (page.get_by_role("button", name=name, exact=True) for name in ("Add", "Total"))
    add.dblclick()
    total.click()
    expect(page.locator("p", has_text=" clicks")).to_have_text("1 clicks")
    add.click()
    add.click()
    total.click()
    expect(page.locator("p", has_text=" clicks")).to_have_text("3 clicks")


def test_play_becomes_pause(page):
    explorer = page.locator(".airtime-explorer")
    explorer.get_by_role("button", name="Play").dblclick()
    explorer.get_by_role("button", name="Pause").click()
    expect(explorer.get_by_role("button", name="Play")).to_be_visible()


def test_arrow_keys_stay_in_a_question(page):
    radios = page.locator(".airtime-widget", has_text="Check my prediction").get_by_role("radio")
    radios.first.check()
    page.keyboard.press("ArrowDown")
    expect(radios.nth(1)).to_be_checked()
    expect(radios.nth(1)).to_be_focused()
