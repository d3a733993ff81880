"""A marker is supplied by every route, and then looked for in everything that the kit says."""

import base64
import json
import random
import string
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import ipywidgets
import pytest

import airtime
from airtime import cli
from airtime.analysis import github
from airtime.common.errors import AirtimeError
from airtime.common.secrets import Secrets
from airtime.widgets.paste import Paste

NOW = "2024-03-01"
DICE = random.Random(21)
LETTERS = "".join(DICE.choices(string.ascii_lowercase, k=10))
MARKER = f"{LETTERS[:5]}Q7/{LETTERS[5:]}+'Z9"
NUMBER = DICE.randrange(10**7, 10**8) * 10 + 7
VARIABLES = {
    "a": MARKER,
    "word": LETTERS,
    "n": NUMBER,
    "cfg": {"login": {"name": MARKER}, "hosts": [LETTERS], LETTERS[::-1]: 1},
    "long": MARKER * 40,
}
VALUES = [
    'Variable.get("a")',
    'os.environ["word"]',
    'Variable.get("a").upper()',
    'Variable.get("a")[1:-2]',
    'Variable.get("word")[::-1]',
    'Variable.get("a").split("/")[1]',
    'repr(Variable.get("a"))',
    'quote(Variable.get("a"), safe="")',
    'base64.b64encode(Variable.get("a").encode()).decode()',
    'Variable.get("word").encode().hex()',
    'str(int(Variable.get("n")) * 3)',
    'Variable.get("cfg")',
    'Variable.get("cfg", deserialize_json=True)["hosts"][0]',
    'list(Variable.get("cfg", deserialize_json=True))[2]',
    'Variable.get("long")',
    'conf.get("smtp", "login")',
]
FORMS = [
    *(MARKER, LETTERS, LETTERS[::-1], quote(MARKER, safe=""), LETTERS.encode().hex()),
    *(base64.b64encode(MARKER.encode()).decode(), str(NUMBER), str(NUMBER * 3)),
]
# Each is the code above the DAG, the DAG's own arguments, or a task.
USES = [
    {"top": "raise ValueError(f'cannot use {v} here')"},
    {"top": "assert not v, v"},
    {"top": "sys.exit(v)"},
    {"top": "int(v + 'x')"},
    {"top": "{}[v]"},
    {"top": "getattr(1, v)"},
    {"top": "open(v).read()"},
    {"top": "os.path.exists(v) and open(v).read()"},
    {"top": "subprocess.run(['curl', v])"},
    {"top": "print('using', v)"},
    {"top": "Variable.get(v)", "dag": "schedule=Variable.get(v)"},
    {"top": "import vault", "dag": "schedule=vault.read(v)"},
    {"top": "import vault", "dag": "schedule=getattr(vault, v)()"},
    {"top": "importlib.import_module('airflow.' + v)"},
    {"top": "importlib.import_module('x' + v)"},
    {"top": "os.getenv(v, 'x')"},
    {"top": "pendulum.parse(v + 'x')"},
    {"top": "pendulum.timezone(v)"},
    {"top": "datetime.strptime('2024' + v, '%Y')"},
    {"dag": "schedule=v"},
    {"dag": "schedule=f'0 {v} * * *'"},
    {"dag": "schedule='@daily', default_args=v"},
    {"dag": "schedule='@daily', max_active_runs=v"},
    {"dag": "schedule='@daily', **{v: 1}"},
    {"dag": "schedule=[Dataset(f's3://me:{v}@bucket/x')]"},
    {"task": "BashOperator(task_id=v + '!', bash_command='load')"},
    {"task": "BashOperator(task_id='t', bash_command='load', trigger_rule=v)"},
    {"task": "BashOperator(task_id='t', bash_command='load', start_date=v + 'x')"},
    {"task": "BashOperator(task_id='t', bash_command='load', **{v: 1})"},
    {"task": "BashOperator(task_id='t', bash_command='load {{ ds }} --key ' + v)"},
    {"task": "BashOperator(task_id='t', bash_command=v + ' {{ execution_date }}')"},
    {"task": "BashOperator(task_id='t', bash_command='load {{ ds }}', env={'K': v})"},
    {"task": "BashOperator(task_id='t', bash_command='load {{ x' + v + ' }}')"},
    {"task": "BashOperator(task_id='t', bash_command=f'bash {v} load.sh')"},
    {
        "task": "BashOperator(task_id='t', params={'k': v}, "
        "bash_command='x {{ ds ~ params.k|upper }}')"
    },
    {"task": "DateTimeSensor(task_id='t', target_time=v + 'x')"},
    {
        "task": "ExternalTaskSensor(task_id='t', external_dag_id='d', "
        "execution_date_fn=lambda _: {}[v])"
    },
]
FILE = """\
import base64, importlib, os, subprocess, sys
from datetime import datetime
from urllib.parse import quote
import pendulum
from airflow import DAG
from airflow.configuration import conf
from airflow.datasets import Dataset
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from airflow.sensors.date_time import DateTimeSensor
from airflow.sensors.external_task import ExternalTaskSensor
v = {value}
{top}
with DAG("d", start_date=datetime(2024, 2, 26), catchup=False, {dag}):
    {task}
"""
PLAIN = {"top": "", "dag": "schedule='0 6 * * *'", "task": "pass"}
SUPPLIED = {"variables": VARIABLES, "config": {"smtp.login": MARKER}}


