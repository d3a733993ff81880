"""The door itself: its limits, its undo, its tables, and its answers to "why"."""

from datetime import timedelta

import pytest
from helpers import LOAD, asking, dag, rows, running

from airtime import AirtimeError, Refused, Simulation
from airtime.scheduler import limits, runs
from airtime.simulation import steps


def test_a_flood_is_refused_with_its_size(airflow):
    sim = Simulation(airflow, "2024-01-01")
    sim.deploy(dag('schedule="* * * * *", catchup=True', start="datetime(2020, 1, 1)"))
    before = rows(sim)
    with pytest.raises(AirtimeError, match="about 2,100,000 runs"):
        sim.unpause("sales")
    assert rows(sim) == before


def test_a_long_wait_is_refused_with_its_size():
    sim = running(source=dag('schedule="*/5 * * * *"'), until="2024-01-01 01:00")
    with pytest.raises(AirtimeError, match="about 1,100,000 runs"):
        sim.run_until("2034-01-01")


def test_an_interrupt_leaves_the_simulation_as_it_was(monkeypatch):
    sim = running()
    before, check = rows(sim), limits.check_counts

    def interrupt(db):
        if db.db.runs_made == 20:
            raise KeyboardInterrupt
        check(db)

    monkeypatch.setattr(runs.limits, "check_counts", interrupt)
    with pytest.raises(KeyboardInterrupt):
        sim.run_until("2024-03-01")
    assert rows(sim) == before


def test_going_back_past_the_checkpoints():
    sim = running()
    before = rows(sim)
    for _ in range(steps.QUICK_UNDOS + 1):
        sim.run_until(sim.now + timedelta(hours=5))
    sim.go_back_to(3)
    assert rows(sim) == before


def test_a_long_simulation_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(steps, "PATIENCE", -1)
    running()
    assert "to go" in capsys.readouterr().out


def test_a_time_that_has_passed_changes_nothing_and_says_so(capsys):
    sim = running()
    before = rows(sim), sim.steps
    sim.run_until("2024-01-02")
    assert (rows(sim), sim.steps) == before
    assert "already Thu 2024-01-04 12:00" in capsys.readouterr().out


def test_dates_have_datetime_dtypes_even_with_no_rows():
    for sim in (Simulation(), running()):
        assert str(sim.dag_runs.logical_date.dtype) == "datetime64[us, UTC]"


def test_sql_has_each_versions_own_names():
    old, new = running("2.11"), running("3.3")
    assert old.sql("select max(execution_date) as d from dag_run").d[0] == "2024-01-03 00:00:00"
    assert new.sql("select version_number from dag_version").version_number.tolist() == [1]
    with pytest.raises(AirtimeError, match=r"dag_run\.logical_date"):
        new.sql("select execution_date from dag_run")


@pytest.mark.parametrize(
    ("query", "method"),
    [
        ("update task_instance set state = null", "clear"),
        ("delete from dag_run", "delete_run"),
        ("attach 'x.db' as x", "clear"),
    ],
)
def test_sql_refuses_a_write_and_names_the_method(query, method):
    with pytest.raises(Refused, match=rf"sim\.{method}\(\)"):
        running().sql(query)


def paused_for_three_days(catchup):
    sim = running("2.11", dag(f'schedule="@daily", catchup={catchup}'), until="2024-01-02 12:00")
    sim.pause("sales")
    sim.run_until("2024-01-05 12:00")
    sim.unpause("sales")
    return sim


@pytest.mark.parametrize(
    ("catchup", "at", "said"),
    [
        (True, "2024-01-02", "when its data interval ended"),
        (True, "2024-01-01", "does not start at that date"),
        (True, "2023-12-25", "before its start_date"),
        (True, "2024-01-02 09:00", "Nothing was due then"),
        (
            True,
            "2024-01-03",
            "until Fri 2024-01-05 12:00 UTC, because until then the DAG was paused",
        ),
        (False, "2024-01-03", "catchup is off"),
        (False, "2024-01-08", "Looking ahead, if nothing changes: 1 run"),
    ],
)
def test_why_a_run_did_or_did_not_start(catchup, at, said):
    sim = paused_for_three_days(catchup)
    before = rows(sim)
    assert said in str(sim.why("sales", at=at))
    assert rows(sim) == before


