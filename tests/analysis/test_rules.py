"""Each rule's own examples, the page made from them, and the sample files."""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import rules_doc
from helpers import ROOT, project_of

import airtime
from airtime.analysis import rules
from airtime.common.errors import AirtimeError

NOW = "2024-03-01"
SAMPLES = ROOT / "tests" / "dag_files"
HEAD = """\
from datetime import datetime, timedelta; import pendulum; START = datetime(2024, 1, 1)
from airflow import DAG; from airflow.models import Variable
from airflow.decorators import dag, task; from airflow.operators.bash import BashOperator
from airflow.sensors.external_task import ExternalTaskSensor
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.timetables.interval import CronDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable
"""  # the code after it starts on line 8
OPTIONS = argparse.ArgumentParser()
OPTIONS.add_argument("target", nargs="?", default="dags")
OPTIONS.add_argument("--airflow", default="3.3")
OPTIONS.add_argument("--new", action="store_true")
OPTIONS.add_argument("--var", action="append", default=[])
OPTIONS.add_argument("--path", action="append", default=[])


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".git").mkdir()

    def findings(code, options="", **more):
        parts = re.split(r"(?m)^# file: (.+)\n", f"# file: dag.py\n{code}\n")[1:]
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            path = (tmp_path / "dags" / name).resolve()
            path.parent.mkdir(parents=True, exist_ok=True)
            head = HEAD + "from airflow.sdk import Asset\n" * ("Asset" in text)
            path.write_text(head + text if name.endswith(".py") else text)
        given = OPTIONS.parse_args(shlex.split(options))
        variables = dict(pair.split("=") for pair in given.var)
        more |= {"variables": variables, "path": given.path, "new": given.new}
        return airtime.explain(Path(given.target), given.airflow, NOW, **more).findings

    return findings


def serious(findings):
    return [(f.code, f.severity, f.line) for f in findings if f.severity != "note"]


def sample(name, airflow):
    return airtime.explain(SAMPLES / f"{name}.py", airflow, NOW, new=False).findings


@pytest.mark.parametrize("code", rules.RULES)
def test_a_rule_finds_its_example_and_not_what_it_advises(code, check):
    rule = rules.RULES[code]
    assert code in {found.code for found in check(*rule.example)}
    left = {found.code for found in check(*rule.instead)}
    assert left.isdisjoint({code, "import-error", "unknown-dates"})


def test_the_page_is_made_from_the_rules():
    assert rules_doc.PAGE.read_text(encoding="utf-8") == rules_doc.page(), (
        "python tests/rules_doc.py"
    )


@pytest.mark.parametrize(
    ("name", "airflow", "code", "severity", "line", "words"),
    [
        ("reading/asset_or_time", None, "undated-run", "error", 11, "that an asset starts"),
        ("reading/green_run", None, "green-after-failure", "warning", 7, "when load fails"),
        ("reading/sdk_var", None, "assumed-value", "warning", 5, "--var cron=VALUE"),
        ("reading/var_default", None, "assumed-value", "warning", 6, "--var cron=VALUE"),
        ("reading/var_default", None, "upgrade-import-error", "error", 6, "AIR3,F401"),
        ("reading/var_default", None, "upgrade-missing-name", "error", 7, "logical_date"),
        ("reading/two_dags", None, "sensor-date-never", "error", 10, "never makes"),
        ("upgrade/serial", None, "upgrade-task-limit", "warning", 5, "within each run"),
        ("upgrade/serial", None, "upgrade-ignored-argument", "warning", 6, "sla does nothing"),
        ("upgrade/child", None, "upgrade-missing-name", "error", 6, "'operator_triggered'"),
        ("upgrade/orm_in_task", "2.11", "upgrade-missing-name", "error", 19, "dag_run.dag_id"),
        ("upgrade/xcom_key", "2.11", "xcom-without-task-ids", "warning", 12, "own values"),
    ],
)
def test_the_samples(name, airflow, code, severity, line, words):
    found = [(f.code, f.severity, f.line) for f in sample(name, airflow) if words in f.sentence]
    assert (code, severity, line) in found


