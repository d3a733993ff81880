"""The kit as a learner meets it: real JupyterLab, in Chromium."""

import json
import os

import lab
import nbformat
import pytest
from cells import is_question
from helpers import asking, dag
from playwright.sync_api import expect
from refresh import NOTEBOOKS

from airtime import course  # noqa: F401
from airtime.exercises.workspace import workspace
from airtime.pictures.picture import NOT_SHOWN
from airtime.widgets.base import ASLEEP

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not lab.CHROMIUM and not os.environ.get("CI"), reason="there is no Chromium on PATH"
    ),
]
expect.set_options(timeout=lab.PATIENCE)


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    assert lab.CHROMIUM, "CI must install Chromium"
    with lab.server(tmp_path_factory.mktemp("lab")) as info, lab.browser() as chromium:
        yield chromium, info


@pytest.fixture
def lesson(jupyter):
    pages = []
    yield lambda name=None: pages.append(lab.open_lesson(*jupyter, name)) or pages[-1]
    for page in pages:
        lab.close(page)


def picture(widget):
    return widget.locator("svg[role=img]:visible")


def test_the_first_lesson_opens_and_every_slider_moves_the_picture(lesson, jupyter):
    assert jupyter[1]["token"]
    page = lesson()
    cells = nbformat.read(NOTEBOOKS[0], 4).cells
    first, *_, last = (
        n for n, cell in enumerate(cells) if cell.source.startswith("airtime.explore(")
    )
    expect(lab.select(page, first).get_by_role("slider")).to_have_count(1)
    explorer = lab.select(page, last).locator(".airtime-widget")
    expect(explorer.get_by_role("slider")).to_have_count(5)
    height = explorer.bounding_box()["height"]
    for name in ("schedule", "catchup", "start_date", "unpaused", "now"):
        handle = explorer.get_by_role("slider", name=name)
        before = picture(explorer).get_attribute("aria-label")
        handle.press("ArrowRight")
        expect(picture(explorer)).not_to_have_attribute("aria-label", before)
        assert explorer.bounding_box()["height"] == height
    before = picture(explorer).get_attribute("aria-label")
    explorer.get_by_label("or a cron").fill("30 7 *")
    expect(explorer).to_contain_text("not a cron expression")
    expect(picture(explorer)).to_have_attribute("aria-label", before)
    assert explorer.bounding_box()["height"] == height
    explorer.get_by_label("or a cron").fill("30 7 * * *")
    expect(picture(explorer)).to_contain_text("07:30")
    expect(page.get_by_text("official Jupyter news")).to_have_count(0)


