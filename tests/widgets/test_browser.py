"""The kit as a learner meets it: real JupyterLab, in Chromium."""

import json
import os
import re
from pathlib import Path

import lab
import nbformat
import pytest
from cells import is_question
from helpers import dag
from playwright.sync_api import expect
from refresh import NOTEBOOKS

from airtime import course  # noqa: F401
from airtime.exercises.workspace import workspace

pytestmark = pytest.mark.skipif(
    not lab.CHROMIUM and not os.environ.get("CI"), reason="there is no Chromium on PATH"
)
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
    explorer = page.locator(".airtime-widget").first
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


def test_an_answer_is_explained_downloaded_and_loaded(lesson, tmp_path):
    page = lesson("00_start")
    question = page.locator(".airtime-widget", has_text="How many runs")
    question.get_by_role("radio", name="0", exact=True).check()
    question.get_by_role("button", name="Check my prediction").click()
    expect(question).to_contain_text("only what falls due after unpausing")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my progress").click()
    download.value.save_as(tmp_path / "mine.json")
    (attempt,) = json.loads((tmp_path / "mine.json").read_bytes())["attempts"]
    assert attempt["misconception"] == "nothing_before_unpause"
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Load (").click()
    chooser.value.set_files(tmp_path / "mine.json")
    expect(page.get_by_text("Loaded mine.json: 0 new attempts")).to_be_visible()


def test_a_renamed_task_leaves_the_grid_and_stays_in_browse(lesson):
    console = lesson("05_renames").locator(".airtime-console")
    console.locator('[data-pick="2:sync_users"]').click()
    expect(console.get_by_label("Task", exact=True)).to_have_value("sync_users")
    console.get_by_label("New id").fill("sync_customers")
    console.get_by_role("button", name="Rename task").click()
    expect(picture(console)).to_contain_text("sync_customers")
    expect(picture(console)).not_to_contain_text("sync_users")
    console.get_by_role("tab", name="Browse").click()
    expect(
        console.locator("tr", has_text="sync_users").filter(has_text="not in the Grid")
    ).to_have_count(4)


def test_one_request_is_approved_and_another_times_out(lesson):
    console = lesson("07_human_in_the_loop").locator(".airtime-console").first
    console.get_by_label("Signed in as").select_option("buyer")
    console.get_by_role("button", name="Approve").click()
    expect(console).to_contain_text("Answered by buyer")
    console.get_by_role("button", name="+1 day").click()
    expect(console).to_contain_text("Publish the prices of 2024-01-02?")
    console.get_by_role("button", name="Next event").click()
    expect(console).to_contain_text("Nobody answered")
    console.get_by_role("tab", name="Grid").click()
    expect(console.locator('[data-pick="1:review"]')).to_have_text("review: success, try 1")
    expect(console.locator('[data-pick="2:review"]')).to_have_text("review: failed, try 1")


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
    notebook = nbformat.read(Path(jupyter[1]["root_dir"], "00_start.ipynb"), 4)
    notebook.cells = list(map(nbformat.v4.new_code_cell, cells))
    nbformat.write(notebook, Path(jupyter[1]["root_dir"], "markup.ipynb"))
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
        if index and (repair := re.search(r'challenge\("(\w+)"', cells[index - 1].source)):
            editor = lab.select(page, index).locator(".cm-content")
            editor.click()
            editor.press("ControlOrMeta+a")
            first_line = cell.source.splitlines()[0]
            page.keyboard.insert_text(
                f"{first_line}\n{workspace().catalogue.challenges[repair[1]].solution.text}"
            )
        lab.shift_enter(page, index)
        if index == asked:
            lab.answer(lab.select(page, index))
            reason = lab.select(page, index + 1).locator("details")
            expect(reason.locator("p").first).to_be_hidden()
            reason.locator("summary").click()
            expect(reason.locator("p").first).to_be_visible()
        elif cell.cell_type == "code" and ".check(" in cell.source:
            expect(lab.select(page, index)).to_contain_text("Solved")
            lab.select(page, index + 1)
    assert lab.errors(page) == []


def test_after_a_restart_the_screen_says_how_to_go_on(fresh):
    (path,) = (path for path in NOTEBOOKS if path.stem == "06_rerunning_history")
    page, cells = fresh(path.stem), nbformat.read(path, 4).cells
    reached = next(index for index, cell in enumerate(cells) if "airtime.console(" in cell.source)
    asked = next(index for index, cell in enumerate(cells) if is_question(cell))
    lab.select(page, 0)
    for index in range(asked):
        lab.shift_enter(page, index)
    lab.restart(page)
    lab.select(page, asked)
    lab.shift_enter(page, asked)
    lab.answer(lab.select(page, asked))

    expect(lab.select(page, reached - 1)).to_contain_text("Run > Run All Above Selected Cell")
    lab.select(page, reached)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Above Selected Cell").click()
    lab.select(page, reached)
    lab.shift_enter(page, reached)
    console = lab.select(page, reached)
    console.get_by_role("button", name="+1 day").click()
    expect(console).to_contain_text("Sat 2024-01-06 09:00")
    assert lab.errors(page) == []
