"""The expected values are worked out by hand. 10 January 2024 is a Wednesday."""

import base64
import json
from datetime import timedelta

import pytest
from IPython.core.formatters import DisplayFormatter

import airtime
from airtime.cli import main
from airtime.pictures.picture import STILLS

AT = "2024-01-10 08:30"


def dag(schedule, catchup=False, name="sales", task="load", start="2024, 1, 1"):
    return f"""
import datetime
from airflow import DAG
from airflow.operators.bash import BashOperator
with DAG({name!r}, schedule={schedule!r}, start_date=datetime.datetime({start}), catchup={catchup}):
    BashOperator(task_id={task!r}, bash_command="load.sh")
"""


def jan(day, hour=0, minute=0):
    return f"2024-01-{day:02}T{hour:02}:{minute:02}:00+00:00"


def facts(old, new, airflow="2.11", at=AT, **options):
    return json.loads(json.dumps(airtime.compare(old, new, at, airflow, **options).data()))


def spans(data):
    return data["never_covered"], data["covered_twice"], data["starts_at_once"]


@pytest.mark.parametrize("airflow", ["2.11", "3.3"])
@pytest.mark.parametrize("catchup", [False, True])
@pytest.mark.parametrize("schedule", ["@daily", "*/5 * * * *", "0 7 * * 1-5", "@monthly"])
def test_no_change_is_clean(schedule, catchup, airflow):
    file = dag(schedule, catchup, start="2019, 1, 1")
    data = facts(file, file, airflow)
    assert (data["verdict"], spans(data), data["remedy"]) == ("clean", ([], [], 0), None)


def test_a_later_hour_covers_most_of_a_day_again():
    """A later start_date is no remedy: it would leave out Wednesday from 02:00 to 06:00."""
    found = airtime.compare(dag("0 2 * * *"), dag("0 6 * * *"), AT, "2.11")
    data = found.data()
    assert spans(data) == ([], [[jan(9, 6), jan(10, 2)]], 1)
    assert (data["ds_repeated"], data["remedy"]) == (["2024-01-09"], None)
    assert "airtime found no fix" in str(found)


def test_runs_without_intervals_are_judged_by_ds():
    found = airtime.compare(dag("0 2 * * *"), dag("0 6 * * *"), AT)
    data = found.data()
    assert (data["judged_by"], data["ds_repeated"]) == ("ds", ["2024-01-10"])
    assert "no data interval" in str(found)


def test_a_later_start_date_is_offered_where_it_empties_the_run_that_repeats():
    """With catchup, Airflow 3's cron timetable still makes that run, but it gets no task."""
    found = airtime.compare(dag("0 2 * * *", True), dag("0 6 * * *", True), AT)
    remedy = {"kind": "start_date", "dag_id": "sales", "start_date": jan(11, 6)}
    assert (found.data()["ds_repeated"], found.data()["remedy"]) == (["2024-01-10"], remedy)
    assert "Airflow still makes 1 empty run before that date." in str(found)


def test_a_later_start_date_keeps_a_ds_from_coming_twice():
    old, new = dag("0 2 * * *"), dag("0 6 * * *")
    remedy = {"kind": "start_date", "dag_id": "sales", "start_date": jan(11, 6)}
    assert facts(old, new, "3.3")["remedy"] == remedy
    sim = airtime.Simulation("3.3", "2024-01-09 03:00")
    sim.deploy(old)
    sim.unpause("sales")
    sim.run_until(AT)
    sim.deploy(dag("0 6 * * *", start="2024, 1, 11, 6"))
    sim.run_until("2024-01-12 07:00")
    dates = [run.logical_date.isoformat() for run in sim.db.dags["sales"].by_date]
    assert dates[-4:] == [jan(9, 2), jan(10, 2), jan(11, 6), jan(12, 6)]


@pytest.mark.parametrize(("airflow", "first"), [("2.11", jan(10)), ("3.3", jan(11))])
def test_a_later_start_date_keeps_a_renamed_dag_from_running_its_history(airflow, first):
    data = facts(dag("@daily", True), dag("@daily", True, name="revenue"), airflow)
    assert data["remedy"] == {"kind": "start_date", "dag_id": "revenue", "start_date": first}


def test_the_later_start_date_keeps_the_time_zone_and_its_place_in_default_args():
    def file(hour):
        return f"""
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
defaults = {{"start_date": pendulum.datetime(2024, 1, 1, tz="Europe/Paris")}}
with DAG("sales", schedule="0 {hour} * * *", default_args=defaults):
    BashOperator(task_id="load", bash_command="load.sh")
"""

    code = 'pendulum.datetime(2024, 1, 11, 6, tz="Europe/Paris")'
    assert f"start_date to {code}, in default_args too." in str(
        airtime.compare(file(2), file(6), AT)
    )


def test_daily_to_hourly_loses_the_morning_unless_it_catches_up():
    data = facts(dag("@daily"), dag("@hourly"))
    assert spans(data) == ([[jan(10), jan(10, 7)]], [], 1)
    assert data["remedy"] == {"kind": "deploy_at", "at": jan(11, 0, 1)}
    assert spans(facts(dag("@daily", True), dag("@hourly", True))) == ([], [], 8)


def test_the_backfill_fills_the_gap_in_a_whole_simulation():
    (remedy,) = facts(dag("@daily"), dag("@hourly"))["other_remedies"]
    sim = airtime.Simulation("2.11", "2024-01-08")
    sim.deploy(dag("@daily"))
    sim.unpause("sales")
    sim.run_until(AT)
    sim.deploy(dag("@hourly"))
    sim.backfill(remedy["dag_id"], remedy["start"], remedy["end"], remedy["reprocess"])
    sim.run_until("2024-01-10 09:30")
    dates = [run.logical_date.isoformat() for run in sim.db.dags["sales"].by_date]
    assert dates[-10:] == [jan(9), *(jan(10, hour) for hour in range(9))]


