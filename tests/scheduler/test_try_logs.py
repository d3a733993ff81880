"""Each try keeps what it rendered, when it ran and how it ended."""

import airtime

FILE = """
from datetime import datetime
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset

with DAG("report", start_date=datetime(2024, 1, 1), schedule=[Asset("s3://shop/prices")]):
    BashOperator(task_id="build", bash_command="{}", retries=1)
"""


def tries(command, fails=0):
    sim = airtime.Simulation(now="2024-01-10 08:00")
    sim.deploy(FILE.format(command))
    sim.behave("report", "build", fails=fails)
    sim.unpause("report")
    sim.update_asset("s3://shop/prices")
    sim.run_until("2024-01-12")
    sim.clear("report", 0)
    sim.run_until("2024-01-13")
    (ti,) = sim.db.all_tasks()
    return [(f"{it.start:%d %H:%M}", it.rendered[0][1], it.outcome) for it in ti.tries]


def test_a_retry_and_a_clear_keep_the_earlier_tries():
    assert tries("build {{ ti.try_number }}", fails=1) == [
        ("10 08:00", "build 1", "up_for_retry"),
        ("10 08:06", "build 2", "success"),
        ("12 00:00", "build 3", "success"),
    ]


def test_a_cleared_run_still_has_the_events_that_started_it():
    command = (
        "{% for asset, events in triggering_asset_events.items() %}"
        "{{ asset.uri }} {{ (events | last).timestamp | ds }}{% endfor %}"
    )
    assert [text for _, text, _ in tries(command)] == ["s3://shop/prices 2024-01-10"] * 2
