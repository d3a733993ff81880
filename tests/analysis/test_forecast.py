from datetime import UTC, datetime, timedelta

import pytest
from helpers import dag

import airtime


@pytest.mark.parametrize("airflow", ["2.11", "3.3"])
@pytest.mark.parametrize("seconds", [0, 0.3, 1, 2])
def test_history_is_not_played_for_a_time_just_after_a_tick(airflow, seconds):
    source = dag('schedule="0 */3 * * *", catchup=False')
    report = airtime.explain(source, airflow, now="2024-02-01", new=False)
    when = datetime(2024, 3, 1, tzinfo=UTC) + timedelta(seconds=seconds)
    _, row = report.project.dags["sales"].forecast._at(when)
    played = len(row.runs)  # a failure would take minutes to print the row
    assert played <= 5
