"""The site as a learner meets it: served under a sub-path, with every other request blocked."""

import hashlib
import json
import os
import re

import lab
import pytest
import website
from helpers import dag
from playwright.sync_api import expect
from website import (
    cell,
    cell_with,
    download,
    errors,
    go_to,
    open_page,
    retype,
    run,
    run_code,
    text_of,
    wait_until_ready,
)

from airtime.exercises.workspace import workspace
from airtime.site import archives

pytestmark = pytest.mark.slow
REPAIR = "half_past_six"
SOLVED = f"%%repair {REPAIR}\n{workspace().catalogue.challenges[REPAIR].solution.text}"
ENDLESS = "while True: pass"
HEIGHTS = "all => all.map(each => each.getBoundingClientRect().height)"


def change(file, old, new):
    text = text_of(file)
    assert old in text
    retype(file, text.replace(old, new))


def press(within, name):
    within.get_by_role("button", name=name, exact=True).first.click()


def reload(page):
    page.reload()
    wait_until_ready(page)


def come(page, name):
    page.get_by_label("Your name").first.fill(name)
    page.keyboard.press("Enter")
    expect(cell(page, REPAIR)).to_contain_text(f"Saving answers for {name}")


def test_the_first_slider_is_live_with_no_click_and_within_twelve_megabytes(learner, host):
    host.delayed = ("wasm-*",)
    page = learner.new_page()
    page.goto(host.url)
    page.locator('main a[href="00_start.html"]').first.click()
    expect(page.locator("main")).to_have_attribute("data-page", "00_start")
    expect(page.get_by_text("Python is loading")).to_be_visible()
    expect(page.locator("#status progress")).to_be_visible()
    host.go_on.set()
    wait_until_ready(page)
    figure = cell_with(page, 'controls=["schedule", "now"]')
    picture = figure.locator("svg[role=img]:visible").first
    before = picture.get_attribute("aria-label")
    figure.get_by_role("slider", name="now").press("Home")
    expect(picture).not_to_have_attribute("aria-label", before)
    assert host.sent < 12_000_000
    assert errors(page) == []


@pytest.mark.parametrize("width", [390, 1280])
def test_what_is_being_read_stays_in_place_when_the_page_comes_alive(chromium, host, width):
    host.delayed = ("wasm-*",)
    with website.visitor(chromium, width) as context:
        page = context.new_page()
        page.goto(f"{host.url}02_catchup.html")
        expect(page.get_by_text("Python is loading")).to_be_visible()
        code, reading = page.locator(".source, .actions"), cell(page, "moving")
        reading.evaluate("cell => cell.scrollIntoView()")
        heights, top = code.evaluate_all(HEIGHTS), reading.bounding_box()["y"]
        host.go_on.set()
        wait_until_ready(page)
        expect(cell(page, "scratch").get_by_role("textbox")).to_be_attached()
        assert code.evaluate_all(HEIGHTS) == heights
        assert reading.bounding_box()["y"] == pytest.approx(top, abs=1)
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_links_and_history_work_as_on_ordinary_pages_with_one_python(learner, host):
    page = open_page(learner, host, "00_start")
    title, workers = page.title(), page.workers
    run_code(page, "mine = 1")
    following = page.locator('.pager a[href="01_data_intervals.html"]')
    following.scroll_into_view_if_needed()
    left_at = page.evaluate("scrollY")
    following.dblclick()
    expect(page.get_by_role("heading", name="Data intervals", level=1)).to_be_focused()
    assert (page.evaluate("scrollY"), page.url.endswith("01_data_intervals.html")) == (0, True)
    assert "Data intervals" in page.title()
    expect(page.locator("header [aria-current]")).to_have_attribute(
        "data-lesson", "01_data_intervals"
    )
    expect(run_code(page, "mine")).to_contain_text("NameError")
    page.go_back()
    expect(page).to_have_title(title)
    assert page.evaluate("scrollY") == pytest.approx(left_at, abs=60)
    assert text_of(cell(page, "scratch")) == "mine = 1"
    page.go_forward()
    heading = page.locator("main[data-page='01_data_intervals'] h2[id]").last.get_attribute("id")
    go_to(page, "02_catchup")
    link = page.locator(".pager a").first
    link.evaluate("(link, id) => link.hash = id", heading)
    link.press("Enter")
    expect(page.locator(f'[id="{heading}"]')).to_be_focused()
    expect(page.locator(f'[id="{heading}"]')).to_be_in_viewport()
    assert page.workers == workers


