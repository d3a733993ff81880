"""Each step that lessons 05 to 09 say to try."""

import html

import nbformat
import pytest
from cells import code_cells
from controls import control, page
from lessons import FOLDER, run_cells

import airtime

RENAMES, RERUNS, HUMANS = "05_renames", "06_rerunning_history", "07_human_in_the_loop"
TIMETABLES, OWN = "08_custom_timetables", "09_your_own_dag"


def read(lesson):
    return nbformat.read(FOLDER / f"{lesson}.ipynb", 4)


def widget(lesson, text, nth=0):
    """Only the files and this cell are run, which is all that a cell may need."""
    cells = [cell.source for cell in code_cells(read(lesson))]
    files = [source for source in cells if source.startswith(("%%dag", "%%edit"))]
    return run_cells(cells[0], *files, [source for source in cells if text in source][nth])[-1]


def console(lesson, nth):
    return widget(lesson, "airtime.console(", nth)


def press(screen, *labels):
    for label in labels:
        control(screen, label).click()


def fill(screen, values):
    for label, value in values.items():
        control(screen, label).value = value


def click_first_square(screen, task_id):
    """As the Grid's own script does."""
    screen.panels["grid"].pick.value = f"1:{task_id}"


def tab(screen, name):
    screen.open_tab(name)
    return str(screen.still())


def message(screen):
    return html.unescape(screen.message.value)


def test_an_added_task_runs_only_in_the_new_run():
    screen = console(RENAMES, 0)
    fill(screen, {"New id": "sync_stock"})
    press(screen, "Add task", "+1 hour")
    assert "sync_stock: 5 no state, 1 success" in tab(screen, "grid")


def test_one_clear_after_a_rename_changes_three_task_instances():
    screen = console(RENAMES, 1)
    fill(screen, {"Task": "sync_users", "New id": "sync_customers"})
    press(screen, "Rename task")
    click_first_square(screen, "sync_orders")
    press(screen, "Clear task", "+1 hour")
    grid = tab(screen, "grid")
    assert "sync_users: 1 removed, 4 success" in grid
    assert "sync_customers: 2 success, 4 no state" in grid
    assert "try 2 of sync_orders" in page(screen)


def test_queueing_an_old_run_repeats_no_work():
    sim = console(RENAMES, 1).sim
    sim.deploy(sim.files["sync.py"].replace("users", "customers"))
    sim.mark_run("sync", 0, "queued")
    sim.run_until("2024-01-01 04:45")
    assert list(map(tuple, sim.rows("task_instances", "task_id", "state", "try_number")[:3])) == [
        ("sync_orders", "success", 1),
        ("sync_users", "removed", 1),
        ("sync_customers", "success", 1),
    ]


def test_on_airflow_2_the_old_name_is_only_in_browse():
    screen = console(RENAMES, 2)
    assert "sync_users" not in tab(screen, "grid") + str(screen.sim.graph(run=0))
    screen.open_tab("browse")
    assert screen.panels["browse"].html.value.count("sync_users") == 4


@pytest.mark.parametrize(("nth", "runs"), [(1, 5), (2, 4)], ids=["3.3", "2.11"])
def test_the_query_finds_the_old_task(nth, runs):
    text = "".join(cell.source for cell in read(RENAMES).cells)
    sim = console(RENAMES, nth).sim
    found = sim.sql_rows(text.split("```sql")[1].split("```")[0])
    assert ("sync_users", "success", runs) in map(tuple, found)


def test_a_trigger_is_refused_for_tuesday_and_takes_the_place_of_fridays_run():
    screen = console(RERUNS, 0)
    fill(screen, {"Date": "2024-01-02 22:00"})
    press(screen, "Trigger")
    assert "already" in message(screen)
    assert "4 runs" in tab(screen, "grid")
    fill(screen, {"Date": "2024-01-05 22:00"})
    press(screen, "Trigger", "+1 day")
    assert "5 runs, 1 manual (M)" in tab(screen, "grid")
    load = screen.sim.rows("task_instances", "run_id", "start_date")[-2]
    assert load.run_id.startswith("manual")
    assert "2024-01-05 22:00" in str(load.start_date)


def test_the_form_backfills_three_days_which_wait_for_the_unpause():
    screen = console(RERUNS, 1)
    fill(screen, {"From": "2023-12-28", "to": "2023-12-30"})
    press(screen, "Backfill", "+1 hour")
    assert [run.state for run in screen.sim.rows("dag_runs")] == ["success", *["queued"] * 3]
    assert "3 backfill (B)" in tab(screen, "grid")
    screen.open_tab("dags")
    control(screen, "paused").value = True
    press(screen, "+1 hour")
    assert "3 backfill (B). load: 4 success" in tab(screen, "grid")


