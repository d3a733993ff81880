"""A file is read once, with its own defaults, and each assumption is stated."""

import zipfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from helpers import IMPORTS, LOAD, dag, running

from airtime.loading.choosing import version_for
from airtime.loading.folder import Folder, Memory
from airtime.loading.loader import Loader
from airtime.loading.source import DagFile, as_file, zipped
from airtime.versions import version_named

FILES = Path(__file__).parents[1] / "dag_files"
NOW = datetime(2024, 3, 1, tzinfo=UTC)


def read(source, airflow="2.11", others=(), memory=None, **variables):
    folder, file = Folder(version_named(airflow), variables, memory or Memory()), as_file(source)
    for each in (*others, file):
        folder.save(each, each)
    return folder.read(NOW)[file.name]


def schedule(loaded):
    assert loaded.problem is None
    step = getattr(loaded.dags[0].timetable, "step", None)
    return step and step.expression


def deciding(loaded):
    assert loaded.problem is None
    return {each.name for each in loaded.assumptions if each.decides}


@pytest.mark.parametrize(
    ("name", "version", "cron", "names"),
    [
        ("sdk_var", "3.3", "0 6 * * *", {"cron"}),
        ("var_default", "2.11", "0 6 * * *", {"cron"}),
        ("try_except", "3.3", None, {"enabled"}),
        ("four_conditions", "3.3", "0 0 * * *", {"ENV"}),
        ("real_clock", "3.3", None, set()),
    ],
)
def test_the_version_the_schedule_and_what_decides_it(name, version, cron, names):
    file = as_file(FILES / "reading" / f"{name}.py")
    assert version_for(file, lambda each: read(file, each.name)).name == version
    found = read(file, version)
    assert (schedule(found), deciding(found)) == (cron, names)


@pytest.mark.parametrize("name", ["expand_kwargs", "type_base", "chdir", "py312"])
def test_files_that_airflow_loads(name, airflow):
    assert read(FILES / "reading" / f"{name}.py", airflow).dags


def test_a_name_from_a_newer_python_is_an_assumption():
    (assumed,) = read(FILES / "reading" / "py312.py").assumptions
    assert "itertools.batched at line 2 needs Python 3.12" in assumed.sentence


def test_each_variable_class_has_its_own_name_for_the_default():
    for found in (
        read(FILES / "reading" / "sdk_default_var.py", "3.3"),
        read(dag(top='Variable.get("a", default="b")')),
    ):
        assert found.problem.certain
        assert "Variable.get has no argument" in found.problem.message


X = 'X = os.getenv("X", "@daily")\n'
GET = "def get(name, usual):\n    return Variable.get(name, usual)\n"
CLASS = "class C:\n    def __init__(self, a, b):\n        self.first, self.second = a, b\n"
MAKE = f"def make(name, cron=None, **more):\n    with DAG(name, schedule=cron, start_date=datetime(2024, 1, 1), **more): {LOAD}\n"  # noqa: E501


@pytest.mark.parametrize(
    ("top", "arguments"),
    [
        (X, "schedule=X"),
        (X + "c = {'a': {'cron': X}}", "schedule=c['a'].get('cron')"),
        (X + "c = dict(schedule=X)", "**c"),
        (X + "c = {'schedule': None}\nif X == 'a': c.update(schedule='@daily')", "**c"),
        (X + "c = {}\nif X: c['end_date'] = datetime(2025, 1, 1)", "schedule=None, default_args=c"),
        (
            X + "def f():\n    if X == 'a':\n        return None\n    return '@daily'",
            "schedule=f()",
        ),
        (X + "c: str = X if X else None\nc += ''", "schedule=c"),
        (X + "def f(a=X): return a", "schedule=f()"),
        (X + "c = {'@daily': None}", "schedule=c[X]"),
        (X + "class C:\n    cron = X", "schedule=C.cron"),
        (X + "class C:\n    @property\n    def cron(self): return X", "schedule=C().cron"),
        (X + "match X:\n    case 'a': c = None\n    case _: c = '@daily'", "schedule=c"),
        (X + CLASS, "schedule=C(X, 1).first"),
        (GET + "get('other', 1)", "schedule=get('X', None)"),
        ("", "schedule=None, catchup='X' in os.environ"),
        ("", "schedule=os.getenv('X') or '@daily'"),
        ("", "schedule=os.environ.get('X')"),
        ("try: c = os.environ['X']\nexcept KeyError: c = None", "schedule=c"),
        (X + MAKE + "make('b', X)", "schedule=None"),
        (X + MAKE + "if X == 'a': make('b')", "schedule=None"),
        (X + MAKE + "for n in 'ab':\n    if X != n: continue\n    make(n)", "schedule=None"),
        (MAKE + "for n in Variable.get('X', [], True): make(n)", "schedule=None"),
    ],
)
def test_a_value_that_decides_is_marked(top, arguments):
    assert deciding(read(dag(arguments, top=top))) == {"X"}


