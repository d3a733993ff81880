"""From the text of a DAG file to the DAGs that it defines, with no Airflow installed."""
