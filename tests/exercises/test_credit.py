"""Who is credited with a repair, and with hints, when learners share a computer."""

import json
import shutil

import pytest
from controls import page
from disks import full_disk
from helpers import MARKUP, ROOT

import airtime
from airtime.exercises.credit import fingerprint
from airtime.exercises.workspace import workspace
from airtime.widgets.challenge import repair_cell

NAME = "half_past_six"


@pytest.fixture
def task():
    return workspace().catalogue.challenge_named(NAME)


@pytest.fixture
def solved(task):
    """The cell as a first learner leaves it."""
    come("Ada")
    repair_cell(NAME, task.solution.text)
    return task.solution.text


def come(name):
    workspace().progress.set_name(name)


def new_kernel():
    workspace().keep_progress_in(workspace().progress.folder)


def attempts():
    return [(it.right, it.hints) for it in workspace().progress.read().attempts]


def is_offered(button):
    return button.layout.display != "none"


def test_the_starter_shows_the_brief_and_records_nothing(task):
    widget = repair_cell(NAME, task.starter.text)
    assert "Not attempted yet" in page(widget)
    assert task.brief[:20] in page(widget)
    assert not is_offered(widget.claim)
    assert not workspace().progress.folder.exists()


def test_an_unchanged_cell_is_one_attempt_in_any_kernel_and_under_a_corrected_name(solved):
    repair_cell(NAME, solved)
    new_kernel()
    workspace().progress.rename(workspace().progress.records.current(), "Adah")
    widget = repair_cell(NAME, f"{solved}\n# done\n")
    assert attempts() == [(True, 0)]
    assert "Saving answers for Adah" in page(widget)
    assert not is_offered(widget.claim)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: f"\n\n{text}  \n".replace("=", " = "),
        lambda text: f"# by Bo\n{text}# mine",
        lambda text: f'"""By Bo."""\n{text}',
        lambda text: text.replace('"', "'"),
    ],
)
def test_the_next_learner_sees_the_verdict_and_gets_no_credit(solved, change):
    new_kernel()
    come("Bo")
    widget = repair_cell(NAME, change(solved))
    assert attempts() == []
    assert "Solved" in page(widget)
    assert "the work of Ada" in page(widget)
    assert is_offered(widget.claim)
    widget.restart.click()
    assert f"%%repair {NAME}" in page(widget)


def test_two_learners_with_the_same_answer_each_get_one_attempt(solved):
    come("Bo")
    widget = repair_cell(NAME, solved)
    for _ in range(2):
        widget.claim.click()
    assert not is_offered(widget.claim)
    for name in ("Bo", "Ada"):
        come(name)
        assert not is_offered(repair_cell(NAME, solved).claim)
        assert attempts() == [(True, 0)]


def test_a_text_of_ones_own_counts_and_the_last_learners_is_kept(solved, task):
    come("Bo")
    own = task.starter.text + "mine = 1\n"
    assert "checked last" not in page(repair_cell(NAME, own))
    assert attempts() == [(False, 0)]
    come("Ada")
    assert "The file that you checked last" in page(repair_cell(NAME, own))
    assert workspace().progress.kept_text(NAME) == solved
    assert attempts() == [(True, 0)]


def test_a_widget_on_the_screen_follows_the_learner(solved):
    widget = repair_cell(NAME, solved)
    widget.hint.click()
    come(MARKUP)
    assert attempts() == []
    assert is_offered(widget.claim)
    assert "Hint:" not in page(widget)
    assert MARKUP not in page(widget)


def test_a_click_is_not_recorded_for_a_learner_who_came_in_another_notebook(solved):
    come("Bo")
    widget = repair_cell(NAME, solved)
    new_kernel()
    come("Cy")
    widget.claim.click()
    assert attempts() == []
    assert "learner has changed" in page(widget)
    assert "for Cy" in page(widget)


def test_check_follows_the_same_rule(solved):
    workspace().progress.start_afresh()
    widget = airtime.challenge(NAME)
    verdict = widget.check(solved)
    assert verdict
    assert "earlier record" in str(verdict)
    assert is_offered(widget.claim)
    assert attempts() == []
    assert widget.check(solved, mine=True).warning is None
    assert attempts() == [(True, 0)]


def test_a_run_that_nobody_asked_for_records_nothing(task):
    workspace().unasked = True
    widget = repair_cell(NAME, task.solution.text)
    assert airtime.challenge(NAME).check(task.solution)
    assert attempts() == []
    widget.claim.click()
    assert attempts() == [(True, 0)]


def test_a_downloaded_record_knows_its_texts_on_another_computer(solved, tmp_path):
    file = workspace().progress.read().dumps().encode()
    workspace().keep_progress_in(tmp_path / "elsewhere")
    workspace().progress.load(file)
    repair_cell(NAME, solved)
    assert attempts() == [(True, 0)]


def test_a_repair_that_was_solved_before_fingerprints_is_not_given_away(task):
    come("Ada")
    workspace().progress.record("challenge", NAME, task.lesson, "Solved", True)
    come("Bo")
    assert is_offered(repair_cell(NAME, task.solution.text).claim)
    assert attempts() == []


def test_notes_leave_a_stored_folder_whole():
    stored = ROOT / "tests" / "stored"
    shutil.copytree(stored / "folder-1", workspace().progress.folder)
    airtime.challenge(NAME).hint.click()
    then = json.loads((stored / "folder-1-download.json").read_bytes())
    assert json.loads(workspace().progress.read().dumps()) == then


def test_hints_belong_to_the_learner_and_the_repair(task):
    come("Ada")
    repair_cell(NAME, task.starter.text).hint.click()
    new_kernel()
    come("Bo")
    repair_cell(NAME, task.starter.text + "mine = 1")
    assert attempts() == [(False, 0)]
    come("Ada")
    assert page(repair_cell(NAME, task.solution.text)).count("Hint:") == 1
    assert attempts() == [(True, 1)]


def test_hints_survive_a_full_disk_and_joining_two_records(task):
    come("Ada")
    workspace().progress.record("question", "q", task.lesson, "a", True)
    mistyped = workspace().progress.records.current()
    with full_disk():
        airtime.challenge(NAME).hint.click()
        assert "No space left" in page(airtime.challenge(NAME))
    come("Adah")
    workspace().progress.record("question", "r", task.lesson, "a", True)
    workspace().progress.claim(mistyped)
    repair_cell(NAME, task.solution.text)
    assert attempts()[-1] == (True, 1)


@pytest.mark.parametrize("text", ["def (", "\0", "x = '\ud800'", "(" * 5000, "x = '\\d'"])
def test_any_text_has_a_fingerprint(text):
    assert fingerprint(text) == fingerprint(f"{text}  # more\n") != fingerprint(f"y\n{text}")
