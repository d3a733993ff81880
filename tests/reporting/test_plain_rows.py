"""Tables that need no pandas."""

from datetime import UTC, datetime

import pytest
from helpers import MARKUP, dag, python, running

import airtime
from airtime.reporting.tables import BY_NAME


@pytest.mark.parametrize("table", BY_NAME)
def test_each_table_has_the_columns_and_length_of_its_dataframe(table, airflow):
    sim = running(airflow)
    rows, frame = sim.rows(table), getattr(sim, table)
    assert (rows.columns, len(rows)) == (list(frame.columns), len(frame))


def test_columns_can_be_chosen_and_a_slice_is_a_table():
    rows = running("2.11").rows("dag_runs", "logical_date", "state")
    assert rows[-1].logical_date == datetime(2024, 1, 3, tzinfo=UTC)
    assert rows[:] == rows != rows[1:]
    assert repr(rows[:1]) == "logical_date          state\n2024-01-01 00:00 UTC  success"


def test_a_query_may_name_its_columns_anything_and_text_stays_text():
    rows = running().sql_rows(f"select count(*), '{MARKUP}' as n from dag_run")
    assert (rows.columns, list(rows)) == (["count(*)", "n"], [(4, MARKUP)])
    assert MARKUP not in rows._repr_html_()


def test_a_long_table_says_how_much_it_leaves_out():
    rows = running(source=dag('schedule="@hourly", catchup=True')).rows("dag_runs")
    assert len(rows) == 85
    assert repr(rows).endswith("and 25 more rows")


@pytest.mark.parametrize(
    ("names", "said"),
    [(["dag_run"], "Did you mean 'dag_runs'"), (["dag_runs", "run_after"], "no column")],
)
def test_a_name_that_this_version_lacks_is_refused(names, said):
    with pytest.raises(airtime.AirtimeError, match=said):
        running("2.11").rows(*names)


def test_they_load_no_pandas():
    code = "import airtime, sys; s = airtime.Simulation(); s.rows('log'); s.sql_rows('select 1')"
    assert "pandas" not in python(f"{code}; print(*sys.modules)").split()
