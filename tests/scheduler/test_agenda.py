"""The agenda only saves work: a scheduler that looks at everything makes the same rows."""

from datetime import timedelta
from itertools import permutations

import pytest
from helpers import dag, running
from hypothesis import given, settings
from stories import STORIES, play
from waits import TOP

from airtime import Simulation
from airtime.common.times import NEVER
from airtime.model.run_agenda import WIDE, RunAgenda
from airtime.model.states import FINISHED, State
from airtime.reporting import tables
from airtime.scheduler.agenda import Agenda

TABLES = (tables.DAGS, tables.DAG_RUNS, tables.TASK_INSTANCES, tables.HITL_REQUESTS)
RULES = "all_success all_failed all_done one_success one_failed one_done none_failed none_skipped"


def examine_everything(patch):
    take, add, task_ids = RunAgenda.take_tasks_to_check, RunAgenda.task_added, {}

    def task_added(self, task_id):
        add(self, task_id)
        task_ids.setdefault(self, {})[task_id] = None

    def every_task(self):
        take(self)
        return list(task_ids.get(self, ()))

    patch.setattr(RunAgenda, "task_added", task_added)
    patch.setattr(Agenda, "let_idle_dags_rest", lambda *_: None)
    patch.setattr(Agenda, "focus_on", lambda agenda, _: agenda.examine_everything(NEVER))
    patch.setattr(Agenda, "plan_stands", lambda *_: False)
    patch.setattr(RunAgenda, "needs_examining", lambda *_: True)
    patch.setattr(RunAgenda, "take_tasks_to_check", every_task)
    patch.setattr(RunAgenda, "tally", lambda _, task, count: count())
    patch.setattr(RunAgenda, "results_of", lambda _, task_id, count: count())


def rows(sim):
    """Once the lists that each run keeps have been checked against its task instances."""
    for run in sim.db.all_runs():
        unfinished = [ti for ti in run.tasks.values() if ti.state not in FINISHED]
        scheduled = [ti for ti in unfinished if ti.state is State.SCHEDULED]
        assert run.agenda.unfinished == len(unfinished)
        assert run.agenda.under_way == sorted(ti.name for ti in unfinished if ti.state)
        assert run.agenda.scheduled == sorted(ti.turn() for ti in scheduled)
    return [sim.view(table.records) for table in TABLES]


def assert_same_either_way(story):
    quick = [rows(sim) for sim in story()]
    with pytest.MonkeyPatch.context() as patch:
        examine_everything(patch)
        assert quick == [rows(sim) for sim in story()]


@settings(max_examples=80)
@given(STORIES)
def test_random_stories(story):
    assert_same_either_way(lambda: play(story))


@pytest.mark.parametrize("airflow", ["2.11", "3.3"])
def test_a_wide_fan_in_through_failures_undo_and_an_edit(airflow):
    def fan_in(width):
        tasks = f"""
            above = [BashOperator(task_id=f"t{{n}}", bash_command="x") for n in range({width})]
            for rule in {RULES.split()}:
                above >> BashOperator(task_id=rule, bash_command="x", trigger_rule=rule)
        """
        return dag('schedule="@once", max_active_tasks=7', tasks)

    def story():
        sim = running(airflow, fan_in(WIDE + 9), until="2024-01-01 00:01")
        sim.mark_task("sales", 0, "t0", "failed")
        sim.undo()
        for act in (
            lambda: sim.behave("sales", "t23", fails=1),
            lambda: sim.clear("sales", 0, "t1", downstream=True),
            lambda: sim.deploy(fan_in(WIDE + 8)),
            lambda: sim.mark_task("sales", 0, "t23", "success"),
            lambda: sim.clear("sales", 0),
        ):
            act()
            for _ in range(2):
                sim.run_until(sim.now + timedelta(minutes=1))
                yield sim

    assert_same_either_way(story)


MAPPED = """
@task
def find(ti=None):
    return list(range([4, 2, 5, 0, 3][ti.try_number % 5]))

@task(retries=1, retry_delay=timedelta(minutes=2), max_active_tis_per_dagrun=2)
def load(n, ti=None):
    if (n + ti.try_number) % 3 == 0:
        raise ValueError(n)
    return n

@task(trigger_rule=RULE)
def check(n):
    return n

@task_group
def each(n):
    return check(load(n))

loaded = load.expand(n=find())
each.expand(n=loaded) >> check.expand(n=loaded) >> BashOperator(task_id="last", bash_command="x")
"""


@pytest.mark.parametrize("rule", ["all_success", "one_success", "none_failed_min_one_success"])
def test_mapped_tasks_whose_list_changes(airflow, rule):
    top = f"from airflow.decorators import task, task_group\nRULE = {rule!r}"
    source = dag('schedule="@once", max_active_tasks=3', MAPPED, top=top)

    def story():
        sim = running(airflow, source, until="2024-01-01 00:00:10", run_tasks=True)
        for _ in range(4):
            for minutes in (1, 1, 2, 2, 3, 30):
                sim.run_until(sim.now + timedelta(minutes=minutes))
                yield sim
            sim.clear("sales", 0)

    assert_same_either_way(story)


@pytest.mark.parametrize("airflow", ["2.11", "3.3"])
def test_dags_that_rest_while_another_works(airflow):
    def story():
        sim = running(airflow, dag('schedule="0 */5 * * *"'), until="2024-01-01 01:00")
        for number, schedule in enumerate(['"@daily"', "timedelta(hours=7)", "None"] * 2):
            source = dag(f"schedule={schedule}, catchup=False").replace("sales", f"d{number}")
            sim.deploy(source, f"d{number}.py")
            if number < 3:
                sim.unpause(f"d{number}")
        for act in (sim.stop_scheduler, sim.start_scheduler, lambda: sim.unpause("d4")):
            for minutes in (1, 2000):
                sim.run_until(sim.now + timedelta(minutes=minutes))
                yield sim
            act()
            yield sim

    assert_same_either_way(story)


@pytest.mark.parametrize("order", list(permutations(["sales", "starter", "waiter"])))
def test_unpausing_one_dag_reaches_the_others_that_it_affects(airflow, order):
    """With one slot, `starter` restarts the run of `sales`, and `waiter` waits for it."""
    again = 'trigger_dag_id="sales", trigger_run_id="again", reset_dag_run=True'
    tasks = {
        "sales": 'BashOperator(task_id="load", bash_command="x", pool="p")',
        "starter": f'[TriggerDagRunOperator(task_id=name, {again}) for name in "ab"]',
        "waiter": 'ExternalTaskSensor(task_id="wait", external_dag_id="sales", pool="p")',
    }

    def story():
        sim = Simulation(airflow, "2024-01-03")
        sim.set_pool("p", 1)
        for name in order:
            sim.deploy(
                dag(tasks=tasks[name], top=TOP).replace('DAG("sales', f'DAG("{name}'), f"{name}.py"
            )
        for name in order:
            sim.unpause(name)
            yield sim
        sim.run_until("2024-01-03 01:00")
        yield sim

    assert_same_either_way(story)


def test_unpausing_a_dag_costs_the_same_however_many_are_running(airflow):
    def rows_changed(count):
        sim = Simulation(airflow, "2024-01-03")
        source = dag('schedule="@daily", catchup=False').replace('"sales"', 'f"d{n}"')
        sim.deploy(source.replace("with DAG", f"for n in range({count}):\n  with DAG"))
        for name in sim.db.dags:
            sim.unpause(name)
        assert len(list(sim.db.all_runs())) == count
        return len(sim.db.journal.unguarded)

    assert rows_changed(80) == rows_changed(40)
