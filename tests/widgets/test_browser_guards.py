"""What only a browser can show of the widgets: double clicks, arrow keys, and a laptop's screen."""

import lab
import pytest
from playwright.sync_api import expect

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not lab.CHROMIUM, reason="there is no Chromium on PATH"),
]
expect.set_options(timeout=lab.PATIENCE)
CELLS = (
    "import airtime; airtime.explore()",
    """from airtime.widgets.base import Widget
counter, clicks = Widget(), []
add = counter.button("Add", lambda: clicks.append(1))
more = counter.button("More", lambda: clicks.append(1), repeatable=True)
total = counter.button("Total", lambda: counter.tell(f"{len(clicks)} clicks"))
counter.lay_out(add, more, total, counter.message)
counter""",
    "airtime.ask('same_file_on_3')",
    "airtime.progress()",
)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with lab.server(tmp_path_factory.mktemp("lab")) as info, lab.browser() as chromium:
        lab.write_notebook(info, "widgets", CELLS)
        page = lab.open_lesson(chromium, info, "widgets", height=720)
        yield page
        lab.close(page)


def test_the_whole_explorer_fits_a_laptop(page):
    explorer = page.locator(".airtime-explorer")
    explorer.scroll_into_view_if_needed()
    expect(explorer).to_be_in_viewport(ratio=0.99)
    for name in ("Play", "Rewind"):
        expect(explorer.get_by_role("button", name=name)).to_be_in_viewport(ratio=0.99)


def test_a_double_click_counts_once_unless_the_button_is_repeatable(page):
    add, total = (page.get_by_role("button", name=name, exact=True) for name in ("Add", "Total"))
    add.dblclick()
    total.click()
    expect(page.locator("p", has_text=" clicks")).to_have_text("1 clicks")
    add.click()
    add.click()
    total.click()
    expect(page.locator("p", has_text=" clicks")).to_have_text("3 clicks")
    page.get_by_role("button", name="More", exact=True).dblclick()
    total.click()
    expect(page.locator("p", has_text=" clicks")).to_have_text("5 clicks")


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