def test_why_a_task_is_stuck():
    sim = Simulation("3.3", "2024-01-03")
    sim.deploy(dag('schedule="@daily", catchup=True, default_args={"depends_on_past": True}'))
    sim.behave("sales", "load", fails=1)
    sim.unpause("sales")
    sim.run_until("2024-01-03 01:00")
    assert "in the run before, scheduled__2024-01-01T00:00:00+00:00, it is failed" in str(sim.why())


def test_why_a_run_is_queued_or_waits_for_a_slot():
    sim = Simulation("3.3", "2024-01-02", {"core.parallelism": 1})
    sim.deploy(dag('schedule="@daily", catchup=True, max_active_runs=2'))
    sim.behave("sales", "load", takes=timedelta(hours=1))
    sim.unpause("sales")
    sim.trigger("sales")
    assert "parallelism" in str(sim.why(run=1))
    assert "max_active_runs allows only 2" in str(sim.why(run=2))


def test_why_a_green_run_ran_nothing(airflow):
    sim = running(
        airflow,
        dag(tasks=LOAD.replace("bash_command", "start_date=datetime(2024, 1, 3), bash_command")),
    )
    assert "the start_date of load was Wed 2024-01-03" in str(sim.why(run=0))


def test_why_a_run_waits_for_a_human():
    assert "review waits for a human, with no timeout" in str(running(source=asking()).why())


def test_a_backfill_says_which_runs_it_left_alone(capsys):
    running().backfill("sales", "2024-01-01", "2024-01-02")
    assert (
        'did not run 2 existing runs again, because reprocess is "none"' in capsys.readouterr().out
    )


@pytest.mark.parametrize("airflow", ["2.11", "3.3"])
@pytest.mark.parametrize("command", ["load", "{{ nothing.here }}"])
def test_endless_retries_are_refused_and_leave_no_trace(airflow, command):
    task = f'BashOperator(task_id="load", bash_command="{command}", retries=10**9, retry_delay=0)'
    sim = Simulation(airflow, "2024-01-02 12:00")
    sim.deploy(dag(tasks=task))
    sim.behave("sales", "load", takes=timedelta(), fails=10**9)
    before = rows(sim)
    with pytest.raises(AirtimeError, match=r"5,000 tries .* retries=1,000,000,000"):
        sim.unpause("sales")
    assert rows(sim) == before


def test_retries_of_all_tasks_count_together(monkeypatch):
    monkeypatch.setattr(limits, "MAX_RETRIES", 5)
    task = 'BashOperator(task_id="load", bash_command="{{ nothing.here }}", retries=2)'
    sim = running(source=dag(tasks=task), until="2024-01-02 12:00")
    with pytest.raises(AirtimeError, match="5 retries in all"):
        sim.run_until("2024-01-03 12:00")


def test_a_deploy_speaks_of_its_own_file_each_time_and_of_no_other():
    said = []
    sim = Simulation(say=said.append)
    sim.deploy(dag(tasks="1 / 0"), "broken.py")
    sim.deploy(dag(), "good.py")
    sim.unpause("sales")
    assert len(said) == 1
    sim.deploy(dag(tasks="1 / 0"), "broken.py")
    assert said == [said[0]] * 2


def test_a_dag_id_falls_back_to_the_other_file_that_defines_it():
    sim = Simulation()
    for name in ("b.py", "a.py"):
        sim.deploy(dag(), name)
    row = sim.db.dags["sales"]
    assert row.dag.file == "b.py"
    sim.remove("b.py")
    assert (row.dag.file, row.listed) == ("a.py", True)
    sim.remove("a.py")
    assert not row.listed
