"""Questions and repairs, worked from the keyboard in a real JupyterLab."""

from pathlib import Path

import lab
import nbformat
import pytest
from playwright.sync_api import expect

from airtime.exercises.workspace import workspace

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not lab.CHROMIUM, reason="it needs Chromium")]


def test_the_focus_moves_to_what_a_button_showed(tmp_path):
    solution = workspace().catalogue.challenge_named("half_past_six").solution.text
    cells = ["import airtime", 'airtime.ask("late_switch")', f"%%repair half_past_six\n{solution}"]
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(cell) for cell in [*cells, "airtime.progress()"]],
        metadata={"kernelspec": {"name": "python3", "display_name": "Python"}},
    )
    with lab.server(tmp_path) as info, lab.browser() as chromium:
        nbformat.write(notebook, Path(info["root_dir"]) / "own.ipynb")
        page = lab.open_lesson(chromium, info, "own", height=2400)

        def focus_is_on(text):
            expect(page.locator(".airtime-widget :focus")).to_contain_text(text, timeout=30_000)

        page.get_by_label("How many").fill("0")
        page.keyboard.press("Enter")
        focus_is_on("You said: 0")
        page.get_by_role("button", name="Try another").press("Enter")
        focus_is_on("Predict")
        page.get_by_label("How many").fill("0")
        page.get_by_role("button", name="Check my prediction").press("Enter")
        focus_is_on("You said: 0")
        page.get_by_role("button", name="Start afresh").press("Enter")
        focus_is_on("an empty record")
        page.get_by_role("button", name="This is my answer").press("Enter")
        focus_is_on("Solved")
