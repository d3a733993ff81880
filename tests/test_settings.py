"""Settings and versions, in each way that people give them."""

from dataclasses import replace

import pytest

from airtime import Simulation, explain, options, versions
from airtime.common.errors import AirtimeError
from airtime.versions import version_named


@pytest.mark.parametrize(
    ("asked", "name"),
    [
        *((asked, "2.11") for asked in (2, 2.10, 2.11, "2.10", "2.10.5", "2.11.2", "Airflow 2.x")),
        *((asked, "3.3") for asked in (3, 3.3, "3.3.1", "v3.3.0rc1", "3.3.2+astro.1")),
    ],
)
def test_a_release_names_its_version(asked, name):
    assert version_named(asked).name == name


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ("3.1.2", "nearest that it has is 3.3. 3.0, 3.1 and 3.2 each differ .* run ids"),
        (3.0, "nearest that it has is 3.3"),
        ("2.1", "nearest that it has is 2.11. .* before that have not been compared"),
        ("1.10", "nearest that it has is 2.11"),
        ("4", "nearest that it has is 3.3. Later"),
        ("latest", "It has 2.11 and 3.3"),
        ("", "It has 2.11 and 3.3"),
    ],
)
def test_another_release_is_told_the_nearest(asked, said):
    with pytest.raises(AirtimeError, match=said):
        version_named(asked)


def test_a_third_version_can_be_added(monkeypatch):
    third = replace(versions.AIRFLOW_3, name="3.10")
    monkeypatch.setattr(versions, "VERSIONS", (*versions.VERSIONS, third))
    names = [version_named(asked).name for asked in (2, 3, "3.3.1", "3.10.1")]
    assert names == ["2.11", "3.10", "3.3", "3.10"]
    for asked, nearest in [("3.1", "3.3"), ("3.9", "3.10"), ("4.0", "3.10")]:
        with pytest.raises(AirtimeError, match=f"nearest that it has is {nearest}"):
            version_named(asked)


def test_each_spelling_of_a_setting_is_honoured(monkeypatch):
    monkeypatch.setenv("AIRFLOW__CORE__PARALLELISM", "7")
    assert Simulation().version.settings.parallelism == 32
    for given in (
        {"config": {"core.parallelism": 3}},
        {"config": {"AIRFLOW__CORE__PARALLELISM": "3"}},
        {"config": options.config(["core.parallelism=9", "AIRFLOW__CORE__PARALLELISM=3"])},
        {"config": {"core.parallelism": 9}, "variables": {"AIRFLOW__CORE__PARALLELISM": "3"}},
    ):
        assert Simulation(**given).version.settings.parallelism == 3


def test_a_setting_that_is_not_simulated_is_named(tmp_path):
    file = tmp_path / "airflow.cfg"
    many = "".join(f"key_{number} = x\n" for number in range(20))
    file.write_text(
        f"[api]\n{many}[sensors]\ndefault_timeout = 61\n[core]\ndag_ignore_file_syntax = glob\n"
    )
    said = []
    sim = Simulation("2.11", config=options.config([str(file)]), say=said.append)
    assert sim.version.settings.dag_ignore_file_syntax == "glob"
    assert said == [
        "These settings are not simulated: sensors.default_timeout, api.key_0, api.key_1, "
        "api.key_2, api.key_3 and 16 more."
    ]


@pytest.mark.parametrize(
    ("airflow", "sensor", "state"),
    [
        ("2.11", "TimeDeltaSensor(delta=timedelta(days=9)", "running"),
        ("3.3", "TimeDeltaSensor(delta=timedelta(days=9)", "deferred"),
        ("3.3", "TimeDeltaSensor(delta=timedelta(days=9), deferrable=False", "running"),
        ("2.11", "ExternalTaskSensor(external_dag_id='other'", "deferred"),
    ],
)
def test_default_deferrable_reaches_the_operators_that_read_it(airflow, sensor, state):
    sim = Simulation(airflow, config={"operators.default_deferrable": True}, say=lambda _: None)
    sim.deploy(f"""
from datetime import datetime, timedelta
from airflow import DAG
from airflow.sensors.external_task import ExternalTaskSensor
from airflow.sensors.time_delta import TimeDeltaSensor
with DAG("d", schedule="@daily", start_date=datetime(2024, 1, 1), catchup=False):
    {sensor}, task_id="wait")
""")
    sim.unpause("d")
    sim.run_until("2024-01-10 09:00")
    assert sim.task_instances.state.tolist() == [state]


@pytest.mark.parametrize("lookup", ["conf.get('my', 'hour')", "os.environ['AIRFLOW__MY__HOUR']"])
@pytest.mark.parametrize(
    "given", [{"config": {"my.hour": 7}}, {"variables": {"AIRFLOW__MY__HOUR": "7"}}]
)
def test_a_file_reads_a_setting_that_is_not_simulated(lookup, given):
    source = f"""
import os, datetime
from airflow import DAG
from airflow.configuration import conf
dag = DAG("d", schedule="0 " + {lookup} + " * * *", start_date=datetime.datetime(2024, 1, 1))
"""
    data = explain(source, "3.3", "2024-03-01", **given).data()
    assert data["dags"][0]["next_runs"][0]["start"].endswith("T07:00:00+00:00")
    assert "This setting is not simulated: my.hour." in data["assumptions"]
