"""A challenge passes every file that does what its brief asks, and no other."""

import pytest
from controls import control, page
from helpers import MARKUP

import airtime
from airtime import course  # noqa: F401
from airtime.course.shop import LOAD, dag, dag3
from airtime.exercises.workspace import workspace

JANUARY, FOR_DAY = (
    "datetime(2024, 1, 1)",
    LOAD.replace("ds", "macros.ds_add(data_interval_end | ds, -1)"),
)


def edit(name, *pairs, of="solution"):
    file = getattr(workspace().catalogue.challenges[name], of)
    for old, new in pairs:
        file = file.replace(old, new)
    return file


ATTEMPTS = {  # a second solution, and one that looks right and is not
    "report_after_the_load": (
        edit("report_after_the_load", ("hours=4", "minutes=240")),
        edit("report_after_the_load", ("hours=4", "hours=28")),
    ),
    "through_both_changes": (
        dag(
            "sales",
            "datetime(2024, 1, 11)",
            'CronTriggerTimetable("0 6 * * *", timezone="UTC")',
            FOR_DAY,
            catchup=True,
        ),
        dag("sales", "datetime(2024, 1, 10)", "0 6 * * *", catchup=True),
    ),
    "room_for_the_load": (
        edit("room_for_the_load", ('mode="reschedule"', "deferrable=True")),
        edit("room_for_the_load", ('mode="reschedule"', "soft_fail=True")),
    ),
    "every_report_one_mail": (
        edit("every_report_one_mail", ("none_failed_min_one_success", "one_success")),
        edit("every_report_one_mail", ("catchup=True", "catchup=False")),
    ),
    "always_a_fresh_report": (
        edit("always_a_fresh_report", ("orders | prices", "(prices | orders)")),
        edit("always_a_fresh_report", ("orders | prices", "orders & prices")),
    ),
    "red_when_it_fails": (
        edit(
            "red_when_it_fails",
            ("mount >> copy >> unmount.as_teardown(setups=mount)", "mount >> [copy, unmount]"),
            ("mount >> [copy, unmount]", "mount.as_setup() >> [copy, unmount]; copy >> unmount"),
            ('bash_command="unmount")', 'bash_command="unmount").as_teardown()'),
        ),
        edit(
            "red_when_it_fails",
            (".as_teardown(setups=mount)", ""),
            ('bash_command="unmount"', 'bash_command="unmount", trigger_rule="all_done"'),
        ),
    ),
    "one_copy_for_each_shop": (
        edit(
            "one_copy_for_each_shop",
            (
                "expand(bash_command=commands)",
                'expand_kwargs([{"bash_command": c} for c in commands])',
            ),
            ("get('day', ds)", "get('day') or ds"),
        ),
        edit("one_copy_for_each_shop", ("dag_run.conf.get('day', ds)", "ds")),
    ),
    "half_past_six": (
        dag("x", "datetime(2024, 1, 1, 6, 30)", "timedelta(days=1)", catchup=True),
        edit("half_past_six", ("30 6", "6 6")),
    ),
    "every_day_once": (
        edit("every_day_once", ("data_interval_end | ds", "next_ds")),
        edit("every_day_once", ("data_interval_end | ds", "macros.ds_add(ds, 3)")),
    ),
    "gentle_catchup": (
        dag("sales", JANUARY, "0 0 * * *", max_active_tasks=1),
        dag("sales", JANUARY, "@daily", default_args='{"max_active_runs": 2}'),
    ),
    "same_on_both": (
        dag(
            "sales",
            "datetime(2024, 1, 2)",
            'CronTriggerTimetable("0 6 * * *", timezone="UTC")',
            FOR_DAY,
            catchup=True,
        ),
        dag("sales", JANUARY, "0 6 * * *", catchup=True),
    ),
    "berlin_report": (
        edit("berlin_report", ("2024, 1, 1", "2024, 3, 28"), ("False", "True"), ("1-5", "MON-FRI")),
        dag("report", JANUARY, "0 6 * * 1-5", catchup=False),
    ),
    "rename_without_a_flood": (
        edit(
            "rename_without_a_flood",
            ('"@hourly"', "timedelta(hours=1)"),
            ("import datetime", "import datetime, timedelta"),
        ),
        edit("rename_without_a_flood", ('"@hourly"', '"@hourly", catchup=False'), of="starter"),
    ),
    "safe_to_rerun": (
        dag(
            "sales",
            "datetime(2023, 12, 31)",
            'CronDataIntervalTimetable("@daily", timezone="UTC")',
            catchup=True,
        ),
        dag("sales", JANUARY, "@daily", catchup=True),
    ),
    "silence_means_no": (
        edit("silence_means_no", ("none_failed", "all_done")),
        edit("silence_means_no", ('defaults="Reject",', "")),
    ),
    "after_the_upload": (
        edit("after_the_upload", ("end.add(hours=3)", "start.add(hours=27)"), (">= 7", "== 7")),
        edit(
            "after_the_upload",
            ("end.add(hours=3)", "end"),
            ("end = start.add(days=1)", "end = start.add(hours=27)"),
        ),
    ),
    "fridays_report": (
        dag("report", JANUARY, "0 6 * * 2-6", FOR_DAY.replace("load", "report")),
        edit("fridays_report", ("1-5", "2-6"), of="starter"),
    ),
    "first_monday": (
        edit("first_monday", ("1#1", "MON#1"), ("False", "True")),
        edit("first_monday", ("* * 1#1", "1 * *")),
    ),
    "green_and_empty": (
        dag("sales", JANUARY, "timedelta(days=1)", catchup=True),
        edit("green_and_empty", ("2024, 1, 8", "2024, 1, 1"), of="starter"),
    ),
}


