"""Pictures stay readable at every size, and users' text stays text."""

from datetime import timedelta
from itertools import combinations
from xml.etree import ElementTree

import pytest
from helpers import MARKUP, asking, dag, running
from hypothesis import given, settings
from hypothesis import strategies as st

import airtime
from airtime.pictures.picture import heading, listing, paragraph
from airtime.pictures.shapes import PHONE, WIDTHS, Text, measure
from airtime.widgets.explorer.model import POSITIONS
from airtime.widgets.explorer.widget import CATCHUPS, SCHEDULES

BERLIN = 'pendulum.datetime(2024, 3, 28, tz="Europe/Berlin")'
EXPLORERS = [airtime.explore(), airtime.explore(dag(start=BERLIN))]


def faults(picture):
    return [(width, fault) for width in WIDTHS for fault in faults_of(picture.at(width))]


def faults_of(picture):
    """Labels that overlap, are cut short, or leave the picture."""
    boxes = []
    for top, shapes in picture.layers:
        for it in shapes:
            if isinstance(it, Text) and len(it.text) > 1:
                width = measure(it.text, it.size, it.bold)
                left = it.x - width * {"start": 0, "middle": 0.5, "end": 1}[it.anchor]
                boxes.append(
                    (
                        it.text,
                        left,
                        left + width,
                        top + it.y - it.size / 2,
                        top + it.y + it.size / 2,
                    )
                )
    found = [
        a[0] for a in boxes if min(a[1], a[3]) < 0 or a[2] > picture.width or a[4] > picture.height
    ]
    found += [text for text, *_ in boxes if "…" in text.strip("… ")]
    pairs = combinations(boxes, 2)
    return found + [
        (a[0], b[0])
        for a, b in pairs
        if a[1] < b[2] and b[1] < a[2] and a[3] < b[4] and b[3] < a[4]
    ]


@settings(max_examples=60)
@given(
    st.sampled_from(EXPLORERS),
    st.sampled_from(SCHEDULES),
    st.sampled_from(CATCHUPS),
    *[st.integers(0, POSITIONS)] * 3,
)
def test_the_explorer_never_overlaps_or_jumps(explorer, schedule, catchup, start, unpaused, now):
    height = explorer.diagram().at().height
    names = ("schedule", "catchup", "start_date", "unpaused", "now")
    for name, value in zip(names, (schedule, catchup, start, unpaused, now), strict=True):
        explorer.controls[name].value = value
    picture = explorer.diagram()
    assert faults(picture) == []
    assert picture.at().height == height


@pytest.mark.parametrize("start", ["datetime(2024, 3, 28)", "datetime(2021, 1, 1)", BERLIN])
@pytest.mark.parametrize("until", ["2024-03-20 00:01", "2024-03-29", "2024-07-01"])
def test_the_timeline_folds_from_no_runs_to_thousands(airflow, start, until):
    sim = running(
        airflow, dag('schedule="@hourly", catchup=False', start=start), "2024-03-20", until
    )
    picture = sim.timeline()
    assert faults(picture) == []
    assert len(picture.svg()) < 60_000
    assert f"Airflow {airflow}" in str(picture)


def test_the_timeline_shows_local_time_and_the_clock_change():
    page = running(source=dag(start=BERLIN), now="2024-03-28", until="2024-04-02").timeline().svg()
    assert all(
        text in page for text in ("clocks forward", "Berlin", "Mar 31 22:00 (Mon 00:00 CEST)")
    )


def test_grid_and_graph_stay_readable_with_30_tasks_and_1000_runs(airflow):
    tasks = """
        t = [BashOperator(task_id=f"sync_table_{n}", bash_command="x") for n in range(30)]
        for n in range(1, 30):
            t[(n - 1) // 3] >> t[n]
    """
    sim = running(airflow, dag('schedule="@hourly"', tasks), until="2024-02-11 16:30")
    assert "25 of 1,00" in str(sim.grid())
    assert (
        faults(sim.grid()) + faults(sim.grid(run=3)) + faults(sim.graph()) + faults(sim.gantt())
        == []
    )


def test_each_version_shows_a_rename_as_its_own_ui_does():
    seen = {}
    for version in ("2.11", "3.3"):
        sim = running(version)
        sim.deploy(dag().replace('"load"', '"fetch"'))
        sim.run_until("2024-01-06 12:00")
        grid, graph = str(sim.grid()), str(sim.graph(run=0))
        sim.deploy(dag().replace('"sales"', '"takings"'))
        seen[version] = "load" in grid, "load" in graph, "does not open" in str(sim.grid("sales"))
    assert seen == {"2.11": (False, False, True), "3.3": (True, True, False)}


