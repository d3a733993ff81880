"""The Python that a DAG file gets: it can compute and read, and can change nothing."""
