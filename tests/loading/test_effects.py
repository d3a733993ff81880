"""Reading a DAG file changes nothing outside the simulation, and takes no time."""

import calendar
import decimal
import http.server
import json
import logging
import os
import subprocess
import sys
import threading
from pathlib import Path

import pendulum
import pytest
import yaml
from helpers import dag, problem, running

import airtime
from airtime import cli
from airtime.loading import loader
from airtime.loading.sandbox import loops

NOW = "2024-01-10 08:30"
EFFECTS = [
    ('import shutil\nif os.environ["RESET"] == "yes": shutil.rmtree("kept")', "shutil.rmtree"),
    ('import shutil\nif os.path.exists("flag"): shutil.rmtree("kept")', "shutil.rmtree"),
    ('os.system("touch new")', "os.system"),
    ('os.mkdir("new")', "os.mkdir"),
    ('os.rename("kept", "new")', "os.rename"),
    ('from os import remove\nremove("kept/file")', "os.remove"),
    ('os.open("new", os.O_CREAT)', "os.open"),
    ('with open("kept/file", "a") as log: print("x", file=log)', "open"),
    ('import io\nio.open("kept/file", "w")', "open"),
    ('import io\nio.FileIO("kept/file", "w").write(b"x")', "FileIO"),
    ('import codecs\ncodecs.open("new", "w", "utf-8").write("x")', "open"),
    ('import json\njson.dump({}, open("new", "w"))', "open"),
    ('from pathlib import Path\nPath("new").write_text("x")', "Path.write_text"),
    ('from pathlib import Path\nfor p in Path("kept").iterdir(): p.unlink()', "Path.unlink"),
    ('from pathlib import Path\n(Path.cwd() / "new").mkdir()', "Path.mkdir"),
    ('from pathlib import Path\ngetattr(Path("new"), "touch")()', "touch"),
    ('import sqlite3\nsqlite3.connect("new").execute("create table t (a)")', "sqlite3.connect"),
    ('import gzip\ngzip.open("new", "wt").write("x")', "gzip.open"),
    ('import tempfile\ntempfile.mkdtemp(dir=".")', "tempfile.mkdtemp"),
    ('import subprocess\nsubprocess.run(["touch", "new"], check=True)', "subprocess.run"),
    ("import threading\nthreading.Timer(60, print).start()", "threading.Timer"),
    ("import multiprocessing\nmultiprocessing.Pool(2)", "multiprocessing.Pool"),
    ("import atexit\natexit.register(os.remove, 'kept/file')", "atexit.register"),
    ('eval("os.mkdir")("new")', "os.mkdir"),
    ("exec(\"import os; os.mkdir('new')\", {})", "os.mkdir"),
    ('__import__("os").mkdir("new")', "os.mkdir"),
    ('import importlib\nimportlib.import_module("shutil").rmtree("kept")', "shutil.rmtree"),
    ('import glob\nglob.os.mkdir("new")', "os.mkdir"),
    ('Variable.set("last", "now")', "Variable.set"),
    ("name = input()", "input"),
]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept" / "file").write_text("data")
    monkeypatch.chdir(tmp_path)
    return lambda: {path: path.is_file() and path.read_text() for path in tmp_path.rglob("*")}


def first_start(source, **options):
    report = airtime.explain(source, "3.3", NOW, **options).data()
    return report["problem"] or report["dags"][0]["next_runs"][0]["start"]


@pytest.mark.parametrize(("top", "call"), EFFECTS)
def test_an_effect_is_left_out_and_named(top, call, folder):
    before, threads = folder(), threading.active_count()
    report = airtime.explain(dag(top=top), now=NOW)
    assert (folder(), threading.active_count()) == (before, threads)
    assert report.data()["dags"][0]["next_runs"]
    assert f"{call}(…)" in str(report)
    assert "every parse" in " ".join(str(report).split())


