from datetime import datetime, timedelta
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.sensors.external_task import ExternalTaskSensor

with DAG("daily", start_date=datetime(2024, 1, 1), schedule="0 0 * * *", catchup=False):
    BashOperator(task_id="load", bash_command="true")
with DAG("weekly", start_date=datetime(2024, 1, 1), schedule="0 3 * * 1", catchup=False):
    ExternalTaskSensor(task_id="wait", external_dag_id="daily", external_task_id="load",
        execution_delta=timedelta(days=-6, hours=3))
