"""Every lesson, taken on the site in Chromium with nothing but its own buttons."""

import lab
import nbformat
import pytest
import website
from cells import is_question
from playwright.sync_api import expect
from refresh import NOTEBOOKS

from airtime.exercises.workspace import workspace

pytestmark = pytest.mark.slow
SAID = """cell => [
    cell.querySelector(".jp-OutputArea").innerText,
    ...[...cell.querySelectorAll("svg[role=img]")].map(picture => picture.ariaLabel),
].join(" ")"""


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_shows_what_its_prose_says_and_its_exercises_can_be_done(path, learner, host):
    page = website.open_page(learner, host, path.stem)
    assert "Shift+Enter" not in page.locator(".jp-Notebook").inner_text()
    stored = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    repairs = {repair.name: repair for repair in workspace().catalogue.challenges_of(path.stem)}
    for written, cell in zip(stored, page.locator(".jp-CodeCell").all(), strict=True):
        first_line = written.source.partition("\n")[0]
        if first_line.startswith("%%repair"):
            expect(cell).to_contain_text("Not attempted yet")
            website.retype(cell, f"{first_line}\n{repairs[first_line.split()[1]].solution.text}")
            expect(website.run(cell)).to_contain_text("Solved")
            continue
        shown = website.run(cell)
        if is_question(written):
            lab.answer(shown)
            expect(shown.get_by_role("button", name="Try another")).to_be_visible()
        for fact in written.metadata.get("shows", ()):
            page.wait_for_function(
                f"([cell, fact]) => ({SAID})(cell).replace(/\\s+/g, ' ').includes(fact)",
                arg=[cell.element_handle(), " ".join(fact.split())],
                timeout=10_000,
            )
    assert lab.errors(page) == []
    asked = len(workspace().catalogue.questions_of(path.stem))
    row = page.locator(".airtime-widget tr", has_text=path.stem).last
    expect(row.locator("td").nth(1)).to_contain_text(f"{asked} of")
    expect(row.locator("td").nth(3)).to_contain_text(f"{len(repairs)} of")
