"""A DAG file gets the answers of Airflow's Linux machine, on Windows and macOS too."""

import sys
from datetime import UTC, date, datetime
from types import SimpleNamespace

import pytest
from helpers import dag, problem, python, running
from hypothesis import given
from hypothesis import strategies as st

import airtime
from airtime.common import linux
from airtime.exercises import progress
from airtime.timetables.ticks import Cron

DAY = "datetime(2024, 3, 5, 7, 8)"


def printed(expression, capsys, path=None):
    source = dag(top=f"import glob, time\nprint({expression})")
    if path:
        path.write_text(source, encoding="utf-8")
    airtime.Simulation("2.11", "2024-03-05").deploy(path or source)
    return capsys.readouterr().out.strip()


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (f"{DAY}.strftime('%Y/%-m/%-d')", "2024/3/5"),
        (f"{DAY}.date().strftime(format='%-d %^b')", "5 MAR"),
        (f"datetime.strftime({DAY}, '%s')", "1709622480"),
        ("pendulum.datetime(2024, 3, 5).strftime('%-l%P, 100%% %q')", "12am, 100% %q"),
        (f"f'{{{DAY}:%-H.%M}} {{0.5:.0%}} {{7:0{{3}}}} {{1!r:>2}}'", "7.08 50% 007  1"),
        ("f'{pendulum.datetime(2024, 3, 5):YYYY}'", "2024"),
        ("time.strftime('%-d %Z')", "5 UTC"),
        ("datetime.fromtimestamp(-86400 * 365)", "1969-01-01 00:00:00"),
        ("os.path.join('gs://bucket', 'sales', 'a.csv')", "gs://bucket/sales/a.csv"),
        ("os.path.normpath('a/b/../c').split(os.sep)", "['a', 'c']"),
    ],
)
def test_dates_and_paths_are_written_as_on_linux(expression, expected, capsys):
    assert printed(expression, capsys) == expected


@pytest.mark.parametrize(
    "path",
    [
        "__file__",
        "os.path.abspath(__file__)",
        "os.path.realpath(__file__)",
        "glob.glob(os.path.dirname(__file__) + '/*.py')[0]",
        "next(glob.iglob(os.path.dirname(__file__) + '/*.py'))",
    ],
)
def test_a_path_splits_at_its_slashes(path, tmp_path, capsys):
    assert printed(f"{path}.split('/')[-1]", capsys, tmp_path / "sales.py") == "sales.py"


@pytest.mark.skipif(sys.platform != "linux", reason="it compares with Linux's own strftime")
def test_strftime_agrees_with_linux(monkeypatch):
    moments = [datetime(2024, 3, 5, 7, 8, 9), datetime(1969, 12, 28, 23, 0, 0), date(2021, 1, 3)]
    letters = "aAbBcCdDeFgGhHIjklmMpPrRsSTuUVwWxXyY%"
    flags = ("", "-", "_", "0", "^", "5", "_5", "-5", "05")
    form = "|".join(f"%{flag}{letter}" for flag in flags for letter in letters) + "|%f%z%Z%q %"
    monkeypatch.setenv("TZ", "UTC")
    real = python(f"import datetime\nfor when in {moments!r}: print(when.strftime({form!a}))")
    for when, line in zip(moments, real.splitlines(), strict=True):
        assert linux.strftime(when, form).split("|") == line.split("|")


@given(st.dates(date(2, 1, 1), date(9998, 1, 1)))
def test_a_cron_ticks_in_any_year(day):
    cron, noon = (
        Cron.parse("0 6 * * *", UTC),
        datetime(day.year, day.month, day.day, 12, tzinfo=UTC),
    )
    assert cron.before(noon) == cron.after(noon.replace(hour=0)) == noon.replace(hour=6)


def test_capitals_count_in_a_time_zone():
    source = dag(start="pendulum.datetime(2024, 1, 1, tz='Europe/berlin')")
    assert "Did you mean 'Europe/Berlin'?" in problem(source)


@pytest.mark.parametrize(("module", "is_found"), [("team.times", True), ("Team.times", False)])
def test_capitals_count_in_an_import(module, is_found, tmp_path, capsys):
    (tmp_path / "team").mkdir()
    (tmp_path / "team" / "times.py").write_text("HOUR = 6", encoding="utf-8")
    hour = f"__import__('importlib').import_module('{module}').HOUR"
    assert (printed(hour, capsys, tmp_path / "sales.py") == "6") is is_found


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has drives")
def test_files_on_two_drives_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("pathlib.Path.exists", lambda _: True)
    with pytest.raises(airtime.AirtimeError, match="Copy them to one drive"):
        airtime.explain([tmp_path / "a.py", "Q:/b.py"])


def test_a_template_writes_dates_as_on_linux():
    text = "{{ logical_date.strftime('%-d %s') }} {{ macros.ds_format(ds, '%Y-%m-%d', '%-m') }}"
    sim = running(source=dag(tasks=f'BashOperator(task_id="a", bash_command="{text}")'))
    assert sim.task_instances.rendered[0] == "1 1704067200 1"


def test_attempts_keep_their_order_within_one_step_of_the_clock(tmp_path, monkeypatch):
    stopped = SimpleNamespace(now=lambda zone: datetime(2024, 1, 1, tzinfo=zone))
    monkeypatch.setattr(progress, "datetime", stopped)
    store, answers = progress.ProgressStore(tmp_path), list("abcdefgh")
    for answer in answers:
        store.record("question", "first_start", "00_start", answer, False)
    assert [attempt.answer for attempt in store.read().attempts] == answers
