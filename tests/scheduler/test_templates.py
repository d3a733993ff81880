"""Templates, against what real Airflow made of them."""

import json
from functools import cache

import pytest
from helpers import ROOT, dag, running

from airtime.common.errors import AirtimeError
from airtime.scheduler import templates

FOLDER = ROOT / "tests" / "templates"
RECORDED = {
    version: json.loads((FOLDER / f"{version}.json").read_bytes()) for version in ("2.11", "3.3")
}
CASES = (FOLDER / "cases.txt").read_text(encoding="utf-8").splitlines()
ONLY_AIRFLOW_KNOWS = (  # these render as a blank
    *("var.value", "var.json", "conf.get('core'", "macros.random", "macros.uuid", "macros.time."),
    *("shout", "limits.days", "inlets", "_events", "map_index_template", "_count", "dag_run.id"),
    *("ti.task.", "task.owner", "_schedule(", "schedule_interval"),
)


@cache
def three_runs(version, arguments):
    """The first run, the one after its success, and a triggered one."""
    source = RECORDED[version]["source"].replace("# more", arguments)
    sim = running(version, source, until="2024-01-03 12:00")
    sim.trigger("sales")
    sim.run_until("2024-01-03 12:10")
    return sim._installation, list(sim.db.dags["sales"].runs.values())


def rendered(version, case):
    template, _, arguments = case.partition(" <- ")
    db, runs = three_runs(version, arguments)
    for run in runs:
        ti = run.tasks["load"]
        ended, run.end_date = run.end_date, None
        try:
            text = templates.render(template, db, ti, run.owner.dag, ti.task)
        except AirtimeError:
            text = None
        run.end_date = ended
        yield text and text.replace(run.run_id, run.run_id[: run.run_id.index("+") + 6])


@pytest.mark.parametrize("version", RECORDED)
@pytest.mark.parametrize("case", CASES)
def test_a_template_renders_as_on_airflow(version, case):
    ours, theirs = list(rendered(version, case)), RECORDED[version]["cases"][case]
    if any(part in case for part in ONLY_AIRFLOW_KNOWS):
        ours, theirs = ([text is None for text in texts] for texts in (ours, theirs))
    assert ours == theirs


def test_a_script_beside_the_dag_file_is_rendered(tmp_path):
    (tmp_path / "load.sh").write_text("load {{ ds }}")
    (tmp_path / "s.py").write_text(dag(tasks='BashOperator(task_id="a", bash_command="load.sh")'))
    sim = running("2.11", tmp_path / "s.py")
    assert [run.tasks["a"].rendered for run in sim.db.dags["sales"].runs.values()] == [
        f"load 2024-01-0{day}" for day in (1, 2, 3)
    ]


@pytest.mark.parametrize(("argument", "state"), [("cwd", "failed"), ("output_encoding", "success")])
def test_only_an_operators_template_fields_are_rendered(argument, state):
    task = f'BashOperator(task_id="a", bash_command="true", {argument}="{{{{ dss }}}}")'
    sim = running("3.3", dag(tasks=task))
    assert set(sim.task_instances.state) == {state}
