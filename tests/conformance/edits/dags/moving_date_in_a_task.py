from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python_operator import PythonOperator
from airflow.utils.dates import days_ago

with DAG("sales", start_date=datetime(2024, 1, 1), schedule_interval="@daily"):
    PythonOperator(task_id="load", python_callable=lambda: days_ago(1))
