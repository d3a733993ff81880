"""Each step that lesson 12 says to try. The fixes of its incidents are in test_incidents.py."""

from datetime import datetime

import pytest
from controls import control, page
from lessons import widget

import airtime
from airtime.course.shop import dag

LESSON = "12_stuck_tasks"


def test_copy_is_stuck_as_soon_as_the_sensors_can_fill_the_pool():
    explorer = widget(LESSON, "airtime.explore_pool(")
    assert "No task had to wait" in page(explorer)
    control(explorer, "slots in the pool").value -= 1
    assert "3 slots. Deadlock" in page(explorer)


@pytest.mark.parametrize("mode", ["reschedule", "deferrable"])
def test_another_mode_ends_the_deadlock(mode):
    explorer = widget(LESSON, "airtime.explore_pool(", nth=1)
    assert "3 slots. Deadlock" in page(explorer)
    control(explorer, "sensors' mode").label = mode
    assert "3 slots. No slot is held now" in page(explorer)
    assert "load.copy: running" in page(explorer)


def test_the_incident_is_one_of_this_lesson():
    assert widget(LESSON, "airtime.incident(lessons=12").incident.cause.lesson == LESSON


@pytest.mark.parametrize(
    ("limit", "states"),
    [({}, {"running"}), ({"dagrun_timeout": "timedelta(hours=1)"}, {"failed"})],
)
def test_only_a_timeout_of_the_run_notices_a_missing_pool(limit, states):
    task = (
        'BashOperator(task_id="load", bash_command="load", pool="missing", '
        "execution_timeout=timedelta(minutes=5))"
    )
    file = dag("sales", datetime(2024, 1, 1), "@daily", task, **limit)
    sim = airtime.play(file, until="2024-01-03 09:00")
    assert {run.state for run in sim.rows("dag_runs")} == states
