"""Each step that lesson 01 says to try."""

from controls import control
from lessons import widget

LESSON = "01_data_intervals"


def test_nothing_starts_during_the_weekend_and_fridays_run_starts_on_monday():
    explorer = widget(LESSON, "explore(report")
    now = control(explorer, "now")
    while "now: Jan 8 06:00" not in str(explorer.diagram()):
        assert "4 runs so far" in str(explorer.diagram())
        assert now.value < now.max
        now.value += 1
    now.value += 1
    assert "2024-01-05 06:00: ✓ Jan 8 06:00" in str(explorer.diagram())


def test_a_cron_waits_for_its_next_tick_and_a_timedelta_begins_at_start_date():
    explorer = widget(LESSON, "explore(old")
    schedule = control(explorer, "schedule")
    schedule.value = '"@weekly"'
    assert "2024-01-07 00:00: ✓ Jan 14 00:00" in str(explorer.diagram())
    schedule.value = '"@daily"'
    control(explorer, "start_date").value += 4
    assert "start_date: Jan 1 12:00" in str(explorer.diagram())
    assert "2024-01-02 00:00: ✓ Jan 3 00:00" in str(explorer.diagram())
    assert "2024-01-01" not in str(explorer.diagram())
    schedule.value = "timedelta(days=1)"
    assert "2024-01-01 12:00: ✓ Jan 2 12:00" in str(explorer.diagram())
