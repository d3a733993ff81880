"""The questions of lesson 16."""

from datetime import datetime

from airtime.common import words
from airtime.common.times import DAY
from airtime.course import shop
from airtime.course.shop import HOUR, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.states import State
from airtime.simulation.door import Simulation

LESSON = Lesson("16_passing_data")
IF_ANY = """
    @task
    def any_{things}():
        return False

    @task
    def {verb}():
        print("Done.")

    if any_{things}():
        {verb}()
"""
PULLS = """
    @task
    def count(ti):
        ti.xcom_push(key="boxes", value={boxes})

    @task(retries=1)
    def ship(ti):
        a = ti.xcom_pull(task_ids="count", key="boxes")
        b = ti.xcom_pull(key="boxes")
        c = ti.xcom_pull(task_ids="ship", key="sent")
        if ti.try_number == 1:
            ti.xcom_push(key="sent", value={sent})
            raise ValueError("The van is full.")
        return f"a={{a}}, b={{b}}, c={{c}}"

    count() >> ship()
"""
ORDERS = """
    @task
    def wanted(dag_run):
        return dag_run.conf.get("items", [])

    @task
    def order(item):
        print("Ordering", item)

    @task
    def confirm():
        print("Done.")

    order.expand(item=wanted()) >> confirm()
"""


def _daily(dag_id: str, day: datetime, tasks: str) -> DagFile:
    return shop.dag3(dag_id, day, "@daily", tasks).replace("import DAG", "import DAG, task")


def _played(file: DagFile, day: datetime) -> Simulation:
    sim = Simulation("3.3", day, say=lambda _: None, run_tasks=True)
    sim.deploy(file)
    return shop.switch_on(sim)


@question(
    LESSON,
    [
        "The line with if runs when the file is parsed. Has any task run by then?",
        "For Python's if, an ordinary object counts as true.",
    ],
)
def what_a_call_gives(dice: Dice) -> Variant:
    day = dice.day()
    things, verb = dice.pick([("refunds", "repay"), ("parcels", "ship"), ("debts", "remind")])
    file = _daily(things, day, IF_ANY.format(things=things, verb=verb))
    test = f"if any_{things}():"

    def fate(dag_file: DagFile) -> str:
        ti = runs(_played(dag_file, day))[0].instance(verb)
        return f"{verb} ends as {ti.state}" if ti else f"the DAG has no task {verb}"

    joined = file.replace(f"{test}\n        ", f"any_{things}() >> ")
    skipping = joined.replace("@task\n    def any", "@task.short_circuit\n    def any")
    return Variant(
        f"On Airflow 3.3, the function any_{things} returns False. What happens to {verb} in the "
        "first run?",
        file,
        fate(file),
        {
            "calling_a_task_runs_it": fate(file.replace(test, "if False:")),
            "if_is_decided_in_the_run": fate(skipping),
        },
        f"When the file is parsed, any_{things}() does not run the function. It adds a task, and "
        "gives a reference to its future result. For Python's if, that reference counts as true. "
        f"So {verb} is added too, with no arrow, and it runs every time. To decide during a run, "
        "use @task.short_circuit or @task.branch.",
        _played(file, day).graph(),
    )


@question(
    LESSON,
    [
        "On Airflow 3, whose XComs does xcom_pull read if you name no task?",
        "Each try starts with none of its own XComs.",
    ],
)
def what_is_pulled(dice: Dice) -> Variant:
    day = dice.day()
    file = _daily(
        "shipping", day, PULLS.format(boxes=dice.between(20, 60), sent=dice.between(5, 15))
    )

    def returned(dag_file: DagFile) -> str:
        return str(runs(_played(dag_file, day))[0].tasks["ship"].xcoms["return_value"])

    push = next(line for line in file.text.splitlines() if 'push(key="sent"' in line).strip()
    return Variant(
        "On Airflow 3.3, the first try of ship fails. What does its second try return?",
        file,
        returned(file),
        {
            "pull_searches_every_task": returned(
                file.replace("pull(key=", 'pull(task_ids="count", key=')
            ),
            "retry_keeps_its_xcoms": returned(file.replace("c = ti", f"{push}; c = ti")),
        },
        "a names the task and the key, so it gets the value. b names no task, so Airflow 3.3 "
        "looks only at the XComs of ship itself, and finds nothing. (Airflow 2.11 would find the "
        "value.) c is None because Airflow deletes a task's XComs before each new try.",
        _played(file, day).gantt(),
    )


@question(
    LESSON,
    [
        "A conf belongs to one run. What does wanted return in a run that has none?",
        "By default, a task runs only if the task before it has succeeded.",
    ],
)
def copies_tonight(dice: Dice) -> Variant:
    day = dice.day()
    items = dice.shuffled(["tea", "milk", "rice", "salt", "soap", "jam"])[: dice.between(2, 5)]
    file = _daily("restock", day, ORDERS)

    def play(dag_file: DagFile) -> Simulation:
        sim = _played(dag_file, day)
        sim.trigger("restock", day + HOUR, conf={"items": items})
        sim.run_until(day + DAY + HOUR)
        return sim

    def work(done: Simulation) -> str:
        run = runs(done)[-1]
        orders = sum(ti.state is State.SUCCESS for ti in run.instances_of("order"))
        return f"{words.count(orders, 'order')}, and confirm ends as {run.tasks['confirm'].state}"

    sim = play(file)
    going_on = file.replace("@task\n    def con", '@task(trigger_rule="none_failed")\n    def con')
    conf = str({"items": items}).replace("'", '"')
    return Variant(
        f"On Airflow 3.3, you trigger this DAG by hand with the conf {conf}, and that run "
        "succeeds. At midnight, the next scheduled run starts. How many orders does the scheduled "
        "run make, and how does its confirm end?",
        file,
        work(sim),
        {
            "conf_is_remembered": work(play(file.replace("[]", str(items)))),
            "empty_map_succeeds": work(play(going_on)),
        },
        f"The manual run makes {len(items)} copies of order, one for each item. But a conf "
        "belongs to one run, and a scheduled run has an empty one. So wanted returns an empty "
        "list. A task that is mapped over an empty list is skipped, and then confirm is too.",
        sim.grid(),
    )
