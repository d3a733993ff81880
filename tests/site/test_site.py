"""The site as a learner meets it: served under a sub-path, with every other request blocked."""

import hashlib
import json
import os
import re
import shutil
from urllib.parse import parse_qs, urlsplit

import lab
import pytest
import website
from helpers import MARKUP, ROOT, dag
from playwright.sync_api import expect
from website import cell_with, open_page, retype, run, run_code, wait_until_ready

from airtime import cli
from airtime.course.lessons import LESSONS
from airtime.exercises.handin import HandIn
from airtime.exercises.workspace import workspace
from airtime.site import archives

pytestmark = pytest.mark.slow
REPAIR = "%%repair half_past_six"
SOLVED = f"{REPAIR}\n{workspace().catalogue.challenges['half_past_six'].solution.text}"


def download(page, path):
    progress = run(cell_with(page, "airtime.progress()"))
    with page.expect_download() as saving:
        progress.get_by_role("button", name="Download my progress").click()
    saving.value.save_as(path)
    return HandIn.loads(path.read_bytes())


@pytest.fixture
def rebuilt(host, tmp_path):
    """The host's own copy of the site, for a test to change."""
    host.folder = shutil.copytree(host.folder, tmp_path / "copy")
    return host.folder


@pytest.mark.parametrize(("theme", "paper"), [("light", 255), ("dark", 17)])
def test_the_front_page_fits_a_phone_and_leads_to_every_page(chromium, host, theme, paper):
    page = website.visitor(chromium, 340, 640, color_scheme=theme).new_page()
    page.goto(host.url)
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    expect(page.locator("body")).to_have_css("background-color", f"rgb({paper}, {paper}, {paper})")
    expect(page.locator("figcaption")).to_have_text(
        [re.compile("2.11: Tuesday"), re.compile("3.3: Wednesday")]
    )
    heights = page.locator("svg text").evaluate_all(
        "all => all.map(text => text.getBoundingClientRect().height)"
    )
    assert min(heights) >= 10
    links = page.get_by_role("link").evaluate_all("all => all.map(link => link.href)")
    names = {parse_qs(urlsplit(link).query)["path"][0] for link in links}
    assert names == {path.name for path in (host.folder / "files").iterdir()}
    assert names == {f"{name}.ipynb" for name in (*LESSONS, "your_dag", "ours")}
    page.context.close()


def test_the_first_slider_is_live_with_no_click_and_within_twenty_megabytes(learner, host):
    page = learner.new_page()
    page.goto(host.url)
    page.get_by_role("link", name="Start the course").click()
    expect(page.get_by_text("Python is loading")).to_be_visible()
    wait_until_ready(page)
    picture = page.locator(".airtime-explorer svg[role=img]:visible").first
    before = picture.get_attribute("aria-label")
    page.get_by_role("slider", name="now").first.press("End")
    expect(picture).not_to_have_attribute("aria-label", before)
    expect(cell_with(page, REPAIR)).to_contain_text("Not attempted yet")
    expect(cell_with(page, '"late_switch"')).to_contain_text("Check my prediction")
    assert host.sent < 20_000_000
    page.get_by_role("link", name="01 Data intervals").last.click()
    expect(page.get_by_role("heading", name="Data intervals", level=1)).to_be_visible()
    assert len(learner.pages) == 1


def test_a_cell_can_be_run_first_twice_over_or_after_a_restart(learner, host, tmp_path):
    page = open_page(learner, host, "00_start")
    repair = cell_with(page, REPAIR)
    retype(repair, SOLVED)
    repair.get_by_role("button", name="Run").dblclick()
    expect(repair).to_contain_text("Solved")
    page.get_by_text("Restart Python", exact=True).click()
    expect(repair).not_to_contain_text("Solved")
    wait_until_ready(page)
    run(cell_with(page, "airtime.play("))
    repair.locator(".cm-content").press("Shift+Enter")
    expect(run(repair)).to_contain_text("Solved")
    assert len(download(page, tmp_path / "mine.json").attempts) == 1
    assert lab.errors(page) == []


def test_a_verdict_is_never_about_an_earlier_text(learner, host):
    repair = cell_with(open_page(learner, host, "00_start"), REPAIR)
    retype(repair, SOLVED)
    expect(run(repair).get_by_text("Solved")).to_be_visible()
    retype(repair, f"# my try\n{SOLVED}")
    expect(repair.get_by_text("Solved")).to_be_hidden()
    expect(repair.get_by_text("The file has changed")).to_be_visible()
    expect(run(repair)).to_contain_text("must be the first line")


