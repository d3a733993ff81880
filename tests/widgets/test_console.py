"""The console, driven through its controls."""

import re
from datetime import timedelta
from html import unescape
from types import SimpleNamespace

import pytest
from controls import control, inside, page
from helpers import LOAD, MARKUP, asking, dag, rows, running

import airtime
from airtime.loading import edits
from airtime.widgets.console import dag_edits, notebook_name


def line_shown(console):
    return unescape(re.search("<pre><span.*?>(.*?)</span>", console.message.value)[1])


@pytest.fixture
def variables(monkeypatch):
    """Those of a notebook."""
    shell = SimpleNamespace(user_ns={})
    monkeypatch.setattr(notebook_name, "get_ipython", lambda: shell)
    return shell.user_ns


FLOW = """
    @task
    def clean():
        pass
    first = BashOperator(task_id="first", bash_command="echo first")
    last = BashOperator(task_id="last", bash_command="x")
    first >> [clean(), BashOperator(task_id="side", bash_command="x")] >> last
    for name in ("orders", "users"):
        BashOperator(task_id=f"sync_{name}", bash_command=name)
"""


@pytest.mark.parametrize(
    ("change", "ids", "added"),
    [
        (dag_edits.rename_task, ("first", "prime"), 'task_id="prime", bash_command="echo first"'),
        (dag_edits.rename_task, ("sync_users", "sync_käufer"), '("orders", "käufer")'),
        (dag_edits.rename_task, ("clean", "wash"), "def wash("),
        (dag_edits.add_task, ("sync_stock",), '("orders", "users", "stock")'),
        (dag_edits.add_task, ("mail",), '    BashOperator(task_id="mail"'),
        (dag_edits.remove_task, ("side",), "first >> [clean()] >> "),
        (dag_edits.remove_task, ("first",), "    [clean(), "),
        (dag_edits.remove_task, ("sync_orders",), "users"),
        (dag_edits.change_dag_id, ("takings",), 'DAG("takings"'),
    ],
)
def test_edits_are_small_and_exact(change, ids, added):
    sim = running(source=dag(tasks=FLOW, top="from airflow.decorators import task"))
    old, new = (
        sim.files["dag.py"],
        change(sim, sim.db.dags["sales"], *ids),
    )
    assert added in "\n".join(it[1:] for it in edits.diff(old, new).splitlines() if it[0] == "+")
    assert old.replace(*edits.replacement(old, new)) == new


def test_an_edit_that_cannot_be_made_says_so():
    sim = running(
        source=dag(tasks='for n in range(3):\n    BashOperator(task_id=f"t{n}", bash_command="x")')
    )
    with pytest.raises(airtime.AirtimeError, match="in the editor"):
        dag_edits.rename_task(sim, sim.db.dags["sales"], "t1", "other")


@pytest.mark.parametrize(
    "label",
    [
        "Next event",
        "+1 day",
        "Clear run",
        "Clear task",
        "Mark run as",
        "Mark task as",
        "Delete run",
        "Backfill",
        "Trigger",
        "Rename task",
        "Add task",
        "Remove task",
        "Change dag_id",
    ],
)
def test_each_click_shows_python_that_does_the_same(label, airflow, variables):
    sim = running(airflow, dag(tasks=f"{LOAD}\n{LOAD.replace('load', 'other')}"))
    console, before = airtime.console(sim), rows(sim)
    variables["sim"] = "something else"
    for box, text in (("New id", "fetch"), ("From", "2023-12-01"), ("to", "3 Dec 2023")):
        control(console, box).value = text
    console.run_mark.value = console.task_mark.value = "failed"
    control(console, label).click()
    line, after = line_shown(console), rows(sim)
    control(console, "Undo").click()
    assert rows(sim) == before
    assert control(console, "Undo").disabled
    exec(line, variables)
    assert before != after == rows(sim)


def test_the_console_follows_code_and_marks_the_rows_that_left_the_grid():
    sim = running("2.11")
    console = airtime.console(sim)
    console.open_tab("grid")
    sim.deploy(dag().replace('"load"', '"fetch"'))
    assert sim.grid("sales", -1, "load").svg() in page(console)
    assert "Rows that are not in the Grid: 3" in console.open_tab("browse").html.value
    assert "Read an edit in dag.py" in console.open_tab("log").html.value


def test_the_dag_list_pauses_and_shows_import_errors():
    sim = running()
    console = airtime.console(sim)
    control(console, "on").value = False
    assert sim.dags.is_paused[0]
    sim.deploy(dag(top=f"raise ValueError({MARKUP!r})"))
    assert "Import error on Airflow 3.3 in dag.py. line 7" in page(console)
    for name in console.panels:
        console.open_tab(name)
        assert "<img" not in page(console)
        assert "fault in airtime" not in page(console)


