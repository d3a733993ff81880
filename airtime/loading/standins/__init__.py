"""The classes and functions that a DAG file takes for Airflow's own."""
