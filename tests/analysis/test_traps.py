"""What explain finds in templates and callables, and that its advice works."""

import json
from datetime import UTC, datetime

import pytest
from helpers import ROOT, dag, project_of, running

import airtime
from airtime.analysis.names import mentions
from airtime.analysis.rules import findings
from airtime.analysis.rules.coverage import checked, unchecked
from airtime.loading.catalogue.old_names import OLD_NAMES
from airtime.versions import AIRFLOW_2, AIRFLOW_3

NOW = datetime(2024, 1, 10, 12, tzinfo=UTC)
DAILY = 'schedule="@daily", catchup=False'
PYTHON = "from airflow.operators.python import PythonOperator, get_current_context\n"
PYTHON += "from airflow.decorators import task\n"  # a function after these is on line 9
CALL = 'PythonOperator(task_id="a", python_callable=load)'
SQL = "from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator as Q"
BERLIN = 'pendulum.datetime(2024, 1, 1, tz="Europe/Berlin")'


def case_of(source, version="3.3"):
    return project_of(source, version, NOW).files[0].dags[0]


def traps(case):
    return [each for each in findings(case.project) if not each.code.startswith("upgrade-")]


def found(source, version="3.3"):
    return [(trap.code, trap.severity, trap.line) for trap in traps(case_of(source, version))]


def bash(command, arguments=DAILY, **more):
    return dag(arguments, f'BashOperator(task_id="a", bash_command={command!r})', **more)


@pytest.mark.parametrize(
    ("version", "command", "code", "words"),
    [
        ("2.11", "{{ ds }", "broken-template", "fails in every run"),
        ("3.3", "{{ dss }}", "broken-template", "Did you mean ds?"),
        ("2.11", "{{ macros.ds_add(ds_nodash, 1) }}", "broken-template", "does not match"),
        ("2.11", "{{ dag_run.logical_date.add(days=1) }}", "broken-template", "no attribute 'add'"),
        ("3.3", "{{ dag_run.conf['day'] }}", "broken-template", "empty conf"),
        ("3.3", "{{ prev_data_interval_start_success | ds }}", "broken-template", "has succeeded"),
        ("3.3", "{{ var.value.a }} {{ params.a }}", "broken-template", "no attribute 'a'"),
        ("3.3", "{{ test_mode }}", "missing-name", "knows of no replacement for test_mode"),
        ("3.3", "{{ dag_run.external_trigger }}", "missing-name", "'operator_triggered'"),
        ("3.3", "{% if false %}{{ conf }}{% endif %}", "missing-name", "is reached"),
        ("2.11", "{{ triggering_asset_events }}", "missing-name", "triggering_dataset_events"),
        ("2.11", "bash /opt/load.sh", "template-not-found", "a space"),
    ],
)
def test_a_template_that_fails_is_an_error(version, command, code, words):
    (trap,) = traps(case_of(bash(command), version))
    assert (trap.code, trap.severity, trap.line) == (code, "error", 9)
    assert words in trap.sentence


@pytest.mark.parametrize(
    "source",
    [
        bash("{{ ti.xcom_pull(task_ids='b')['rows'] | int + 1 }}"),
        bash("{{ macros.ds_add(ds, var.json.a.days) }} {{ conn.db.host }} {{ 3 - var.value.n }}"),
        bash("{{ macros.plugin.day(ds) | ds }}"),
        bash(
            "{{ f(ds).x }} {{ (ds | g).y }}",
            DAILY + ", user_defined_macros={'f': len}, user_defined_filters={'g': len}",
        ),
        bash("{{ f(ds) }}", DAILY + ", user_defined_macros=MACROS", top="from ours import MACROS"),
        bash("{{ dag_run.conf['day'] }} {{ params.day }}", "schedule=None"),
        bash("{{ dss }}", DAILY + ", template_undefined=jinja2.Undefined", top="import jinja2"),
        bash("bash /opt/load.sh "),
        dag(DAILY, 'BashOperator(task_id="a", bash_command="{{ params.%s }}" % Variable.get("p"))'),
        dag(
            'schedule="0 9 1-5 * 1#1", catchup=False', 'BashOperator(task_id="a", bash_command="a")'
        ),
    ],
)
def test_what_may_well_work_is_no_trap(source, airflow):
    assert found(source, airflow) == []


def test_an_unknown_operators_template_is_only_a_guess():
    source = dag(DAILY, 'Q(task_id="a", sql="{{ dss }}", more="{{ prev_ds }}")', top=SQL)
    both = traps(case_of(source))
    assert [(trap.severity, " If " in trap.text) for trap in both] == [
        ("warning", True),
        ("note", True),
    ]


