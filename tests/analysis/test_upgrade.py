"""The upgrade's advice, against what real Airflow makes of each edit."""

import json
from datetime import UTC, datetime
from functools import cache

import pytest
from helpers import CONFORMANCE, dag

from airtime import explain
from airtime.analysis.upgrade.outcome import DEPLOY_FIRST, upgrade_of
from airtime.loading.source import as_file

FOLDER = CONFORMANCE / "edits"
NOW = datetime(2024, 1, 10, 8, 30, tzinfo=UTC)
OLD, NEW = (json.loads((FOLDER / f"{v}.json").read_text())["files"] for v in ("2.11", "3.3"))
NAMES = sorted(path.name for path in FOLDER.glob("dags/*.py"))


class Advice:
    def __init__(self, source, **options):
        report = explain(source, "2.11", NOW, **options)
        found = [each for each in report.findings if each.code.startswith("upgrade-")]
        upgrade = upgrade_of(report.project.files[0])
        self.edited, self.advice = report.patched, upgrade.advice
        self.errors = [each for each in found if each.severity == "error"]
        self.text = " ".join(each.text for each in found)

    @property
    def lines(self):
        return sorted(each.line for each in self.errors)


@cache
def advice(name):
    return Advice(FOLDER / "dags" / name, dag_id=min(OLD[name]["before"]))


@pytest.mark.parametrize("name", NAMES)
def test_the_edit_is_the_one_that_was_recorded(name):
    assert advice(name).edited == OLD[name]["edited"] == NEW[name]["edited"]


@pytest.mark.parametrize("name", [name for name in NEW if NEW[name]["edited"]])
def test_the_edit_gives_the_old_dates_on_real_airflow(name):
    before, after = OLD[name]["before"], NEW[name]["after"]
    assert after.keys() == before.keys()
    assert after[min(before)] == before[min(before)]
    has_to_wait = any("has to wait" in text for text in advice(name).advice)
    assert OLD[name]["after"] == (None if has_to_wait else before)


@pytest.mark.parametrize("name", NAMES)
def test_it_is_said_not_to_load_where_it_does_not(name):
    said = any(each.code == "upgrade-import-error" for each in advice(name).errors)
    assert said == (NEW[name]["before"] is None)


def test_a_blocker_behind_another_keeps_its_own_line():
    top = "from airflow.utils.dates import days_ago"
    found = Advice(dag("params={'a': datetime(2024, 1, 1)}", start="days_ago(1)", top=top))
    assert (found.lines, found.edited) == ([7, 8], None)
    assert "no edit for line 8" in found.advice[-1]


@pytest.mark.parametrize(
    "guard",
    [
        "try:\n    {}\nexcept ImportError:\n    pass",
        "import airflow\nif airflow.__version__.startswith('2'):\n    {}",
    ],
)
def test_a_guarded_import_is_no_blocker(guard):
    top = guard.format("from airflow.operators.dummy import DummyOperator")
    (blocker,) = Advice(dag("schedule_interval=None", top=top)).errors
    assert "schedule_interval" in blocker.text


def test_a_blocker_in_a_module_of_ones_own_is_left_to_its_owner():
    helper = as_file("from airflow.operators.dummy import DummyOperator", "common.py")
    found = Advice(dag("schedule_interval=None", top="import common"), others=[helper])
    assert (found.lines, found.edited) == ([1, 8], None)
    assert "no edit for line 1 of common.py" in found.advice[-1]


def test_comments_and_other_strings_are_left_alone():
    edited = advice("quoted_names.py").edited
    assert "# {{ execution_date }} in a comment" in edited
    assert '"provide_context=True, DummyOperator and {{ next_ds }}, in words"' in edited
    assert "{{{{ logical_date }}}}" in edited
    assert all(it in advice("many_blockers.py").edited for it in ("# as ever", "# for the work"))


def test_a_timetable_is_to_be_deployed_before_the_upgrade():
    assert DEPLOY_FIRST in advice("weekdays_in_berlin.py").advice
    assert DEPLOY_FIRST not in advice("trigger_timetable.py").advice


def test_a_sensor_that_no_longer_finds_its_run():
    source = (FOLDER / "dags" / "sensor_offset.py").read_text()
    together = source.replace("0 3 * * 1", "0 3 * * *").replace("days=-6, ", "")
    for text, dag_ids in ((source, ["weekly"]), (together, [])):
        found = explain(text, "2.11", NOW).findings
        assert [each.dag_id for each in found if "sensor" in each.code] == dag_ids


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("old_name_in_a_callable.py", "execution_date", 'context["logical_date"]'),
        ("prev_ds.py", "prev_ds", "{{ ((logical_date - macros.timedelta(days=1)) | ds) }}"),
    ],
)
def test_a_name_that_fails_a_task_is_an_error_and_is_fixed(name, old, new):
    (blocker,) = advice(name).errors
    assert old in blocker.text
    assert new in advice(name).edited


def test_a_name_that_no_edit_fixes_is_named():
    found = advice("old_names_in_a_template.py")
    assert "test_mode" in found.text
    assert "The edit leaves test_mode, which you need to fix by hand." in found.advice


def test_no_edit_is_offered_past_an_attribute_that_is_gone():
    found = advice("old_attribute.py")
    assert (found.lines, found.edited) == ([6, 8], None)
