"""Each step that lesson 02 says to try, and the claims that none of its cells prints."""

from controls import control
from lessons import run_cells, take, widget

import airtime

LESSON = "02_catchup"


def test_a_later_unpause_loses_thursday_and_catchup_fills_every_missed_day():
    explorer = widget(LESSON, "airtime.explore(")
    control(explorer, "unpaused").value += 8
    assert "2024-01-04 00:00: no run" in str(explorer.diagram())
    assert "2024-01-05 00:00: ✓ Jan 5 09:00, on unpause" in str(explorer.diagram())
    control(explorer, "catchup").value = "True"
    assert "no run" not in str(explorer.diagram())
    assert str(explorer.diagram()).count("✓ Jan 5 09:00") == 5


def test_an_outage_loses_the_same_days_as_the_pause_and_catchup_does_not_bring_them_back():
    (file,) = widget(LESSON, "airtime.play(sales").files.values()
    sim = airtime.play(file.replace("True", "False"), until="2024-01-02 12:00")
    sim.stop_scheduler()
    sim.run_until("2024-01-05 12:00")
    sim.start_scheduler()
    sim.run_until("2024-01-05 13:00")
    sim.deploy(file)
    sim.run_until("2024-01-06 12:00")
    assert [run.logical_date.day for run in sim.rows("dag_runs")] == [1, 2, 5, 6]


def test_extract_ends_during_the_pause_and_load_waits_for_its_end():
    lesson = take(LESSON)
    (steps,) = [cell.source for cell, _ in lesson if "sim.gantt()" in cell.source]
    (file,) = [cell.source for cell, _ in lesson if cell.source.startswith("%%dag etl")]
    *_, rows = run_cells("import airtime", file, steps, 'sim.rows("task_instances")')
    extract, load = rows
    assert (f"{extract.end_date:%H:%M}", f"{load.start_date:%H:%M}") == ("00:30", "02:00")
