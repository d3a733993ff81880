from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.sensors.external_task_sensor import ExternalTaskSensor

with DAG("sales", start_date=datetime(2024, 1, 1), schedule="@daily", catchup=False):
    ExternalTaskSensor(task_id="wait", external_dag_id="orders", execution_delta=timedelta(hours=1))
