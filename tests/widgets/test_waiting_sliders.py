"""The sliders over a sensor and over a pool."""

import pytest
from controls import inside

import airtime
from airtime.pictures.picture import STILLS


def moved(explorer, **values):
    for name, value in values.items():
        explorer.controls[name].value = value
    return explorer


def test_the_right_delta_turns_every_miss_into_a_hit():
    explorer = airtime.explore_sensor()
    before = explorer.diagram()
    assert before.alt.count("succeeded in 0 of") == 2
    after = moved(explorer, execution_delta=1).diagram()
    assert "2 of 2 runs" in after.alt
    assert "3 of 3 runs" in after.alt
    assert "execution_delta=timedelta(hours=1)" in explorer.code()
    assert after.at().height == before.at().height


def test_the_versions_look_for_different_runs():
    told = moved(airtime.explore_sensor(), load="0 */6 * * *", report="0 6 * * *").diagram().alt
    old, new = told.split("Airflow 3.3")
    assert "load dated Jan 3 06:00, and finds it" in old
    assert "load dated Jan 4 06:00, and finds it" in new


@pytest.mark.parametrize("airflow", ["2.11", "3.3"])
def test_only_poking_sensors_that_fill_the_pool_deadlock(airflow):
    explorer = airtime.explore_pool(airflow=airflow)
    stuck = {
        (mode, slots)
        for mode in explorer.controls["mode"].options
        for slots in explorer.controls["slots"].options
        if "They wait for load.copy" in moved(explorer, mode=mode, slots=slots).diagram().alt
    }
    assert stuck == {("poke", 1), ("poke", 2), ("poke", 3)}


@pytest.mark.parametrize("name", ["explore_sensor", "explore_pool"])
def test_a_stored_notebook_gets_a_png(name, monkeypatch):
    monkeypatch.setenv(STILLS, "1")
    stored = getattr(airtime, name)()._repr_mimebundle_()
    assert stored["image/png"].startswith("iVBOR")
    assert "ExternalTaskSensor" in stored["text/plain"]


def test_the_sensor_opens_small_and_reaches_twenty_hours():
    explorer = airtime.explore_sensor(
        airflow="3.3", controls=["execution_delta"], start={"load": "0 6 * * *"}
    )
    assert [it.description for it in inside(explorer) if hasattr(it, "options")] == [
        "execution_delta"
    ]
    explorer.controls["report"].value = "0 2 * * *"
    told = moved(explorer, execution_delta=20).diagram().alt
    assert "3 of 3 runs" in told
    assert "2.11" not in told


@pytest.mark.parametrize("wrong", [{"controls": ["slot"]}, {"start": {"slots": 9}}])
def test_a_wrong_control_or_value_is_named(wrong):
    with pytest.raises(airtime.AirtimeError, match=r"There is no (control 'slot'|value for slots)"):
        airtime.explore_pool(**wrong)