def test_the_gantt_tells_waiting_from_working_and_says_who_answered():
    review = 'ApprovalOperator(task_id="review", subject="?", response_timeout=timedelta(days=3))'
    sim = running(
        source=asking(review, ", max_active_runs=1, catchup=True"), until="2024-01-01 00:01"
    )
    sim.deploy(dag('schedule="@hourly"').replace('"sales"', '"other"'), "other.py")
    sim.unpause("other")
    sim.run_until("2024-01-02 06:00")
    assert "approval required" in sim.grid("sales").svg()
    sim.respond("sales", 0, "review", "Approve", user="lead")
    sim.run_until(sim.now + timedelta(hours=1))
    picture = sim.gantt("sales", 0)
    for fact in (
        "Approve, by lead, 06:00",
        "held for 1 minute",
        "used by other",
        "1 of 1, held for 1 day 6 hours",
        "1 due, and kept waiting",
    ):
        assert fact in str(picture)
    assert faults(picture) == []


def test_a_deleted_run_needs_no_approval():
    sim = running(source=asking(), until="2024-01-01 01:00")
    sim.stop_scheduler()
    sim.mark_run("sales", 0, "queued")
    assert "approval required in 1" in str(sim.grid())
    sim.delete_run("sales", 0)
    assert "approval required" not in str(sim.grid())


def test_markup_stays_text_in_pictures_and_answers():
    sim = running(source=asking())
    sim.respond("sales", 0, "review", "Approve", user=MARKUP)
    picture = sim.gantt(run=0)
    assert not [it for it in ElementTree.fromstring(picture.svg()).iter() if "img" in it.tag]
    assert MARKUP in ElementTree.fromstring(picture.svg()).get("aria-label")


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.svg", b"<svg")]
)
def test_saving(name, start, tmp_path):
    running().timeline().save(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def disk_full(path, data):
        with path.open("wb") as file:
            file.write(data[:10])
        raise OSError(28, "No space left on device")

    picture, file = running().timeline(), tmp_path / "a.svg"
    file.write_text("old")
    monkeypatch.setattr(type(file), "write_bytes", disk_full)
    with pytest.raises(airtime.AirtimeError, match="No space left"):
        picture.save(file)
    assert file.read_text() == "old"
    assert not list(tmp_path.glob("*.part"))


def test_terminal_codes_are_spelt_out():
    code = "\x1b[2J"
    sim = running(source=asking())
    sim.respond("sales", 0, "review", "Approve", user=code)
    for picture in (sim.gantt(run=0), heading(code, code), listing(code)):
        assert "\x1b" not in str(picture) + picture.html() + picture.still()["text/plain"]
        assert r"\x1b[2J" in str(picture)


@pytest.mark.parametrize("view", ["timeline", "grid", "graph", "gantt", "across", "slots"])
def test_a_picture_keeps_its_moment_at_every_width(view):
    sim = running()
    early, expected = getattr(sim, view)(), getattr(sim, view)().html()
    sim.mark_task("sales", -1, "load", "failed")
    sim.run_until(sim.now + timedelta(days=3))
    assert early.html() == expected
    assert getattr(sim, view)().html() != expected
    assert faults(early) == []


def test_words_are_wrapped_and_never_lost():
    text = f"The run {'scheduled__2024-01-01T00:00:00' * 3} has failed."
    for picture in (paragraph(text), heading(text, ""), listing(text)):
        shapes = (it for _, layer in picture.at(PHONE).layers for it in layer)
        drawn = "".join(it.text for it in shapes if isinstance(it, Text))
        assert drawn.replace(" ", "") == text.replace(" ", "")
        assert faults(picture) == []


@pytest.mark.parametrize("days", [2, 12])
def test_across_draws_each_of_the_runs_that_start_together(days):
    now = f"2024-01-{days:02} 12:00"
    sim = running("3.3", dag('schedule="@daily", catchup=True'), now, f"{now}:30")
    for width in WIDTHS:
        shapes = (it for _, layer in sim.across().at(width).layers for it in layer)
        places = {it.tip: it.y for it in shapes if "scheduled__" in getattr(it, "tip", "")}
        assert len(set(places.values())) == days


def test_across_says_when_runs_share_a_row():
    source = dag('schedule="@daily", catchup=True, max_active_runs=30')
    sim = running("3.3", source, "2024-01-20", "2024-01-20 01:00")
    assert "its last row holds several" in str(sim.across())