def leaks(said):
    """Any five characters in a row count."""
    pieces = {form[at : at + 5].lower() for form in FORMS for at in range(len(form) - 4)}
    return [line for line in said.splitlines() if any(piece in line.lower() for piece in pieces)]


def printed(answer):
    page = answer._repr_html_() if hasattr(answer, "_repr_html_") else answer._repr_mimebundle_()
    return f"{answer}\n{json.dumps(answer.data(), indent=1)}\n{page}"


def all_that_is_said(source):
    def explained():
        report = airtime.explain(source, "2.11", NOW, **SUPPLIED)
        lines = [*github.annotations(report), *map(str, report.findings), str(report.problem)]
        return "\n".join([printed(report.with_notes()), str(report.patched), *lines])

    def compared():
        return printed(airtime.compare(source, source, NOW, "upgrade", **SUPPLIED))

    def simulated():
        sim = airtime.Simulation("2.11", NOW, **SUPPLIED)
        sim.deploy(source)
        return str(sim.remarks)

    for ask in (explained, compared, simulated):
        try:
            yield ask()
        except AirtimeError as error:
            yield str(error)


def check(use, values, capsys):
    for value in values:
        said = "\n".join(all_that_is_said(FILE.format(value=value, **PLAIN | use)))
        assert not leaks("\n".join([said, *capsys.readouterr()])), value


def name_of(use):
    return " ".join(use.values())


@pytest.mark.parametrize("use", USES, ids=name_of)
def test_no_use_of_a_value_shows_it(use, capsys):
    check(use, random.Random(name_of(use)).sample(VALUES, 2), capsys)


@pytest.mark.slow
@pytest.mark.parametrize("use", USES, ids=name_of)
def test_no_use_of_any_form_of_a_value_shows_it(use, capsys):
    check(use, VALUES, capsys)


@pytest.mark.parametrize("command", ["explain", "compare"])
@pytest.mark.parametrize(
    ("options", "content"),
    [
        (["--var", f"a:{MARKER}"], ""),
        (["--var", f"a:{MARKER}=="], ""),
        (["--var", "a", MARKER], ""),
        (["--var", "a=my", MARKER], ""),
        (["--vra", f"a={MARKER}"], ""),
        (["--config", f"core.fernet_key:{MARKER}"], ""),
        (["--config", f"database.conn:db://me:{MARKER}@host?ssl=1"], ""),
        (["--config", f"core.fernet_key={MARKER}"], ""),
        (["--config", f"core.parallelism={MARKER}"], ""),
        (["--config", "given"], f"[core]\nfernet_key = {MARKER}\n"),
        (["--config", "given"], f"[core]\nparallelism = 1\n  key = {MARKER}\n"),
        (["--config", "given"], f"[core]\n{MARKER}\n"),
        (["--config", "given"], f"[core]\n{MARKER}=\n"),
        (["--config", "given"], f"key = {MARKER}\n"),
        (["--variables", json.dumps({"a": MARKER})], ""),
        (["--variables", "given"], f'{{"a": "{MARKER}'),
        (["--variables", "given"], f'["{MARKER}"]'),
    ],
)
def test_a_mistyped_option_is_not_repeated(
    command, options, content, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "given").write_text(content)
    (tmp_path / "d.py").write_text(FILE.format(value="1", **PLAIN))
    files = ["d.py", "--now"] if command == "explain" else ["d.py", "d.py", "--at"]
    with suppress(SystemExit):
        cli.main([command, *files, NOW, *options])
    said = "\n".join(capsys.readouterr())
    assert said.strip()
    assert not leaks(said)