def test_each_use_of_the_database_is_an_error(airflow):
    found = serious(sample("upgrade/orm_in_task", airflow))
    assert [(severity, line) for _, severity, line in found] == [
        ("error", n) for n in (10, 15, 19, 23)
    ]


def test_a_consumer_of_assets_loses_its_dates_in_the_upgrade():
    errors = [f for f in sample("upgrade/consumer", None) if f.severity == "error"]
    assert [f for f in errors if f.code != "upgrade-import-error" and "asset" in f.text.lower()]


def test_renames_make_one_finding_whose_command_works_as_printed(check):
    source = (
        "from airflow.operators.dummy import DummyOperator\n"
        "from airflow.sensors.base_sensor_operator import BaseSensorOperator\n"
        "class Wait(BaseSensorOperator): ...\n"
        "with DAG('a', schedule_interval=None):\n"
        "    DummyOperator(task_id='a', task_concurrency=1)\n"
        "# file: team/b.py\ndag = DAG('b', schedule_interval=None)"
    )
    (found,) = check(source, "--airflow 2.11")
    assert found.affects == ("dag.py", "team/b.py")
    if not (ruff := shutil.which("ruff", path=Path(sys.executable).parent)):
        pytest.skip("ruff is in the lint group")
    subprocess.run(
        [ruff, *shlex.split(found.fix.split("`")[1])[1:]], capture_output=True, check=False
    )
    project = project_of(Path("dags"), "3.3", NOW)
    assert (rules.findings(project), list(project.dags)) == ([], ["a", "b"])


def test_a_line_that_many_dags_and_tasks_share_gives_one_finding(check):
    helper = (
        "# file: lib/make.py\ndef tasks():\n    for n in range(3):\n"
        "        BashOperator(task_id=f't{n}', bash_command='{{ dss }}')"
    )
    users = "".join(
        f"# file: {n}.py\nfrom lib.make import tasks\nwith DAG('{n}', schedule=None): tasks()\n"
        for n in "ab"
    )
    (found,) = check(users + helper)
    assert (found.file, found.line, found.code) == ("dags/lib/make.py", 10, "broken-template")
    assert found.text.endswith("It affects a and b.")
    assert check(f"{users}{helper}  # airtime: ignore[broken-template]") == []


def test_a_retired_code_is_no_error_and_still_ignores(check):
    code, options = rules.RULES["sensor-after-upgrade"].example
    for found in (
        check(f"{code}\n# airtime: ignore[dags-left-out, upgrade-sensor]", options),
        check(code, options, ignore=["dags-left-out", "upgrade-sensor"]),
    ):
        assert not {each.code for each in found} & {"unknown-code", "sensor-after-upgrade"}
    with pytest.raises(AirtimeError, match="either-day"):
        check(code, ignore=["either-days"])


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        ("bash('a') >> bash('b', 'one_failed')", ["warning"]),
        ("bash('a') >> bash('b', 'all_done') >> bash('c')", ["note"]),
        ("bash('a') >> [bash('b', 'all_done'), bash('c')]", []),
        ("bash('a') >> bash('b', 'none_failed')", []),
        ("bash('a') >> bash('b', 'one_failed', 'exit 1')", []),
    ],
)
def test_a_run_is_green_after_a_failure_only_if_no_last_task_notices(check, links, expected):
    source = (
        "def bash(name, rule='all_success', command='work'):\n"
        "    return BashOperator(task_id=name, bash_command=command, trigger_rule=rule)\n"
        f"with DAG('a', schedule=None): {links}"
    )
    assert [found.severity for found in check(source)] == expected


