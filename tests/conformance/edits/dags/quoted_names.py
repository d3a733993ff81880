from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("sales", start_date=datetime(2024, 1, 1), schedule="@daily", catchup=False):
    # {{ execution_date }} in a comment
    NOTE = "provide_context=True, DummyOperator and {{ next_ds }}, in words"
    BashOperator(task_id="a", bash_command='load {{ execution_date }} {{ next_ds }}')
    BashOperator(task_id="b", bash_command=f"load {1 + 1} {{{{ execution_date }}}}")
