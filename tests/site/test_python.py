"""Python in the page: what it downloads, its widgets, and how it fails."""

import lab
import pytest
import website
from helpers import dag
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def visit(built, chromium):
    with website.hosting(built) as host, website.visitor(chromium) as context:
        yield host, website.open_page(context, host, "00_start")


@pytest.fixture
def page(visit):
    return visit[1]


def test_a_rare_package_comes_when_a_dag_file_imports_it_and_the_guard_holds(visit):
    host, page = visit
    assert host.sent < 12e6
    assert [it for it in host.asked if "yaml-" in it or "pytz-" in it or "jsonschema-" in it] == []
    top = 'import pytz, yaml\nopen("left.txt", "w").write("x")'
    arguments = 'schedule=yaml.safe_load("a: 7 6 * * *")["a"]'
    source = dag(arguments, top=top, start='datetime(2024, 1, 1, tzinfo=pytz.timezone("UTC"))')
    host.withheld = ("yaml-*",)
    scratch = website.cell(page, "scratch")
    website.retype(scratch, f"airtime.explain({source!r})")
    scratch.locator("button.run").click()
    expect(page.locator("#status[data-state=failed]")).to_contain_text("yaml could not be down")
    assert "Import error" not in scratch.inner_text()
    host.withheld = ()
    page.locator("#status").get_by_role("button").click()
    page.locator("main[data-live=true]").wait_for()
    assert "06:07" in website.run_code(page, f"airtime.explain({source!r})").inner_text()
    assert website.run_code(page, "import os; os.path.exists('left.txt')").inner_text() == "False"
    shown = website.run_code(page, "import jsonschema; jsonschema.validate(1, {'type': 'string'})")
    assert "1 is not of type 'string'" in shown.inner_text()


def test_a_drag_ends_on_its_last_value_and_skips_those_between(page):
    code = """import ipywidgets as w, time
slider, label, seen = w.IntSlider(), w.Label(), []
def slow(change):
    time.sleep(0.3); seen.append(change.new); label.value = f"saw {seen}"
slider.observe(slow, "value")
w.VBox([slider, label])"""
    shown = website.run_code(page, code)
    shown.get_by_role("slider").evaluate("""async handle => {
      for (let n = 0; n < 30; n++)
        handle.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight", bubbles: true}));
    }""")
    expect(shown).to_contain_text("saw [1, 30]")


def test_play_moves_a_linked_slider_in_a_tab_and_interact_follows(page):
    code = """import ipywidgets as w
play, slider = w.Play(max=3, interval=20), w.IntSlider(max=3)
link = w.jslink((play, "value"), (slider, "value"))
out = w.interactive_output(lambda n: print("twice is", 2 * n), {"n": slider})
w.Tab([w.Label("first"), w.VBox([play, slider, out])], titles=["One", "Two"])"""
    shown = website.run_code(page, code)
    shown.get_by_text("Two").click()
    shown.get_by_role("button", name="Play or pause").click()
    expect(shown.locator(".widget-output")).to_have_text("twice is 6")


def test_bytes_go_up_and_come_down_whole(page):
    code = """import ipywidgets as w
up, image = w.FileUpload(), w.Image()
up.observe(lambda _: setattr(image, "value", bytes(up.value[0].content)[::-1]), "value")
w.VBox([up, image])"""
    shown = website.run_code(page, code)
    before = shown.locator("img").get_attribute("src")
    with page.expect_file_chooser() as choosing:
        shown.get_by_role("button").click()
    choosing.value.set_files({"name": "a", "mimeType": "image/png", "buffer": bytes(range(256))})
    expect(shown.locator("img")).not_to_have_attribute("src", before)
    read = "async img => [...new Uint8Array(await (await fetch(img.src)).arrayBuffer())]"
    assert shown.locator("img").evaluate(read) == list(range(255, -1, -1))


def test_a_page_that_is_left_keeps_no_widgets(page):
    count = "from airtime.site import browser, comms\nlen(comms.opened()), len(browser.shells)"
    counts = []
    for name in ("02_catchup", "00_start", "02_catchup"):
        website.go_to(page, name)
        counts.append(website.run_code(page, count).inner_text())
    assert counts[0] == counts[2]


def test_a_crash_is_reported(page):
    website.retype(website.cell(page, "scratch"), "import os; os.abort()")
    website.cell(page, "scratch").locator("button.run").click()
    expect(page.locator("#status[data-state=failed]")).to_contain_text("Python has crashed")


def test_a_damaged_download_is_not_taken_from_the_cache_again(host, rebuilt, chromium):
    (wasm,) = rebuilt.glob("assets/wasm-*")
    whole = wasm.read_bytes()
    wasm.write_bytes(whole[:-5000] + bytes(8) + whole[-4992:])
    # A name that is not loopback's makes this plain http, with no secure context.
    arguments = [
        "--host-resolver-rules=MAP course.test 127.0.0.1, MAP * ~NOTFOUND",
        "--no-proxy-server",
    ]
    with chromium.browser_type.launch(
        executable_path=lab.CHROMIUM, args=[*lab.QUIET, *arguments]
    ) as plain:
        page = plain.new_page()
        page.set_default_timeout(lab.PATIENCE)
        page.goto(f"{host.url.replace('127.0.0.1', 'course.test')}00_start.html")
        assert not page.evaluate("isSecureContext")
        expect(page.locator("#status[data-state=failed]")).to_contain_text("damaged")
        wasm.write_bytes(whole)
        page.locator("#status").get_by_role("button").click()
        page.locator("main[data-live=true]").wait_for()
        assert website.errors(page) == []


def test_a_download_that_stands_still_is_given_up(host, learner):
    page = learner.new_page()
    page.clock.install()
    page.route("**/wasm-*", lambda _: None)  # which is never answered
    with page.expect_request("**/wasm-*"):
        page.goto(f"{host.url}00_start.html")
    while page.locator("#status").get_attribute("data-state") == "loading":
        assert page.evaluate("performance.now()") < 600_000
        page.clock.fast_forward(31_000)
    expect(page.locator("#status[data-state=failed]")).to_contain_text("stopped moving")
