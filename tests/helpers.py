import subprocess
import sys
import textwrap
from pathlib import Path

import airtime

ROOT = Path(__file__).parents[1]
CONFORMANCE = ROOT / "tests" / "conformance"
MARKUP = "<img src=x onerror=alert(1)>"
IMPORTS = """\
import os
from datetime import datetime, timedelta
import pendulum
from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator
"""
LOAD = 'BashOperator(task_id="load", bash_command="load {{ ds }}")'


def dag(
    arguments='schedule="@daily", catchup=True', tasks=LOAD, start="datetime(2024, 1, 1)", top=""
):
    """With nothing on `top`, DAG(...) is on line 8 and its first task on line 9."""
    body = textwrap.indent(textwrap.dedent(tasks).strip(), "    ")
    return f'{IMPORTS}{top}\nwith DAG("sales", start_date={start}, {arguments}):\n{body}\n'


def running(airflow="3.3", source=None, now="2024-01-01", until="2024-01-04 12:00", **options):
    sim = airtime.Simulation(airflow, now, **options)
    sim.deploy(source or dag())
    sim.unpause("sales")
    sim.run_until(until)
    return sim


def python(code, **options):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, **options
    ).stdout


def problem(source, airflow="2.11", **options):
    sim = airtime.Simulation(airflow, **options)
    sim.deploy(source)
    return " ".join(sim.import_errors.message)


def rows(sim):
    tables = (sim.dags, sim.dag_runs, sim.task_instances, sim.hitl_requests, sim.import_errors)
    return sim.now, [table.to_csv() for table in tables]


def asking(operator='ApprovalOperator(task_id="review", subject="OK?")', more=""):
    top = "from airflow.providers.standard.operators.hitl import *\nfrom airflow.sdk import Param"
    top = top.replace("*", operator.partition("(")[0])
    return dag(f'schedule="@daily"{more}', f"{operator} >> {LOAD}", top=top)


def project_of(*given, **options):
    return airtime.explain(*given, **options).project
