"""Pools, assets and triggered runs, in sim.sql()."""

import pytest
from waits import ORDERS, USERS, chained, crowded

import airtime


def test_tasks_join_their_pool(airflow):
    found = crowded(airflow).sql(
        "select task_id, state, pool_slots, slots from task_instance join slot_pool using (pool)"
    )
    assert sorted(found.values.tolist()) == [
        ["first", "running", 1, 1],
        ["load", "scheduled", 1, 1],
    ]


def test_an_update_goes_from_its_producer_through_the_queue_to_a_run(airflow):
    sim, noun = chained(airflow), {"2.11": "dataset", "3.3": "asset"}[airflow]

    def ask(columns, table, more=""):
        query = f"select uri, {columns} from {table} t join asset on asset.id = asset_id {more}"
        return sorted(sim.sql(query.replace("asset", noun)).values.tolist())

    assert ask("dag_id, task_id", "task_outlet_asset_reference") == [[ORDERS, "sales", "load"]]
    assert ask("dag_id", "dag_schedule_asset_reference") == [[ORDERS, "report"], [USERS, "report"]]
    assert ask("target_dag_id", "asset_dag_run_queue") == [[ORDERS, "report"]]
    sim.update_asset(USERS)
    assert ask("target_dag_id", "asset_dag_run_queue") == []
    runs = "join dagrun_asset_event on event_id = t.id join dag_run on dag_run.id = dag_run_id"
    assert ask("ifnull(source_task_id, '-'), dag_id", "asset_event", runs) == [
        [ORDERS, "load", "report"],
        [USERS, "-", "report"],
    ]


def test_a_task_triggers_externally_and_a_dataset_does_not():
    sim = chained("2.11")
    sim.update_asset(USERS)
    sim.deploy(sim.files["sales.py"].replace('id="mail"', 'id="mail", trigger_run_id="mine"'))
    sim.clear("sales", 0, "start")
    sim.run_until("2024-01-01 03:00")
    found = sim.sql("select dag_id, external_trigger from dag_run order by 1")
    assert found.values.tolist() == [["mail", 1], ["mail", 1], ["report", 0], ["sales", 0]]


def test_the_other_versions_name_for_a_table_is_translated():
    with pytest.raises(airtime.AirtimeError, match="It is called asset_event"):
        airtime.Simulation("3.3").sql("select * from dataset_event")