def test_the_editor_keeps_what_is_not_saved():
    sim = running()
    console = airtime.console(sim, ["code"])
    editor = console.panels["code"]
    editor.text.value = edited = dag().replace("@daily", "@hourly")
    control(console, "+1 hour").click()
    assert editor.text.value == edited
    control(console, "Save").click()
    assert sim.files["dag.py"].text == edited
    control(console, "Undo").click()
    assert (sim.files["dag.py"].text, editor.text.value) == (dag(), edited)
    control(console, "Discard changes").click()
    assert editor.text.value == dag()


def labels(console):
    return [part.description for part in inside(console) if getattr(part, "description", "")]


@pytest.mark.parametrize(
    ("panels", "shown"),
    [
        (["log", "+1 day"], "+1 day, Undo, Reset"),
        (
            ["graph", "next_event", "trigger"],
            "Next event, Undo, Reset, DAG, Trigger, Run, show the copies of mapped tasks",
        ),
        (
            ["log", "+1 hour", "mark_task"],
            "+1 hour, Undo, Reset, DAG, Run, Task, Copy, Mark task as",
        ),
        (
            ["log", "backfill"],
            "Next event, +1 hour, +1 day, Undo, Reset, DAG, Date, Trigger, From, to, reprocess, "
            "Backfill",
        ),
    ],
)
def test_it_has_only_the_controls_that_are_named(panels, shown):
    assert ", ".join(labels(airtime.console(running(), panels))) == shown


def test_the_code_tab_follows_the_dag_menu_and_each_file_keeps_its_draft():
    sim = running()
    sim.deploy(other := dag().replace('"sales"', '"stock"'), "stock.py")
    console = airtime.console(sim, ["code"])
    editor = console.panels["code"]
    editor.text.value = draft = f"{dag()}# a draft"
    console.dag.value = "stock"
    assert (editor.text.value, editor.file.layout.display) == (other, "none")
    sim.deploy("LIMIT = 3", "settings.py")
    editor.file.value = "settings.py"
    assert (editor.text.value, editor.file.layout.display) == ("LIMIT = 3", None)
    console.dag.value = "sales"
    assert editor.text.value == draft


def test_what_was_typed_outlives_an_upgrade():
    console = airtime.console(running("2.11"))
    control(console, "New id").value = "fetch"
    control(console, "Upgrade to 3.3").click()
    assert control(console, "New id").value == "fetch"
    assert console.run_mark.options == ("success", "failed")


def test_the_note_on_a_branch_goes_once_behave_has_chosen_its_path():
    tasks = f"@task.branch\ndef route():\n    pass\nroute() >> {LOAD}"
    sim = running(source=dag(tasks=tasks, top="from airflow.sdk import task"))
    console, note = airtime.console(sim), "code is not run"
    assert note in page(console)
    sim.behave("sales", "route", follows="load")
    assert note not in page(console)
    console.open_tab("code").text.value += "# an edit"
    control(console, "Save").click()
    console.open_tab("grid")
    assert note not in page(console)


def test_the_grid_tells_that_a_cleared_task_ran_again():
    console = airtime.console(running(), ["grid", "clear_run"])
    assert "try 2" not in page(console)
    for label in ("Clear run", "+1 hour"):
        control(console, label).click()
    assert "This is try 2 of load" in page(console)


def test_trigger_works_on_a_tick_and_twice_in_one_second(airflow):
    sim = running(airflow, until="2024-01-04")
    console = airtime.console(sim, "trigger")
    for label in ("Trigger", "Trigger", "+1 hour"):
        control(console, label).click()
    manual = [run.state for run in sim.db.all_runs() if run.run_type == "manual"]
    assert manual == ["success", "success"]


def test_an_empty_simulation_has_a_console_too():
    console = airtime.console(airtime.Simulation())
    for name in console.panels:
        console.open_tab(name)
    control(console, "Clear run").click()
    assert "no DAG yet" in console.message.value


def inbox(operator):
    sim = running(source=asking(operator), until="2024-01-01 01:00")
    return sim, airtime.console(sim, ["required_actions", "grid"])


