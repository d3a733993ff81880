"""Each step that lesson 03 says to try, and the remedies that it only describes."""

import re

import pytest
from controls import control
from lessons import take, widget

import airtime
from airtime.exercises.workspace import workspace
from airtime.loading.source import as_file

LESSON = "03_airflow_2_and_3"
KEPT = {"scheduler.create_cron_data_intervals": True, "scheduler.catchup_by_default": True}
FOUR_DAYS = [f"export 2024-01-0{day} 2024-01-0{day + 1}" for day in (1, 2, 3, 4)]


@pytest.fixture
def files():
    """The export, and the same file with its timetable named."""
    bodies = {
        cell.source.split()[1]: cell.source.partition("\n")[2]
        for cell, _ in take(LESSON)
        if cell.source.startswith("%%dag")
    }
    return [as_file(bodies[name], "export.py") for name in ("export", "fixed")]


def commands(sim):
    return sorted(task.rendered for task in sim.rows("task_instances"))


def test_with_a_monthly_schedule_the_latest_runs_start_together_and_are_dated_a_month_apart():
    explorer = widget(LESSON, "explore(export")
    control(explorer, "schedule").value = '"@monthly"'
    old, new = (
        re.findall(r"2024-(\d\d)-01 00:00: ✓ (\w+ 1 00:00)", half)[-1]
        for half in str(explorer.diagram()).split("Airflow 3.3")
    )
    assert (int(new[0]) - int(old[0]), new[1]) == (1, old[1])


def test_a_dag_without_a_schedule_runs_daily_only_on_airflow_2():
    explorer = widget(LESSON, "explore(clean")
    assert "✓ Jan 2 00:00. 2024-01-02 00:00: ✓ Jan 3 00:00" in str(explorer.diagram())
    control(explorer, "Airflow").value = "3.3"
    assert "Airflow 3.3" in str(explorer.diagram())
    assert "✓" not in str(explorer.diagram())


def test_either_remedy_loses_nothing_before_the_upgrade(files):
    export, fixed = files
    for file, config in ((export, KEPT), (fixed, {})):
        sim = airtime.play(file, airflow="2.11", until="2024-01-03 22:00", config=config)
        sim.upgrade()
        sim.run_until("2024-01-05 12:00")
        assert commands(sim) == FOUR_DAYS


def test_after_a_late_fix_a_rerun_stays_empty_but_delete_and_backfill_exports_each_day(files):
    export, fixed = files
    sim = airtime.play(export, until="2024-01-03 12:00")
    sim.deploy(fixed)
    empty = [run.run_id for run in sim.rows("dag_runs")]
    sim.clear("export", empty[0])
    sim.run_until("2024-01-05 12:00")
    assert commands(sim)[0] == "export 2024-01-01 2024-01-01"
    for run_id in empty:
        sim.delete_run("export", run_id)
    sim.backfill("export", "2024-01-01 06:00", "2024-01-03 06:00")
    sim.run_until("2024-01-05 13:00")
    assert commands(sim) == FOUR_DAYS


@pytest.mark.parametrize("seed", range(3))
def test_each_wrong_date_for_a_manual_run_is_named_for_the_rule_that_gives_it(seed):
    served = workspace().catalogue.question_named("manual_without_a_date").serve(seed)
    today = re.search(r"\d{4}-\d\d-\d\d", served.variant.text)[0]
    assert {mistake.name: today in option for option, mistake in served.wrong.items()} == {
        "manual_run_is_dated_now": True,
        "manual_is_like_scheduled": False,
    }
