from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("sales", start_date=datetime(2024, 1, 1), schedule="@daily", catchup=False):
    BashOperator(task_id="load", bash_command="load {{ prev_ds }}")
