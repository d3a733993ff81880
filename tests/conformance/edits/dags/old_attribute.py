from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("sales", start_date=datetime(2024, 1, 1), schedule_interval="@daily") as dag:
    # provide_context=True is only a comment, and an edit leaves it alone
    BashOperator(task_id="load", bash_command="load", doc_md=f"Runs {dag.schedule_interval}")