def test_only_a_run_that_the_texts_own_learner_asks_for_is_an_attempt(learner, host, tmp_path):
    def come(name):
        page.get_by_label("Your name").first.fill(name)
        page.keyboard.press("Enter")
        expect(repair).to_contain_text(f"Saving answers for {name}")

    def attempts():
        return len(download(page, tmp_path / "mine.json").attempts)

    page = open_page(learner, host, "00_start")
    repair = cell_with(page, REPAIR)
    come("Ada")
    retype(repair, SOLVED)
    run(cell_with(page, "airtime.explore()"))  # which runs the repair on its way
    expect(repair).to_contain_text("Solved")
    page.reload()
    wait_until_ready(page)
    expect(repair).to_contain_text("Solved")
    assert attempts() == 0
    run(repair)
    assert attempts() == 1
    come("Bo")
    page.reload()
    wait_until_ready(page)
    expect(run(repair)).to_contain_text("may be the work of Ada")
    assert attempts() == 0
    repair.get_by_role("button", name="This is my answer").click()
    assert attempts() == 1


def test_stray_keys_and_an_endless_loop_do_no_harm(learner, host):
    page = open_page(learner, host, "00_start")
    cells = page.locator(".jp-CodeCell").count()
    page.get_by_text("Your name gives you your own dates").first.click()
    page.keyboard.type("maria")
    expect(page.locator(".jp-CodeCell")).to_have_count(cells)
    page.get_by_text("Add a cell", exact=True).click()
    page.locator(".jp-mod-active .cm-content:focus").wait_for()
    page.keyboard.insert_text("while True: pass")
    page.keyboard.press("Shift+Enter")
    expect(page.locator("#airtime-status")).to_contain_text("busy for a long time")
    page.get_by_text("Restart Python", exact=True).click()
    expect(page.locator("#airtime-status")).to_contain_text("Python is ready")
    expect(run(cell_with(page, REPAIR))).to_contain_text("Not attempted")


def test_a_lesson_edited_in_two_tabs_keeps_both_edits(learner, host):
    tabs = {name: open_page(learner, host, "00_start") for name in ("first", "second")}
    for name, page in tabs.items():
        retype(cell_with(page, REPAIR), f"{REPAIR}\n# in the {name} tab")
        expect(page.get_by_role("button", name="Start the lesson again")).to_be_visible()
    tabs["first"].reload()
    expect(tabs["first"].locator(".jp-Notebook")).to_contain_text("in the second tab")
    tabs["second"].get_by_role("link", name="Your copy of").click()
    expect(tabs["second"].locator(".jp-Notebook")).to_contain_text("in the first tab")


@pytest.mark.parametrize("query", ["", "?path=99_absent.ipynb"])
def test_a_wrong_address_says_so(learner, host, query):
    page = learner.new_page()
    page.goto(f"{host.url}notebooks/index.html{query}")
    expect(page.locator("#airtime-status")).to_contain_text("There is no page")


def test_the_console_answers_clicks(learner, host):
    page = open_page(learner, host, "07_human_in_the_loop")
    console = run(cell_with(page, "airtime.console("))
    console.get_by_label("Signed in as").select_option("buyer")
    console.get_by_role("button", name="Approve").click()
    expect(console).to_contain_text("Answered by buyer")


def test_progress_outlives_the_browser_and_moves_to_an_installed_kit(chromium, host, tmp_path):
    with website.returning_visitor(chromium, tmp_path / "profile") as context:
        first, second = (open_page(context, host, "00_start") for _ in range(2))
        run(cell_with(first, "airtime.progress()")).get_by_label("Your name").fill("Zoë")
        first.keyboard.press("Enter")
        lab.answer(run(cell_with(first, '"first_start"')))
        lab.answer(run(cell_with(second, '"late_switch"')))
        before = download(first, tmp_path / "before.json")
    assert before.name == "Zoë"
    assert [(each.name, each.seed) for each in before.attempts] == [
        ("first_start", "Zoë"),
        ("late_switch", "Zoë"),
    ]
    with website.returning_visitor(chromium, tmp_path / "profile") as context:
        page = open_page(context, host, "00_start")
        download(page, tmp_path / "after.json")
        name = page.get_by_label("Your name").first
        name.fill("A second learner")
        name.press("Enter")
        expect(page.get_by_text("The record of Zoë is kept")).to_be_visible()
        assert download(page, tmp_path / "second.json") == ("A second learner", [])
    assert (tmp_path / "after.json").read_bytes() == (tmp_path / "before.json").read_bytes()
    assert workspace().progress.load((tmp_path / "after.json").read_bytes()) == 2
    assert workspace().progress.read().dumps().encode() == (tmp_path / "after.json").read_bytes()


