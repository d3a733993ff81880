"""A repair is judged by the work that ran, and its verdict names the real difference."""

import pytest

from airtime.course.contents import new_catalogue

REPAIRS = new_catalogue().challenges
END, NOW, STARTED = "data_interval_end | ds", "macros.datetime.now()", "dag_run.start_date"
DUE, RESTS = "dag_run.run_after | ds", 'mode="reschedule"'
PUBLISH = 'BashOperator(task_id="publish", bash_command="publish")'
LOAD = 'BashOperator(task_id="load", bash_command="load {{ ds }}")'
IMPORTS = """\
from airflow.decorators import task
from airflow.operators.empty import EmptyOperator
"""
LATE = "When the scheduler is down and a run starts late, in the run due at "
ON_REJECTION = (
    'review >> publish >> notify\n    publish >> BashOperator(task_id="anyway", '
    'bash_command="publish", trigger_rule="all_skipped")'
)


def check(name, edits):
    file = REPAIRS[name].solution
    for old, new in edits.items():
        file = file.replace(old, new)
    return REPAIRS[name].check(IMPORTS + file.text)


def yesterday(clock):
    return f"({clock} - macros.timedelta(days=1)) | ds"


@pytest.mark.parametrize("clock", [NOW, STARTED])
def test_a_date_from_the_wall_clock_is_wrong_when_a_run_is_late_or_cleared(clock):
    assert check("every_day_once", {END: f"{clock} | ds"}).message.endswith(
        f"{LATE}Thu 2024-01-18 00:00 UTC, the task export runs “export --from 2024-01-15 --to "
        "2024-01-20”. It should run “export --from 2024-01-15 --to 2024-01-18”."
    )
    assert check("fridays_report", {"{{ ds": "{{ " + yesterday(clock)}).message.endswith(
        f"{LATE}Tue 2024-01-16 06:00 UTC, the task report runs “report 2024-01-16”. "
        "It should run “report 2024-01-15”."
    )
    said = check("always_a_fresh_report", {DUE: f"{clock} | ds"}).message
    assert "its run is cleared later" in said
    assert said.endswith("runs “build 2024-01-20”. It should run “build 2024-01-19”.")


