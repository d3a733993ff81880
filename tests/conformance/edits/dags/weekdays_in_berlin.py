from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator
import pendulum

with DAG("sales", start_date=pendulum.datetime(2024, 1, 1, tz="Europe/Berlin"), schedule_interval="0 6 * * 1-5"):
    BashOperator(task_id="load", bash_command="load {{ ds }}")
