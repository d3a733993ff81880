from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator
from datetime import timezone

with DAG("sales", start_date=datetime(2024, 1, 1, tzinfo=timezone(timedelta(hours=5, minutes=30))), schedule="0 6 * * *"):
    BashOperator(task_id="load", bash_command="load {{ ds }}")
