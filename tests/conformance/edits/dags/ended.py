from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("sales", start_date=datetime(2023, 1, 1), end_date=datetime(2023, 1, 5), schedule="@daily", catchup=True):
    BashOperator(task_id="load", bash_command="load {{ ds }}")
