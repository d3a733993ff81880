"""Each step that lesson 16 says to try, and what it says without showing it."""

import pytest
from controls import control, page
from lessons import take, widget

import airtime


@pytest.fixture(scope="module")
def lesson():
    return take("16_passing_data")


def test_each_item_gets_a_copy_and_an_empty_list_skips_the_report(lesson):
    explorer = widget(lesson, "airtime.explore_mapping(")
    control(explorer, "length of the list").value = 5
    assert "load has 5 copies, report ends as success" in page(explorer)
    control(explorer, "length of the list").value = 0
    assert "0 copies, report ends as skipped, and the run as success" in page(explorer)


def test_a_failed_copy_stops_the_report_and_no_other_copy(lesson):
    explorer = widget(lesson, "airtime.explore_mapping(", nth=1)
    control(explorer, "copy that fails").value = "1"
    for copy in ("copy 0: success", "copy 1: failed", "copy 2: success"):
        assert copy in page(explorer)
    assert "report ends as upstream_failed, and the run as failed" in page(explorer)


def test_none_failed_gives_a_total_of_zero_on_a_holiday(lesson):
    cell = next(cell for cell, _ in lesson if cell.source.startswith("%%dag mapped"))
    text = cell.source.partition("\n")[2].replace('["north.csv", "south.csv"]', "[]")
    text = text.replace("@task\ndef total", '@task(trigger_rule="none_failed")\ndef total')
    sim = airtime.play(text.replace("sum(rows)", "sum(rows or [])"), run_tasks=True)
    assert [row.value for row in sim.rows("xcoms") if row.task_id == "total"] == [0]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"fetch north", "fetch south"', '"fetch south", "fetch north"', "Solved"),
        ('task_id="fetch"', 'task_id="fetch", max_active_tis_per_dag=1', "Solved"),
        ('north", "fetch', "north && fetch", "one copy for each"),
        (
            '.partial(task_id="fetch").expand(bash_command=commands)',
            '(task_id="fetch", bash_command=" && ".join(commands))',
            "must be a mapped task",
        ),
        ('task_id="report"', 'task_id="report", trigger_rule="one_success"', "only the copy"),
    ],
)
def test_the_repair_needs_three_copies_and_a_report_that_waits_for_all(old, new, said):
    repair = airtime.challenge("one_copy_for_each_shop").task
    assert said in repair.check(repair.solution.replace(old, new)).message
