"""The exercises of lesson 05."""

from airtime.course import shop
from airtime.course.shop import HOUR, MINUTE, dag, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("05_renames")
SYNC = """
for table in ["orders", "stock", "OLD"]:
    BashOperator(task_id=f"sync_{table}", bash_command=f"sync {table}")
"""
RENAMES = [("users", "customers"), ("items", "products"), ("bills", "invoices")]


def _renamed(dice: Dice) -> tuple[Simulation, DagFile, str, str]:
    day, (old, new) = dice.day(), dice.pick(RENAMES)
    file = dag("sync", day, "@hourly", SYNC.replace("OLD", old))
    sim = played("2.11", file, day, day + dice.between(3, 7) * HOUR + 30 * MINUTE)
    sim.deploy(file.replace(old, new))
    return sim, file, f"sync_{old}", f"sync_{new}"


@question(
    LESSON,
    [
        "On Airflow 2, the Grid gets its rows from the file.",
        "Does an edit to a file change the database?",
    ],
)
def rows_after_a_rename(dice: Dice) -> Variant:
    sim, file, old, new = _renamed(dice)
    kept = sum(old in run.tasks for run in runs(sim))
    green = sum(new in run.tasks for run in runs(sim))

    def seen(cells: int, rows: int, name: str = old) -> str:
        return (
            f"The Grid shows {cells} green cells for {new}. The database has {rows} rows of {name}"
        )

    return Variant(
        f"After {kept} good runs on Airflow 2.11, {old} is renamed to {new}. What is there, "
        "before the next run?",
        file,
        seen(green, kept),
        {"rename_keeps_history": seen(kept, kept, new), "rename_deletes_history": seen(green, 0)},
        f"The Grid draws today's tasks, and {new} has no rows. The old rows are still in Browse.",
        sim.grid(),
    )


@question(
    LESSON,
    [
        "Clearing a task wakes its run.",
        "A run that is awake is compared with the DAG as it is now.",
    ],
)
def clear_after_a_rename(dice: Dice) -> Variant:
    sim, file, old, new = _renamed(dice)
    cleared, since = dice.pick(["sync_orders", "sync_stock"]), sim.now
    sim.clear("sync", 0, cleared)
    sim.run_until(since + 10 * MINUTE)
    tasks = runs(sim)[0].tasks
    return Variant(
        f"On Airflow 2.11, {old} has been renamed to {new}. The first run ended before that. "
        f"You clear {cleared} in it, which asks Airflow to run that task again. Which tasks then "
        "execute in that run?",
        file,
        {name for name, ti in tasks.items() if ti.start_date and ti.start_date >= since},
        {"only_what_i_touched": {cleared}, "clear_reruns_everything": tasks.keys() - {old}},
        f"The woken run gains {new}, which runs, and {old} is marked removed.",
        sim.grid(run=0),
        among=sorted(tasks),
    )


@question(LESSON, ["Runs belong to a dag_id.", "What is the latest run of a DAG that has none?"])
def new_dag_id(dice: Dice) -> Variant:
    day, hours = dice.day(), dice.between(5, 12)
    file = dag("sync", day, "@hourly")
    sim = played("2.11", file, day, day + hours * HOUR + 15 * MINUTE)
    before = len(runs(sim))
    sim.deploy(file.replace('"sync"', '"warehouse_sync"'))
    shop.switch_on(sim, sim.now + 15 * MINUTE)
    return Variant(
        f"On Airflow 2.11, this DAG has had its {before} runs and is up to date. You change its "
        "dag_id to warehouse_sync, and unpause that. How many runs start in the next few minutes?",
        file,
        len(runs(sim)) - before,
        {"only_what_i_touched": 0, "same_defaults": 1},
        "It is a new DAG with no history, so it catches up from start_date.",
        sim.timeline(),
        typed=True,
    )