@pytest.mark.parametrize("name", workspace().catalogue.challenges)
def test_only_the_outcome_is_judged(name):
    task, (other, wrong) = workspace().catalogue.challenges[name], ATTEMPTS[name]
    assert task.check(task.starter).passed is None
    assert task.check(task.starter.text + "# tried\n").passed is False
    assert task.check(task.solution), task.check(task.solution)
    assert task.check(other), task.check(other)
    miss = task.check(wrong)
    assert miss.passed is False
    assert "Wanted." in str(miss.picture)
    assert "Got." in str(miss.picture)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("every_day_once", "--from {{ ds }}", "--from='{{ ds }}'"),
        ("through_both_changes", "catchup=True", "catchup=True, max_active_runs=1"),
        ("through_both_changes", 'task_id="load"', 'task_id="fetch"'),
        ("safe_to_rerun", "catchup=True", "catchup=True, max_active_runs=1"),
        ("silence_means_no", "defaults=", 'assigned_users=[{"id": "7", "name": "x"}], defaults='),
    ],
)
def test_what_the_brief_leaves_open_is_no_fault(name, old, new):
    assert workspace().catalogue.challenges[name].check(edit(name, (old, new)))


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("half_past_six", "{{ ds }}", "{{ dss }}", "'dss' is undefined"),
        (
            "gentle_catchup",
            "datetime(2024, 1, 1)",
            "datetime.fromordinal(datetime.now().toordinal() - 9)",
            "start_date moves",
        ),
        ("after_the_upload", "end.add(hours=3)", "end + timedelta(hours=3)", "NameError"),
        ("after_the_upload", ">= 7", ">= 1", "Check that this code ends."),
        (
            "through_both_changes",
            "2024, 1, 10",
            "2024, 1, 1",
            "runs “load 2024-01-09” again",
        ),
        ("through_both_changes", "catchup=True,", "", "nothing runs “load 2024-01-12”"),
        ("through_both_changes", '"sales"', '"sales_v2"', "the dag_id is sales_v2"),
        ("berlin_report", "False", "True", "a flood of 63 old runs"),
    ],
)
def test_a_miss_names_its_cause(name, old, new, said):
    verdict = workspace().catalogue.challenges[name].check(edit(name, (old, new)))
    assert (verdict.passed, said in verdict.message) == (False, True), verdict


@pytest.mark.parametrize(
    "text",
    [
        "",
        "from airflow import DAG",
        "import airflow; dag = 1 / 0",
        str(dag("x", JANUARY, None, "pass")),
    ],
)
@pytest.mark.parametrize("name", workspace().catalogue.challenges)
def test_any_file_gets_a_verdict(name, text):
    assert workspace().catalogue.challenges[name].check(text).passed is False


def test_a_challenge_gives_hints_then_a_solution_and_records_only_attempts():
    widget = airtime.challenge("half_past_six")
    widget.check(widget.starter)
    control(widget, "Hint").click()
    assert "30 6" not in page(widget)
    control(widget, "Show a solution").click()
    assert "30 6" in page(widget)
    widget.check(widget.task.solution)
    assert [(it.right, it.hints) for it in workspace().progress.read().attempts] == [(True, 2)]


def intervals(cron, zone="UTC"):
    return f'CronDataIntervalTimetable("{cron}", timezone="{zone}")'


def trigger(cron, zone="UTC"):
    return f'CronTriggerTimetable("{cron}", timezone="{zone}")'


