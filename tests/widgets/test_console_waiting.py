"""The console's tabs for pools and assets."""

from html import unescape

from controls import control, page
from helpers import MARKUP, dag, running
from waits import ORDERS, USERS, chained, crowded

import airtime


def test_a_tab_comes_with_its_content_and_the_front_one_stays(airflow):
    sim = running(airflow)
    console = airtime.console(sim)
    assert not {"pools", "assets"} & console.panels.keys()
    log = console.open_tab("log")
    sim.set_pool("default_pool", 2)
    assert "Pools" in console.tabs.titles
    assert console.tabs.children[console.tabs.selected_index] is log.box
    console.open_tab("pools")
    sim.undo()
    assert "Pools" not in console.tabs.titles
    assert console.tabs.selected_index == 0


def test_a_tab_that_is_named_is_shown_empty():
    assert "No DAG names any asset." in page(airtime.console(running(), ["assets"]))


def test_a_larger_pool_lets_the_waiting_task_in(airflow):
    sim = crowded(airflow)
    console = airtime.console(sim)
    pools = console.open_tab("pools")
    assert "held by: sales.first · waiting, in order: sales.load" in pools.still().alt
    assert sim.slots("db").html() in pools.html.value
    pools.slots.value = 2
    control(console, "Set pool").click()
    assert '.set_pool("db", 2)' in unescape(console.message.value)
    assert "held by: sales.first, sales.load · waiting, in order: nobody" in pools.still().alt
    control(console, "Set pool").click()
    control(console, "Undo").click()
    assert pools.slots.value == sim.db.pools["db"].slots == 1


def test_a_pool_that_does_not_exist_can_be_made(airflow):
    task = f'BashOperator(task_id="load", bash_command="x", pool="{MARKUP}")'
    sim = running(airflow, dag(tasks=task))
    console = airtime.console(sim)
    pools = console.open_tab("pools")
    assert "no such pool" in pools.html.value
    assert "sales.load (" in pools.html.value
    control(console, "Set pool").click()
    assert "running" in set(sim.task_instances.state)
    assert MARKUP not in page(console)


def test_updating_the_missing_asset_starts_the_consumer(airflow):
    sim = chained(airflow)
    console = airtime.console(sim)
    assets = console.open_tab("assets")
    assert assets.label() == {"2.11": "Datasets", "3.3": "Assets"}[airflow]
    assert "producers: sales.load · consumers: report" in assets.still().alt
    assert f"in its queue: {ORDERS} · not in its queue: {USERS}" in assets.still().alt
    assets.asset.value = USERS
    control(console, "Update").click()
    assert f'.update_asset("{USERS}")' in unescape(console.message.value)
    (run_id,) = sim.db.dags["report"].runs
    assert assets.html.value.count(f">report {run_id}</td>") == 2
    assert sim.across("sales", "report").html() in assets.html.value
