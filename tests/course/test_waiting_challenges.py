"""The repairs of lessons 11 and 12 pass every way of waiting well, and no way around the wait."""

import re

import pytest

from airtime import course  # noqa: F401
from airtime.exercises.workspace import workspace

REPORT, ROOM = "report_after_the_load", "room_for_the_load"
DELTA, LIMIT = "execution_delta=timedelta(hours=4)", "timeout=timedelta(hours=6)"
NOTICES, RESTS = 'failed_states=["failed"]', 'mode="reschedule"'
SENSORS_POOL, SENDS_POOL = '            pool="warehouse",\n', '}", pool="warehouse"'
RIGHT = [
    (REPORT, {DELTA: "execution_date_fn=lambda date: date.replace(hour=2)"}),
    (REPORT, {DELTA: "execution_delta=timedelta(minutes=240)", LIMIT: "timeout=21600"}),
    (REPORT, {NOTICES: f"{NOTICES}, {RESTS}, poke_interval=120"}),
    (REPORT, {'external_task_id="load",': ""}),
    (ROOM, {RESTS: "deferrable=True"}),
    (ROOM, {RESTS: f"{RESTS}, poke_interval=300, {NOTICES}"}),
    (ROOM, {SENSORS_POOL: ""}),
    (ROOM, {RESTS: f"{RESTS}, soft_fail=True"}),
]
WRONG = [
    (REPORT, {"wait >> ": ""}, "too early"),
    (REPORT, {NOTICES: f"{NOTICES}, soft_fail=True"}, "should fail"),
    (REPORT, {f"{NOTICES},": ""}, "When load fails"),
    (REPORT, {NOTICES: 'allowed_states=["success", "failed"]'}, "When load fails"),
    (REPORT, {NOTICES: f"{NOTICES}, retries=2"}, "When load fails"),
    (REPORT, {NOTICES: f"{NOTICES}, deferrable=True"}, "Airflow 2.11"),
    (REPORT, {NOTICES: f"{NOTICES}, poke_interval=1800"}, "late"),
    (REPORT, {"hours=4": "hours=28"}, "too early"),
    (REPORT, {f"{LIMIT},": ""}, "succeeds at 13:00"),
    (REPORT, {f"{DELTA},": "", "0 6 * * *": "0 2 * * *"}, "succeeds at 03:00"),
    (REPORT, {'report")': 'report", trigger_rule="all_done")'}, "When load fails"),
    (ROOM, {"wait >> ": ""}, "too early"),
    (ROOM, {RESTS: "soft_fail=True"}, "holds a slot"),
    (ROOM, {RESTS: "soft_fail=True", LIMIT: "timeout=30"}, "nothing runs “send north”"),
    (ROOM, {f"{RESTS},": "", SENSORS_POOL: ""}, "holds a slot"),
    (ROOM, {SENDS_POOL: '}"'}, "default_pool"),
    (ROOM, {SENDS_POOL: '}", pool="wharehouse"'}, "no pool called wharehouse"),
    (ROOM, {SENDS_POOL: f'{SENDS_POOL}, trigger_rule="all_done"'}, "When fetch fails"),
    (ROOM, {RESTS: f"{RESTS}, poke_interval=3600"}, "59 minutes late"),
    (ROOM, {', "south"': ""}, "“send south”"),
]


def verdict_on(name, edits):
    task = workspace().catalogue.challenges[name]
    file = task.solution
    for old, new in edits.items():
        file = file.replace(old, new)
    return task.check(file)


@pytest.mark.parametrize(("name", "edits"), RIGHT)
def test_other_right_answers_pass(name, edits):
    verdict = verdict_on(name, edits)
    assert verdict, verdict.message


@pytest.mark.parametrize(("name", "edits", "said"), WRONG)
def test_a_wrong_file_is_told_what_went_wrong(name, edits, said):
    verdict = verdict_on(name, edits)
    assert (verdict.passed, said in verdict.message) == (False, True), verdict.message


@pytest.mark.parametrize("name", [REPORT, ROOM])
def test_a_file_without_its_sensor_is_refused(name):
    task = workspace().catalogue.challenges[name]
    text = re.sub(r"wait = .*wait >> ", "", task.solution.text, flags=re.DOTALL)
    assert "too early" in task.check(text).message
