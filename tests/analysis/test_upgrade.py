"""The upgrade's advice, against what real Airflow makes of each edit."""

import json
from datetime import UTC, datetime
from functools import cache

import pytest
from helpers import CONFORMANCE, dag

from airtime.analysis.subject import Subject
from airtime.analysis.upgrade.comparison import DEPLOY_FIRST, upgrade
from airtime.loading.source import as_file

FOLDER = CONFORMANCE / "edits"
NOW = datetime(2024, 1, 10, 8, 30, tzinfo=UTC)
OLD, NEW = (json.loads((FOLDER / f"{v}.json").read_text())["files"] for v in ("2.11", "3.3"))
NAMES = sorted(path.name for path in FOLDER.glob("dags/*.py"))


@cache
def advice(name, dag_id=None):
    return upgrade(Subject(as_file(FOLDER / "dags" / name), dag_id), NOW, NOW)


def advice_for(source):
    return upgrade(Subject(as_file(source)), NOW, NOW)


def places(found):
    return [text.removeprefix("It does not load on Airflow 3.3. ").split(":")[0] for text in found]


@pytest.mark.parametrize("name", NAMES)
def test_the_edit_is_the_one_that_was_recorded(name):
    assert advice(name).edited == OLD[name]["edited"] == NEW[name]["edited"]


@pytest.mark.parametrize("name", [name for name in NEW if NEW[name]["edited"]])
def test_the_edit_gives_the_old_dates_on_real_airflow(name):
    before, after = OLD[name]["before"], NEW[name]["after"]
    assert after.keys() == before.keys()
    assert after[min(before)] == before[min(before)]
    has_to_wait = any("has to wait" in text for text in advice(name).changes)
    assert OLD[name]["after"] == (None if has_to_wait else before)


@pytest.mark.parametrize("name", NAMES)
def test_it_is_said_not_to_load_where_it_does_not(name):
    said = any(text.startswith("It does not load") for text in advice(name).blockers)
    assert said == (NEW[name]["before"] is None)


def test_every_blocker_is_listed_with_its_line():
    found = advice("many_blockers.py")
    assert places(found.blockers) == [f"line {n}" for n in (5, 6, 7, 10, 11, 13, 14, 17)]
    assert found.changes[:8] == found.blockers
    assert places(advice("decorated.py").blockers) == ["line 7", "line 10"]


def test_a_blocker_behind_another_keeps_its_own_line():
    top = "from airflow.utils.dates import days_ago"
    found = advice_for(dag("params={'a': datetime(2024, 1, 1)}", start="days_ago(1)", top=top))
    assert places(found.blockers) == ["line 7", "line 8"]
    assert found.edit is None
    assert "no edit for line 8" in found.changes[-1]


@pytest.mark.parametrize(
    "guard",
    [
        "try:\n    {}\nexcept ImportError:\n    pass",
        "import airflow\nif airflow.__version__.startswith('2'):\n    {}",
    ],
)
def test_a_guarded_import_is_no_blocker(guard):
    top = guard.format("from airflow.operators.dummy import DummyOperator")
    (blocker,) = advice_for(dag("schedule_interval=None", top=top)).blockers
    assert "schedule_interval" in blocker


def test_a_blocker_in_a_module_of_ones_own_is_left_to_its_owner():
    helper = as_file("from airflow.operators.dummy import DummyOperator", "common.py")
    subject = Subject(as_file(dag("schedule_interval=None", top="import common")), others=(helper,))
    found = upgrade(subject, NOW, NOW)
    assert places(found.blockers) == ["line 8", "line 1 of common.py"]
    assert found.edit is None


def test_comments_and_other_strings_are_left_alone():
    edited = advice("quoted_names.py").edited
    assert "# {{ execution_date }} in a comment" in edited
    assert '"provide_context=True, DummyOperator and {{ next_ds }}, in words"' in edited
    assert "{{{{ logical_date }}}}" in edited
    assert all(it in advice("many_blockers.py").edited for it in ("# as ever", "# for the work"))


def test_a_timetable_is_to_be_deployed_before_the_upgrade():
    assert DEPLOY_FIRST in advice("weekdays_in_berlin.py").changes
    assert DEPLOY_FIRST not in advice("trigger_timetable.py").changes


def test_a_sensor_that_no_longer_finds_its_run():
    (blocker,) = advice("sensor_offset.py", "weekly").blockers
    assert "finds the run of daily that is due at Mon 2024-01-15 00:00 UTC" in blocker
    assert "finds no run, because that run is not due until Sun 2024-01-21 00:00 UTC" in blocker


def test_a_sensor_between_dags_that_move_together_is_not_mentioned():
    source = (FOLDER / "dags" / "sensor_offset.py").read_text().replace("0 3 * * 1", "0 3 * * *")
    found = upgrade(Subject(as_file(source.replace("days=-6, ", "")), "weekly"), NOW, NOW)
    assert not any("Sensor" in text for text in found.changes)


def test_a_sensor_whose_other_dag_is_elsewhere():
    assert "the date that it looks for moves" in " ".join(advice("sensor_elsewhere.py").changes)


def test_a_limit_that_airflow_3_would_ignore():
    found = advice_for(dag("schedule=None, default_args={'task_concurrency': 1}"))
    assert "ignores task_concurrency" in found.changes[0]
    assert not found.blockers


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("old_name_in_a_callable.py", "execution_date", 'context["logical_date"]'),
        ("prev_ds.py", "prev_ds", "{{ ((logical_date - macros.timedelta(days=1)) | ds) }}"),
    ],
)
def test_a_name_that_fails_a_task_is_a_blocker_and_is_mended(name, old, new):
    (blocker,) = advice(name).blockers
    assert f"uses {old}, which Airflow 3.3 does not have" in blocker
    assert new in advice(name).edited


def test_a_name_that_no_edit_mends_is_named():
    found = advice("old_names_in_a_template.py")
    assert len(found.blockers) == 2
    assert "The edit leaves test_mode, which you need to fix by hand." in found.changes


def test_the_dates_are_not_the_only_word_on_a_task_that_fails():
    found = advice_for(
        dag("schedule=None", 'BashOperator(task_id="a", bash_command="{{ test_mode }}")')
    )
    assert found.changes[0] in found.blockers
    assert found.edit is None


def test_no_edit_is_offered_past_an_attribute_that_is_gone():
    found = advice("old_attribute.py")
    assert places(found.blockers) == ["line 6", "line 8"]
    assert found.edit is None