@pytest.mark.parametrize(
    ("body", "codes"),
    [
        ("ti.xcom_pull(task_ids=None, key='n')", ["xcom-without-task-ids"]),
        ("ti.xcom_pull('other')", []),
        ("ti.xcom_push('n', 1); ti.xcom_pull(key='n')", []),
        ("from airflow import settings; settings.Session()", ["database-in-task"]),
        ("helper()", ["database-in-task"]),
        ("from requests import Session; Session()", []),
    ],
)
def test_what_a_callable_calls(check, body, codes):
    source = (
        "def helper():\n    from airflow.utils.session import create_session as db\n    db()\n"
        f"@task\ndef work(ti):\n    {body}\nwith DAG('a', schedule=None): work()"
    )
    assert [found.code for found in check(source)] == codes


@pytest.mark.parametrize(
    ("statement", "hint"),
    [
        ("from airflow.decorators import run_if", "Write @task.run_if instead."),
        ("import airflow.sensors.base_sensor_operator", "Import from airflow.sensors.base."),
        ("import airflow.io.store", "has no module airflow.io.store."),
    ],
)
def test_the_hint_for_an_old_import_is_no_guess(check, statement, hint):
    (found,) = check(statement)
    assert hint in found.text
    assert "Did you mean" not in found.text


def test_a_name_that_one_callable_reads_on_several_lines_gives_one_finding(check):
    source = "@task\ndef work(**c):\n    c['conf']\n    c['conf']\n"
    (found,) = check(source + "with DAG('a', schedule=None): work()")
    assert (found.line, found.text.endswith("also used on line 11.")) == (10, True)


def test_the_nearest_task_whose_failure_is_hidden_is_named(check):
    source = (
        "with DAG('a', schedule=None):\n"
        "    a, b, c = (BashOperator(task_id=n, bash_command='work', trigger_rule=rule)\n"
        "        for n, rule in zip('abc', ['all_success', 'all_success', 'all_done']))\n"
        "    a >> b >> c"
    )
    assert "when b fails, because c" in check(source)[0].text


@pytest.mark.parametrize(
    "line",
    [
        "dag = DAG('{}', schedule=None, default_args=dict(max_active_runs=1))",
        "from airflow.utils.dates import days_ago; dag = DAG('{}', schedule=None)",
    ],
)
def test_a_mistake_that_was_copied_from_file_to_file_gives_one_finding(check, line):
    (found,) = check(f"{line.format('a')}\n# file: b.py\n{line.format('b')}", "--airflow 2.11")
    assert len(found.affects) == 2


@pytest.mark.parametrize(
    ("arrows", "hides"),
    [
        ("a >> b >> c.as_teardown(setups=a)", None),
        ("a >> b.as_teardown() >> c", None),
        ("a >> b >> c.as_teardown(setups=a, on_failure_fail_dagrun=True)", "b"),
        ("a >> c.as_teardown(setups=a, on_failure_fail_dagrun=True)", None),
        ("b.trigger_rule = 'all_done'; a >> b >> c.as_teardown()", "a"),
        ("c.trigger_rule = 'all_done'; a >> b.as_teardown() >> c", None),
    ],
)
def test_green_after_failure_knows_which_teardowns_decide_a_run(arrows, hides, check):
    tasks = "a, b, c = (BashOperator(task_id=name, bash_command=name) for name in 'abc')"
    found = check(f"with DAG('sales'):\n    {tasks}\n    {arrows}")
    said = [each.text.partition(",")[0] for each in found if each.code == "green-after-failure"]
    assert said == ([f"The run can succeed when {hides} fails"] if hides else [])


@pytest.mark.parametrize(
    ("expansion", "codes"),
    [
        ("expand(bash_command=['a {{ ds }}', 'b {{ ds }}'])", []),
        ("expand(bash_command=['a', 'b {{ dss }}'])", ["broken-template"]),
        ("expand_kwargs([{'bash_command': 'a {{ execution_date }}'}])", ["missing-name"]),
        ("expand(bash_command=['bash /opt/a.sh'])", ["template-not-found"]),
    ],
)
def test_the_templates_of_each_copy_are_checked(expansion, codes, check):
    task = f"BashOperator.partial(task_id='a').{expansion}"
    found = check(f"with DAG('sales'):\n    {task}", "--airflow 3.3")
    assert [code for code, *_ in serious(found)] == codes