def test_a_file_of_the_first_release_loads_and_survives_a_reload(learner, host, tmp_path):
    stored = ROOT / "tests" / "stored" / "progress-1.json"
    page = open_page(learner, host, "00_start")
    with page.expect_file_chooser() as chooser:
        run(cell_with(page, "airtime.progress()")).get_by_role("button", name="Load (").click()
    chooser.value.set_files(stored)
    expect(page.get_by_text("Loaded progress-1.json")).to_be_visible()
    page.reload()
    wait_until_ready(page)
    assert download(page, tmp_path / "again.json") == HandIn.loads(stored.read_bytes())


def test_the_first_format_of_the_browsers_database_opens(learner, host, tmp_path):
    stored = ROOT / "tests" / "stored" / "progress-1.json"
    page = learner.new_page()
    page.goto(host.url)
    page.evaluate(
        """file => new Promise(done => {
            const opening = indexedDB.open("airtime progress /a%20teacher/course/", 1);
            opening.onupgradeneeded = () =>
                opening.result.createObjectStore("files", {keyPath: "path"}).put(file);
            opening.onsuccess = () => done();
        })""",
        {"path": "000000-a.json", "text": stored.read_text(encoding="utf-8")},
    )
    page = open_page(learner, host, "00_start")
    assert download(page, tmp_path / "mine.json") == HandIn.loads(stored.read_bytes())


def test_an_include_that_a_browser_could_not_import_stops_the_build(built, tmp_path, capsys):
    (tmp_path / "heavy.py").write_text("import pandas", encoding="utf-8")
    assert cli.main(["site", str(tmp_path / "site"), "--include", str(tmp_path / "heavy.py")]) == 2
    assert "heavy.py cannot be imported in a browser" in capsys.readouterr().err
    assert not (tmp_path / "site").exists()


def test_a_browser_that_is_full_says_so(learner, host, tmp_path):
    page = learner.new_page()
    origin = f"http://127.0.0.1:{host.server_port}"
    learner.new_cdp_session(page).send(
        "Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": 2_000_000}
    )
    page.goto(f"{host.url}notebooks/index.html?path=00_start.ipynb")
    wait_until_ready(page)
    run_code(page, "import os, airtime\nairtime.progress(os.urandom(2_000_000).hex());")
    expect(page.locator("#airtime-trouble")).to_contain_text("could not save")


def test_a_pasted_dag_is_explained_and_never_leaves_the_browser(learner, host):
    top = "import requests, urllib.request, js\n"
    top += f"js.fetch('{host.url}confidential'); requests.get('{host.url}confidential')"
    source = dag(
        f'schedule=Variable.get("cron"), description={MARKUP!r}',
        start='pendulum.datetime(2024, 1, 1, tz="Asia/Kolkata")',
        top=top,
    ).replace('"sales"', '"confidential"')
    page = open_page(learner, host, "your_dag")
    form, asked = page.locator(".airtime-widget").first, len(host.asked)
    elsewhere = []
    learner.on(
        "request",
        lambda request: request.url.startswith("http://127.0.0.1") or elsewhere.append(request.url),
    )
    form.get_by_placeholder("Paste a whole DAG file").fill(source)
    form.get_by_role("button", name="Explain").click()
    expect(form).to_contain_text("unknown, because of line")
    form.get_by_label("Variables").fill("cron = 0 9 * * *")
    expect(form).not_to_contain_text("unknown, because of line")
    form.get_by_role("button", name="Explain").click()
    expect(form).to_contain_text("03:30")
    form.get_by_role("button", name="Try changes with sliders").click()
    expect(form.get_by_role("slider", name="now")).to_be_visible()
    assert elsewhere == []
    assert [
        line for line in host.asked[asked:] if "confidential" in line or not line.startswith("GET ")
    ] == []
    page.reload()
    wait_until_ready(page)
    expect(form.get_by_placeholder("Paste a whole DAG file")).to_be_empty()


