"""The pages as they are built, and as a browser lays them out."""

import base64
import gzip
import json
import re
from html import unescape
from urllib.parse import quote, unquote

import nbformat
import pytest
import website
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

import airtime
from airtime.course.lessons import LESSONS
from airtime.exercises.workspace import workspace
from airtime.site import cells, html, node, pages, prose

NAMES = ["index", *LESSONS, *pages.TOOLS, "ours"]
AXE = node.WEB / "node_modules/axe-core/axe.min.js"
PNG = base64.b64encode(b"\x89PNG a picture").decode()


def notebook(path, *content):
    path.parent.mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=list(content)), path)
    return path


def blocks(*files):
    """Of the last file's page."""
    site = pages.site(files)
    return cells.blocks(site[-1], site)


def words(markup):
    return unescape(re.sub(r"<[^>]*>", "", markup))


@pytest.mark.parametrize(
    "source", ["", "\n\na = 1\n", '%%dag a\nx = """<b>\n&amp;\n"""\t# é', "'open\n\f$ ?"]
)
def test_highlighting_keeps_the_text(source):
    assert words(prose.highlighted(source)) == source


def test_a_teachers_pages_get_names_and_titles_of_their_own(tmp_path):
    names = ["Index", "practice", "homework (1)", "more/homework (1)"]
    files = [notebook(tmp_path / f"{n}.ipynb", new_markdown_cell("# *Week* 1")) for n in names]
    assert [(page.address, page.title) for page in pages.site(files)[-4:]] == [
        ("Index-2.html", "Week 1 (Index-2)"),
        ("practice-2.html", "Week 1 (practice-2)"),
        ("homework%20%281%29.html", "Week 1 (homework (1))"),
        ("homework%20%281%29-2.html", "Week 1 (homework (1)-2)"),
    ]


def test_links_lead_to_pages(tmp_path):
    text = "# A\n[a](practice.ipynb#Part-2) [b](<./homework (1).ipynb>) [c](02_catchup.ipynb)"
    (page,) = blocks(
        notebook(tmp_path / "practice.ipynb"),
        notebook(tmp_path / "homework (1).ipynb"),
        notebook(tmp_path / "links.ipynb", new_markdown_cell(text)),
    )
    assert re.findall('href="(.*?)"', page.html) == [
        "practice-2.html#Part-2",
        "homework%20%281%29.html",
        "02_catchup.html",
    ]


def test_a_teachers_images_are_in_the_page(tmp_path):
    (tmp_path / "my plan.png").write_bytes(base64.b64decode(PNG))
    text = '# A\n![one](attachment:a.png) ![two](my%20plan.png) <img src="my plan.png">'
    shown, failed = blocks(
        notebook(
            tmp_path / "images.ipynb",
            new_markdown_cell(text, attachments={"a.png": {"image/png": PNG}}),
            new_code_cell(
                "open('a.csv')", outputs=[new_output("display_data", {"image/png": PNG})]
            ),
        )
    )
    assert shown.html.count(f"data:image/png;base64,{PNG}") == 3
    assert failed.saved == [f"data:image/png;base64,{PNG}"]


def test_a_missing_image_is_named(tmp_path):
    with pytest.raises(airtime.AirtimeError, match=r"a\.ipynb shows the image gone\.png"):
        blocks(notebook(tmp_path / "a.ipynb", new_markdown_cell("![](gone.png)")))


def test_cells_run_in_order_and_past_a_failure(tmp_path):
    sources = ["n = 6", "1 / 0", "import pandas\npandas.DataFrame({'x': [n * 7]})"]
    title, _, failed, table = blocks(
        notebook(tmp_path / "a_b_.ipynb", *map(new_code_cell, sources))
    )
    assert words(title.html).strip() == "a_b_"
    assert "ZeroDivisionError" in failed.output
    assert "<td>42</td>" in table.output


def test_a_teachers_text_stays_text(tmp_path):
    text = '# A\nUse <dag_id>. <script>x()</script> <b onclick="x()">bold\n\n<details></main>'
    (page,) = blocks(notebook(tmp_path / "a.ipynb", new_markdown_cell(text)))
    assert "Use <dag_id>. <script>x()</script> bold" in words(page.html)
    assert re.findall("<(.*?)>", page.html)[2:] == ["p", "b", "/b", "/p", "details", "/details"]


def test_a_question_gives_nothing_away(tmp_path):
    cell = new_code_cell("airtime.ask('late_switch')")
    still = words(blocks(notebook(tmp_path / "a.ipynb", cell))[-1].output)
    served = workspace().catalogue.question_named("late_switch").serve("")
    assert served.variant.text in still
    for secret in (served.variant.reason, *served.question.hints, "The answer"):
        assert secret[:40] not in still


@pytest.mark.slow
def test_the_lessons_have_no_errors_no_jupyter_and_no_broken_links():
    files = html.render(pages.site(), "")
    assert len({re.search("<title>(.*)</title>", text)[1] for text in files.values()}) == len(files)
    for name, text in files.items():
        assert 'class="error' not in text, name
        assert {*map(unquote, re.findall(r'<a [^>]*href="([^"#]+)"', text))} <= {*files}, name
        said = words(re.sub(r"(?s)<(script|style).*?</\1>", "", text))
        assert not re.search(r"Jupyter|kernel|Shift\+Enter|\.ipynb", said), name


