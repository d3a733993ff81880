"""Task code: its guard, its limits, what is unknown, and that a replay gives the same rows."""

import textwrap

import pytest

import airtime

HEAD = """
import json, logging, os, random, subprocess, time, uuid
from datetime import datetime, timedelta
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
import warehouse
with DAG("etl", start_date=datetime(2024, 1, 1), schedule=None):
"""
LATER = "2024-01-10 09:30"


def started(body, conf=None, **options):
    said = []
    sim = airtime.Simulation(run_tasks=True, say=said.append, **options)
    sim.said = said
    sim.deploy(HEAD + textwrap.indent(textwrap.dedent(body), "    "))
    sim.unpause("etl")
    sim.trigger("etl", conf=conf)
    return sim


def played(body, **options):
    sim = started(body, **options)
    sim.run_until(LATER)
    return sim


def one_task(code):
    return f"@task\ndef work(ti=None):\n{textwrap.indent(code, '    ')}\nwork()"


def values(sim):
    return [row.value for row in sim.rows("xcoms")]


def states(sim):
    return {row.task_id: row.state for row in sim.rows("task_instances")}


def test_the_log_has_prints_and_only_the_users_frames():
    sim = played(one_task("print('hello')\nlogging.info('%s rows', 3)\njson.loads('{')"))
    log = sim.task_log("etl", 0, "work")
    assert states(sim) == {"work": "failed"}
    assert "hello\nINFO - 3 rows\nTraceback" in log and "json.loads('{')\nJSONDecodeError" in log
    assert log.count('File "') == 1
    with pytest.raises(airtime.AirtimeError, match="no try 2"):
        sim.task_log("etl", 0, "work", try_number=2)


def test_it_changes_nothing_and_sees_the_simulated_clock(tmp_path):
    kept, new = tmp_path / "kept", tmp_path / "new"
    kept.write_text("here")
    code = f"""open({str(new)!r}, "w").write("x")
os.remove({str(kept)!r})
subprocess.run(["touch", {str(new)!r}])
time.sleep(600)
return str(datetime.now())[:16]"""
    sim = played(one_task(code))
    assert list(tmp_path.iterdir()) == [kept]
    assert values(sim) == ["2024-01-10 08:41"]
    assert sim.task_log("etl", 0, "work").count("Not carried out") == 3


@pytest.mark.parametrize(
    "code",
    [
        "while True: pass",
        "try:\n    while True: pass\nexcept BaseException:\n    return 1",
        "return sum(range(10**12))",
        "def deep(): return deep()\ntry: deep()\nexcept Exception: return 1",
        "return 'x' * 10_000_001",
        "ti.xcom_push('big', ['x' * 1000] * 10_001)",
    ],
)
def test_past_a_limit_the_step_stops_and_the_task_has_not_failed(code, monkeypatch):
    monkeypatch.setattr("airtime.loading.sandbox.loops.MAX_STEPS", 2000)
    sim = started(one_task(code))
    with pytest.raises(airtime.AirtimeError, match="not a failure in Airflow"):
        sim.run_until(LATER)
    assert states(sim) == {"work": "running"}


@pytest.mark.parametrize(
    "code",
    [
        "return warehouse.count()",
        "if warehouse.count() > 3: raise ValueError",
        "return timedelta(1) + [1][len(warehouse.rows()) + 5] + None",
        "return Variable.get('absent')",
        "return str(ti.hostname)",
    ],
)
def test_what_rests_on_a_stand_in_is_unknown(code):
    sim = played(one_task(code))
    assert states(sim) == {"work": "success"} and values(sim) == []
    assert any("outcome of work is unknown" in text for text in sim.said)


def test_a_stand_in_that_decides_nothing_leaves_the_outcome_known():
    sim = played(one_task("warehouse.load()\nraise AirflowFailException('no key')"))
    assert states(sim) == {"work": "failed"}


def test_behave_decides_a_branch_on_an_unknown_xcom():
    sim = started("""
        @task.branch
        def choose(text): return "a" if text == "yes" else "b"
        ways = [BashOperator(task_id=name, bash_command="go") for name in "ab"]
        choose(BashOperator(task_id="ask", bash_command="ask").output) >> ways
    """)
    sim.behave("etl", "choose", follows="b")
    sim.run_until(LATER)
    assert (states(sim)["a"], states(sim)["b"]) == ("skipped", "success")