def test_a_new_build_replaces_only_lessons_that_were_not_edited(learner, host, rebuilt):
    page = open_page(learner, host, "02_catchup")  # its opening has run, and nothing is edited
    page.goto(f"{host.url}notebooks/index.html?path=00_start.ipynb")
    wait_until_ready(page)
    retype(cell_with(page, REPAIR), f"{REPAIR}\n# my work")
    expect(page.get_by_role("button", name="Start the lesson again")).to_be_visible()
    for name in ("00_start", "02_catchup"):
        file = rebuilt / "files" / f"{name}.ipynb"
        notebook = json.loads(file.read_bytes())
        notebook["cells"][0]["source"] = "# Second edition"
        notebook["metadata"]["airtime_edition"] = "second"
        file.write_text(json.dumps(notebook), encoding="utf-8")
    learner.new_cdp_session(page).send("Network.clearBrowserCache")
    text = page.locator(".jp-Notebook")
    page.reload()
    expect(text).to_contain_text("# my work")
    page.get_by_role("button", name="Open the new one").click()
    expect(text).to_contain_text("Second edition")
    expect(text).not_to_contain_text("# my work")
    page.get_by_role("link", name="Your copy of").click()
    expect(text).to_contain_text("# my work")
    page.goto(f"{host.url}notebooks/index.html?path=02_catchup.ipynb")
    expect(text).to_contain_text("Second edition")


def test_a_teachers_exercises_have_a_page_and_count(learner, host, tmp_path):
    page = open_page(learner, host, "ours")
    lab.answer(run(cell_with(page, '"monthly_bill"')))
    file = cell_with(page, "%%repair mid_month")
    retype(file, file.locator(".cm-content").inner_text().replace("0 0 1 ", "0 0 15 "))
    expect(run(file)).to_contain_text("Solved")
    attempts = download(page, tmp_path / "mine.json").attempts
    assert [each.name for each in attempts] == ["monthly_bill", "mid_month"]


def test_a_file_too_deep_for_the_browser_is_unknown_or_leaves_a_way_on(learner, host):
    """Whether Python or the browser first notices recursion through C differs from run to run."""
    page = open_page(learner, host, "your_dag")
    form = page.locator(".airtime-widget")

    def explain(top):
        form.get_by_placeholder("Paste a whole DAG file").fill(dag(top=top))
        form.get_by_role("button", name="Explain").click()

    explain("def again(): again()\nagain()")
    expect(form).to_contain_text("ran out of memory")
    explain("class Team:\n    def __repr__(self): return f'{self}'\nrepr(Team())")
    expect(page.locator("body")).to_contain_text(
        re.compile("line 8: airtime ran|To stop it, press")
    )
    page.get_by_text("Restart Python", exact=True).click()
    expect(form.get_by_placeholder("Paste a whole DAG file")).to_be_empty()
    explain("")
    expect(form).to_contain_text("When sales runs")


def test_a_page_with_only_text_starts_and_can_be_given_a_cell(learner, host, rebuilt):
    file = rebuilt / "files" / "ours.ipynb"
    notebook = json.loads(file.read_bytes())
    notebook["cells"] = [cell for cell in notebook["cells"] if cell["cell_type"] == "markdown"]
    file.write_text(json.dumps(notebook), encoding="utf-8")
    expect(run_code(open_page(learner, host, "ours"), "6 * 7")).to_contain_text("42")


def test_python_that_cannot_load_says_so(learner, host):
    host.withheld = ("packages.zip",)
    page = learner.new_page()
    page.goto(f"{host.url}notebooks/index.html?path=00_start.ipynb")
    expect(page.locator("#airtime-status")).to_contain_text("Python could not load")


def test_a_heavy_package_comes_when_a_cell_first_needs_it(learner, host, rebuilt):
    """A small wheel of the test's own stands in for matplotlib, and pandas is out of reach."""
    archives.write(rebuilt / "drawing.whl", {"matplotlib/__init__.py": b"NAME = 'has come'"})
    wheel = {
        f"{host.url}drawing.whl": hashlib.sha256((rebuilt / "drawing.whl").read_bytes()).hexdigest()
    }
    config = json.loads((rebuilt / "jupyter-lite.json").read_bytes())
    (kernel,) = config["jupyter-config-data"]["litePluginSettings"].values()
    kernel["loadPyodideOptions"]["airtime"]["onDemand"]["matplotlib"] = wheel
    (rebuilt / "jupyter-lite.json").write_text(json.dumps(config), encoding="utf-8")
    page = open_page(learner, host, "00_start")
    expect(run_code(page, "import airtime\nairtime.Simulation().dag_runs")).to_contain_text(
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
    assert lab.errors(page) == []
