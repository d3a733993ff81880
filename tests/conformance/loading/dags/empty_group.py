"""On Airflow 3, an arrow out of a lone empty group starts from the DAG's leaves: a cycle."""

from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.utils.task_group import TaskGroup

with DAG("empty_group", start_date=datetime(2024, 1, 1), schedule=None):
    TaskGroup("empty") >> EmptyOperator(task_id="last")
