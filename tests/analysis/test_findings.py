"""Codes, ignores, and a DAG that has been running."""

import pytest
from helpers import LOAD, dag, running

import airtime

NOW = "2024-01-10 08:30"
EITHER = dag('schedule="0 9 1-7 * 1", catchup=False')
DUMMY = "from airflow.operators.dummy import DummyOperator"
HEAD = "from datetime import datetime\nfrom airflow import DAG\n"


def found(source, airflow="2.11", **options):
    report = airtime.explain(source, airflow, NOW, **options)
    return [(each.code, each.severity, each.line) for each in report.findings]


def said(source, airflow="2.11", **options):
    return " ".join(str(airtime.explain(source, airflow, NOW, **options)).split())


def commented(source, line, comment):
    lines = source.split("\n")
    lines[line - 1] += f"  {comment}"
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("source", "airflow", "first"),
    [
        (dag(top=DUMMY), "3.3", ("import-error", "error", 7)),
        (dag(top=DUMMY), "2.11", ("upgrade-import-error", "error", 7)),
        (dag('schedule=Variable.get("cron")'), "3.3", ("unknown-dates", "warning", 8)),
        (HEAD, "3.3", ("no-dag", "warning", None)),
        (dag(tasks=LOAD.replace("ds", "next_ds")), "2.11", ("upgrade-missing-name", "error", 9)),
        (dag(tasks=LOAD.replace("ds", "next_ds")), "3.3", ("missing-name", "error", 9)),
        (dag(), None, ("upgrade-moves-dates", "warning", 8)),
        (dag(), "3.3", ("upgrade-moves-dates", "note", 8)),
    ],
)
def test_a_finding_has_its_code_severity_and_line_in_the_json(source, airflow, first):
    report = airtime.explain(source, airflow, NOW)
    record = report.data()["diagnostics"][0]
    assert (record["code"], record["severity"], record["line"]) == first


@pytest.mark.parametrize(
    ("source", "is_ignored"),
    [
        (commented(EITHER, 8, "# airtime: ignore[either-day]"), True),
        (commented(EITHER, 8, "# meant # airtime: ignore[ds-in-utc, either-day]"), True),
        (f"{EITHER}\n# airtime: ignore[either-day]", True),
        (commented(EITHER, 9, "# airtime: ignore[either-day]"), False),
        (commented(EITHER, 8, "# airtime: ignore[ds-in-utc]"), False),
        (f"{EITHER}\n'''\n# airtime: ignore[either-day]\n'''", False),
    ],
)
def test_a_comment_ignores_a_code_on_its_line_or_in_the_file(source, is_ignored):
    assert (("either-day", "warning", 8) not in found(source)) == is_ignored


def test_the_option_ignores_a_code():
    assert found(EITHER)[0] == ("either-day", "warning", 8)
    assert found(EITHER, ignore=["either-day"]) == found(EITHER)[1:]


def test_an_unknown_code_is_an_error_that_names_it():
    source = commented(EITHER, 8, "# airtime: ignore[either-days]")
    assert found(source)[0] == ("unknown-code", "error", 8)
    assert "no code 'either-days' to ignore." in said(source)
    assert "Did you mean 'either-day'?" in said(source)
    with pytest.raises(airtime.AirtimeError, match="no code 'nonsense'"):
        found(EITHER, ignore=["nonsense"])


def test_a_running_dag_has_no_flood():
    source = dag('schedule="@daily", default_args={"catchup": False}')
    for each in (source, dag('schedule="@daily"')):
        assert "npausing" in said(each)
        assert "npausing" not in said(each, new=False)
    assert "ignored-default-args" in said(source, new=False)


@pytest.mark.parametrize("catchup", [True, False])
@pytest.mark.parametrize("schedule", ['"0 6 * * 1-5"', "timedelta(hours=7)", '"@once"'])
def test_the_next_runs_are_those_of_a_running_dag(airflow, schedule, catchup):
    source = dag(f"schedule={schedule}, catchup={catchup}")
    runs = running(airflow, source, "2024-01-01", "2024-01-20").dag_runs
    coming = runs[runs.start_date > f"{NOW}Z"].head(5)
    (case,) = airtime.explain(source, airflow, NOW, new=False).project.dags.values()
    assert [run.start for run in case.coming[:5]] == coming.start_date.tolist()


def test_the_old_airflow_cfg_is_named_only_where_it_keeps_the_dates():
    assert "airflow.cfg that" in said(dag('schedule_interval="@daily"'))
    assert "airflow.cfg that" not in said(dag(""))


def test_the_patched_file_keeps_the_dates_of_every_dag():
    source = HEAD + "".join(
        f'd{n} = DAG("d{n}", start_date=datetime(2024, 1, 1), schedule_interval="0 {n} * * *")\n'
        for n in range(3)
    )
    before = airtime.explain(source, "2.11", NOW)
    after = airtime.explain(before.patched, "3.3", NOW)
    old, new = ([dag["next_runs"] for dag in it.data()["dags"]] for it in (before, after))
    assert len(old) == 3
    assert old == new
    assert (after.findings, after.patched) == ([], None)
