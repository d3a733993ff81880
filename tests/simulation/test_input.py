"""Dates, versions, files and names, as people give them."""

import textwrap
from datetime import UTC, date, datetime, timedelta, timezone

import pandas as pd
import pendulum
import pytest
from helpers import dag, rows, running

from airtime import AirtimeError, Simulation


@pytest.mark.parametrize(
    "when",
    [
        *("2024-01-10", " 2024-01-10 00:00 ", "2024-01-10T01:00:00+01:00", "2024-01-10T00:00Z"),
        *("10 Jan 2024", "January 10, 2024", "2024/01/10", "Wed 2024-01-10 00:00 UTC"),
        *("2024-01-10 02:00 UTC+2", date(2024, 1, 10), datetime(2024, 1, 10)),
        datetime(2024, 1, 9, 19, tzinfo=timezone(timedelta(hours=-5))),
        *(pendulum.datetime(2024, 1, 10, 1, tz="Europe/Berlin"), pendulum.date(2024, 1, 10)),
        *(pd.Timestamp("2024-01-10"), pd.Timestamp("2024-01-10 09:00", tz="Asia/Tokyo")),
    ],
    ids=repr,
)
def test_every_way_to_write_a_date(when):
    assert Simulation(now=when).now == datetime(2024, 1, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("when", "said"),
    [
        ("01/02/2024", "day or the month first"),
        ("1.2.2024", "day or the month first"),
        ("08:30", "needs a year"),
        ("Jan 10", "needs a year"),
        ("2024-01-10 08:30 CST", "Give an offset"),
        *((it, "not a date") for it in ("", "tomorrow", "2024-02-30", "2024-13-01", None, pd.NaT)),
    ],
    ids=repr,
)
def test_an_unclear_date_is_not_guessed(when, said):
    with pytest.raises(AirtimeError, match=said):
        Simulation(now=when)


@pytest.mark.parametrize(
    ("given", "name"), [(2, "2.11"), ("2.11", "2.11"), (3, "3.3"), (3.3, "3.3"), ("3.3.2", "3.3")]
)
def test_versions(given, name):
    assert repr(Simulation(given)).startswith(f"Airflow {name} ")


SOURCE = dag(top="café = 'crème'").replace("load {{", "löad {{")


@pytest.mark.parametrize(
    "data",
    [
        SOURCE.encode("utf-8-sig"),
        SOURCE.replace("\n", "\r\n").encode(),
        ("# -*- coding: latin-1 -*-\n" + SOURCE).encode("latin-1"),
    ],
    ids=["bom", "crlf", "coding"],
)
def test_files_as_editors_save_them(data, tmp_path):
    (path := tmp_path / "verkäufe 1.py").write_bytes(data)
    assert (
        rows(running(source=path))
        == rows(running(source=str(path)))
        == rows(running(source=SOURCE))
    )


@pytest.mark.parametrize(
    "text", [textwrap.indent(SOURCE, "    "), "\ufeff" + SOURCE.replace("\n", "\r\n")]
)
def test_pasted_text(text):
    assert rows(running(source=text)) == rows(running(source=SOURCE))


@pytest.mark.parametrize(
    ("act", "said"),
    [
        (lambda sim: sim.pause("sale"), "Did you mean 'sales'"),
        (lambda sim: sim.clear("sales", 0, "laod"), "Did you mean 'load'"),
        (lambda sim: sim.clear("sales", 9), "It has 4 runs"),
        (lambda sim: sim.mark_run("sales", 0, "sucess"), "Did you mean 'success'"),
        (lambda sim: sim.behave("sales", "load", takes=5), "timedelta"),
        (lambda sim: sim.deploy("no_such_file.py"), "Cannot read"),
        (lambda sim: sim.deploy("#" * 1_000_001), "may have 1,000,000"),
        (lambda sim: sim.deploy(5), "text, a path"),
        (lambda _: Simulation(config={"core.paralelism": 1}), "Did you mean 'core.parallelism'"),
        (
            lambda _: Simulation(config={"core.default_timezone": "Asia/Tokio"}),
            "Did you mean 'Asia/Tokyo'",
        ),
    ],
)
def test_bad_input_names_the_cause_and_changes_nothing(act, said):
    sim = running()
    before = rows(sim)
    with pytest.raises(AirtimeError, match=said) as error:
        act(sim)
    assert len(error.value._render_traceback_()) == 1
    assert rows(sim) == before
