"""Practice, worksheets and the teacher's notes cover every lesson."""

import re
from pathlib import Path

import pytest

import airtime
from airtime.course.incidents import CAUSES
from airtime.course.lessons import LESSONS
from airtime.exercises.worksheet import worksheet
from airtime.exercises.workspace import workspace

ROOT = Path(__file__).parents[2]
TEACHING = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
each_lesson = pytest.mark.parametrize("lesson", LESSONS)


@each_lesson
def test_practice_asks_from_it(lesson):
    assert airtime.practice(int(lesson[:2])).served.question.lesson == lesson


@each_lesson
def test_its_worksheet_has_every_question_and_only_the_key_has_answers(lesson):
    count = len(workspace().catalogue.questions_of(lesson))
    sheet, key = (worksheet([lesson], ["left"], key) for key in (False, True))
    assert sheet.count("<section>") == key.count("✓ Right") == count > 0
    assert "✓ Right" not in sheet


@each_lesson
def test_the_wrong_answers_to_expect_are_ones_that_it_tests(lesson):
    (expected,) = re.findall(rf"(?m)^\| {lesson[:2]} [^|]+ \| \d+ \|([^|]+)\|", TEACHING)
    questions = workspace().catalogue.questions_of(lesson)
    tested = {name for question in questions for name in question.misconceptions}
    assert set(re.findall(r"`(\w+)`", expected)) <= tested


def test_the_notes_give_each_incident_with_its_lesson():
    listed = re.findall(r"(?m)^\| (\d\d) \| `(incident_\w+)`", TEACHING)
    assert sorted(listed) == sorted((cause.lesson[:2], cause.recorded_as) for cause in CAUSES)