def test_an_answer_is_explained_downloaded_and_loaded(lesson, jupyter, tmp_path):
    cells = ["import airtime", "airtime.ask('late_switch')", "airtime.progress()"]
    lab.write_notebook(jupyter[1], "answer", cells)
    page = lesson("answer")
    question = page.locator(".airtime-widget", has_text="How many runs")
    question.get_by_role("textbox").fill("0")
    question.get_by_role("button", name="Check my prediction").click()
    expect(question).to_contain_text("The answer:")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my progress").click()
    download.value.save_as(tmp_path / "mine.json")
    (attempt,) = json.loads((tmp_path / "mine.json").read_bytes())["attempts"]
    assert attempt["misconception"] == "nothing_before_unpause"
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Load (").click()
    chooser.value.set_files(tmp_path / "mine.json")
    expect(page.get_by_text("Loaded mine.json: 0 new attempts")).to_be_visible()


def console(lesson, jupyter, airflow, source, until, panels):
    play = f"airtime.play({source!r}, airflow={airflow!r}, until={until!r})"
    cells = ["import airtime", f"airtime.console({play}, {panels})", "airtime.progress()"]
    lab.write_notebook(jupyter[1], "console", cells)
    return lesson("console").locator(".airtime-console")


def test_a_renamed_task_leaves_the_grid_and_stays_in_browse(lesson, jupyter):
    source = dag(tasks='[BashOperator(task_id=n, bash_command="x") for n in ("load", "users")]')
    shown = console(lesson, jupyter, "2.11", source, "2024-01-05 12:00", ["grid", "browse", "edit"])
    shown.locator('[data-pick="2:users"]:visible').click()
    expect(shown.get_by_label("Task", exact=True)).to_have_value("users")
    shown.get_by_label("New id").fill("customers")
    shown.get_by_role("button", name="Rename task").click()
    expect(picture(shown)).to_contain_text("customers")
    expect(picture(shown)).not_to_contain_text("users")
    shown.get_by_role("tab", name="Browse").click()
    hidden = shown.locator("tr", has_text="users").filter(has_text="not in the Grid")
    expect(hidden).to_have_count(4)


def test_a_request_is_approved(lesson, jupyter):
    panels = ["required_actions", "grid"]
    shown = console(lesson, jupyter, "3.3", asking(), "2024-01-01 01:00", panels)
    shown.get_by_role("button", name="Approve").click()
    expect(shown).to_contain_text("Answered by admin")
    shown.get_by_role("tab", name="Grid").click()
    expect(shown.locator('[data-pick="1:review"]:visible')).to_have_text("review: success, try 1")


def test_markup_and_dollar_signs_stay_text(lesson, jupyter):
    text = "<b>$5</b> or $6"
    task = f"HITLOperator(task_id='ask', subject={text!r}, options=[{text!r}], multiple=True)"
    top = "from airflow.providers.standard.operators.hitl import HITLOperator"
    source = dag("schedule=None", task, top=top)
    cells = [
        "import airtime; sim = airtime.Simulation()",
        f"sim.deploy({source!r}); sim.unpause('sales'); sim.trigger('sales')",
        "airtime.console(sim, ['required_actions'])",
        "sim.hitl_requests[['subject']]",
        "airtime.progress()",
    ]
    lab.write_notebook(jupyter[1], "markup", cells)
    outputs = lesson("markup").locator(".jp-OutputArea")
    outputs.get_by_role("checkbox", name=text).check()
    outputs.get_by_role("button", name="Respond").click()
    expect(outputs.get_by_text("Answered by admin")).to_contain_text(text)
    for part in ("h4", ".widget-label-basic", ".dataframe td"):
        expect(outputs.locator(part)).to_have_text(text)


@pytest.fixture
def fresh(jupyter):
    pages = []
    yield lambda name: pages.append(lab.open_fresh(*jupyter, name)) or pages[-1]
    for page in pages:
        lab.close(page)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_learner_takes_the_lesson_from_the_top(path, fresh):
    page, cells = fresh(path.stem), nbformat.read(path, 4).cells
    asked = next(index for index, cell in enumerate(cells) if is_question(cell))
    lab.select(page, 0)
    for index, cell in enumerate(cells):
        if repair := cell.source.startswith("%%repair "):
            first_line = cell.source.splitlines()[0]
            solution = workspace().catalogue.challenges[first_line.split()[1]].solution
            editor = lab.select(page, index).locator(".cm-content")
            editor.click()
            editor.press("ControlOrMeta+a")
            page.keyboard.insert_text(f"{first_line}\n{solution.text}")
        lab.shift_enter(page, index)
        if index == asked:
            lab.answer(lab.select(page, index))
            lab.select(page, index + 1)
        elif repair:
            expect(lab.select(page, index)).to_contain_text("Solved")
            lab.select(page, index + 1)
    assert lab.errors(page) == []


@pytest.mark.parametrize("trusted", [True, False])
def test_a_reopened_notebook_shows_a_picture_or_one_line(jupyter, fresh, trusted):
    cells = [f"import airtime; airtime.play({dag()!r}, until='2024-01-03 12:00')"]
    cells += ["airtime.explore()", "airtime.ask('late_switch')", "airtime.progress()"]
    path = lab.write_notebook(jupyter[1], f"saved_{trusted}", cells)
    page = lab.open_lesson(*jupyter, path.stem)
    lab.command(page, "docmanager:save")
    expect(page.locator(".airtime-widget")).to_have_count(3)
    lab.close(page)
    if not trusted:  # its signature no longer matches
        notebook = nbformat.read(path, 4)
        notebook.cells[0].source += " "
        nbformat.write(notebook, path)
    outputs = fresh(path.stem).locator(".jp-OutputArea-output")
    for number in (1, 2, 3):
        expect(outputs.nth(number)).to_have_text(ASLEEP)
    expect(picture(outputs.first)).to_have_count(int(trusted))
    assert (outputs.first.inner_text().strip() == NOT_SHOWN) is not trusted


SIZES = """output => ({
  scrolls: [output, ...output.querySelectorAll("*")].filter(
    it => it.scrollWidth > it.clientWidth + 1
      && /auto|scroll/.test(getComputedStyle(it).overflowX)).map(it => it.className),
  scales: [...output.querySelectorAll("svg[role=img]")].filter(it => it.checkVisibility())
    .map(it => it.getBoundingClientRect().width / it.viewBox.baseVal.width),
})"""


def test_pictures_and_widgets_fit_every_width(lesson, jupyter):
    cells = [
        f"import airtime; sim = airtime.play({dag()!r}, until='2024-01-20 12:00'); sim",
        "airtime.console(sim, ['grid', 'browse', 'history', 'edit'])",
        "airtime.explore()",
        "airtime.explore_sensor()",
        "airtime.progress()",
    ]
    lab.write_notebook(jupyter[1], "widths", cells)
    page = lesson("widths")
    lab.command(page, "application:toggle-left-area")
    for width in (390, 700, 1280):
        page.set_viewport_size({"width": width, "height": 1000})
        for index in range(4):
            output = lab.select(page, index).locator(".jp-OutputArea-output")
            for _ in range(40):  # an explorer's new layout comes from the kernel
                sizes = output.evaluate(SIZES)
                if fits := len(sizes["scales"]) == 1 and 0.85 < sizes["scales"][0] < 1.31:
                    break
                page.wait_for_timeout(500)
            assert fits, (width, index, sizes)
            assert sizes["scrolls"] == [], (width, index)