def test_the_wrong_user_and_a_second_click_get_messages():
    sim, console = inbox(
        f'ApprovalOperator(task_id="review", subject={MARKUP!r}, body="**b** ![i](http://x/y) " + '
        f'{MARKUP!r}, assigned_users={{"id": "lead", "name": "Lead"}})'
    )
    assert "<strong>b</strong>" in page(console)
    assert "<img" not in page(console)
    assert console.tabs.titles[0] == "Required Actions (1)"
    control(console, "Approve").click()
    assert "admin may not answer" in console.message.value
    control(console, "Signed in as").value = "lead"
    control(console, "Approve").click()
    control(console, "Reject").click()
    assert "already been answered by lead: Approve" in console.message.value
    assert sim.hitl_requests.chosen_options[0] == ["Approve"]


def test_a_double_click_does_not_answer_the_next_request():
    sim, console = inbox(
        'ApprovalOperator(task_id="review", subject="1") >> ApprovalOperator(task_id="second", '
        'subject="2")'
    )
    approve = control(console, "Approve")
    for _ in range(2):
        approve.click()
    assert sim.hitl_requests.chosen_options.tolist() == [["Approve"], None]


@pytest.mark.parametrize(
    ("defaults", "then", "said"),
    [
        ("None", "the task fails", "Too late"),
        ('"Reject"', "it takes the default answer, Reject", "by its defaults"),
    ],
)
def test_answering_after_the_timeout_gets_a_message(defaults, then, said):
    sim, console = inbox(
        f'ApprovalOperator(task_id="review", subject="?", defaults={defaults}, '
        "response_timeout=timedelta(hours=2))"
    )
    assert f"Time left: 1 hour. At Mon 2024-01-01 02:00 UTC {then}" in page(console)
    sim.run_until(sim.now + timedelta(hours=1))
    control(console, "Approve").click()
    assert said in console.message.value


def test_a_form_and_a_choice_of_many():
    form = (
        '{"n": Param(1, type="integer"), "size": Param("S", enum=["S", "L"]), "rush": '
        'False, "note": ""}'
    )
    sim, console = inbox(
        'HITLOperator(task_id="review", subject="?", options=["a", "b", "c"], multiple=True, '
        f"params={form})"
    )
    for label, value in (("n", "seven"), ("size", "L"), ("rush", True), ("a", True), ("c", True)):
        control(console, label).value = value
    control(console, "Respond").click()
    assert "n must be a number" in console.message.value
    control(console, "n").value = "7"
    control(console, "Respond").click()
    request = sim.hitl_requests.iloc[0]
    assert (request.chosen_options, request.params_input) == (
        ["a", "c"],
        {"n": 7, "size": "L", "rush": True, "note": ""},
    )


@pytest.mark.parametrize(
    ("param", "typed", "sent"),
    [
        ('Param(None, type=["null", "string"])', "two words", "two words"),
        ('Param(None, type=["null", "string"])', "12", "12"),
        ('Param("old", type=["null", "string"])', "", None),
        ('Param(None, anyOf=[{"type": "null"}, {"type": "string"}])', "null", "null"),
        ('Param("old", type="string")', "", ""),
        ("Param(None)", "hello", "hello"),
        ("Param(None)", "[1]", [1]),
        ("Param(None)", "NaN", "NaN"),
        ('Param(3, type=["null", "integer"])', " ", None),
        ('Param(None, type=["null", "number"])', "2.5", 2.5),
        ('Param(None, type=["null", "boolean"])', "false", False),
        ('Param(True, type=["null", "boolean"])', "(no value)", None),
        ('Param("S", enum=["S", 2, None])', "2", 2),
        ('Param("S", enum=["S", 2, None])', "(no value)", None),
        ('Param(None, type=["null", "array"])', '["a"]', ["a"]),
        ('Param(None, type=["null", "string"], format="date")', "2024-02-01", "2024-02-01"),
        ('Param(None, type=["null", "string"], format="date")', "", None),
        ('Param("5", type=["string", "integer"])', "5", "5"),
        ('Param("5", type=["string", "number"])', "6", 6),
        ('Param("5", type=["string", "integer"])', "true", "true"),
    ],
)
def test_each_kind_of_param_takes_what_a_person_would_type(param, typed, sent):
    sim, console = inbox(
        f'HITLEntryOperator(task_id="review", subject="?", params={{"x": {param}}})'
    )
    control(console, "x").value = typed
    for label in ("OK", "+1 hour"):
        control(console, label).click()
    review = next(sim.db.all_runs()).tasks["review"]
    assert (repr(review.request.params_input), review.state) == (repr({"x": sent}), "success")


