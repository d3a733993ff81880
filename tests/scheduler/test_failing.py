"""The reasons for what setups, teardowns, fail_fast and params do. Recordings hold the rows."""

import pytest

import airtime

FILE = """
from datetime import datetime
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Param

def bash(name, **options):
    return BashOperator(task_id=name, bash_command=name, **options)

with DAG("etl", start_date=datetime(2024, 1, 1), {arguments}):
    {tasks}
"""
CLUSTER = 'up = bash("up"); up >> bash("work") >> bash("down").as_teardown(setups=up)'


def deployed(tasks, arguments="schedule='@daily'"):
    sim = airtime.Simulation(airflow="3.3", now="2024-01-10 08:00")
    sim.deploy(file="etl.py", source=FILE.format(arguments=arguments, tasks=tasks))
    return sim


@pytest.mark.parametrize(
    ("tasks", "failing", "expected"),
    [
        (CLUSTER, "down", "succeeded although down failed: a teardown counts"),
        (CLUSTER, "work", "work ended as failed. It counts as a leaf task"),
        ('bash("a") >> bash("b", trigger_rule="all_done")', "a", "succeeded although a failed"),
        ('bash("a").as_teardown()', "a", "failed, because a ended as failed"),
    ],
)
def test_a_run_says_which_failure_counted(tasks, failing, expected):
    sim = deployed(tasks)
    sim.behave("etl", failing, fails=1)
    sim.unpause("etl")
    sim.run_until("2024-01-10 09:00")
    (run,) = sim.db.dags["etl"].runs.values()
    assert expected in str(run.reason)


def test_a_stopped_task_names_the_one_that_failed():
    sim = deployed('bash("a"); bash("b") >> bash("c")', "schedule='@daily', fail_fast=True")
    sim.behave("etl", "a", fails=1)
    sim.unpause("etl")
    sim.run_until("2024-01-10 09:00")
    (run,) = sim.db.dags["etl"].runs.values()
    assert "is failed: the DAG has fail_fast=True, and a failed" in str(run.instance("b").reason)
    assert "is skipped: the DAG has fail_fast=True" in str(run.instance("c").reason)


@pytest.mark.parametrize(
    ("conf", "expected"), [(None, "size has no default"), ({"size": "x"}, "size is not valid")]
)
def test_a_trigger_with_bad_params_makes_no_run(conf, expected):
    sim = deployed('bash("a")', 'params={"size": Param(type="integer")}')
    with pytest.raises(airtime.Refused, match=expected):
        sim.trigger("etl", conf=conf)
    assert not sim.db.dags["etl"].runs


def test_continuous_runs_that_take_no_time_stop_with_a_message():
    sim = deployed('EmptyOperator(task_id="a")', "schedule='@continuous', max_active_runs=1")
    with pytest.raises(airtime.AirtimeError, match="never end"):
        sim.unpause("etl")
