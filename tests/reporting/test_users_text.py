"""A user's text stays text: it cannot control a terminal, or pass for one of airtime's marks."""

import pytest
from helpers import dag, running

import airtime
from airtime.reporting.tables import BY_NAME

CODES = "\x1b[2J\x07\x9b\u202e\u2028\r"
TYPED = repr(CODES)[1:-1]
TOP = """\
from airflow.providers.standard.operators.hitl import ApprovalOperator
from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
from airflow.sdk import Asset
"""
TASKS = f"""
    BashOperator(task_id="load", bash_command="load {TYPED}", outlets=[Asset("x{TYPED}")])
    BashOperator(task_id="stuck", bash_command="x", pool="p{TYPED}")
    ExternalTaskSensor(task_id="wait", external_dag_id="o{TYPED}")
    ApprovalOperator(task_id="ask", subject="{TYPED}")
"""
BROKEN = f'# airflow dag\nraise ValueError("{TYPED}")  # \x1b[1m'


def test_control_characters_are_spelt_out_wherever_they_are_shown():
    said = []
    sim = airtime.Simulation("3.3", "2024-01-01", say=said.append)
    sim.deploy(dag(tasks=TASKS, top=TOP), f"a{CODES}.py")
    sim.deploy(BROKEN, f"b{CODES}.py")
    sim.set_pool(f"z{CODES}", 1)
    sim.behave(CODES, CODES)
    sim.unpause("sales")
    sim.run_until("2024-01-01 01:00")
    with pytest.raises(airtime.Refused) as refusal:
        sim.remove("missing.py")
    report = airtime.explain(BROKEN)
    shown = [*said, refusal.value, report, *report.findings, *sim.files.values()]
    shown += [sim.why(), *sim.why(run=0).sentences, sim.sql("select * from slot_pool")]
    shown += [sim.import_errors.message, sim.log.tail(50), sim.pools.iloc[-1]]
    shown += [*map(sim.rows, BY_NAME), *(getattr(sim, name) for name in BY_NAME)]
    for each in shown:
        text = str(each) + repr(each) + getattr(each, "_repr_html_", str)()
        assert not set(text) & set("\x1b\x07\x9b\u202e\u2028\r"), type(each)
    assert f"load {TYPED}" in str(sim.rows("task_instances", "rendered"))
    assert (f"load {CODES}",) in list(sim.rows("task_instances", "rendered"))


@pytest.mark.parametrize("text", ["⟨", "a ⟨b⟩", "⟨Variable 'a' at line 8⟩"])
@pytest.mark.parametrize("top", ["", 'other = Variable.get("a")'])
def test_an_angle_bracket_is_not_a_stand_in(airflow, text, top):
    tasks = f"""
        BashOperator(task_id="load", bash_command={text!r}, pool={text!r})
        ExternalTaskSensor(task_id="wait", external_dag_id={text!r})
    """
    top += "\nfrom airflow.sensors.external_task import ExternalTaskSensor"
    schedule = f'schedule="@daily" if len({text!r}) == {len(text)} else None, catchup=True'
    sim = running(airflow, dag(schedule, tasks, top=top))
    answer = str(sim.why(run=0))
    assert f"there is no pool called {text}." in answer
    assert f"There is no DAG called {text}." in answer
    assert "unknown" not in answer


@pytest.mark.parametrize("change", ["", ".lower()", "[:1]", ".replace(' ', '_')"])
def test_a_real_stand_in_is_still_found_beside_one(airflow, change):
    top = f"""cron = f"{{Variable.get('cron')}}⟨"{change}"""
    sim = airtime.Simulation(airflow, say=lambda _: None)
    sim.deploy(dag("schedule=cron", top=top))
    assert "is unknown" in sim.remarks[0].text


def test_a_stand_in_is_shown_in_angle_brackets_and_nothing_more():
    sim = running(
        source=dag(tasks="""BashOperator(task_id="a", bash_command=f"x {Variable.get('a')}")""")
    )
    assert sim.rows("task_instances")[0].rendered == "x ⟨Variable 'a' at line 9⟩"