def test_the_request_that_follows_an_answer_comes_to_the_front():
    tasks = (
        'HITLBranchOperator(task_id="choose", subject="?", options=["review"]) >> '
        'HITLEntryOperator(task_id="review", subject="How much?", params={"percent": 10})'
    )
    top = "from airflow.providers.standard.operators.hitl import "
    source = dag(tasks=tasks, top=f"{top}HITLBranchOperator, HITLEntryOperator")
    console = airtime.console(running(source=source, until="2024-01-01 01:00"), "required_actions")
    control(console, "review").click()
    assert "How much?" in page(console)
    assert not control(console, "percent").disabled


def test_the_line_follows_the_name_that_the_simulation_has(variables):
    sim = variables["_"] = variables["friday"] = running()
    console = airtime.console(sim)
    for rebound, name in (
        (None, "friday"),
        ("friday", "console_sim"),
        ("console_sim", "console_sim_2"),
    ):
        variables[rebound or "sim"] = other = airtime.Simulation()
        control(console, "+1 hour").click()
        assert line_shown(console).startswith(f"{name}.run_until(")
        assert (variables[name], variables[rebound or "sim"]) == (sim, other)


def rename(console, old, new):
    console.task.value, control(console, "New id").value = old, new
    control(console, "Rename task").click()


@pytest.mark.parametrize("typed", [("@daily", "@hourly"), ("{{ ds }}", "{{ ts }}")])
def test_a_draft_takes_in_a_rename_even_behind_another_tab(typed):
    sim = running()
    console = airtime.console(sim)
    console.open_tab("code").text.value = draft = dag().replace(*typed)
    console.open_tab("grid")
    rename(console, "load", "fetch")
    editor = console.open_tab("code")
    control(console, "Save").click()
    assert sim.files["dag.py"].text == draft.replace('"load"', '"fetch"')
    control(console, "Reset").click()
    assert (sim.files["dag.py"].text, editor.text.value) == (dag(), draft)


def test_a_draft_that_clashes_with_an_edit_is_kept_and_saved_only_on_purpose():
    sim = running()
    console = airtime.console(sim, ["code", "edit"])
    editor = console.panels["code"]
    editor.text.value = draft = dag().replace('"load"', '"mine"')
    rename(console, "load", "fetch")
    control(console, "Save").click()
    assert "Not saved" in console.message.value
    assert (list(sim.db.dags["sales"].dag.tasks), editor.text.value) == (
        ["fetch"],
        draft,
    )
    control(console, "Overwrite the file").click()
    assert sim.files["dag.py"].text == draft
    assert "has changed" not in editor.trouble.value


def test_a_broken_file_keeps_its_error_beside_numbered_lines():
    console = airtime.console(running(), ["code"])
    editor = console.panels["code"]
    editor.text.value = dag(top="1 / 0")
    control(console, "Save").click()
    control(console, "+1 hour").click()
    assert "line 7" in editor.trouble.value
    assert "\n9\n10<" in editor.numbers.value


@pytest.mark.parametrize(
    ("airflow", "typed", "end"),
    [
        ("2.11", "2023-12-03", "2023-12-03 00:00"),
        ("3.3", "3 Dec 2023", "2023-12-03 23:59:59"),
        ("3.3", "2023-12-03 00:00", "2023-12-03 00:00"),
    ],
)
def test_backfill_reads_dates_as_its_version_does_and_trigger_has_its_own(airflow, typed, end):
    console = airtime.console(running(airflow))
    control(console, "From").value, control(console, "to").value = "2023-12-01", typed
    control(console, "Backfill").click()
    assert line_shown(console).endswith(f'"2023-12-01 00:00", "{end}")')
    for date, used in (("", "2024-01-04 12:00"), ("2024-01-02 07:00", "2024-01-02 07:00")):
        control(console, "Date").value = date
        control(console, "Trigger").click()
        assert line_shown(console).endswith(f'.trigger("sales", logical_date="{used}")')


@pytest.mark.parametrize(
    ("airflow", "runs", "marks", "title"),
    [("2.11", 25, 4, "Browse"), ("3.3", 10, 2, "Runs and Tasks")],
)
def test_the_console_has_its_own_versions_ui(airflow, runs, marks, title):
    sim = running(airflow, until="2024-02-04")
    console = airtime.console(sim, ["grid", "browse", "history"])
    assert f"{runs} of 3" in str(console.still())
    assert "25 of 3" in str(sim.grid())
    assert console.tabs.titles[1] == title
    assert len(console.run_mark.options) == marks
    assert control(console, "clear downstream too").value


