"""Which names a DAG takes from Airflow in its templates and callables, and on what line."""