def test_running_a_file_updates_what_depends_on_it_and_nothing_else(learner, host):
    page = open_page(learner, host, "05_renames")
    file, far = cell(page, "sync"), cell_with(page, "airtime.play(new_start")
    other = cell_with(page, "airtime.play(sync2").locator(".airtime-widget").first.element_handle()
    original = text_of(file)
    retype(file, f"{original}\nraise ValueError('my own')")
    expect(far.get_by_text("The code has changed")).to_be_visible()
    page.keyboard.press("ControlOrMeta+z")
    expect(far.get_by_text("The code has changed")).to_be_hidden()
    retype(file, f"{original}\nraise ValueError('my own')")
    page.keyboard.press("Shift+Enter")
    expect(far).to_contain_text("my own")  # through two %%edit cells
    wait_until_ready(page)
    expect(page.locator(".notice:visible")).to_have_count(0)
    assert other.evaluate("widget => widget.isConnected")

    press(file, "Back to the original")
    expect(far).not_to_contain_text("my own")
    assert text_of(file) == original
    page.keyboard.press("ControlOrMeta+z")
    assert "my own" in text_of(file)
    press(file, "Back to the original")
    press(file, "Back to my text")
    expect(far).to_contain_text("my own")

    retype(file, original.replace("%%dag sync", "%%dag mine"))
    run(file)
    expect(far).to_contain_text("NameError")
    expect(run_code(page, "sync")).to_contain_text("NameError")
    press(file, "Back to the original")
    run_code(page, "sync = sync2 = None")
    run(cell(page, "new_name"))
    assert errors(page) == []


def test_a_verdict_is_about_the_present_text_and_a_double_click_counts_once(
    learner, host, tmp_path
):
    page = open_page(learner, host, "00_start")
    repair = cell(page, REPAIR)
    retype(repair, SOLVED)
    repair.get_by_role("button", name="Check", exact=True).dblclick()
    expect(repair.get_by_text("Solved")).to_be_visible()
    retype(repair, f"# my try\n{SOLVED}")
    expect(repair.get_by_text("Solved")).to_be_hidden()
    expect(repair.get_by_text("The file has changed")).to_be_visible()
    expect(run(repair)).to_contain_text("must be the first line")
    assert len(download(page, tmp_path / "mine.json").attempts) == 1
    scratch = cell(page, "scratch")
    retype(scratch, "runs = globals().get('runs', 0) + 1\nf'{runs} so far'")
    scratch.get_by_role("button", name="Run").dblclick(delay=100)
    expect(run(scratch)).to_contain_text("2 so far")


def test_edits_follow_their_learner_and_only_a_check_is_an_attempt(learner, host, tmp_path):
    def attempts():
        return len(download(page, tmp_path / "mine.json").attempts)

    page = open_page(learner, host, "00_start")
    repair, mark = cell(page, REPAIR), page.locator('header [data-lesson="00_start"] .progress')
    original = text_of(repair)
    come(page, "Ada")
    retype(repair, SOLVED)
    assert attempts() == 0
    reload(page)
    expect(repair.get_by_text("Solved")).to_be_visible()
    assert attempts() == 0
    run(repair)
    assert attempts() == 1
    expect(mark).to_have_text(re.compile("1 of"))
    come(page, "Bo")
    expect(repair).to_contain_text("Not attempted yet")
    expect(mark).to_be_empty()
    repair.get_by_role("textbox").press("ControlOrMeta+z")
    assert text_of(repair) == original
    come(page, "Ada")
    expect(repair.get_by_text("Solved")).to_be_visible()
    assert text_of(repair) == SOLVED


def test_stop_ends_endless_code_and_it_does_not_start_again_unasked(learner, host):
    page = open_page(learner, host, "09_your_own_dag")
    box = page.get_by_placeholder("Paste a whole DAG file")
    box.fill(dag())
    scratch = cell(page, "scratch")
    retype(scratch, ENDLESS)
    page.keyboard.press("Shift+Enter")
    scratch.get_by_role("button", name="Stop").press("Enter")
    expect(scratch.get_by_role("button", name="Run")).to_be_focused()
    wait_until_ready(page)
    expect(scratch).to_contain_text("This was stopped")
    assert text_of(scratch) == ENDLESS
    expect(box).to_have_value(dag())
    press(page, "Explain")
    expect(cell_with(page, "airtime.paste()")).to_contain_text("When sales runs")

    file = cell(page, "shelves")
    original = text_of(file)
    retype(file, ENDLESS)
    page.keyboard.press("Shift+Enter")
    page.locator(".pager a").first.click()  # it goes on running
    press(page.locator("#status"), "Stop")
    wait_until_ready(page)
    expect(page.locator(".notice:visible")).to_have_count(0)
    page.go_back()
    reload(page)
    expect(file).to_contain_text("This was stopped")
    assert text_of(file) == ENDLESS
    press(file, "Back to the original")
    wait_until_ready(page)
    assert text_of(file) == original
    expect(cell_with(page, "airtime.play(shelves")).to_have_attribute("data-state", "live")
    assert errors(page) == []


@pytest.mark.parametrize(("fault", "files"), [("withheld", "wasm-*"), ("cut_short", "packages-*")])
def test_a_failed_download_says_so_and_can_be_tried_again(learner, host, fault, files):
    setattr(host, fault, (files,))
    page = learner.new_page()
    page.goto(f"{host.url}your_dag.html")
    expect(page.locator("#status")).to_contain_text("Python could not load")
    retype(cell(page, "scratch"), "6 * 7")
    page.keyboard.press("Shift+Enter")
    setattr(host, fault, ())
    page.get_by_role("button", name="Try again").press("Enter")
    expect(cell(page, "scratch").locator(".output")).to_contain_text("42")
    run_code(page, f"%%dag mine\n{dag()}")
    expect(run_code(page, "mine.name")).to_contain_text("mine.py")


