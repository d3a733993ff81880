"""The repairs of lessons 10 and 13 pass each right file, and say what is wrong with the others."""

import pytest

from airtime.course.repairs.assets import always_a_fresh_report
from airtime.course.repairs.skips_and_branches import every_report_one_mail
from airtime.exercises.workspace import workspace

RULE, LATEST = "none_failed_min_one_success", 'LatestOnlyOperator(task_id="latest")'
GUARDED = f"report >> {LATEST} >> mail"
DAY_OF_UPDATE, OUTLET = "dag_run.run_after | ds", ", outlets=[orders]"
PUBLISH = 'fetch >> load >> BashOperator(task_id="done", bash_command="done", outlets=[orders]{})'


def check(task, edits):
    file = task.solution
    for old, new in edits.items():
        assert old in file.text
        file = file.replace(old, new)
    return task.check(file)


@pytest.mark.parametrize(
    "edits",
    [
        {RULE: "one_success"},
        {GUARDED: f"report >> mail\n    {LATEST} >> mail"},
        {'"latest"': '"only_today"'},
        {"catchup=True": "catchup=True, max_active_runs=1"},
        {"catchup=True": 'catchup=True, default_args={"retries": 2}'},
    ],
)
def test_a_right_join_and_mail_pass(edits):
    verdict = check(every_report_one_mail, edits)
    assert verdict, verdict


@pytest.mark.parametrize(
    ("edits", "said"),
    [
        ({RULE: "all_success"}, "When quick is chosen"),
        ({RULE: "none_failed"}, "neither count"),
        ({RULE: "all_done"}, "When full fails"),
        ({RULE: "always"}, "too early"),
        ({"catchup=True": "catchup=False"}, "No run is made"),
        ({GUARDED: "report >> mail"}, "“mail”, which should not happen"),
        ({GUARDED: f"report >> mail\n    {LATEST} >> choose"}, "nothing"),
        ({GUARDED: f"report\n    {LATEST} >> mail"}, "too early"),
        ({GUARDED: f"report\n    quick >> {LATEST} >> mail"}, "too early"),
        ({"[full, quick] >>": "full\n    choose >> quick >>"}, "When full is chosen"),
        ({'"mail")': '"mail", trigger_rule="none_failed")'}, "neither count"),
        ({'"latest")': '"latest", trigger_rule="all_done")'}, "When full fails"),
        ({'command="quick"': 'command="quick", depends_on_past=True'}, "When quick is slow"),
        ({'"mail")': '"mail", depends_on_past=True)'}, "When full is slow"),
    ],
)
def test_a_wrong_join_or_mail_is_refused(edits, said):
    verdict = check(every_report_one_mail, edits)
    assert verdict.passed is False
    assert said in str(verdict)


@pytest.mark.parametrize(
    "edits",
    [
        {"orders | prices": "(prices | orders)"},
        {"orders | prices": "AssetAny(orders, prices)", "DAG, Asset": "DAG, Asset, AssetAny"},
        {DAY_OF_UPDATE: "dag_run.run_after.strftime('%Y-%m-%d')"},
        {OUTLET: "", "fetch >> load": PUBLISH.format("")},
        {"shop/orders": "shop/loaded"},
    ],
)
def test_a_right_report_passes(edits):
    verdict = check(always_a_fresh_report, edits)
    assert verdict, verdict


@pytest.mark.parametrize(
    ("edits", "said"),
    [
        ({"orders | prices": "orders & prices"}, "waits for s3://shop/orders and s3"),
        ({"orders | prices": "[orders]"}, "prices"),
        ({"orders | prices": '"40 2 * * *"'}, "should not come from a schedule"),
        ({'"fetch")': f'"fetch"{OUTLET})'}, "should not happen"),
        ({OUTLET: "", '"fetch")': f'"fetch"{OUTLET})'}, "too early"),
        ({OUTLET: "", "fetch >> load": PUBLISH.format(', trigger_rule="all_done"')}, "fetch fails"),
        ({"fetch >> load": "load"}, "too early"),
        ({DAY_OF_UPDATE: "ds"}, "ds"),
        ({DAY_OF_UPDATE: "'2024-01-11'"}, "2024-01-12"),
    ],
)
def test_a_wrong_report_is_refused(edits, said):
    verdict = check(always_a_fresh_report, edits)
    assert verdict.passed is False
    assert said in str(verdict)


def test_a_steered_branch_does_not_excuse_other_parts_that_are_not_simulated():
    challenge = workspace().catalogue.challenges["every_report_one_mail"]
    file = challenge.solution.text + (
        "    from airflow.sensors.filesystem import FileSensor\n"
        '    FileSensor(task_id="wait", filepath="x")\n'
    )
    assert "cannot tell" in str(challenge.check(file))