@pytest.mark.slow
def test_a_page_and_its_css_weigh_at_most_300_kb(built):
    for name in NAMES:
        text = (built / f"{name}.html").read_bytes()
        sheets = re.findall(r'href="([^"]+\.css)"', text.decode())
        parts = [text, *((built / sheet).read_bytes() for sheet in sheets)]
        assert sheets
        assert sum(len(gzip.compress(part)) for part in parts) <= 300_000, name


@pytest.mark.slow
def test_with_javascript_off_every_page_reads_on_a_phone(chromium, host):
    with website.visitor(chromium, 390, java_script_enabled=False) as context:
        page = context.new_page()
        for name in NAMES:
            page.goto(f"{host.url}{name}.html")
            expect(page.locator("h1")).to_be_visible()
            assert page.evaluate(SIDEWAYS) == [], name
            assert not re.search("The answer:|Hint:", page.inner_text("main")), name
        page.get_by_role("button", name="Lessons").click()
        page.locator('[data-lesson="02_catchup"]').click()
        expect(page.locator("main svg:visible").first).to_be_visible()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["index", "00_start"])
def test_the_first_slider_needs_no_python(chromium, host, name):
    host.withheld = ["*.js", "*.bin"]
    with website.visitor(chromium, 390, has_touch=True) as context:
        page = context.new_page()
        page.goto(f"{host.url}{name}.html")
        slider, readout = page.locator(".frames input"), page.locator(".frames .airtime-readout")
        picture = page.locator(".frames svg:visible")
        live = airtime.explore(controls="now", airflow="3.3", unpaused="2024-01-01")
        live.controls["now"].value = 64
        slider.press("End")
        expect(picture).to_have_attribute("aria-label", live.diagram().at(310).alt)
        slider.tap(position={"x": 5, "y": 14})
        expect(readout).to_contain_text("Jan 1 00:00")
        slider.click()
        expect(slider).to_have_value("32")
        page.get_by_role("button", name="Play").first.click()
        expect(readout).to_contain_text("Jan 6")


@pytest.mark.slow
def test_the_theme_is_the_systems_until_it_is_switched(chromium, host):
    host.withheld = ["*.js", "*.bin"]
    with website.visitor(chromium, color_scheme="dark") as context:
        page = context.new_page()
        page.goto(host.url)
        expect(page.locator("body")).to_have_css("background-color", "rgb(21, 23, 28)")
        page.keyboard.press("Tab")
        expect(page.locator(".skip:focus")).to_be_in_viewport()
        page.click("#theme")
        page.reload()
        expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


SIDEWAYS = """() => [document.documentElement, ...document.querySelectorAll('main *')]
  .filter(it => it.scrollWidth > it.clientWidth + 1 && it.clientWidth && !it.matches('input')
    && (it === document.documentElement || /auto|scroll/.test(getComputedStyle(it).overflowX)))
  .map(it => it.tagName + '.' + it.className)"""
HEIGHTS = """() => Object.fromEntries(
  [...document.querySelectorAll('.cell')].map(cell => [cell.dataset.cell, cell.offsetHeight]))"""
FINDINGS = """async () => (await axe.run({resultTypes: ['violations']})).violations
  .filter(found => ['serious', 'critical'].includes(found.impact))
  .flatMap(found => found.nodes.map(node => `${found.id}: ${node.html.slice(0, 150)}`))"""
DRAWN_AFRESH = ("practice",)  # its question is chosen by chance


def findings(page, themes=("light", "dark")):
    if not AXE.exists():
        node.run(node.program("npm"), "ci", "--ignore-scripts", cwd=node.WEB)
    page.evaluate(AXE.read_text(encoding="utf-8"))
    found = []
    for theme in themes:
        page.emulate_media(color_scheme=theme)
        found += page.evaluate(FINDINGS)
    return found


@pytest.mark.slow
@pytest.mark.parametrize(("width", "theme"), [(390, "dark"), (1280, "light")])
def test_going_live_moves_nothing_and_axe_finds_nothing(chromium, host, width, theme):
    faults = {}
    with website.visitor(chromium, width) as live, website.visitor(chromium, width) as waiting:
        waiting.route("**/*.js", lambda route: None)
        page, still = website.open_page(live, host, "explorer"), waiting.new_page()
        for name in NAMES:
            still.goto(f"{host.url}{quote(name)}.html", wait_until="commit")
            still.locator("footer").wait_for()
            website.go_to(page, name)
            before, after = still.evaluate(HEIGHTS), page.evaluate(HEIGHTS)
            faults[name] = [
                *(
                    f"{key} grew by {after[key] - height}"
                    for key, height in before.items()
                    if abs(after[key] - height) > 2 and name not in DRAWN_AFRESH
                ),
                *page.evaluate(SIDEWAYS),
                *findings(still, [theme]),
                *findings(page, [theme]),
            ]
    assert not any(faults.values()), json.dumps(faults, indent=1)


@pytest.mark.slow
def test_a_report_its_sliders_and_each_tab_of_the_console_fit_a_phone(chromium, host):
    with website.visitor(chromium, 390) as context:
        page = website.open_page(context, host, "your_dag")
        page.get_by_role("button", name="Use an example").click()
        page.get_by_role("button", name="sliders").click()
        page.locator(".airtime-diagram svg:visible").wait_for()
        faults = page.evaluate(SIDEWAYS) + findings(page)
        website.go_to(page, "incidents")
        for tab in page.get_by_role("tab").all():
            tab.click()
            website.run_code(page, "None")  # so that Python has drawn the tab
            faults += page.evaluate(SIDEWAYS) + findings(page)
    assert not faults, "\n".join(faults)
