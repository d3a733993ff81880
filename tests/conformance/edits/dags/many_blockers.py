from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.dagrun_operator import TriggerDagRunOperator
from airflow.operators.dummy import DummyOperator
from airflow.operators.python_operator import (
    PythonOperator,  # for the work
)
from airflow.utils.dates import days_ago
from airflow.utils.helpers import chain

with DAG("sales", start_date=days_ago(3), schedule_interval="@daily", default_args={"provide_context": True}):
    begin = DummyOperator(task_id="begin", task_concurrency=1)
    work = PythonOperator(
        task_id="work",
        provide_context=True,  # as ever
        python_callable=print,
    )
    chain(begin, work, TriggerDagRunOperator(task_id="tell", trigger_dag_id="report"))