@pytest.mark.parametrize(
    ("top", "arguments", "given"),
    [
        (X, "schedule=None, tags=[X]", "env={'a': X}"),
        (X + "c = {'owner': X, 'end_date': None}", "schedule=None, default_args=c", "retries=1"),
        (X + "c = {'cron': None, 'to': X}", "schedule=c['cron']", "owner=c['to']"),
        (X + "c = {}\nif X == 'a': c['retries'] = 3", "schedule=None, default_args=c", "retries=1"),
        (X + "def f(c):\n    if X: return 1", "schedule=None, on_failure_callback=f", "retries=1"),
        (X + CLASS + "c = C(None, X)", "schedule=c.first", "owner=c.second"),
        (GET, "schedule=None", "owner=get('X', 'a')"),
        (X + MAKE + "make('b', tags=[X])", "schedule=None", "retries=1"),
        (
            X + MAKE + "for n, c in {'a': {'cron': None, 't': X}}.items(): make(n, c['cron'])",
            "schedule=None",
            "retries=1",
        ),
        ("", "schedule=None", "retries=int(os.getenv('X'))"),
    ],
)
def test_a_value_that_only_reaches_an_argument_is_stated_but_not_marked(top, arguments, given):
    found = read(dag(arguments, LOAD.replace("bash_c", f"{given}, bash_c"), top=top))
    assert deciding(found) == set()
    assert [each.name for each in found.assumptions] == ["X"]


def test_a_value_is_followed_out_of_a_helper():
    helper = DagFile(
        'import os\nA = os.getenv("A", "@daily")\nB = os.getenv("B", "b")', "shared.py"
    )
    for top, name in [("from shared import A as C", "C"), ("import shared", "shared.A")]:
        found = read(dag(f"schedule={name}", top=top), others=[helper])
        assert deciding(found) == {"A"}
    assert found.assumptions[0].place == "line 2 of shared.py"


@pytest.mark.parametrize(
    "top",
    [
        'c = Variable.get("c", {}, True)\nbucket = c["bucket"]',
        'for n in "ABC":\n    if not os.getenv(n): raise ValueError(n)',
        "import shop\nif shop.is_broken(): raise ValueError",
    ],
)
def test_an_error_from_airtimes_own_choice_is_not_reported(top):
    assert schedule(read(dag(top=top))) == "0 0 * * *"


def test_a_try_around_the_whole_dag_is_not_coping():
    made = 'dag = DAG("a", schedule=None, tags=[Variable.get("t")])'
    assert read(f"{IMPORTS}try:\n    {made}\nexcept Exception: pass").dags


def test_a_supplied_value_is_no_assumption():
    found = read(FILES / "reading" / "var_default.py", cron="0 7 * * *")
    assert (schedule(found), found.assumptions) == ("0 7 * * *", ())


def test_a_simulation_says_what_its_schedule_rests_on():
    sim = running("2.11", dag('schedule=Variable.get("cron", "@daily")'))
    assert "`cron` (line 8) is assumed to be unset" in " ".join(str(sim.why()).split())


@pytest.mark.parametrize(
    "start",
    [
        "rrule.rrule(rrule.DAILY)[0]",
        "rrule.rrulestr('FREQ=DAILY')[0]",
        "utils.today()",
        "pendulum.parse('now')",
        "pendulum.parse('00:00')",
        "pendulum.from_format('00', 'HH')",
        "pendulum.datetime(2024, 2, 1).add(days=pendulum.datetime(2024, 2, 1).diff().in_days())",
        "datetime(2000 + pendulum.date(2000, 1, 1).age, 3, 1)",
    ],
)
def test_libraries_see_only_the_simulated_clock(start):
    found = read(dag(start=start, top="from dateutil import rrule, utils"))
    assert (found.dags[0].restriction.earliest, found.read_clock) == (NOW, "line 8")


def test_modules_are_found_only_where_airflow_looks():
    team = FILES / "folders" / "imports" / "dags" / "team"
    assert schedule(read(team / "shadow.py")) == "0 2 * * *"
    for name in ("sibling", "relative", "viaparent"):
        assert read(team / f"{name}.py").problem.certain


def test_a_project_that_sets_pythonpath_may_import_from_above(tmp_path):
    (tmp_path / "dags").mkdir()
    (tmp_path / "Dockerfile").write_text("ENV PYTHONPATH=/opt/airflow")
    (tmp_path / "dags" / "shared.py").write_text('CRON = "0 2 * * *"')
    (tmp_path / "dags" / "a.py").write_text(
        dag("schedule=CRON", top="from dags.shared import CRON")
    )
    found = read(tmp_path / "dags" / "a.py")
    assert (schedule(found), found.assumptions[0].name) == ("0 2 * * *", "dags")


