"""Random stories: nothing crashes, replay and undo are exact, and `why` agrees with the rows."""

from dataclasses import fields
from datetime import datetime, timedelta

from hypothesis import given, settings
from stories import STORIES, play

from airtime.model.journal import Row
from airtime.reporting import tables

TABLES = (tables.DAGS, tables.DAG_RUNS, tables.TASK_INSTANCES, tables.HITL_REQUESTS, tables.LOG)


def state(sim):
    return sim.now, [sim.view(table.records) for table in TABLES]


def everything(value, seen):
    """Every field of every row, indexes too, with a number for a row that was met before."""
    if isinstance(value, dict):
        return everything(list(value.items()), seen)
    if isinstance(value, list | tuple):
        return [everything(it, seen) for it in value]
    if not isinstance(value, Row):
        return value if isinstance(value, str | int | set | datetime | None) else type(value)
    if id(value) in seen:
        return seen[id(value)]
    seen[id(value)] = len(seen)
    return [everything(getattr(value, it.name), seen) for it in fields(value)]


@settings(max_examples=80)
@given(STORIES)
def test_replay_and_undo_are_exact_and_no_run_is_doubled(story):
    seen = {}
    for sim in play(story):
        assert seen.setdefault(len(sim.steps), state(sim)) == state(sim)
        runs = sim.db.all_runs()
        dates = [(run.owner.dag.dag_id, run.logical_date) for run in runs if run.logical_date]
        assert len(dates) == len(set(dates))
    assert state(sim.copy()) == state(sim)
    while len(sim.steps) > 1:
        sim.undo()
        assert state(sim) == seen[len(sim.steps)]
        assert everything(sim._installation, {}) == everything(sim.copy()._installation, {})


@settings(max_examples=80)
@given(STORIES)
def test_why_always_answers_and_agrees_with_the_rows(story):
    *_, sim = play(story)
    for dag_id, row in sim.db.dags.items():
        runs = list(row.runs.values())
        assert f"has {len(runs)} run" in str(sim.why(dag_id))
        assert story.airflow in str(sim.timeline(dag_id) + sim.grid(dag_id) + sim.graph(dag_id))
        for run in runs[:3] + runs[-3:]:
            assert run.run_id in str(sim.why(dag_id, run=run.run_id))
            assert run.run_id in str(sim.gantt(dag_id, run.run_id))
            assert all(
                name in str(sim.why(dag_id, run=run.run_id, task_id=name)) for name in run.tasks
            )
            if run.start_date:
                assert run.run_id in sim.why(dag_id, at=run.start_date).runs
        quiet = sim.why(dag_id, at=sim.now - timedelta(seconds=7))
        assert not quiet.runs
        assert len(quiet.sentences) > 1
        assert quiet.sentences[0].startswith("No run")
