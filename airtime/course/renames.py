"""The exercises of lesson 05."""

import json
from datetime import datetime

from airtime.common.times import DAY
from airtime.course import shop
from airtime.course.shop import HOUR, MINUTE, dag3, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile

LESSON = Lesson("05_renames")
RENAMES = [("items", "products"), ("bills", "invoices"), ("staff", "employees")]


def _sync(day: datetime, *tables: str) -> DagFile:
    tasks = f"""
        for table in {json.dumps(tables)}:
            BashOperator(task_id=f"sync_{{table}}", bash_command=f"sync {{table}}")
    """
    return dag3("sync", day, "@hourly", tasks)


@question(
    LESSON,
    [
        "Airflow knows a task only by its task_id.",
        "An edit to the file does not change the runs that have finished.",
    ],
)
def rows_after_a_rename(dice: Dice) -> Variant:
    day, (old, new) = dice.day(), dice.pick(RENAMES)
    before, between, after = dice.between(2, 4), dice.between(2, 4), dice.between(2, 3)
    file = _sync(day, "orders", old)
    sim = played("3.3", file, day, day + before * HOUR - 30 * MINUTE)
    for edited, hours in ((_sync(day, "orders", new), between), (file, after)):
        sim.deploy(edited)
        sim.run_until(sim.now + hours * HOUR)
    return Variant(
        f"On Airflow 3.3, this DAG has {before} runs. You rename sync_{old} to sync_{new}, and "
        f"{between} more runs follow. Then you change the name back, and {after} more runs follow. "
        f"In how many runs does Airflow now show a success for sync_{old}?",
        file,
        sum(f"sync_{old}" in run.tasks for run in runs(sim)),
        {"rename_keeps_history": len(runs(sim)), "rename_deletes_history": after},
        f"History belongs to the task_id, and a rename neither moves it nor deletes it. So "
        f"sync_{old} has the first {before} runs and the last {after}. The {between} runs in "
        f"between belong to sync_{new}, which is a different task to Airflow.",
        sim.grid(),
        typed=True,
    )


@question(
    LESSON,
    [
        "After a clear, the scheduler compares the run with the DAG as it is now.",
        "Which of today's tasks have never run in that run?",
    ],
)
def clear_after_a_rename(dice: Dice) -> Variant:
    day, (old, new) = dice.day(), dice.pick(RENAMES)
    file, cleared = _sync(day, "prices", "shops", old), dice.pick(["sync_prices", "sync_shops"])
    sim = played("3.3", file, day, day + dice.between(2, 4) * HOUR + 30 * MINUTE)
    since = sim.now
    sim.deploy(_sync(day, "prices", "shops", new, "refunds"))
    sim.clear("sync", 0, cleared)
    sim.run_until(since + 10 * MINUTE)
    tasks = runs(sim)[0].tasks
    return Variant(
        f"On Airflow 3.3, the first run of this DAG has succeeded. Later you edit the file in "
        f'the dags folder: you change "{old}" to "{new}", and add "refunds" to the list. '
        f"Then you clear only {cleared} in the first run. Which tasks now run in that run?",
        file,
        {name for name, ti in tasks.items() if ti.start_date and ti.start_date >= since},
        {
            "only_what_i_touched": {cleared},
            "rename_keeps_history": {cleared, "sync_refunds"},
            "clear_reruns_everything": tasks.keys() - {f"sync_{old}"},
        },
        f"After a clear, the scheduler compares the run with today's DAG, not with its old DAG "
        f"version. {cleared} runs because you cleared it. sync_{new} and sync_refunds run because "
        f"both are new to this run. sync_{old} is no longer in the file, so it becomes removed.",
        sim.grid(run=0),
        among=sorted(tasks),
    )


@question(
    LESSON,
    [
        "The scheduler plans from the latest run of a DAG, and runs belong to a dag_id.",
        "Where does catchup begin for a DAG that has no runs?",
    ],
)
def new_dag_id(dice: Dice) -> Variant:
    day, before, paused = dice.day(), dice.between(6, 9), dice.between(2, 4)
    file = dag3("sales", day, "@daily", catchup=True)
    sim = played("3.3", file, day, day + (before - 1) * DAY + 9 * HOUR)
    sim.deploy(file.replace('"sales"', '"shop_sales"'))
    sim.run_until(sim.now + paused * DAY)
    shop.switch_on(sim)
    return Variant(
        f"On Airflow 3.3, this DAG has had {before} runs, including today's. You change its dag_id "
        f"to shop_sales, and unpause shop_sales exactly {paused} days later. How many runs start "
        "then?",
        file,
        len(runs(sim)) - before,
        {"rename_keeps_history": paused, "nothing_before_unpause": 0},
        f"A new dag_id is a new DAG with no runs, so catchup begins at start_date. It repeats the "
        f"{before} days that sales already loaded, and adds the {paused} days since then.",
        sim.timeline(),
        typed=True,
    )
