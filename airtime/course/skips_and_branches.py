"""The exercises of lesson 10."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common import words
from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import facts, shop
from airtime.course.shop import HOUR, MINUTE, deployed, played, runs
from airtime.exercises import Dice, Variant, question, repair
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


STOCK = """
    choose = BranchPythonOperator(task_id="choose", python_callable=lambda: "quick")
    full = BashOperator(task_id="full", bash_command="full")
    quick = BashOperator(task_id="quick", bash_command="quick")
    report = BashOperator(task_id="report", bash_command="report")
    mail = BashOperator(task_id="mail", bash_command="mail")
    choose >> [full, quick] >> report >> mail
"""
MENDED = STOCK.replace(
    '"report")', '"report", trigger_rule="none_failed_min_one_success")'
).replace("report >> mail", 'report >> LatestOnlyOperator(task_id="latest") >> mail')


def _work_of_new_runs(sim: Simulation, until: datetime, case: str) -> Iterator[str]:
    before = len(runs(sim))
    shop.switch_on(sim, until)
    for run in runs(sim)[before:]:
        order = [name for name in ("choose", "full", "quick", "report", "mail") if _ran(run, name)]
        work, free_at = "", run.created_at
        for name in order:
            task = run.tasks[name]
            is_early = task.start_date and task.start_date < free_at
            work += f", {name}" + (" (too early)" if is_early else "")
            free_at = task.end_date or free_at
        yield (
            f"{case}, the run dated {stamp(shop.dated(run))} does "
            f"{work.removeprefix(', ') or 'nothing'}"
        )


def _other_days(sim: Simulation) -> Iterator[str]:
    for path in ("full", "quick"):
        sim.behave("stock", "choose", follows=path)
        sim.behave("stock", path, fails=1000)
        yield from _work_of_new_runs(sim, sim.now + DAY, f"when {path} fails")
        sim.behave("stock", path, takes=3 * HOUR)
        yield from _work_of_new_runs(sim, sim.now + DAY, f"when {path} is slow")
    sim.behave("stock", "report", fails=1000)
    yield from _work_of_new_runs(sim, sim.now + DAY, "when report fails")
    sim.behave("stock", "report")
    sim.behave("stock", "choose", follows=[])
    yield from _work_of_new_runs(sim, sim.now + DAY, "when neither count is chosen")
    sim.behave("stock", "choose", follows="quick")
    yield from _work_of_new_runs(sim, sim.now + facts.LONG, "when quick is chosen")


@repair(
    LESSON,
    brief="This DAG is unpaused on 5 January, on Airflow 2.11 and on 3.3. Every run, old or new, "
    "is to make its report once the chosen count has succeeded. If that count fails, or neither "
    "is chosen, there is no report. mail follows a report that succeeded, but not in the old runs "
    "that catchup makes. Keep the schedule, the DAG's id and the five task ids.",
    starter=_daily("stock", datetime(2024, 1, 1), STOCK, catchup=True),
    solution=_daily("stock", datetime(2024, 1, 1), MENDED, catchup=True),
    hints=[
        "Which trigger rule lets a skipped parent pass, but not two of them, and no failure?",
        "LatestOnlyOperator is in airflow.operators.latest_only. It skips what is below it.",
    ],
    now="2024-01-05 09:00",
    airflow=VERSIONS,
    picture=Simulation.grid,
    later=_other_days,
)
def every_report_one_mail(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    for path, wait in (("quick", 3 * HOUR), ("full", DAY)):
        sim.behave("stock", "choose", follows=path)
        sim.behave("stock", path, takes=10 * MINUTE)
        yield from _work_of_new_runs(sim, sim.now + wait, f"when {path} is chosen")
