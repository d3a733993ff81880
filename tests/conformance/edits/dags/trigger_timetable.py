from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.timetables.trigger import CronTriggerTimetable

with DAG("sales", start_date=datetime(2024, 1, 1), timetable=CronTriggerTimetable("0 6 * * *", timezone="UTC")):
    BashOperator(task_id="load", bash_command="load {{ ds }}")
