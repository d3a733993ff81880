"""What only Airflow 2 does: its backfill command, and its accidents."""
