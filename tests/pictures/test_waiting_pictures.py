"""The pictures of DAGs that wait for each other, and of a pool's slots."""

from datetime import UTC, datetime, timedelta
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import airtime
from airtime.pictures import links, slots
from airtime.pictures.links import Kind
from airtime.pictures.packing import pack
from airtime.pictures.shapes import RED, Dot, Text

TOP = """from datetime import datetime, timedelta
from airflow import DAG, Dataset
from airflow.operators.bash import BashOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.external_task import ExternalTaskSensor
def dag(name, schedule):
    return DAG(name, schedule=schedule, start_date=datetime(2024, 1, 1))
def work(**options):
    return BashOperator(task_id="work", bash_command="true", **options)
"""
SENSOR = """
with dag("load", "0 2 * * *"): work({load})
with dag("report", "0 3 * * *"): ExternalTaskSensor(task_id="wait", timeout=600, {wait})
"""
ASSETS = """
with dag("load", "0 2 * * *"): work(outlets=[Dataset("orders")])
with dag("merge", [Dataset("orders"), Dataset("rates")]):
    TriggerDagRunOperator(task_id="go", trigger_dag_id="publish")
with dag("publish", None): work()
"""


def played(text, airflow="3.3", until="2024-01-02 12:00"):
    sim = airtime.Simulation(airflow, "2024-01-01", say=lambda _: None)
    sim.deploy(TOP + text)
    for dag_id in sim.db.dags:
        sim.unpause(dag_id)
    sim.run_until(until)
    return sim


def sensing(wait='external_dag_id="load"', load="", **options):
    return played(SENSOR.format(wait=wait, load=load), **options)


def shapes(picture, kind):
    return [shape for _, layer in picture.at().layers for shape in layer if isinstance(shape, kind)]


@pytest.mark.parametrize(("airflow", "day", "runs"), [("2.11", 1, 1), ("3.3", 2, 2)])
def test_a_miss_is_ringed_and_the_nearest_date_is_named(airflow, day, runs):
    picture = sensing(airflow=airflow).across()
    assert f"load dated Jan {day} 03:00. No run has that date" in picture.alt
    assert f"the nearest is Jan {day} 02:00" in picture.alt
    rings = [dot for dot in shapes(picture, Dot) if dot.edge is RED]
    assert len(rings) == runs + 1  # and one in the legend


def test_a_hit_points_at_the_run_that_was_found():
    sim = sensing('external_dag_id="load", execution_delta=timedelta(hours=1)')
    found = list(sim.view(links.links, sim.db.all_runs()))
    assert [link.kind for link in found] == [Kind.HIT, Kind.HIT]
    assert [link.target for link in found] == sim.db.dags["load"].by_date
    assert "succeeded in 2 of 2 runs" in sim.across().alt


def test_a_run_that_comes_too_late_is_no_hit():
    sim = sensing('external_dag_id="load", execution_delta=timedelta(hours=-23)')
    assert "came after the sensor had ended as failed" in sim.across(end="2024-01-01 12:00").alt


def test_a_dag_that_does_not_exist_gets_a_lane_and_its_name_stays_text():
    picture = sensing('external_dag_id="<b>"').across()
    assert "There is no such DAG" in picture.alt
    assert "<b>" in [text.text for text in shapes(picture, Text)]
    assert "<b>" not in picture.html()


@pytest.mark.parametrize("airflow", ["2.11", "3.3"])
def test_updates_and_triggers_lead_to_their_runs(airflow):
    sim = played(ASSETS, airflow, "2024-01-03 12:00")
    sim.update_asset("rates")
    sim.run_until("2024-01-03 13:00")
    told = sim.across().alt
    assert (
        f"{len(sim.db.dags['load'].runs)} updates of orders from load.work went into 1 run" in told
    )
    assert "1 update of rates from outside Airflow went into 1 run of merge" in told
    assert "merge.go triggered 1 run of publish" in told
    assert "orders" not in sim.across("merge", "publish").alt


def test_a_long_history_shows_its_end_and_says_so():
    sim = sensing(until="2024-06-01")
    assert "12 of the 304 runs" in sim.across().alt
    assert "latest 60 of 152 arrows" in sim.across(start="2024-01-01").alt
    assert "There is more" in sim.slots().alt


@pytest.mark.parametrize("window", [{"start": "2030-01-01"}, {"end": "2020-01-01"}])
def test_a_window_may_be_empty(window):
    sim = sensing()
    assert "0 of the 4 runs" in sim.across(**window).alt
    assert "There is more" in sim.slots(**window).alt


def test_bad_input_is_named():
    sim = sensing()
    for draw, cause in [
        (lambda: sim.across("lode"), "lode"),
        (lambda: sim.slots("database"), "database"),
        (lambda: sim.slots(start="2024-01-02", end="2024-01-01"), "before the end"),
        (airtime.Simulation().across, "no DAG yet"),
    ]:
        with pytest.raises(airtime.AirtimeError, match=cause):
            draw()


def test_a_pool_that_does_not_exist_shows_who_waits_for_it():
    sim = sensing(load='pool="db"')
    assert "There is no such pool" in sim.slots("db").alt
    assert [stay.state for stay in sim.view(slots.stays, "db")] == ["scheduled"] * 2


@pytest.mark.parametrize("included", [False, True])
def test_a_deferred_task_holds_a_slot_only_if_the_pool_says_so(included):
    sim = sensing('external_dag_id="load", deferrable=True, pool="db"', until="2024-01-01 01:00")
    sim.set_pool("db", 1, include_deferred=included)
    sim.run_until("2024-01-01 03:05")
    picture = sim.slots("db")
    assert ("Holding a slot now: report.wait" in picture.alt) is included
    assert ("waits with no slot" in [text.text for text in shapes(picture, Text)]) is not included


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 9))))
def test_packing_uses_as_many_rows_as_overlap_at_once(pairs):
    zero, hour = datetime(2024, 1, 1, tzinfo=UTC), timedelta(hours=1)
    spans = sorted((zero + start * hour, zero + (start + long) * hour) for start, long in pairs)
    rows = pack(spans)
    for (first, row), (second, other) in combinations(zip(spans, rows, strict=True), 2):
        assert row != other or first[1] <= second[0]
    at_once = [sum(start <= when < end for start, end in spans) for when, _ in spans]
    assert len(set(rows)) == max(at_once, default=0)
