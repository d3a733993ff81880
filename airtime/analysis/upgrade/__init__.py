"""What moving a DAG file from Airflow 2 to 3 changes, and the edits that fix it."""
