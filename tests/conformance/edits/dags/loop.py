from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator

for shop in ("north", "south"):
    with DAG(shop, start_date=datetime(2024, 1, 1), schedule_interval="@daily"):
        BashOperator(task_id="load", bash_command="load {{ ds }}")
