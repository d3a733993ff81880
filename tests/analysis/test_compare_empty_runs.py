"""A run with no tasks covers nothing. The values are worked out from the dates in each file."""

import pytest

import airtime

AT = "2024-01-10 08:30"
LOAD = 'BashOperator(task_id="load", bash_command="load.sh")'
UNSEEN = "company.add_tasks(dag)"


def dag(schedule="@daily", start=1, catchup=True, name="sales", tasks=LOAD, end=None, **defaults):
    """Dates are days of January 2024. `defaults` are those in default_args."""
    shared = ", ".join(f"{key!r}: jan({day})" for key, day in defaults.items())
    return f"""
from datetime import datetime, timedelta
from airflow import DAG
from airflow.operators.bash import BashOperator
{"import company" * (UNSEEN in tasks)}
def jan(day):
    return day and datetime(2024, 1, 1) + timedelta(days=day - 1)
with DAG({name!r}, schedule={schedule!r}, start_date=jan({start}), end_date=jan({end}),
         catchup={catchup}, default_args={{{shared}}}) as dag:
    {tasks}
"""


def jan(day, hour=0):
    return f"2024-01-{day:02}T{hour:02}:00:00+00:00"


def days(first, last):
    return [f"2024-01-{day:02}" for day in range(first, last + 1)]


def facts(old, new, airflow="3.3", **options):
    return airtime.compare(old, new, AT, airflow, **options).data()


@pytest.mark.parametrize(("catchup", "empty"), [(True, range(11, 20)), (False, [])])
def test_a_later_start_date_loses_the_days_whether_or_not_their_runs_are_made(catchup, empty):
    data = facts(dag(catchup=catchup), dag(start=20, catchup=catchup))
    assert (data["verdict"], data["never_covered"]) == ("faults", [[jan(11), jan(20)]])
    assert (data["ds_missed"], data["empty_runs"]) == (days(11, 19), [*map(jan, empty)])


def test_the_report_says_that_the_runs_are_made_but_are_empty():
    found = airtime.compare(dag(), dag(start=20), AT)
    assert "9 runs are made but are empty, dated Thu 2024-01-11 00:00 UTC to Fri" in str(found)
    assert "No task gets ds 2024-01-11" in str(found)
    assert "with ds 2024-01-11, and is empty." in str(found)
    assert "any later run" not in str(found)
    assert "empty run" in found.picture().html()
    without = airtime.compare(dag(catchup=False), dag(start=20, catchup=False), AT)
    assert "empty" not in str(without) + without.picture().html()


def test_the_empty_runs_are_those_of_a_whole_simulation():
    sim = airtime.Simulation("3.3", "2024-01-09")
    sim.deploy(dag())
    sim.unpause("sales")
    sim.run_until(AT)
    sim.deploy(dag(start=20))
    sim.run_until("2024-01-25")
    empty = [run.logical_date.isoformat() for run in sim.db.dags["sales"].by_date if not run.tasks]
    assert facts(dag(), dag(start=20))["empty_runs"] == empty


@pytest.mark.parametrize("catchup", [False, True])
@pytest.mark.parametrize(("airflow", "first"), [("2.11", 10), ("3.3", 11)])
def test_a_later_start_date_in_default_args_loses_the_days(airflow, first, catchup):
    data = facts(dag(catchup=catchup), dag(catchup=catchup, start_date=20), airflow)
    assert (data["never_covered"], data["ds_missed"]) == ([[jan(first), jan(20)]], days(first, 19))
    assert data["empty_runs"] == [*map(jan, range(first, 20))]


def test_empty_hours_are_lost_though_their_day_has_a_ds():
    data = facts(dag("@hourly"), dag("@hourly", start=11))
    assert (data["never_covered"], data["ds_missed"]) == ([[jan(10, 9), jan(11)]], [])


