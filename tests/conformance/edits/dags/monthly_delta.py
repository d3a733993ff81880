from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator
from dateutil.relativedelta import relativedelta

with DAG("sales", start_date=datetime(2023, 11, 1), schedule=relativedelta(months=1)):
    BashOperator(task_id="load", bash_command="load {{ ds }}")
