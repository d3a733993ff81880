"""A question on the screen, while learners change and folders fail."""

from datetime import date

import pytest
from controls import page

import airtime
from airtime.common.markup import escape
from airtime.exercises.questions import Question, Variant
from airtime.exercises.workspace import workspace
from airtime.pictures.picture import paragraph


def answer(widget):
    widget.inputs[0].value = widget.served.right
    widget.check.click()


def test_a_new_learner_sees_nothing_of_the_last_ones_answer():
    workspace().progress.set_name("one")
    widget = airtime.ask("first_start")
    widget.hint.click()
    answer(widget)
    assert "Right" in widget.message.value
    workspace().progress.set_name("two")
    assert "Right" not in widget.message.value
    assert not widget.inputs[0].value
    answer(widget)
    assert [(attempt.seed, attempt.hints) for attempt in workspace().progress.read().attempts] == [
        ("two", 0)
    ]


def test_an_answer_is_not_recorded_for_a_learner_who_came_in_another_notebook():
    workspace().progress.set_name("one")
    widget = airtime.ask("first_start")
    workspace().progress.watchers.clear()
    workspace().progress.set_name("two")
    answer(widget)
    assert "learner has changed" in widget.message.value
    assert workspace().progress.read().attempts == []


def test_a_name_gives_new_dates_only_to_a_question_not_yet_begun():
    waiting, begun = airtime.ask("first_start"), airtime.ask("first_start")
    begun.inputs[0].value = typed = begun.served.right
    workspace().progress.set_name("one")
    assert begun.inputs[0].value == typed
    answer(waiting)
    assert [attempt.seed for attempt in workspace().progress.read().attempts] == ["one"]


def test_a_folder_that_cannot_be_written_does_not_block_a_question():
    workspace().progress.folder.write_text("a file is in the way")
    widget = airtime.ask("first_start")
    answer(widget)
    assert "Right" in widget.message.value
    assert any("cannot be saved" in getattr(part, "value", "") for part in widget.children)


def test_a_text_answer_can_be_typed():
    picture = airtime.ask("first_start").served.variant.picture

    def make(_):
        return Variant("Which state?", "", "queued", {}, "It waits.", picture, typed=True)

    workspace().catalogue.add_question(Question("own", "00_start", (), make))
    widget = airtime.ask("own")
    for typed, said in (("  ", "Make your prediction first"), (" Queued ", "Right")):
        widget.inputs[0].value = typed
        widget.check.click()
        assert said in widget.message.value


def test_practice_reads_the_progress_once(monkeypatch):
    readings, read = [], workspace().progress.read
    monkeypatch.setattr(workspace().progress, "read", lambda: readings.append(1) or read())
    airtime.practice()
    assert len(readings) == 1


def test_hints_belong_to_the_learner_and_the_question():
    workspace().progress.set_name("one")
    airtime.ask("first_start").hint.click()
    workspace().keep_progress_in(workspace().progress.folder)  # a new kernel
    widget = airtime.ask("first_start")
    assert page(widget).count("Hint:") == 1
    workspace().progress.set_name("two")
    assert "Hint:" not in page(widget)
    workspace().progress.set_name("one")
    answer(widget)
    widget.another.click()
    answer(widget)
    assert [attempt.hints for attempt in workspace().progress.read().attempts] == [1, 0]


def test_a_question_says_whose_record_it_writes_to():
    widget = airtime.ask("first_start")
    assert "with no name" in page(widget)
    answer(widget)
    workspace().progress.set_name("one")
    assert "Saving answers for one." in page(widget)


def test_the_reason_is_shown_once_answered_and_again_with_no_new_attempt():
    widget = airtime.ask("first_start")
    reason = escape(widget.served.variant.reason)
    assert reason not in page(widget)
    assert widget.again.layout.display == "none"
    answer(widget)
    assert reason in page(widget)
    widget = airtime.ask("first_start")
    assert reason not in page(widget)
    widget.again.click()
    assert reason in page(widget)
    assert len(workspace().progress.read().attempts) == 1


@pytest.mark.parametrize(
    ("right", "typed", "is_right"),
    [
        *(("scheduled", it, True) for it in ("Scheduled.", '"scheduled"', "“Scheduled”.")),
        *(("up_for_retry", it, True) for it in ("`up_for_retry`", "Up for retry!", "up-for-retry")),
        ("scheduled", "not scheduled", False),
        ("-1", "1", False),
        ("0 0 * * *", "0 0", False),
        (3, "'3'.", True),
        (date(2025, 1, 31), '"2025-01-31".', True),
    ],
)
def test_quotes_and_punctuation_do_not_make_an_answer_wrong(right, typed, is_right):
    variant = Variant("?", "", right, {}, "So.", paragraph(""), typed=True)
    served = Question("own", "00_start", (), lambda _: variant).serve("")
    assert (served.read(typed) == served.right) is is_right
