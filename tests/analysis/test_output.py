"""What the command prints: for a person, for a program, and for GitHub."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest
import yaml
from helpers import LOAD, MARKUP, ROOT, dag

import airtime
from airtime import cli
from airtime.analysis.findings import Finding
from airtime.analysis.github import annotations
from airtime.analysis.report import Report
from airtime.analysis.rules import RULES

NOW = "2024-03-01"
SOUND = dag('schedule="@daily", catchup=False', LOAD.replace("{{ ds }}", "all"))
BROKEN = SOUND.replace("all", "{{ dss }}")
UNKNOWN = dag('schedule=Variable.get("cron")')
ODD = "[bold]100%[/] :smile: \x1b[2J\n::error::made up"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Writes dags/NAME.py for each keyword, and gives the exit code and what was printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    (tmp_path / "dags").mkdir()

    def run(command, **files):
        for name, text in files.items():
            (tmp_path / "dags" / f"{name}.py").write_text(text.replace('"sales"', f'"{name}"'))
        code = cli.main([*shlex.split(command), "--now", NOW, "--airflow", "3.3"])
        out, err = capsys.readouterr()
        assert err == ""
        return code, out

    return run


def with_finding(*fields, **options):
    project = airtime.explain(SOUND, "3.3", NOW, **options).project
    return Report(project, [Finding("broken-template", "error", *fields)])


def test_a_finding_has_its_place_and_its_source_line_and_is_not_wrapped(run):
    _, out = run("explain dags", a=BROKEN, b=SOUND)
    number, source = next(it for it in enumerate(BROKEN.split("\n"), 1) if "dss" in it[1])
    (found,) = (it for it in airtime.explain("dags", "3.3", NOW).findings if it.severity == "error")
    first = f"dags/a.py:{number}: broken-template [error] {found.text}"
    assert out.splitlines()[:2] == [first, f"    | {source.strip()}"]
    assert out.splitlines()[-1].startswith("1 error")
    assert "\x1b" not in out


def test_a_terminal_gets_the_same_words_in_colour(run, monkeypatch):
    _, plain = run("explain dags", a=BROKEN)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    _, coloured = run("explain dags")
    assert coloured != plain
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == plain


def test_a_healthy_folder_gets_a_short_report_and_the_rest_on_request(run):
    code, short = run("explain dags --fail-on warning", **{f"shop_{n}": SOUND for n in range(12)})
    assert code == 0
    assert len(short.splitlines()) < 20
    assert "12 DAGs in 12 files" in short
    assert "Sat 2024-03-02 00:00" not in short
    assert run("explain dags --notes")[1].count("Sat 2024-03-02 00:00 UTC  It runs") == 12


def test_notes_are_shown_once_or_on_request():
    project = airtime.explain([SOUND], "3.3", NOW).project
    notes = [Finding("ds-in-utc", "note", n, f"Note {n}.", file="dag.py") for n in (1, 2)]
    report = Report(project, notes)
    assert "[ds-in-utc], 2 times" in str(report)
    assert "Note 1." not in str(report)
    assert all(note.text in str(report.with_notes()) for note in notes)


@pytest.mark.parametrize(
    "text",
    [UNKNOWN, dag(tasks="for name in shops.all():\n    " + LOAD, top="import shops")],
    ids=["dates", "tasks"],
)
def test_what_could_not_be_checked_is_named_and_fails_on_warning(run, text):
    code, out = run("explain dags --fail-on warning", a=SOUND, b=text)
    assert code == 1
    assert out.endswith("1 file could not be checked in full: dags/b.py.\n")
    assert run("explain dags --fail-on error")[0] == 0


def test_users_text_stays_text(capsys):
    report = with_finding(1, ODD + MARKUP, None, "a,b: 1%.py", ODD)
    cli.terminal.show(report)
    out = capsys.readouterr().out
    assert r"[bold]100%[/] :smile: \x1b[2J" in out
    assert not re.search(r"(?m)^\s*::", out)
    assert MARKUP not in report._repr_html_()
    first, _ = annotations(report)
    assert first.startswith(
        "::error file=a%2Cb%3A 1%25.py,line=1,title=airtime (broken-template)::"
    )
    assert r"100%25[/] :smile: \x1b[2J%0A::error::made up" in first
    assert "\n" not in first


def test_every_printer_hides_a_supplied_value():
    value = "hunter3<SECRET>%\x07"
    report = with_finding(1, value, None, "dag.py", value, variables={"token": value})
    for shown in (report, report._repr_html_(), report.data(), [*annotations(report)]):
        assert "hunter3" not in str(shown)
        assert "token" in str(shown)


def test_github_gets_paths_from_the_working_folder_and_json_both_kinds(run):
    code, out = run("explain dags --output-format github --fail-on error", a=BROKEN)
    assert code == 1
    assert out.startswith("::error file=dags/a.py,line=")
    found = json.loads(run("explain dags --output-format json")[1])["diagnostics"][0]
    assert (found["file"], found["path"]) == ("a.py", "dags/a.py")


def test_a_finding_in_a_shared_module_is_shown_once_and_counts_for_each_dag(run):
    top = "from airflow.operators.bash import BashOperator\n"
    tools = top + "def load():\n    " + LOAD.replace("ds", "dss")
    user = dag(tasks="tools.load()", top="import tools")
    _, out = run("explain dags", tools=tools, a=user, b=user, c=SOUND)
    assert out.startswith("dags/tools.py:3: broken-template")
    assert out.count("    | BashOperator(") == 1
    rows = json.loads(run("explain dags --json")[1])["dags"]
    assert [row["dag_id"] for row in rows if row["worst"] == "error"] == ["a", "b"]


def test_the_manual_names_every_key_of_the_json(run):
    def keys(data):
        if isinstance(data, dict):
            return set(data).union(*map(keys, data.values()))
        return set().union(*map(keys, data)) if isinstance(data, list) else set()

    data = json.loads(run("explain dags --json --new --at 2024-02-01", a=BROKEN)[1])
    manual = (ROOT / "docs/checking.md").read_text(encoding="utf-8").partition("## JSON")[2]
    assert [key for key in keys(data) if f"`{key}`" not in manual] == []


def test_the_hook_checks_the_whole_folder(run):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert (hook["pass_filenames"], hook["always_run"]) == (False, True)
    command = shlex.join([*hook["entry"].split()[1:], *hook["args"]])
    assert run(command, a=SOUND)[0] == 0
    assert run(command, b=BROKEN)[0] == 1


def test_a_rule_is_explained(capsys):
    assert cli.main(["rule", "either-day"]) == 0
    assert RULES["either-day"].example.code in capsys.readouterr().out
    assert cli.main(["rule"]) == 0
    listed = capsys.readouterr().out
    assert all(code in listed for code in RULES)
    assert cli.main(["rule", "either-dya"]) == 2
    assert "either-day" in capsys.readouterr().err


def test_a_closed_pipe_gives_no_traceback(tmp_path):
    (tmp_path / "a.py").write_text(SOUND)
    reader, writer = os.pipe()
    os.close(reader)
    code = "import sys; from airtime.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", code, "explain", tmp_path / "a.py"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (cli.CLOSED_PIPE, b"")
