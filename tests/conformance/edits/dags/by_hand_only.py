from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("sales", start_date=datetime(2024, 1, 1), schedule_interval=None, default_view="graph", orientation="LR", concurrency=2, max_active_tasks=8):
    BashOperator(task_id="load", bash_command="load {{ ds }}")