TIDIED = """
load = BashOperator(task_id="fetch", bash_command="cd /data && load '{{ ds }}'")
load >> BashOperator(task_id="tidy", bash_command="echo done")
"""
HOURS = LOAD.replace("ds", "ts")
RIGHT_ANSWERS = [
    ("half_past_six", dag3("x", JANUARY, intervals("30 6 * * *"))),
    ("half_past_six", dag("x", "datetime(2020, 5, 5)", trigger("30 6 * * *"), TIDIED)),
    ("every_day_once", edit("every_day_once", ("{{ ds }}", "{{ data_interval_start }}"))),
    ("gentle_catchup", dag("x", JANUARY, "@daily", TIDIED, max_active_runs=2)),
    ("gentle_catchup", dag("x", JANUARY, "0 3 * * *", max_active_runs=1)),
    ("same_on_both", dag("sales", JANUARY, intervals("0 6 * * *"), TIDIED, catchup=True)),
    ("berlin_report", dag3("x", JANUARY, intervals("0 7 * * 1-5", "Europe/Berlin"))),
    ("berlin_report", dag3("x", JANUARY, trigger("0 7 * * 1-5", "Europe/Berlin"), TIDIED)),
    ("rename_without_a_flood", dag("x", "datetime(2024, 1, 1, 5, 30)", "0 * * * *", HOURS)),
    ("safe_to_rerun", dag3("x", JANUARY, intervals("@daily"), TIDIED, catchup=True)),
    ("safe_to_rerun", dag3("x", JANUARY, "@daily", FOR_DAY, catchup=True)),
    (
        "silence_means_no",
        edit("silence_means_no", ("hours=4", "minutes=240"), ("@daily", "0 9 * * *")),
    ),
    ("silence_means_no", edit("silence_means_no", (">> publish >> notify", ">> publish"))),
    ("after_the_upload", edit("after_the_upload", ("isoweekday() >= 7", "weekday() == 6"))),
    (
        "fridays_report",
        dag("x", JANUARY, trigger("0 6 * * TUE-SAT"), FOR_DAY.replace("load", "report")),
    ),
    ("first_monday", dag3("x", JANUARY, intervals("0 9 * * 1#1"), catchup=True)),
    ("green_and_empty", dag3("x", JANUARY, intervals("@daily"), catchup=True)),
    ("green_and_empty", dag("x", JANUARY, "0 6 * * *", TIDIED, catchup=True)),
]


@pytest.mark.parametrize(("name", "file"), RIGHT_ANSWERS)
def test_other_right_answers_pass(name, file):
    verdict = workspace().catalogue.challenges[name].check(file)
    assert verdict, verdict


@pytest.mark.parametrize(
    "more",
    [
        "import shop_tasks\nfor name in shop_tasks.names():\n        BashOperator(task_id=name, "
        "bash_command='x')",
        "from airflow.providers.standard.sensors.filesystem import FileSensor\n"
        "FileSensor(task_id='wait', filepath='x')",
    ],
)
def test_what_is_not_simulated_is_never_solved(more):
    task = workspace().catalogue.challenges["half_past_six"]
    lines = "".join(f"    {line}\n" for line in more.split("\n"))
    verdict = task.check(task.solution.text + lines)
    assert verdict.passed is False
    assert "cannot tell" in verdict.message


def test_a_verdict_shows_the_text_that_it_judged():
    task = workspace().catalogue.challenges["half_past_six"]
    for cron in ("30 6 * * *", "30 6 * 1 *", "nonsense"):
        verdict = task.check(task.starter.replace("0 0 * * *", cron).text + f"# {MARKUP}\n")
        for shown in verdict._repr_mimebundle_().values():
            assert cron in shown
            assert "run the file first" in shown
        assert MARKUP not in verdict._repr_mimebundle_()["text/html"]


def test_a_folder_that_cannot_be_written_does_not_block_a_verdict(tmp_path):
    (tmp_path / "file").touch()
    workspace().keep_progress_in(tmp_path / "file" / "progress")
    widget = airtime.challenge("half_past_six")
    verdict = widget.check(widget.task.solution)
    assert verdict.passed
    assert verdict.warning in verdict._repr_mimebundle_()["text/plain"]


@pytest.mark.parametrize(
    "task", workspace().catalogue.challenges.values(), ids=workspace().catalogue.challenges
)
def test_a_file_for_airflow_3_alone_has_its_imports(task):
    for file in (task.starter, task.solution):
        if "DAG(" in file.text:
            assert ("airflow.sdk" in file.text) == (list(task.airflow) == ["3.3"])
