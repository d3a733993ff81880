from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.sensors.external_task import ExternalTaskMarker

with DAG("sales", start_date=datetime(2024, 1, 1), schedule="@daily", catchup=False):
    ExternalTaskMarker(
        task_id="tell", external_dag_id="report", external_task_id="wait", execution_date="{{ ts }}"
    )
