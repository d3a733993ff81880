"""The upgrade, its patch, compare and its remedies all judge by the work that is done."""

import os
import subprocess
from pathlib import Path

import pytest
from helpers import project_of

import airtime
from airtime.analysis.rules.upgrade_work import catchup, moves_dates
from airtime.analysis.upgrade.outcome import upgrade_of
from airtime.analysis.upgrade.patch import patch

FILES = Path(__file__).parents[1] / "dag_files"
NOW = "2024-03-01"
WRAPPED = 'CronDataIntervalTimetable("0 2 * * *", timezone="UTC")'


def bash(command):
    return f'BashOperator(task_id="t", bash_command="{command}")'


def python(function):
    return f'PythonOperator(task_id="t", python_callable={function})'


LOAD = bash("load {{ ds }}")


def dag(task=LOAD, schedule='"0 2 * * *"', top="", more=", catchup=False", zone='"UTC"'):
    return f"""import os, pendulum
from datetime import timedelta
from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
{top}
with DAG("d", start_date=pendulum.datetime(2024, 1, 1, tz={zone}), schedule={schedule}{more}):
    {task}
"""


def checked(source, **options):
    """The upgrade of the file, and what the two rules find in it."""
    project = project_of(source, "2.11", NOW, **options)
    (file,) = project.files
    found = [it for case in file.dags for rule in (moves_dates, catchup) for it in rule(case)]
    return upgrade_of(file), found


def severities(source):
    return [each.severity for each in checked(source)[1]]


@pytest.mark.parametrize(
    ("task", "severity"),
    [
        (bash("echo tidy"), "note"),
        (bash("load {{ data_interval_end }}"), "note"),
        (bash("load {{ var.value.table }}"), "note"),
        (python("lambda: os.listdir()"), "note"),
        (python("lambda **context: context['ti'].xcom_push('a', 1)"), "note"),
        (LOAD, "warning"),
        (bash("load {{ logical_date.year }}"), "warning"),
        (bash("load {{ execution_date }}"), "warning"),
        (bash("load.sh"), "warning"),
        (python("lambda ds: print(ds)"), "warning"),
        (python("lambda **context: os.go(context)"), "warning"),
        (python("print, op_args=['{{ ds }}']"), "warning"),
    ],
)
def test_moved_dates_matter_only_if_they_change_the_work(task, severity):
    assert severities(dag(task)) == [severity]


def test_an_hourly_dag_gets_another_ds_only_at_midnight():
    assert severities(dag(schedule='"@hourly"')) == ["warning"]


def test_it_says_when_it_judges_by_dates():
    (found,) = checked(dag(python("lambda **context: os.go(context)")))[1]
    assert "cannot see" in found.text


def test_catchup_matters_only_if_a_task_takes_a_date():
    assert severities(dag(more="")) == ["warning", "warning"]
    assert severities(dag(bash("tidy"), more="")) == ["note", "note"]
    assert severities(FILES / "upgrade/no_dates_read.py") == ["note"]


def test_no_patch_is_offered_if_the_runs_of_an_asset_fail():
    upgrade, (found,) = checked(FILES / "upgrade/consumer.py")
    assert (found.severity, upgrade.patched) == ("error", None)
    assert "has no ds" in found.text
    upgrade, found = checked((FILES / "upgrade/consumer.py").read_text().replace("{{ ds }}", ""))
    assert not found
    assert "EmptyOperator" in upgrade.patched


@pytest.mark.parametrize(("date", "is_safe"), [("", True), (", logical_date=None", False)])
def test_the_runs_that_another_dag_triggers_count(date, is_safe):
    parent = (
        "with DAG('parent', schedule=None):\n"
        f"    TriggerDagRunOperator(task_id='go', trigger_dag_id='d'{date})"
    )
    upgrade, _ = checked(dag(bash("load {{ ds }} {{ dag_run.conf['a'] }}"), top=parent))
    assert bool(upgrade.patched) == is_safe


def test_a_dag_with_no_schedule_may_be_triggered_from_a_file_that_was_not_read():
    upgrade, _ = checked(FILES / "upgrade/child.py")
    assert "== 'manual'" not in (upgrade.patched or "")


def test_undated_manual_runs_are_reported_apart():
    upgrade, _ = checked(dag())
    assert WRAPPED in upgrade.patched
    assert "a manual run may have no logical date" in upgrade.advice[-1]


def test_the_literal_is_edited_and_not_the_name_that_may_be_none():
    upgrade, _ = checked(FILES / "upgrade/byenv.py", variables={"ENV": "prod"})
    assert f"SCHEDULE = {WRAPPED} if" in upgrade.patched
    assert "schedule=SCHEDULE," in upgrade.patched
    assert not airtime.explain(upgrade.patched, "3.3", NOW, variables={"ENV": "dev"}).problem


def test_the_default_of_a_variable_is_edited():
    upgrade, _ = checked(FILES / "reading/var_default.py")
    assert (
        'schedule=Variable.get("cron", CronDataIntervalTimetable("0 6 * * *", ' in upgrade.patched
    )
    assert "{{ logical_date }}" in upgrade.patched


def test_a_name_that_is_always_a_cron_string_is_wrapped():
    upgrade, _ = checked(dag(schedule="CRON", top='CRON = "0 2 * * *"\nabout = "at " + CRON'))
    assert 'CronDataIntervalTimetable(CRON, timezone="UTC")' in upgrade.patched


