"""The Grid, Gantt, Graph and timeline of DAGs that wait."""

import pytest
from waits import ORDERS, USERS, chained, crowded, sensing

from airtime.model.states import State
from airtime.pictures import gantt_rows, states


def test_every_state_has_a_colour_and_a_sign_of_its_own():
    inks, signs = zip(*(states.LOOKS[state] for state in State), strict=True)
    assert len(set(inks)) == len(set(signs)) == len(State)


@pytest.mark.parametrize(
    ("options", "state", "way", "held"),
    [
        ('mode="poke"', "running", gantt_rows.POKING, "2 h"),
        ('mode="reschedule"', "up_for_reschedule", gantt_rows.RESTING, "a moment"),
        ("deferrable=True", "deferred", gantt_rows.DEFERRED, "a moment"),
    ],
)
def test_each_mode_of_a_sensor_looks_different(airflow, options, state, way, held):
    sim = sensing(airflow, options)
    drawn = sim.gantt().html()
    assert [each for each in gantt_rows.WAYS_TO_WAIT if f">{each}<" in drawn] == [way]
    assert f"{state}: waited 2 h" in drawn
    assert f"held for {held}" in drawn
    assert state in sim.graph().html()
    assert state in sim.grid().html()
    assert "approval" not in sim.grid().html()


def test_a_task_without_a_slot_is_not_drawn_as_working(airflow):
    drawn = crowded(airflow).gantt().html()
    assert gantt_rows.NO_SLOT in drawn
    assert "scheduled: waited 2 h" in drawn


def test_runs_say_what_started_them(airflow):
    sim, new = chained(airflow), airflow == "3.3"
    sim.update_asset(USERS)
    assert ("asset_triggered (A)" if new else "dataset_triggered (D)") in sim.grid("report").html()
    assert ("operator_triggered (T)" if new else "manual (M)") in sim.grid("mail").html()
    assert "by sales" in sim.timeline("mail").html()
    drawn = sim.timeline("report").html()
    assert f"on an update of {ORDERS} and {USERS}" in drawn
    assert ("no logical date" in drawn) == new
