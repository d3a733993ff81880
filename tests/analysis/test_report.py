"""The report and `why` claim only what is known."""

import json
from xml.etree import ElementTree

import pytest
from helpers import LOAD, dag, running

import airtime
from airtime.pictures import svg
from airtime.pictures.shapes import Drawing, Text

NOW = "2024-01-10 08:30"
DUMMY = "from airflow.operators.dummy import DummyOperator"
DAYS_AGO = "from airflow.utils.dates import days_ago"
CONTROL = "\x1b[2J\x07\x00\x9b\u202e"


def said(source, airflow=None, now=NOW, **options):
    return " ".join(str(airtime.explain(source, airflow, now, **options)).split())


def first_finding(source, airflow=None):
    return str(airtime.explain(source, airflow, NOW)).splitlines()[0]


def test_a_sound_file_is_told_so():
    assert "No findings (1 DAG" in said(dag("schedule=None", LOAD.replace("{{ ds }}", "all")))
    assert "No findings" not in said(dag())


def test_a_run_that_starts_at_its_date_has_no_lag():
    assert "by up to" not in said(dag(), "3.3")
    assert "by up to 1 day." in said(dag(), "2.11")


@pytest.mark.parametrize("airflow", [None, "2.11"])
def test_not_loading_on_3_comes_first(airflow):
    source = dag(top=DUMMY)
    assert "Airflow 3.3" in first_finding(source, airflow)
    assert "No findings" not in said(source, airflow)


@pytest.mark.parametrize("airflow", [None, "2.11", "3.3"])
def test_a_file_that_is_broken_on_both_versions_shows_both_errors_unless_one_is_named(airflow):
    tasks = 'a, b = DummyOperator(task_id="a"), DummyOperator(task_id="b")\na >> b >> a'
    text = said(dag(tasks=tasks, top=DUMMY), airflow)
    for version in ("2.11", "3.3"):
        assert (f"Import error on Airflow {version}" in text) == (airflow in (None, version))


def test_a_task_that_fails_comes_before_a_warning():
    source = dag('schedule="@daily"', LOAD.replace("ds", "dss"))
    report = airtime.explain(source, "2.11", NOW).data()
    assert "dss" in first_finding(source, "2.11")
    assert "catchup is not set" in " ".join(each["text"] for each in report["diagnostics"][1:])


def test_a_task_that_will_fail_on_3_is_no_all_clear_on_2():
    source = dag(tasks=LOAD.replace("ds", "next_ds"))
    assert "next_ds" in first_finding(source, "2.11")
    assert "No findings" not in said(source, "2.11")


def test_the_report_says_what_was_checked_and_what_was_not():
    text = said(dag(tasks=f'{LOAD}\nBashOperator(task_id="b", bash_command="gone.sh")'))
    assert "Checked: the schedule and its dates" in text
    assert "gone.sh" in text.partition("Not checked:")[2]


def test_an_error_on_2_is_no_news_for_a_file_that_loads_on_3():
    report = airtime.explain(dag(top="from airflow.sdk import task"), "3.3", NOW)
    assert report.findings == []


def test_a_run_that_moves_away_is_never_called_due():
    source = dag('schedule="12 14 * * 5"', start="days_ago(1)", top=DAYS_AGO)
    text = said(source, "2.11", "2024-01-08", at="2024-01-05 14:12")
    assert "No run starts, because its start_date moves" in text
    assert "due at" not in text
    assert " is due" not in str(running("2.11", source).why())


def test_no_room_means_no_run(airflow):
    source = dag('schedule="@daily", max_active_runs=0')
    report = airtime.explain(source, airflow, NOW, at="2024-01-09").data()["dags"][0]
    assert report["on_unpause"] == {"runs": 0, "exact": True}
    assert "max_active_runs is 0" in report["no_more_runs"]
    assert "max_active_runs is 0" in report["at"]["why"]
    assert "max_active_runs is 0" in str(running(airflow, source).why())


@pytest.mark.parametrize(
    ("start", "arguments", "text"),
    [
        ("datetime.min", 'schedule="@daily", catchup=False', "Thu 2024-01-11 00:00"),
        ("datetime.min", "schedule=timedelta(1), catchup=False", "Thu 2024-01-11"),
        ("datetime.min", 'schedule="@daily", catchup=True', "about 740,000 runs"),
        ("datetime.max", 'schedule="@daily"', "year 10000"),
        ("datetime(2024, 1, 1)", 'schedule="@daily", end_date=datetime.max', "year 10000"),
        ("datetime(2024, 1, 1)", "schedule=timedelta(2920000), catchup=True", "years 1 to 9999"),
        ("datetime(2024, 1, 1)", "schedule=timedelta(9999999)", "years 1 to 9999"),
    ],
)
def test_the_ends_of_the_calendar(airflow, start, arguments, text):
    assert text in said(dag(arguments, start=start), airflow, at="2024-01-09")


def test_control_characters_are_spelt_out():
    report = airtime.explain(dag(top=f"raise ValueError({CONTROL!r})"), now=NOW)
    answer = running(say=lambda _: None).why()
    answer = type(answer)(answer.version, (CONTROL,))
    error = airtime.AirtimeError(CONTROL)
    for shown in (report, report._repr_html_(), answer, answer._repr_html_(), error):
        assert r"\x1b[2J\x07\x00\x9b\u202e" in str(shown)
    assert json.dumps(report.data()).isprintable()


def test_a_picture_with_control_characters_is_still_xml():
    picture = svg.paint(Drawing.of([Text(0, 0, CONTROL + "\ud800\uffff")], 10, CONTROL))
    assert r"\x1b" in "".join(ElementTree.fromstring(picture.encode()).itertext())
