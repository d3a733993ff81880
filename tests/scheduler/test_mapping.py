"""Mapped tasks, beyond what the recordings show: what is unknown, limits, undo and cost."""

import sys
from datetime import timedelta

import pytest
from helpers import dag, rows, running

from airtime import AirtimeError
from airtime.model.reasons import Why

TOP = "from airflow.decorators import task, task_group"
TASKS = """
@task
def find():
    return list(range({length}))

@task({limits})
def load(n):
    return n

@task
def check(n):
    return n

@task_group
def each(n):
    return check(load(n))

{shape} >> BashOperator(task_id="last", bash_command="x")
"""
PLAIN = "load.expand(n=find())"
CHAIN = "check.expand(n=load.expand(n=find()))"
GROUP = "each.expand(n=find())"


def played(airflow, shape=PLAIN, length=3, limits="", until="2024-01-03", **options):
    tasks = TASKS.format(length=length, limits=limits, shape=shape)
    return running(airflow, dag('schedule="@once"', tasks, top=TOP), until=until, **options)


def the_run(sim):
    return next(sim.db.all_runs())


@pytest.mark.parametrize(
    ("shape", "unknown"),
    [(PLAIN, ["load"]), (CHAIN, ["load", "check"]), (GROUP, ["each.load", "each.check"])],
)
def test_without_run_tasks_the_copies_of_a_result_are_unknown(airflow, shape, unknown):
    sim = played(airflow, shape)
    assert the_run(sim).state == "success"
    assert [ti.name for ti in the_run(sim).instances() if ti.count_unknown] == unknown
    assert list(sim.task_instances.query("state == 'unknown'").task_id) == unknown


def test_a_source_that_fails_leaves_nothing_unknown(airflow):
    sim = played(airflow, until="2024-01-01 00:00:10")
    sim.mark_task("sales", 0, "find", "failed")
    load = the_run(sim).instance("load")
    assert (load.state, load.count_unknown) == ("upstream_failed", False)


def test_an_empty_list_is_given_as_the_reason(airflow):
    load = the_run(played(airflow, length=0, run_tasks=True)).instance("load")
    assert (load.state, load.reason.why) == ("skipped", Why.TASK_NOTHING_TO_MAP)


@pytest.mark.parametrize(("limit", "state"), [(2, "failed"), (3, "success")])
def test_max_map_length_is_a_setting(airflow, limit, state):
    sim = played(airflow, run_tasks=True, config={"core.max_map_length": limit})
    assert the_run(sim).instance("find").state == state


def test_too_many_copies_are_refused_before_they_are_made(airflow):
    source = dag(
        tasks="task(lambda a, b: 0, task_id='t').expand(a=[0] * 2000, b=[0] * 2000)", top=TOP
    )
    with pytest.raises(AirtimeError, match="4,000,000 copies of t"):
        running(airflow, source)


@pytest.mark.parametrize("shape", [PLAIN, CHAIN, GROUP])
def test_undo_takes_an_expansion_back(airflow, shape):
    sim = played(airflow, shape, until="2024-01-01 00:00:10", run_tasks=True)
    before = rows(sim)
    sim.run_until(sim.now + timedelta(hours=1))
    after = rows(sim)
    assert the_run(sim).copies
    sim.undo()
    assert (rows(sim), the_run(sim).copies) == (before, {})
    sim.run_until(sim.now + timedelta(hours=1))
    assert rows(sim) == after


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "limits"),
    [(PLAIN, ""), (CHAIN, ""), (GROUP, ""), (PLAIN, "max_active_tis_per_dagrun=2")],
)
def test_the_cost_grows_in_step_with_the_copies(airflow, shape, limits):
    """It is counted in calls, which do not depend on the machine."""

    def calls(length):
        sim = played(airflow, shape, length, limits, "2024-01-01 00:00:10", run_tasks=True)
        count = 0

        def count_one(*_):
            nonlocal count
            count += 1

        sys.setprofile(count_one)
        try:
            sim.run_until("2024-01-03")
        finally:
            sys.setprofile(None)
        assert the_run(sim).state == "success"
        return count

    calls(1)
    assert calls(1024) <= 12 * calls(102)