def test_an_own_package_that_was_not_read_is_named():
    home = FILES / "folders" / "own_package"
    file = as_file(home / "shop" / "dags" / "d.py")
    found = read(file, "3.3")
    assert found.own_packages == (("shop", home.as_posix()),)
    assert "--path" in found.assumptions[0].sentence
    assert "helpers.py" in read(replace(file, packages=(home,)), "3.3").problem.place


def test_a_zipped_file_imports_from_its_zip_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "jobs.zip", "w") as archive:
        archive.writestr("a.py", dag("schedule=CRON", top="from lib.times import CRON"))
        archive.writestr("lib/times.py", 'CRON = "0 2 * * *"')
    (file,) = zipped(tmp_path / "jobs.zip", "jobs.zip")
    assert (file.name, schedule(read(file))) == ("jobs.zip/a.py", "0 2 * * *")


def test_no_state_passes_to_the_next_file():
    dags = FILES / "folders" / "shared_state" / "dags"
    assert read(dags / "a_first.py").dags
    assert read(dags / "b_second.py").dags[0].restriction.catchup is False
    read(dag(top="import mimetypes, errno\nerrno.errorcode[0] = 'x'\nos.environ['A'] = '@daily'"))
    top = "import errno\nassert 0 not in errno.errorcode"
    assert schedule(read(dag("schedule=os.getenv('A')", top=top))) is None


def test_a_text_is_read_once_whatever_else_is_deployed(monkeypatch):
    names, once, memory = [], Loader._once, Memory()
    monkeypatch.setattr(Loader, "_once", lambda *args: names.append(1) or once(*args))
    text = dag("schedule=CRON", top="from shared import CRON")
    helper = DagFile('import os\nCRON = os.getenv("A", "@daily")', "shared.py")
    read(text, others=[helper], memory=memory)
    read(text, others=[DagFile("", "other.py"), helper], memory=memory)
    assert len(names) == 1
    edited = helper.replace("@daily", "0 2 * * *")
    assert schedule(read(text, others=[edited], memory=memory)) == "0 2 * * *"


@pytest.mark.parametrize(
    ("use", "is_read_again"),
    [
        ("", False),
        ("LATER = NOW + timedelta(1)", False),
        ("def f(): return NOW\nBashOperator(task_id='a', bash_command=f'{f()}')", True),
        ("a = BashOperator(task_id='a', bash_command='')\na.bash_command = str(NOW)", True),
        ("class T:\n    def next_dagrun_info(self): return NOW", True),
        ("from airflow.decorators import task\n@task\ndef f(): print(NOW)", True),
        ("assert NOW.year < 2025", True),
    ],
)
def test_a_file_is_read_again_only_for_a_clock_that_it_uses(use, is_read_again):
    found = read(dag(top=f"NOW = datetime.now()\n{use}"))
    assert found.holds_during.covers(NOW.replace(year=2025)) != is_read_again


def test_default_args_pass_by_an_init_that_does_not_name_them(airflow):
    top = "class Mine(BashOperator):\n    def __init__(self, *, name):\n"
    top += "        super().__init__(task_id=name, bash_command='x')"
    found = read(
        dag("schedule=None, default_args={'retries': 4}", "Mine(name='a')", top=top), airflow
    )
    assert found.dags[0].tasks["a"].retries == 4


def test_schedule_interval_wins_even_if_it_is_none():
    found = read(dag("schedule_interval=None, schedule='0 2 * * *'"))
    assert schedule(found) is None
    assert "schedule has no effect" in found.notes[0].text
    assert "not both" in read(dag("schedule_interval='@daily', schedule='@daily'")).problem.message


@pytest.mark.parametrize(
    ("code", "may_make_one"),
    [
        ("@shop.listens_for('a')\ndef f(): ...", False),
        ("class T(shop.Base):\n    x = shop.column()", False),
        ("C = shop.Model(url=Variable.get('url'))", False),
        ("import pydantic\nclass DagPlan(pydantic.BaseModel): ...\nDagPlan()", False),
        ("found = {}\nshop.Download(found)\nfor name in found: dag = DAG(name)", True),
        ("shop.build('sales')", True),
        ("def f(): return shop.build()\nf()", True),
        ("@shop.team_dag()\ndef f(): ...\nf()", True),
        ("made = shop.Pipeline(schedule='@daily')", True),
    ],
)
def test_only_some_unknown_calls_may_make_a_dag(code, may_make_one):
    assert bool(read(f"{IMPORTS}import shop\n{code}").problem) == may_make_one
