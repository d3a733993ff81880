"""What each version of Airflow has and accepts, as recorded from the real thing."""
