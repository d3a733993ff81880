"""Mapped tasks, retries and teardowns, as the pictures, `why` and the console show them."""

import contextlib

import pytest
from conformance import check
from controls import control, page
from recordings import RECORDINGS, read

import airtime
from airtime.common.times import DAY
from airtime.pictures.shapes import WIDTHS, Box, Text

TOP = """
from datetime import datetime, timedelta
from airflow.sdk import DAG, Variable, task
from airflow.providers.standard.operators.bash import BashOperator

with DAG("shop", start_date=datetime(2024, 1, 1), schedule=None, {options}):
"""
MAPPED = """
    @task
    def files():
        return list(range({length}))

    @task
    def load(n):
        print("<b>loading</b>", n)
        if n == 1:
            raise ValueError("<i>bad</i> file")
        return f"<u>{{n}}</u>"

    @task(trigger_rule="all_done")
    def report():
        pass

    start = BashOperator(task_id="start", bash_command="up")
    stop = BashOperator(task_id="stop", bash_command="down").as_teardown(setups=start)
    listed = files()
    start >> listed
    load.expand(n=listed) >> report() >> stop
"""
RETRIED = """
    BashOperator(task_id="fetch", bash_command="get", retries=3, retry_delay=timedelta(minutes=5),
                 execution_timeout=timedelta(minutes=2))
"""


def started(body, options="", behaves=(), **more):
    sim = airtime.Simulation("3.3", now="2024-01-02", say=lambda _: None, **more)
    sim.deploy(TOP.format(options=options) + body)
    for task_id, how in behaves:
        sim.behave("shop", task_id, **how)
    sim.unpause("shop")
    sim.trigger("shop")
    return sim


def mapped(length=3, until="2024-01-02 06:00", run_tasks=True):
    sim = started(MAPPED.format(length=length), run_tasks=run_tasks)
    sim.run_until(until)
    return sim


def texts(picture, width=860):
    layers = picture.at(width).layers
    return [shape.text for _, shapes in layers for shape in shapes if isinstance(shape, Text)]


def test_a_mapped_task_shows_its_count_and_opens_into_its_copies():
    sim = mapped()
    assert {"load [3]", "1 failed, 2 success", "start ↗", "stop ↘"} <= {*texts(sim.graph())}
    assert "copy 1: failed" not in texts(sim.graph())
    assert "copy 1: failed" in texts(sim.graph(copies="load"))
    assert "load [3]: 1 failed. copy 0: 1 success. copy 1: 1 failed." in sim.grid(copies=True).alt
    assert "load, copy 1: failed. load, copy 2: success." in sim.gantt().alt
    with pytest.raises(airtime.AirtimeError, match="laod"):
        sim.graph(copies="laod")


def test_many_copies_fold_and_the_failed_one_keeps_its_row():
    sim = mapped(200)
    for picture in (sim.graph(copies=True), sim.grid(copies=True), sim.gantt()):
        assert picture.at().height < 600
        assert "copy 1: failed" in picture.alt.replace(": 1 failed", ": failed")


@pytest.mark.parametrize(
    ("options", "label", "said"),
    [
        ({"length": 0}, "load [0] (skipped)", "mapped over an empty list"),
        ({"until": "2024-01-02 00:00:30"}, "load [ ] (not expanded yet)", "not expanded yet"),
        ({"run_tasks": False}, "load [?] (copies unknown)", "The state of load is unknown"),
        ({}, "load [3] (1 failed, 2 success)", "has 3 copies: 1 failed, 2 success"),
    ],
)
def test_the_graph_and_why_agree_on_how_a_mapped_task_stands(options, label, said):
    sim = mapped(**options)
    assert label in sim.graph().alt
    assert said in repr(sim.why(task_id="load"))


def test_why_explains_an_exception_a_green_run_and_a_teardown():
    sim = mapped()
    assert "succeeded although" in sim.why(run=-1).sentences[0]
    answer = repr(sim.why(task_id="load", map_index=1))
    assert all(part in answer for part in ("load[1]", "ValueError", "in the log of try 1"))
    assert "It is a teardown" in repr(mapped(until="2024-01-02 00:00:30").why(task_id="stop"))


def test_why_follows_fail_fast_to_the_task_that_failed():
    body = "".join(f'    BashOperator(task_id="{name}", bash_command="go")\n' for name in "ab")
    sim = started(body, "fail_fast=True", [("a", {"fails": 1}), ("b", {"takes": DAY})])
    sim.run_until("2024-01-02 06:00")
    first, second, *_ = sim.why(task_id="b").sentences
    assert "fail_fast=True, and a failed" in first and second.startswith("a in ")
    assert "b: failed: stopped by fail_fast" in sim.gantt().alt


