import pendulum
from airflow.decorators import dag, task


@dag(
    start_date=pendulum.datetime(2024, 1, 1, tz="America/New_York"),
    schedule_interval="30 2 * * *",
)
def sales():
    @task(task_concurrency=1)
    def load():
        pass

    load()


sales()
