"""Each step that lesson 14 says to try, and what it says without showing it."""

from datetime import UTC, datetime

import pytest
from controls import control
from lessons import widget

import airtime
from airtime.course.shop import dag

TWICE, LOST = "Covered twice: ", "Never covered: "


def sales(hour, intervals=False, catchup=True):
    cron = f"0 {hour} * * *"
    schedule = f'CronDataIntervalTimetable("{cron}", timezone="UTC")' if intervals else cron
    return dag("sales", datetime(2024, 1, 1), schedule, catchup=catchup)


def test_tuesday_is_the_last_day_on_which_no_time_is_lost():
    explorer = widget("14_changing_a_live_dag", "airtime.explore_change(")
    slider = control(explorer, "deploy at (UTC)")
    while LOST in str(explorer.diagram()):
        slider.index -= 1
    assert slider.label.startswith("Tue Jan 9")


@pytest.mark.parametrize("catchup", [True, False])
@pytest.mark.parametrize("hour", [1, 4, 7])
def test_neither_another_time_nor_catchup_off_avoids_the_double_load(hour, catchup):
    at = datetime(2024, 1, 10, hour, tzinfo=UTC)
    assert TWICE in str(airtime.compare(sales(2), sales(6, catchup=catchup), at))


def test_data_intervals_on_airflow_3_repeat_tuesday_too():
    found = airtime.compare(sales(2, True), sales(6, True), "2024-01-10 12:00")
    assert f"{TWICE}Tue 2024-01-09 06:00" in str(found)


def test_leaving_data_intervals_on_airflow_3_loses_the_date_that_an_upgrade_does():
    found = airtime.compare(sales(2, True), sales(2), "2024-01-11 22:00")
    assert f"{LOST}Thu 2024-01-11 02:00" in str(found)
