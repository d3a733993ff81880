"""With nothing free, a file passes only if it does all the same work."""

from datetime import datetime

import pytest

from airtime.course import shop
from airtime.exercises import repair
from airtime.judge import Free, Judge, Kind, Play

SQL = 'SQLExecuteQueryOperator(task_id="sum", sql="select \'{{ ds }}\'")'
TASKS = f"""
load = BashOperator(task_id="load", bash_command="load", env={{"DAY": "{{{{ ds }}}}"}}, retries=1)
load >> {SQL}
PythonOperator(task_id="mail", python_callable=lambda ds: send(ds))
"""
IMPORTS = """\
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
"""


def file(tasks=TASKS):
    return IMPORTS + shop.dag("sales", datetime(2024, 1, 1), "0 6 * * *", tasks, catchup=True).text


def story(sim, dag_file):
    sim.deploy(dag_file)
    shop.switch_on(sim, "2024-01-04")


def own_repair(solution, story=story, **more):
    options = {"brief": "", "starter": "", "hints": [], "now": "2024-01-01"}
    return repair(1, solution=solution, **options, **more)(story)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("load >> ", 'load >> EmptyOperator(task_id="join") >> ', "Solved"),
        ('"load", env', '"echo start; load", env', "Solved"),
        ('"sales"', '"shop"', "it should stay sales"),
        ('"sum"', '"total"', "which the task sum should run"),
        ('"DAY": "{{ ds }}"', '"DAY": "{{ ts }}"', "It should be {'DAY': '2024-01-01'}"),
        ("select '{{ ds", "select '{{ macros.datetime.now() | ds", "a run starts late"),
        ("send(ds)", "purge(ds)", "other code, arguments or dates"),
        ("load >> ", "", "too early"),
        ("retries=1", "retries=0", "It should end as up_for_retry"),
        ("catchup=True", "catchup=False", "When the scheduler is down for"),
        ("0 6 * * *", "0 6 1-30 * *", "Wed 2024-01-31"),
        ("1, 1)", '1, 1, tzinfo=__import__("pendulum").timezone("Europe/London"))', "2024-03-31"),
        ("select '{{ ds", "select '{{ run_id[11:21]", "triggers a run by hand"),
    ],
)
def test_a_repair_without_facts_is_judged_on_all_its_work(old, new, said):
    assert old in file()
    assert said in own_repair(file()).check(file().replace(old, new)).message


@pytest.mark.parametrize(
    "task",
    [
        'EmptyOperator(task_id="a")',
        'BashOperator(task_id="a", bash_command="echo {{ ds }}")',
        'PythonOperator(task_id="a", python_callable=lambda: None)',
    ],
)
def test_a_solution_that_only_pretends_to_work_still_sets_a_standard(task):
    made = own_repair(file(task))
    assert made.check(file(task))
    assert "should be due at" in made.check(file(task).replace("0 6", "0 7")).message


def test_a_repair_that_returns_facts_is_judged_by_those_alone():
    def counted(sim, dag_file):
        story(sim, dag_file)
        return [f"{len(shop.runs(sim))} runs"]

    def later(sim):
        return [f"{len(shop.runs(shop.switch_on(sim, '2024-02-03')))} runs by February"]

    made = own_repair(file(), counted, later=later)
    assert made.check(file('EmptyOperator(task_id="a")'))
    assert "Wanted: 3 runs. Got: 1 run" in made.check(file().replace("0 6 *", "0 6 1")).message
    assert "Got: 32 runs by" in made.check(file().replace("0 6 *", "0 6 1-30")).message


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ("0 6 * * *", "0 9 * * *", set()),
        ("0 6 * * *", "0 6,18 * * *", {Kind.REPEATED}),
        ("0 6 * * *", "0 6 * * 2-6", {Kind.LOST}),
        ("load {{ ds }}", "load {{ ds }} --all", {Kind.CHANGED}),
    ],
)
def test_a_what_if_leaves_free_when_the_work_is_done(old, new, kinds):
    def play(text):
        sim = shop.deployed("3.3", datetime(2024, 1, 1), text)
        return Play(shop.switch_on(sim, "2024-01-10 20:00"))

    text = file(shop.LOAD)
    found = next(Judge(play(text), Free(when=True)).compare(play(text.replace(old, new))))
    assert {difference.kind for difference in found.differences} == kinds


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"fetch north", "fetch {{ ds }}"', '"fetch {{ ds }}", "fetch north"', "Solved"),
        (
            "expand(bash_command=COMMANDS)",
            "expand_kwargs([{'bash_command': c} for c in COMMANDS])",
            "Solved",
        ),
        ('"fetch north", ', "", "Nothing runs “fetch north”"),
        ("north", "south", "It should run “fetch north”"),
        ("{{ ds }}", "{{ ds_nodash }}", "It should run “fetch 2024-01-01”"),
    ],
)
def test_the_work_of_a_mapped_task_is_that_of_its_copies(old, new, said):
    text = file(
        "from airflow.operators.bash import BashOperator\n"
        'COMMANDS = ["fetch north", "fetch {{ ds }}"]\n'
        'BashOperator.partial(task_id="fetch").expand(bash_command=COMMANDS)'
    )
    assert old in text
    assert said in own_repair(text).check(text.replace(old, new)).message