def test_a_value_is_shown_by_its_name_and_the_authors_words_stay():
    use = {"top": "raise ValueError(f'cannot use {v} here')"}
    report = airtime.explain(FILE.format(value=VALUES[0], **PLAIN | use), "2.11", NOW, **SUPPLIED)
    assert "ValueError: cannot use <a> here" in str(report)


def test_short_values_and_schedules_change_no_other_text():
    source = FILE.format(value="os.environ['ENV'] + Variable.get('n')", **PLAIN)
    plain = airtime.explain(source, "2.11", NOW, variables={"ENV": "x", "n": "y"})
    variables = {"ENV": "prod", "n": "1", "level": "warning", "cron": "0 6 * * *", "day": NOW}
    variables |= {"password": "error", "cfg": {"data_interval_start": "next_runs"}}
    assert printed(airtime.explain(source, "2.11", NOW, variables=variables)) == printed(plain)


def test_hide_finds_the_parts_of_a_value_in_nested_data():
    secrets = Secrets({"cfg": '{"password": "swordfish"}', "url": "db://me:s3cret@host"})
    data = {"SWORDFISH": ["not s3cret", 1, None]}
    assert secrets.hide_in(data) == {"<cfg>": ["not <url>", 1, None]}


def test_the_form_and_the_explorer_show_no_value():
    def parts(widget):
        yield widget
        for child in getattr(widget, "children", ()):
            yield from parts(child)

    def texts(widget):
        return [str(getattr(part, "value", "")) for part in parts(widget) if part is not box]

    for use in (USES[0], {"task": "BashOperator(task_id='t', bash_command=v + ' {{ ds }}')"}):
        source = FILE.format(value=VALUES[2], **PLAIN | use)
        form = Paste()
        box = form.variables
        buttons = [each for each in parts(form) if isinstance(each, ipywidgets.Button)]
        for typed in (f"a={MARKER}", f"a:{MARKER}"):
            form.text.value, form.variables.value = source, typed
            buttons[0].click()
            said = "\n".join(texts(form))
            assert "NAME=value" in said if ":" in typed else "&lt;" in said
            assert not leaks(said)
        try:
            said = "\n".join(texts(airtime.explore(source, variables=VARIABLES)))
        except AirtimeError as error:
            said = str(error)
        assert not leaks(said)


@pytest.mark.parametrize("schedule", ["v", "f'{v[:2]} 6 * * *'", "'0 6 * * *', description=v"])
def test_a_patch_never_has_a_value(schedule):
    use = {
        "dag": f"schedule={schedule}",
        "task": "BashOperator(task_id='t', bash_command='load {{ ds }}')",
    }
    source = FILE.format(value="Variable.get('cron')", **PLAIN | use)
    report = airtime.explain(source, "2.11", NOW, variables={"cron": "47 5 * * *"})
    assert "47" not in (report.patched or "")
    assert report.patched or "description" not in schedule


@pytest.mark.parametrize("name", ["leak_default_args_str.py", "leak_exists.py"])
def test_a_variables_file_stays_out_of_the_report(name, capsys):
    folder = Path(__file__).parent / "dag_files" / "secrets"
    cli.main(["explain", str(folder / name), "--notes", "--variables", str(folder / "vars.json")])
    said = capsys.readouterr().out
    assert "<cfg>" in said
    assert "SECRET" not in said
