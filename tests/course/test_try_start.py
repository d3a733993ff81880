"""Each step that lesson 00 says to try."""

import pytest
from controls import control, inside
from ipywidgets import IntSlider, SelectionSlider
from lessons import take, widget


@pytest.fixture
def explorer():
    lesson = take("00_start")
    return lambda nth: widget(lesson, "airtime.explore(", nth)


def started(explorer):
    return str(explorer.diagram()).count("✓")


def test_it_opens_with_one_version_one_slider_and_three_runs_and_time_passes(explorer):
    first = explorer(0)
    sliders = [it for it in inside(first) if isinstance(it, IntSlider | SelectionSlider)]
    assert [it.description for it in sliders] == ["now"]
    assert "2.11" not in str(first.diagram())
    assert started(first) == 3
    control(first, "now").value += 16
    assert started(first) == 5


def test_the_runs_move_with_the_schedule(explorer):
    second = explorer(1)
    control(second, "schedule").value = '"0 */6 * * *"'
    assert "Jan 6 12:00" in str(second.diagram())
    control(second, "schedule").value = '"0 6 * * 1-5"'
    assert "✓ Jan 5 06:00" in str(second.diagram())
    assert started(second) == 5


def test_an_earlier_unpause_misses_fewer_ticks_and_catchup_fills_them(explorer):
    third, fourth = explorer(2), explorer(3)
    assert str(third.diagram()).count("no run") == str(fourth.diagram()).count("no run") == 3
    control(third, "unpaused").value -= 16
    assert str(third.diagram()).count("no run") == 1
    control(fourth, "catchup").value = "True"
    assert "no run" not in str(fourth.diagram())
    assert str(fourth.diagram()).count("✓ Jan 4 09:00") == 4
