"""The repairs of lesson 06."""

from datetime import datetime

from airtime.course import shop
from airtime.course.shop import dag3
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.judge import Free
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("06_rerunning_history")
YESTERDAY = "{{ (macros.datetime.now() - macros.timedelta(days=1)) | ds }}"
BY_THE_CLOCK = dag3(
    "sales",
    datetime(2024, 1, 1),
    "@daily",
    f'BashOperator(\n    task_id="load",\n    bash_command="load {YESTERDAY}",\n)',
    catchup=True,
)


@repair(
    LESSON,
    brief="On Airflow 3.3, the run at each midnight (UTC) must load the day before. This file "
    "does that only while its runs start on time. Make it also work for runs that catch up, "
    "and for a run that is cleared days later.",
    starter=BY_THE_CLOCK,
    solution=BY_THE_CLOCK.replace(YESTERDAY, "{{ macros.ds_add(ds, -1) }}"),
    hints=[
        "The clock moves on, but a run's logical date never changes.",
        "On Airflow 3, ds is the day of the tick, as text. macros.ds_add(ds, n) adds n days to it.",
    ],
    now="2024-01-03 09:00",
    free=Free(
        dag_ids=True,
        task_ids=True,
        retries=True,
        manual_runs=True,
        late=None,
        before="2024-01-02",
        flood=True,
    ),
)
def safe_to_rerun(sim: Simulation, file: DagFile) -> None:
    sim.deploy(file)
    shop.switch_on(sim, "2024-01-06 09:00")
