"""The explorer, driven through its controls."""

import ipywidgets as w
import pytest
from helpers import CONFORMANCE, MARKUP, dag

import airtime
from airtime.pictures.shapes import PHONE, WIDTHS
from airtime.timetables.ticks import PRESETS


def inside(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from inside(child)


def page(widget):
    return " ".join(it.value for it in inside(widget) if isinstance(it, w.HTML))


def test_the_sliders_write_the_code_that_is_simulated():
    explorer = airtime.explore()
    for name, value in (
        ("schedule", "timedelta(days=1)"),
        ("catchup", "not set"),
        ("start_date", 2),
    ):
        explorer.controls[name].value = value
    text = explorer.subject.file.text
    assert "    start_date=datetime(2024, 1, 1, 6),\n    schedule=timedelta(days=1),\n):" in text
    assert "2024-01-01 06:00: ✓ Jan 4 09:00, on unpause" in str(explorer.diagram())


@pytest.mark.parametrize("typed", ["30 7 *", "61 * * * *", "0 0 31 2 *", MARKUP])
def test_a_bad_cron_gives_a_message_and_keeps_the_picture(typed):
    explorer = airtime.explore()
    explorer.controls["cron"].value = "30 7 * * *"
    picture = explorer.diagram().svg()
    explorer.controls["cron"].value = typed
    assert "cron expression" in explorer.message.value
    assert picture in page(explorer)
    assert "<img" not in page(explorer)


@pytest.mark.parametrize("typed", ["* * * * *", "* 9 * * *", "0 0 1 1 *", "* * * * * *"])
def test_any_cron_keeps_to_a_few_hundred_runs(typed):
    explorer = airtime.explore(airflow="3.3")
    for name, value in (("cron", typed), ("catchup", "True"), ("now", 64)):
        explorer.controls[name].value = value
    assert 4 <= int(str(explorer.diagram()).partition(" runs so far")[0].rpartition(" ")[2]) <= 201


def test_start_date_stays_when_a_schedule_changes_the_scale():
    explorer = airtime.explore()
    explorer.controls["start_date"].value = 12
    explorer.controls["schedule"].value = '"@monthly"'
    assert "start_date=datetime(2024, 1, 2, 12)" in explorer.subject.file.text
    assert explorer.controls["start_date"].value == 1


def test_a_lesson_can_show_only_some_controls():
    shown = {
        getattr(it, "description", "")
        for it in inside(airtime.explore(controls=["catchup", "now"]))
    }
    assert shown == {"", "catchup", "now"}


def test_the_sliders_work_on_a_file_of_ones_own():
    explorer = airtime.explore(CONFORMANCE / "loading" / "dags" / "old_spellings.py")
    for name, value in (("start_date", 8), ("schedule", '"@daily"'), ("catchup", "True")):
        explorer.controls[name].value = value
    assert "2024-01-02 00:00: ✓ Jan 4 09:00" in str(explorer.diagram())
    assert "Import error on Airflow 3.3" in str(explorer.diagram())


def test_at_first_both_versions_show_the_same_starts_with_dates_a_day_apart():
    old, new = str(airtime.explore().diagram()).split("Airflow 3.3")
    assert "2 dates: no run: catchup is off. 2024-01-03 00:00: ✓ Jan 4 09:00" in old
    assert "3 dates: no run: catchup is off. 2024-01-04 00:00: ✓ Jan 4 09:00" in new


@pytest.mark.parametrize(
    ("name", "value"), [("now", 50), ("catchup", "True"), ("start_date", 3), ("airflow", "3.3")]
)
def test_a_bad_cron_keeps_its_message_while_it_is_in_the_box(name, value):
    explorer = airtime.explore()
    explorer.controls["cron"].value = "0 0 30 2 *"
    message = explorer.message.value
    explorer.controls[name].value = value
    assert explorer.message.value == message
    assert "It runs" not in page(explorer)
    explorer.controls["cron"].value = ""
    assert "It runs at 00:00 every day" in explorer.message.value


def test_the_schedule_slider_replaces_a_bad_cron():
    explorer = airtime.explore()
    explorer.controls["cron"].value = "nonsense"
    explorer.controls["schedule"].value = '"0 6 * * *"'
    assert explorer.controls["cron"].value == ""
    assert "It runs at 06:00" in explorer.message.value


def test_start_date_stays_on_its_slider_when_the_scale_shrinks():
    explorer = airtime.explore()
    for name, value in (("schedule", '"@monthly"'), ("start_date", 20), ("schedule", '"@daily"')):
        explorer.controls[name].value = value
    assert "start_date: Feb 10 00:00" in str(explorer.diagram())
    assert ">start_date</text>" in explorer.diagram().svg()
    explorer.controls["start_date"].value += 1
    assert "start_date=datetime(2024, 2, 10, 3)" in explorer.subject.file.text


def test_a_start_date_late_in_the_day_is_on_a_scale_of_minutes():
    explorer = airtime.explore(dag('schedule="* * * * *"', start="datetime(2024, 1, 1, 18)"))
    assert "2024-01-01 18:4" in str(explorer.diagram())


def test_a_yearly_schedule_shows_its_years():
    explorer = airtime.explore()
    explorer.controls["cron"].value = "0 0 1 1 *"
    assert ">Jun 14 2027 00:00<" in page(explorer)
    assert "2026-01-01 00:00: ✓ Jan 1 2027 00:00" in str(explorer.diagram())
    sim = airtime.Simulation("2.11", "2024-01-01")
    sim.deploy(dag('schedule="@yearly"'))
    sim.unpause("sales")
    sim.run_until("2026-02-01")
    assert "2025-01-01 00:00: ✓ Jan 1 2026 00:00" in str(sim.timeline("sales"))


def test_one_slider_gives_a_few_runs_and_only_the_marks_in_use():
    picture = airtime.explore(airflow="3.3", controls=["now"]).diagram()
    assert "Airflow 3.3. 3 runs so far." in str(picture)
    assert ">actual start</text>" in picture.svg()
    for unused in ("paused", "unpaused", "run_after", "data interval", "never run", "latest run"):
        assert f">{unused}</text>" not in picture.svg()
    with_a_pause = airtime.explore(airflow="2.11", controls=["unpaused", "now"]).diagram().svg()
    for used in ("paused", "unpaused", "run_after", "data interval", "never run"):
        assert f">{used}</text>" in with_a_pause


def test_a_move_draws_only_the_layout_that_the_browser_shows():
    explorer = airtime.explore()
    assert page(explorer).count("<svg") == len(WIDTHS)
    explorer.room.value = 340
    explorer.controls["now"].value += 1
    assert page(explorer).count("<svg") == 1
    assert explorer.diagram().svg(PHONE) in page(explorer)
    explorer.room.value = 900
    assert explorer.diagram().svg() in page(explorer)


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        *((preset, f'"{preset}"') for preset in ["@once", *PRESETS]),
        ("'@once' ", '"@once"'),
        ("None", "None"),
        ("  ", '"@daily"'),
    ],
)
def test_the_cron_box_takes_every_preset(typed, code):
    explorer = airtime.explore()
    explorer.controls["cron"].value = "30 7 * * *"
    explorer.controls["cron"].value = typed
    assert f"schedule={code}," in explorer.subject.file.text
    assert "It runs" in explorer.message.value
    assert "07:30" not in explorer.message.value
    assert "No diagram" not in str(explorer.diagram())


def test_a_schedule_that_airflow_rejects_shows_its_error():
    explorer = airtime.explore()
    explorer.controls["cron"].value = "@continuous"
    assert "@continuous, a DAG needs max_active_runs=1" in str(explorer.diagram())
    assert "It runs" not in explorer.message.value


def test_the_slider_of_a_change_moves_in_round_steps_and_names_the_day():
    explorer = airtime.explore_change(dag('schedule="@weekly"'), dag(), "2024-01-26 09:00")
    stops = [text for text, _ in explorer.controls["at"].options]
    at = explorer.controls["at"].index
    assert stops[at - 1 : at + 3] == [f"Fri Jan 26 {hour:02}:00" for hour in (6, 9, 12, 18)]
