"""Small simulations in which something waits."""

from datetime import timedelta

from helpers import LOAD, dag, running

import airtime

TOP = """\
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.external_task import ExternalTaskSensor
"""
SENSOR = 'ExternalTaskSensor(task_id="wait", external_dag_id="absent", {})'
ORDERS, USERS = "s3://shop/orders", "s3://shop/users"


def sensing(airflow, options):
    """Its sensor has waited for two hours."""
    source = dag('schedule="@once"', SENSOR.format(options), top=TOP)
    return running(airflow, source, until="2024-01-01 02:00")


def crowded(airflow):
    """In a pool of one slot, `first` works and `load` waits."""
    tasks = """
        BashOperator(task_id="first", bash_command="x", pool="db", priority_weight=2)
        BashOperator(task_id="load", bash_command="x", pool="db")
    """
    sim = airtime.Simulation(airflow, "2024-01-01")
    sim.set_pool("db", 1)
    sim.deploy(dag('schedule="@once"', tasks))
    sim.behave("sales", "first", takes=timedelta(hours=3))
    sim.unpause("sales")
    sim.run_until("2024-01-01 02:00")
    return sim


def chained(airflow):
    """`sales` has triggered `mail`, and updated one of the two assets that `report` waits for."""
    home = "sdk import Asset as Dataset" if airflow == "3.3" else "datasets import Dataset"
    top = f"{TOP}from airflow.{home}"
    tasks = f"""
        BashOperator(task_id="load", bash_command="x", outlets=[Dataset("{ORDERS}")])
        TriggerDagRunOperator(task_id="start", trigger_dag_id="mail")
    """
    schedules = {"report": f'[Dataset("{ORDERS}"), Dataset("{USERS}")]', "mail": "None"}
    sim = airtime.Simulation(airflow, "2024-01-01")
    for name, schedule in schedules.items():
        sim.deploy(dag(f"schedule={schedule}", LOAD, top=top).replace("sales", name), f"{name}.py")
        sim.unpause(name)
    sim.deploy(dag('schedule="@once"', tasks, top=top), "sales.py")
    sim.unpause("sales")
    sim.run_until("2024-01-01 02:00")
    return sim
