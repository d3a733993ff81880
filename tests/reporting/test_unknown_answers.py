"""Where an answer rests on what is not simulated, its first sentence says unknown."""

import pytest
from helpers import LOAD, dag, running

import airtime

NOW = "2024-01-10 08:30"


def test_a_file_alone_does_not_say_when_its_assets_are_updated(airflow):
    module, name = ("datasets", "Dataset") if airflow == "2.11" else ("sdk", "Asset")
    source = dag(f'schedule=[{name}("s3://a")]', top=f"from airflow.{module} import {name}")
    text = str(airtime.explain(source, airflow, NOW))
    assert "It runs when s3://a" in text
    assert "never" not in text
    assert "gives no run" not in text
    report = airtime.explain(source, airflow, NOW, at="2024-01-09").data()["dags"][0]
    assert report["at"]["why"].startswith("Whether a run of sales started")
    assert "when its assets are updated" in report["no_more_runs"]


GATES = """\
from airflow.operators.python import BranchPythonOperator, ShortCircuitOperator
from airflow.sensors.python import PythonSensor"""


def gated(gate):
    tasks = f'BashOperator(task_id="first", bash_command="a") >> {gate} >> {LOAD}'
    return dag(tasks=tasks, top=GATES)


@pytest.mark.parametrize(
    "gate",
    [
        'PythonSensor(task_id="gate", python_callable=bool)',
        'ShortCircuitOperator(task_id="gate", python_callable=bool)',
        'BranchPythonOperator(task_id="gate", python_callable=str)',
    ],
)
def test_a_state_that_rests_on_what_is_not_simulated_is_unknown(airflow, gate):
    sim = running(airflow, gated(gate))
    assert "unknown" in sim.why(run=0).sentences[0]
    assert "unknown" in sim.why(run=0, task_id="load").sentences[0]
    assert "unknown" not in sim.why(run=0, task_id="first").sentences[0]


def test_a_steered_branch_is_known():
    sim = airtime.Simulation("3.3", NOW)
    sim.deploy(gated('BranchPythonOperator(task_id="gate", python_callable=str)'))
    sim.behave("sales", "gate", follows="load")
    sim.unpause("sales")
    sim.run_until("2024-01-10 12:00")
    assert "unknown" not in str(sim.why(run=0))


def test_the_dates_are_given_where_the_tasks_are_unknown(airflow):
    source = dag(tasks="make_tasks()", top="from not_installed import make_tasks")
    report = airtime.explain(source, airflow, NOW, at="2024-01-09")
    (found,) = report.data()["dags"]
    assert found["next_runs"]
    assert found["unknown_tasks"]
    assert "Its tasks are unknown" in str(report)
    assert "No findings" not in str(report)
    assert "without running anything" not in found["at"]["why"]
    assert "unknown" in running(airflow, source).why(run=0).sentences[0]


def test_a_doubt_is_a_finding():
    text = str(airtime.explain(dag(top="import pendulm"), now=NOW))
    assert "pendul" in text.splitlines()[1]
    assert "No findings" not in text


def test_the_calls_that_were_not_carried_out_are_listed(tmp_path):
    top = "\n".join(f"os.mkdir({str(tmp_path / str(n))!r})" for n in range(20))
    report = airtime.explain(dag(top=top), now=NOW)
    assert "at every parse" in str(report)
    assert "and 12 more" in str(report)
    assert len(report.data()["not_carried_out"]) == 20
