"""Each step that lesson 15 says to try, and what it says without showing it."""

import re
from datetime import datetime
from itertools import pairwise

import pytest
from controls import control, page
from lessons import take, widget

import airtime

LESSON = "15_when_tasks_fail"


@pytest.fixture(scope="module")
def lesson():
    return take(LESSON)


def starts(explorer):
    said = re.search(r"load was started at (.*)\.", explorer.diagram().alt)[1]
    return [datetime.strptime(time, "%H:%M") for time in re.findall(r"\d\d:\d\d", said)]


def ending(explorer):
    return re.search(r"\+00:00: (\w+)\.", page(explorer))[1]


def states(sim):
    (run,) = sim.db.all_runs()
    return {"run": run.state} | {ti.task_id: ti.state for ti in run.instances()}


def test_three_retries_are_enough_and_backoff_makes_each_gap_longer(lesson):
    explorer = widget(lesson, "airtime.explore_retries(")
    for retries in range(1, 6):
        control(explorer, "retries").value = retries
        assert ending(explorer) == ("success" if retries >= 3 else "failed")
    control(explorer, "retries").value = 3
    control(explorer, "retry_delay").label = "10 min"
    assert "00:40 and 01:00." in page(explorer)
    control(explorer, "backoff").label = "on"
    first, second, third = (later - earlier for earlier, later in pairwise(starts(explorer)))
    assert first < second < third


def test_one_timeout_fails_each_try_and_the_other_ends_the_run(lesson):
    explorer = widget(lesson, "airtime.explore_retries(", nth=1)
    control(explorer, "execution_timeout").label = "5 min"
    assert (ending(explorer), len(starts(explorer))) == ("failed", 4)
    control(explorer, "execution_timeout").label = "15 min"
    assert ending(explorer) == "success"
    control(explorer, "dagrun_timeout").label = "50 min"
    assert (ending(explorer), len(starts(explorer))) == ("failed", 4)
    assert "skipped" in page(explorer)


def test_what_the_lesson_says_of_teardowns(airflow):
    file = airtime.challenge("red_when_it_fails").task.solution

    def night(dag_file, **behaviour):
        found = states(airtime.play(dag_file, airflow=airflow, unpaused="2024-01-02", **behaviour))
        return found["unmount"], found["run"]

    strict = file.replace("setups=mount", "setups=mount, on_failure_fail_dagrun=True")
    limited = file.replace("catchup=False", "catchup=False, dagrun_timeout=timedelta(minutes=9)")
    assert night(file, fails={"mount": 1}) == ("upstream_failed", "failed")
    assert night(file, fails={"unmount": 1}) == ("failed", "success")
    assert night(strict, fails={"unmount": 1}) == ("failed", "failed")
    assert night(limited, takes={"copy": "1 hour"}) in (("skipped", "failed"), (None, "failed"))