@pytest.mark.parametrize(
    ("name", "edits", "said"),
    [
        (
            "silence_means_no",
            {'bash_command="notify"': 'bash_command="publish"'},
            "the task notify runs “publish”. It should run “notify”.",
        ),
        (
            "silence_means_no",
            {"review >> publish >> notify": ON_REJECTION},
            "When the reviewer rejects, in the run due at Thu 2024-01-04 00:00 UTC, the task "
            "anyway runs “publish”, which should not happen.",
        ),
        (
            "silence_means_no",
            {PUBLISH: 'EmptyOperator(task_id="publish")'},
            "The task publish uses EmptyOperator, which does no work.",
        ),
        ("same_on_both", {'"sales"': '"shop"'}, "The dag_id is shop, but it should stay sales."),
        (
            "berlin_report",
            {LOAD: 'EmptyOperator(task_id="load")'},
            "in the run due at Thu 2024-03-28 07:00 CET. The task load uses EmptyOperator",
        ),
        (
            "room_for_the_load",
            {RESTS: f"{RESTS}, poke_interval=660"},
            "which is 10 minutes 58 seconds late. At most 10 minutes is allowed.",
        ),
        (
            "room_for_the_load",
            {RESTS: f"{RESTS}, poke_interval=3600"},
            "When load succeeds at 01:01, the task send_north runs “send north” at "
            "Wed 2024-01-10 02:00 UTC, which is 59 minutes late.",
        ),
        (
            "always_a_fresh_report",
            {"orders | prices": "orders or prices"},
            "No such run is made: report waits only for s3://shop/orders.",
        ),
        (
            "through_both_changes",
            {"2024, 1, 10": "2024, 1, 1"},
            "on Airflow 2.11. After your file is deployed, in the run due at Wed 2024-01-10 06:00 "
            "UTC, the task load runs “load 2024-01-09” again, so it is done twice.",
        ),
        ("through_both_changes", {"catchup=True,": ""}, "on Airflow 3.3. After the upgrade"),
        ("always_a_fresh_report", {'"fetch")': '"fetch; purge")'}, "“purge”, which should not"),
        ("gentle_catchup", {"runs=2": "runs=3"}, "3 tasks run at the same time. The limit is 2."),
        ("every_day_once", {'1,4"': '1,4", catchup=False'}, "When the scheduler is down for"),
        ("rename_without_a_flood", {"@hourly": "0 * * 1-11 *"}, "none is due for 31 days"),
        ("half_past_six", {"{{ ds }}": "$(date +%F)"}, "airtime cannot tell what that does"),
        ("half_past_six", {"load {{": "echo load {{"}, "succeeds, but it does no work."),
    ],
)
def test_wrong_work_is_named(name, edits, said):
    verdict = check(name, edits)
    assert verdict.passed is False
    assert said in verdict.message


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        (
            "always_a_fresh_report",
            {DUE: "(triggering_asset_events.values() | first | last).timestamp | ds"},
        ),
        ("room_for_the_load", {RESTS: f"{RESTS}, poke_interval=600"}),
        ("report_after_the_load", {"external_dag_id": "poke_interval=300, external_dag_id"}),
        ("every_day_once", {"--from {{ ds }} ": "", "| ds }}": "| ts }} --from={{ ds }}"}),
        ("fridays_report", {"{{ ds }}": "{{ logical_date.strftime('%Y-%m-%d') }}"}),
        ("gentle_catchup", {'"load",': '"load", depends_on_past=True, retries=3,'}),
        ("safe_to_rerun", {"macros.ds_add(ds, -1)": yesterday("logical_date")}),
        ("safe_to_rerun", {'"load",': '"load", depends_on_past=True, env={"A": "b"},'}),
        ("silence_means_no", {"@daily": "0 22 * * *"}),
        (
            "report_after_the_load",
            {
                "0 6 *": "0 2 *",
                "execution_delta=timedelta(hours=4),": "",
                "hours=6": "hours=10",
                "wait >> ": "[wait, DateTimeSensor(task_id='six', target_time=SIX)] >> ",
                "with DAG": "from airflow.sensors.date_time import DateTimeSensor\n"
                "SIX = '{{ data_interval_end.replace(hour=6) }}'\nwith DAG",
            },
        ),
        (
            "room_for_the_load",
            {"@daily": "5 0 * * *", RESTS: f"{RESTS}, execution_delta=timedelta(minutes=5)"},
        ),
        ("every_report_one_mail", {">> mail": '>> mail >> EmptyOperator(task_id="end")'}),
        ("first_monday", {LOAD: f"{LOAD} >> task(lambda: print(1), task_id='say')()"}),
        (
            "green_and_empty",
            {
                "import DAG": "import dag",
                "with DAG": "@dag",
                "True):": "True)\ndef sales():",
                LOAD: f"{LOAD}\nsales()",
            },
        ),
    ],
)
def test_the_same_work_passes_however_it_is_written(name, edits):
    assert check(name, edits).message == "✓ Solved: your file does what the brief asks for."


@pytest.mark.parametrize(
    ("name", "old", "code"),
    [
        ("half_past_six", LOAD, "task(lambda ds: shop.load(ds), task_id='load')()"),
        ("berlin_report", LOAD, "task.bash(lambda ds: f'load {ds}', task_id='load')()"),
        ("silence_means_no", PUBLISH, "task(lambda: shop.publish(), task_id='publish')()"),
    ],
)
def test_python_code_is_judged_by_its_dates_and_the_verdict_says_so(name, old, code):
    verdict = check(name, {old: code})
    assert verdict, verdict
    assert "does not run Python code" in verdict.message