def test_the_gantt_has_a_row_for_each_try_with_its_wait():
    sim = started(RETRIED.replace("minutes=2", "seconds=30"))
    sim.run_until("2024-01-02 00:08")
    assert (
        "fetch, try 1: timed out; waited 5 minutes. fetch, try 2: timed out; waits 5 minutes."
    ) in sim.gantt().alt
    sim.run_until("2024-01-02 06:00")
    assert "fetch, try 4: failed: execution_timeout." in sim.gantt().alt


def test_the_console_shows_one_copy_as_text_and_clears_only_it():
    sim = mapped()
    console = airtime.console(sim)
    console.task.value = "load"
    assert "&quot;&lt;u&gt;2&lt;/u&gt;&quot;" in page(console.open_tab("xcom").box)
    assert "Choose a copy" in page(console.open_tab("task_log").box)
    console.copy.value = 1
    log = page(console.panels["task_log"].box)
    assert "&lt;b&gt;loading&lt;/b&gt; 1" in log and "ValueError: &lt;i&gt;bad" in log
    control(console, "Clear task").click()
    sim.run_until("2024-01-02 07:00")
    tries = [row.try_number for row in sim.rows("task_instances") if row.task_id == "load"]
    assert tries == [1, 2, 1]
    control(console, "Mark task as").click()
    assert "load [3] (3 success)" in sim.graph().alt


def test_supplied_variables_are_masked_in_every_view():
    body = """
    @task
    def leak(ti=None):
        key = Variable.get("key")
        print(key)
        ti.xcom_push("kept", {"inner": [key]})
        raise ValueError(key)
    leak()
"""
    sim = started(body, run_tasks=True, variables={"key": "hunter2-hunter2"})
    sim.run_until("2024-01-02 06:00")
    console = airtime.console(sim)
    pages = {name: page(console.open_tab(name).box) for name in ("xcom", "task_log", "log", "grid")}
    assert "&lt;key&gt;" in pages["xcom"] and "&lt;key&gt;" in pages["task_log"]
    assert "hunter2" not in f"{pages} {sim.why(run=-1)} {sim.gantt().html()}"


@pytest.mark.parametrize(
    "typed", ["{'a': 1}", '{"a": 1', "[1]", '{"a": NaN}', "[" * 100_000], ids=len
)
def test_bad_conf_triggers_nothing_and_stays_in_its_box(typed):
    sim = started(RETRIED)
    console = airtime.console(sim, ["grid", "trigger_conf"])
    control(console, "conf").value = typed
    control(console, "Trigger").click()
    assert "No run was triggered" in console.message.value
    assert len(sim.rows("dag_runs")) == 1 and control(console, "conf").value == typed
    control(console, "conf").value = '{"a": 1}'
    control(console, "Trigger").click()
    assert sim.rows("dag_runs")[-1].conf == {"a": 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for name, (path, _) in RECORDINGS.items() if path.parent.name == "tasks"]
)
def test_every_view_copes_with_every_step_of_a_recording(name):
    scenario, _ = read(*RECORDINGS[name])
    options = {key: scenario[key] for key in ("now", "config", "run_tasks") if key in scenario}
    sim = airtime.Simulation(RECORDINGS[name][1], say=lambda _: None, **options)
    for step in scenario["steps"]:
        with contextlib.suppress(airtime.Refused):
            check.perform(sim, step)
        for dag_id, row in sim.db.dags.items():
            answers, pictures = [sim.why(dag_id)], [sim.grid(dag_id, copies=True)]
            for run in list(row.runs.values())[-1:]:
                pictures += [
                    sim.graph(dag_id, run.run_id, copies=True),
                    sim.gantt(dag_id, run.run_id),
                ]
                answers.append(sim.why(dag_id, run=run.run_id))
                for ti in run.instances():
                    assert ti.task_id in pictures[-1].alt
                    for index in {None, ti.map_index}:
                        answers.append(sim.why(dag_id, None, run.run_id, ti.task_id, index))
            assert not any("lost track" in repr(answer) for answer in answers)
            assert all(map(stays_inside, pictures))
    if sim.db.dags:
        assert all(sim.timeline(dag_id).alt for dag_id in sim.db.dags)
        assert sim.slots().alt and sim.across().alt
        console = airtime.console(sim)
        for tab in console.panels:
            assert page(console.open_tab(tab).box) and "bug" not in console.message.value


def stays_inside(picture):
    return all(
        shape.x + shape.width <= width + 1
        for width in WIDTHS
        for _, shapes in picture.at(width).layers
        for shape in shapes
        if isinstance(shape, Box)
    )