def test_a_variable_is_masked_even_after_it_has_passed_through_an_xcom():
    body = """
        @task
        def fetch(): return Variable.get("token")
        @task
        def use(token, ti=None):
            print(token[::-1])
            ti.xcom_push("same", token == "hunter" + "22secret"[::1])
            ti.xcom_push("turned", token[::-1])
            raise ValueError(token[::-1])
        use(fetch())
    """
    sim = played(body, variables={"token": "qwzx81kkv"})
    views = [sim.rows("xcoms"), sim.sql_rows("select * from xcom"), sim.rows("log")]
    shown = str([*map(list, views), sim.task_log("etl", 0, "use")])
    assert "qwzx81kkv" not in shown and "vkk18xzwq" not in shown
    assert values(sim)[0] == "<token>"


KEEPERS = {
    "global": "seen = []\ndef work(): seen.append(1); return len(seen)",
    "default": "def work(seen=[]): seen.append(1); return len(seen)",
    "class": "class Box: seen = []\ndef work(): Box.seen.append(1); return len(Box.seen)",
    "closure": "def make(seen): return lambda: seen.append(1) or len(seen)\nwork = make([])",
    "argument": "def work(given): given.append(1); return len(given)",
    "conf": "def work(dag_run): dag_run.conf['a'].append(1); return len(dag_run.conf['a'])",
    "params": "def work(params): params['a'].append(1); return len(params['a'])",
}


@pytest.mark.parametrize("code", KEEPERS.values(), ids=KEEPERS)
def test_no_try_leaves_anything_in_memory(code):
    tasks = "\nfor n in 'ab': PythonOperator(task_id=n, python_callable=work, op_kwargs=given)"
    sim = played(f"given = {{'given': []}}\n{code}{tasks}", conf={"a": []})
    sim.undo()
    sim.run_until(LATER)
    assert values(sim) == values(sim.copy()) == [1, 1]


def test_changing_a_pulled_value_leaves_the_xcom():
    sim = played("""
        @task
        def first(): return [1]
        @task
        def second(items, ti=None):
            items.append(2)
            ti.xcom_pull(task_ids="first").append(3)
        second(first())
    """)
    values(sim)[0].append(4)
    assert values(sim) == [[1]]


def test_chance_is_the_same_in_a_replay_and_differs_between_tries():
    sim = played(one_task("return [random.random(), str(uuid.uuid4())]"))
    first = values(sim)
    assert first == values(sim.copy()) != []
    sim.clear("etl", 0)
    sim.run_until("2024-01-10 10:00")
    assert set(values(sim)[0]).isdisjoint(first[0])
    sim.go_back_to(len(sim.steps) - 2)
    assert values(sim) == first


def test_a_continuous_dag_whose_runs_take_no_time_is_refused():
    source = """
from datetime import datetime
from airflow import DAG
from airflow.operators.empty import EmptyOperator
with DAG("etl", start_date=datetime(2024, 1, 1), schedule="@continuous", max_active_runs=1):
    EmptyOperator(task_id="nothing")
"""
    with pytest.raises(airtime.AirtimeError, match="take no time"):
        airtime.play(source)


def test_an_xcom_of_the_wrong_type_fails_the_task_that_it_is_given_to():
    sim = played("""
        from airflow.sensors.external_task import ExternalTaskSensor
        ExternalTaskSensor(task_id="wait", external_dag_id=task(lambda: [1], task_id="name")())
    """)
    assert states(sim) == {"name": "success", "wait": "failed"}


EDITED = """
from datetime import datetime
from airflow import DAG
from airflow.decorators import task
TOP = 1
def helper(n): return n * 1
@task
def source(): return [TOP, helper(1), 1]
@task
def echo(n): return n
with DAG("edited", start_date=datetime(2024, 1, 1), schedule="@daily", catchup=True):
    echo.expand(n=source().map(lambda n: n + 0))
"""


@pytest.mark.parametrize(
    ("old", "new", "total"),
    [("), 1]", "), 5]", 7), ("TOP = 1", "TOP = 3", 5), ("* 1", "* 2", 4), ("+ 0", "+ 1", 6)],
)
def test_a_try_runs_the_newest_code_though_the_dag_looks_the_same(airflow, old, new, total):
    sim = airtime.play(EDITED, airflow=airflow, until="2024-01-02 12:00", run_tasks=True)
    sim.deploy(EDITED.replace(old, new))
    sim.run_until("2024-01-03 12:00")
    newest = sim.rows("dag_runs")[-1].run_id
    echoes = [it.value for it in sim.rows("xcoms") if (it.run_id, it.task_id) == (newest, "echo")]
    assert sum(echoes) == total
