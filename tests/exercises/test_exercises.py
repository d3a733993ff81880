"""Questions: every variant is fair, and every correction is true."""

import re
import subprocess
import sys

import pytest
from controls import control, page
from helpers import MARKUP

import airtime
from airtime.exercises import (
    Variant,
)
from airtime.exercises.practice import to_practise
from airtime.exercises.questions import Question
from airtime.exercises.workspace import workspace


@pytest.mark.parametrize(
    "question", workspace().catalogue.questions.values(), ids=workspace().catalogue.questions
)
def test_variants_differ_and_no_two_answers_are_the_same(question):
    variants = [question.serve(seed) for seed in range(12)]
    assert len({(it.variant.text, it.code) for it in variants}) > 3
    for served in variants:
        assert sorted(served.options) == sorted([served.right, *served.wrong])
        assert len(served.wrong) == len(served.variant.mistakes) > 0
        assert served.right not in served.wrong
        assert "Airflow" in served.variant.text
        if served.variant.typed:
            assert [served.read(it) for it in served.options] == list(served.options)
        if among := served.variant.among:
            assert set().union(served.variant.answer, *served.variant.mistakes.values()) <= set(
                among
            )
    assert question.hints


def test_every_misconception_has_a_question():
    tested = {
        name
        for question in workspace().catalogue.questions.values()
        for name in question.misconceptions
    }
    assert tested == workspace().catalogue.misconceptions.keys()


def test_a_variant_in_which_a_mistake_is_right_is_never_served():
    def make(dice):
        return Variant(
            "",
            "",
            1,
            {"same_defaults": dice.between(1, 2), "covers_the_day": dice.between(2, 3)},
            "",
            None,
        )

    assert {
        tuple(
            workspace()
            .catalogue.add_question(Question("q", "00_start", (), make))
            .serve(seed)
            .wrong
        )
        for seed in range(20)
    } == {("2", "3")}


def test_a_name_gives_the_same_variant_however_typed_and_wherever():
    texts = {
        workspace().catalogue.questions["late_switch"].serve(name).variant.text
        for name in ("Zoë  Å", " zoe\u0308 a\u030a")
    }
    code = (
        "import airtime; print(ascii(airtime.ask('late_switch', 'Zo\\u00eb "
        "\\u00c5').served.variant.text))"
    )
    elsewhere = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout
    assert [ascii(text) for text in texts] == [elsewhere.strip()]
    assert "2025-05-16 09:00" in elsewhere


def test_nothing_is_revealed_before_the_prediction_and_a_mistake_is_named():
    widget = airtime.ask("last_working_day")
    wrong, mistake = next(iter(widget.served.wrong.items()))
    for typed, said in (
        ("", "prediction first"),
        (wrong[:14], "time of day"),
        (MARKUP, "not a date"),
    ):
        widget.inputs[0].value = typed
        widget.check.click()
        assert said in widget.message.value
    assert widget.served.right not in page(widget)
    assert "<img" not in page(widget)
    assert workspace().progress.read().attempts == []
    widget.inputs[0].value = wrong
    widget.check.click()
    widget.check.click()
    assert all(text in page(widget) for text in (mistake.belief, widget.served.right, "<svg"))
    assert [it.misconception for it in workspace().progress.read().attempts] == [mistake.name]


def test_hints_come_before_the_answer_and_runs_can_be_picked():
    widget = airtime.ask("catchup_off")
    for hint in widget.served.question.hints:
        control(widget, "Hint").click()
        assert hint in page(widget)
    assert "<svg" not in page(widget)
    control(widget, "Show the answer").click()
    assert "<svg" in page(widget)
    control(widget, "Try another").click()
    control(widget, widget.served.right).value = True
    widget.check.click()
    assert [(it.kind, it.right) for it in workspace().progress.read().attempts] == [
        ("question", False),
        ("practice", True),
    ]


def test_practice_is_fresh_and_leans_to_the_learners_mistakes():
    widget, met = airtime.practice(range(10)), []
    workspace().progress.record(
        "question",
        "after_a_reject",
        "07_human_in_the_loop",
        "x",
        False,
        misconception="reject_fails",
    )
    attempts = workspace().progress.read().attempts
    for number in range(200):
        other = type(attempts[0])(
            **{**vars(attempts[0]), "id": str(number), "name": "other", "misconception": ""}
        )
        met.append(
            to_practise(list(workspace().catalogue.questions.values()), [*attempts, other]).name
        )
    assert met.count("after_a_reject") > 3 * len(met) / len(workspace().catalogue.questions)
    for _ in range(3):
        while widget.hint.description == "Hint":
            widget.hint.click()
        widget.hint.click()
        widget.another.click()
    assert (
        len({it.seed for it in workspace().progress.read().attempts if it.kind == "practice"}) == 3
    )


def test_enter_submits_a_date_as_the_pictures_write_it_and_progress_follows():
    table, widget = airtime.progress(), airtime.ask("last_working_day")
    widget.inputs[0].value = f"{widget.served.variant.answer:%b %d %H:%M}"
    widget.inputs[0]._handle_custom_msg({"event": "submit"}, [])
    assert "Right" in widget.message.value
    assert "1 of 3" in page(table)


def test_a_typed_text_ignores_case_and_space():
    variant = Variant("", "", "Skipped", {"reject_fails": "Failed"}, "", None, typed=True)
    served = (
        workspace()
        .catalogue.add_question(Question("q", "00_start", (), lambda _: variant))
        .serve(0)
    )
    assert served.form == "text"
    assert list(map(served.read, [" skipped ", "FAILED", "up"])) == ["Skipped", "Failed", "up"]


@pytest.mark.parametrize(
    "question", workspace().catalogue.questions.values(), ids=workspace().catalogue.questions
)
def test_a_correction_that_speaks_of_intervals_says_where_it_holds(question):
    """Unless the question's own timetable has intervals, it names the timetable that it means."""
    served = question.serve(0)
    on_a_trigger = "3.3" in served.variant.text and "Timetable" not in served.code
    for mistake in served.wrong.values():
        if on_a_trigger and "interval" in mistake.truth:
            assert re.search("data intervals|trigger timetable", mistake.truth)
