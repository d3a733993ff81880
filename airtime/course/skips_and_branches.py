"""The exercises of lesson 10."""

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
VERSIONS = ("2.11", "3.3")
MODULES = {
    "LatestOnlyOperator": "latest_only",
    "BranchPythonOperator": "python",
    "ShortCircuitOperator": "python",
}


def _daily(dag_id: str, day: datetime, tasks: str, catchup: bool = False) -> DagFile:
    imports, body = shop.dag(dag_id, day, "@daily", tasks, catchup=catchup).text.split("\n\n", 1)
    for name, module in MODULES.items():
        if name in tasks:
            imports += f"\nfrom airflow.operators.{module} import {name}"
    return DagFile(f"{imports}\n\n{body}")


def _stock(rule: str = "") -> str:
    return f"""
        choose = BranchPythonOperator(task_id="choose", python_callable=lambda: "quick")
        full = BashOperator(task_id="full", bash_command="full")
        quick = BashOperator(task_id="quick", bash_command="quick")
        report = BashOperator(task_id="report", bash_command="report"{rule})
        choose >> [full, quick] >> report
    """


def _counted(airflow: str, day: datetime, path: str, rule: str = "", fails: int = 0) -> Simulation:
    sim = deployed(airflow, day + DAY, _daily("stock", day, _stock(rule)))
    sim.behave("stock", "choose", follows=path, fails=fails)
    return shop.switch_on(sim)


@question(
    LESSON,
    ["What becomes of the path that is not chosen?", "By default, a task needs all its parents."],
)
def after_the_branch(dice: Dice) -> Variant:
    airflow, day, path = dice.pick(VERSIONS), dice.day(), dice.pick(["full", "quick"])
    sim = _counted(airflow, day, path)
    (run,) = runs(sim)
    (joined,) = runs(_counted(airflow, day, path, ', trigger_rule="one_success"'))
    (failed,) = runs(_counted(airflow, day, path, fails=1))

    def ending(of_report: Run, of_run: Run) -> str:
        return f"report: {of_report.tasks['report'].state}, the run: {of_run.state}"

    return Variant(
        f"On Airflow {airflow}, choose picks {path}, which succeeds. How do report and the run "
        "end?",
        _daily("stock", day, _stock()).replace('lambda: "quick"', f'lambda: "{path}"'),
        ending(run, run),
        {
            "join_follows_the_chosen_path": ending(joined, joined),
            "skip_is_a_failure": ending(run, failed),
        },
        "The other path is skipped, and report needs both to succeed. Nothing has failed.",
        sim.graph(),
    )


@question(
    LESSON,
    ["A short circuit does the skipping itself.", "Does it stop at its own children?"],
)
def no_orders_today(dice: Dice) -> Variant:
    meanings = {"none_failed": "unless one of them failed", "all_done": "however they ended"}
    airflow, day, rule = dice.pick(VERSIONS), dice.day(), dice.pick(list(meanings))
    tasks = f"""
        any_orders = ShortCircuitOperator(task_id="any_orders", python_callable=lambda: False)
        pack = BashOperator(task_id="pack", bash_command="pack")
        tidy = BashOperator(task_id="tidy", bash_command="tidy", trigger_rule="{rule}")
        any_orders >> pack >> tidy
    """
    file = _daily("parcels", day, tasks)

    def play(dag_file: DagFile, returns: bool = False) -> Simulation:
        sim = deployed(airflow, day + DAY, dag_file)
        sim.behave("parcels", "any_orders", returns=returns)
        return shop.switch_on(sim)

    sim = play(file)
    gentle = file.replace("lambda: False", "lambda: False, ignore_downstream_trigger_rules=False")
    return Variant(
        f"The trigger_rule of tidy lets it run once the tasks before it are over, "
        f"{meanings[rule]}. On Airflow {airflow}, any_orders returns False, and the run turns "
        "green. How do the three tasks end?",
        file,
        shop.states(runs(sim)[0]),
        {
            "trigger_rule_always_rescues": shop.states(runs(play(gentle))[0]),
            "green_means_it_ran": shop.states(runs(play(file, returns=True))[0]),
        },
        "The short circuit skips every task below it, and never looks at their rules.",
        sim.graph(),
    )


NEWSLETTER = """
    load = BashOperator(task_id="load", bash_command="load {{ ds }}")
    latest = LatestOnlyOperator(task_id="latest")
    mail = BashOperator(task_id="mail", bash_command="mail")
    load >> latest >> mail
"""


def _ran(run: Run, task_id: str) -> bool:
    return task_id in run.tasks and run.tasks[task_id].state is State.SUCCESS


@question(
    LESSON,
    ["Who makes the runs: the scheduler, or a task?", "Which tasks are below latest?"],
)
def old_mail(dice: Dice) -> Variant:
    airflow, day = dice.pick(VERSIONS), dice.day()
    on = day + dice.between(3, 7) * DAY + 9 * HOUR
    file = _daily("newsletter", day, NEWSLETTER, catchup=True)
    sim, no_catchup, unguarded = (
        played(airflow, dag_file, on)
        for dag_file in (file, file.replace("True", "False"), file.replace(">> latest ", ""))
    )

    def work(done: Simulation) -> str:
        loads, mails = (sum(_ran(run, name) for run in runs(done)) for name in ("load", "mail"))
        return f"{words.count(loads, 'load')} and {words.count(mails, 'mail')}"

    return Variant(
        f"On Airflow {airflow}, this DAG is unpaused at {stamp(on)}. An hour later no run is "
        "active, and none has failed. What work has been done?",
        file,
        work(sim),
        {"latest_only_stops_catchup": work(no_catchup), "green_means_it_ran": work(unguarded)},
        "Catchup makes every run, and each one loads. In all but the latest, mail is skipped.",
        sim.grid(),
    )
