"""The one-line verbs of the lessons: `play`, `%%dag` and `%%edit`."""

from datetime import timedelta

import pytest
from helpers import LOAD, dag, rows, running
from lessons import run_cells

import airtime

SALES = f"%%dag sales\n{dag()}"


def test_play_gives_the_rows_of_the_steps_that_it_stands_for(airflow):
    played = airtime.play(dag(), airflow=airflow, until="2024-01-04 12:00")
    assert rows(played) == rows(running(airflow))


def test_it_waits_an_hour_from_unpausing_unless_told():
    assert str(airtime.play(dag(), unpaused="2024-01-03 09:00").now) == "2024-01-03 10:00:00+00:00"


def test_tasks_behave_as_told_and_a_paused_dag_stays_paused():
    other = dag(tasks=LOAD.replace("task_id", 'pool="db", task_id')).replace("sales", "stock")
    options = {"takes": {"load": "10 minutes"}, "fails": {"load": 1}, "pools": {"db": 1}}
    (task,) = airtime.play(dag(), other, paused="sales", **options).rows("task_instances")
    assert (task.dag_id, task.state) == ("stock", "failed")
    assert task.end_date - task.start_date == timedelta(minutes=10)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"takes": {"laod": "1 hour"}}, "Did you mean 'load'"),
        ({"takes": "1 hour"}, "needs a task id"),
        ({"takes": {"load": "soon"}}, '"5 minutes"'),
        ({"paused": ["sale"]}, "Did you mean 'sales'"),
        ({"unpaused": "2024-01-05", "until": "2024-01-04"}, "is before unpaused"),
    ],
)
def test_bad_input_is_named(options, said):
    with pytest.raises(airtime.AirtimeError, match=said):
        airtime.play(dag(), **options)


def test_an_import_error_is_said_once(capsys):
    sim = airtime.play(dag('schedule_interval="@daily"'), takes={"load": "1 hour"})
    assert capsys.readouterr().out.count("Import error") == 1
    assert sim._repr_mimebundle_() is None


def test_a_simulation_shows_its_runs():
    sim = airtime.play(dag(), until="2024-01-03")
    assert sim._repr_mimebundle_()["text/plain"] == str(sim.timeline())


def test_an_edit_keeps_the_files_name_and_the_old_text():
    edit = "%%edit calm sales\n- catchup=True\n+ catchup=False\n\n- @daily\n+ @hourly\n"
    _, shown, (old, new) = run_cells(SALES, edit, "sales, calm")
    assert (old.text, new.text) == (dag(), dag('schedule="@hourly", catchup=False'))
    assert new.name == old.name == "sales.py"
    assert '+with DAG("sales"' in repr(shown)


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ("%%edit calm sales\n- load\n+ copy", "only once"),
        ("%%edit calm sales\n+ copy", "only once"),
        ("%%edit calm sales\n- weekly\n+ daily", "does not contain"),
        ("%%edit calm sales\ncatchup=False", "Begin each line"),
        ("%%edit calm nothing\n- a\n+ b", "no file 'nothing'"),
        ("%%edit sales sales\n- True\n+ False", "a new name"),
        ("x = 1\n%%edit calm sales", "first line"),
    ],
)
def test_an_edit_that_marks_no_one_place_is_refused(edit, said):
    with pytest.raises(airtime.AirtimeError, match=said):
        run_cells(SALES, edit)


def test_a_branch_that_is_told_to_follow_nothing_gets_no_note(capsys):
    top = "from airflow.operators.python import BranchPythonOperator"
    file = dag(
        tasks=f'BranchPythonOperator(task_id="pick", python_callable=str) >> {LOAD}', top=top
    )
    airtime.play(file, follows={"pick": []})
    assert capsys.readouterr().out == ""
    airtime.play(file)
    assert "every path runs" in capsys.readouterr().out
