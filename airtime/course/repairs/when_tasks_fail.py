"""The repair of lesson 15."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common.times import DAY
from airtime.course import shop
from airtime.course.shop import HOUR, MINUTE
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free, Scene
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("15_when_tasks_fail")
BACKUP = """
    mount = BashOperator(task_id="mount", bash_command="mount")
    copy = BashOperator(
        task_id="copy",
        bash_command="copy {{ ds }}",
        retries=3,
        retry_delay=timedelta(minutes=10),
    )
    unmount = BashOperator(task_id="unmount", bash_command="unmount", trigger_rule="all_done")
    mount >> copy >> unmount
"""
STARTER = shop.dag("backup", datetime(2024, 1, 1), "@daily", BACKUP, catchup=False)


@repair(
    LESSON,
    brief="On some nights, copy hangs. Stop each try of copy after 30 minutes, and give it three "
    "tries in all, with the same delay between them as now. If no try succeeds, the run must "
    "fail. unmount must run when copy has ended, even if copy failed, but not if mount failed. "
    "Change nothing else. The file must work on Airflow 2.11 and 3.3.",
    starter=STARTER,
    solution=STARTER.replace(
        "retries=3,", "execution_timeout=timedelta(minutes=30),\n        retries=2,"
    )
    .replace(', trigger_rule="all_done"', "")
    .replace(">> unmount", ">> unmount.as_teardown(setups=mount)"),
    hints=[
        "Which of the two timeouts limits one try? And the first try is not a retry.",
        "A run's state ignores a teardown, and a teardown runs only if its setup has succeeded. "
        "Use as_teardown, and name the setup.",
    ],
    now="2024-01-09 23:00",
    airflow=("2.11", "3.3"),
    picture=Simulation.grid,
    free=Free(late=MINUTE / 2),  # the brief gives each length to the minute
)
def red_when_it_fails(sim: Simulation, file: DagFile) -> Iterator[Scene]:
    sim.deploy(file)
    shop.switch_on(sim, sim.now + 30 * MINUTE)
    for scene, takes in (
        ("When copy hangs", 5 * HOUR),
        ("When copy needs 29 and a half minutes", 29.5 * MINUTE),
        ("", MINUTE),
    ):
        yield Scene(scene)
        sim.behave("backup", "copy", takes=takes)
        sim.run_until(sim.now + DAY)
