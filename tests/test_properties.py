"""Random stories: nothing crashes, replay and undo are exact, and `why` agrees with the rows."""

from contextlib import suppress
from dataclasses import fields
from datetime import datetime, timedelta

from helpers import LOAD, asking, dag
from hypothesis import given, settings
from hypothesis import strategies as st

from airtime import Refused, Simulation
from airtime.model.journal import Row
from airtime.reporting import tables

SCHEDULES = ['"@daily"', '"30 2 * * *"', '"0 */5 * * *"', "timedelta(hours=7)", '"@once"', "None"]
TASKS = ["load", "other", "review"]
TABLES = (tables.DAGS, tables.DAG_RUNS, tables.TASK_INSTANCES, tables.HITL_REQUESTS, tables.LOG)


@st.composite
def files(draw):
    pick = lambda *options: draw(st.sampled_from(options))  # noqa: E731
    more = f", catchup={pick(True, False)}, max_active_runs={pick(1, 16)}"
    more += pick(
        "",
        ', default_args={"depends_on_past": True}',
        ', default_args={"retries": 1}',
        ", dagrun_timeout=timedelta(hours=2)",
    )
    tasks = pick(
        LOAD, f"{LOAD} >> {LOAD.replace('load', 'other')}", LOAD.replace("load", "other"), "1 / 0"
    )
    start = pick(
        'pendulum.datetime(2024, 3, 29, tz="Europe/Berlin")',
        "datetime(2024, 3, 30, 5)",
        "datetime.now() - timedelta(days=1)",
    )
    review = 'ApprovalOperator(task_id="review", subject="?", response_timeout=timedelta(hours=3))'
    return pick(
        *[dag(f"schedule={pick(*SCHEDULES)}{more}", tasks, start)] * 3,
        asking(review, more).replace("2024, 1, 1", "2024, 3, 29"),
    )


def step(name, *arguments):
    return st.tuples(st.just(name), st.tuples(*arguments))


DAG, RUN, TASK = st.just("sales"), st.integers(-2, 1), st.sampled_from(TASKS)
DATE, END = (
    st.sampled_from(["2024-03-28", "2024-03-30", "2024-03-31"]),
    st.sampled_from(["success", "failed"]),
)
WAIT = step("wait", st.sampled_from([1, 45, 300, 1500]))
STEPS = st.one_of(
    WAIT,
    st.one_of(WAIT, step("unpause", DAG), step("deploy", files())),
    st.one_of(
        step("pause", DAG),
        step("stop_scheduler"),
        step("start_scheduler"),
        step("remove", st.just("dag.py")),
        step("delete_dag", DAG),
    ),
    st.one_of(
        step("behave", DAG, TASK, st.sampled_from([None, timedelta(hours=4)]), st.integers(0, 2)),
        step("trigger", DAG, st.none() | DATE),
        step("backfill", DAG, DATE, DATE, st.sampled_from(["none", "failed", "completed"])),
        step("clear", DAG, RUN, st.none() | TASK, st.booleans(), st.booleans()),
        step("mark_run", DAG, RUN, END | st.sampled_from(["queued", "running"])),
        step("mark_task", DAG, RUN, TASK, END),
        step("delete_run", DAG, RUN),
        step("respond", DAG, RUN, st.just("review"), st.sampled_from(["Approve", "Reject"])),
    ),
)
STORIES = (st.sampled_from(["2.11", "3.3"]), files(), st.lists(STEPS, min_size=4, max_size=14))


def state(sim):
    return sim.now, [table.records(sim.installation) for table in TABLES]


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


def play(airflow, file, steps):
    """Yields after each step, taken or refused."""
    sim = Simulation(airflow, "2024-03-30 09:00", say=lambda _: None)
    for name, arguments in [("deploy", (file,)), ("unpause", ("sales",)), *steps]:
        with suppress(Refused):
            if name == "wait":
                sim.run_until(sim.now + timedelta(minutes=arguments[0]))
            else:
                getattr(sim, name)(*arguments)
        yield sim


@settings(max_examples=120)
@given(*STORIES)
def test_replay_and_undo_are_exact_and_no_run_is_doubled(airflow, file, steps):
    seen = {}
    for sim in play(airflow, file, steps):
        assert seen.setdefault(len(sim.steps), state(sim)) == state(sim)
        dates = [run.logical_date for run in sim.installation.db.all_runs() if run.logical_date]
        assert len(dates) == len(set(dates))
    assert state(sim.copy()) == state(sim)
    while len(sim.steps) > 1:
        sim.undo()
        assert state(sim) == seen[len(sim.steps)]
        assert everything(sim.installation, {}) == everything(sim.copy().installation, {})


@settings(max_examples=120)
@given(*STORIES)
def test_why_always_answers_and_agrees_with_the_rows(airflow, file, steps):
    *_, sim = play(airflow, file, steps)
    for dag_id, row in sim.installation.db.dags.items():
        runs = list(row.runs.values())
        assert f"has {len(runs)} run" in str(sim.why(dag_id))
        assert airflow in str(sim.timeline(dag_id) + sim.grid(dag_id) + sim.graph(dag_id))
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
