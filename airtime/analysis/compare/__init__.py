"""What changing a running DAG does to its dates, and the remedy."""
