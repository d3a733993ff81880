"""Questions and challenges: every variant is fair, and every checker judges the outcome."""

import subprocess
import sys

import pytest
from helpers import MARKUP
from test_console import control, page

import airtime
from airtime.exercises import Variant, course, progress  # noqa: F401
from airtime.exercises.challenges import CHALLENGES
from airtime.exercises.course.shop import LOAD, dag
from airtime.exercises.misconceptions import MISCONCEPTIONS
from airtime.exercises.questions import QUESTIONS, Question

JANUARY, FOR_DAY = (
    "datetime(2024, 1, 1)",
    LOAD.replace("ds", "macros.ds_add(data_interval_end | ds, -1)"),
)


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=QUESTIONS)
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
    tested = {name for question in QUESTIONS.values() for name in question.misconceptions}
    assert tested == MISCONCEPTIONS.keys()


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

    assert {tuple(Question("q", "00_start", (), make).serve(seed).wrong) for seed in range(20)} == {
        ("2", "3")
    }


def test_a_name_gives_the_same_variant_however_typed_and_wherever():
    texts = {
        QUESTIONS["late_switch"].serve(name).variant.text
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
    assert "2025-05-15 09:00" in elsewhere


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
    assert progress.read().attempts == []
    widget.inputs[0].value = wrong
    widget.check.click()
    widget.check.click()
    assert all(text in page(widget) for text in (mistake.belief, widget.served.right, "<svg"))
    assert [it.misconception for it in progress.read().attempts] == [mistake.name]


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
    assert [(it.kind, it.right) for it in progress.read().attempts] == [
        ("question", False),
        ("practice", True),
    ]


def test_practice_is_fresh_and_leans_to_the_learners_mistakes():
    widget, met = airtime.practice(range(10)), []
    progress.record(
        "question",
        "after_a_reject",
        "07_human_in_the_loop",
        "x",
        False,
        misconception="reject_fails",
    )
    attempts = progress.read().attempts
    for number in range(200):
        other = type(attempts[0])(
            **{**vars(attempts[0]), "id": str(number), "name": "other", "misconception": ""}
        )
        met.append(progress.to_practise(list(QUESTIONS.values()), [*attempts, other]).name)
    assert met.count("after_a_reject") > 3 * len(met) / len(QUESTIONS)
    for _ in range(3):
        while widget.hint.description == "Hint":
            widget.hint.click()
        widget.hint.click()
        widget.another.click()
    assert len({it.seed for it in progress.read().attempts if it.kind == "practice"}) == 3


def edit(name, *pairs, of="solution"):
    file = getattr(CHALLENGES[name], of)
    for old, new in pairs:
        file = file.replace(old, new)
    return file


ATTEMPTS = {  # a second solution, and one that looks right and is not
    "half_past_six": (
        dag("x", "datetime(2024, 1, 1, 6, 30)", "timedelta(days=1)", catchup=True),
        edit("half_past_six", ("30 6", "6 6")),
    ),
    "every_day_once": (
        edit("every_day_once", ("data_interval_end | ds", "next_ds")),
        edit("every_day_once", ("data_interval_end | ds", "macros.ds_add(ds, 3)")),
    ),
    "gentle_catchup": (
        dag("sales", JANUARY, "0 0 * * *", max_active_tasks=1),
        dag("sales", JANUARY, "@daily", default_args='{"max_active_runs": 2}'),
    ),
    "same_on_both": (
        dag(
            "sales",
            "datetime(2024, 1, 2)",
            'CronTriggerTimetable("0 6 * * *", timezone="UTC")',
            FOR_DAY,
            catchup=True,
        ),
        dag("sales", JANUARY, "0 6 * * *", catchup=True),
    ),
    "berlin_report": (
        edit("berlin_report", ("2024, 1, 1", "2024, 3, 28"), ("False", "True"), ("1-5", "MON-FRI")),
        dag("report", JANUARY, "0 6 * * 1-5", catchup=False),
    ),
    "rename_without_a_flood": (
        edit(
            "rename_without_a_flood",
            ('"@hourly"', "timedelta(hours=1)"),
            ("import datetime", "import datetime, timedelta"),
        ),
        edit("rename_without_a_flood", ('"@hourly"', '"@hourly", catchup=False'), of="starter"),
    ),
    "safe_to_rerun": (
        dag(
            "sales",
            "datetime(2023, 12, 31)",
            'CronDataIntervalTimetable("@daily", timezone="UTC")',
            catchup=True,
        ),
        dag("sales", JANUARY, "@daily", catchup=True),
    ),
    "silence_means_no": (
        edit("silence_means_no", ("none_failed", "all_done")),
        edit("silence_means_no", ('defaults="Reject",', "")),
    ),
    "after_the_upload": (
        edit("after_the_upload", ("end.add(hours=3)", "start.add(hours=27)"), (">= 7", "== 7")),
        edit(
            "after_the_upload",
            ("end.add(hours=3)", "end"),
            ("end = start.add(days=1)", "end = start.add(hours=27)"),
        ),
    ),
    "fridays_report": (
        dag("report", JANUARY, "0 6 * * 2-6", FOR_DAY.replace("load", "report")),
        edit("fridays_report", ("1-5", "2-6"), of="starter"),
    ),
    "first_monday": (
        edit("first_monday", ("1#1", "MON#1"), ("False", "True")),
        edit("first_monday", ("* * 1#1", "1 * *")),
    ),
    "green_and_empty": (
        dag("sales", JANUARY, "timedelta(days=1)", catchup=True),
        edit("green_and_empty", ("2024, 1, 8", "2024, 1, 1"), of="starter"),
    ),
}


@pytest.mark.parametrize("name", CHALLENGES)
def test_only_the_outcome_is_judged(name):
    task, (other, wrong) = CHALLENGES[name], ATTEMPTS[name]
    assert task.check(task.starter).passed is None
    assert task.check(task.starter.text + "# tried\n").passed is False
    assert task.check(task.solution), task.check(task.solution)
    assert task.check(other), task.check(other)
    miss = task.check(wrong)
    assert miss.passed is False
    assert "Wanted." in str(miss.picture)
    assert "Got." in str(miss.picture)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("every_day_once", "--from {{ ds }}", "--from='{{ ds }}'"),
        ("safe_to_rerun", "catchup=True", "catchup=True, max_active_runs=1"),
        ("silence_means_no", "defaults=", 'assigned_users=[{"id": "7", "name": "x"}], defaults='),
    ],
)
def test_what_the_brief_leaves_open_is_no_fault(name, old, new):
    assert CHALLENGES[name].check(edit(name, (old, new)))


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("half_past_six", "{{ ds }}", "{{ dss }}", "'dss' is undefined"),
        (
            "gentle_catchup",
            "datetime(2024, 1, 1)",
            "datetime.fromordinal(datetime.now().toordinal() - 9)",
            "15 January",
        ),
        ("after_the_upload", "end.add(hours=3)", "end + timedelta(hours=3)", "NameError"),
        ("after_the_upload", ">= 7", ">= 1", "Does it ever end?"),
        ("berlin_report", "False", "True", "a flood of 63 runs"),
    ],
)
def test_a_miss_names_its_cause(name, old, new, said):
    verdict = CHALLENGES[name].check(edit(name, (old, new)))
    assert (verdict.passed, said in verdict.message) == (False, True), verdict


def test_enter_submits_a_date_as_the_pictures_write_it_and_progress_follows():
    table, widget = airtime.progress(), airtime.ask("last_working_day")
    widget.inputs[0].value = f"{widget.served.variant.answer:%b %d %H:%M}"
    widget.inputs[0]._handle_custom_msg({"event": "submit"}, [])
    assert "Right" in widget.message.value
    assert "1 of 3" in page(table)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "from airflow import DAG",
        "import airflow; dag = 1 / 0",
        str(dag("x", JANUARY, None, "pass")),
    ],
)
@pytest.mark.parametrize("name", CHALLENGES)
def test_any_file_gets_a_verdict(name, text):
    assert CHALLENGES[name].check(text).passed is False


def test_a_challenge_gives_hints_then_a_solution_and_records_only_attempts():
    widget = airtime.challenge("half_past_six")
    widget.check(widget.starter)
    control(widget, "Hint").click()
    assert "30 6" not in page(widget)
    control(widget, "Show a solution").click()
    assert "30 6" in page(widget)
    widget.check(widget.task.solution)
    assert [(it.right, it.hints) for it in progress.read().attempts] == [(True, 2)]
