"""Each step that lesson 13 says to try, and what it says of Airflow 2.11."""

import re
from datetime import UTC, datetime

from controls import control
from lessons import widget

import airtime

PRICES = "s3://shop/prices"
ON_AIRFLOW_2 = """
from datetime import datetime
from airflow import DAG, Dataset
from airflow.operators.bash import BashOperator

with DAG("orders", start_date=datetime(2024, 1, 1), schedule="@daily"):
    BashOperator(task_id="load", bash_command="load", outlets=[Dataset("orders")])
with DAG("packing", start_date=datetime(2024, 1, 1), schedule=[Dataset("orders")]):
    BashOperator(task_id="labels", bash_command="labels {{ ds }}")
"""


def runs_and_queue(console):
    """Those of report, as the Assets tab has them."""
    shown = str(console.still())
    runs = re.search(r"went into (\d+) runs? of report", shown)
    return int(runs[1]) if runs else 0, re.search(r"· in its queue: (\S+)", shown)[1]


def test_the_report_waits_for_both_assets_and_does_not_count_updates():
    console = widget("13_assets", "airtime.console(")
    assert runs_and_queue(console) == (0, "s3://shop/orders")
    control(console, "Asset").value = PRICES
    control(console, "Update").click()
    assert runs_and_queue(console) == (1, "nothing")
    control(console, "Update").click()
    control(console, "Update").click()
    assert runs_and_queue(console) == (1, PRICES)
    assert "updates: 3" in str(console.still())
    control(console, "+1 hour").click()
    assert runs_and_queue(console) == (2, "nothing")


def test_on_airflow_2_the_run_is_dated_by_the_update_and_has_the_producers_interval():
    sim = airtime.play(ON_AIRFLOW_2, airflow="2.11", until="2024-01-02 01:00")
    runs = {run.dag_id: run for run in sim.rows("dag_runs")}
    assert runs["packing"].logical_date == datetime(2024, 1, 2, 0, 1, tzinfo=UTC)
    assert runs["packing"].data_interval_start == runs["orders"].data_interval_start
    assert runs["packing"].data_interval_end == runs["orders"].data_interval_end
    assert "labels 2024-01-02" in [task.rendered for task in sim.rows("task_instances")]
