"""The questions of lesson 10."""

from datetime import datetime

from airtime.common import words
from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, deployed, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.rows import Run
from airtime.model.states import State
from airtime.simulation.door import Simulation

LESSON = Lesson("10_skips_and_branches")
IMPORTS = """\
from airflow.operators.latest_only import LatestOnlyOperator
from airflow.operators.python import BranchPythonOperator, ShortCircuitOperator
"""
DELIVERY = """
    choose = BranchPythonOperator(task_id="choose", python_callable=pick_a_way)
    stamp = BashOperator(task_id="stamp", bash_command="stamp")
    post = BashOperator(task_id="post", bash_command="post")
    fuel = BashOperator(task_id="fuel", bash_command="fuel")
    drive = BashOperator(task_id="drive", bash_command="drive")
    invoice = BashOperator(task_id="invoice", bash_command="invoice")
    choose >> stamp >> post >> invoice
    choose >> fuel >> drive >> invoice
"""
CLOSING = """
    any_refunds = ShortCircuitOperator(task_id="any_refunds", python_callable=lambda: False)
    refund = BashOperator(task_id="refund", bash_command="refund")
    count = BashOperator(task_id="count", bash_command="count")
    bank = BashOperator(task_id="bank", bash_command="bank")
    close = BashOperator(task_id="close", bash_command="close", trigger_rule="all_done")
    any_refunds >> refund >> close
    count >> bank >> close
"""
REMINDERS = """
    latest = LatestOnlyOperator(task_id="latest")
    remind = BashOperator(task_id="remind", bash_command="remind")
    export = BashOperator(task_id="export", bash_command="export {{ ds }}")
    backup = BashOperator(task_id="backup", bash_command="backup")
    export >> backup
    latest >> [remind, backup]
"""


def _daily(dag_id: str, day: datetime, tasks: str, catchup: bool = False) -> DagFile:
    return DagFile(IMPORTS + shop.dag(dag_id, day, "@daily", tasks, catchup=catchup).text)


def _succeeded(run: Run) -> list[str]:
    return [name for name, task in run.tasks.items() if task.state is State.SUCCESS]


@question(
    LESSON,
    [
        "The branch skips the first task of the other path. What happens to the task after that?",
        "By default, a task runs only if all the tasks just before it have succeeded.",
    ],
)
def after_the_branch(dice: Dice) -> Variant:
    day = dice.day()
    chosen, other = dice.shuffled([("stamp", "post"), ("fuel", "drive")])
    file = _daily("delivery", day, DELIVERY.replace("pick_a_way", f'lambda: "{chosen[0]}"'))

    def play(dag_file: DagFile, fails: int = 0) -> Simulation:
        sim = deployed("3.3", day, dag_file)
        sim.behave("delivery", "choose", follows=chosen[0], fails=fails)
        return shop.switch_on(sim)

    def ending(tasks: Simulation, state: Simulation) -> str:
        names = words.listing(_succeeded(runs(tasks)[0]))
        return f"{names}; the run's state is {runs(state)[0].state}"

    sim, failed = play(file), play(file, fails=1)
    joined = play(file.replace('"invoice")', '"invoice", trigger_rule="one_success")'))
    return Variant(
        f"On Airflow 3.3, the branch chooses the task {chosen[0]}, and no command fails. Which "
        "tasks run, and how does the run end?",
        file,
        ending(sim, sim),
        {
            "join_follows_the_chosen_path": ending(joined, joined),
            "skip_is_a_failure": ending(sim, failed),
        },
        f"The branch skips {other[0]}, which it did not choose. By default, a task is skipped if "
        f"a task just before it was skipped. So {other[1]} is skipped, and then invoice "
        "is too. A skip is not a failure, so the run succeeds.",
        sim.graph(),
    )


@question(
    LESSON,
    [
        "Which tasks can you reach by following the arrows from any_refunds?",
        "A short circuit skips tasks itself. It does not look at their trigger rules.",
    ],
)
def no_orders_today(dice: Dice) -> Variant:
    day, rule = dice.day(), dice.pick(["none_failed", "all_done"])
    file = _daily("closing", day, CLOSING.replace("all_done", rule))

    def play(dag_file: DagFile) -> Simulation:
        sim = deployed("3.3", day, dag_file)
        sim.behave("closing", "any_refunds", returns=False)
        return shop.switch_on(sim)

    def work(done: Simulation) -> str:
        names = [name for name in _succeeded(runs(done)[0]) if name != "any_refunds"]
        return f"{words.listing(names)} run" if names else "no other task runs"

    sim = play(file)
    children_only = file.replace(": False", ": False, ignore_downstream_trigger_rules=False")
    all_downstream = file.replace("count >>", "any_refunds >> count >>")
    return Variant(
        "On Airflow 3.3, any_refunds runs first and returns False. No command fails. Which of the "
        "other tasks run?",
        file,
        work(sim),
        {
            "trigger_rule_always_rescues": work(play(children_only)),
            "short_circuit_stops_the_run": work(play(all_downstream)),
        },
        "A short circuit that returns False skips every task downstream of it, whatever their "
        "trigger rules are. Here it skips refund and close. No arrow leads from it to count or "
        "bank, so they run as usual.",
        sim.graph(),
    )


@question(
    LESSON,
    [
        "The scheduler creates the runs. A task can only affect the run that it is in.",
        "Which tasks are children of latest?",
    ],
)
def old_mail(dice: Dice) -> Variant:
    day = dice.day()
    on = day + dice.pick([2, 3, 5, 6]) * DAY + 9 * HOUR
    file = _daily("invoices", day, REMINDERS, catchup=True)
    sim, no_catchup, unguarded = (
        played("3.3", dag_file, on)
        for dag_file in (
            file,
            file.replace("True", "False"),
            file.replace("latest >> [remind, backup]", ""),
        )
    )

    def work(done: Simulation) -> str:
        names = [name for run in runs(done) for name in _succeeded(run)]
        return ", ".join(f"{name}: {names.count(name)}" for name in ("export", "backup", "remind"))

    return Variant(
        f"On Airflow 3.3, this DAG is unpaused at {stamp(on)}. An hour later, all its runs have "
        "succeeded. How many times has each command run?",
        file,
        work(sim),
        {"latest_only_stops_catchup": work(no_catchup), "catchup_runs_every_task": work(unguarded)},
        f"Catchup creates all {len(runs(sim))} runs. In every run except the latest, "
        "LatestOnlyOperator skips its children, remind and backup. export is not downstream of "
        "it, so export runs every time.",
        sim.grid(),
    )