def test_the_newest_run_comes_back():
    screen = console(RERUNS, 2)
    assert "2024-01-04" in control(screen, "Run").value
    press(screen, "Delete run")
    assert "total: 3 success" in tab(screen, "grid")
    press(screen, "+1 hour")
    assert "4 runs. load: 4 success. total: 4 success" in tab(screen, "grid")
    assert "2024-01-05 09:0" in str(screen.sim.rows("task_instances")[-1].start_date)


def test_clear_and_mark_each_free_the_week():
    screen = console(RERUNS, 3)
    for button, tries in (("Clear task", 2), ("Mark task as", 1)):
        assert "balance: 1 failed, 4 no state" in tab(screen, "grid")
        click_first_square(screen, "balance")
        press(screen, button, "+1 hour")
        assert "balance: 5 success. report: 5 success" in tab(screen, "grid")
        assert [run.state for run in screen.sim.rows("dag_runs")] == ["success"] * 5
        assert screen.sim.rows("task_instances")[0].try_number == tries
        press(screen, "Reset")


def test_only_the_buyer_can_approve():
    screen = console(HUMANS, 0)
    assert control(screen, "Signed in as").value == "admin"
    press(screen, "Approve")
    assert "admin" in message(screen)
    assert "Answered by" not in page(screen)
    fill(screen, {"Signed in as": "buyer"})
    press(screen, "Approve", "+1 hour")
    assert "publish (success)" in tab(screen, "graph")


def test_a_timeout_answers_with_the_defaults():
    screen = console(HUMANS, 1)
    press(screen, "Next event")
    assert "04:01" in page(screen)
    assert "default answer: Reject" in page(screen)
    graph = tab(screen, "graph")
    assert "review (success)" in graph
    assert "publish (skipped)" in graph


def test_only_the_chosen_path_runs():
    screen = console(HUMANS, 2)
    press(screen, "donate", "+1 hour")
    graph = tab(screen, "graph")
    assert "donate (success)" in graph
    assert "sell (skipped)" in graph


def test_the_form_is_there_at_once_and_a_bad_value_fails_afterwards():
    screen = console(HUMANS, 3)
    for percent, states in (("30", "discount (success)"), ("80", "ask (failed)")):
        screen.open_tab("required_actions")
        fill(screen, {"percent": percent})
        press(screen, "OK", "+1 hour")
        assert "Answered by admin" in page(screen)
        assert states in tab(screen, "graph")
        press(screen, "Reset")


def test_the_timetable_obeys_catchup():
    explorer = widget(TIMETABLES, "airtime.explore(")
    assert str(explorer.diagram()).count("✓") == 3
    fill(explorer, {"catchup": "False"})
    assert str(explorer.diagram()).count("✓") == 1
    assert "2024-01-05 00:00: ✓" in str(explorer.diagram())
    control(explorer, "unpaused").value += 8
    assert "unpaused: Jan 7" in str(explorer.diagram())
    assert "✓" not in str(explorer.diagram())


@pytest.fixture(scope="module")
def own_files():
    cells = [cell.source.partition("\n") for cell in code_cells(read(OWN))]
    return {head.split()[1]: text for head, _, text in cells if head.startswith("%%")}


def test_the_variable_and_the_delta_that_lesson_09_suggests_work(own_files):
    stock, now = own_files["stock"], "2024-01-10"
    hidden = stock.replace('"0 5 * * 2"', 'Variable.get("cron")')
    assert "2024-01-16 05:00" not in str(airtime.explain(hidden, "2.11", now))
    given = airtime.explain(hidden, "2.11", now, variables={"cron": "0 5 * * 2"})
    assert "2024-01-16 05:00" in str(given)
    default = airtime.explain(hidden.replace('"cron"', '"cron", "0 5 * * 2"'), "2.11", now)
    assert "2024-01-16 05:00" in str(default)
    assert "assumed-value" in str(default)
    reorder = "from datetime import timedelta\n" + own_files["reorder"]
    earlier = reorder.replace('"stock"', '"stock", execution_delta=timedelta(hours=1)')
    assert "sensor-date-never" in str(airtime.explain([stock, reorder], now=now))
    assert "sensor-date-never" not in str(airtime.explain([stock, earlier], now=now))


def test_the_box_explains_the_example_and_an_incident(own_files):
    box = widget(OWN, "airtime.paste(")
    press(box, "Use an example", "Try changes with sliders")
    assert control(box, "catchup") and box.report.value
    box.text.value = own_files["green_and_empty"]
    fill(box, {"Version": "3.3"})
    press(box, "Explain")
    assert "default_args" in box.report.value