def test_an_answered_form_shows_what_was_sent_and_the_pictures_follow_it():
    operator = 'HITLEntryOperator(task_id="review", subject="?", params={"percent": 10})'
    sim = running(source=asking(operator))
    console = airtime.console(sim, ["required_actions", "gantt"])
    requests = console.panels["required_actions"].request
    assert requests.rows > len(requests.options) == 4
    first = requests.value
    control(console, "percent").value = "30"
    control(console, "OK").click()
    requests.index = 0
    assert control(console, "percent").value == "10"
    requests.value = first
    assert (control(console, "percent").value, control(console, "percent").disabled) == ("30", True)
    assert "success: OK, by admin" in str(console.open_tab("gantt").still())


TIMED = 'ApprovalOperator(task_id="review", subject="?", response_timeout=timedelta(hours=2))'


@pytest.mark.parametrize("marked_at", ["01:30", "03:00"])
def test_a_task_marked_by_hand_is_called_so(marked_at):
    sim = running(source=asking(TIMED), until=f"2024-01-01 {marked_at}")
    sim.mark_task("sales", 0, "review", "success")
    sim.run_until("2024-01-01 04:00")
    assert "review: success: marked by hand." in str(sim.gantt())


@pytest.mark.parametrize(
    "overtake",
    [
        lambda sim: sim.run_until("2024-01-01 02:00"),
        lambda sim: sim.mark_task("sales", 0, "review", "success"),
        lambda sim: sim.mark_run("sales", 0, "failed"),
        lambda sim: (sim.pause("sales"), sim.clear("sales", 0)),
    ],
)
def test_an_answer_that_cannot_count_is_called_late(overtake):
    sim, console = inbox(TIMED)
    overtake(sim)
    control(console, "Approve").click()
    assert "Too late" in console.message.value
    assert "admin answered Approve too late" in page(console)
    assert "admin was too late" in str(sim.gantt())


def test_an_answer_counts_until_a_worker_takes_up_the_timeout():
    sim, console = inbox(TIMED)
    sim.pause("sales")
    sim.run_until("2024-01-01 03:00")
    control(console, "Approve").click()
    sim.unpause("sales")
    assert "too late" not in page(console).lower()
    assert "review: success: Approve" in str(sim.gantt())


@pytest.mark.parametrize(
    ("arguments", "option"),
    [('options=["load"]', "load"), ('options=["Go"], options_mapping={"Go": "load"}', "Go")],
)
def test_a_humans_branch_follows_a_rename_and_warns_of_a_removal(arguments, option):
    operator = f'HITLBranchOperator(task_id="review", subject="?", {arguments})'
    sim = running(source=asking(operator), until="2024-01-01 01:00")
    console = airtime.console(sim)
    rename(console, "load", "fetch")
    sim.respond("sales", 0, "review", option)
    sim.run_until("2024-01-01 02:00")
    assert dict(sim.task_instances[["task_id", "state"]].values)["fetch"] == "success"
    control(console, "Remove task").click()
    assert "no longer a task" in console.message.value


@pytest.mark.parametrize("renamed", ["load", "route"])
def test_a_rename_warns_of_a_behave_that_it_leaves_behind(renamed):
    tasks = f"@task.branch\ndef route():\n    pass\nroute() >> {LOAD}"
    sim = running(source=dag(tasks=tasks, top="from airflow.sdk import task"))
    sim.behave("sales", "route", follows="{{ 'load' if ds else '' }}")
    console = airtime.console(sim)
    rename(console, renamed, "other")
    assert f"uses {renamed!r}" in unescape(console.message.value)


@pytest.mark.parametrize(
    ("percent", "runs", "skips"), [(30, "audit", "load"), (15, "load", "audit")]
)
def test_a_forms_values_steer_a_branch(percent, runs, skips):
    tasks = (
        "@task.branch\ndef route():\n    pass\n"
        'HITLEntryOperator(task_id="ask", subject="?", params={"percent": 10}) >> route() >> '
        f"[{LOAD}, {LOAD.replace('load', 'audit')}]"
    )
    top = "from airflow.sdk import task\n"
    top += "from airflow.providers.standard.operators.hitl import HITLEntryOperator"
    sim = running(source=dag(tasks=tasks, top=top), until="2024-01-01 01:00")
    sent = "ti.xcom_pull(task_ids='ask')['params_input']['percent']"
    sim.behave("sales", "route", follows="{{ 'audit' if " + sent + " > 20 else 'load' }}")
    console = airtime.console(sim, ["required_actions"])
    control(console, "percent").value = str(percent)
    for label in ("OK", "+1 hour"):
        control(console, label).click()
    states = dict(sim.task_instances[["task_id", "state"]].values)
    assert (states[runs], states[skips]) == ("success", "skipped")
