from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.datasets import Dataset

with DAG("sales", start_date=datetime(2024, 1, 1), schedule="@daily", catchup=False):
    BashOperator(task_id="load", bash_command="load", outlets=[Dataset("file:///data/sales.csv")])
