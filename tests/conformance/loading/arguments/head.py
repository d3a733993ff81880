# ruff: noqa: F401
"""What the lines of cases.txt use. Each of them gives a DAG.

The last line must stay last: it leaves a task group open inside Airflow.
"""

import pathlib
from datetime import datetime, timedelta

import pendulum
from airflow import DAG
from airflow.decorators import setup, task, task_group, teardown
from airflow.models.param import Param
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.external_task import ExternalTaskMarker, ExternalTaskSensor
from airflow.utils.task_group import TaskGroup

START = datetime(2024, 1, 1)


def dag(**given):
    return DAG("sales", **{"start_date": START, "schedule": "@daily", **given})


def operator(kind, **given):
    with dag() as made:
        kind(task_id="load", **given)
    return made


def bash(**given):
    return operator(BashOperator, **{"bash_command": "load", **given})


def group(*args, **given):
    with dag() as made, TaskGroup(*args, **given):
        BashOperator(task_id="load", bash_command="load")
    return made


def call(function, *args, **given):
    with dag() as made:
        task(function)(*args, **given)
    return made


def inside(build, **given):
    with dag(**given) as made:
        build()
    return made


def step(name="step", **given):
    return BashOperator(task_id=name, bash_command=name, **given)


def result():
    return task(takes_nothing)()


def shared(**given):
    return BashOperator.partial(task_id="copy", **given)


def grouped(body):
    return task_group(group_id="each")(lambda a: body(a))


def block(opener):
    with opener:
        step("work")


def takes_nothing(): ...
def takes_a(a): ...
def takes_ds(ds): ...
def takes_ds_and_a(ds, a): ...
def ds_has_a_default(ds="x"): ...
def ds_is_none(ds=None): ...
def takes_execution_date(execution_date): ...
def takes_any(**context): ...
