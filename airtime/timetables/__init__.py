"""When a DAG's runs are due: pure functions of the last run, the DAG's dates and the time."""
