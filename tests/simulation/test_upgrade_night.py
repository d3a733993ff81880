import pytest
from controls import control
from helpers import dag, running

import airtime


def test_an_upgrade_can_be_undone_and_copied():
    sim = running("2.11")
    before = sim.dag_runs.to_dict("records")
    sim.upgrade()
    sim.run_until("2024-01-07")
    assert str(sim.copy().dag_runs) == str(sim.dag_runs)
    assert "upgrade" in str(sim.timeline())
    assert sim.sql("select count(created_dag_version_id) as n from dag_run").n[0] == 3
    sim.undo()
    sim.undo()
    assert (sim.version.name, sim.dag_runs.to_dict("records")) == ("2.11", before)
    sim.deploy(dag('schedule_interval="@daily"'))
    assert sim.import_errors.empty


def test_there_is_no_second_upgrade():
    with pytest.raises(airtime.Refused, match="already"):
        running("3.3").upgrade()


def test_the_console_follows_an_upgrade_and_its_undoing():
    console = airtime.console(running("2.11"))
    button = control(console, "Upgrade to 3.3")
    button.click()
    assert "Runs and Tasks" in console.tabs.titles
    control(console, "Undo").click()
    assert "Browse" in console.tabs.titles
    assert control(console, "Upgrade to 3.3")