def test_a_finding_cites_its_own_line_and_never_a_comment():
    tasks = """
        # load {{ execution_date }}
        BashOperator(task_id="a", bash_command="load {{ execution_date }}")
        BashOperator(
            task_id="b",  # load {{ execution_date }}
            bash_command="load {{ execution_date }}",
        )
        BashOperator(task_id="c", bash_command=LONG)
    """
    source = dag(DAILY, tasks, top='LONG = """\n{{ ds }}\n{{ dss }}\n"""')
    assert sorted(place for *_, place in found(source)) == [9, 13, 16]


def test_template_files_are_read(tmp_path):
    (tmp_path / "sql").mkdir()
    (tmp_path / "sql" / "a.sql").write_text("select 1\nwhere day = '{{ next_ds }}'")
    (tmp_path / "b.sh").write_text("\n\nload {{ dss }}")
    tasks = 'Q(task_id="a", sql="a.sql")\nQ(task_id="c", sql="c.sql")\n'
    tasks += 'BashOperator(task_id="b", bash_command="b.sh")'
    searched = f"{DAILY}, template_searchpath=[{str(tmp_path / 'sql')!r}]"
    (tmp_path / "s.py").write_text(dag(searched, tasks, top=SQL))
    assert found(tmp_path / "s.py") == [
        ("broken-template", "error", 3),
        ("missing-name", "warning", 2),
    ]
    case = case_of(tmp_path / "s.py")
    assert "2 template files rendered for the first scheduled run" in checked(case)
    assert unchecked(case) == ["the template file c.sql, which was not found here (line 10)"]


@pytest.mark.parametrize(
    ("function", "tasks", "severity", "line"),
    [
        ("def load(**c):\n    c['execution_date']", CALL, "error", 10),
        ("def load(**c):\n    c.get('prev_ds')", CALL, "warning", 10),
        ("def load(execution_date): pass", CALL, "error", 9),
        ("def load(next_ds=None): pass", CALL, "warning", 9),
        ("def load(dag_run):\n    dag_run.execution_date", CALL, "error", 10),
        ("def load(**c):\n    run = c['dag_run']\n    run.external_trigger", CALL, "error", 11),
        ("def load(**c):\n    day(c)\ndef day(x):\n    x['next_ds']", CALL, "error", 12),
        ("@task\ndef load():\n    get_current_context()['conf']", "load()", "error", 11),
        ("load = lambda **c: c['ti'].execution_date", CALL, "error", 9),
        (
            "def tell(c):\n    c['execution_date']",
            'BashOperator(task_id="a", bash_command="a", on_failure_callback=[tell])',
            "warning",
            10,
        ),
        (
            "class Own(BashOperator):\n    def execute(self, c):\n        c['prev_ds']",
            'Own(task_id="a", bash_command="a")',
            "error",
            11,
        ),
    ],
)
def test_a_callable_is_read_for_names_that_the_version_lacks(function, tasks, severity, line):
    source = dag(DAILY, tasks, top=PYTHON + function)
    assert found(source) == [("missing-name", severity, line)]
    assert found(source, "2.11") == []


@pytest.mark.parametrize(
    ("function", "tasks"),
    [
        ("def load(execution_date): pass", CALL[:-1] + ", op_kwargs={'execution_date': 1})"),
        ("def load(**c): c['prev_ds']", CALL[:-1] + ", op_kwargs={'prev_ds': 1})"),
        ("@task\ndef load(conf, **c): c['dag_run'].conf", "load({})"),
        ("def load(**c):\n    if 'next_ds' in c: c['next_ds']", CALL),
        ("def load(**c): c.get('logical_date') or c['execution_date']", CALL),
        ("def load(**c):\n    try: c['next_ds']\n    except KeyError: pass", CALL),
        ("def load(**c):\n    row = {}\n    row['execution_date']  # c['next_ds']", CALL),
    ],
)
def test_a_name_that_is_the_callables_own_is_no_trap(function, tasks):
    assert found(dag(DAILY, tasks, top=PYTHON + function)) == []


def test_a_callable_from_a_missing_module_is_said_to_be_unchecked():
    case = case_of(dag(DAILY, CALL, top=PYTHON + "from ours import load"))
    assert checked(case) == ["the schedule and its dates"]
    assert unchecked(case) == ["python_callable, whose code could not be read (line 11)"]


@pytest.mark.parametrize("limit", ["runs", "tasks"])
def test_a_limit_of_zero_is_named_before_any_warning(limit, airflow):
    source = bash("{{ macros.datetime.now() }}", f"{DAILY}, max_active_{limit}=0")
    assert found(source, airflow) == [
        (f"no-room-for-{limit}", "error", 8),
        ("reads-the-clock", "note", 9),
    ]


