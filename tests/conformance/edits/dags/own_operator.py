from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.models import BaseOperator
from airflow.utils.decorators import apply_defaults


class Load(BaseOperator):
    @apply_defaults
    def __init__(self, **given):
        super().__init__(**given)


with DAG("sales", start_date=datetime(2024, 1, 1), schedule="@weekly"):
    Load(task_id="load")