@pytest.mark.parametrize("airflow", ["2.11", "3.3"])
@pytest.mark.parametrize("last", [12, 20])
def test_runs_after_the_end_date_in_default_args_cover_nothing(airflow, last):
    found = airtime.compare(dag(end=31), dag(end=31, end_date=last), AT, airflow)
    assert found.data()["never_covered"] == [[jan(last + 1), jan(last + 4)]]
    assert found.data()["ds_missed"] == days(last + 1, last + 3)
    assert "any later run is empty too" in str(found)


@pytest.mark.parametrize("airflow", ["2.11", "3.3"])
def test_the_days_between_one_tasks_end_and_the_next_ones_start_are_lost(airflow):
    tasks = (
        'BashOperator(task_id="load", bash_command="a", end_date=jan(15)); '
        'BashOperator(task_id="next", bash_command="b", start_date=jan(22))'
    )
    data = facts(dag(), dag(tasks=tasks), airflow)
    assert (data["never_covered"], data["ds_missed"]) == ([[jan(16), jan(22)]], days(16, 21))


@pytest.mark.parametrize(("airflow", "first"), [("2.11", 10), ("3.3", 11)])
def test_a_file_with_no_tasks_covers_nothing(airflow, first):
    data = facts(dag(), dag(tasks="pass"), airflow)
    assert (data["never_covered"], data["remedy"]) == ([[jan(first), jan(first + 3)]], None)


def test_a_backfill_is_offered_before_a_tasks_start_date_but_not_past_its_end_date():
    assert facts(dag(), dag(start_date=20), "2.11")["remedy"]["kind"] == "backfill"
    data = facts(dag(), dag(end=13, end_date=11), "2.11")
    assert (data["never_covered"], data["remedy"]) == ([[jan(12), jan(14)]], None)


def test_an_empty_run_repeats_no_ds():
    data = facts(dag("0 2 * * *"), dag("0 6 * * *", start=11))
    assert (data["verdict"], data["empty_runs"]) == ("clean", [jan(10, 6)])


def test_a_renamed_dags_empty_runs_cover_nothing_twice():
    data = facts(dag(), dag(name="revenue", start_date=10), "2.11")
    assert (data["covered_twice"], data["ds_repeated"], data["never_covered"]) == ([], [], [])
    assert (len(data["empty_runs"]), data["starts_at_once"]) == (9, 9)


def test_what_the_old_file_left_empty_is_not_repeated():
    found = airtime.compare(dag(start_date=8), dag(name="revenue"), AT, "2.11")
    assert found.data()["covered_twice"] == [[jan(8), jan(10)]]
    assert found.data()["ds_repeated"] == days(8, 9)
    assert "old file has made empty runs, the last dated Sun 2024-01-07" in str(found)


def test_an_end_that_both_files_have_far_ahead_is_no_fault():
    file = dag("@hourly", end=9000, end_date=5000)
    assert facts(file, file)["verdict"] == "clean"


def test_too_many_empty_runs_are_unknown():
    assert "simulates up to 20,000" in facts(dag("@hourly"), dag("@hourly", start=5000))["unknown"]


def test_unknown_tasks_are_not_taken_for_none():
    data = facts(dag(tasks=UNSEEN), dag(tasks=UNSEEN))
    assert (data["verdict"], data["never_covered"], data["empty_runs"]) == ("unknown", [], [])


def test_not_even_an_unknown_task_runs_before_the_dags_start_date():
    data = facts(dag(tasks=UNSEEN), dag(tasks=UNSEEN, start=20))
    assert (data["verdict"], data["ds_missed"]) == ("faults", days(11, 19))


@pytest.mark.parametrize("tasks", [UNSEEN, f"{LOAD}; {UNSEEN}"])
@pytest.mark.parametrize("dates", [{"start_date": 20}, {"end_date": 20, "end": 31}])
def test_an_unknown_task_may_not_take_its_dates_from_default_args(tasks, dates):
    data = facts(dag(tasks=tasks), dag(tasks=tasks, **dates))
    assert (data["verdict"], data["never_covered"], data["empty_runs"]) == ("unknown", None, None)
    assert "is made, but may be empty" in data["unknown"]