def test_the_keyboard_reaches_an_editor_and_leaves_it(learner, host):
    host.delayed = ("wasm-*",)
    page = learner.new_page()
    page.goto(f"{host.url}00_start.html")
    expect(page.get_by_text("Python is loading")).to_be_visible()
    file = cell(page, "sales")
    file.locator(".source").focus()
    expect(file.get_by_role("textbox", name="The file sales")).to_be_focused()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.type("\nraise ValueError('typed early')")
    page.keyboard.press("Tab")
    expect(file.get_by_role("button", name="Run")).to_be_focused()
    page.keyboard.press("Enter")
    host.go_on.set()
    expect(cell_with(page, "airtime.play(sales")).to_contain_text("typed early")


def test_the_console_answers_clicks(learner, host):
    console = cell_with(open_page(learner, host, "07_human_in_the_loop"), "airtime.console(")
    console.get_by_label("Signed in as").select_option("buyer")
    console.get_by_role("button", name="Approve").click()
    expect(console).to_contain_text("Answered by buyer")


def test_a_teachers_exercises_have_a_page_and_count(learner, host, tmp_path):
    page = open_page(learner, host, "ours")
    lab.answer(cell_with(page, "monthly_bill").locator(".output"))
    change(cell(page, "mid_month"), "0 0 1 ", "0 0 15 ")
    expect(run(cell(page, "mid_month"))).to_contain_text("Solved")
    attempts = download(page, tmp_path / "mine.json").attempts
    assert [each.name for each in attempts] == ["monthly_bill", "mid_month"]


def test_a_teachers_cells_run_from_the_top_whatever_is_on_screen(learner, host, rebuilt):
    sources = {
        "start": "seen=[]",
        "first": "%%dag first\none",
        "other": "%%dag other\ntwo",
        "add": "seen.append(first.text.strip())",
        "alone": "other",
        "show": "print('seen:', *seen)",
    }
    cells = "".join(
        f'<section class="cell" data-cell="{key}" style="min-height:50vh" '
        f'data-kind="{"file" if source.startswith("%%") else "kit"}">'
        f'<pre class="source">{source}</pre><div class="output"></div></section>'
        for key, source in sources.items()
    )
    main = f'<main data-page="theirs" data-in-order>{cells}<p id="end"></p></main>'
    html = re.sub(r"(?s)<main.*</main>", main, (rebuilt / "index.html").read_text(encoding="utf-8"))
    (rebuilt / "theirs.html").write_text(html, encoding="utf-8")
    page = learner.new_page()
    page.goto(f"{host.url}theirs.html#end")
    expect(cell(page, "show").locator(".output")).to_have_text("seen: one")
    wait_until_ready(page)
    alone = cell(page, "alone").locator(".output > *").first.element_handle()
    change(cell(page, "first"), "one", "three")
    run(cell(page, "first"))
    expect(cell(page, "show").locator(".output")).to_have_text("seen: three")
    assert alone.evaluate("output => output.isConnected")


def test_a_heavy_package_comes_when_a_cell_first_needs_it(learner, host, rebuilt):
    """A small wheel of the test's own stands in for matplotlib, and for pandas one is missing."""
    wheel, file = rebuilt / "drawing.whl", rebuilt / "your_dag.html"
    archives.write(wheel, {"matplotlib/__init__.py": b"NAME = 'has come'"})
    html = file.read_text(encoding="utf-8")
    settings = re.search('id="settings">(.*?)</script>', html)[1]
    wheels = {
        "matplotlib": {f"{host.url}drawing.whl": hashlib.sha256(wheel.read_bytes()).hexdigest()},
        "pandas": {f"{host.url}missing.whl": ""},
    }
    changed = json.dumps(json.loads(settings) | {"onDemand": wheels})
    file.write_text(html.replace(settings, changed), encoding="utf-8")
    page = open_page(learner, host, "your_dag")
    expect(run_code(page, "airtime.Simulation().dag_runs")).to_contain_text(
        "This needs pandas, which could not be downloaded"
    )
    assert not [line for line in host.asked if "drawing.whl" in line]
    expect(run_code(page, "__import__('matplotlib').NAME")).to_contain_text("has come")


@pytest.mark.skipif(
    not os.environ.get("AIRTIME_ONLINE"), reason="it needs Pyodide's own distribution"
)
def test_dataframes_and_figures_work_with_the_full_distribution(chromium, host):
    page = open_page(website.visitor(chromium, proxy=None), host, "02_catchup")
    start = f"sim = airtime.Simulation(); sim.deploy({dag()!r}); sim.unpause('sales')\n"
    expect(run_code(page, f"{start}sim.dag_runs")).to_contain_text("scheduled__2024-01-01")
    expect(run_code(page, "sim.sql('select count(*) as n from dag_run').n[0]")).to_contain_text(
        "10"
    )
    expect(run_code(page, "sim.timeline().figure()").locator("img")).to_be_visible()
    assert errors(page) == []
