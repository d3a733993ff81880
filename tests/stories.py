"""Random stories: three DAGs, each in its own file, share one scheduler and its slots."""

from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from helpers import LOAD, asking, dag
from hypothesis import strategies as st

from airtime import Refused, Simulation

SCHEDULES = ['"@daily"', '"30 2 * * *"', '"0 */5 * * *"', "timedelta(hours=7)", '"@once"', "None"]
DAG_IDS = ["sales", "stock", "wages"]
TASKS = ["load", "other", "review"]


@st.composite
def files(draw, dag_id):
    """The arguments of `deploy`: a source, and its file's name."""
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
    source = pick(
        *[dag(f"schedule={pick(*SCHEDULES)}{more}", tasks, start)] * 3,
        asking(review, more).replace("2024, 1, 1", "2024, 3, 29"),
    )
    return source.replace("sales", dag_id), f"{dag_id}.py"


def step(name, *arguments):
    return st.tuples(st.just(name), st.tuples(*arguments))


DAG, RUN, TASK = st.sampled_from(DAG_IDS), st.integers(-2, 1), st.sampled_from(TASKS)
DATE, END = (
    st.sampled_from(["2024-03-28", "2024-03-30", "2024-03-31"]),
    st.sampled_from(["success", "failed"]),
)
WAIT = step("wait", st.sampled_from([1, 45, 300, 1500]))
STEPS = st.one_of(
    WAIT,
    st.one_of(WAIT, step("unpause", DAG), st.tuples(st.just("deploy"), DAG.flatmap(files))),
    st.one_of(
        step("pause", DAG),
        step("stop_scheduler"),
        step("start_scheduler"),
        step("remove", DAG.map("{}.py".format)),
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


class Story(NamedTuple):
    airflow: str
    parallelism: int
    files: tuple
    steps: list


STORIES = st.builds(
    Story,
    st.sampled_from(["2.11", "3.3"]),
    st.sampled_from([1, 2, 32]),
    st.tuples(*map(files, DAG_IDS)),
    st.lists(STEPS, min_size=6, max_size=16),
)


def play(story):
    """Yields after each step, taken or refused."""
    config = {"core.parallelism": story.parallelism}
    sim = Simulation(story.airflow, "2024-03-30 09:00", config, say=lambda _: None)
    opening = [("deploy", file) for file in story.files]
    opening += [("unpause", (dag_id,)) for dag_id in DAG_IDS]
    for name, arguments in opening + story.steps:
        with suppress(Refused):
            if name == "wait":
                sim.run_until(sim.now + timedelta(minutes=arguments[0]))
            else:
                getattr(sim, name)(*arguments)
        yield sim
