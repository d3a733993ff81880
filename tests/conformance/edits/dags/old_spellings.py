from datetime import timedelta

import airflow
from airflow.operators.bash_operator import BashOperator
from airflow.operators.dummy_operator import DummyOperator
from airflow.operators.python_operator import BranchPythonOperator, PythonOperator
from airflow.utils.dates import days_ago

args = {"owner": "shop", "start_date": days_ago(2), "retry_delay": timedelta(minutes=5)}
dag = airflow.DAG(
    dag_id="old_spellings",
    default_args=args,
    schedule_interval="0 1 * * *",
    concurrency=4,
)
begin = DummyOperator(task_id="begin", dag=dag)
pick = BranchPythonOperator(task_id="pick", python_callable=str, provide_context=True, dag=dag)
show = BashOperator(task_id="show", bash_command="echo {{ execution_date }} {{ next_ds }}", dag=dag)
work = PythonOperator(
    task_id="work",
    python_callable=str,
    provide_context=True,
    dag=dag,
)
begin.set_downstream(pick)
pick.set_downstream([show, work])
