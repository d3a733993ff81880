"""The simulator against recordings of real Airflow."""

import json
from itertools import islice

import pytest
from conformance import check
from helpers import CONFORMANCE, ROOT
from recordings import RECORDINGS, first_differences

import airtime
from airtime.reporting import sql

LISTED = {
    "not-registered.2.11": "Airflow crashes after it has written the DAG's row",
    "map-with-a-built-in.2.11": "Airflow crashes after it has written the DAG's row",
    "backfill-races-the-scheduler.2.11": "two of Airflow's processes race",
    "clear-inside-a-backfill.2.11": "Airflow's own result differs between recordings",
}
SAMPLE = set(list(RECORDINGS)[::5])  # the others are among the slow tests
DAG_FILES = sorted((CONFORMANCE / "loading" / "dags").glob("*.py"))


def case(name):
    marks = (
        [pytest.mark.xfail(reason=LISTED[name], raises=AssertionError)] if name in LISTED else []
    )
    if name not in SAMPLE:
        marks.append(pytest.mark.slow)
    return pytest.param(*RECORDINGS[name], id=name, marks=marks)


@pytest.mark.parametrize(("path", "series"), [case(name) for name in RECORDINGS])
def test_every_row_agrees_after_every_step(path, series):
    assert first_differences(path, series) == []


@pytest.mark.parametrize(
    ("airflow_refused", "airflow_changed_rows", "is_wrong"),
    [(True, False, False), (False, False, False), (False, True, True)],
)
def test_a_refusal_is_right_only_where_airflow_refused_or_did_nothing(
    airflow_refused, airflow_changed_rows, is_wrong
):
    """Messages are not compared, so here only the refusal can be found wrong."""
    steps = [{"do": "deploy", "file": "a.py", "source": "import airflow  # dag\n1 / 0"}]
    steps += [{"do": "pause", "dag": "missing"}]
    snapshots = [
        {"refused": refused, "import_errors": [{"file": "a.py", "message": message}]}
        for refused, message in [
            (False, "old"),
            (airflow_refused, "new" if airflow_changed_rows else "old"),
        ]
    ]
    found = check.replay({"now": "2024-01-01", "steps": steps}, "3.3", snapshots)
    assert [text.startswith("step 2 (pause): refused") for _, text in found] == [True] * is_wrong


def test_exceptions_are_few_and_documented():
    page = (ROOT / "docs" / "fidelity.md").read_text(encoding="utf-8")
    assert len(LISTED) <= 0.02 * len(RECORDINGS)
    assert all(name in page for name in LISTED)
    assert f"{len(RECORDINGS) - len(LISTED)} of {len(RECORDINGS)}" in page


@pytest.mark.parametrize("path", DAG_FILES, ids=lambda path: path.stem)
def test_files_load_with_airflows_ids_arrows_and_runs(path, airflow):
    recording = json.loads((CONFORMANCE / "loading" / f"{airflow}.json").read_bytes())
    sim = airtime.Simulation(airflow, recording["now"])
    sim.deploy(path)
    found = {}
    for dag_id, row in sim.db.dags.items():
        dag, first = row.dag, row.next_run
        runs = (
            [first, *islice(dag.timetable.runs(first[0], dag.restriction, sim.now), 2)]
            if first
            else []
        )
        found[dag_id] = {
            "arrows": {name: list(task.downstream) for name, task in dag.tasks.items()},
            "runs": [[check.plain(it) for it in (*run.interval, run.run_after)] for run in runs],
        }
    failed = [it.problem for it in sim.db.parsed.values() if it.problem and it.problem.certain]
    assert (None if failed else found) == recording["files"][path.name], sim.import_errors.message


def test_sql_names_are_airflows_own(airflow):
    real = json.loads((CONFORMANCE / "schema" / f"{airflow}.json").read_bytes())
    ours = sql.schema(airtime.Simulation(airflow)._installation)
    assert {"dag", "dag_run", "task_instance"} <= ours.keys()
    assert [
        (t, c) for t, (_, columns) in ours.items() for c in columns if c not in real[t].split()
    ] == []


def test_no_scenario_hides_another_of_the_same_name():
    names = [path.stem for path in CONFORMANCE.rglob("*.toml")]
    assert len(names) == len(set(names))
