"""A new kind of operator is one new file."""

from helpers import LOAD, dag, python

NAP = """
from datetime import timedelta

from airtime.model.outcomes import Succeeded, Working
from airtime.scheduler.behaviours.protocol import Behaviour


class Nap(Behaviour):
    operators = ("shop.operators.NapOperator",)

    def start(self, context):
        return Working(timedelta(minutes=context.task.arguments["minutes"]), then=Succeeded)
"""


def test_one_file_adds_a_kind_of_operator(tmp_path, airflow):
    """In a new Python, because the kinds are looked for only once."""
    (tmp_path / "nap.py").write_text(NAP)
    source = dag(
        'schedule="@once"',
        'NapOperator(task_id="doze", minutes=5) >> '
        f'NapOperator(task_id="nap", minutes=17) >> {LOAD}',
        top="from shop.operators import NapOperator",
    )
    printed = python(f"""
import airtime
from airtime.scheduler import behaviours

behaviours.__path__.append({str(tmp_path)!r})
sim = airtime.Simulation({airflow!r}, "2024-01-02", say=lambda _: None)
sim.deploy({source!r})
sim.unpause("sales")
sim.run_until("2024-01-02 01:00")
for task in sim.task_instances.sort_values("end_date").itertuples():
    print(task.task_id, task.state, task.end_date.strftime("%H:%M"))
""")
    assert printed.splitlines() == ["doze success 00:05", "nap success 00:22", "load success 00:23"]