@pytest.mark.parametrize("name", sorted(OLD_NAMES.keys() - {"dag_run.external_trigger"}))
def test_real_airflow_3_gives_the_advice_the_old_names_value(name):
    old, new = (
        json.loads((ROOT / "tests" / "templates" / f"{version}.json").read_bytes())["cases"]
        for version in ("2.11", "3.3")
    )
    (mention,) = mentions.lost_names(case_of(bash("{{ %s }}" % name)).dag, AIRFLOW_3)  # noqa: UP031
    scheduled = slice(2)
    assert new[f"{{{{ {mention.replacement} }}}}"][scheduled] == old[f"{{{{ {name} }}}}"][scheduled]


def test_the_advice_for_external_trigger_holds_in_a_run_that_a_task_triggers():
    def loads(version, condition):
        top = "from airflow.operators.trigger_dagrun import TriggerDagRunOperator"
        source = bash(f"{{{{ 'full' if {condition} else 'delta' }}}}", top=top)
        source += '\nwith DAG("parent", start_date=datetime(2024, 1, 1), schedule="@once"):\n'
        source += '    TriggerDagRunOperator(task_id="go", trigger_dag_id="sales")\n'
        sim = airtime.Simulation(version, NOW, say=lambda _: None)
        sim.deploy(source)
        for name in ("sales", "parent"):
            sim.unpause(name)
        sim.run_until("2024-01-10 18:00")
        return [run.tasks["a"].rendered for run in sim.db.dags["sales"].runs.values()]

    old = "dag_run.external_trigger"
    assert loads("3.3", OLD_NAMES[old]) == loads("2.11", old) == ["delta", "full"]


def commands(source, version):
    config = {"scheduler.create_cron_data_intervals": True}
    sim = airtime.Simulation(version, "2024-03-27", config, say=lambda _: None)
    sim.deploy(source)
    sim.unpause("sales")
    sim.run_until("2024-04-03")
    return [run.tasks["a"].rendered for run in sim.db.dags["sales"].runs.values()]


@pytest.mark.parametrize(
    "schedule", ['"0 */6 * * *"', '"30 0 * * *"', '"@weekly"', '"@monthly"', "timedelta(hours=36)"]
)
@pytest.mark.parametrize("start", ["datetime(2024, 1, 1)", BERLIN])
def test_the_advice_for_the_previous_date_follows_the_schedule(schedule, start):
    command = "{{ prev_ds }} {{ prev_execution_date }} {{ next_ds_nodash }}"
    source = bash(command, f"schedule={schedule}, catchup=True", start=start)
    lost = mentions.lost_names(case_of(source, "2.11").dag, AIRFLOW_3)
    if start == BERLIN and "*/6" in schedule:  # one gap is five hours, when the clocks change
        assert [bool(mention.replacement) for mention in lost] == [False, False, True]
        return
    edited = mentions.renamed(source, {mention.use.name: mention.replacement for mention in lost})
    edited = edited.replace("bash_command='", 'bash_command="').replace("}}')", '}}")')
    before = commands(source, "2.11")
    assert before[0]
    assert commands(edited, "3.3") == before


def test_nothing_is_offered_for_the_previous_date_of_an_uneven_schedule():
    source = bash("{{ prev_ds }}", 'schedule="0 6 * * 1-5", catchup=False')
    (mention,) = mentions.lost_names(case_of(source, "2.11").dag, AIRFLOW_3)
    assert mention.replacement is None
    assert mention.advice.startswith("Airflow 3 has no exact replacement for it on this schedule.")
    assert mentions.lost_names(case_of(source, "2.11").dag, AIRFLOW_2) == []


def test_a_command_that_ends_like_a_file_fails_in_a_simulation_too(airflow):
    assert set(running(airflow, bash("bash load.sh")).task_instances.state) == {"failed"}


def test_rendering_calls_nothing_of_the_users(tmp_path):
    marker = tmp_path / "called"
    top = f"class Log:\n    def write(self): open({str(marker)!r}, 'w').close()"
    task = 'BashOperator(task_id="a", bash_command="{{ params.a[0].write() }}", params=P)'
    assert found(dag(DAILY, task, top=top + "\nP = {'a': [Log()]}"), "2.11") == []
    assert not marker.exists()


def test_loops_within_loops_end():
    loop = "{% for n in range(90000) %}"
    assert found(bash(3 * loop + 3 * "{% endfor %}")) == []


def test_a_command_is_taken_for_a_file_only_where_the_endings_are_known():
    top = f"{SQL}\nclass Own(Q):\n    template_fields = ('command',)"
    assert found(dag(DAILY, 'Own(task_id="a", command="bash load.sh")', top=top)) == []