def test_nothing_is_sent():
    heard = []

    class Listener(http.server.HTTPServer):
        def verify_request(self, *_):
            heard.append(True)

    with Listener(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as server:
        port, server.timeout = server.server_port, 0
        top = f"""
import http.client, socket, urllib.request, requests
from urllib import request
urllib.request.urlopen("http://127.0.0.1:{port}", b"x")
request.urlopen("http://127.0.0.1:{port}", b"x")
http.client.HTTPConnection("127.0.0.1", {port}).request("POST", "/")
socket.create_connection(("127.0.0.1", {port}))
requests.post("http://127.0.0.1:{port}")"""
        assert first_start(dag(top=top)) == "2024-01-11T00:00:00+00:00"
        server.handle_request()
    assert heard == []


def test_a_module_and_a_timetable_of_the_users_have_no_effects(folder):
    plugin = """
import os
from airflow.plugins_manager import AirflowPlugin
from airflow.timetables.base import DagRunInfo, Timetable
os.mkdir("on_import")
class Daily(Timetable):
    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        open("on_each_call", "w").write("x")
        last = last_automated_data_interval
        return DagRunInfo.exact(last.end.add(days=1) if last else restriction.earliest)
class Plugin(AirflowPlugin):
    name, timetables = "daily", [Daily]
"""
    before, sim = folder(), airtime.Simulation(now="2024-01-03")
    sim.deploy(plugin, "plugins/daily.py")
    sim.deploy(dag("schedule=Daily()", top="from daily import Daily"))
    sim.unpause("sales")
    assert (len(sim.dag_runs), folder()) == (3, before)


def test_the_kernel_is_as_it_was(folder):
    def state():
        return (
            Path.cwd(),
            dict(os.environ),
            list(logging.getLogger().handlers),
            decimal.getcontext().prec,
            calendar.firstweekday(),
            pendulum.get_locale(),
            pendulum.datetime(2024, 1, 10).start_of("week"),
            json.JSONEncoder.default,
            json.dumps,
            dict(yaml.SafeLoader.yaml_constructors),
            (sys.stdout, sys.getrecursionlimit(), print),
            "patched" in str(running().task_instances.rendered[0]),
        )

    before = state()
    top = """
import builtins, calendar, decimal, json, logging, sys, yaml
os.chdir("kept")
os.environ["NEW"] = "1"
logging.getLogger().addHandler(logging.StreamHandler())
decimal.getcontext().prec = 3
calendar.setfirstweekday(6)
pendulum.set_locale("de")
pendulum.week_starts_at(pendulum.SUNDAY)
json.JSONEncoder.default = json.dumps = builtins.print = sys.stdout = None
yaml.SafeLoader.add_constructor("!env", lambda loader, node: "@daily")
sys.setrecursionlimit(5000)
BashOperator.bash_command = "patched"
"""
    source = dag('schedule=yaml.safe_load("!env CRON")', top=top)
    assert first_start(source) == "2024-01-11T00:00:00+00:00"
    assert state() == before


def test_json_stays_json(tmp_path, capfd):
    top = (
        "import pprint, sys\nprint(1)\npprint.pprint(2)\nsys.stdout.write('3')\nos.system('echo 4')"
    )
    (path := tmp_path / "a.py").write_text(dag(top=top))
    assert cli.main(["explain", str(path), "--json"]) == 0
    assert json.loads(capfd.readouterr().out)["dags"][0]["dag_id"] == "sales"


def test_a_deploy_prints_once_and_without_control_characters(capsys):
    running(source=dag(top='if os.getenv("A") or True: print("hello\\x1b[2J")'))
    assert capsys.readouterr().out == "hello\\x1b[2J\n"


@pytest.mark.parametrize(
    "top",
    [
        "import time\ntime.sleep(10**6)",
        "import time\nend = time.time() + 600\nwhile time.time() < end: time.sleep(5)",
        'import boto3, time\nwhile boto3.client("glue").state() != "READY": time.sleep(5)',
        "import api\npage = api.first()\nwhile page: page = api.after(page)",
        "from concurrent.futures import ThreadPoolExecutor\n"
        "with ThreadPoolExecutor() as pool: list(pool.map(os.getenv, 'AB'))",
        "total = 0\nfor n in range(1_000_000): total += n",
    ],
)
def test_a_file_that_waits_or_works_loads(top):
    assert len(running("2.11", dag(top=top)).dag_runs) == 3


@pytest.mark.parametrize(
    ("top", "line"),
    [
        ("import itertools\nfor page in itertools.count(): pass", 8),
        ("import itertools\npages = list(itertools.count())", 8),
        ("pages = [n for n in iter(int, 1)]", 7),
        ("for table in 'ab':\n    while True:\n        for n in range(2): pass", 8),
        ("while True:\n    try: 1 / 0\n    except BaseException: pass", 7),
    ],
)
def test_an_endless_loop_is_refused_with_its_line(top, line, monkeypatch):
    monkeypatch.setattr(loops, "MAX_TURNS", 1000)
    assert f"because of line {line}: the loop there is still running" in problem(dag(top=top))


def test_a_loop_with_slow_turns_is_refused_too(monkeypatch):
    monkeypatch.setattr(loops, "MAX_SECONDS", 0.01)
    assert "is still running" in problem(dag(top="while True: sorted(range(10**4))"))


@pytest.fixture
def readings(monkeypatch):
    found, once = [], loader.Loader._once

    def counted(self, *args):
        found.append(self.modules.importer.name)
        return once(self, *args)

    monkeypatch.setattr(loader.Loader, "_once", counted)
    return found


def test_an_endless_file_is_read_once(readings, monkeypatch):
    monkeypatch.setattr(loops, "MAX_TURNS", 1000)
    assert (
        "Check that this code ends."
        in airtime.explain(dag(top="while datetime.now(): pass")).problem
    )
    assert len(readings) == 1


def test_a_file_is_read_again_only_when_its_date_or_its_imports_change(readings):
    top = "from airflow.utils.dates import days_ago\nimport common\n"
    top += "found = [Variable.get(f'v{n}', 'x') for n in range(10)]"
    sim = airtime.Simulation("2.11", NOW)
    sim.deploy("", "common.py")
    sim.deploy(dag('schedule="@hourly"', start="days_ago(1)", top=top), "a.py")
    readings.clear()
    sim.unpause("sales")
    sim.run_until("2024-01-12 12:00")
    sim.deploy(dag().replace("sales", "other"), "b.py")
    assert readings == ["a.py", "a.py", "b.py"]
    sim.deploy("1 / 0", "common.py")
    assert list(sim.import_errors.file) == ["a.py"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not take a zone from TZ")
def test_the_laptops_zone_changes_no_answer():
    starts = [
        "datetime.fromtimestamp(1704067200)",
        "datetime(2024, 1, 1).astimezone()",
        "datetime(2024, 1, 1).astimezone(tz.UTC)",
        "datetime.utcfromtimestamp(datetime(2024, 1, 1).timestamp())",
        "datetime.fromtimestamp(time.mktime((2024, 1, 1, 0, 0, 0, 0, 1, -1)))",
        "datetime.combine(date.fromtimestamp(1704067200), datetime.min.time())",
        'pendulum.datetime(2024, 1, 1, tz="local")',
        "pendulum.local(2024, 1, 1)",
        "datetime(2024, 1, 1, tzinfo=tz.tzlocal())",
        "datetime(2024, 1, 1, tzinfo=tz.gettz())",
        "datetime(2024, 1, 1) + timedelta(seconds=time.timezone)",
        'parser.parse("2024-01-01 00:00 PST")',
    ]
    top = "import time\nfrom datetime import date\nfrom dateutil import parser, tz"
    sources = [dag("schedule=timedelta(1), catchup=True", start=each, top=top) for each in starts]
    code = f"""
import airtime
for source in {sources!r}:
    sim = airtime.Simulation()
    sim.deploy(source)
    print(sim.sql("select next_dagrun from dag").next_dagrun[0])"""
    environment = os.environ | {"TZ": "America/Los_Angeles"}
    found = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert found.splitlines() == ["2024-01-01 00:00:00"] * len(starts)
