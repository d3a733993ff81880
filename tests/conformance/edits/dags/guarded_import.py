from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator

try:
    from airflow.operators.dummy import DummyOperator as Empty
except ImportError:
    from airflow.operators.empty import EmptyOperator as Empty

with DAG("sales", start_date=datetime(2024, 1, 1), schedule_interval="@hourly", catchup=False):
    Empty(task_id="begin")
