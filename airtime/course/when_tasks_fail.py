"""The questions of lesson 15."""

from airtime.course import shop
from airtime.course.shop import HOUR, MINUTE, dag, deployed, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("15_when_tasks_fail")
EVERY_TRY = 1000
PRICES = """
    fetch = BashOperator(task_id="fetch", bash_command="fetch")
    convert = BashOperator(task_id="convert", bash_command="convert")
    publish = BashOperator(task_id="publish", bash_command="publish")
    notify = BashOperator(task_id="notify", bash_command="notify", trigger_rule="all_done")
    fetch >> convert >> publish >> notify
"""


def _ending(sim: Simulation, *task_ids: str) -> str:
    run = runs(sim)[0]
    tasks = ", ".join(f"{name}: {run.tasks[name].state}" for name in task_ids)
    return f"{tasks}, the run: {run.state}"


@question(
    LESSON,
    [
        "The first try is not a retry.",
        "A task that is cleared starts again as if it were new.",
    ],
)
def how_many_tries(dice: Dice) -> Variant:
    day, retries = dice.day(), dice.between(3, 7)

    def file(number: int) -> DagFile:
        task = f'BashOperator(task_id="pay", bash_command="pay", retries={number})'
        return dag("wages", day, "@daily", task)

    def play(before: int, after: int) -> Simulation:
        """With so many retries before the clear, and after it."""
        sim = deployed("3.3", day, file(before))
        sim.behave("wages", "pay", takes=2 * MINUTE, fails=EVERY_TRY)
        shop.switch_on(sim, day + 2 * HOUR)
        sim.deploy(file(after))
        sim.clear("wages", -1)
        sim.run_until(day + 4 * HOUR)
        return sim

    def tries(sim: Simulation) -> int:
        return len(runs(sim)[0].tasks["pay"].tries)

    sim = play(retries, retries)
    return Variant(
        "On Airflow 3.3, the bank is down all day, so every try of pay fails. When the run has "
        "failed, you clear it. Later it has failed again. How many times has the command pay been "
        "started in this run, in all?",
        file(retries),
        tries(sim),
        {
            "retries_count_the_first_try": tries(play(retries - 1, retries - 1)),
            "clear_gives_no_retries": tries(play(retries, 0)),
        },
        f"retries={retries} means one first try and {retries} more, which makes {retries + 1}. "
        f"Clearing a task gives it all of its retries again, so it makes {retries + 1} more tries.",
        sim.gantt(),
        typed=True,
    )


@question(
    LESSON,
    [
        "Which task is running when the time is up?",
        "The limit belongs to the run. The task itself has done nothing wrong.",
    ],
)
def out_of_time(dice: Dice) -> Variant:
    day, first, limit = dice.day(), dice.pick([10, 15, 20]), dice.pick([35, 40, 45, 50])
    names = dice.pick([("pack", "ship"), ("dump", "upload"), ("count", "order")])
    plain = dag("evening", day, "@daily", shop.chain(*names))
    file = dag(
        "evening", day, "@daily", shop.chain(*names), dagrun_timeout=f"timedelta(minutes={limit})"
    )

    def play(dag_file: DagFile, fails: int = 0) -> Simulation:
        sim = deployed("3.3", day, dag_file)
        sim.behave("evening", names[0], takes=first * MINUTE)
        sim.behave("evening", names[1], takes=HOUR, fails=fails)
        return shop.switch_on(sim, day + 3 * HOUR)

    sim = play(file)
    return Variant(
        f"On Airflow 3.3, {names[0]} needs {first} minutes today, and {names[1]} needs an hour. "
        "Which states do you see three hours after the run started?",
        file,
        _ending(sim, *names),
        {
            "run_timeout_fails_the_task": _ending(play(plain, fails=1), *names),
            "run_timeout_waits_for_the_task": _ending(play(plain), *names),
        },
        f"After {limit} minutes, the run has used all of its time, and {names[1]} is still "
        "running. Airflow fails the run, and sets the running task to skipped. A task that has "
        "already ended keeps its state. So the run is red, although none of its tasks is.",
        sim.gantt(),
    )


@question(
    LESSON,
    [
        "A task with the rule all_done runs when its parents have ended, in any state.",
        "Airflow does not look at every task to decide a run's state.",
    ],
)
def green_or_red(dice: Dice) -> Variant:
    day, broken = dice.day(), dice.pick(["fetch", "convert"])
    file = dag("prices", day, "@daily", PRICES)

    def play(dag_file: DagFile) -> Simulation:
        sim = deployed("3.3", day, dag_file)
        sim.behave("prices", broken, fails=EVERY_TRY)
        return shop.switch_on(sim)

    def ending(dag_file: DagFile) -> str:
        return _ending(play(dag_file), "publish", "notify")

    return Variant(
        f"On Airflow 3.3, the command {broken} fails. Every other command succeeds, if it is "
        "started. How does the run end?",
        file,
        ending(file),
        {
            "green_means_nothing_failed": ending(
                file.replace("publish >> notify", "[publish, notify]")
            ),
            "failure_stops_every_task": ending(file.replace("all_done", "all_success")),
        },
        f"{broken} fails, so publish does not run. notify has the rule all_done, so it runs, and "
        "succeeds. A run's state comes only from its last tasks, those with no children. Here "
        "that is notify, so the run is green.",
        play(file).graph(),
    )