@pytest.mark.parametrize(
    "source",
    [
        dag(schedule='Variable.get("cron")'),
        dag(schedule='Variable.get("cron", "0 2 * * *")'),
        dag(schedule='{"prod": "0 2 * * *"}.get(Variable.get("env"))'),
        dag(schedule="S", top='S = "0 2 * * *" if Variable.get("env") else None\nprint(S)'),
        dag(zone='Variable.get("zone")'),
        dag(zone="ZONE", top='ZONE = os.getenv("TZ_NAME", "UTC")'),
    ],
)
def test_what_may_differ_elsewhere_is_left_with_a_reason(source):
    supplied = {"cron": "0 3 * * *", "env": "prod", "zone": "Asia/Tokyo"}
    upgrade, _ = checked(source, variables=supplied)
    assert upgrade.patched is None
    assert "airtime found no edit" in upgrade.advice[-1]


def test_a_time_zone_from_the_settings_is_not_written_into_the_file():
    naive = dag(top="from datetime import datetime").replace(
        'pendulum.datetime(2024, 1, 1, tz="UTC")', "datetime(2024, 1, 1)"
    )
    assert WRAPPED in checked(naive)[0].patched
    assert checked(naive, config={"core.default_timezone": "Asia/Tokyo"})[0].patched is None


def test_a_supplied_value_in_a_command_is_not_shown():
    task = "BashOperator(task_id='t', bash_command=Variable.get('pw').upper()[1:] + ' {{ ds }}')"
    secret = {"pw": "hunter3secret"}
    (found,) = checked(dag(task), variables=secret)[1]
    answer = airtime.compare(dag(task), dag(task), NOW, "upgrade", variables=secret)
    assert "misses a run of" in found.text
    assert "unter3" not in f"{found} {answer} {answer.data()}".lower()


@pytest.mark.parametrize("name", ["a b.py", "é.py", *["a\tb.py", 'a" \\.py'] * (os.name != "nt")])
@pytest.mark.parametrize(("ending", "last"), [("\n", "\n"), ("\r\n", "\r\n"), ("\r\n", "")])
def test_git_applies_the_patch(tmp_path, monkeypatch, name, ending, last):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / name
    path.write_bytes((dag(top="#\t“é”").rstrip().replace("\n", ending) + last).encode())
    upgrade, _ = checked(path)
    diff = patch({path: upgrade.patched}, tmp_path)
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=diff, check=True)
    assert path.read_bytes() == upgrade.patched.replace("\n", ending).encode()


def compared(old, new, airflow, at="2024-03-15 10:00"):
    found = airtime.compare(old, new, at, airflow)
    data = found.data()
    kinds = [each["kind"] for each in [data["remedy"], *data["other_remedies"]] if each]
    return found, data, kinds


def test_a_backfill_that_would_overlap_the_new_runs_is_not_offered():
    _, data, kinds = compared(FILES / "changes/weekly.py", FILES / "changes/every_day.py", "2.11")
    assert "backfill" not in kinds
    assert data["ds_missed"] == ["2024-03-11", "2024-03-12", "2024-03-13"]


def test_every_lost_date_is_listed():
    found, *_ = compared(
        dag(schedule='"0 0 * * 1"'), dag(schedule='"@daily"'), "2.11", "2024-01-12"
    )
    assert "No run gets ds 2024-01-08, 2024-01-09 and 2024-01-10." in str(found)
    later = dag().replace("2024, 1, 1", "2024, 4, 1")
    assert "ds 2024-03-16 to 2024-03-31." in str(compared(dag(), later, "3.3")[0])


def test_no_backfill_helps_a_task_that_reads_its_interval():
    file = FILES / "changes/reads_its_interval.py"
    found, _, kinds = compared(file, file, "upgrade")
    assert "Every run after the change has an empty data interval" in str(found)
    assert kinds == ["config"]


@pytest.mark.parametrize(
    ("old", "new", "verdict", "remedies"),
    [
        ("tidy", "tidy", "clean", []),
        ("load {{ ds }}", "load {{ macros.ds_add(ds, -1) }}", "clean", []),
        ("load {{ ds }}", "load {{ ds }}", "faults", ["config", "backfill"]),
        ("load {{ ds }} {{ data_interval_end }}", None, "faults", ["config"]),
        ("load {{ execution_date }}", None, "faults", []),
    ],
)
def test_an_upgrade_and_its_remedies_are_judged_by_work(old, new, verdict, remedies):
    _, data, kinds = compared(dag(bash(old)), dag(bash(new or old)), "upgrade")
    assert (data["verdict"], kinds) == (verdict, remedies)


@pytest.mark.parametrize(("second", "severity"), [("b", "note"), ("b {{ ds }}", "warning")])
def test_a_mapped_task_reads_a_date_if_one_of_its_copies_does(second, severity):
    task = f'BashOperator.partial(task_id="t").expand(bash_command=["a", "{second}"])'
    assert severities(dag(task)) == [severity]


def test_the_command_of_a_copy_shows_no_secret():
    command = '"a {{ ds }} {{ data_interval_end }} " + Variable.get("password")[::-1]'
    source = dag(f'BashOperator.partial(task_id="t").expand(bash_command=[{command}])')
    said = str(airtime.compare(source, source, NOW, "upgrade", variables={"password": "hunter2x"}))
    assert "The task t runs" in said
    assert "x2retnuh" not in said