def test_hourly_to_daily_loses_the_rest_of_the_day():
    """The daily run of 10 January would have the logical date of an hourly run that exists."""
    data = facts(dag("@hourly"), dag("@daily"))
    assert spans(data) == ([[jan(10, 8), jan(11)]], [], 0)
    assert (data["remedy"], data["other_remedies"]) == (
        {"kind": "deploy_at", "at": jan(11, 0, 1)},
        [],
    )


def test_daily_to_weekly_loses_the_rest_of_the_week():
    data = facts(dag("@daily"), dag("@weekly"))
    assert spans(data) == ([[jan(10), jan(14)]], [], 0)
    assert data["remedy"] == {"kind": "deploy_at", "at": jan(14, 0, 1)}
    assert facts(dag("@daily"), dag("@weekly"), at=data["remedy"]["at"])["verdict"] == "clean"


def test_a_renamed_dag_runs_its_history_again():
    data = facts(dag("@daily", True), dag("@daily", True, name="revenue"))
    assert spans(data) == ([], [[jan(1), jan(10)]], 9)
    assert (len(data["ds_repeated"]), data["dags_losing_history"]) == (9, ["sales"])


def test_a_renamed_task_keeps_the_dates_and_loses_its_history():
    data = facts(dag("@daily"), dag("@daily", task="copy"))
    assert (data["verdict"], spans(data)) == ("faults", ([], [], 0))
    assert (data["tasks_losing_history"], data["tasks_without_history"]) == (["load"], ["copy"])


@pytest.mark.parametrize("catchup", [False, True])
def test_the_upgrade_skips_a_ds_unless_the_setting_is_kept(catchup):
    file = dag("@daily", catchup)
    data = facts(file, file, "upgrade", "2024-01-11 08:30")
    assert (data["ds_missed"], spans(data)) == (["2024-01-11"], ([[jan(11), jan(12)]], [], 0))
    config = {"scheduler.create_cron_data_intervals": True}
    assert data["remedy"] == {"kind": "config", "config": config}
    assert facts(file, file, "upgrade", config=config)["verdict"] == "clean"


def test_the_upgrade_skips_an_hour_of_an_hourly_dag():
    data = facts(dag("@hourly"), dag("@hourly"), "upgrade")
    assert (data["ds_missed"], data["never_covered"]) == ([], [[jan(10, 8), jan(10, 9)]])


def test_a_gap_ends_where_the_new_runs_begin():
    data = facts(dag("0 6 * * *", True), dag("0 */6 * * *", True), "upgrade")
    assert data["never_covered"] == [[jan(10, 6), jan(10, 12)]]


def test_a_run_that_is_dated_by_the_clock_starts_at_once():
    assert facts(dag("@weekly"), dag(timedelta(hours=12)), "3.3")["starts_at_once"] == 1


@pytest.mark.parametrize(
    "new", [dag(None), dag("* * * * *", True, name="other", start="2020, 1, 1")]
)
def test_what_cannot_be_played_is_unknown(new):
    found = airtime.compare(dag("@daily"), new, AT)
    assert (found.data()["verdict"], spans(found.data())) == ("unknown", (None, None, None))
    assert "unknown" in str(found)


def test_a_file_that_does_not_load_is_an_error():
    old = dag("@daily").replace("schedule=", "schedule_interval=")
    with pytest.raises(airtime.AirtimeError, match="the new file does not load"):
        airtime.compare(old, old, AT, "upgrade")


def test_one_of_several_dags_has_to_be_named():
    old = dag("@daily") + dag("@daily", name="stock")
    new = dag("@daily") + dag("@hourly", name="stock")
    with pytest.raises(airtime.AirtimeError, match="Name a dag_id"):
        airtime.compare(old, new, AT)
    verdicts = [facts(old, new, dag_id=name)["verdict"] for name in ("sales", "stock")]
    assert verdicts == ["clean", "faults"]


def test_a_notebook_gets_the_picture_and_the_slider():
    old, new = dag("@daily"), dag("@hourly")
    assert "<svg" in airtime.compare(old, new, AT, "2.11")._repr_mimebundle_()["text/html"]
    explorer = airtime.explore_change(old, new, AT, "2.11")
    assert "Never covered" in explorer.diagram().alt
    explorer.controls["at"].index -= 9
    assert "00:00" in explorer.code()
    assert "No time is left out" in explorer.diagram().alt


@pytest.mark.parametrize("schedule", ["@daily", "@hourly", None])
def test_a_stored_notebook_gets_a_still_and_no_html(schedule, monkeypatch):
    found = airtime.compare(dag("@daily"), dag(schedule), AT, "2.11")
    assert DisplayFormatter().format(found)[0].keys() == {"text/html", "text/plain"}
    monkeypatch.setenv(STILLS, "1")
    stored, _ = DisplayFormatter().format(found)
    assert stored.keys() == {"image/png", "text/plain"}
    assert base64.b64decode(stored["image/png"]).startswith(b"\x89PNG")
    assert stored["text/plain"] == str(found)


def test_the_command_fails_unless_the_change_is_clean(tmp_path, capsys):
    old, new = tmp_path / "old.py", tmp_path / "new.py"
    old.write_text(dag("@daily"))
    new.write_text(dag("@weekly"))
    assert main(["compare", str(old), str(new), "--at", AT, "--airflow", "2.11", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["never_covered"] == [[jan(10), jan(14)]]
    assert main(["compare", str(old), str(old), "--at", AT]) == 0
    assert main(["compare", str(old), str(tmp_path / "missing.py"), "--at", AT]) == 2
