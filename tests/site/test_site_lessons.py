"""Every lesson, taken on the site in Chromium with nothing but its own buttons."""

import lab
import nbformat
import pytest
import website
from cells import code_cells, is_file, is_question, names
from playwright.sync_api import expect
from refresh import NOTEBOOKS

from airtime.exercises.workspace import workspace

SAID = """cell => [
    cell.querySelector(".output").innerText,
    ...[...cell.querySelectorAll("svg[role=img]")].map(picture => picture.ariaLabel),
].join(" ")"""


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_its_cells_share_only_files_so_those_on_screen_can_run_first(path):
    cells = code_cells(nbformat.read(path, 4))
    files = {name for cell in cells if is_file(cell) for name in names(cell)[0]}
    for cell in cells:
        bound, needed = names(cell)
        assert needed <= files
        assert is_file(cell) or not bound & files


@pytest.fixture(scope="module")
def tab(chromium, built):
    """One tab, and so one Python, for the whole course."""
    with website.hosting(built) as host, website.visitor(chromium) as context:
        yield website.open_page(context, host, NOTEBOOKS[0].stem)


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_shows_what_its_prose_says_and_its_exercises_can_be_done(path, tab):
    (python,) = tab.workers
    way_on = tab.locator(f'.pager a[href="{path.stem}.html"]')
    if way_on.count():
        way_on.click()
        tab.locator(f'main[data-page="{path.stem}"]').wait_for()
        website.wait_until_ready(tab)
    else:
        website.go_to(tab, path.stem)
    assert tab.workers == [python]
    stored = code_cells(nbformat.read(path, 4))
    repairs = {repair.name: repair for repair in workspace().catalogue.challenges_of(path.stem)}
    cells = tab.locator(".cell:not([data-kind=scratch])").all()
    for written, cell in zip(stored, cells, strict=True):
        first_line = written.source.partition("\n")[0]
        if first_line.startswith("%%dag"):  # so that the browser's Python draws its figures
            website.retype(cell, f"{written.source}\n# read")
            website.run(cell)
        expect(cell).to_have_attribute("data-state", "live")
        if first_line.startswith("%%repair"):
            expect(cell).to_contain_text("Not attempted yet")
            website.retype(cell, f"{first_line}\n{repairs[first_line.split()[1]].solution.text}")
            expect(website.run(cell).get_by_text("Solved")).to_be_visible()
        if is_question(written):
            lab.answer(cell.locator(".output"))
            expect(cell.get_by_role("button", name="Try another")).to_be_visible()
        for fact in written.metadata.get("shows", ()):
            assert " ".join(fact.split()) in " ".join(cell.evaluate(SAID).split())
    assert website.errors(tab) == []
    asked = len(workspace().catalogue.questions_of(path.stem))
    row = tab.locator(".airtime-widget tr", has_text=path.stem).last
    expect(row.locator("td").nth(1)).to_contain_text(f"{asked} of")
    expect(row.locator("td").nth(3)).to_contain_text(f"{len(repairs)} of")
    mark = tab.locator(f'header [data-lesson="{path.stem}"] .progress')
    expect(mark).to_contain_text(f"{asked + len(repairs)} of")  # a teacher may have added more
